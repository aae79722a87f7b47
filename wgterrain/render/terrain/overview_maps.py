"""The overview's slope map, lightmap and relief map, rebuilt where the sun or the ground has changed."""

from wgterrain.gpu import textures
from wgterrain.gpu.commands import Commands
from wgterrain.heightfield.pyramid import overlap
from wgterrain.heightfield.store import Rect
from wgterrain.render.bindings import Ground, Holes
from wgterrain.render.terrain import maps
from wgterrain.render.terrain.overview import Overview
from wgterrain.render.terrain.region import REGION, Region, as_texels
from wgterrain.scene.scene import Sun


def map_formats(has_voids: bool) -> tuple[str, str]:
    """Of the slopes, whose alpha marks voids, and of the light."""
    return "rgba16float" if has_voids else "rg16float", "rgba8unorm"


class OverviewMaps:
    def __init__(self, overview: Overview, has_voids: bool) -> None:
        self._overview, self.has_voids = overview, has_voids
        gpu, layout = overview.gpu, overview.layout
        self.slopes, self.light = (
            textures.create(gpu, layout.map_size, format, textures.TARGET, layout.map_levels)
            for format in map_formats(has_voids)
        )
        self.relief = textures.create(gpu, layout.relief_size, "rgba8unorm", textures.TARGET)
        self._lit_range = overview.field.drawn_range
        self._swept = textures.create(
            gpu, [side + 3 for side in layout.cells], "rgba8unorm", textures.STORAGE
        )
        placing = gpu.uniform(REGION.pack(size=layout.relief_size, level=layout.relief_level))
        self._coarse = Region(overview.grid, placing, textures.create(gpu, layout.relief_size, "r32uint"))

    def encode_relief(self, commands: Commands, changed: Rect) -> None:
        """`changed` is in the overview's steps."""
        gpu, layout = self._overview.gpu, self._overview.layout
        x0, y0, x1, y1 = (side << layout.level >> layout.relief_level for side in changed)
        texels = overlap(Rect(x0, y0, x1 + 1, y1 + 1), Rect(0, 0, *layout.relief_size))
        heights = as_texels(self._overview.field.store.window(texels, layout.relief_level))
        textures.write(gpu, self._coarse.region_heights, heights, (texels.x0, texels.y0, 0))
        maps.encode_relief(gpu, commands, self._coarse, self.relief, texels.grown(maps.RELIEF_REACH))

    def _builder(self, ground: Ground, holes: Holes, sun: Sun) -> tuple[maps.MapBuilder, maps.Sweep]:
        overview = self._overview
        cell_m = [cell * (1 << overview.layout.level) for cell in overview.field.cell_size]
        builder = maps.MapBuilder(overview.gpu, overview.region, self._swept, ground, holes, sun)
        return builder, maps.Sweep.of(sun, cell_m)

    def encode_slopes(
        self, commands: Commands, ground: Ground, holes: Holes, sun: Sun, changed: list[Rect]
    ) -> None:
        """With the shadows and the relief as they were."""
        if changed:
            builder, sweep = self._builder(ground, holes, sun)
            builder.encode_maps(commands, sweep, (self.slopes, self.light), [it.grown(2) for it in changed])

    def encode_light(
        self, commands: Commands, ground: Ground, holes: Holes, sun: Sun, changed: Rect
    ) -> list[Rect]:
        """Follows `encode_relief`. Returns what it rebuilt."""
        field, layout = self._overview.field, self._overview.layout
        builder, sweep = self._builder(ground, holes, sun)
        builder.encode_shadows(commands, sweep, changed)
        rects = [changed.grown(((maps.RELIEF_REACH + 3) << layout.relief_level >> layout.level) + 1)]
        low, high = field.drawn_range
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
        builder.encode_maps(commands, sweep, (self.slopes, self.light), rects)
        return rects
