"""The tiling textures of the built-in ground layers, generated from a seed.

Each painter gives a linear colour and a relief in metres. None has much below four waves a tile,
because large features are what give repetition away: `variation` supplies those, at other scales.
"""

from __future__ import annotations  # so that numpy.random is not loaded at start-up

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.derived import derived_arrays
from wgterrain.formats.images.srgb import to_srgb
from wgterrain.procedural.noise import Field, cells, fractal, mix, smoothstep, to_bytes

SIDE = 256
GRASS_ALBEDO = (0.085, 0.125, 0.04)


class GroundLayer(NamedTuple):
    """A layer's seamless maps. The arrays are shared, so they are read-only."""

    albedo: NDArray[np.uint8]
    """(n, n, 3), sRGB."""
    normal: NDArray[np.uint8]
    """(n, n, 3), with green towards the top of the image."""
    height: NDArray[np.uint8]
    """(n, n)."""
    repeat_m: float
    specular: float


@cache
def ground_layer(name: str, seed: int = 0) -> GroundLayer:
    """The maps of "grass", "dirt", "sand", "rock" or "snow"."""
    if name not in _RECIPES:
        raise InputError(f"{name!r} is no built-in ground layer; choose from {', '.join(_RECIPES)}")
    albedo, normal, height = _maps(name, seed)
    return GroundLayer(albedo, normal, height, *_RECIPES[name][2:])


@derived_arrays
def _maps(name: str, seed: int) -> tuple[NDArray[np.uint8], ...]:
    paint, mean_albedo, repeat_m, _ = _RECIPES[name]
    color, relief_m = paint(np.random.default_rng([seed, *name.encode()]))
    color = color * np.array([mean / color[..., i].mean() for i, mean in enumerate(mean_albedo)], np.float32)
    two_texels_m = 2 * repeat_m / SIDE
    x = (np.roll(relief_m, 1, 1) - np.roll(relief_m, -1, 1)) / two_texels_m
    y = (np.roll(relief_m, -1, 0) - np.roll(relief_m, 1, 0)) / two_texels_m
    z = 1 / np.sqrt(1 + x * x + y * y)
    return (
        to_srgb(color),
        to_bytes(0.5 + 0.5 * np.dstack([x * z, y * z, z])),
        to_bytes(0.5 + 0.5 * np.tanh(0.45 * (relief_m - relief_m.mean()) / relief_m.std())),
    )


@cache
def variation(seed: int = 0) -> NDArray[np.uint8]:
    """(256, 256, 4): four independent seamless fractal noises, each spread evenly from 0 to 255."""
    return _variation(seed)[0]


@derived_arrays
def _variation(seed: int) -> list[NDArray[np.uint8]]:
    rng = np.random.default_rng([seed, 1])
    noise = np.dstack([fractal(rng, SIDE, 3, 80, 1.45) for _ in range(4)])
    return [to_bytes(0.5 + 0.5 * np.tanh(0.8 * noise + 0.036 * noise * noise * noise))]  # the normal CDF


def _coordinates() -> tuple[Field, Field]:
    steps = np.arange(SIDE, dtype=np.float32) / SIDE
    x, y = np.meshgrid(steps, steps)
    return x, y


def _stamp(color: Field, relief: Field, x: Field, y: Field, top: Field, paint: Field) -> None:
    """Draws points, in texels, into both maps wherever they are the highest thing."""
    at = (np.floor(y).astype(np.intp) % SIDE * SIDE + np.floor(x).astype(np.intp) % SIDE).ravel()
    top = top.astype(np.float32).ravel()
    np.maximum.at(relief.reshape(-1), at, top)
    seen = np.flatnonzero(relief.reshape(-1)[at] == top)
    color.reshape(-1, 3)[at[seen]] = paint.reshape(-1, 3)[seen]


def _soften(image: Field, share: float) -> Field:
    around = np.roll(image, 1, 0) + np.roll(image, -1, 0) + np.roll(image, 1, 1) + np.roll(image, -1, 1)
    return np.asarray(image * (1 - share) + around * (share / 4))


def _grass(rng: np.random.Generator) -> tuple[Field, Field]:
    """Tufts of curved blades, some of them straw, over dark thatch."""
    tufts, blades = 1000, 9
    vigour, dryness = fractal(rng, SIDE, 7, 24), fractal(rng, SIDE, 6, 30)
    color = mix((0.035, 0.055, 0.02), (0.075, 0.075, 0.032), 0.4 + 0.3 * dryness)
    relief = np.zeros((SIDE, SIDE), np.float32)
    col, row = np.repeat(rng.integers(SIDE, size=(2, tufts, 1)), blades, axis=1)
    reach, turn, bend, tone, straw, dx, dy = rng.random((7, tufts * blades, 1), np.float32)
    along = np.linspace(0.1, 1, 11, dtype=np.float32)
    size = (0.5 + 0.5 * reach) * (1 + 0.16 * vigour[row, col])
    angle = 2 * np.pi * turn + (bend - 0.5) * along
    x = col + 5 * dx + 12 * size * along * np.cos(angle)
    y = row + 5 * dy + 12 * size * along * np.sin(angle)
    green = mix((0.06, 0.115, 0.035), (0.125, 0.165, 0.045), tone + 0.14 * dryness[row, col])
    blade = mix(green, (0.23, 0.21, 0.09), 9 * (straw - 0.9 + 0.03 * dryness[row, col]))
    top = size * np.sqrt(along)
    _stamp(color, relief, x, y, top, blade * (0.45 + 0.9 * top)[..., None])
    return _soften(color, 0.25), 0.012 * _soften(relief, 0.7) + 0.003 * vigour


def _dirt(rng: np.random.Generator) -> tuple[Field, Field]:
    """Crumbly soil with grit and half-buried pebbles."""
    clods, grit, damp = (
        fractal(rng, SIDE, 8, 70, 1.3),
        fractal(rng, SIDE, 60, 200, 0),
        fractal(rng, SIDE, 5, 30),
    )
    color = mix((0.135, 0.095, 0.06), (0.2, 0.15, 0.1), 0.5 + 0.13 * damp + 0.13 * clods + 0.15 * grit)
    soil = 0.003 * clods + 0.0009 * grit
    relief = soil.copy()
    for count, radius in ((1500, 1), (380, 2), (70, 4), (10, 6)):
        col, row = rng.integers(SIDE, size=(2, count, 1, 1))
        size, squash, turn, tone, warmth = rng.random((5, count, 1, 1), np.float32)
        dy, dx = np.mgrid[-radius : radius + 1, -radius : radius + 1].astype(np.float32)
        cos, sin = np.cos(np.pi * turn), np.sin(np.pi * turn)
        u, v = dx * cos + dy * sin, (dy * cos - dx * sin) * (1 + 0.7 * squash)
        dome = 1 - (u * u + v * v + 0.5 * np.abs(u * v)) / (radius * (0.55 + 0.45 * size)) ** 2
        top = np.where(dome > 0, soil[row, col] + 0.004 * radius * np.sqrt(np.abs(dome)), -1)
        stone = mix((0.2, 0.18, 0.15), (0.21, 0.155, 0.1), warmth) * (0.6 + 0.9 * tone[..., None])
        _stamp(color, relief, col + dx, row + dy, top, stone * (0.8 + 0.3 * dome[..., None]))
    hollow = _soften(_soften(relief, 1), 0.8) - relief
    return color * np.clip(1 - 70 * hollow, 0.55, 1.1)[..., None], relief


def _sand(rng: np.random.Generator) -> tuple[Field, Field]:
    """Two trains of wandering ripples that take over from each other, and grain."""
    x, y = _coordinates()
    wander, grain, patch = (
        fractal(rng, SIDE, 3, 9, 1.6),
        fractal(rng, SIDE, 60, 200, 0),
        fractal(rng, SIDE, 4, 9),
    )
    trains = [2 * np.pi * (a * x + b * y + 0.42 * wander) for a, b in ((6, 19), (10, 21))]
    first, second = (np.sin(phase + 0.5 * np.sin(phase)) for phase in trains)
    ripples = second + (first - second) * smoothstep(-0.8, 0.8, patch)
    mottle = fractal(rng, SIDE, 6, 50)
    color = mix((0.35, 0.28, 0.19), (0.48, 0.395, 0.27), 0.5 + 0.07 * ripples + 0.16 * grain + 0.09 * mottle)
    return color, 0.0028 * ripples + 0.0005 * grain + 0.001 * mottle


def _rock(rng: np.random.Generator) -> tuple[Field, Field]:
    """Beds that stand out as ledges, broken into tilted blocks at three sizes, stained downwards."""
    x, y = _coordinates()
    warp, rough = fractal(rng, SIDE, 4, 50, 1.7), fractal(rng, SIDE, 10, 150, 1.0)
    beds, stains = fractal(rng, SIDE, 9, 60, 1.2, stretch=7), fractal(rng, SIDE, 10, 70, stretch=6).T
    x, y = x + 0.006 * warp.T, y + 0.005 * warp
    relief = 0.035 * np.tanh(2 * beds) + 0.014 * rough
    tone = 0.07 * beds + 0.085 * rough + 0.06 * stains
    for across, down, depth_m in ((5, 8, 0.5), (12, 21, 0.2), (31, 43, 0.07)):
        cell, dx, dy, gap = cells(rng, x, y, across, down)
        lift, tilt_x, tilt_y, shade = (rng.random((4, across * down), np.float32) - 0.5)[:, cell]
        crack = smoothstep(0.022 * across**0.7, 0, gap) * smoothstep(-0.1, 0.35, lift + 0.15 * warp)
        relief += depth_m * (0.35 * lift + 1.7 * tilt_x * dx + (tilt_y + 0.2) * dy - 0.15 * crack)
        tone += 0.2 * shade - 0.85 * depth_m**0.5 * crack
    color = mix((0.19, 0.185, 0.18), (0.225, 0.19, 0.15), 0.35 + 0.2 * np.roll(warp, 99, 0) + 0.15 * beds)
    return color * np.exp(tone)[..., None], _soften(relief, 0.4)


def _snow(rng: np.random.Generator) -> tuple[Field, Field]:
    """Soft drifts under a crust that the wind has cut into steps."""
    drifts, crust = fractal(rng, SIDE, 5, 16, 1.8, stretch=1.6), fractal(rng, SIDE, 9, 45, 1.7, stretch=2.5)
    grain = fractal(rng, SIDE, 50, 200, 0)
    steps = np.tanh(4 * (crust - 0.6)) + np.tanh(4 * (crust + 0.7))
    color = mix((0.78, 0.81, 0.865), (0.85, 0.865, 0.89), 0.5 + 0.12 * steps + 0.13 * grain)
    return color, 0.016 * drifts + 0.004 * steps + 0.0012 * grain


_Painter = Callable[["np.random.Generator"], tuple[Field, Field]]

# The painter, the mean linear albedo, the metres a repetition and the specular strength.
_RECIPES: dict[str, tuple[_Painter, tuple[float, float, float], float, float]] = {
    "grass": (_grass, GRASS_ALBEDO, 2.5, 0.03),
    "dirt": (_dirt, (0.17, 0.125, 0.08), 2.5, 0.03),
    "sand": (_sand, (0.42, 0.34, 0.23), 3.0, 0.06),
    "rock": (_rock, (0.2, 0.185, 0.17), 16.0, 0.1),
    "snow": (_snow, (0.82, 0.84, 0.88), 8.0, 0.25),
}
