"""An image at every power-of-two reduction, averaged in linear light as it is asked for."""

import threading

import numpy as np
from numpy.typing import NDArray

from wgterrain.formats.images.imagery import Imagery
from wgterrain.formats.images.srgb import packed, to_linear

_TILE = 256
_TILES_KEPT = 512  # 200 MB

Texels = NDArray[np.unsignedinteger]  # (h, w, 3), in either form that `to_linear` takes


class Pyramid:
    """A pixel of level `k` is the mean of `2^k` x `2^k` of the image's, counted from its top left.

    From `first_overview` on, levels come from the file's own overviews, so that it need not all be read.
    """

    def __init__(self, imagery: Imagery, first_overview: int | None) -> None:
        self._imagery = imagery
        self._first_overview = first_overview
        self._tiles: dict[tuple[int, int, int], Texels] = {}
        self._lock = threading.RLock()

    def shape(self, level: int) -> tuple[int, int]:
        rows, cols = self._imagery.shape
        return -(-rows >> level), -(-cols >> level)

    def around(
        self, level: int, rows: NDArray[np.intp], cols: NDArray[np.intp]
    ) -> tuple[Texels, NDArray[np.intp], NDArray[np.intp]]:
        """A window that holds these rows and columns, and their places in it. The image's edge repeats."""
        height, width = self.shape(level)
        rows, cols = rows.clip(0, height - 1), cols.clip(0, width - 1)
        top, left = int(rows.min()), int(cols.min())
        with self._lock:
            window = self._window(level, top, int(rows.max()) + 1, left, int(cols.max()) + 1)
        return window, rows - top, cols - left

    def _window(self, level: int, top: int, bottom: int, left: int, right: int) -> Texels:
        if level == 0 or (self._first_overview is not None and level >= self._first_overview):
            height, width = self._imagery.shape
            rows = slice(top << level, min(bottom << level, height))
            return self._imagery.read(rows, slice(left << level, min(right << level, width)), 1 << level)
        window = np.empty((bottom - top, right - left, 3), np.uint16)
        for y in range(top - top % _TILE, bottom, _TILE):
            for x in range(left - left % _TILE, right, _TILE):
                part = self._tile(level, y, x)[max(top - y, 0) : bottom - y, max(left - x, 0) : right - x]
                window[max(y - top, 0) : y - top + _TILE, max(x - left, 0) : x - left + _TILE] = part
        return window

    def _tile(self, level: int, y: int, x: int) -> Texels:
        if (level, y, x) not in self._tiles:
            height, width = self.shape(level - 1)
            finer = self._window(
                level - 1, 2 * y, min(2 * (y + _TILE), height), 2 * x, min(2 * (x + _TILE), width)
            )
            if finer.shape[0] % 2 or finer.shape[1] % 2:
                finer = np.pad(finer, ((0, finer.shape[0] % 2), (0, finer.shape[1] % 2), (0, 0)), "edge")
            light = to_linear(finer[::2]) + to_linear(finer[1::2])
            if len(self._tiles) >= _TILES_KEPT:
                # The oldest of the finest level, which is the cheapest to make again.
                del self._tiles[min(self._tiles, key=lambda key: key[0])]
            self._tiles[level, y, x] = packed((light[:, ::2] + light[:, 1::2]) / 4)
        return self._tiles[level, y, x]
