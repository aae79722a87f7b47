"""A fixed number of slots for patches, and the page table that says which patch is in which."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any, Protocol

import numpy as np

from wgterrain.engine.paging.tree import Counts, Patch
from wgterrain.gpu import textures
from wgterrain.gpu.context import Context

_READ_AHEAD = 16
_PLACED_A_FRAME = 3  # by a frame that does not wait


class Source(Protocol):
    def read(self, patch: Patch) -> Any:
        """Runs on another thread."""

    def place(self, patch: Patch, slot: tuple[int, int], data: Any) -> None:
        """Puts what `read` gave in the slot of that column and row. The patches that it needs are there."""


class PatchPool:
    """The table names only patches that the present view wants, so a frame never depends on earlier ones.

    `needs` gives the coarser patches without which one may not be used.
    """

    def __init__(
        self,
        gpu: Context,
        counts: Counts,
        slots: tuple[int, int],
        needs: Callable[[Patch, Counts], set[Patch]],
    ) -> None:
        self._gpu, self._counts = gpu, counts
        self._needs = cache(lambda patch: needs(patch, counts))
        self.size = slots[0] * slots[1]
        self.table = textures.create(gpu, (counts[0][0], counts[0][1] * len(counts)), "r32uint")
        self.loading = False
        self._free = [(x, y) for y in range(slots[1]) for x in range(slots[0])][::-1]
        self._slots: dict[Patch, tuple[int, int]] = {}  # the least recently used first
        self._wrong: set[Patch] = set()  # never used again as they are
        self._outdated: set[Patch] = set()  # will do for a frame that does not wait
        self._reader = ThreadPoolExecutor(1, "wgterrain-patches")
        self._reading: dict[Patch, Future[Any]] = {}
        self._in_table: list[Patch] | None = None

    def completed(self, patches: Iterable[Patch]) -> list[Patch]:
        """With all that they need, coarsest first."""
        found = new = set(patches)
        while new:
            new = set().union(*map(self._needs, new)) - found
            found = found | new
        return sorted(found, reverse=True)

    def outdate(self, is_touched: Callable[[Patch], bool], is_usable: bool) -> None:
        (self._outdated if is_usable else self._wrong).update(filter(is_touched, self._slots))
        self._stop_reading(list(self._reading))

    def show(self, wanted: Sequence[Patch], source: Source, wait: bool) -> None:
        """`wanted` is completed and fits. Without `wait`, it is reached over several calls."""
        for patch in wanted:
            if patch in self._slots:
                self._slots[patch] = self._slots.pop(patch)
        missing = [p for p in wanted if p not in self._slots or p in self._wrong or p in self._outdated]
        self._stop_reading(self._reading.keys() - missing[:_READ_AHEAD])
        self._read(missing[:_READ_AHEAD], source)

        in_use, arriving = (list(wanted), missing) if wait else self._ready(wanted)
        for patch in arriving:
            if patch not in self._slots:
                self._wrong.add(patch)  # until it is placed, whatever may interrupt that
                self._slots[patch] = self._free.pop() if self._free else self._evict()
                self._in_table = None
        if in_use != self._in_table:
            self._write_table(in_use)
        for index, patch in enumerate(arriving):
            self._read(arriving[index : index + _READ_AHEAD], source)
            source.place(patch, self._slots[patch], self._reading.pop(patch).result())
            self._wrong.discard(patch)
            self._outdated.discard(patch)
        self.loading = len(arriving) < len(missing)

    def _ready(self, wanted: Sequence[Patch]) -> tuple[list[Patch], list[Patch]]:
        """Those that can be used now, and those of them that are to be placed first."""
        in_use: dict[Patch, None] = {}
        arriving: list[Patch] = []
        for patch in wanted:
            if self._needs(patch) <= in_use.keys():
                is_read = patch in self._reading and self._reading[patch].done()
                if patch in self._wrong or (is_read and len(arriving) < _PLACED_A_FRAME):
                    arriving.append(patch)
                elif patch not in self._slots:
                    continue
                in_use[patch] = None
        return list(in_use), arriving

    def _read(self, patches: Iterable[Patch], source: Source) -> None:
        for patch in patches:
            if patch not in self._reading:
                self._reading[patch] = self._reader.submit(source.read, patch)

    def _stop_reading(self, patches: Iterable[Patch]) -> None:
        for patch in patches:
            self._reading.pop(patch).cancel()

    def _evict(self) -> tuple[int, int]:
        oldest = next(iter(self._slots))
        self._wrong.discard(oldest)
        self._outdated.discard(oldest)
        return self._slots.pop(oldest)

    def _write_table(self, in_use: list[Patch]) -> None:
        """See wgsl/lib/page_entry.wgsl."""
        levels, (columns, rows) = len(self._counts), self._counts[0]
        table = np.full((levels + 1, rows, columns), levels << 24, np.uint32)
        for level in reversed(range(levels)):
            columns, rows = self._counts[level]
            above = table[level + 1, : -(-rows // 2), : -(-columns // 2)]
            table[level, :rows, :columns] = above.repeat(2, 0).repeat(2, 1)[:rows, :columns]
            for patch in (patch for patch in in_use if patch[0] == level):
                x, y = self._slots[patch]
                table[level, patch[2], patch[1]] = level << 24 | y << 12 | x
        textures.write(self._gpu, self.table, table[:levels].reshape(-1, table.shape[2]))
        self._in_table = in_use
