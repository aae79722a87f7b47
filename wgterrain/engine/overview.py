"""The heights and diamond bounds that are always on the GPU: all of them, for a terrain that fits."""

import numpy as np
import wgpu

from wgterrain.engine.layout import Layout
from wgterrain.gpu import textures
from wgterrain.gpu.context import Context
from wgterrain.gpu.structs import GRID, SHEET
from wgterrain.gpu.timeline import wait_for
from wgterrain.heightfield.store import Heights, Rect
from wgterrain.passes.bounds import encode_bounds
from wgterrain.scene.terrain import Terrain, field_of

VOID = np.float32(-1e30)  # as in wgsl/lib/diamond.wgsl
_UPLOAD_SAMPLES = 1 << 21  # at a time, which bounds the memory that uploads take on their way


def as_texels(heights: Heights) -> Heights:
    """Marks the voids, in place."""
    return np.fmax(heights, VOID, out=heights)


class Overview:
    """`gpu` has the store's textures, and has them as the sheet too."""

    def __init__(self, gpu: Context, terrain: Terrain, layout: Layout) -> None:
        self.terrain, self.layout = terrain, layout
        self.heights = textures.create(gpu, layout.store_size, "r32uint")
        self.bounds = textures.create(gpu, layout.store_size, "r32uint", textures.STORAGE)
        self.gpu = gpu.variant(PAGED=layout.level > 0).having(
            grid=gpu.uniform(GRID.dtype.itemsize),
            sheet=gpu.uniform(SHEET.pack(size=layout.overview[2:], level=layout.level)),
            ground_heights=self.heights,
            ground_bounds=self.bounds,
            sheet_heights=self.heights,
            sheet_bounds=self.bounds,
        )
        self.has_voids = False  # patches add those of their levels, and count a ragged outline too

    def write_grid(self) -> None:
        self.gpu.device.queue.write_buffer(self.gpu.resources["grid"], 0, self.layout.pack(self.terrain))

    def upload(self, texels: Rect) -> None:
        rows = max(_UPLOAD_SAMPLES // (texels.x1 - texels.x0), 1)
        for y in range(texels.y0, texels.y1, rows):
            band = texels._replace(y0=y, y1=min(y + rows, texels.y1))
            heights = as_texels(field_of(self.terrain).store.window(band, self.layout.level))
            self.has_voids = self.has_voids or bool(heights.min() == VOID)
            textures.write(self.gpu, self.heights, heights, (band.x0, band.y0, 0))
            if band.y1 < texels.y1:
                wait_for(self.gpu.device)

    def encode_bounds(self, encoder: wgpu.GPUCommandEncoder, changed: Rect) -> None:
        """For the samples in `changed`. In a paged terrain, the overview's finest bounds come from below."""
        layout = self.layout
        levels = range(layout.level + (layout.level > 0), layout.root_side.bit_length() - 1)
        encode_bounds(self.gpu, encoder, changed, layout.stored, levels, layout.level)
