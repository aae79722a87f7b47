"""The buffers that hold a frame's ground mesh, and what is read back from them."""

import math
from dataclasses import dataclass

import numpy as np
import wgpu
from numpy.typing import NDArray

from wgterrain.engine.layout import Layout
from wgterrain.gpu import textures
from wgterrain.gpu.context import Context
from wgterrain.gpu.structs import SELECTION, VIEW
from wgterrain.gpu.timeline import Timeline
from wgterrain.passes.ground import NO_DRAWS, Triangles
from wgterrain.passes.select import NODE_BYTES, Detail, Select

FIRST_POOL = 1 << 19  # triangles
_MOST_NODES = 65_535 * 64  # that one dispatch can reach
# Priorities take ground that may reach the eye's plane to be a micrometre away. That orders them, but a
# figure this large bounds nothing.
_UNBOUNDED_PX = 1e5


@dataclass(frozen=True)
class Outcome:
    triangles: int
    drawn: int
    pixel_error: float
    crowded: bool  # the pool, and no budget, made the mesh coarser
    broken: bool  # the pool could not hold even the outline and the voids


class MeshPool:
    """Has room for `size` triangles, or for as many as the terrain and the adapter allow."""

    def __init__(self, gpu: Context, layout: Layout, size: int) -> None:
        binding = gpu.capabilities.max_binding_bytes
        most_nodes = min(binding // NODE_BYTES, _MOST_NODES)
        ample = 4 * (layout.last[0] + 32) * (layout.last[1] + 32)
        largest = min(binding // 12, 4 * most_nodes, ample)
        self.size, self.is_largest = min(size, largest), size >= largest
        self.gpu = gpu.having(
            lod_view=gpu.uniform(VIEW.dtype.itemsize),
            nodes=gpu.buffer(min(self.size // 2, most_nodes) * NODE_BYTES, "STORAGE"),
            selection=gpu.buffer(SELECTION.dtype.itemsize, "STORAGE"),
            node_dispatch=gpu.buffer(np.array([0, 1, 1], np.uint32).tobytes(), "STORAGE|INDIRECT"),
            indices=gpu.buffer(12 * self.size, "STORAGE|INDEX"),
            draws=gpu.buffer(NO_DRAWS, "STORAGE|INDIRECT"),
        )
        self.select = Select(self.gpu, layout.root_side, self.size, self.is_largest and largest < ample)
        self.gpu = self.gpu.having(lod=self.select.lod)

    def encode_report(self, encoder: wgpu.GPUCommandEncoder) -> wgpu.GPUBuffer:
        """A buffer for `outcome`."""
        selection, draws = self.gpu.resources["selection"], self.gpu.resources["draws"]
        report = self.gpu.device.create_buffer(size=selection.size + draws.size, usage="MAP_READ|COPY_DST")
        encoder.copy_buffer_to_buffer(selection, 0, report, 0, selection.size)
        encoder.copy_buffer_to_buffer(draws, 0, report, selection.size, draws.size)
        return report

    def outcome(self, report: wgpu.GPUBuffer, detail: Detail) -> Outcome:
        with textures.mapped(report) as data:
            found = np.frombuffer(data, SELECTION.dtype, 1)[0]
            triangles, cut = int(found["triangles"]), int(found["cut_rank"])
            out_of_nodes, worst = int(found["out_of_nodes"]), float(found["worst_ratio"])
            drawn = int(np.frombuffer(data, "<u4", offset=SELECTION.dtype.itemsize)[::5].sum()) // 3
        broken = triangles > self.size or out_of_nodes > 1
        crowded = broken or out_of_nodes > 0 or (cut > 0 and (detail.budget or self.size + 1) > self.size)
        bound = max(worst, detail.ratio_of(cut)) * detail.pixel_error
        if cut and bound > _UNBOUNDED_PX:
            bound = math.inf
        return Outcome(triangles, drawn, bound, crowded, broken)

    def read(self) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """The selected triangles' corners, as samples `(n, 3, 2)` and as drawn heights `(n, 3)`."""
        queue, resources = self.gpu.device.queue, self.gpu.resources
        queue.write_buffer(resources["draws"], 0, NO_DRAWS)
        timeline = Timeline(self.gpu.device)
        work = timeline.encoder.begin_compute_pass()
        Triangles(self.gpu).encode(work)
        work.end()
        timeline.submit()

        def words(name: str, count: int) -> NDArray[np.uint32]:
            return np.frombuffer(queue.read_buffer(resources[name], 0, 4 * max(count, 1)), np.uint32)[:count]

        node, vertex = np.divmod(
            words("indices", int(words("draws", 1)[0])).astype(np.int64).reshape(-1, 3), 16
        )
        nodes = words("nodes", 16 * (int(node.max(initial=0)) + 1)).reshape(-1, 16)  # see wgsl/lib/node.wgsl
        centres = np.ascontiguousarray(nodes[:, :1]).view(np.uint16).astype(np.int64)[node] + 1
        offsets = np.stack([vertex % 3, vertex // 3], -1) - 1
        return centres + offsets * (centres & -centres), nodes.view(np.float32)[node, 7 + vertex]
