"""Spares the material pass the pixels that cut-outs have covered."""

import wgpu

from wgterrain.gpu import textures
from wgterrain.gpu.context import DEPTH_FORMAT, Context
from wgterrain.gpu.gbuffer import GBuffer


class BareGround(GBuffer):
    """A G-buffer's own targets, with a z-buffer in which cut-outs count as sky."""

    def __init__(self, gpu: Context, gbuffer: GBuffer) -> None:
        vars(self).update(vars(gbuffer))
        self._z = textures.create(gpu, gbuffer.size, DEPTH_FORMAT, "RENDER_ATTACHMENT").create_view()
        self._program = gpu.render("cutouts/bare_ground", [], depth="always", write_depth=True)

    def encode(self, encoder: wgpu.GPUCommandEncoder) -> None:
        work = self._program.use(self.begin(encoder, clear_z=True))
        work.draw(3)
        work.end()
