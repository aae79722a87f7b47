"""The pictures on the built-in plants: blades, flowers, needles, leaves and bark."""

import math
import random
from cmath import rect
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from wgterrain.formats.images.srgb import to_srgb
from wgterrain.procedural.noise import fractal, mix, smoothstep
from wgterrain.procedural.textures import GRASS_ALBEDO, ground_layer

Color = tuple[float, float, float]

# A tree's atlas has its foliage in a square at the top left, and its bark down the right edge.
FOLIAGE_SHARE = 0.875
BARK_U = (0.93, 0.99)

# A fir's bough grows along u, inside a kite that is widest here.
BOUGH_WIDEST_U = 0.58


class Canvas:
    """A square picture, drawn at twice its size. Points are x + iy, from 0 to 1, with y down."""

    def __init__(self, side: int) -> None:
        self._scale = 2 * side
        self._image = Image.new("RGBA", (self._scale, self._scale))
        self._draw = ImageDraw.Draw(self._image)

    def polygon(self, points: Sequence[complex], color: Color, shade: float = 1.0) -> None:
        red, green, blue = (int(255 * min(part * shade, 1) ** 0.4545) for part in color)
        corners = [(point.real * self._scale, point.imag * self._scale) for point in points]
        self._draw.polygon(corners, (red, green, blue, 255))

    def stroke(
        self, start: complex, end: complex, widths: tuple[float, float], color: Color, shade: float = 1.0
    ) -> None:
        across = 0.5j * (end - start) / abs(end - start)
        first, last = across * widths[0], across * widths[1]
        self.polygon([start - first, start + first, end + last, end - last], color, shade)

    def leaf(self, stalk: complex, reach: complex, width: float, color: Color, shade: float = 1.0) -> None:
        """A pointed oval whose two halves catch the light differently."""
        for side, tone in ((1j, 1.1), (-1j, 0.88)):
            outline = (
                0,
                0.18 + 0.38 * width * side,
                0.42 + 0.5 * width * side,
                0.72 + 0.34 * width * side,
                1,
            )
            self.polygon([stalk + reach * point for point in outline], color, shade * tone)

    def pixels(self) -> NDArray[np.uint8]:
        return np.array(self._image.reduce(2))


def tuft(flowers: bool) -> NDArray[np.uint8]:
    """Fine blades that fan out from the bottom edge, dark at the root and light at the tip."""
    rng, canvas = random.Random(3 + flowers), Canvas(512)
    if flowers:
        _blades(rng, canvas, 26, 0.7)
        _flowers(rng, canvas)
        _blades(rng, canvas, 22, 0.45)
    else:
        _seed_heads(rng, canvas)
        _blades(rng, canvas, 100, 0.92)
    return canvas.pixels()


def stem(rng: random.Random, height: float, lean: float) -> list[complex]:
    """An arc from the ground, which stays inside the picture and droops the more it leans."""
    root = rng.triangular(0.08, 0.92)
    spread = 0.38 + 0.15 * height
    tip = 0.5 + min(spread, 0.47) * math.tanh((root - 0.5 + height * (root - 0.5 + rng.gauss(0, lean))) / 0.4)
    sag = min(3.2 * abs(tip - root), 1.25) * rng.uniform(0.4, 1)
    steps = [step / 8 for step in range(9)]
    return [
        complex(root + (tip - root) * t * (0.35 + 0.65 * t), 1 - height * t * (1 + sag - sag * t))
        for t in steps
    ]


def _blades(rng: random.Random, canvas: Canvas, count: int, tallest: float) -> None:
    red, green, blue = GRASS_ALBEDO
    for index in range(count):
        front = index / count
        spine = stem(rng, tallest * rng.uniform(0.3, 1) * (1 - 0.35 * front), 0.38)
        width, warmth = rng.uniform(0.009, 0.021), rng.uniform(0.68, 1.08)
        tone, dry = rng.uniform(0.42, 1.25) + 0.35 * front, rng.random() < 0.06
        for step in range(8):
            up = 1 - spine[step + 1].imag
            color = (0.15, 0.155, 0.06) if dry else (red * (warmth + 0.3 * up), green * 1.04, blue * 0.85)
            widths = (width * (1 - (step / 8) ** 2.5), width * (1 - ((step + 1) / 8) ** 2.5))
            shade = tone * (0.36 + 0.85 * up**0.7 + 0.03 * step)
            canvas.stroke(spine[step], spine[step + 1], widths, color, shade)


def _seed_heads(rng: random.Random, canvas: Canvas) -> None:
    for _ in range(6):
        spine = stem(rng, rng.uniform(0.75, 0.95), 0.1)
        for step in range(8):
            canvas.stroke(spine[step], spine[step + 1], (0.005, 0.004), (0.13, 0.15, 0.05), 0.6 + 0.09 * step)
        along = spine[-1] - spine[-2]
        for grain in range(14):
            reach = along / abs(along) * rect(0.022, rng.uniform(0.2, 0.6) * (1 if grain % 2 else -1))
            stalk = spine[-1] - along / abs(along) * 0.007 * grain
            canvas.leaf(stalk, reach, 0.35, (0.14, 0.15, 0.055), rng.uniform(0.7, 1.15))


def _flowers(rng: random.Random, canvas: Canvas) -> None:
    """Daisies, buttercups and spikes of sage."""
    yellow = (0.72, 0.5, 0.02)
    for index in range(13):
        spine = stem(rng, rng.uniform(0.5, 0.92), 0.1)
        for step in range(8):
            canvas.stroke(spine[step], spine[step + 1], (0.007, 0.006), GRASS_ALBEDO, 0.6 + 0.1 * step)
        head = spine[-1]
        if index % 4 == 3:
            for step in range(22):
                floret = rect(0.014 + 0.001 * step, rng.uniform(-3.4, 0.3))
                stalk = head + (spine[-3] - head) * step / 24
                canvas.leaf(stalk, floret, 0.7, (0.13, 0.085, 0.3), rng.uniform(0.6, 1.3))
            continue
        petals, radius, width, color = (
            (5, 0.027, 1.0, yellow) if index % 2 else (13, 0.042, 0.4, (0.72, 0.72, 0.66))
        )
        facing, squash = rect(1, rng.uniform(-0.5, 0.5)), rng.uniform(0.5, 0.9)
        for petal in range(petals):
            reach = rect(radius, math.tau * petal / petals)
            canvas.leaf(head, complex(reach.real, reach.imag * squash) * facing, width, color)
        canvas.leaf(head - 0.013 * facing, 0.026 * facing, 0.8, yellow, 0.8)


def fir_atlas() -> NDArray[np.uint8]:
    """A bough of forking, needled shoots, lighter where it is young."""
    rng, canvas = random.Random(5), Canvas(448)

    def shoot(start: complex, reach: complex, shade: float) -> None:
        canvas.stroke(start, start + reach, (0.009, 0.004), (0.03, 0.05, 0.024), 0.8 * shade)
        count = int(abs(reach) / 0.006) + 1
        for index in range(count):
            t, side = index / count, 1 if index % 2 else -1
            needle = reach / abs(reach) * rect(0.017, side * rng.uniform(0.45, 0.95))
            color = (0.046 + 0.042 * t, 0.084 + 0.05 * t, 0.04)
            canvas.stroke(
                start + reach * t,
                start + reach * t + needle,
                (0.004, 0.001),
                color,
                shade * rng.uniform(0.65, 1.45),
            )

    canvas.stroke(0.5j, 0.9 + 0.5j, (0.022, 0.006), (0.05, 0.035, 0.022))
    for index in range(28):
        u, side = 0.035 + 0.03 * index + rng.uniform(-0.012, 0.012), 1 if index % 2 else -1
        direction = rect(1, side * rng.uniform(0.72, 0.95))
        # The distance at which this twig would meet the kite's near edge, and its far edge.
        across, near, far = abs(direction.imag), 0.5 / BOUGH_WIDEST_U, 0.5 / (1 - BOUGH_WIDEST_U)
        room = min(
            near * u / max(across - near * direction.real, 1e-3),
            far * (1 - u) / (across + far * direction.real),
        )
        reach = direction * (room - 0.035) * rng.uniform(0.72, 1)
        forks = int(abs(reach) / 0.026)
        for fork in range(forks - 1):
            t = fork / forks
            twig = direction * rect(rng.uniform(0.05, 0.11) * (1.15 - 0.7 * t), 0.65 if fork % 2 else -0.65)
            shoot(u + 0.5j + reach * t, twig, rng.uniform(0.55, 1.05) + 0.35 * t)
        shoot(u + 0.5j, reach, rng.uniform(0.9, 1.35))
    shoot(0.7 + 0.5j, 0.27, 1.3)
    return with_bark(canvas.pixels(), (0.085, 0.064, 0.04))


def leaf_atlas(color: Color, leaf_size: float, twigs: int, seed: int) -> NDArray[np.uint8]:
    """Leafy twigs that spread from the middle, darker behind, with sky between them."""
    rng, canvas = random.Random(seed), Canvas(448)
    centre = 0.5 + 0.5j
    for index in range(twigs):
        outwards = rect(1, 2.4 * index + rng.uniform(-0.3, 0.3))
        to_rim = (outwards.real**4 + outwards.imag**4) ** -0.25  # a rounded square wastes less of the card
        tip = outwards * to_rim * (0.5 - leaf_size) * (1 - index / twigs) ** 0.48 * rng.uniform(0.78, 1)
        reach = outwards * rect(2.6 * leaf_size, rng.uniform(-0.7, 0.7))
        tip, shade = centre + tip, rng.uniform(0.5, 1.25) + 0.3 * index / twigs
        canvas.stroke(tip - reach, tip, (0.005, 0.003), (0.04, 0.034, 0.02))
        canvas.stroke((centre + tip - reach) / 2, tip - reach, (0.006, 0.005), (0.04, 0.034, 0.02))
        for leaf in range(9):
            turn = (1 if leaf % 2 else -1) * rng.uniform(0.4, 1.2) * (leaf > 0)
            blade = reach / 2.6 * rect(rng.uniform(0.7, 1), turn)
            tint = (color[0] * rng.uniform(0.8, 1.25), color[1], color[2])
            width = rng.uniform(0.4, 0.75)
            canvas.leaf(tip - reach * leaf / 9, blade, width, tint, shade * rng.uniform(0.7, 1.35))
    return with_bark(canvas.pixels(), (0.085, 0.078, 0.058))


def boulder_atlas() -> NDArray[np.uint8]:
    """Speckled, cracked stone with patches of lichen."""
    rng = np.random.default_rng(2)
    rock = ground_layer("rock")
    patches, speckle = fractal(rng, 256, 4, 60, 1.2), fractal(rng, 256, 30, 200, 0.4)
    tone = (0.7 + 0.6 * rock.normal[..., 1] / np.float32(255)) * (1 + 0.14 * speckle)
    color = mix(
        (rock.albedo / np.float32(255)) ** 2.2, (0.2, 0.22, 0.13), 0.8 * smoothstep(0.7, 1.2, patches)
    )
    return np.dstack([to_srgb(color * tone[..., None]), np.full((256, 256), 255, np.uint8)])


def with_bark(foliage: NDArray[np.uint8], color: Color) -> NDArray[np.uint8]:
    atlas = np.zeros((512, 512, 4), np.uint8)
    atlas[: len(foliage), : len(foliage)] = foliage
    furrows = fractal(np.random.default_rng(1), 256, 30, 160, 0.3, stretch=3).T[:, :48, None]
    atlas[:, -48:, :3] = np.tile(to_srgb(np.array(color) * np.exp(0.42 * furrows)), (2, 1, 1))
    atlas[:, -48:, 3] = 255
    return atlas
