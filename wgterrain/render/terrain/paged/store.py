"""The pages of a paged terrain: heights, diamond bounds, slopes and light, from one slot number."""

import math
from collections.abc import Sequence

import numpy as np

from wgterrain.gpu import textures
from wgterrain.gpu.commands import Commands, wait_for
from wgterrain.gpu.device import Gpu
from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.pyramid import overlap, within
from wgterrain.heightfield.store import Heights, Rect
from wgterrain.render.bindings import Ground, Holes
from wgterrain.render.detail import Detail
from wgterrain.render.paging.pager import PageSource, Views
from wgterrain.render.paging.pool import PagePool
from wgterrain.render.paging.tree import Page, descend, touching_parents
from wgterrain.render.terrain.bounds import REACH, BoundsBuilder
from wgterrain.render.terrain.layout import Layout
from wgterrain.render.terrain.maps import MapBuilder, Sweep
from wgterrain.render.terrain.overview_maps import OverviewMaps, map_formats
from wgterrain.render.terrain.paged.bounds import PagedBounds, Words
from wgterrain.render.terrain.region import REGION, Region, as_texels
from wgterrain.render.terrain.store import GroundStore
from wgterrain.scene.scene import Sun

_MARGIN = 4  # of a page's region, which the bounds of level 0 need
_MOST_IN_FLIGHT = 32  # pages, each of which holds memory until the GPU has taken it


class PagedStore(GroundStore):
    """A page's light is swept on a region that reaches out towards the sun, and marched beyond that."""

    lightmaps = 2

    def __init__(self, gpu: Gpu, field: HeightField, layout: Layout) -> None:
        super().__init__(gpu, field, layout)
        self._counts = [layout.pages(level) for level in range(layout.level)]
        self.pool = PagePool(gpu, self._counts, layout.slots, touching_parents)
        self.bounds = PagedBounds(gpu, field, layout, self._overview.grid)
        with Commands(gpu.device) as commands:
            self._encode_overview_bounds(commands, layout.stored)

        self._sunward = max((1 << layout.page_bits) // 4, 32)
        self._side = side = (1 << layout.page_bits) + self._sunward + 2 * _MARGIN + 1
        self._region_bounds = textures.create(gpu, (side, side), "r32uint", textures.STORAGE)
        heights = textures.create(gpu, (side, side), "r32uint")
        self._region = Region(self._overview.grid, gpu.uniform(REGION.size), heights, self._region_bounds)
        self._swept = textures.create(gpu, (side + 2, side + 2), "rgba8unorm", textures.STORAGE)
        self._bounds_builder, self._placed = BoundsBuilder(gpu, self._region), 0

    @property
    def page_sources(self) -> list[PageSource]:
        return [self]

    @property
    def has_voids(self) -> bool:
        """A ragged outline counts too."""
        return self._overview.has_voids or self.bounds.summary.is_ragged

    def _follow_edits(self, commands: Commands, edits: list[Rect]) -> list[Rect]:
        layout = self.layout
        for edit in edits:
            self._overview.upload(layout.in_overview(edit))
            self.bounds.follow_edit(edit)
        for edit in edits:
            self._encode_overview_bounds(commands, edit)
        if edits:
            self.pool.outdate(
                lambda page: any(map(layout.samples(page).grown((REACH + _MARGIN) << page[0]).meets, edits)),
                is_usable=False,
            )
        return edits

    def _encode_overview_bounds(self, commands: Commands, changed: Rect) -> None:
        """Its finest ones come from the pages below."""
        layout = self.layout
        changed = changed.grown((REACH + 1) << layout.level)
        texels = layout.in_overview(changed)
        words = self.bounds.overview[within(texels, layout.overview)]
        textures.write(self.gpu, self._overview.bounds, words, (texels.x0, texels.y0, 0))
        self._overview.encode_bounds(commands, changed, finest=layout.level + 1)

    def _bind(self, maps: OverviewMaps) -> tuple[Ground, Ground]:
        gpu, overview = self.gpu, self._overview
        self._atlases = slopes, light = [
            textures.create(gpu, self.layout.atlas_size, format, textures.TARGET)
            for format in map_formats(maps.has_voids)
        ]
        self.pool.outdate(lambda _: True, is_usable=False)
        heights = overview.record("paged", self.pool.table)
        ground = Ground(heights, maps.slopes, maps.light, maps.relief, slopes, light)
        no_pages = np.full(self.pool.table.size[1::-1], self.layout.level << 24, np.uint32)
        return ground, ground._replace(
            heights=heights._replace(page_table=textures.upload(gpu, no_pages, "r32uint"))
        )

    def _relight(self, sun: Sun, holes: Holes, texels: Sequence[Rect]) -> None:
        layout, sunward = self.layout, self._sunward + 2 * _MARGIN
        self._builder = MapBuilder(self.gpu, self._region, self._swept, self.ground, holes, sun, sunward)
        rects = [Rect(*(side << layout.level for side in rect.grown(1))) for rect in texels]
        self.pool.outdate(lambda page: any(map(layout.samples(page).meets, rects)), is_usable=True)

    def wanted(self, views: Views, detail: Detail, bias: float) -> list[Page]:
        relief = self._overview.relief
        is_wanted, relief_m = self.bounds.summary.is_wanted, relief.most_m if relief else None
        found = descend(
            self._counts,
            lambda level, places: is_wanted(self.field, level, places, views, detail, bias, relief_m),
        )
        return self.pool.completed(found)

    def read(self, page: Page) -> tuple[Rect, Heights, Words | None]:
        azimuth, own = math.radians(self._builder.sun.azimuth), self.layout.texels(page)
        x, y = (
            first - _MARGIN - self._sunward * (towards < 0)
            for first, towards in zip(own[:2], (math.sin(azimuth), math.cos(azimuth)), strict=True)
        )
        around = Rect(x, y, x + self._side, y + self._side)
        heights = as_texels(self.field.store.window(around, page[0]))
        return around, heights, self.bounds.read(page) if page[0] else None

    def place(self, page: Page, slot: tuple[int, int], data: tuple[Rect, Heights, Words | None]) -> None:
        (around, heights, words), gpu, layout, level = data, self.gpu, self.layout, page[0]
        own, overview, region = layout.texels(page), self._overview, self._region
        x, y = (layout.slot_side * at for at in slot)
        in_store = x, y + layout.overview.y1, 0
        inner = Rect(own.x0 - around.x0, own.y0 - around.y0, own.x1 - around.x0, own.y1 - around.y0)
        part = inner.x0, inner.y0, own.x1 - own.x0, own.y1 - own.y0
        if level:
            textures.write(
                gpu, overview.bounds, self.bounds.rebuild(page) if words is None else words, in_store
            )
        elif overview.relief:
            overview.relief.upload_slopes(own, in_store[:2])
        textures.write(gpu, region.region_heights, heights)
        gpu.write(region.region, REGION.pack(origin=around[:2], size=heights.shape, level=level))

        with Commands(gpu.device) as commands:
            if not level:
                near = overlap(own.grown(_MARGIN), layout.stored)
                self._bounds_builder.encode(commands, near, near, range(1))
                commands.copy_texture(self._region_bounds, overview.bounds, in_store, part=part)
            commands.copy_texture(region.region_heights, overview.heights, in_store, part=part)
            sweep = Sweep.of(self._builder.sun, [cell * (1 << level) for cell in self.field.cell_size])
            self._builder.encode_shadows(commands, sweep, inner.grown(1))
            in_atlas = Rect(x, y, x + layout.slot_side, y + layout.slot_side)
            self._builder.encode_maps(
                commands, sweep, self._atlases, [in_atlas], (inner.x0 - x - 1, inner.y0 - y - 1)
            )
        self._placed += 1
        if self._placed % _MOST_IN_FLIGHT == 0:
            wait_for(gpu.device)
