"""Draws the selected triangles' depth, near to far, leaving out those that nearer ones hide."""

import numpy as np
import wgpu

from wgterrain.gpu.context import Context, Program
from wgterrain.gpu.gbuffer import GBuffer
from wgterrain.gpu.structs import Struct
from wgterrain.gpu.timeline import Timeline

_BAND = Struct("Band", index="u32")
BANDS = 3
NO_DRAWS = np.array([(0, 1, 0, 0, 0)] * BANDS, np.uint32).tobytes()


class Triangles:
    """Turns the nodes into `indices` and one of the indirect `draws`: a band's visible triangles, or all."""

    def __init__(self, gpu: Context, band: int | None = None) -> None:
        self._dispatch = gpu.resources["node_dispatch"]
        gpu = gpu.having(band=gpu.uniform(_BAND.pack(index=band or 0))).variant(CULL=band is not None)
        self._program = gpu.compute("triangles")

    def encode(self, work: wgpu.GPUComputePassEncoder) -> None:
        self._program.use(work).dispatch_workgroups_indirect(self._dispatch, 0)


class Ground:
    """Starts a frame's G-buffer. `farthest_drawn` is left as it was before the last band."""

    def __init__(self, gpu: Context, gbuffer: GBuffer, occlusion: bool) -> None:
        self._gpu, self._gbuffer = gpu, gbuffer
        self._indices, self._draws = gpu.resources["indices"], gpu.resources["draws"]
        self._bands = [Triangles(gpu, band) for band in range(BANDS)] if occlusion else [Triangles(gpu)]
        self._farthest = gpu.compute("farthest")
        self._programs: dict[str, Program] = {}

    def encode(self, timeline: Timeline, tops_only: bool) -> None:
        """`tops_only` says that the ground's underside cannot be seen."""
        culled = "back" if tops_only else "none"
        if culled not in self._programs:
            formats = self._gbuffer.formats("g_depth")
            self._programs[culled] = self._gpu.render(
                "ground", formats, vertex="corner", depth="greater", write_depth=True, cull_mode=culled
            )
        width, height = self._gbuffer.size
        for band, triangles in enumerate(self._bands):
            work = timeline.stage("cull").begin_compute_pass()
            if band:
                self._farthest.use(work).dispatch_workgroups(-(-width // 128), -(-height // 16))
            triangles.encode(work)
            work.end()
            drawing = self._gbuffer.begin(
                timeline.stage("ground"), "g_depth", clear=not band, clear_z=not band
            )
            self._programs[culled].use(drawing).set_index_buffer(self._indices, "uint32")
            drawing.draw_indexed_indirect(self._draws, 20 * band)
            drawing.end()
