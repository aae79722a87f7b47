"""A grid that never changes, whose edited copies share all but the tiles that differ."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.heightfield.changes import bounding
from wgterrain.heightfield.store import Rect

TILE = 64

Corner = tuple[int, int]  # a tile's first row and column


class Sheet:
    """`base`, with some tiles replaced. So a frozen table can hold a map that is painted at a stroke's cost.

    Its rectangles count rows from the north. `np.asarray` gives the whole of it.
    """

    def __init__(self, base: NDArray[Any], tiles: dict[Corner, NDArray[Any]] | None = None) -> None:
        self.base, self.tiles = base, tiles or {}
        self.shape, self.dtype = base.shape, base.dtype

    @classmethod
    def blank(cls, shape: tuple[int, int], dtype: type = np.uint8) -> "Sheet":
        return cls(np.broadcast_to(dtype(0), shape))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.read(Rect(0, 0, *self.shape[::-1])), dtype)

    def read(self, rect: Rect) -> NDArray[Any]:
        block = np.array(self.base[rect.y0 : rect.y1, rect.x0 : rect.x1], order="C")
        for corner, in_tile, in_block in pieces(rect):
            if corner in self.tiles:
                block[in_block] = self.tiles[corner][in_tile]
        return block

    def written(self, row: int, col: int, block: NDArray[Any]) -> "Sheet":
        """Itself, if the block changes nothing."""
        fresh = {}
        for (top, left), in_tile, in_block in pieces(rect_of(row, col, block)):
            tile = self.tiles.get((top, left), self.base[top : top + TILE, left : left + TILE])
            if (tile[in_tile] != block[in_block]).any():
                fresh[top, left] = np.array(tile)
                fresh[top, left][in_tile] = block[in_block]
        return Sheet(self.base, self.tiles | fresh) if fresh else self

    def differences(self, other: "Sheet | None") -> list[Rect]:
        """Whole tiles that cover all that differs from a sheet of the same shape, or from zeros."""
        rows, cols = self.shape
        if other is self:
            return []
        is_blank = not any(self.base.strides) and not self.base.flat[0]
        if not (other.base is self.base if other else is_blank):
            return [Rect(0, 0, cols, rows)]
        ours, theirs = self.tiles, other.tiles if other else {}
        corners = [corner for corner in ours | theirs if ours.get(corner) is not theirs.get(corner)]
        return merged([Rect(x, y, min(x + TILE, cols), min(y + TILE, rows)) for y, x in corners])


def rect_of(row: int, col: int, block: NDArray[Any]) -> Rect:
    return Rect(col, row, col + block.shape[1], row + block.shape[0])


def merged(rects: list[Rect]) -> list[Rect]:
    """One in place of them all, unless it would be mostly gaps."""
    if len(rects) < 2:
        return rects
    whole, *areas = ((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in [bounding(rects), *rects])
    return [bounding(rects)] if whole <= 4 * sum(areas) else rects


def pieces(rect: Rect) -> Iterator[tuple[Corner, tuple[slice, slice], tuple[slice, slice]]]:
    """Each tile that the rectangle meets, and where their common part lies in the one and in the other."""

    def along(start: int, end: int) -> Iterator[tuple[int, slice, slice]]:
        for first in range(start - start % TILE, end, TILE):
            low, high = max(start, first), min(end, first + TILE)
            yield first, slice(low - first, high - first), slice(low - start, high - start)

    for down, across in itertools.product(along(rect.y0, rect.y1), along(rect.x0, rect.x1)):
        yield (down[0], across[0]), (down[1], across[1]), (down[2], across[2])
