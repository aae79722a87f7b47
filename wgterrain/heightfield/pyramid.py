"""Heights in square tiles, at levels that each keep every second sample of the one below."""

from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np

from wgterrain.heightfield.store import Heights, Rect

TILE = 256

Tile = tuple[int, int, int]  # level, and place in tiles from the west and from the south


class Levels(Protocol):
    """A pyramid that is being built."""

    shape: tuple[int, int]

    def window(self, rect: Rect, level: int) -> Heights: ...

    def put(self, tile: Tile, heights: Heights) -> None: ...


def level_rect(shape: tuple[int, int], level: int) -> Rect:
    return Rect(0, 0, ((shape[1] - 1) >> level) + 1, ((shape[0] - 1) >> level) + 1)


def top_level(shape: tuple[int, int]) -> int:
    """The level that has at most 2 x 2 samples."""
    return (max(shape) - 1).bit_length() - 1


def overlap(a: Rect, b: Rect) -> Rect:
    """Has no width or no height where they do not meet."""
    x0, y0 = max(a.x0, b.x0), max(a.y0, b.y0)
    return Rect(x0, y0, max(x0, min(a.x1, b.x1)), max(y0, min(a.y1, b.y1)))


def within(part: Rect, whole: Rect) -> tuple[slice, slice]:
    """The index of `part` in an array that holds `whole`."""
    return slice(part.y0 - whole.y0, part.y1 - whole.y0), slice(part.x0 - whole.x0, part.x1 - whole.x0)


def tile_rect(shape: tuple[int, int], tile: Tile) -> Rect:
    level, x, y = tile
    return overlap(Rect(x * TILE, y * TILE, (x + 1) * TILE, (y + 1) * TILE), level_rect(shape, level))


def tiles(shape: tuple[int, int], level: int, rect: Rect | None = None) -> Iterator[tuple[Tile, Rect]]:
    """The tiles of a level that meet `rect`, or all of them, each with the samples that it holds."""
    x0, y0, x1, y1 = overlap(rect or level_rect(shape, level), level_rect(shape, level))
    if x0 < x1 and y0 < y1:
        for y in range(y0 // TILE, (y1 - 1) // TILE + 1):
            for x in range(x0 // TILE, (x1 - 1) // TILE + 1):
                yield (level, x, y), tile_rect(shape, (level, x, y))


def assemble(shape: tuple[int, int], rect: Rect, level: int, read: Callable[[Tile], Heights]) -> Heights:
    """A window from the tiles that `read` gives; NaN off the grid."""
    window = np.empty((rect.y1 - rect.y0, rect.x1 - rect.x0), np.float32)
    if overlap(rect, level_rect(shape, level)) != rect:
        window.fill(np.nan)
    for tile, held in tiles(shape, level, rect):
        part = overlap(rect, held)
        window[within(part, rect)] = read(tile)[within(part, held)]
    return window


def derive_levels(levels: Levels) -> None:
    """Makes every level above 0."""
    for level in range(1, top_level(levels.shape) + 1):
        for tile, (x0, y0, x1, y1) in tiles(levels.shape, level):
            levels.put(tile, levels.window(Rect(2 * x0, 2 * y0, 2 * x1, 2 * y1), level - 1)[::2, ::2])


class MemoryLevels:
    """A pyramid whose level 0 is `heights` itself, south first."""

    def __init__(self, heights: Heights) -> None:
        self.shape = (heights.shape[0], heights.shape[1])
        steps = [1 << level for level in range(1, top_level(self.shape) + 1)]
        self._grids = [heights, *(heights[::step, ::step].copy() for step in steps)]

    def window(self, rect: Rect, level: int) -> Heights:
        return assemble(self.shape, rect, level, self._view)

    def put(self, tile: Tile, heights: Heights) -> None:
        self._view(tile)[:] = heights

    def _view(self, tile: Tile) -> Heights:
        x0, y0, x1, y1 = tile_rect(self.shape, tile)
        return self._grids[tile[0]][y0:y1, x0:x1]
