"""One image over the whole terrain."""

from functools import partial
from typing import NamedTuple

import numpy as np

from wgterrain.gpu import textures
from wgterrain.gpu.capabilities import Capabilities, GroundPass
from wgterrain.gpu.device import Buffer, Gpu, Record, Texture
from wgterrain.gpu.mipmaps import mipmapped
from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.store import Rect
from wgterrain.render.bindings import ImagePaging
from wgterrain.render.materials.assets.covering import DrapedCovering, Pixels
from wgterrain.render.materials.image_pages import pages_for
from wgterrain.render.materials.layer_textures import COLOR_FORMAT
from wgterrain.render.materials.material import GpuMaterial
from wgterrain.scene.material import Material


class _Drape(NamedTuple):
    layers: Buffer
    drape_image: Texture
    has_drape_detail: bool
    drape_detail: Texture | None
    paging: ImagePaging
    nearest: bool
    kind: str = "drape"


class DrapedMaterial(GpuMaterial):
    def __init__(
        self,
        gpu: Gpu,
        capabilities: Capabilities,
        covering: DrapedCovering,
        field: HeightField,
        lightmaps: int,
        pool_bytes: float,
    ) -> None:
        super().__init__(gpu, capabilities, ["tint" if covering.ramp else "drape"], 1, lightmaps)
        self._use_pages(pages_for(gpu, covering.shape, partial(_read, covering), field, pool_bytes))
        shape = self.pages.overview_shape if self.pages else covering.shape
        self._image = mipmapped(gpu, textures.rgba(covering.read((0, 0, 1, 1), shape)), COLOR_FORMAT)
        self._detail: Texture | None = None
        if covering.detail is not None and covering.detail.any():
            self._repeats_per_m = np.array([[1 / covering.detail_repeat_m]])
            self._uniform["detail_gain"] = 255 / covering.detail.mean()
            self._detail = mipmapped(gpu, covering.detail, "r8unorm")

    def update(self, material: Material) -> None:
        self._is_crisp = material.filter == "nearest"

    def record(self, part: GroundPass, is_paged: bool) -> Record:
        detail = bool(self._detail), self._detail
        return _Drape(self._layers, self._image, *detail, self._paging(is_paged), self._is_crisp)


def _read(covering: DrapedCovering, texels: Rect, level: int) -> list[Pixels]:
    x0, y0, x1, y1 = texels
    across, down = (1 << level) / covering.shape[1], (1 << level) / covering.shape[0]
    bounds = x0 * across, 1 - y1 * down, x1 * across, 1 - y0 * down
    return [textures.rgba(covering.read(bounds, (y1 - y0, x1 - x0)))]
