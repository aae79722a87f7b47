"""A map of tiles from an atlas."""

from typing import NamedTuple

from wgterrain.gpu import textures
from wgterrain.gpu.capabilities import Capabilities, GroundPass
from wgterrain.gpu.device import Buffer, Gpu, Record, Texture
from wgterrain.render.materials.assets.covering import TiledCovering
from wgterrain.render.materials.layer_textures import COLOR_FORMAT
from wgterrain.render.materials.material import GpuMaterial
from wgterrain.render.materials.tile_atlas import pack_tiles


class _Tiles(NamedTuple):
    layers: Buffer
    tile_atlas: Texture
    tile_index: Texture
    kind: str = "tiles"


class TiledMaterial(GpuMaterial):
    def __init__(self, gpu: Gpu, capabilities: Capabilities, covering: TiledCovering, lightmaps: int) -> None:
        super().__init__(gpu, capabilities, covering.names, 1, lightmaps)
        atlas, self._uniform["tile_grid"], self._uniform["tile_levels"] = pack_tiles(covering.tiles)
        self._uniform["tile_px"] = covering.tiles.shape[2:0:-1]
        index = textures.upload(gpu, covering.index, "r16sint")
        self._tiles = _Tiles(self._layers, textures.upload(gpu, atlas, COLOR_FORMAT), index)
        self.hole_tiles = index if covering.index.min() < 0 else None

    def record(self, part: GroundPass, is_paged: bool) -> Record:
        return self._tiles
