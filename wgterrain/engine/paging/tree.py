"""The quadtree of patches, and which of them a camera can see."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.gpu.shot import Shot

Patch = tuple[int, int, int]  # level, column, row; a patch covers four of the level below
Counts = Sequence[tuple[int, int]]  # columns and rows of patches at each level, from the finest
Places = NDArray[np.intp]  # (n, 2): columns and rows
Values = NDArray[np.float64]

_QUADRANTS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
_ROUGH_LOG_ERROR = 0.09  # of rough_log2 in wgsl/shared/samplers.wgsl


class Boxes(NamedTuple):
    """Each `(n, 3)`, in the drawn world."""

    low: Values
    high: Values

    def _ahead(self, shot: Shot, directions: Values) -> tuple[Values, Values]:
        """How far the centres are from the eye along each direction, and how far the boxes reach along it."""
        return ((self.low + self.high) / 2 - shot.eye) @ directions.T, (self.high - self.low) / 2 @ abs(
            directions
        ).T

    def in_view(self, shot: Shot) -> NDArray[np.bool_]:
        ahead, reach = self._ahead(shot, shot.planes)
        return np.asarray((ahead + reach >= 0).all(1))

    def nearest_depth_m(self, shot: Shot, error_m: Values | float = 0.0) -> Values:
        """As in wgsl/shared/priority.wgsl."""
        ahead, reach = self._ahead(shot, shot.axes[2])
        distance = np.linalg.norm(np.clip(shot.eye, self.low, self.high) - shot.eye, axis=1)
        depth: Values = np.maximum(ahead - reach, (distance - error_m) * shot.corner_cosine - error_m)
        return depth.clip(1e-6)

    def finest_level(self, shot: Shot, texel_m: float) -> Values:
        """No pixel in a box samples a map, whose level 0 has such texels, at a finer level."""
        return np.log2(self.nearest_depth_m(shot) / min(shot.focal_px) / texel_m) - _ROUGH_LOG_ERROR


def descend(counts: Counts, is_wanted: Callable[[int, Places], NDArray[np.bool_]]) -> list[Patch]:
    """The wanted patches whose ancestors are all wanted, coarsest first."""
    wanted: list[Patch] = []
    places = np.argwhere(np.ones(counts[-1], bool))
    for level in reversed(range(len(counts))):
        places = places[(places < counts[level]).all(1)]
        places = places[is_wanted(level, places)]
        wanted += [(level, column, row) for column, row in places.tolist()]
        places = (2 * places[:, None] + _QUADRANTS).reshape(-1, 2)
    return wanted


def parent(patch: Patch, counts: Counts) -> set[Patch]:
    level, column, row = patch
    return {(level + 1, column >> 1, row >> 1)} if level + 1 < len(counts) else set()


def touching_parents(patch: Patch, counts: Counts) -> set[Patch]:
    """The patches of the next level that touch this one: a split in it can force splits in those."""
    level, column, row = patch
    if level + 1 == len(counts):
        return set()
    columns, rows = (
        (max(at - 1, 0) >> 1, min((at + 1) >> 1, count - 1))
        for at, count in zip((column, row), counts[level + 1], strict=True)
    )
    return {(level + 1, x, y) for x in columns for y in rows}
