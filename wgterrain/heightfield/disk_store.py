"""Heights that do not fit in memory: a pyramid in a cache file, with edits held in memory above it."""

import hashlib
import logging
import sqlite3
import threading
import weakref
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.heightfield.entries import Entries
from wgterrain.heightfield.pyramid import TILE, Tile, assemble, overlap, tile_rect, tiles, top_level, within
from wgterrain.heightfield.samples import NO_RANGE, widen_range
from wgterrain.heightfield.store import Heights, HeightStore, Rect

TILES_IN_MEMORY = 192  # 48 MiB
MOST_SAMPLES_RESCANNED = 1 << 28  # for the range, by an edit, which would otherwise stall


class DamagedCacheError(OSError):
    """A tile is absent or fails its checksum."""


class DiskLevels:
    """A pyramid in `entries`. A tile of one value, such as sea or void, is stored as that value."""

    def __init__(self, entries: Entries, shape: tuple[int, int]) -> None:
        self.entries = entries
        self.shape = shape

    def window(self, rect: Rect, level: int) -> Heights:
        return assemble(self.shape, rect, level, self.get)

    def get(self, tile: Tile) -> Heights:
        data = self.entries.get(self._key(tile))
        if data is None:
            raise DamagedCacheError(
                f"{self.entries.path}: is damaged; check the disk, or set WGTERRAIN_CACHE"
            )
        x0, y0, x1, y1 = tile_rect(self.shape, tile)
        values, shape = np.frombuffer(data, "<f4"), (y1 - y0, x1 - x0)
        return np.broadcast_to(values, shape) if values.size == 1 else values.reshape(shape)

    def put(self, tile: Tile, heights: Heights) -> None:
        bits = np.ascontiguousarray(heights, "<f4").view("<u4").ravel()
        uniform = bits[0] == bits[-1] and (bits == bits[0]).all()
        self.entries.put({self._key(tile): (bits[:1] if uniform else bits).tobytes()})

    @staticmethod
    def _key(tile: Tile) -> str:
        return "heights/{}/{}/{}".format(*tile)


class DiskStore(HeightStore):
    """`reopen(damaged)` finds or prepares a cache of the same heights, in place of the file `damaged`.

    `identity` names the unedited heights. The store is its own cache of derived data.
    """

    _has_refused = False  # to be added to, which is said once

    def __init__(
        self,
        levels: DiskLevels,
        span: tuple[float, float],
        identity: str,
        reopen: Callable[[Any], Entries],
    ) -> None:
        self.shape = levels.shape
        self.range = self._unedited_range = span
        self._identity = identity
        self._reopen = reopen
        self._edited: dict[Tile, Heights] = {}
        self._tile_ranges: dict[Tile, tuple[float, float]] = {}
        self._lock = threading.Lock()
        self._use(levels.entries)

    def __getstate__(self) -> dict[str, Any]:
        remade = "_lock", "_read", "entries", "derived_cache"
        return {name: value for name, value in vars(self).items() if name not in remade}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())
        self._use(self._reopen(None))

    def window(self, rect: Rect, level: int = 0) -> Heights:
        if level > top_level(self.shape):  # only the origin is left
            return assemble(self.shape, rect, level, lambda _: self._tile((0, 0, 0)))
        return assemble(self.shape, rect, level, self._tile)

    def gather(self, x: NDArray[np.intp], y: NDArray[np.intp]) -> Heights:
        shape = np.broadcast_shapes(np.shape(x), np.shape(y))
        x, y = np.broadcast_to(x, shape).ravel(), np.broadcast_to(y, shape).ravel()
        heights = np.empty(x.size, np.float32)
        across = self.shape[1] // TILE + 1
        owner = (y // TILE).astype(np.intp) * across + x // TILE
        order = np.argsort(owner, kind="stable")
        for group in np.split(order, np.flatnonzero(np.diff(owner[order])) + 1) if x.size else ():
            tile_y, tile_x = divmod(int(owner[group[0]]), across)
            heights[group] = self._tile((0, tile_x, tile_y))[y[group] % TILE, x[group] % TILE]
        return heights.reshape(shape)

    def write(self, x: int, y: int, block: Heights) -> None:
        span = widen_range(self.range, block, "block")
        before = widen_range(
            NO_RANGE, self.window(Rect(x, y, x + block.shape[1], y + block.shape[0])), "block"
        )
        changed = {}
        for level in range(top_level(self.shape) + 1):
            step = 1 << level
            kept = block[-y % step :: step, -x % step :: step]
            x0, y0 = -(-x // step), -(-y // step)
            rect = Rect(x0, y0, x0 + kept.shape[1], y0 + kept.shape[0])
            for tile, held in tiles(self.shape, level, rect):
                part = overlap(rect, held)
                changed[tile] = self._tile(tile).copy()  # another thread may be reading the old one
                changed[tile][within(part, held)] = kept[within(part, rect)]
        self._edited.update(changed)
        self.range = span
        for tile in changed:
            self._tile_ranges.pop(tile, None)
        after = widen_range(NO_RANGE, block, "block")
        if any(was == end != now for was, end, now in zip(before, span, after, strict=True)):
            self._narrow()

    def get(self, key: str) -> bytes | None:
        return self.entries.get(f"derived/{key}")

    def put(self, entries: dict[str, bytes]) -> None:
        try:
            self.entries.put({f"derived/{key}": data for key, data in entries.items()})
        except (sqlite3.DatabaseError, UnicodeError) as error:  # derived data can be made again
            if not self._has_refused:
                logging.getLogger(__name__).info("%s: cannot be added to (%s)", self.entries.path, error)
            self._has_refused = True

    def digest(self) -> str:
        digest = hashlib.sha256(self._identity.encode())
        for tile in sorted(tile for tile in self._edited if tile[0] == 0):
            digest.update(repr(tile).encode() + self._edited[tile].tobytes())
        return digest.hexdigest()

    def _narrow(self) -> None:
        """After the lowest or the highest sample was edited away."""
        is_vast = self.shape[0] * self.shape[1] > MOST_SAMPLES_RESCANNED
        low, high = self._unedited_range if is_vast else NO_RANGE
        for tile in self._edited if is_vast else dict(tiles(self.shape, 0)):
            if tile not in self._tile_ranges:
                self._tile_ranges[tile] = widen_range(NO_RANGE, self._tile(tile), "block")
            low, high = min(low, self._tile_ranges[tile][0]), max(high, self._tile_ranges[tile][1])
            if (low, high) == self.range:
                return
        if low <= high:
            self.range = low, high

    def _use(self, entries: Entries) -> None:
        self._read: Callable[[Tile], Heights] = lru_cache(TILES_IN_MEMORY)(
            DiskLevels(entries, self.shape).get
        )
        self.entries = entries
        self.derived_cache = weakref.proxy(self)  # a cycle would keep the file open, and on Windows in place

    def _tile(self, tile: Tile) -> Heights:
        if tile in self._edited:
            return self._edited[tile]
        entries = self.entries
        try:
            return self._read(tile)
        except DamagedCacheError:
            with self._lock:
                if self.entries is entries:  # else another thread has replaced it
                    entries.close()
                    self._use(self._reopen(entries.path))
            return self._read(tile)
