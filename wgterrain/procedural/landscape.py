"""The demo's alpine landscape: a laid-out range round a lake, eroded on finer and finer grids."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from wgterrain.procedural.erosion import carved, slopes, slumped
from wgterrain.procedural.noise import Field, blurred, fractal, resized, smoothstep, to_bytes

_SIDE = 1025
_CELL_M = 5.0
_EXTENT_M = (_SIDE - 1) * _CELL_M
_WATER_LEVEL_M = 40.0
_PEAK_M = 1150.0
_TREE_LINE_M = 430.0

# Crests as (km east, km north, metres above the lake): the main ridge, then its spurs, then the foothills.
_CRESTS = (
    ((0.5, 1.9, 430), (0.55, 2.7, 760), (0.8, 3.3, 690), (1.2, 3.85, 1040), (1.8, 3.95, 770),
     (2.4, 4.15, 1260), (3.05, 4.35, 790), (3.7, 4.15, 1060), (4.15, 3.8, 720), (4.5, 3.3, 820),
     (4.7, 2.5, 400)),
    ((1.2, 3.85, 1040), (1.5, 3.2, 560), (1.75, 2.7, 290), (1.95, 2.2, 50)),
    ((2.4, 4.15, 1260), (2.6, 3.65, 720), (2.55, 3.15, 310)),
    ((3.7, 4.15, 1060), (3.55, 3.5, 560), (3.5, 2.9, 330), (3.25, 2.3, 60)),
    ((2.4, 4.15, 1260), (2.15, 4.9, 560)),
    ((1.2, 3.85, 1040), (0.55, 4.55, 560)),
    ((3.7, 4.15, 1060), (4.4, 4.8, 520)),
    ((0.5, 1.9, 430), (0.85, 1.25, 270), (0.7, 0.6, 150), (1.4, 0.35, 80)),
    ((4.7, 2.5, 400), (4.45, 1.7, 290), (4.5, 1.1, 200), (3.95, 0.6, 120)),
)  # fmt: skip

# The lake's basins as (km east, km north, radius in km).
_BASINS = ((2.6, 1.7, 0.56), (2.0, 1.55, 0.33), (3.2, 1.5, 0.36), (2.6, 2.25, 0.33))

# For each grid: its side, the metres of roughness added to it, the steps of erosion and their strength.
_LEVELS = ((129, 20.0, 14, 0.07), (257, 7.0, 10, 0.07), (513, 2.6, 5, 0.09), (_SIDE, 0.9, 2, 0.1))


@dataclass(frozen=True, eq=False)
class Landscape:
    """Heights in metres and plant densities, all with the north edge first."""

    heights: NDArray[np.float32]
    cell_m: float
    water_level: float
    forest: NDArray[np.uint8]
    meadow: NDArray[np.uint8]


def landscape(seed: int = 0) -> Landscape:
    """Peaks in the north, a lake in the south, and wooded valleys between; the seed varies them."""
    rng = np.random.default_rng(seed)
    heights, shore_m = _layout(rng, _LEVELS[0][0])
    for side, roughness_m, steps, strength in _LEVELS:
        heights = _eroded(rng, resized(heights, side), roughness_m, steps, strength)
    heights = _with_lowlands(rng, heights * (_PEAK_M / heights.max()), shore_m)
    forest, meadow = _plant_cover(rng, heights)
    return Landscape(heights + _WATER_LEVEL_M, _CELL_M, _WATER_LEVEL_M, forest, meadow)


def _noise(rng: np.random.Generator, side: int, low: float, high: float, falloff: float = 1.5) -> Field:
    """Noise over the whole map, made no finer than its shortest waves need."""
    source = min(side - 1, 1 << int(3 * high).bit_length())
    noise = fractal(rng, source, low, high, falloff)
    return np.pad(noise, (0, 1), "wrap") if source == side - 1 else resized(noise, side)


def _layout(rng: np.random.Generator, side: int) -> tuple[Field, Field]:
    """The uneroded mountains above the lake, and the distance outwards from its basins, in metres."""
    steps = np.linspace(0, _EXTENT_M / 1000, side, dtype=np.float32)
    x, y = (axis + 0.05 * _noise(rng, side, 4, 14) for axis in np.meshgrid(steps, steps[::-1]))
    heights = np.zeros_like(x)
    for crest in _CRESTS:
        for (x0, y0, z0), (x1, y1, z1) in pairwise(crest):
            for t in np.linspace(0, 1, 12).tolist():
                top = z0 + t * (z1 - z0)
                reach_km = 0.45 + top / 1000
                away = np.hypot(x - x0 - t * (x1 - x0), y - y0 - t * (y1 - y0)) / reach_km
                heights = np.maximum(heights, top * np.maximum(1 - away, 0) ** 1.6)
    nearness = sum(np.exp(12 * (radius - np.hypot(x - east, y - north))) for east, north, radius in _BASINS)
    return heights, np.log(nearness) * (-1000 / 12)


def _eroded(
    rng: np.random.Generator, heights: Field, roughness_m: float, steps: int, strength: float
) -> Field:
    """Cuts valleys a few cells wide, and lifts the ground back so that the larger forms stay."""
    side = len(heights)
    cell_m = _EXTENT_M / (side - 1)
    hardness = _noise(rng, side, 5, 24)
    alpine = smoothstep(150, 650, heights + 90 * hardness)
    rugged = smoothstep(0.03, 0.6, slopes(heights, cell_m)) * (0.25 + 0.75 * alpine) ** (side / 513)
    heights = heights + roughness_m * rugged * _noise(rng, side, side / 14, side / 4, 1.0)
    before = heights
    softness = strength * rugged
    steepest_step_m = cell_m * (0.62 + 1.1 * alpine)
    for _ in range(steps):
        heights = slumped(carved(rng, heights, softness, 6 if side < 500 else 4), steepest_step_m, 1)
        heights += resized(blurred(resized(before - heights, side // 6)), side)
    return heights + (blurred(heights) - heights) * (1 - 0.75 * alpine)


def _with_lowlands(rng: np.random.Generator, heights: Field, shore_m: Field) -> Field:
    """Fills the valleys with sediment that slopes to the lake, and sinks the lake's bed."""
    shore_m = resized(shore_m, 513) + 30 * _noise(rng, 513, 9, 70, 1.9)
    inland_m = np.maximum(shore_m, 0)
    floor = 3.5 * np.tanh(shore_m / 45) + 0.012 * inland_m + 60 * smoothstep(200, 1900, inland_m)
    floor += smoothstep(0, 350, inland_m) * 1.6 * _noise(rng, 513, 10, 70, 1.7)
    floor = resized(floor - 26 * smoothstep(0, -300, shore_m), _SIDE)
    above = heights - floor - resized(8 + 70 * smoothstep(120, -260, shore_m), _SIDE)
    # A rounded maximum: the foot of each slope fans out onto the floor.
    rise = np.maximum(above + 14, 0)
    return np.asarray(floor + np.where(rise < 36, rise * rise / 72, rise - 18), np.float32)


def _plant_cover(rng: np.random.Generator, heights: Field) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The densities of forest and of meadow."""
    slope = slopes(heights, _CELL_M)
    stands, ragged = _noise(rng, _SIDE, 7, 40, 1.3), _noise(rng, _SIDE, 40, 150, 1.0)
    suited = stands + 0.4 * ragged + 1.7 * smoothstep(0.06, 0.3, slope) - 0.85
    suited -= 3.5 * smoothstep(0.5 * _TREE_LINE_M, 1.2 * _TREE_LINE_M, heights)
    forest = smoothstep(-0.35, 0.45, suited) * smoothstep(0.9, 0.7, slope) * smoothstep(2, 4, heights)
    forest *= smoothstep(1.15 * _TREE_LINE_M, 0.85 * _TREE_LINE_M, heights)
    meadow = smoothstep(0.65, 0.35, slope) * smoothstep(0.6, 1.8, heights) * smoothstep(620, 420, heights)
    return to_bytes(forest), to_bytes(meadow * (1 - 0.75 * forest) * (0.9 + 0.1 * ragged))
