"""The ground that the default view shows: all of it, or a part if the whole would be lost in the picture."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from wgterrain.heightfield.field import Floats, HeightField
from wgterrain.heightfield.pyramid import level_rect, overlap, tiles
from wgterrain.heightfield.regions import grown
from wgterrain.heightfield.store import Rect

_SIDE_BITS = 7  # the ground is surveyed at 64 to 128 samples a side
_ENOUGH_SAMPLES = 256
_ENOUGH_SHARE = 1 / 8  # of the square round the ground, for it to be seen whole
_TORN_RELIEF_M = 2000.0
_MOST_SEARCHED = 1 << 26  # samples of one level


class Ground(NamedTuple):
    """A terrain, less what lies under the sea and the holes of its tile map."""

    field: HeightField
    sea_m: float | None = None
    tile_map: np.ndarray | None = None  # north first; a hole is negative

    def shows(self, x: np.ndarray, y: np.ndarray, z: Floats) -> np.ndarray:
        field = self.field
        shows = field.is_opaque(x, y)
        if self.sea_m is not None:
            shows &= z + field.drop(x, y) > self.sea_m * field.exaggeration + 1e-6
        if self.tile_map is not None:
            rows, columns = self.tile_map.shape
            row = np.minimum((field.cells[1] - y) * rows // field.cells[1], rows - 1)
            shows &= self.tile_map[row, np.minimum(x * columns // field.cells[0], columns - 1)] >= 0
        return shows


def subject_of(ground: Ground) -> tuple[Floats, float]:
    """Points on it as drawn, `(n, 3)`, and the metres across them from corner to corner."""
    field = ground.field
    rect, cell = level_rect(field.shape, 0), np.array(field.cell_size)
    level = _level_for(rect)
    found = _survey(ground, rect, level)
    if not len(found):
        found, level = _search(ground, level)
    while len(found):
        first, last = _bounds(found, rect, level)
        side_m = ((last - first) * cell).max()
        area_m2 = ((last - first) * cell).prod() * len(found) / ((last - first) // (1 << level) + 1).prod()
        if area_m2 < _ENOUGH_SHARE * side_m**2:
            middle, reach = _densest(found[:, :2], side_m / 4 / cell), np.ceil(side_m / 4 / cell)
            first, last = np.maximum(first, middle - reach), np.minimum(last, middle + reach)
        elif len(found) >= _ENOUGH_SAMPLES:
            break
        closer = Rect(*map(int, first), *map(int, last + 1))
        if closer == rect:
            break
        rect, level = closer, min(level, _level_for(closer))
        found = _survey(ground, rect, level)
    if not len(found):
        return _corners([0, 0], field.extent_m, field.drawn_range), math.hypot(*field.extent_m)

    # A mast, a pit or a sheer drop would leave the ground a speck.
    across_m = math.hypot(*np.subtract(*_bounds(found, rect, level)) * cell)
    found = found[np.abs(found[:, 2] - np.quantile(found[:, 2], 0.5, method="lower")) <= across_m]
    first, last = _bounds(found, rect, level) * cell
    points = found * (*cell, 1)
    if not np.ptp(points[:, :2], axis=0).all():
        points = _corners(first, last, (found[:, 2].min(), found[:, 2].max()))
    return points, math.dist(first, last)


def is_torn(field: HeightField, _state: object = None) -> bool:
    """Whether voids riddle its highest ground, as they do a radar survey of great mountains."""
    level = _level_for(level_rect(field.shape, 0))
    heights = field.store.window(level_rect(field.shape, level), level)
    low, high = field.relief
    is_high, is_void = heights > low + 0.6 * (high - low), np.isnan(heights)
    return bool(high - low > _TORN_RELIEF_M and (grown(is_void) & is_high).sum() > 0.3 * is_high.sum())


def is_border(points: Floats) -> np.ndarray:
    """Whether each point of a survey lacks a neighbour."""
    columns, rows = (np.unique(points[:, axis], return_inverse=True)[1] + 1 for axis in (0, 1))
    is_gap = np.ones((rows.max() + 2, columns.max() + 2), bool)
    is_gap[rows, columns] = False
    return np.asarray(grown(is_gap)[rows, columns])


def _level_for(rect: Rect) -> int:
    return max(max(rect.x1 - rect.x0, rect.y1 - rect.y0).bit_length() - _SIDE_BITS, 0)


def _survey(ground: Ground, rect: Rect, level: int) -> Floats:
    """The level's samples within `rect` that show: x and y in cells, and z."""
    coarse = Rect(*(-(-side >> level) for side in rect))
    z = ground.field.window(coarse, level)
    rows, cols = np.nonzero(np.isfinite(z))
    x, y = (cols + coarse.x0) << level, (rows + coarse.y0) << level
    return np.asarray(np.stack([x, y, z[rows, cols]], -1)[ground.shows(x, y, z[rows, cols])])


def _search(ground: Ground, level: int) -> tuple[Floats, int]:
    """For ground that lies between a level's samples: the fullest tile of the first level that meets it."""
    field = ground.field
    whole, found = level_rect(field.shape, 0), np.empty((0, 3))
    while not len(found) and level and math.prod(field.shape) >> 2 * (level - 1) <= _MOST_SEARCHED:
        level -= 1
        parts = (Rect(*(side << level for side in held)) for _, held in tiles(field.shape, level))
        found = max((_survey(ground, overlap(part, whole), level) for part in parts), key=len)
    return found, level


def _bounds(found: Floats, rect: Rect, level: int) -> Floats:
    """The first and the last sample. The ground may go on as far as the level's next."""
    ends = found[:, :2].min(0) - (1 << level), found[:, :2].max(0) + (1 << level)
    return np.asarray(np.clip(ends, rect[:2], np.subtract(rect[2:], 1)))


def _densest(places: Floats, bin_size: Floats) -> Floats:
    """A place in the fullest bin: the one nearest to its middle."""
    bins = ((places - places.min(0)) // bin_size).astype(int) @ (1, 8)
    inside = places[bins == np.bincount(bins).argmax()]
    return np.asarray(inside[np.hypot(*((inside - inside.mean(0)) / bin_size).T).argmin()])


def _corners(first: ArrayLike, last: ArrayLike, z_range: tuple[float, float]) -> Floats:
    return np.array(list(product(*np.transpose([first, last]), z_range)))
