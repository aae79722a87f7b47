"""Their needles, fronds, blades and stone."""

import math
import random
from cmath import rect

import numpy as np
from numpy.typing import NDArray

from wgterrain.formats.images.srgb import to_srgb
from wgterrain.procedural.foliage import Canvas, Color, stem, with_bark
from wgterrain.procedural.noise import cells, fractal, smoothstep

Pixels = NDArray[np.uint8]


def tufts(color: Color, bark: Color, needle: float, count: int) -> Pixels:
    """Brushes of needles or scales on twigs that spread from the middle, darker behind."""
    rng, canvas, centre = random.Random(count), Canvas(448), 0.5 + 0.5j
    for index in range(count):
        outwards = rect(1, 2.4 * index + rng.uniform(-0.3, 0.3))
        tip = centre + outwards * (0.5 - needle) * (1 - index / count) ** 0.45 * rng.uniform(0.75, 1)
        canvas.stroke(tip - outwards * 2.2 * needle, tip, (0.008, 0.004), bark, 0.5)
        shade = rng.uniform(0.5, 1.2) + 0.35 * index / count
        for _ in range(34):
            root = tip - outwards * needle * rng.uniform(0, 1.1)
            reach = outwards * rect(needle * rng.uniform(0.6, 1), rng.gauss(0, 0.75))
            tone = (color[0] * rng.uniform(0.8, 1.3), color[1], color[2])
            canvas.stroke(root, root + reach, (0.008, 0.003), tone, shade * rng.uniform(0.7, 1.35))
    return with_bark(canvas.pixels(), bark)


def frond(color: Color, bark: Color, leaflets: int, width: float) -> Pixels:
    """A feather along u."""
    rng, canvas = random.Random(leaflets), Canvas(448)
    for index in range(2 * leaflets):
        u, side = 0.1 + 0.8 * index / (2 * leaflets), 1 if index % 2 else -1
        length = 0.53 * math.sin(math.pi * (0.06 + 0.92 * u)) ** 0.7 * rng.uniform(0.88, 1)
        tone = (color[0] * rng.uniform(0.8, 1.35), color[1], color[2])
        reach = rect(length, side * (1.32 - 0.5 * u))
        canvas.leaf(u + 0.5j, reach, width, tone, rng.uniform(0.65, 1.3))
    canvas.stroke(0.5j, 0.97 + 0.5j, (0.03, 0.008), color, 1.3)
    return with_bark(canvas.pixels(), bark)


def sward(spread: float, blades: int, width: float) -> Pixels:
    """A wide clump of pale blades, for the ground's own colour to tint. A few are dead."""
    rng, canvas = random.Random(blades), Canvas(256)
    for index in range(blades):
        front = index / blades
        spine = stem(rng, 0.95 * rng.uniform(0.25, 1) ** 0.8 * (1 - 0.3 * front), spread)
        # A bunch grows from one crown.
        gather = (0.5 - spine[0].real) * max(spread - 0.25, 0) * 2.5
        spine = [point + gather * (1 - step / 8) ** 2 for step, point in enumerate(spine)]
        tone, wide = rng.uniform(0.6, 1.25) + 0.2 * front, width * rng.uniform(0.6, 1.3)
        color = (0.42, 0.3, 0.24) if rng.random() < 0.1 else (0.22 * rng.uniform(0.8, 1.15), 0.22, 0.17)
        for step in range(8):
            widths = wide * (1 - (step / 8) ** 2.5), wide * (1 - ((step + 1) / 8) ** 2.5)
            shade = tone * (0.3 + 1.15 * (1 - spine[step + 1].imag) ** 0.7)
            canvas.stroke(spine[step], spine[step + 1], widths, color, shade)
    return canvas.pixels()


def turf(spread: float, blades: int, width: float) -> Pixels:
    """A clump between two lower, thinner ones, so that neighbouring cards run together."""
    strip = np.zeros((256, 512, 4), np.uint8)
    for left, tall, share in (0, 170, 0.5), (256, 200, 0.6), (128, 256, 0.8):
        clump = sward(spread, round(share * blades), width)[np.arange(tall) * 256 // tall]
        behind = strip[256 - tall :, left : left + 256]
        np.copyto(behind, clump, where=clump[..., 3:] > behind[..., 3:])
    return strip


def stone() -> Pixels:
    """Grey, for the ground's own rock to tint: speckled, stained, and broken along a few joints."""
    rng, side = np.random.default_rng(6), 256
    y, x = np.indices((side, side), np.float32) / side
    stains, speckle, wander = (
        fractal(rng, side, *band) for band in ((2, 40, 1.1), (30, 200, 0.3), (3, 30, 1.4))
    )
    block, _, _, gap = cells(rng, x + 0.012 * wander, y + 0.008 * stains, 4, 7)
    joints = smoothstep(0.05, 0, gap) * smoothstep(-0.8, 0.5, wander)
    tone = (
        0.25
        * np.exp(0.19 * stains + 0.17 * speckle)
        * rng.uniform(0.75, 1.25, 28)[block]
        * (1 - 0.7 * joints)
    )
    color = tone[..., None] * (1 + 0.015 * wander[..., None] * np.array([1, 0, -1], np.float32))
    return np.dstack([to_srgb(color.astype(np.float32)), np.full((side, side), 255, np.uint8)])
