"""What tiles and GeoTIFFs share: chunks that load ahead on other threads, and windows cut from them."""

import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.sources.client import CONNECTIONS
from wgterrain.sources.grid import Block, Grid, Points
from wgterrain.sources.resampling import Layer, Values

COARSEST = 1.2  # a source is read at the coarsest level whose pixels are at most this many cells wide
_PIXELS_KEPT = 12 << 20
_MOST_WINDOW_PIXELS = 4096**2

Chunk = np.ma.MaskedArray[Any, Any]  # (bands, rows, columns)


class Source(ABC):
    name: str  # fit to be shown
    credit = ""
    pixel_m: float  # at the level that is read
    level_name: str
    dtype = "uint8"  # of imagery
    side = 256  # of a chunk

    def __init__(self, layer: Layer) -> None:
        self.layer: Layer = layer
        self.bands = 3 if layer == "imagery" else 1
        self._loaders = ThreadPoolExecutor(CONNECTIONS + 2)  # some decode while the others wait
        self._chunks: dict[Hashable, Future[Chunk | None]] = {}
        self._lock = threading.Lock()

    @abstractmethod
    def choose_level(self, grid: Grid) -> None:
        """Reads as little as will tell what the source has for this grid."""

    @abstractmethod
    def begin(self, grid: Grid, block: Block) -> Callable[[], Values]:
        """Starts to load what the block needs. The function waits for that, and gives the block."""

    @abstractmethod
    def load(self, key: Any) -> Chunk | None: ...

    def notice(self) -> str | None:
        """Anything to tell the user, once all is read."""
        return None

    def close(self) -> None:
        self._loaders.shutdown(cancel_futures=True)
        self._chunks.clear()

    def chunk(self, key: Hashable) -> Future[Chunk | None]:
        with self._lock:
            future = self._chunks.pop(key) if key in self._chunks else self._loaders.submit(self.load, key)
            self._chunks[key] = future  # the most recently used come last
            while len(self._chunks) > max(_PIXELS_KEPT // self.side**2, 24):
                del self._chunks[next(iter(self._chunks))]
        return future


class Window:
    """The pixels round some points. `key(column, row)` names a chunk, or is None where there is none."""

    def __init__(
        self, source: Source, points: Points, margin: int, side: int, key: Callable[[int, int], Hashable]
    ) -> None:
        left, top = (math.floor(axis.min()) - margin for axis in points)
        right, bottom = (math.floor(axis.max()) + margin + 1 for axis in points)
        if (right - left) * (bottom - top) > _MOST_WINDOW_PIXELS:
            raise InputError(
                f"{source.name}: is too fine for so wide an area, or its map is cut here; "
                "give a smaller --radius or --cell-size"
            )
        self.corner = np.reshape([left, top], (2, 1, 1))
        self._shape = source.bands, bottom - top, right - left
        self._chunks = {
            (col * side - left, row * side - top): source.chunk(name)
            for row in range(top // side, (bottom - 1) // side + 1)
            for col in range(left // side, (right - 1) // side + 1)
            if (name := key(col, row))
        }
        self._side = side

    def read(self) -> tuple[Values, NDArray[np.bool_]]:
        """The values, and where a chunk is missing."""
        values, absent = np.full(self._shape, np.nan, np.float32), np.zeros(self._shape[1:], bool)
        for (x, y), future in self._chunks.items():
            left, top = max(x, 0), max(y, 0)
            if (chunk := future.result()) is None:
                absent[top : y + self._side, left : x + self._side] = True
                continue
            part = chunk[:, top - y : self._shape[1] - y, left - x : self._shape[2] - x]
            target = values[:, top : top + part.shape[1], left : left + part.shape[2]]
            np.copyto(target, part.data, where=True if part.mask is np.ma.nomask else ~part.mask)
        return values, absent
