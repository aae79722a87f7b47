"""The quadtree of pages, and which of them a camera can see."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.render.view import View

Page = tuple[int, int, int]  # level, column, row; a page covers four of the level below
Counts = Sequence[tuple[int, int]]  # columns and rows of pages at each level, from the finest
Places = NDArray[np.intp]  # (n, 2): columns and rows
Values = NDArray[np.float64]

_QUADRANTS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
_ROUGH_LOG_ERROR = 0.09  # of rough_log2 in wgsl/lib/samplers.wgsl


class Boxes(NamedTuple):
    """Each `(n, 3)`, in the drawn world."""

    low: Values
    high: Values

    def _ahead(self, view: View, directions: Values) -> tuple[Values, Values]:
        """How far the centres are from the eye along each direction, and how far the boxes reach along it."""
        return ((self.low + self.high) / 2 - view.eye) @ directions.T, (self.high - self.low) / 2 @ abs(
            directions
        ).T

    def in_view(self, view: View) -> NDArray[np.bool_]:
        ahead, reach = self._ahead(view, (planes := view.planes)[:, :3])
        return np.asarray((ahead + reach + planes[:, 3] >= 0).all(1))

    def nearest_depth_m(self, view: View, error_m: Values | float = 0.0) -> Values:
        """As in wgsl/terrain/priority.wgsl."""
        ahead, reach = self._ahead(view, view.axes[2])
        distance = np.linalg.norm(np.clip(view.eye, self.low, self.high) - view.eye, axis=1)
        depth: Values = np.maximum(ahead - reach, (distance - error_m) * view.corner_cosine - error_m)
        return depth.clip(1e-6)

    def finest_level(self, view: View, texel_m: float) -> Values:
        """No pixel in a box samples a map, whose level 0 has such texels, at a finer level."""
        return np.log2(view.pixel_size_m(self.nearest_depth_m(view)) / texel_m) - _ROUGH_LOG_ERROR


def descend(counts: Counts, is_wanted: Callable[[int, Places], NDArray[np.bool_]]) -> list[Page]:
    """The wanted pages whose ancestors are all wanted, coarsest first."""
    wanted: list[Page] = []
    places = np.argwhere(np.ones(counts[-1], bool))
    for level in reversed(range(len(counts))):
        places = places[(places < counts[level]).all(1)]
        places = places[is_wanted(level, places)]
        wanted += [(level, column, row) for column, row in places.tolist()]
        places = (2 * places[:, None] + _QUADRANTS).reshape(-1, 2)
    return wanted


def parent(page: Page, counts: Counts) -> set[Page]:
    level, column, row = page
    return {(level + 1, column >> 1, row >> 1)} if level + 1 < len(counts) else set()


def touching_parents(page: Page, counts: Counts) -> set[Page]:
    """The pages of the next level that touch this one: a split in it can force splits in those."""
    level, column, row = page
    if level + 1 == len(counts):
        return set()
    columns, rows = (
        (max(at - 1, 0) >> 1, min((at + 1) >> 1, count - 1))
        for at, count in zip((column, row), counts[level + 1], strict=True)
    )
    return {(level + 1, x, y) for x in columns for y in rows}
