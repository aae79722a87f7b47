"""Where the built-in grass, dirt, sand, rock and snow lie, by slope and elevation."""

import numpy as np
from numpy.typing import NDArray

from wgterrain.render.materials.assets.covering import CoverageTable
from wgterrain.scene.biome import alpine_share
from wgterrain.scene.terrain import Terrain

_SLOPES, _ELEVATIONS = 128, 128


def _step(
    values: NDArray[np.float64], middle: float | NDArray[np.float64], width: float
) -> NDArray[np.float64]:
    t = np.clip((values - middle) / width + 0.5, 0, 1)
    return t * t * (3 - 2 * t)


def natural_table(relief: tuple[float, float], terrain: Terrain) -> CoverageTable:
    """Depends on `relief` and the cell size alone, so that an edit changes no ground but its own."""
    low, high = relief
    if high - low < 1:  # level ground is the middle of a plain, not its lowest spot
        low, high = low - 0.5, high + 0.5
    span = high - low
    slope = np.linspace(0, 90, _SLOPES)[None, :]
    up = np.linspace(0, 1, _ELEVATIONS)[:, None]

    # Wide cells average a cliff with the ledges round it.
    cliff = float(np.interp(np.log2(max(terrain.cell_size)), np.log2([4, 30, 90, 1000]), [41, 37, 31, 14]))
    snowy = alpine_share(relief) * float(np.interp(span, [300, 1200, 3700, 8500], [0, 0.45, 0.56, 0.56]))
    snow_line = 1 - snowy if snowy > 0.02 else 2.0
    bare = _step(up, snow_line - 0.09, 0.16)
    hilly = float(np.interp(span, [50, 500], [0, 1]))

    # Each layer takes its share of what those before it left. Higher up, snow holds on steeper ground.
    holds = cliff - 6 + (13 + 2.5 * max(cliff - 37, 0)) * _step(up, snow_line + 0.1, 0.3)
    snow = _step(up, snow_line, 0.05) * (1 - _step(slope, holds, 7))
    rock = _step(slope, cliff - 16 * bare, 8)
    sand = (1 - _step(up, 0.006, 0.012)) * (1 - _step(slope, 9, 8)) * 0.8
    dirt = np.maximum(0.7 * _step(slope, cliff - 4 - 12 * (1 - hilly), 14), 0.85 * bare)
    left, shares = np.ones((_ELEVATIONS, _SLOPES)), []
    for wanted in snow, rock, sand, dirt, 1.0:
        shares.append(left * wanted)
        left = left - shares[-1]
    snow, rock, sand, dirt, grass = shares
    return CoverageTable(np.stack([grass, dirt, sand, rock, snow], -1).astype(np.float32), (low, high))
