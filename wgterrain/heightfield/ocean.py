"""Tells an ocean that a file stores as zeros or voids from a hole, a clipped outline and a sea floor."""

import numpy as np

from wgterrain.heightfield.pyramid import Levels, level_rect, tiles
from wgterrain.heightfield.regions import Mask, among, grown, outline, regions
from wgterrain.heightfield.store import Heights, HeightStore

_LEAST_SHARE = 0.01  # of the grid
_LEAST_WIDTH = 1.5  # samples of ocean to each of its coast, which a mere border lacks
_MOST_UNDER = 0.2  # of the land, under 0: more is a sea floor, or polders that the sea would flood
# A quarter of a coast is no higher than some metres, plus a slope over one step of the survey. Zeros are
# seldom anything but sea, so their coast may be cliffs; a higher rim is that of ground clipped with zeros.
_VOID_COAST, _ZERO_COAST = (5.0, 0.1), (60.0, 0.3)


def survey_level(shape: tuple[int, int], most: int) -> int:
    """The finest level that has about `most` samples a side, or fewer."""
    return ((max(shape) - 2) // most).bit_length()


def has_ocean(store: HeightStore, cell_size: tuple[float, float]) -> bool:
    level = survey_level(store.shape, 512)
    if store.range[0] > _VOID_COAST[0] + _VOID_COAST[1] * max(cell_size) * (1 << level):
        return False
    heights = store.window(level_rect(store.shape, level), level)
    return bool(_ocean(heights, max(cell_size) * (1 << level)).any())


def level_ocean(levels: Levels, cell_size: tuple[float, float]) -> bool:
    """Sets an ocean's voids to 0 in level 0, and says whether there were any.

    A void that reaches no outline and lies partly on land, as under a cliff, is no part of the ocean.
    """
    level = survey_level(levels.shape, 2048)
    heights = levels.window(level_rect(levels.shape, level), level)
    ocean = _ocean(heights, max(cell_size) * (1 << level))
    if not ocean.any():
        return False
    voids = regions(np.isnan(heights))
    ocean &= among(voids, outline(voids)) | ~among(voids, voids[grown(heights > 0)])
    ocean = grown(ocean) if level else ocean
    for tile, held in tiles(levels.shape, 0):
        rows, columns = np.arange(held.y0, held.y1) >> level, np.arange(held.x0, held.x1) >> level
        fine = levels.window(held, 0)
        if (is_open := np.isnan(fine) & ocean[np.ix_(rows, columns)]).any():
            levels.put(tile, np.where(is_open, np.float32(0), fine))
    return True


def _ocean(heights: Heights, step_m: float) -> Mask:
    is_open = ~(abs(heights) > 0)
    if is_open.mean() < _LEAST_SHARE or is_open.all() or not outline(is_open).any():
        return np.zeros_like(is_open)
    land = heights[~is_open]
    if (land < 0).mean() > _MOST_UNDER:
        return np.zeros_like(is_open)
    labels, oceans = regions(is_open), []
    areas, beside = np.bincount(labels.ravel()), np.where(is_open, 0, grown(labels))
    outer = np.unique(outline(labels))
    for label in outer[(outer > 0) & (areas[outer] >= _LEAST_SHARE * heights.size)]:
        coast = heights[beside == label]
        if not len(coast) or areas[label] < _LEAST_WIDTH * len(coast):
            continue
        is_zero = (heights[labels == label] == 0).sum() >= _LEAST_SHARE * heights.size
        metres, slope = _ZERO_COAST if is_zero else _VOID_COAST
        # A watershed's rim is its ridges, and a tile's is as high as the rest of it.
        comes_down = is_zero or coast.mean() <= max(0.7 * land.mean(), 3)
        if comes_down and np.quantile(coast, 0.25) <= metres + slope * step_m:
            oceans.append(label)
    return among(labels, np.array(oceans, int))
