"""Lays the water over the lit scene and into the G-buffer."""

from functools import cached_property
from typing import Any

import wgpu

from wgterrain.gpu import textures
from wgterrain.gpu.context import DEPTH_FORMAT, Context, Program
from wgterrain.gpu.gbuffer import GBuffer

_TARGETS = "lit", "g_color", "g_surface", "g_depth"
_OVER_BED = {
    "color": {"src_factor": "one", "dst_factor": "src-alpha", "operation": "add"},
    "alpha": {"src_factor": "zero", "dst_factor": "one", "operation": "add"},
}


class WaterPass:
    """A z-buffer of its own holds a mask of the water's pixels, and the frame's stays as it is."""

    def __init__(self, gpu: Context, gbuffer: GBuffer) -> None:
        self._gbuffer = gbuffer
        self._dry = {
            name: textures.create(gpu, gbuffer.size, gbuffer.formats(name)[0]) for name in ("lit", "g_depth")
        }
        self._gpu = gpu = gpu.having(dry_scene=self._dry["lit"], dry_depth=self._dry["g_depth"])
        self._mask = textures.create(gpu, gbuffer.size, DEPTH_FORMAT, "RENDER_ATTACHMENT").create_view()
        self._mark = gpu.render("water", [], fragment="mark", depth="always", write_depth=True)

    def encode(self, encoder: wgpu.GPUCommandEncoder, scissor: tuple[int, ...], submerged: bool) -> None:
        for name, copy in self._dry.items():
            textures.copy(encoder, self._gbuffer.textures[name], copy)
        self._draw(encoder, scissor, self._mark)
        if submerged:
            self._draw(encoder, scissor, self._murk, "lit")
        self._draw(encoder, scissor, self._from_below if submerged else self._from_above, *_TARGETS)

    @cached_property
    def _from_above(self) -> Program:
        return self._surface("from_above")

    @cached_property
    def _from_below(self) -> Program:
        return self._surface("from_below")

    @cached_property
    def _murk(self) -> Program:
        return self._gpu.render("water", self._gbuffer.formats("lit"), fragment="murk", depth="always")

    def _surface(self, entry: str) -> Program:
        scene, color, *exact = self._gbuffer.formats(*_TARGETS)
        targets: list[Any] = [scene, {"format": color, "blend": _OVER_BED}, *exact]
        return self._gpu.render("water", targets, fragment=entry, depth="less")

    def _draw(
        self, encoder: wgpu.GPUCommandEncoder, scissor: tuple[int, ...], program: Program, *names: str
    ) -> None:
        mask: dict[str, Any] = {"view": self._mask, "depth_load_op": "load", "depth_store_op": "store"}
        work = encoder.begin_render_pass(
            color_attachments=[textures.attach(self._gbuffer.resources[name]) for name in names],
            depth_stencil_attachment=mask,
        )
        work.set_scissor_rect(*scissor)
        program.use(work).draw(3)
        work.end()
