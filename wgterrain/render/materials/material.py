"""What the frame needs of a material, whatever its kind."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from wgterrain.gpu.capabilities import Capabilities, GroundPass
from wgterrain.gpu.device import Gpu, Record, Texture
from wgterrain.gpu.structs import Struct
from wgterrain.heightfield.store import Rect
from wgterrain.limits import MAX_LAYERS
from wgterrain.render.bindings import Coverage, ImagePaging
from wgterrain.render.materials.image_pages import ImagePages
from wgterrain.render.paging.pager import PageSource
from wgterrain.scene.camera import Vector
from wgterrain.scene.material import Material

LAYERS = Struct(
    "Layers",
    placement=f"array<vec4f, {MAX_LAYERS}>",  # the eye in repeats, modulo 256; repeats a metre
    specular=f"array<vec4f, {MAX_LAYERS}>",
    scales=f"array<vec4f, {MAX_LAYERS}>",  # a repeat's share of the array of colours, and of that of normals
    means=f"array<vec4f, {MAX_LAYERS}>",  # the colours of the layers' textures
    elevation_m="vec2f",
    cliff_bits="u32",
    hide_bits="u32",
    tile_px="vec2f",
    tile_grid="vec2i",
    image_px="vec2f",  # of a paged drape or paged weights
    image_atlas_px="vec2f",
    tile_levels="f32",
    detail_gain="f32",
)


class GpuMaterial(ABC):
    """Name `i` has label `i + 1`. `passes` are those that the tier needs for the layers."""

    hole_tiles: Texture | None = None  # a tile map that cuts the ground where it is negative
    revision = 0  # of the weights

    def __init__(
        self, gpu: Gpu, capabilities: Capabilities, names: Sequence[str], layers: int, lightmaps: int
    ) -> None:
        self.names, self.tier = tuple(names), capabilities.tier
        self.water_label = len(names) + 1
        self.passes = capabilities.ground_passes(layers, lightmaps)
        self.lights = self.tier == "full"  # whose one pass has textures to spare for the light
        self.color_format = capabilities.color_format(len(self.passes))
        self.pages: ImagePages | None = None
        self.strokes: list[Rect] = []  # the samples whose paint has changed, oldest first
        self._gpu, self._layers = gpu, gpu.uniform(LAYERS.size)
        self._uniform: Any = np.zeros((), LAYERS.dtype)
        self._repeats_per_m = np.zeros((0, 1))

    @abstractmethod
    def record(self, part: GroundPass, is_paged: bool) -> Record:
        """For one of `passes` through wgsl/materials/ground.wgsl. Its `kind` names a file of kinds/."""

    def coverage(self, is_paged: bool) -> Coverage:
        return Coverage()

    def update(self, material: Material) -> None:  # noqa: B027
        """Follows what has changed in the weights, and what has been painted on the same material."""

    @property
    def page_sources(self) -> list[PageSource]:
        return [self.pages] if self.pages else []

    def follow(self, eye: Vector) -> None:
        """Moves the layers' origin to the eye, so that texture coordinates near it stay small."""
        count = len(self._repeats_per_m)
        self._uniform["placement"][:count, :3] = self._repeats_per_m * eye % 256
        self._uniform["placement"][:count, 3:] = self._repeats_per_m
        self._gpu.write(self._layers, self._uniform.tobytes())

    def _use_pages(self, pages: ImagePages | None) -> None:
        self.pages = pages
        if pages:
            self._uniform["image_px"], self._uniform["image_atlas_px"] = pages.size, pages.atlas.size[:2]

    def _paging(self, is_paged: bool) -> ImagePaging:
        return self.pages.paging if self.pages and is_paged else ImagePaging()
