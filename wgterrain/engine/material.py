"""A material on the GPU, as the variant and the textures that the tier calls for."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import wgpu

from wgterrain.engine import layer_textures
from wgterrain.engine.layer_textures import COLOR_FORMAT
from wgterrain.engine.paging.image_patches import ImagePatches, Reader
from wgterrain.engine.tile_atlas import pack_tiles
from wgterrain.gpu import textures
from wgterrain.gpu.context import Context
from wgterrain.gpu.structs import LAYERS
from wgterrain.heightfield.store import Rect
from wgterrain.procedural import grain
from wgterrain.render.materials.assets.covering import (
    CoverageTable,
    Covering,
    DrapedCovering,
    LayeredCovering,
    Pixels,
    TiledCovering,
)
from wgterrain.render.materials.assets.natural_rules import alpine_share
from wgterrain.scene.camera import Vector
from wgterrain.scene.scene import Water
from wgterrain.scene.terrain import Terrain

_HEIGHT_CONTRAST = 16.0  # a layer's weight doubles this many times from its lowest texel to its highest


class GpuMaterial:
    """`gpu` has what material.wgsl binds, and `holes` what cuts the ground. Name `i` has label `i + 1`."""

    def __init__(
        self, gpu: Context, ground: Covering, terrain: Terrain, lightmaps: int, pool_bytes: float
    ) -> None:
        self.gpu = gpu.having(layers=gpu.uniform(LAYERS.dtype.itemsize))
        self.holes, self._terrain, self._pool_bytes = gpu, terrain, pool_bytes
        self.patches: ImagePatches | None = None
        self.layer_textures: list[wgpu.GPUTexture] = []
        self.passes = gpu.capabilities.ground_passes(1, lightmaps)
        self._uniform: Any = np.zeros((), LAYERS.dtype)
        self._repeats_per_m = np.zeros((0, 1))
        match ground:
            case LayeredCovering():
                self.names = [layer.name for layer in ground.layers]
                self.passes = gpu.capabilities.ground_passes(len(ground.layers), lightmaps)
                self._add_layers(ground)
            case TiledCovering():
                self.names = list(ground.names)
                self._add_tiles(ground)
            case DrapedCovering():
                self.names = ["drape"]
                self._add_drape(ground)

    def follow(self, eye: Vector, water: Water | None) -> None:
        """Moves the layers' origin to the eye, so that texture coordinates near it stay small."""
        count = len(self._repeats_per_m)
        self._uniform["placement"][:count, :3] = self._repeats_per_m * eye % 256
        self._uniform["shore_m"] = water.level if water else -1e30
        self._uniform["placement"][:count, 3:] = self._repeats_per_m
        self.gpu.device.queue.write_buffer(self.gpu.resources["layers"], 0, self._uniform.tobytes())

    def _add_layers(self, ground: LayeredCovering) -> None:
        gpu, layers, uniform = self.gpu, ground.layers, self._uniform
        self._repeats_per_m = np.array([[1 / layer.repeat_m] for layer in layers])
        uniform["specular"][: len(layers), 0] = [layer.specular for layer in layers]
        if isinstance(ground.coverage, CoverageTable):
            uniform["elevation_m"] = ground.coverage.elevation_m
            uniform["alpine"] = alpine_share(ground.coverage.elevation_m)
            gpu = gpu.variant(RULES=True, NATURAL=ground.built_in)
        coverage, maps = ground.coverage, -(-len(layers) // 4)
        if isinstance(coverage, np.ndarray) and (
            patches := self._page(coverage.shape, partial(layer_textures.weight_texels, coverage), maps)
        ):
            gpu = patches.added_to(gpu).having(coverage_patches=patches.atlas)
            coverage = layer_textures.shrunk_weights(coverage, patches.overview_shape)
        gpu = gpu.having(coverage_maps=layer_textures.coverage_maps(gpu, coverage))
        gpu = gpu.variant(
            LAYERED=True, **{f"OVER_{count}_LAYERS": len(layers) > count for count in (4, 8, 12)}
        )

        if gpu.capabilities.tier != "full":
            colors = map(layer_textures.color_texels, layers)
            self.layer_textures = [textures.mipmapped(gpu, texels, COLOR_FORMAT) for texels in colors]
            self.gpu = gpu.variant(CHAIN=True)
        elif gpu.defines.get("NATURAL") and not (ground.height_blend or ground.parallax):
            grains, uniform["means"][:, :3] = zip(
                *(grain.layer_grain(layer.name) for layer in layers), strict=True
            )
            uniform["means"][:, 3] = [layer.specular for layer in layers]
            self._repeats_per_m = np.array([[1 / grain.REPEAT_M]])
            array, _ = layer_textures.array_of(gpu, [*grains, grain.heath_grain()], "rgba8unorm")
            self.gpu = gpu.having(layer_grain=array).variant(BUILT_IN=True)
        else:
            self._add_arrays(gpu, ground)

    def _add_arrays(self, gpu: Context, ground: LayeredCovering) -> None:
        layers, uniform = ground.layers, self._uniform
        uniform["cliff_bits"] = sum(layer.cliff_projection << i for i, layer in enumerate(layers))
        uniform["hide_bits"] = sum(layer.hide_repeats << i for i, layer in enumerate(layers))
        has_heights = any(layer.height is not None for layer in layers)
        colors = (
            layer_textures.color_texels(layer, ground.height_blend or ground.parallax) for layer in layers
        )
        scales = uniform["scales"][: len(layers)]
        array, scales[:, :2] = layer_textures.array_of(gpu, list(colors), COLOR_FORMAT)
        gpu, scales[:, 2:] = gpu.having(layer_colors=array), 1
        if any(layer.normal is not None for layer in layers):
            normals = [layer_textures.normal_texels(layer) for layer in layers]
            array, scales[:, 2:] = layer_textures.array_of(gpu, normals, "rgba8unorm")
            gpu = gpu.having(layer_normals=array)
        self.gpu = gpu.variant(
            ARRAYS=True,
            MIXED_SIZES=bool(scales.min() < 1),
            NORMAL_MAPS="layer_normals" in gpu.resources,
            CLIFFS=bool(uniform["cliff_bits"]),
            HIDE_REPEATS=bool(uniform["hide_bits"]),
            PARALLAX=ground.parallax and has_heights,
            HEIGHT_BLEND=ground.height_blend and has_heights,
            HEIGHT_CONTRAST=_HEIGHT_CONTRAST,
        )

    def _add_tiles(self, ground: TiledCovering) -> None:
        gpu = self.gpu
        atlas, self._uniform["tile_grid"], self._uniform["tile_levels"] = pack_tiles(ground.tiles)
        self._uniform["tile_px"] = ground.tiles.shape[2:0:-1]
        index = textures.upload(gpu, ground.index, "r16sint")
        if ground.index.min() < 0:
            self.holes = self.holes.having(tile_index=index).variant(HOLES=True, TILE_HOLES=True)
        gpu = gpu.having(tile_atlas=textures.upload(gpu, atlas, COLOR_FORMAT), tile_index=index)
        self.gpu = gpu.variant(TILES=True) | self.holes

    def _page(self, shape: Sequence[int], read: Reader, maps: int | None = None) -> ImagePatches | None:
        """Patches for an image that is too large to be on the GPU whole, in a quarter of the pool's size."""
        mipmapped_bytes = shape[0] * shape[1] * (maps or 1) * 16 / 3
        if mipmapped_bytes > self._pool_bytes or max(shape) > self.gpu.capabilities.max_texture_side:
            self.patches = ImagePatches(self.gpu, shape, read, self._terrain, self._pool_bytes / 4, maps)
            self._uniform["image_px"], self._uniform["image_atlas_px"] = (
                shape[1::-1],
                self.patches.atlas.size[:2],
            )
        return self.patches

    def _add_drape(self, ground: DrapedCovering) -> None:
        def read(texels: Rect, level: int) -> list[Pixels]:
            x0, y0, x1, y1 = texels
            across, down = (1 << level) / ground.shape[1], (1 << level) / ground.shape[0]
            bounds = x0 * across, 1 - y1 * down, x1 * across, 1 - y0 * down
            return [textures.rgba(ground.read(bounds, (y1 - y0, x1 - x0)))]

        gpu, shape = self.gpu, ground.shape
        if patches := self._page(shape, read):
            gpu, shape = patches.added_to(gpu).having(drape_patches=patches.atlas), patches.overview_shape
        image = textures.rgba(ground.read((0, 0, 1, 1), shape))
        gpu = gpu.having(drape_image=textures.mipmapped(gpu, image, COLOR_FORMAT)).variant(DRAPE=True)
        if ground.detail is not None and ground.detail.any():
            self._repeats_per_m = np.array([[1 / ground.detail_repeat_m]])
            self._uniform["detail_gain"] = 255 / ground.detail.mean()
            gpu = gpu.having(drape_detail=textures.mipmapped(gpu, ground.detail, "r8unorm")).variant(
                DETAIL=True
            )
        self.gpu = gpu
