"""The heights and diamond bounds that are always on the GPU: all of them, for a terrain that fits."""

from wgterrain.gpu import textures
from wgterrain.gpu.commands import Commands, wait_for
from wgterrain.gpu.device import Gpu, Texture
from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.pyramid import overlap
from wgterrain.heightfield.store import Rect
from wgterrain.render.bindings import Grid, Heights
from wgterrain.render.terrain.bounds import BoundsBuilder
from wgterrain.render.terrain.layout import GRID, Layout
from wgterrain.render.terrain.region import REGION, VOID, Region, as_texels

_UPLOAD_SAMPLES = 1 << 21  # at a time, which bounds the memory that uploads take on their way


class Overview:
    """In a paged terrain, the pages' slots follow it in the same two textures."""

    def __init__(self, gpu: Gpu, field: HeightField, layout: Layout) -> None:
        self.gpu, self.field, self.layout = gpu, field, layout
        self.heights = textures.create(gpu, layout.store_size, "r32uint")
        self.bounds = textures.create(gpu, layout.store_size, "r32uint", textures.STORAGE)
        self.grid = Grid(gpu.uniform(GRID.size))
        placing = gpu.uniform(REGION.pack(size=layout.overview[2:], level=layout.level))
        self.region = Region(self.grid, placing, self.heights, self.bounds)
        self._bounds_builder = BoundsBuilder(gpu, self.region)
        self.has_voids, self.relief = False, None
        if field.detail:
            from wgterrain.render.terrain.relief import GpuRelief

            self.relief = GpuRelief(gpu, field, layout.store_size)
        self.write_grid()
        self.upload(layout.overview)

    def write_grid(self) -> None:
        self.gpu.write(
            self.grid.grid, self.layout.pack(self.field, **self.relief.in_grid() if self.relief else {})
        )

    def record(self, store: str, page_table: Texture | None = None) -> Heights:
        detailing = self.relief.record if self.relief else None
        return Heights(self.grid, store, self.heights, self.bounds, bool(detailing), detailing, page_table)

    def upload(self, texels: Rect) -> None:
        rows = max(_UPLOAD_SAMPLES // (texels.x1 - texels.x0), 1)
        for y in range(texels.y0, texels.y1, rows):
            band = texels._replace(y0=y, y1=min(y + rows, texels.y1))
            heights = as_texels(self.field.store.window(band, self.layout.level))
            self.has_voids = self.has_voids or bool(heights.min() == VOID)
            textures.write(self.gpu, self.heights, heights, (band.x0, band.y0, 0))
            if self.relief and not self.layout.level:
                around = overlap(band.grown(1), self.layout.overview)
                self.relief.upload_slopes(around, around[:2])
            if band.y1 < texels.y1:
                wait_for(self.gpu.device)

    def encode_bounds(self, commands: Commands, changed: Rect, finest: int) -> None:
        """From the level `finest` up, for the samples in `changed`."""
        layout = self.layout
        levels = range(finest, layout.root_side.bit_length() - 1)
        self._bounds_builder.encode(commands, changed, layout.stored, levels, layout.level)
