"""The patches of a paged terrain: heights, diamond bounds, slopes and light, from one slot number."""

import math
from collections.abc import Sequence

import wgpu

from wgterrain.engine.overview import Overview, as_texels
from wgterrain.engine.overview_maps import map_formats
from wgterrain.engine.paging.bounds import PagedBounds, Words
from wgterrain.engine.paging.pool import PatchPool
from wgterrain.engine.paging.tree import Patch, descend, touching_parents
from wgterrain.gpu import textures
from wgterrain.gpu.context import Context
from wgterrain.gpu.shot import Shot
from wgterrain.gpu.structs import SHEET
from wgterrain.gpu.timeline import Timeline, wait_for
from wgterrain.heightfield.pyramid import overlap, within
from wgterrain.heightfield.store import Heights, Rect
from wgterrain.passes import maps
from wgterrain.passes.bounds import REACH, encode_bounds
from wgterrain.passes.select import Detail
from wgterrain.scene.scene import Sun
from wgterrain.scene.terrain import field_of

_MARGIN = 4  # of a patch's sheet, which the bounds of level 0 need
_MOST_IN_FLIGHT = 32  # patches, each of which holds memory until the GPU has taken it


class GroundPatches:
    """A patch's light is swept on a sheet that reaches out towards the sun, and marched beyond that."""

    def __init__(self, overview: Overview) -> None:
        self._overview, self._terrain = overview, overview.terrain
        self._layout = layout = overview.layout
        gpu = overview.gpu
        self._counts = [layout.patches(level) for level in range(layout.level)]
        self.pool = PatchPool(gpu, self._counts, layout.slots, touching_parents)
        self.bounds = PagedBounds(gpu, field_of(self._terrain), layout)
        overview.has_voids |= self.bounds.summary.is_ragged

        self._sunward = max((1 << layout.patch_bits) // 4, 32)
        self._side = side = (1 << layout.patch_bits) + self._sunward + 2 * _MARGIN + 1
        self._scratch = {
            "sheet": gpu.uniform(SHEET.dtype.itemsize),
            "sheet_heights": textures.create(gpu, (side, side), "r32uint"),
            "sheet_bounds": textures.create(gpu, (side, side), "r32uint", textures.STORAGE),
            "swept": textures.create(gpu, (side + 2, side + 2), "rgba8unorm", textures.STORAGE),
        }
        self._placed = 0

    def make_maps(self) -> dict[str, wgpu.GPUTexture]:
        """Comes first, and again when the first void appears. Returns what a frame binds."""
        overview = self._overview
        self._maps = slopes, light = [
            textures.create(overview.gpu, self._layout.atlas_size, format, textures.TARGET)
            for format in map_formats(overview.has_voids)
        ]
        self.pool.outdate(lambda _: True, is_usable=False)
        return {"page_table": self.pool.table, "slope_patches": slopes, "light_patches": light}

    def relight(self, gpu: Context, sun: Sun) -> None:
        """Comes before the first patch. `gpu` has the ground with its holes."""
        self._gpu = gpu.having(**self._scratch).variant(
            SUN_SHADOWS=sun.shadows, FAR_SHADOWS=True, SUNWARD=self._sunward + 2 * _MARGIN
        )
        self._sun = sun
        self.pool.outdate(lambda _: True, is_usable=True)

    def follow_edit(self, edit: Rect) -> None:
        layout = self._layout
        self.bounds.follow_edit(edit)
        self._overview.has_voids |= self.bounds.summary.is_ragged
        self.pool.outdate(
            lambda p: layout.samples(p).grown((REACH + _MARGIN) << p[0]).meets(edit), is_usable=False
        )

    def write_overview_bounds(self, changed: Rect) -> Rect:
        """Those of the overview's finest level. Returns the samples over which the others need rebuilding."""
        layout = self._layout
        changed = changed.grown((REACH + 1) << layout.level)
        texels = layout.in_overview(changed)
        words = self.bounds.overview[within(texels, layout.overview)]
        textures.write(self._overview.gpu, self._overview.bounds, words, (texels.x0, texels.y0, 0))
        return changed

    def outdate_light(self, texels: Sequence[Rect]) -> None:
        """Where the overview's maps have changed."""
        layout = self._layout
        rects = [Rect(*(side << layout.level for side in rect.grown(1))) for rect in texels]
        self.pool.outdate(lambda patch: any(map(layout.samples(patch).meets, rects)), is_usable=True)

    def wanted(self, shots: tuple[Shot, Shot, Shot], detail: Detail, bias: float) -> list[Patch]:
        is_wanted = self.bounds.summary.is_wanted
        found = descend(
            self._counts, lambda level, places: is_wanted(self._terrain, level, places, shots, detail, bias)
        )
        return self.pool.completed(found)

    def read(self, patch: Patch) -> tuple[Rect, Heights, Words | None]:
        azimuth, own = math.radians(self._sun.azimuth), self._layout.texels(patch)
        x, y = (
            first - _MARGIN - self._sunward * (towards < 0)
            for first, towards in zip(own[:2], (math.sin(azimuth), math.cos(azimuth)), strict=True)
        )
        sheet = Rect(x, y, x + self._side, y + self._side)
        return (
            sheet,
            as_texels(field_of(self._terrain).store.window(sheet, patch[0])),
            self.bounds.read(patch) if patch[0] else None,
        )

    def place(self, patch: Patch, slot: tuple[int, int], data: tuple[Rect, Heights, Words | None]) -> None:
        (sheet, heights, words), gpu, layout, level = data, self._gpu, self._layout, patch[0]
        own = layout.texels(patch)
        x, y = (layout.slot_side * at for at in slot)
        in_store, in_sheet = (x, y + layout.overview.y1, 0), (own.x0 - sheet.x0, own.y0 - sheet.y0, 0)
        if level:
            textures.write(
                gpu, self._overview.bounds, self.bounds.rebuild(patch) if words is None else words, in_store
            )
        textures.write(gpu, self._scratch["sheet_heights"], heights)
        placing = SHEET.pack(origin=sheet[:2], size=heights.shape, level=level)
        gpu.device.queue.write_buffer(self._scratch["sheet"], 0, placing)

        timeline = Timeline(gpu.device)
        encoder, copies = timeline.encoder, {"sheet_heights": self._overview.heights}
        if not level:
            near = overlap(own.grown(_MARGIN), layout.stored)
            encode_bounds(gpu, encoder, near, near, range(1))
            copies["sheet_bounds"] = self._overview.bounds
        for name, store in copies.items():
            source = {"texture": self._scratch[name], "origin": in_sheet}
            encoder.copy_texture_to_texture(
                source, {"texture": store, "origin": in_store}, (own.x1 - own.x0, own.y1 - own.y0, 1)
            )
        sweep = maps.Sweep.of(self._sun, [cell * (1 << level) for cell in self._terrain.cell_size])
        if self._sun.shadows:
            lit = Rect(*in_sheet[:2], own.x1 - sheet.x0, own.y1 - sheet.y0).grown(1)
            maps.encode_shadows(gpu, encoder, sweep, lit)
        to_sheet = in_sheet[0] - x - 1, in_sheet[1] - y - 1
        maps.encode_maps(
            gpu,
            encoder,
            sweep,
            self._maps,
            [Rect(x, y, x + layout.slot_side, y + layout.slot_side)],
            to_sheet,
        )
        timeline.submit()
        self._placed += 1
        if self._placed % _MOST_IN_FLIGHT == 0:
            wait_for(gpu.device)
