"""Lights the G-buffer into `lit`, and draws the sky behind it."""

import wgpu

from wgterrain.gpu.context import Context
from wgterrain.gpu.gbuffer import GBuffer


class Lighting:
    def __init__(self, gpu: Context, gbuffer: GBuffer, reads_lightmap: bool) -> None:
        self._gbuffer = gbuffer
        gpu, formats = gpu.variant(LIGHTMAP=reads_lightmap), gbuffer.formats("lit")
        self._programs = (
            gpu.render("lighting", formats, fragment="surfaces", depth="less"),
            gpu.render("lighting", formats, fragment="sky", depth="greater-equal"),
        )

    def encode(self, encoder: wgpu.GPUCommandEncoder) -> None:
        work = self._gbuffer.begin(encoder, "lit")
        for program in self._programs:
            program.use(work).draw(3)
        work.end()
