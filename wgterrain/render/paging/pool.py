"""A fixed number of slots for pages, and the page table that says which page is in which."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any, Protocol

import numpy as np

from wgterrain.gpu import textures
from wgterrain.gpu.device import Gpu
from wgterrain.render.paging.tree import Counts, Page

_READ_AHEAD = 16
_PLACED_A_FRAME = 3  # by a frame that does not wait


class Source(Protocol):
    def read(self, page: Page) -> Any:
        """Runs on another thread."""

    def place(self, page: Page, slot: tuple[int, int], data: Any) -> None:
        """Puts what `read` gave in the slot of that column and row. The pages that it needs are there."""


class PagePool:
    """The table names only pages that the present view wants, so a frame never depends on earlier ones.

    `needs` gives the coarser pages without which one may not be used.
    """

    def __init__(
        self,
        gpu: Gpu,
        counts: Counts,
        slots: tuple[int, int],
        needs: Callable[[Page, Counts], set[Page]],
    ) -> None:
        self._gpu, self._counts = gpu, counts
        self._needs = cache(lambda page: needs(page, counts))
        self.size = slots[0] * slots[1]
        self.table = textures.create(gpu, (counts[0][0], counts[0][1] * len(counts)), "r32uint")
        self.loading = False
        self._free = [(x, y) for y in range(slots[1]) for x in range(slots[0])][::-1]
        self._slots: dict[Page, tuple[int, int]] = {}  # the least recently used first
        self._wrong: set[Page] = set()  # never used again as they are
        self._outdated: set[Page] = set()  # will do for a frame that does not wait
        self._reader = ThreadPoolExecutor(1, "wgterrain-pages")
        self._reading: dict[Page, Future[Any]] = {}
        self._in_table: list[Page] | None = None

    def completed(self, pages: Iterable[Page]) -> list[Page]:
        """With all that they need, coarsest first."""
        found = new = set(pages)
        while new:
            new = set().union(*map(self._needs, new)) - found
            found = found | new
        return sorted(found, reverse=True)

    def outdate(self, is_touched: Callable[[Page], bool], is_usable: bool) -> None:
        (self._outdated if is_usable else self._wrong).update(filter(is_touched, self._slots))
        self._stop_reading(list(self._reading))

    def show(self, wanted: Sequence[Page], source: Source, wait: bool) -> None:
        """`wanted` is completed and fits. Without `wait`, it is reached over several calls."""
        for page in wanted:
            if page in self._slots:
                self._slots[page] = self._slots.pop(page)
        missing = [p for p in wanted if p not in self._slots or p in self._wrong or p in self._outdated]
        self._stop_reading(self._reading.keys() - missing[:_READ_AHEAD])
        self._read(missing[:_READ_AHEAD], source)

        in_use, arriving = (list(wanted), missing) if wait else self._ready(wanted)
        for page in arriving:
            if page not in self._slots:
                self._wrong.add(page)  # until it is placed, whatever may interrupt that
                self._slots[page] = self._free.pop() if self._free else self._evict()
                self._in_table = None
        if in_use != self._in_table:
            self._write_table(in_use)
        for index, page in enumerate(arriving):
            self._read(arriving[index : index + _READ_AHEAD], source)
            source.place(page, self._slots[page], self._reading.pop(page).result())
            self._wrong.discard(page)
            self._outdated.discard(page)
        self.loading = len(arriving) < len(missing)

    def _ready(self, wanted: Sequence[Page]) -> tuple[list[Page], list[Page]]:
        """Those that can be used now, and those of them that are to be placed first."""
        in_use: dict[Page, None] = {}
        arriving: list[Page] = []
        for page in wanted:
            if self._needs(page) <= in_use.keys():
                is_read = page in self._reading and self._reading[page].done()
                if page in self._wrong or (is_read and len(arriving) < _PLACED_A_FRAME):
                    arriving.append(page)
                elif page not in self._slots:
                    continue
                in_use[page] = None
        return list(in_use), arriving

    def _read(self, pages: Iterable[Page], source: Source) -> None:
        for page in pages:
            if page not in self._reading:
                self._reading[page] = self._reader.submit(source.read, page)

    def _stop_reading(self, pages: Iterable[Page]) -> None:
        for page in pages:
            self._reading.pop(page).cancel()

    def _evict(self) -> tuple[int, int]:
        oldest = next(iter(self._slots))
        self._wrong.discard(oldest)
        self._outdated.discard(oldest)
        return self._slots.pop(oldest)

    def _write_table(self, in_use: list[Page]) -> None:
        """See wgsl/lib/page_entry.wgsl."""
        levels, (columns, rows) = len(self._counts), self._counts[0]
        table = np.full((levels + 1, rows, columns), levels << 24, np.uint32)
        for level in reversed(range(levels)):
            columns, rows = self._counts[level]
            above = table[level + 1, : -(-rows // 2), : -(-columns // 2)]
            table[level, :rows, :columns] = above.repeat(2, 0).repeat(2, 1)[:rows, :columns]
            for page in (page for page in in_use if page[0] == level):
                x, y = self._slots[page]
                table[level, page[2], page[1]] = level << 24 | y << 12 | x
        textures.write(self._gpu, self.table, table[:levels].reshape(-1, table.shape[2]))
        self._in_table = in_use
