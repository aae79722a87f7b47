"""Colours the ground's pixels, in as many passes as the tier needs for the layers."""

from collections.abc import Sequence

import wgpu

from wgterrain.gpu.capabilities import GroundPass
from wgterrain.gpu.context import ADD, Context, Program
from wgterrain.gpu.gbuffer import GBuffer
from wgterrain.gpu.structs import Struct

_LAYER_PASS = Struct("LayerPass", first="u32")


class MaterialPass:
    """`layer_textures` has one for each layer on the numbered tiers, and none on the full one."""

    def __init__(
        self,
        gpu: Context,
        gbuffer: GBuffer,
        passes: Sequence[GroundPass],
        layer_textures: Sequence[wgpu.GPUTexture],
    ) -> None:
        self._gbuffer = gbuffer
        color, surface = gbuffer.formats("g_color", "g_surface")
        self.programs: list[Program] = []
        for part in passes:
            units = layer_textures[part.layers.start : part.layers.stop]
            variant = gpu.having(
                layer_pass=gpu.uniform(_LAYER_PASS.pack(first=part.layers.start)),
                **{f"layer_{unit}": texture for unit, texture in enumerate(units)},
            ).variant(LIGHTMAP=part.lightmap, **{f"LINK_{unit}": True for unit in range(len(units))})
            target = {"format": color, "blend": ADD if self.programs else None}
            self.programs.append(variant.render("material", [target, surface], depth="less"))

    def encode(self, encoder: wgpu.GPUCommandEncoder) -> None:
        work = self._gbuffer.begin(encoder, "g_color", "g_surface")
        for program in self.programs:
            program.use(work).draw(3)
        work.end()
