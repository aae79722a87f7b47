"""The heights and diamond bounds that are always on the GPU: all of them, for a terrain that fits."""

from wgterrain.gpu import textures
from wgterrain.gpu.commands import Commands, wait_for
from wgterrain.gpu.device import Gpu
from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.store import Rect
from wgterrain.render.bindings import Grid
from wgterrain.render.terrain.bounds import encode_bounds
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
        self.has_voids = False
        self.write_grid()
        self.upload(layout.overview)

    def write_grid(self) -> None:
        self.gpu.write(self.grid.grid, self.layout.pack(self.field))

    def upload(self, texels: Rect) -> None:
        rows = max(_UPLOAD_SAMPLES // (texels.x1 - texels.x0), 1)
        for y in range(texels.y0, texels.y1, rows):
            band = texels._replace(y0=y, y1=min(y + rows, texels.y1))
            heights = as_texels(self.field.store.window(band, self.layout.level))
            self.has_voids = self.has_voids or bool(heights.min() == VOID)
            textures.write(self.gpu, self.heights, heights, (band.x0, band.y0, 0))
            if band.y1 < texels.y1:
                wait_for(self.gpu.device)

    def encode_bounds(self, commands: Commands, changed: Rect, finest: int) -> None:
        """From the level `finest` up, for the samples in `changed`."""
        layout = self.layout
        levels = range(finest, layout.root_side.bit_length() - 1)
        encode_bounds(self.gpu, commands, self.region, changed, layout.stored, levels, layout.level)
