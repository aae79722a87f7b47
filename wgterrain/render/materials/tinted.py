"""A colour for each true height."""

from typing import NamedTuple

import numpy as np

from wgterrain.gpu import textures
from wgterrain.gpu.capabilities import Capabilities, GroundPass
from wgterrain.gpu.device import Buffer, Gpu, Record, Texture
from wgterrain.render.materials.assets.covering import TintedCovering
from wgterrain.render.materials.layer_textures import COLOR_FORMAT
from wgterrain.render.materials.material import GpuMaterial

_STEPS = 8192  # so that a coast is sharp among kilometres of relief


class _Tint(NamedTuple):
    layers: Buffer
    tint_ramp: Texture
    kind: str = "tint"


class TintedMaterial(GpuMaterial):
    def __init__(
        self, gpu: Gpu, capabilities: Capabilities, covering: TintedCovering, lightmaps: int
    ) -> None:
        super().__init__(gpu, capabilities, ["tint"], 1, lightmaps)
        steps, (low, high) = min(_STEPS, capabilities.max_texture_side), covering.ramp.span
        half_step = (high - low) / (steps - 1) / 2
        self._uniform["elevation_m"] = low - half_step, high + half_step
        self._ramp = textures.upload(gpu, textures.rgba(covering.ramp.table(steps)[np.newaxis]), COLOR_FORMAT)

    def record(self, part: GroundPass, is_paged: bool) -> Record:
        return _Tint(self._layers, self._ramp)
