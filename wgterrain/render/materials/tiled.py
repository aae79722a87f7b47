"""A map of tiles from an atlas."""

from typing import NamedTuple

import numpy as np

from wgterrain.formats.images.srgb import to_linear, to_srgb
from wgterrain.gpu import mipmaps, textures
from wgterrain.gpu.capabilities import Capabilities, GroundPass
from wgterrain.gpu.device import Buffer, Gpu, Record, Texture
from wgterrain.heightfield.sheet import Sheet
from wgterrain.render.materials.assets.covering import TiledCovering
from wgterrain.render.materials.layer_textures import COLOR_FORMAT
from wgterrain.render.materials.material import GpuMaterial
from wgterrain.render.materials.tile_atlas import pack_tiles
from wgterrain.scene.material import Material


class _Tiles(NamedTuple):
    layers: Buffer
    tile_atlas: Texture
    tile_index: Texture
    tile_means: Texture
    nearest: bool = False
    kind: str = "tiles"


class TiledMaterial(GpuMaterial):
    def __init__(self, gpu: Gpu, capabilities: Capabilities, covering: TiledCovering, lightmaps: int) -> None:
        super().__init__(gpu, capabilities, covering.names, 1, lightmaps)
        atlas, self._uniform["tile_grid"], self._uniform["tile_levels"] = pack_tiles(covering.tiles)
        self._uniform["tile_px"] = covering.tiles.shape[2:0:-1]
        # Alpha weighs the colours as they are filtered, so holes, which index the last row, add nothing.
        means = textures.rgba(to_srgb(to_linear(covering.tiles).mean((1, 2)))[None])[0]
        self._means = np.vstack([means, np.zeros(4, np.uint8)])
        index = textures.upload(gpu, covering.index, "r16sint")
        far = mipmaps.mipmapped(gpu, self._means[covering.index], COLOR_FORMAT)
        self._tiles = _Tiles(self._layers, textures.upload(gpu, atlas, COLOR_FORMAT), index, far)
        self.hole_tiles = index if covering.index.min() < 0 else None
        self._map: Sheet | None = None

    def update(self, material: Material) -> None:
        self._tiles = self._tiles._replace(nearest=material.filter == "nearest")
        sheet: object = material.map
        if not isinstance(sheet, Sheet):
            if self._map is None:
                return
            sheet = Sheet(self._map.base)
        before, are_holes_new = self._map or Sheet(sheet.base), False
        for rect in sheet.differences(before):
            numbers = sheet.read(rect)
            textures.write(self._gpu, self._tiles.tile_index, numbers, (rect.x0, rect.y0, 0))
            mipmaps.replace_part(self._gpu, self._tiles.tile_means, 0, rect, self._means[numbers])
            are_holes_new |= bool(((numbers < 0) != (before.read(rect) < 0)).any())
        if are_holes_new:  # another texture has the shadows swept again
            index = np.asarray(sheet)
            self.hole_tiles = textures.upload(self._gpu, index, "r16sint") if index.min() < 0 else None
        self._map = sheet

    def record(self, part: GroundPass, is_paged: bool) -> Record:
        return self._tiles
