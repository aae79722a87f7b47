"""The ground that the default view shows: all of it, or a part if the whole would be lost in the picture."""

import math
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from wgterrain.heightfield.field import Floats, HeightField
from wgterrain.heightfield.pyramid import level_rect, overlap, tiles
from wgterrain.heightfield.store import Rect

_SIDE_BITS = 7  # the ground is surveyed at 64 to 128 samples a side
_ENOUGH_SAMPLES = 256
_ENOUGH_SHARE = 1 / 8  # of the square round the ground, for it to be seen whole
_MOST_SEARCHED = 1 << 26  # samples of one level


def subject_of(field: HeightField) -> tuple[Floats, float]:
    """Points on it as drawn, `(n, 3)`, and the metres across them from corner to corner."""
    rect, cell = level_rect(field.shape, 0), np.array(field.cell_size)
    level = _level_for(rect)
    found = _survey(field, rect, level)
    if not len(found):
        found, level = _search(field, level)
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
        found = _survey(field, rect, level)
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


def _level_for(rect: Rect) -> int:
    return max(max(rect.x1 - rect.x0, rect.y1 - rect.y0).bit_length() - _SIDE_BITS, 0)


def _survey(field: HeightField, rect: Rect, level: int) -> Floats:
    """The level's samples within `rect` that are no void and no hole: x and y in cells, and z."""
    coarse = Rect(*(-(-side >> level) for side in rect))
    z = field.window(coarse, level)
    rows, cols = np.nonzero(np.isfinite(z))
    x, y = (cols + coarse.x0) << level, (rows + coarse.y0) << level
    return np.stack([x, y, z[rows, cols]], -1)[field.is_opaque(x, y)]


def _search(field: HeightField, level: int) -> tuple[Floats, int]:
    """For ground that lies between a level's samples: the fullest tile of the first level that meets it."""
    whole, found = level_rect(field.shape, 0), np.empty((0, 3))
    while not len(found) and level and math.prod(field.shape) >> 2 * (level - 1) <= _MOST_SEARCHED:
        level -= 1
        parts = (Rect(*(side << level for side in held)) for _, held in tiles(field.shape, level))
        found = max((_survey(field, overlap(part, whole), level) for part in parts), key=len)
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
