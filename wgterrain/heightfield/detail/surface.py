"""The ground with its relief. wgsl/terrain/detail/surface.wgsl is the same, function by function.

It is the cells' triangles, plus what turns them into a smooth surface through the samples (a Coons patch of
cubic edges), plus the patterns, as strongly as the slope calls for. The terrain's outline stays straight.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.heightfield.detail.patterns import RATIO, RATIO_BITS, patterns, read
from wgterrain.heightfield.field import Floats, HeightField, Indices
from wgterrain.heightfield.store import Heights, Rect

Array = NDArray[Any]
_THREE_BANDS_M = 48.0  # cells wider than this take a third band to reach a hand's breadth
_DEEPENING_M = 16.0  # gullies deepen in step with cells up to this wide, and then by the square root
_FINEST_GAIN = 0.6  # of that band's lumps
_POINTS_AT_ONCE = 1 << 13


class Scales(NamedTuple):
    """The metres by which each band's pattern is multiplied, at a strength of 1."""

    gullies: float
    lumps: tuple[float, ...]

    @classmethod
    def of(cls, field: HeightField) -> "Scales":
        cell_m = math.sqrt(math.prod(field.cell_size))
        gains = (1, _FINEST_GAIN)[: 1 + (cell_m > _THREE_BANDS_M and max(field.cells) <= 1 << 15)]
        texel_m = field.detail * cell_m / RATIO**2
        gullies_m = field.detail * min(cell_m, math.sqrt(cell_m * _DEEPENING_M))
        return cls(gullies_m, tuple(g * texel_m / RATIO**n for n, g in enumerate(gains)))

    @property
    def levels(self) -> int:
        """Halvings of a cell, down to the steps between which the ground is flat."""
        return RATIO_BITS * (1 + len(self.lumps))


def strengths(slope: Array) -> tuple[Array, Array]:
    """Of the gullies and of the lumps. Both only grow with the slope, and level ground has none."""
    gullies = 0.045 * np.minimum(slope, 0.5) + 0.25 * np.clip(slope - 0.55, 0, 0.5)
    return gullies, 0.04 * np.minimum(60 * slope, 1) + 0.04 * np.clip(slope - 0.6, 0, 1)


def sample_slopes(heights: Heights, cell_size: tuple[float, float]) -> NDArray[np.float16]:
    """`[x or y, row, column, ...]` of all but the outer samples of `heights[row, column, ...]`.

    They are 0 round an exactly level cell, so that a sea or a building's pad stays level.
    """
    east, north = np.diff(heights, axis=1), np.diff(heights, axis=0)
    is_level = (east[1:] == 0) & (east[:-1] == 0) & (north[:, 1:] == 0)
    is_level = is_level[1:] | is_level[:-1]
    is_free = ~(is_level[:, 1:] | is_level[:, :-1])
    pairs = (east[1:-1, 1:], east[1:-1, :-1]), (north[1:, 1:-1], north[:-1, 1:-1])
    slopes = np.stack([np.fmax(a, b) + np.fmin(a, b) for a, b in pairs])  # one-sided beside a void
    for axis in 0, 1:
        slopes[axis] *= is_free * np.float32(0.5 / cell_size[axis])
    return np.asarray(np.where(abs(slopes) < 200, slopes, 0), np.float16)


def slopes_in(field: HeightField, samples: Rect) -> NDArray[np.float16]:
    return sample_slopes(field.store.window(samples.grown(1)), field.cell_size)


class SteppedField(HeightField):
    """The same ground as a field whose samples are the steps. It is for `planes` and `gather` alone."""

    def __init__(self, whole: HeightField) -> None:
        self._whole, self._scales = whole, Scales.of(whole)
        self.levels = levels = self._scales.levels
        vars(self).update(vars(whole), invented=None)
        self.cell_size = whole.cell_size[0] / (1 << levels), whole.cell_size[1] / (1 << levels)
        self.cells = whole.cells[0] << levels, whole.cells[1] << levels

    @property
    def drawn_range(self) -> tuple[float, float]:
        return self._whole.drawn_range

    def gather(self, x: Indices, y: Indices) -> Floats:
        z, steps = np.empty(len(x)), 1 << self.levels
        for start in range(0, len(x), _POINTS_AT_ONCE):
            part = np.s_[start : start + _POINTS_AT_ONCE]
            z[part] = self._z(x[part] / steps, y[part] / steps)
        return z

    def _z(self, x: Floats, y: Floats) -> Floats:
        field, i, j = self._whole, x.astype(np.intp), y.astype(np.intp)
        heights, slopes, is_inner = _corners(field, i, j)
        u, v, falls = x - i, y - j, (i ^ j) & 1 == 1
        shares = _triangle_shares(u, v, falls)
        drops = field.drop(np.stack([i, i + 1, i, i + 1]), np.stack([j, j, j + 1, j + 1]))
        z = np.where(shares > 0, shares * (heights * field.exaggeration - drops), 0).sum(0)
        rise = _swell(heights, slopes * np.reshape(field.cell_size, (2, 1, 1)), is_inner, u, v, shares[3])
        weights = np.stack([(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v])
        rise += self._patterned(slopes, weights * (is_inner & ~np.isnan(heights)), x, y)
        return np.asarray(z + rise * field.exaggeration)

    def _patterned(self, slopes: Floats, weights: Floats, x: Floats, y: Floats) -> Floats:
        east, north = slopes
        gullies, lumps = strengths(np.sqrt(east * east + north * north))
        straight, slanting = east * east - north * north, 2 * east * north
        gullies *= weights / (abs(straight) + abs(slanting) + 1e-12)
        ways = (np.maximum(np.stack([straight, -straight, slanting, -slanting]), 0) * gullies).sum(1)
        rise = self._scales.gullies * (ways * read(patterns().gullies, x * RATIO, y * RATIO)).sum(0)
        lumps = (lumps * weights).sum(0)
        for band, scale in enumerate(self._scales.lumps, 2):
            rise += scale * lumps * read(patterns().lumps, x * RATIO**band, y * RATIO**band)[0]
        return np.asarray(rise)


def _corners(field: HeightField, i: Indices, j: Indices) -> tuple[Floats, Floats, Array]:
    """Of cells' corners, row by row from the south-west: heights, slopes, and being off the outline."""
    (last_x, last_y), around = field.cells, np.arange(-1, 3)[:, None]
    cells, which = np.unique(j * (last_x + 1) + i, return_inverse=True)
    rows, columns = np.divmod(cells, last_x + 1)
    x, y = np.broadcast_arrays(columns + around, (rows + around)[:, None])
    on_grid = (x >= 0) & (y >= 0) & (x <= last_x) & (y <= last_y)
    heights = np.full(x.shape, np.nan, np.float32)
    heights[on_grid] = field.store.gather(x[on_grid], y[on_grid])
    return (
        heights[1:3, 1:3].reshape(4, -1).astype(float).take(which, axis=1),
        sample_slopes(heights, field.cell_size).reshape(2, 4, -1).astype(float).take(which, axis=2),
        (on_grid[:2, :2] & on_grid[2:, 2:]).reshape(4, -1).take(which, axis=1),
    )


def _triangle_shares(u: Floats, v: Floats, falls: Array) -> Floats:
    """Of the four corners, in the height of the cell's own triangle."""
    north_east = np.where(falls, np.maximum(u + v - 1, 0), np.minimum(u, v))
    return np.stack([1 - u - v + north_east, u - north_east, v - north_east, north_east])


def _swell(
    heights: Floats, rises: Floats, is_inner: Array, u: Floats, v: Floats, north_east: Floats
) -> Floats:
    """The smooth surface over the triangles. `rises` are the slopes, in metres a cell."""
    starts, ends, axes = [0, 2, 0, 1], [1, 3, 2, 3], [0, 0, 1, 1]  # the south, north, west and east edges
    chords, t = heights[ends] - heights[starts], np.stack([u, u, v, v])
    bows = t * (1 - t) * ((rises[axes, starts] - chords) * (1 - t) - (rises[axes, ends] - chords) * t)
    bows = np.where((is_inner[starts] | is_inner[ends]) & ~np.isnan(chords), bows, 0)
    twist = np.nan_to_num(chords[1] - chords[0])
    return np.asarray((bows * np.stack([1 - v, v, 1 - u, u])).sum(0) + twist * (u * v - north_east))
