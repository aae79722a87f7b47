"""The lowest and highest ground over square blocks of cells, found only where rays go."""

import threading
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from wgterrain.heightfield.field import Floats, HeightField, Indices
from wgterrain.heightfield.store import Rect

TILE_LEVEL = 8  # heights are read in tiles of 256 cells a side
MAX_BLOCKS = 1 << 21  # on the finest level, which keeps a pyramid under 25 MB for any terrain
_LOCK = threading.Lock()


class Ranges(Protocol):
    """What a descent asks of a `Pyramid`."""

    top: int
    finest: int  # the last level that reads no more than the pyramid

    def trims(self, level: int) -> bool: ...

    def ranges(self, field: HeightField, level: int, i: Indices, j: Indices) -> tuple[Floats, Floats]: ...


class Pyramid:
    """A block of level `n` is `2**n` cells a side. Its range is NaN if void, and infinite until read."""

    def __init__(self, field: HeightField) -> None:
        cells_x, cells_y = field.cells
        self.top = max((max(cells_x, cells_y) - 1).bit_length(), 1)
        self.finest = 1
        while cells_x * cells_y >> 2 * self.finest > MAX_BLOCKS:
            self.finest += 1
        self._tile = min(TILE_LEVEL, self.top)
        self._revision = field.revision
        self._tiles = rows, cols = -(-cells_y >> self._tile), -(-cells_x >> self._tile)
        # Each level holds the highest z and the negated lowest, so that one maximum merges both.
        self._levels = {
            level: np.zeros((2, rows << self._tile - level, cols << self._tile - level), np.float32)
            for level in range(self.finest, self._tile)
        }
        side = 1 << self.top - self._tile
        self._levels[self._tile] = np.full((2, side, side), np.nan, np.float32)
        self._levels[self._tile][:, :rows, :cols] = np.inf
        self._merge_tiles()

    @staticmethod
    def of(field: HeightField) -> "Pyramid":
        """The field's own pyramid, with what edits have touched forgotten."""
        with _LOCK:
            if "pyramid" not in field.derived:
                field.derived["pyramid"] = Pyramid(field)
            pyramid: Pyramid = field.derived["pyramid"]
            pyramid._forget(field.changes_since(pyramid._revision))
        return pyramid

    def trims(self, level: int) -> bool:
        return level >= self.finest

    def ranges(self, field: HeightField, level: int, i: Indices, j: Indices) -> tuple[Floats, Floats]:
        """Bounds on z in blocks whose parents were asked for first and are not void."""
        blocks = self._levels[level]
        index = j * blocks.shape[2] + i
        if level == self._tile:
            self._read(field, np.unique(index[np.isposinf(blocks[0].take(index))]))
        return -blocks[1].take(index).astype(np.float64), blocks[0].take(index).astype(np.float64)

    def _forget(self, edits: list[Rect]) -> None:
        rows, cols = self._tiles
        for x0, y0, x1, y1 in edits:
            # A sample on a tile's border belongs to the tile before it too.
            west, south = max(x0 - 1, 0) >> self._tile, max(y0 - 1, 0) >> self._tile
            east, north = min((x1 - 1 >> self._tile) + 1, cols), min((y1 - 1 >> self._tile) + 1, rows)
            self._levels[self._tile][:, south:north, west:east] = np.inf
        if edits:
            self._revision += len(edits)
            self._merge_tiles()

    def _read(self, field: HeightField, tiles: Indices) -> None:
        if not len(tiles):
            return
        with _LOCK:
            for tile in tiles.tolist():
                j, i = divmod(tile, self._levels[self._tile].shape[2])
                x, y, side = i << self._tile, j << self._tile, 1 << self._tile
                z = field.window(Rect(x, y, x + side + 1, y + side + 1)).astype(np.float32)
                blocks = np.stack([z, -z])
                blocks = np.fmax(blocks[:, :-1], blocks[:, 1:])
                blocks = np.fmax(blocks[:, :, :-1], blocks[:, :, 1:])
                blocks += np.abs(blocks) * 2e-7 + 1e-6  # outwards, past the rounding to float32
                for level in range(1, self._tile + 1):
                    blocks = _halved(blocks)
                    if level >= self.finest:
                        n = blocks.shape[1]
                        self._levels[level][:, j * n : (j + 1) * n, i * n : (i + 1) * n] = blocks
            self._merge_tiles()

    def _merge_tiles(self) -> None:
        for level in range(self._tile, self.top):
            self._levels[level + 1] = _halved(self._levels[level])


def _halved(blocks: NDArray[np.float32]) -> NDArray[np.float32]:
    blocks = np.fmax(blocks[:, ::2], blocks[:, 1::2])
    return np.fmax(blocks[:, :, ::2], blocks[:, :, 1::2])
