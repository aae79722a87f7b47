"""The arithmetic of the right-triangle bintree, on arrays of packed triangles.

A point is `y << SHIFT | x`. A triangle is `apex << 3 | heading`: the point at its right angle, and the
direction of its first leg in eighths of a turn from east. The second leg is a quarter turn to the left. Its
`rank` is kept beside it: it covers `2**rank` triangles of the full-resolution ground. Even ranks have their
legs along the grid, and odd ranks along its diagonals.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

Packed = NDArray[np.int64]

SHIFT = 29
EMPTY: Packed = np.empty(0, np.int64)
_COMPASS = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])


def unpack(points: Packed) -> tuple[Packed, Packed]:
    return points & (1 << SHIFT) - 1, points >> SHIFT


def roots(level: int) -> Packed:
    """The two triangles, of rank `2 * level`, that cover a square of `2**level` cells a side."""
    return np.array([1 << level + 3 | 2, 1 << level + SHIFT + 3 | 6])


@cache
def legs(rank: int) -> Packed:
    """`[leg, heading]` is the step from the apex to a leg's end, as (x, y)."""
    return np.stack([_COMPASS << rank // 2, np.roll(_COMPASS, -2, axis=0) << rank // 2])


@cache
def _steps(rank: int) -> Packed:
    return np.asarray(legs(rank) @ np.array([1, 1 << SHIFT]))


def corners(triangles: Packed, rank: int) -> Packed:
    """`(n, 3)` points, anticlockwise from the apex."""
    apex, heading = triangles >> 3, triangles & 7
    return np.stack([apex, apex + _steps(rank)[0][heading], apex + _steps(rank)[1][heading]], axis=1)


def centres(triangles: Packed, rank: int) -> Packed:
    """The middle of each hypotenuse, which names the diamond. `rank` is at least 1."""
    steps: Packed = _steps(rank).sum(axis=0) // 2
    return (triangles >> 3) + steps.take(triangles & 7)


def children(triangles: Packed, rank: int) -> Packed:
    """The halves of each triangle in turn: the one on its first leg, and the one on its second."""
    apex = centres(triangles, rank) << 3
    halves = np.empty(2 * len(triangles), np.int64)
    halves[0::2], halves[1::2] = apex | (triangles + 5) & 7, apex | (triangles + 3) & 7
    return halves


def parents(diamonds: Packed, rank: int, level: int) -> Packed:
    """The diamonds that must be split before these can be, within the root square."""
    x, y = unpack(diamonds)
    reach = 1 << (rank - 1) // 2
    if rank % 2:
        north = (y & reach) == 0
        dx, dy = reach * ~north, reach * north
    else:
        dx, dy = np.where((x ^ y) & 2 * reach, reach, -reach), np.full_like(y, reach)
    x, y = np.concatenate([x - dx, x + dx]), np.concatenate([y - dy, y + dy])
    return np.asarray((y << SHIFT | x)[(np.minimum(x, y) >= 0) & (np.maximum(x, y) <= 1 << level)])


def blocks(triangles: Packed, rank: int, level: int) -> Packed:
    """The square of `2**level` cells that holds each triangle, as a point in units of such squares."""
    x, y = unpack(4 * (triangles >> 3) + _steps(rank).sum(axis=0).take(triangles & 7))
    return y >> level + 2 << SHIFT | x >> level + 2
