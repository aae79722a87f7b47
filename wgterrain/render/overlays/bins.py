"""A pyramid of square bins, each of which lists the segments that pass within a margin of it.

The margin halves from level to level. It is half a bin, but that the first levels have finer bins if they can.

Coarser levels hold simplified lines, so that a pixel looks at a few segments from any distance. Polygons are
filled as by Nehab and Hoppe (2008): a bin knows whether its centre is inside, and a pixel counts the edges
between it and that. wgsl/overlays/vectors.wgsl reads what this makes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.formats.vectors.shapes import Floats, Indices, Shapes

# An entry holds both ends of a segment, and a pixel reads two entries at once. An end is a word with an x and
# a y of 15 bits, in steps from _RANGE bins short of the bin's centre, under two flags. An entry of 0 is out of reach.
CENTRE_ON_LEFT, CENTRE_INSIDE, LAST_OF_FEATURE, MORE_FOLLOW = (np.uint64(1 << bit) for bit in (30, 31, 62, 63))
_MOST_ENTRIES = 6000  # that are read of one bin, which keeps a pixel within Mesa's limit on loops
_STEPS, _RANGE = 2048, 8
_LONGEST = 6  # bins; a longer segment is divided, to stay in range

_USUAL_LEVEL, _FINEST_LEVEL = 9, 11  # 2^level bins a side
_CROWDED = 10  # entries in the average bin that has any, for which the levels go on past the usual
_ERROR_PX = 0.1  # of simplification; up to twice that just before the next level takes over
_FINER_LEVELS, _FINER_VERTICES = 8, 30_000  # finer bins take twice the entries, and save a pixel a third


class Level(NamedTuple):
    side: int  # in bins
    used: Indices  # the bins that have entries, counted row by row from the south
    starts: Indices  # their first entries
    entries: NDArray[np.uint64]  # a bin has an even number, and its later features come first
    owners: NDArray[np.uint32]  # the feature of each entry


class Bins(NamedTuple):
    origin_m: Floats
    side_m: float
    levels: list[Level]


def bin_shapes(shapes: Shapes, is_filled: bool, reach_px: float, most_entries: int) -> Bins:
    """`reach_px` is how far from a segment its stroke shows. `most_entries` is for any one level."""
    low, high = shapes.xy.min(0), shapes.xy.max(0)
    side = max(float((high - low).max()), 1e-3) * 1.0137  # round coordinates then miss the bins' centres
    origin = low - side * np.array([0.0061, 0.0073])
    shapes = shapes._replace(xy=(xy := (shapes.xy - origin) / side))
    error = _ERROR_PX * 0.5 / reach_px  # in bins
    worth = _importance(xy, shapes.joined, error / 2**_FINEST_LEVEL)
    # A segment is in four bins at any level, and the insides of polygons are in more at the finer ones.
    budget = min(max(400_000, (40 if is_filled else 8) * len(xy)), most_entries)
    levels: list[Level] = []
    for level in range(_FINEST_LEVEL + 1):
        kept = worth > error / 2**level
        kept |= np.count_nonzero(kept) > 0.9 * len(kept)
        levels.append(_level(shapes.only(kept), level, is_filled))
        entries, used = len(levels[-1].entries), len(levels[-1].used)
        growth = 4 if is_filled else 2
        if growth * entries > budget or (level >= _USUAL_LEVEL and entries <= _CROWDED * used):
            break
    if not kept.all():  # the finest level serves however near the eye comes
        if kept.mean() > 0.5 or level == _FINEST_LEVEL or growth * entries > budget:
            levels.pop()
        levels.append(_level(shapes, len(levels), is_filled))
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


def _level(shapes: Shapes, level: int, is_filled: bool) -> Level:
    is_finer = level < _FINER_LEVELS and len(shapes.xy) < _FINER_VERTICES
    side = 1 << (bits := level + is_finer)
    shapes = shapes.divided(_LONGEST / side)
    joined = shapes.joined
    is_first, has_next = np.r_[True, ~joined], np.r_[joined, False]
    at = np.flatnonzero(has_next | is_first)[::-1]  # a point is a segment of no length
    owners = shapes.owners[shapes.parts[at]].astype(np.uint32)
    x, y = np.ascontiguousarray(shapes.xy.T * (side * _STEPS), np.intp)
    steps = np.array([x[at], y[at], x[at + has_next[at]], y[at + has_next[at]]])
    ends = (steps + 0.5) / _STEPS  # never level with a bin's centre
    keys = _bins_near(ends, side, 1.0 if is_finer else 0.5)
    if is_filled:
        rows, columns = keys >> 32 + bits, keys >> 32 & side - 1
        ax, ay, bx, by = ends.take((keys & 0xFFFFFFFF) >> 2, 1)
        turn = (bx - ax) * (rows + 0.5 - ay) - (by - ay) * (columns + 0.5 - ax)
        keys |= np.where(turn == 0, by < ay, turn > 0)  # a centre on an edge counts as east of it
        firsts = np.flatnonzero(is_new := np.r_[True, owners[1:] != owners[:-1]])
        bins, features = _bins_inside(ends, np.cumsum(is_new) - 1, side)
        keys = np.r_[keys, bins << 32 | firsts[features] << 2 | 2]
    keys.sort()
    bins, whose = keys >> 32, (keys & 0xFFFFFFFF) >> 2
    places = np.array([1, 1 << 15, 1 << 32, 1 << 47]) @ (steps + (_RANGE * _STEPS - _STEPS // 2))
    corners = (bins >> bits << 15 | bins & side - 1) * (_STEPS << 32 | _STEPS)
    entries, owners = (places.take(whose) - corners).view(np.uint64), owners.take(whose)
    if is_filled:
        is_inside = keys & 2 > 0
        entries = np.where(is_inside, CENTRE_INSIDE, entries | (keys & 1 > 0) * CENTRE_ON_LEFT)
        # A feature's inside takes an entry of its own only in a bin that has none of its edges.
        is_last = _is_last(bins << 32 | owners)
        is_spare = is_inside & ~(is_last & np.r_[True, is_last[:-1]])
        entries[np.flatnonzero(is_spare) + np.where(is_last[is_spare], -1, 1)] |= CENTRE_INSIDE
        bins, entries, owners = bins[~is_spare], entries[~is_spare], owners[~is_spare]
        entries |= _is_last(bins << 32 | owners) * LAST_OF_FEATURE
    return _paired(side, bins, entries, owners)


def _is_last(groups: Indices) -> NDArray[np.bool_]:
    return np.append(groups[1:] != groups[:-1], True)


def _paired(side: int, bins: Indices, entries: NDArray[np.uint64], owners: NDArray[np.uint32]) -> Level:
    lasts = np.flatnonzero(_is_last(bins))
    counts = np.diff(lasts, prepend=-1)
    even = counts + (counts & 1)
    starts = np.cumsum(even) - even
    at = np.arange(len(bins)) + np.repeat(starts + counts - lasts - 1, counts)
    size = int(even.sum())
    level = Level(side, bins[lasts], starts, np.zeros(size, np.uint64), np.zeros(size, np.uint32))
    level.entries[at], level.owners[at] = entries, owners
    level.entries[1::2] |= MORE_FOLLOW
    level.entries[starts + np.minimum(even, _MOST_ENTRIES) - 1] ^= MORE_FOLLOW
    return level


def _span(one: Floats, other: Floats, side: int, margin: float) -> tuple[Indices, Indices]:
    """The first bin within the margin of each range, and how many are."""
    first = np.maximum(np.minimum(one, other) - margin, 0).astype(np.intp)
    return first, np.minimum(np.maximum(one, other) + margin, side - 1).astype(np.intp) - first + 1


def _bins_near(ends: Floats, side: int, margin: float) -> Indices:
    """Every entry's bin and segment as one number, with two bits to spare below them."""
    ax, ay, bx, by = ends.astype(np.float32)
    rows, whose = _ranges(*_span(ay, by, side, margin))
    rise = np.where(ay == by, np.float32(1e-20), by - ay)[whose]
    below, start, run = rows.astype(np.float32) - margin - ay[whose], ax[whose], (bx - ax)[whose]
    enter, leave = (start + run * (edge / rise).clip(0, 1) for edge in (below, below + (1 + 2 * margin)))
    first, counts = _span(enter, leave, side, margin)
    keys = np.repeat((rows * side + first + counts - np.cumsum(counts)) << 32 | whose << 2, counts)
    return keys + np.arange(0, len(keys) << 32, 1 << 32)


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
