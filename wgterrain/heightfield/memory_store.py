"""Heights that fit in memory: one array, north first, as users see it."""

import numpy as np
from numpy.typing import NDArray

from wgterrain.heightfield.samples import NO_RANGE, check_ground, widen_range
from wgterrain.heightfield.store import Heights, HeightStore, Rect


class MemoryStore(HeightStore):
    """Takes `heights`, whose row 0 is its northernmost, for its own: it makes no copy."""

    def __init__(self, heights: Heights, name: object = "heights") -> None:
        self.north_first = heights
        self.shape = (heights.shape[0], heights.shape[1])
        self.range = check_ground(widen_range(NO_RANGE, heights, name), name)
        self.derived_cache = None
        self._row_ranges: Heights | None = None  # south first; kept from the first edit on

    def window(self, rect: Rect, level: int = 0) -> Heights:
        grid = self.north_first[:: -(1 << level), :: 1 << level]
        x0, y0 = max(rect.x0, 0), max(rect.y0, 0)
        inside = grid[y0 : max(rect.y1, 0), x0 : max(rect.x1, 0)]
        shape = (rect.y1 - rect.y0, rect.x1 - rect.x0)
        if inside.shape == shape:
            return inside.copy()
        window = np.full(shape, np.nan, np.float32)
        window[y0 - rect.y0 :, x0 - rect.x0 :][: inside.shape[0], : inside.shape[1]] = inside
        return window

    def gather(self, x: NDArray[np.intp], y: NDArray[np.intp]) -> Heights:
        return self.north_first[::-1][y, x]

    def write(self, x: int, y: int, block: Heights) -> None:
        rect = Rect(x, y, x + block.shape[1], y + block.shape[0])
        widened = widen_range(self.range, block, "block")
        heights = self.north_first[::-1]
        heights[rect.y0 : rect.y1, rect.x0 : rect.x1] = block
        rows = slice(rect.y0, rect.y1)
        if self._row_ranges is None:
            self._row_ranges, rows = np.empty((2, len(heights)), np.float32), slice(None)
        self._row_ranges[:, rows] = np.fmin.reduce(heights[rows], 1), np.fmax.reduce(heights[rows], 1)
        # The range narrows too, so that a picture shows no trace of an edit that was undone.
        exact = widen_range(NO_RANGE, self._row_ranges, "block")
        self.range = widened if exact == NO_RANGE else exact
