"""A pyramid of square bins, each of which lists the segments that pass within a margin of it.

The margin halves from level to level. It is half a bin, but that the middle levels have up to four times
as many bins a side, which spares a pixel nearly half of the segments.

Coarser levels hold simplified lines, so that a pixel looks at a few segments from any distance. Polygons are
filled as by Nehab and Hoppe (2008): a bin knows whether its centre is inside, and a pixel counts the edges
between it and that. wgsl/overlays/vectors.wgsl reads what this makes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.formats.vectors.shapes import Floats, Indices, Shapes

# An entry holds both ends of a segment, and a pixel reads two entries at once. An end is a word with an x and
# a y of 15 bits, in steps from _RANGE bins short of the bin's centre, under two flags.
CENTRE_INSIDE = np.uint64(1 << 31)  # the flag below it tells that the centre is on the left
LAST_OF_FEATURE, MORE_FOLLOW = np.uint64(1 << 62), np.uint64(1 << 63)
_MOST_ENTRIES = 6000  # that are read of one bin, which keeps a pixel within Mesa's limit on loops
_MOST_IN_A_LEVEL = 1 << 22  # entries
_STEPS, _RANGE = 2048, 8
_LONGEST = 5  # bins; a longer segment is divided, to stay in range

_USUAL_LEVEL, _FINEST_LEVEL = 9, 11  # 2^level bins a side
_CROWDED = 10  # entries in the average bin that has any, for which the levels go on past the usual
_ERROR_PX = 0.1  # of simplification; up to twice that just before the next level takes over
_FINER_LEVELS, _FINER_VERTICES = range(5, 8), 30_000  # they have finer bins if they keep fewer vertices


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
    finer_until: int  # the first level past those with finer bins, or 0

    def first_bin(self, level: int) -> int:
        """As in a whole pyramid, which has the largest of the finer grids three times."""
        repeats = min(max(level + 2 - self.finer_until, 0), 2)
        return int(self.levels[level].side ** 2 // 3 + repeats * 4**self.finer_until)


def bin_shapes(shapes: Shapes, is_filled: bool, reach_px: float) -> Bins:
    """`reach_px` is how far from a segment its stroke shows."""
    low, high = shapes.xy.min(0), shapes.xy.max(0)
    side = max(float((high - low).max()), 1e-3) * 1.0137  # round coordinates then miss the bins' centres
    origin = low - side * np.array([0.0061, 0.0073])
    shapes = shapes._replace(xy=(xy := (shapes.xy - origin) / side))
    error = _ERROR_PX * 0.5 / reach_px  # in bins
    worth = _importance(xy, shapes.joined, error / 2**_FINEST_LEVEL)
    # A segment is in four bins at any level, and the insides of polygons are in more at the finer ones.
    budget = max(400_000, (40 if is_filled else 8) * len(xy))
    sparse = sum(np.count_nonzero(worth > error / 2**level) < _FINER_VERTICES for level in _FINER_LEVELS)
    finer = _FINER_LEVELS.start + int(sparse) if sparse > 1 else 0
    levels: list[Level] = []
    for level in range(_FINEST_LEVEL + 1):
        kept = worth > error / 2**level
        kept |= np.count_nonzero(kept) > 0.9 * len(kept)
        levels.append(_level(shapes.only(kept), level, finer, is_filled))
        entries, used = len(levels[-1].entries), len(levels[-1].used)
        growth = 4 if is_filled else 2
        is_full = growth * entries > min(budget * (levels[-1].side >> level) ** 2, _MOST_IN_A_LEVEL)
        if is_full or (level >= _USUAL_LEVEL and entries <= _CROWDED * used):
            break
    if not kept.all():  # the finest level serves however near the eye comes
        if kept.mean() > 0.5 or level == _FINEST_LEVEL or is_full:
            levels.pop()
        levels.append(_level(shapes, len(levels), finer, is_filled))
    return Bins(origin, side, levels, finer)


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


def _level(shapes: Shapes, level: int, finer_until: int, is_filled: bool) -> Level:
    bits = max(level, min(level + 2, finer_until)) if level in _FINER_LEVELS else level
    side = 1 << bits
    shapes = shapes.divided(_LONGEST / side)
    joined = shapes.joined
    is_first, has_next = np.r_[True, ~joined], np.r_[joined, False]
    at = np.flatnonzero(has_next | is_first)[::-1]  # a point is a segment of no length
    owners = shapes.owners[shapes.parts[at]].astype(np.uint32)
    x, y = np.ascontiguousarray(shapes.xy.T * (side * _STEPS), np.intp)
    steps = np.array([x[at], y[at], x[at + has_next[at]], y[at + has_next[at]]])
    ends = (steps + 0.5) / _STEPS  # never level with a bin's centre
    keys = _bins_near(ends, side, 0.5 * 2 ** (bits - level))
    if is_filled:
        ax, ay, bx, by = ends - 0.5
        turn = (by - ay) * ax - (bx - ax) * ay + (by < ay) * 2.0**-26  # a centre on an edge is east of it
        rows, columns, whose = keys >> 32 + bits, keys >> 32 & side - 1, (keys & 0xFFFFFFFF) >> 2
        keys |= (bx - ax).take(whose) * rows + turn.take(whose) > (by - ay).take(whose) * columns
        firsts = np.flatnonzero(is_new := np.r_[True, owners[1:] != owners[:-1]])
        bins, features = _bins_inside(ends, np.cumsum(is_new) - 1, side)
        keys = np.r_[keys, bins << 32 | firsts[features] << 2 | 2]
    keys.sort()
    bins, whose = keys >> 32, (keys & 0xFFFFFFFF) >> 2
    places = np.array([1, 1 << 15, 1 << 32, 1 << 47]) @ (steps + (_RANGE * _STEPS - _STEPS // 2))
    corners = (bins >> bits << 15 | bins & side - 1) * (_STEPS << 32 | _STEPS)
    entries, owners = (places.take(whose) - corners).view(np.uint64), owners.take(whose)
    if is_filled:
        entries |= (keys << 30 & 3 << 30).view(np.uint64)  # the first two flags
        insides, is_last = np.flatnonzero(keys & 2), _is_last(bins << 32 | owners)
        entries[insides] = CENTRE_INSIDE
        # A feature's inside keeps its own entry, with ends of 0, only in a bin with none of its edges.
        spare = insides[~(is_last[insides] & is_last[insides - 1])]
        heirs = spare + np.where(is_last[spare], -1, 1)
        entries[heirs] |= CENTRE_INSIDE
        is_last[heirs] |= is_last[spare]
        entries |= is_last * LAST_OF_FEATURE
        bins, entries, owners = (np.delete(column, spare) for column in (bins, entries, owners))
    return _paired(side, bins, entries, owners)


def _is_last(groups: Indices) -> NDArray[np.bool_]:
    return np.append(groups[1:] != groups[:-1], True)


def _paired(side: int, bins: Indices, entries: NDArray[np.uint64], owners: NDArray[np.uint32]) -> Level:
    """A bin with an odd number of entries repeats its last."""
    lasts = np.flatnonzero(_is_last(bins))
    counts = np.diff(lasts, prepend=-1)
    even = counts + (counts & 1)
    starts = np.cumsum(even) - even
    at = np.ones(even.sum(), np.intp)
    copies = (starts + counts)[even > counts]
    at[0] = at[copies] = 0
    np.cumsum(at, out=at)
    entries = entries.take(at)
    entries[copies] &= ~LAST_OF_FEATURE
    entries[1::2] |= MORE_FOLLOW
    entries[starts + np.minimum(even, _MOST_ENTRIES) - 1] ^= MORE_FOLLOW
    return Level(side, bins[lasts], starts, entries, owners.take(at))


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
    keys += np.arange(0, len(keys) << 32, 1 << 32)
    return keys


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
