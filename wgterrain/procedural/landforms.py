"""New landscapes, and what shapes any grid of heights: erosion, noise and a brush's footprint."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from wgterrain.procedural import landscape
from wgterrain.procedural.erosion import carved, slopes, slumped
from wgterrain.procedural.noise import Field, blurred, fractal, resized, smoothstep

_STEPS = 4  # on each grid, for an amount of 1
_SCREE = 0.75  # the tangent of the angle at which loose stones come to rest


def mountains(shape: tuple[int, int], seed: int) -> NDArray[np.float32]:
    """From 0 to 1: ranges along the creases of a noise, eroded on ever finer grids, over level valleys."""
    rng, side, first = np.random.default_rng(seed), max(shape), landscape.LEVELS[0][0]

    def noise(low: float, high: float, falloff: float, size: int = first) -> Field:
        return resized(fractal(rng, 192, 1.5 * low, 1.5 * high, falloff)[:128, :128], size)

    massifs = noise(0.9, 2.2, 1.5)
    massifs = smoothstep(np.quantile(massifs, 0.03), np.quantile(massifs, 0.97), massifs)
    crests = np.maximum(1 - 0.5 * np.hypot(noise(1.5, 4.5, 1.6), 0.1), 0) ** 2
    heights = massifs**1.3 * (0.4 + 0.6 * crests) + 0.1 * crests
    heights *= landscape.PEAK_M / heights.max()
    for level, roughness_m, steps, strength in (
        *landscape.LEVELS,
        (2049, 0.6, 1, 0.08),
        (4097, 0.25, 1, 0.08),
    ):
        if len(heights) < side or level == first:
            heights = landscape.eroded(rng, resized(heights, level), roughness_m, steps, strength)
    # Sediment fills the valleys, and the foot of each slope fans out onto it.
    floor = np.quantile(heights[::4, ::4], 0.2) + 9 * noise(1.5, 14, 2.0, len(heights))
    rise = np.maximum(heights - floor + 45, 0)
    heights = resized(floor + np.where(rise < 90, rise * rise / 180, rise - 45), side)
    heights = heights[(side - shape[0]) // 2 :, (side - shape[1]) // 2 :][: shape[0], : shape[1]]
    return np.asarray((heights - heights.min()) / np.ptp(heights), np.float32)


def erosion(heights: Field, cell_m: float, amount: float, seed: int) -> Field:
    """What each sample gains. Water cuts gullies, scree slides, and both settle in the hollows nearby."""
    is_ground = np.isfinite(heights)
    if min(heights.shape) < 3 or not amount or not is_ground.any():
        return np.zeros(heights.shape, np.float32)
    rng, steps = np.random.default_rng(seed), math.ceil(_STEPS * amount)
    pace = _STEPS * amount / steps
    before = ground = filled(heights - np.nanmin(heights))
    for stride in 4, 2, 1:
        shape = [-(-side // stride) for side in ground.shape]
        if stride == 1 or min(shape) >= 16:
            start = worn = _scaled(ground, shape)
            for _ in range(steps):
                worn = _worn(rng, worn, cell_m * stride, pace)
            ground = ground + _scaled(worn - start, ground.shape)
    return np.where(is_ground, ground.clip(0, before.max()) - before, 0)


def _worn(rng: np.random.Generator, heights: Field, cell_m: float, pace: float) -> Field:
    steepness = slopes(heights, cell_m)
    cut = carved(rng, heights, 0.035 * pace * smoothstep(0, 0.25, steepness), 5)
    wide = [max(side // 12, 2) for side in heights.shape]

    def nearby(values: Field) -> Field:
        return _scaled(blurred(_scaled(values, wide)), heights.shape)

    hollows = (nearby(heights) - blurred(heights)).clip(0) / (0.05 + blurred(steepness)) ** 2 + 1e-6
    sediment = blurred(hollows * nearby((heights - cut).clip(0)) / nearby(hollows), 2)
    settled = cut + np.minimum(sediment, (nearby(heights) - cut).clip(0))
    return np.asarray(settled + pace * (slumped(settled, np.asarray(np.float32(_SCREE * cell_m))) - settled))


def _scaled(values: Field, shape: tuple[int, ...] | list[int]) -> Field:
    image = Image.fromarray(np.asarray(values, np.float32))
    return np.asarray(image.resize((shape[1], shape[0]), Image.Resampling.BILINEAR))


def filled(heights: Field) -> Field:
    """Voids take the height of the ground round them."""
    is_ground = np.isfinite(heights)
    if is_ground.all():
        return heights
    half = [-(-side // 2) for side in heights.shape]
    sums, counts = _scaled(np.nan_to_num(heights), half), _scaled(is_ground, half)
    coarse = np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)
    return np.where(is_ground, heights, _scaled(filled(coarse), heights.shape))


def bumps(x: Field, y: Field, size_m: float, cell_m: float, seed: int) -> Field:
    """Noise from -1 to 1 that is fixed to the world, with bumps of that size and smaller."""
    table = np.random.default_rng(seed).uniform(-1, 1, (256, 256)).astype(np.float32)
    octaves = min(max(math.floor(math.log2(size_m / cell_m)), 1), 5)
    total = np.zeros(np.broadcast_shapes(x.shape, y.shape), np.float32)
    for octave in range(octaves):
        sin, cos = (2**octave / size_m * turn(0.5 + 1.1 * octave) for turn in (math.sin, math.cos))
        u, v = x * cos - y * sin + 17.3 * octave, x * sin + y * cos
        u, v = (np.floor(at) % 255 + smoothstep(0, 1, at % 1) for at in (u, v))
        table[-1], table[:, -1] = table[0], table[:, 0]
        total += bilinear(table, v, u) / 2**octave
    return np.asarray(total / (2 - 2 ** (1 - octaves)))


def bilinear(grid: Field, rows: Field, cols: Field) -> Field:
    """Between the samples. Beyond the grid, its edge."""
    rows, cols = np.clip(rows, 0, grid.shape[0] - 1), np.clip(cols, 0, grid.shape[1] - 1)
    top, left = rows.astype(np.intp), cols.astype(np.intp)
    bottom, right = np.minimum(top + 1, grid.shape[0] - 1), np.minimum(left + 1, grid.shape[1] - 1)
    upper, lower = (
        grid[row, left] * (1 - (cols - left)) + grid[row, right] * (cols - left) for row in (top, bottom)
    )
    return np.asarray(upper + (lower - upper) * (rows - top))


def footprint(radii: Field, falloff: float) -> Field:
    """1 in the middle, and fading to 0 at one radius over the outer share `falloff` of it."""
    outer = np.clip((radii - 1) / max(falloff, 1e-9) + 1, 0, 1)
    return np.asarray((1 - outer**2) ** 2)
