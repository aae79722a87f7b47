"""Smooths ridges and foliage from `lit` into `smoothed`."""

import wgpu

from wgterrain.gpu import textures
from wgterrain.gpu.context import Context
from wgterrain.gpu.gbuffer import GBuffer

REACH_PX = 5  # no pixel is blended with one further away


class Antialias:
    """The costly blend runs on the edges alone: the z-buffer holds a mask of them."""

    def __init__(self, gpu: Context, gbuffer: GBuffer) -> None:
        self._gbuffer = gbuffer
        (scene,) = gbuffer.formats("smoothed")
        self._programs = (
            gpu.render(
                "antialias",
                [{"format": scene, "write_mask": 0}],
                fragment="find_edges",
                depth="always",
                write_depth=True,
            ),
            gpu.render(
                "antialias", [{"format": scene, "write_mask": 0b0111}], fragment="blend_edges", depth="less"
            ),
        )

    def encode(self, encoder: wgpu.GPUCommandEncoder) -> None:
        textures.copy(encoder, self._gbuffer.textures["lit"], self._gbuffer.textures["smoothed"])
        work = self._gbuffer.begin(encoder, "smoothed")
        for program in self._programs:
            program.use(work).draw(3)
        work.end()
