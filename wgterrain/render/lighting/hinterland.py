"""Where a coast's land would go on past the outline. Mist lies there, so that a mainland is no island."""

import numpy as np
from numpy.typing import NDArray

from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.ocean import survey_level
from wgterrain.heightfield.pyramid import level_rect
from wgterrain.heightfield.regions import Mask, outline

_LEAST_SHARE = 0.1  # of the outline; less land than that is an island's, which the grid has grazed


def dry_outline(field: HeightField, _state: object, sea_m: float) -> Mask | None:
    """A coarse grid, south first, that marks the land on the outline. An island has none."""
    level = survey_level(field.shape, 64)
    heights = field.store.window(level_rect(field.shape, level), level)
    rows, columns = (np.arange(side) << level for side in heights.shape)
    is_dry = (heights > np.float64(sea_m)) & field.is_opaque(columns, rows[:, None])
    is_dry[1:-1, 1:-1] = False
    return np.asarray(is_dry) if outline(is_dry).mean() >= _LEAST_SHARE else None


def hinterland(is_dry: Mask, size: tuple[int, int]) -> NDArray[np.float32]:
    """From 0 where the nearest of the outline is sea to 1 where it is land, and softer further from it.

    The terrain takes the middle half of the map, each way.
    """
    rim_y, rim_x = (outline(at) / at.max() for at in np.mgrid[: len(is_dry), : is_dry.shape[1]])
    x, y = ((2 * np.arange(side, dtype=np.float32) + 1) / side - 0.5 for side in size)
    away = np.hypot(x[:, None] - rim_x, y[:, None, None] - rim_y)
    nearest = away.min(-1, keepdims=True)
    weights = np.exp((nearest - away) / (0.07 + 0.2 * nearest))
    share = np.clip(1.55 * (weights @ outline(is_dry)) / weights.sum(-1) - 0.1, 0, 1)
    return np.asarray(share * share * (3 - 2 * share), np.float32)
