"""The diamond bounds of a paged terrain. They are built on the GPU, a window at a time, and kept on disk."""

import io
from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from wgterrain.gpu import textures
from wgterrain.gpu.commands import Commands
from wgterrain.gpu.device import Gpu
from wgterrain.gpu.readback import Readback
from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.pyramid import overlap, within
from wgterrain.heightfield.store import Heights, Rect
from wgterrain.render.bindings import Grid
from wgterrain.render.paging.tree import Page
from wgterrain.render.terrain.bounds import REACH, BoundsBuilder
from wgterrain.render.terrain.layout import Layout
from wgterrain.render.terrain.paged.summary import Summary
from wgterrain.render.terrain.region import REGION, Region, as_texels

Words = NDArray[np.uint32]

_FORMAT = 2  # raise it when wgsl/terrain/bounds.wgsl gives other words
_WINDOW = 2048


class PagedBounds:
    """Has the pages from level 1 up; those of level 0 cost less to build than to read.

    `overview` has the words of the overview's finest level.
    """

    def __init__(self, gpu: Gpu, field: HeightField, layout: Layout, grid: Grid) -> None:
        store, self._field, self._grid = field.store, field, grid
        self._gpu, self._store, self._layout = gpu, store, layout
        self.summary = Summary(layout)
        self.overview = np.zeros(layout.overview[:1:-1], np.uint32)
        self._held: dict[Page, Words] = {}  # those that are not in the cache, or differ from it
        self._step = 2 << layout.level
        self._all = Rect(
            0, 0, *(min(last + -last % self._step, layout.root_side) + 1 for last in layout.last)
        )

        if kept := store.derived_cache and store.derived_cache.get(self._key("summary")):
            self.summary.read(stream := io.BytesIO(kept))
            stream.readinto(self.overview.data)
            for rect in field.changes_since(0):
                self.follow_edit(rect)
        else:
            self._prepare()

    def read(self, page: Page) -> Words | None:
        """None if the cache has lost it. Safe on any thread."""
        if page in self._held:
            return self._held[page]
        kept = self._store.derived_cache and self._store.derived_cache.get(self._key(page))
        side = (1 << self._layout.page_bits) + 1
        return np.frombuffer(kept, "<u4").reshape(side, side) if kept else None

    def rebuild(self, page: Page) -> Words:
        words, samples = self._blank(), self._layout.samples(page)
        level, texels = page[0], self._layout.texels(page)
        for core, built, _ in self._build(samples):
            self._copy(built, core, level, words, texels)
        self._keep(page, words)
        return words

    def follow_edit(self, edit: Rect) -> None:
        for core, built, heights in self._build(edit.grown((REACH << self._layout.level) + 1)):
            for page in self._take(core, built, heights):
                kept = self.read(page)
                words = (self.rebuild(page) if kept is None else kept).copy()
                self._copy(built, core, page[0], words, self._layout.texels(page))
                self._held[page] = words

    def _prepare(self) -> None:
        from rich.console import Console
        from rich.progress import track

        windows, unfinished = self._build(self._all), dict[Page, Words]()
        if (count := len(self._cores(self._all))) > 4:
            windows = iter(track(windows, "Measuring the ground", count, console=Console(stderr=True)))
        for core, built, heights in windows:
            for page in self._take(core, built, heights):
                words = unfinished.setdefault(page, self._blank())
                self._copy(built, core, page[0], words, self._layout.texels(page))
                rest = overlap(self._layout.samples(page), self._all)
                if core.x1 >= rest.x1 and core.y1 >= rest.y1:
                    self._keep(page, unfinished.pop(page))
        if self._store.derived_cache and not self._field.revision:
            self.summary.write(stream := io.BytesIO())
            self._store.derived_cache.put({self._key("summary"): stream.getvalue() + self.overview.tobytes()})

    def _cores(self, samples: Rect) -> list[Rect]:
        """Squares that cover `samples`, row by row from the south. Neighbours share their borders."""
        x0, y0, x1, y1 = overlap(samples, self._all)
        side = max(_WINDOW // self._step, 1) * self._step
        x0, y0 = x0 - x0 % self._step, y0 - y0 % self._step
        x1, y1 = x1 + (1 - x1) % self._step, y1 + (1 - y1) % self._step
        corners = product(range(y0, y1 - 1, side), range(x0, x1 - 1, side))
        whole = overlap(Rect(x0, y0, x1, y1), self._all)
        return [overlap(Rect(x, y, x + side + 1, y + side + 1), whole) for y, x in corners]

    def _build(self, samples: Rect) -> Iterator[tuple[Rect, Words, Heights]]:
        """Each core with its words and heights. The GPU works on one while the caller has the one before."""
        cores, margin = self._cores(samples), 2 * self._step
        size = [max(core[axis + 2] - core[axis] for core in cores) + 2 * margin for axis in (0, 1)]
        texels = textures.create(self._gpu, size, "r32uint")
        bounds = textures.create(self._gpu, size, "r32uint", textures.STORAGE)
        readbacks = [Readback(self._gpu, bounds) for _ in cores[:2]]

        def submit(index: int) -> tuple[Rect, Heights]:
            window = overlap(cores[index].grown(margin), self._layout.stored)
            heights = self._store.window(window)
            textures.write(self._gpu, texels, as_texels(heights.copy()))
            placing = self._gpu.uniform(REGION.pack(origin=window[:2], size=heights.shape[::-1]))
            region, levels = Region(self._grid, placing, texels, bounds), range(self._layout.level + 1)
            with Commands(self._gpu.device) as commands:
                BoundsBuilder(self._gpu, region).encode(commands, window, window, levels)
                readbacks[index % 2].encode(commands)
            return window, heights

        window, heights = submit(0)
        for index, core in enumerate(cores):
            with readbacks[index % 2].mapped() as (words,):
                done = core, words[..., 0][within(core, window)].copy(), heights[within(core, window)]
            if index + 1 < len(cores):
                window, heights = submit(index + 1)
            yield done

    def _take(self, core: Rect, built: Words, heights: Heights) -> list[Page]:
        """Brings the summary and the overview up to date, and lists the kept pages that meet the core."""
        layout, pages = self._layout, []
        self._copy(built, core, layout.level, self.overview, layout.overview)
        for level in range(layout.level):
            for page in layout.pages_at(level, core):
                rows, columns = within(overlap(layout.samples(page), core), core)
                squares = tuple(slice(s.start + (1 << level), s.stop, 2 << level) for s in (rows, columns))
                self.summary.widen(*page, built[squares], heights[squares])
                pages += [page] if level else []
        return pages

    @staticmethod
    def _copy(built: Words, core: Rect, level: int, words: Words, texels: Rect) -> None:
        """From a core into an array that holds those `texels` of a level."""
        source = Rect(
            core.x0 >> level, core.y0 >> level, ((core.x1 - 1) >> level) + 1, ((core.y1 - 1) >> level) + 1
        )
        part = overlap(source, texels)
        words[within(part, texels)] = built[:: 1 << level, :: 1 << level][within(part, source)]

    def _blank(self) -> Words:
        return np.zeros(((1 << self._layout.page_bits) + 1,) * 2, np.uint32)

    def _keep(self, page: Page, words: Words) -> None:
        reach = self._layout.samples(page).grown(REACH << self._layout.level)
        if self._store.derived_cache and not any(reach.meets(edit) for edit in self._field.changes_since(0)):
            self._store.derived_cache.put({self._key(page): words.tobytes()})
        else:
            self._held[page] = words

    def _key(self, name: object) -> str:
        return f"bounds/{_FORMAT}/{self._layout.level}/{self._layout.page_bits}/{name}"
