"""A pyramid of square bins, each of which lists the segments that pass within half a bin of it.

Coarser levels hold simplified lines, so that a pixel looks at a few segments from any distance. Polygons are
filled as by Nehab and Hoppe (2008): a bin knows whether its centre is inside, and a pixel counts the edges
between it and that. wgsl/overlays/vectors.wgsl reads what this makes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.formats.vectors.shapes import Floats, Indices, Shapes

# An entry is a segment's index, over these flags.
CENTRE_ON_LEFT, CENTRE_INSIDE, LAST_OF_FEATURE, FLAG_BITS = 1, 2, 4, 3

_USUAL_LEVEL, _FINEST_LEVEL = 9, 11  # 2^level bins a side
_CROWDED = 10  # entries in the average bin that has any, for which the levels go on past the usual
_ERROR_PX = 0.1  # of simplification; up to twice that just before the next level takes over
_NOWHERE = -1e9


class Level(NamedTuple):
    segments: NDArray[np.float32]  # (n, 4): both ends, in shares of the square
    owners: Indices  # the feature of each segment
    counts: Indices  # of entries in each bin, row by row from the south
    entries: NDArray[np.uint32]  # a bin's later features come first


class Bins(NamedTuple):
    origin_m: Floats
    side_m: float
    levels: list[Level]


def bin_shapes(shapes: Shapes, is_filled: bool, reach_px: float, most_entries: int) -> Bins:
    """`reach_px` is how far from a segment its stroke shows. `most_entries` is for any one level."""
    low, high = shapes.xy.min(0), shapes.xy.max(0)
    side = max(float((high - low).max()), 1e-3) * 1.0137  # round coordinates then miss the bins' centres
    origin = low - side * np.array([0.0061, 0.0073])
    xy = ((shapes.xy - origin) / side).astype(np.float32).astype(np.float64)
    error = _ERROR_PX * 0.5 / reach_px  # in bins
    worth = _importance(xy, shapes.joined, error / 2**_FINEST_LEVEL)
    # A segment is in four bins at any level, and the insides of polygons are in more at the finer ones.
    budget = min(max(400_000, (40 if is_filled else 8) * len(xy)), most_entries)
    levels: list[Level] = []
    for level in range(_FINEST_LEVEL + 1):
        kept = worth > error / 2**level
        levels.append(_level(shapes._replace(xy=xy).only(kept), 2**level, is_filled))
        entries, used = len(levels[-1].entries), np.count_nonzero(levels[-1].counts)
        growth = 4 if is_filled else 2
        if growth * entries > budget or (level >= _USUAL_LEVEL and entries <= _CROWDED * used):
            break
    if not kept.all():  # the finest level serves however near the eye comes
        if kept.mean() > 0.5 or level == _FINEST_LEVEL or growth * entries > budget:
            levels.pop()
        levels.append(_level(shapes._replace(xy=xy), 2 ** len(levels), is_filled))
    return Bins(origin, side, levels)


def _ranges(first: Indices, counts: Indices) -> tuple[Indices, Indices]:
    """Every whole number of each range, and which range it is from."""
    whose = np.repeat(np.arange(len(counts)), counts)
    return np.arange(len(whose)) + (first - np.cumsum(counts) + counts)[whose], whose


def _importance(xy: Floats, joined: NDArray[np.bool_], least: float) -> Floats:
    """Lines stay within an error if they keep the vertices of more importance than it.

    This is Douglas and Peucker's method, but that a span is split in its middle half, which bounds the depth.
    """
    first, last = np.flatnonzero(np.r_[True, ~joined]), np.flatnonzero(np.r_[~joined, True])
    worth, limit = np.zeros(len(xy)), np.full(len(first), np.inf)
    worth[first] = worth[last] = np.inf
    x, y = np.ascontiguousarray(xy.T, np.float32)
    while (is_open := (last - first > 1) & (limit > least)).any():
        first, last, limit = first[is_open], last[is_open], limit[is_open]
        counts = last - first - 1
        starts = np.cumsum(counts) - counts
        at = np.arange(counts.sum()) + np.repeat(first + 1 - starts, counts)
        ex, ey = np.repeat(x[last] - x[first], counts), np.repeat(y[last] - y[first], counts)
        px, py = x[at] - np.repeat(x[first], counts), y[at] - np.repeat(y[first], counts)
        along = ((px * ex + py * ey) / (ex * ex + ey * ey + np.float32(1e-30))).clip(0, 1)
        squares = (px - along * ex) ** 2 + (py - along * ey) ** 2
        limit = np.minimum(limit, np.sqrt(np.maximum.reduceat(squares, starts)))
        # A float's bits sort as it does, so one maximum finds the farthest vertex and its index.
        keys = np.r_[squares.view(np.int32).astype(np.int64) << 32 | at, 0]
        middles = np.column_stack([starts + counts // 4, starts + counts - counts // 4]).ravel()
        split = np.maximum.reduceat(keys, middles)[::2] & 0xFFFFFFFF
        worth[split] = limit
        first, last, limit = np.r_[first, split], np.r_[split, last], np.r_[limit, limit]
    return worth


def _level(shapes: Shapes, side: int, is_filled: bool) -> Level:
    joined = shapes.joined
    is_first, has_next = np.r_[True, ~joined], np.r_[joined, False]
    at = np.flatnonzero(has_next | is_first)[::-1]  # a point is a segment of no length
    segments = np.hstack([shapes.xy[at], shapes.xy[at + has_next[at]]])
    owners = shapes.owners[shapes.parts[at]]
    ends = np.ascontiguousarray(segments.T) * side
    rows, columns, whose = _bins_near(ends, side)
    if not is_filled:
        keys = np.sort((rows * side + columns) << 32 | whose << FLAG_BITS)
    else:
        # Each feature starts with a segment that is nowhere, which stands for its inside.
        starts = np.flatnonzero(np.r_[True, owners[1:] != owners[:-1]])
        features = np.searchsorted(starts, np.arange(len(owners)), "right") - 1
        ax, ay, bx, by = ends[:, whose]
        on_left = (bx - ax) * (rows + 0.5 - ay) > (by - ay) * (columns + 0.5 - ax)
        edges = (rows * side + columns) << 32 | (whose + features[whose] + 1) << FLAG_BITS | on_left
        bins, whose = _bins_inside(ends, features, side)
        insides = bins << 32 | (starts[whose] + whose) << FLAG_BITS | CENTRE_INSIDE
        keys = np.sort(np.r_[edges, insides])
        segments, owners = np.insert(segments, starts, _NOWHERE, 0), np.insert(owners, starts, owners[starts])
        groups = keys >> 32 << 32 | owners[(keys & 0xFFFFFFFF) >> FLAG_BITS]
        keys |= np.r_[groups[1:] != groups[:-1], True] * LAST_OF_FEATURE
    counts = np.bincount(keys >> 32, minlength=side * side)
    return Level(segments.astype(np.float32), owners, counts, keys.astype(np.uint32))


def _span(low: Floats, high: Floats, side: int) -> tuple[Indices, Indices]:
    """The first bin within half a bin of each range, and how many are."""
    first = np.maximum(low - 0.5, 0).astype(np.intp)
    return first, np.minimum(high + 0.5, side - 1).astype(np.intp) - first + 1


def _bins_near(ends: Floats, side: int) -> tuple[Indices, Indices, Indices]:
    """The row, the column and the segment of every entry."""
    ax, ay, bx, by = ends
    rows, whose = _ranges(*_span(np.minimum(ay, by), np.maximum(ay, by), side))
    rise = np.where(ay == by, 1e-30, by - ay)[whose]
    below, start, run = rows - 0.5 - ay[whose], ax[whose], (bx - ax)[whose]
    enter, leave = (start + run * (edge / rise).clip(0, 1) for edge in (below - 1e-9, below + 2 + 1e-9))
    columns, which = _ranges(*_span(np.minimum(enter, leave), np.maximum(enter, leave), side))
    return rows[which], columns, whose[which]


def _bins_inside(ends: Floats, features: Indices, side: int) -> tuple[Indices, Indices]:
    """Each bin whose centre is in a feature, and that feature. Holes are told by the even-odd rule."""
    ax, ay, bx, by = ends
    low, high = (np.ceil(y - 0.5).astype(np.intp) for y in (np.minimum(ay, by), np.maximum(ay, by)))
    rows, at = _ranges(low, high - low)
    x = ax[at] + (rows + 0.5 - ay[at]) * (bx - ax)[at] / (by - ay)[at]
    crossings = np.sort(features[at] << 32 | rows * side + np.ceil(x - 0.5).astype(np.intp))
    enter, leave = crossings[::2], crossings[1::2]
    bins, which = _ranges(enter & 0xFFFFFFFF, leave - enter)
    return bins, (enter >> 32)[which]
