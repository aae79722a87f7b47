"""Layers that are placed by weights or by rules, in the three forms that the tiers call for."""

from abc import abstractmethod
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wgterrain.formats.images.srgb import to_linear
from wgterrain.gpu.capabilities import Capabilities, GroundPass
from wgterrain.gpu.device import Buffer, Gpu, Record, Texture
from wgterrain.gpu.mipmaps import mipmapped
from wgterrain.gpu.structs import Struct
from wgterrain.heightfield.field import HeightField
from wgterrain.render.bindings import Coverage, Land, Weights
from wgterrain.render.materials import layer_textures
from wgterrain.render.materials.assets.covering import CoverageTable, LayeredCovering
from wgterrain.render.materials.layer_textures import COLOR_FORMAT
from wgterrain.render.materials.material import GpuMaterial
from wgterrain.render.materials.weight_maps import WeightMaps, upload_table
from wgterrain.scene.material import Material

if TYPE_CHECKING:
    from wgterrain.render.materials.paint import PaintMaps

_LAYER_PASS = Struct("LayerPass", first="u32", stop="u32")
_FINE_GRAIN_M = 2.5  # FINE_M in wgsl/land/grain.wgsl
_HEIGHT_CONTRAST = 16.0  # a layer's weight doubles this many times from its lowest texel to its highest


class LayeredMaterial(GpuMaterial):
    def __init__(
        self,
        gpu: Gpu,
        capabilities: Capabilities,
        covering: LayeredCovering,
        field: HeightField,
        lightmaps: int,
        pool_bytes: float,
        land: Land | None,
    ) -> None:
        layers, coverage = covering.layers, covering.coverage
        super().__init__(gpu, capabilities, [layer.name for layer in layers], len(layers), lightmaps)
        self._repeats_per_m = np.array([[1 / layer.repeat_m] for layer in layers])
        self._uniform["specular"][: len(layers), 0] = [layer.specular for layer in layers]
        self.painted: WeightMaps | None = None
        maps: Texture | None = None
        for mean, layer in zip(self._uniform["means"], layers, strict=False):
            step = 1 if coverage is None else len(layer.albedo) // 64 | 1  # a rough one will do for plants
            mean[:3] = to_linear(layer.albedo[::step, ::step, :3]).mean((0, 1)).clip(1e-6)
        if coverage is None:
            count = len(layers) - covering.extras
            self._uniform["means"][count : len(layers), 3] = 1
            if "water" in self.names[:count]:
                self.water_label = self.names.index("water") + 1
        elif isinstance(coverage, CoverageTable):
            self._uniform["elevation_m"] = coverage.elevation_m
            maps = upload_table(gpu, coverage)
        else:
            self.painted = WeightMaps(gpu, coverage, field, pool_bytes)
            self._use_pages(self.painted.pages)
            maps = self.painted.maps
        by_rules, counts = self.painted is None, (len(layers) > 4, len(layers) > 8, len(layers) > 12)
        is_natural, land = coverage is None, land if coverage is None else None
        self._weights = {
            is_paged: Weights(self._layers, maps, by_rules, is_natural, *counts, self._paging(is_paged), land)
            for is_paged in (False, True)
        }
        self._shape = field.shape
        self._paint: PaintMaps | None = None
        self._upload_layers(covering)

    @abstractmethod
    def _upload_layers(self, covering: LayeredCovering) -> None: ...

    def coverage(self, is_paged: bool) -> Coverage:
        return Coverage(True, self._weights[is_paged])

    def update(self, material: Material) -> None:
        if material.paint or self._paint:
            from wgterrain.render.materials.paint import PaintMaps

            self._paint = paint = self._paint or PaintMaps(self._gpu, self.names, self._shape)
            self.strokes += paint.follow(material)
            self._weights = {key: it._replace(paint=paint.record) for key, it in self._weights.items()}
        if self.painted:
            self.painted.follow()
            self.revision = self.painted.weights.revision


class _Chain(NamedTuple):
    weights: Weights
    layer_pass: Buffer
    link_1: bool
    link_2: bool
    link_3: bool
    link_4: bool
    layer_0: Texture
    layer_1: Texture | None = None
    layer_2: Texture | None = None
    layer_3: Texture | None = None
    layer_4: Texture | None = None
    kind: str = "chain"


class ChainMaterial(LayeredMaterial):
    """The numbered tiers: a texture for each layer, and up to five of them in a pass."""

    def _upload_layers(self, covering: LayeredCovering) -> None:
        colors = map(layer_textures.color_texels, covering.layers)
        self._textures = [mipmapped(self._gpu, texels, COLOR_FORMAT) for texels in colors]

    def record(self, part: GroundPass, is_paged: bool) -> Record:
        units, count = self._textures[part.layers.start : part.layers.stop], len(part.layers)
        first = self._gpu.uniform(_LAYER_PASS.pack(first=part.layers.start))
        return _Chain(self._weights[is_paged], first, count > 1, count > 2, count > 3, count > 4, *units)


class _BuiltIn(NamedTuple):
    weights: Weights
    in_parts: bool
    layer_pass: Buffer
    kind: str = "built_in"


class BuiltInMaterial(LayeredMaterial):
    """The built-in layers, from the land's colours and grain. Each pass of a tier gives some of them."""

    def _upload_layers(self, covering: LayeredCovering) -> None:
        self._repeats_per_m = np.array([[1 / _FINE_GRAIN_M]])

    def record(self, part: GroundPass, is_paged: bool) -> Record:
        own = self._gpu.uniform(_LAYER_PASS.pack(first=part.layers.start, stop=part.layers.stop))
        return _BuiltIn(self._weights[is_paged], len(self.passes) > 1, own)


class _Arrays(NamedTuple):
    weights: Weights
    layer_colors: Texture
    layer_normals: Texture | None
    normal_maps: bool
    mixed_sizes: bool
    cliffs: bool
    hide_repeats: bool
    parallax: bool
    height_blend: bool
    height_contrast: float = _HEIGHT_CONTRAST
    kind: str = "arrays"


class ArrayMaterial(LayeredMaterial):
    """Any layers on the full tier, from texture arrays."""

    def _upload_layers(self, covering: LayeredCovering) -> None:
        gpu, layers, uniform = self._gpu, covering.layers, self._uniform
        uniform["cliff_bits"] = sum(layer.cliff_projection << i for i, layer in enumerate(layers))
        uniform["hide_bits"] = sum(layer.hide_repeats << i for i, layer in enumerate(layers))
        has_heights = any(layer.height is not None for layer in layers)
        images = [
            layer_textures.color_texels(one, covering.height_blend or covering.parallax) for one in layers
        ]
        scales = uniform["scales"][: len(layers)]
        colors, scales[:, :2] = layer_textures.array_of(gpu, images, COLOR_FORMAT)
        normals, scales[:, 2:] = None, 1
        if any(layer.normal is not None for layer in layers):
            images = [layer_textures.normal_texels(layer) for layer in layers]
            normals, scales[:, 2:] = layer_textures.array_of(gpu, images, "rgba8unorm")
        self._arrays = _Arrays(
            self._weights[True],
            colors,
            normals,
            normal_maps=normals is not None,
            mixed_sizes=bool(scales.min() < 1),
            cliffs=bool(uniform["cliff_bits"]),
            hide_repeats=bool(uniform["hide_bits"]),
            parallax=covering.parallax and has_heights,
            height_blend=covering.height_blend and has_heights,
        )

    def record(self, part: GroundPass, is_paged: bool) -> Record:
        return self._arrays._replace(weights=self._weights[is_paged])
