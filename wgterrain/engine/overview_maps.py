"""The overview's slope map, lightmap and relief map, rebuilt where the sun or the ground has changed."""

import wgpu

from wgterrain.engine.layout import drawn_range
from wgterrain.engine.overview import Overview, as_texels
from wgterrain.gpu import textures
from wgterrain.gpu.context import Context
from wgterrain.gpu.structs import SHEET
from wgterrain.heightfield.pyramid import overlap
from wgterrain.heightfield.store import Rect
from wgterrain.passes import maps
from wgterrain.scene.scene import Sun
from wgterrain.scene.terrain import field_of


def map_formats(has_voids: bool) -> tuple[str, str]:
    """Of the slopes, whose alpha marks voids, and of the light."""
    return "rgba16float" if has_voids else "rg16float", "rgba8unorm"


class OverviewMaps:
    def __init__(self, overview: Overview) -> None:
        self._overview = overview
        gpu, layout = overview.gpu, overview.layout
        self._targets = [
            textures.create(gpu, layout.map_size, format, textures.TARGET, layout.map_levels)
            for format in map_formats(overview.has_voids)
        ]
        self._lit_range = drawn_range(overview.terrain)
        self._swept = textures.create(
            gpu, [side + 3 for side in layout.cells], "rgba8unorm", textures.STORAGE
        )
        self.resources = {
            "slope_map": self._targets[0],
            "lightmap": self._targets[1],
            "relief_map": textures.create(gpu, layout.relief_size, "rgba8unorm", textures.TARGET),
        }
        self._relief_gpu = gpu.having(
            **self.resources,
            sheet=gpu.uniform(SHEET.pack(size=layout.relief_size, level=layout.relief_level)),
            sheet_heights=textures.create(gpu, layout.relief_size, "r32uint"),
        )

    def encode_relief(self, encoder: wgpu.GPUCommandEncoder, changed: Rect) -> None:
        """`changed` is in the overview's steps."""
        layout, gpu = self._overview.layout, self._relief_gpu
        x0, y0, x1, y1 = (side << layout.level >> layout.relief_level for side in changed)
        texels = overlap(Rect(x0, y0, x1 + 1, y1 + 1), Rect(0, 0, *layout.relief_size))
        heights = as_texels(field_of(self._overview.terrain).store.window(texels, layout.relief_level))
        textures.write(gpu, gpu.resources["sheet_heights"], heights, (texels.x0, texels.y0, 0))
        maps.encode_relief(gpu, encoder, texels.grown(maps.RELIEF_REACH))

    def encode_light(
        self, gpu: Context, encoder: wgpu.GPUCommandEncoder, sun: Sun, changed: Rect
    ) -> list[Rect]:
        """Follows `encode_relief`. `gpu` is the overview's, with the holes. Returns what it rebuilt."""
        terrain, layout = self._overview.terrain, self._overview.layout
        gpu = gpu.having(**self.resources, swept=self._swept).variant(SUN_SHADOWS=sun.shadows)
        sweep = maps.Sweep.of(sun, [cell * (1 << layout.level) for cell in terrain.cell_size])
        if sun.shadows:
            maps.encode_shadows(gpu, encoder, sweep, changed)
        rects = [changed.grown(((maps.RELIEF_REACH + 3) << layout.relief_level >> layout.level) + 1)]
        low, high = drawn_range(terrain)
        if changed != layout.overview:  # an edit may have taken a peak away, and its long shadow must go too
            low, high = min(low, self._lit_range[0]), max(high, self._lit_range[1])
        self._lit_range = low, high
        if sun.shadows and changed != layout.overview:
            rects += sweep.shaded_by(changed, high - low, layout.cells)
        # The padding repeats the last cells.
        (columns, rows), (width, height) = layout.cells, layout.map_size
        rects = [
            r._replace(x1=width if r.x1 >= columns else r.x1, y1=height if r.y1 >= rows else r.y1)
            for r in rects
        ]
        maps.encode_maps(gpu, encoder, sweep, self._targets, rects)
        return rects
