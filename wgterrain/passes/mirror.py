"""Finds what still water mirrors, in a small G-buffer of its own."""

import wgpu

from wgterrain.gpu.context import Context, Program
from wgterrain.gpu.gbuffer import GBuffer


class Mirror:
    """Between `encode_depth` and `encode_picture`, other passes colour and light the G-buffer."""

    def __init__(self, gpu: Context, rays: Context, gbuffer: GBuffer) -> None:
        """`gpu` has the ground that says where the water is, and `rays` the ground that it mirrors."""
        self._gbuffer = gbuffer
        depth = gbuffer.formats("g_depth")
        self._mark = gpu.render("mirror", depth, fragment="mark", depth="always", write_depth=True)
        self._march = rays.render("mirror", depth, fragment="march", depth="less")
        self._sort = gpu.render("mirror", [], fragment="sort", depth="always", write_depth=True)
        self._finish = gpu.render("mirror", gbuffer.formats("smoothed"), fragment="finish", depth="always")

    def encode_depth(self, encoder: wgpu.GPUCommandEncoder, scissor: tuple[int, ...]) -> None:
        self._draw(
            self._gbuffer.begin(encoder, "g_depth", clear=True, clear_z=True),
            scissor,
            self._mark,
            self._march,
        )
        self._draw(self._gbuffer.begin(encoder), scissor, self._sort)

    def encode_picture(self, encoder: wgpu.GPUCommandEncoder, scissor: tuple[int, ...]) -> None:
        self._draw(self._gbuffer.begin(encoder, "smoothed", clear=True), scissor, self._finish)

    @staticmethod
    def _draw(work: wgpu.GPURenderPassEncoder, scissor: tuple[int, ...], *programs: Program) -> None:
        work.set_scissor_rect(*scissor)
        for program in programs:
            program.use(work).draw(3)
        work.end()
