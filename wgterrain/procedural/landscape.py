"""The demo's alpine landscape: a laid-out range round a lake, eroded on finer and finer grids."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.formats.derived import derived_arrays
from wgterrain.procedural.erosion import carved, slopes, slumped
from wgterrain.procedural.noise import Field, blurred, fractal, resized, smoothstep, to_bytes, warped

_SIDE = 1025
_CELL_M = 6.0
_EXTENT_M = (_SIDE - 1) * _CELL_M
_WATER_LEVEL_M = 2100.0  # high enough for the default material to put snow on the peaks
PEAK_M = 1200.0
_TREE_LINE_M = 430.0

# Crests as (km east, km north, metres above the lake): the main ridge, its spurs, then the foothills.
_CRESTS = (
    ((0.6, 2.5, 470), (0.7, 3.25, 780), (1.05, 3.9, 660), (1.45, 4.6, 1060), (2.15, 4.85, 760),
     (2.9, 4.95, 1240), (3.65, 5.3, 790), (4.4, 4.95, 1050), (5.0, 4.6, 660), (5.4, 3.9, 800),
     (5.65, 3.0, 380)),
    ((1.45, 4.6, 1060), (1.75, 3.85, 620), (2.05, 3.2, 340), (2.45, 2.55, 120)),
    ((2.9, 4.95, 1240), (3.15, 4.45, 800), (3.0, 3.95, 430)),
    ((4.4, 4.95, 1050), (4.2, 4.2, 640), (4.2, 3.45, 400), (3.85, 2.75, 150)),
    ((2.9, 4.95, 1240), (2.6, 5.9, 560)),
    ((1.45, 4.6, 1060), (0.65, 5.45, 600)),
    ((4.4, 4.95, 1050), (5.3, 5.75, 560)),
    ((0.6, 2.5, 470), (1.0, 1.7, 400), (0.7, 0.8, 290), (1.6, 0.45, 200), (2.35, 0.8, 130)),
    ((5.65, 3.0, 380), (5.3, 2.1, 340), (5.5, 1.2, 270), (4.8, 0.55, 210), (3.9, 0.35, 110)),
    ((1.0, 1.7, 400), (1.7, 1.45, 170)),
    ((5.3, 2.1, 340), (4.7, 1.9, 150)),
)  # fmt: skip

# The lake's basins as (km east, km north, radius in km).
_BASINS = (
    (3.1, 2.0, 0.55), (2.45, 1.8, 0.33), (1.95, 2.1, 0.24), (3.75, 1.8, 0.36), (4.1, 1.45, 0.2),
    (3.15, 2.7, 0.33), (3.4, 3.1, 0.17), (4.25, 2.25, 0.17),
)  # fmt: skip

# For each grid: its side, the metres of roughness added to it, the steps of erosion and their strength.
LEVELS = (
    (97, 30.0, 20, 0.055), (161, 16.0, 14, 0.05), (257, 9.0, 10, 0.05), (513, 4.2, 5, 0.06),
    (_SIDE, 1.5, 2, 0.08),
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Landscape:
    """Heights in metres and plant densities, all with the north edge first."""

    heights: NDArray[np.float32]
    cell_m: float
    water_level: float
    forest: NDArray[np.uint8]
    groves: NDArray[np.uint8]  # of broadleaves, low down
    scrub: NDArray[np.uint8]
    meadow: NDArray[np.uint8]
    flowers: NDArray[np.uint8]
    boulders: NDArray[np.uint8]


def landscape(seed: int = 0) -> Landscape:
    """Peaks in the north, a lake in the south, and wooded valleys between; the seed varies them."""
    rng = np.random.default_rng(seed)
    heights, shore_m = _layout(rng, LEVELS[0][0])
    for side, roughness_m, steps, strength in LEVELS:
        heights = eroded(rng, resized(heights, side), roughness_m, steps, strength)
        if side == LEVELS[2][0]:
            heights = _with_horns(heights)
    heights = _with_crags(rng, heights)
    heights = _with_lowlands(rng, heights * (PEAK_M / heights.max()), shore_m)
    cover = _plant_cover(rng, heights)
    return Landscape(heights + np.float32(_WATER_LEVEL_M), _CELL_M, _WATER_LEVEL_M, **cover)


def demo_landscape() -> Landscape:
    """That of seed 0, kept on disk."""
    heights, *cover = (array.copy() for array in _demo_maps())
    return Landscape(heights, _CELL_M, _WATER_LEVEL_M, *cover)


@derived_arrays
def _demo_maps() -> list[NDArray[Any]]:
    return [value for value in vars(landscape()).values() if isinstance(value, np.ndarray)]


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
                reach_km = 0.5 + top / 900
                away = np.hypot(x - x0 - t * (x1 - x0), y - y0 - t * (y1 - y0)) / reach_km
                heights = np.maximum(heights, top * np.maximum(1 - away, 0) ** 1.45)
    nearness = sum(np.exp(12 * (radius - np.hypot(x - east, y - north))) for east, north, radius in _BASINS)
    return heights, np.log(nearness) * (-1000 / 12)


def eroded(
    rng: np.random.Generator, heights: Field, roughness_m: float, steps: int, strength: float
) -> Field:
    """Cuts valleys a few cells wide, and lifts the ground back so that the larger forms stay."""
    side = len(heights)
    cell_m = _EXTENT_M / (side - 1)
    if side < _SIDE:  # bends the valleys of the coarser grid away from its eight directions
        heights = warped(heights, *(0.85 * _noise(rng, side, side / 30, side / 14) for _ in range(2)))
    hardness = _noise(rng, side, 5, 24)
    alpine = smoothstep(200, 800, heights + 90 * hardness)
    rugged = smoothstep(0, 0.3, slopes(heights, cell_m))
    heights = heights + roughness_m * rugged * (0.3 + 0.7 * alpine) * _noise(
        rng, side, side / 14, side / 4, 1.0
    )
    before = heights
    softness = strength * rugged
    steepest_step_m = cell_m * (
        0.36 + 0.2 * min(side / _SIDE, 1) ** 0.5 + alpine * (0.35 + 0.8 * smoothstep(-0.4, 1.4, hardness))
    )
    for _ in range(steps):
        heights = slumped(carved(rng, heights, softness, 6 if side < 500 else 4), steepest_step_m)
        heights += resized(blurred(resized(before - heights, side // 6)), side)
    return np.asarray(heights + (blurred(heights) - heights) * (0.7 - 0.45 * alpine) * min(side / _SIDE, 1))


def _with_horns(heights: Field) -> Field:
    """Draws the ground round the highest point of each massif up into a pointed summit."""
    rows, cols = np.indices(heights.shape, np.float32) * (_EXTENT_M / (len(heights) - 1))
    unclaimed = heights
    for _ in range(3):
        top = np.unravel_index(unclaimed.argmax(), heights.shape)
        away_m = np.hypot(rows - rows[top], cols - cols[top])
        heights = heights * (1 + 0.13 * np.exp(-away_m / 240))
        unclaimed = unclaimed * (away_m > 1000)
    return heights


def _with_crags(rng: np.random.Generator, heights: Field) -> Field:
    """Breaks the steep high faces into ledges along dipping beds, and leaves the gullies smooth."""
    smooth = blurred(heights, 2)
    bare = smoothstep(0.55, 1.0, slopes(smooth, _CELL_M)) * smoothstep(150, 600, heights)
    bare *= smoothstep(-1.2, 0.3, heights - smooth)
    rough = _noise(rng, _SIDE, 45, 300, 1.25)
    bed = (heights + 40 * _noise(rng, _SIDE, 2, 20, 2) + 4 * rough) / 11
    return np.asarray(heights + bare * (1.5 * rough + 3.2 * np.sin(bed) * np.sin(0.37 * bed)))


def _with_lowlands(rng: np.random.Generator, heights: Field, shore_m: Field) -> Field:
    """Fills the valleys with sediment that slopes to the lake, and sinks the lake's bed."""
    shore_m = resized(shore_m, 513) + 42 * _noise(rng, 513, 9, 90, 1.85)
    inland_m = np.maximum(shore_m, 0)
    floor = 3.5 * np.tanh(shore_m / 45) + 0.012 * inland_m + 30 * smoothstep(200, 1900, inland_m)
    floor += smoothstep(0, 350, inland_m) * 1.5 * _noise(rng, 513, 10, 70, 2.0)
    floor = resized(floor - 36 * smoothstep(0, -340, shore_m), _SIDE)
    above = heights - floor - resized(8 + 55 * smoothstep(150, -300, shore_m), _SIDE)
    # A rounded maximum: the foot of each slope fans out onto the floor.
    rise = np.maximum(above + 14, 0)
    return np.asarray(floor + np.where(rise < 36, rise * rise / 72, rise - 18), np.float32)


def _plant_cover(rng: np.random.Generator, heights: Field) -> dict[str, NDArray[np.uint8]]:
    """The densities, by their names in a `Landscape`."""
    slope = slopes(heights, _CELL_M)
    stands, ragged = _noise(rng, _SIDE, 7, 40, 1.3), _noise(rng, _SIDE, 40, 150, 1.0)
    suited = stands + 0.4 * ragged + 1.7 * smoothstep(0.06, 0.3, slope) - 0.7
    suited -= 3.5 * smoothstep(0.5 * _TREE_LINE_M, 1.2 * _TREE_LINE_M, heights)
    firm = smoothstep(0.88, 0.66, slope) * smoothstep(1.5, 3.5, heights)
    firm *= smoothstep(1.15 * _TREE_LINE_M, 0.85 * _TREE_LINE_M, heights)
    woods = smoothstep(-0.3, 0.45, suited)
    margins = smoothstep(-1.3, -0.1, suited) * (1 - woods)
    mild = smoothstep(130, 20, heights) * smoothstep(-0.2, 1.0, -ragged)
    meadow = smoothstep(0.75, 0.45, slope) * smoothstep(0.5, 1.3, heights) * smoothstep(700, 500, heights)
    meadow *= 1 - 0.7 * woods * firm
    densities = {
        "forest": firm * (woods * (1 - 0.7 * mild) + 0.025 * margins),
        "groves": firm * mild * (woods + 0.25 * margins + 0.02),
        "scrub": firm * (margins * smoothstep(-0.5, 1.0, ragged) + 0.3 * woods + 0.02),
        "meadow": meadow,
        "flowers": meadow * (1 - woods) * (0.15 + 0.85 * smoothstep(-0.6, 0.9, ragged[::-1])),
        "boulders": smoothstep(0.9, 0.6, slope) * (0.2 + 0.8 * smoothstep(0.2, 1.4, ragged.T)),
    }
    return {name: to_bytes(density) for name, density in densities.items()}
