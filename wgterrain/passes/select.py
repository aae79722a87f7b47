"""Chooses a frame's ground triangles on the GPU: a walk down the diamonds, then the budget's cut."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import wgpu

from wgterrain.gpu.context import Context, Program
from wgterrain.gpu.shot import Shot
from wgterrain.gpu.structs import Struct

_LOD = Struct(
    "Lod",
    planes="array<vec4f, 4>",
    pixels_per_slope="f32",
    corner_cosine="f32",
    per_pixel_error="f32",
    per_max_error="f32",
    morph_ratio="f32",
    morphed_rank="u32",
    budget="i32",
    node_room="u32",
)
_WALK = Struct("Walk", depth="u32")

# These follow wgsl/lib/node.wgsl and wgsl/shared/tally.wgsl.
NODE_BYTES = 64
_TOP_RANK = 0xFFF0
_TALLY_BYTES = 4 * (6 + 20 + 192 + 4097)

# Nine halvings of the 4096 bins of ranks, which is to 9% in the error, and a last walk at what they found.
_FINEST_SEARCH_BINS = 8
_RETRIES = 10


@dataclass(frozen=True)
class Detail:
    """How closely the mesh follows the ground."""

    pixel_error: float = 1.0
    max_error: float | None = None  # metres
    budget: int | None = None  # triangles

    @property
    def per_max_error(self) -> float:
        return 0.0 if self.max_error is None else 1 / max(self.max_error, 1e-9)

    @property
    def morphed_rank(self) -> int:
        """At which a morph is complete. Morphing early costs triangles, so a small step gets a short one."""
        return round(64 * min(max(self.pixel_error, 1), 4))

    @property
    def morph_ratio(self) -> float:
        """A diamond starts to split when its error is the error allowed, over this."""
        return 1 + self.morphed_rank / 1024

    def ratio_of(self, rank: int) -> float:
        """The largest error, over the error allowed, of a diamond of that rank."""
        if rank >= _TOP_RANK:
            return math.inf
        return (
            float(np.uint32(0x3F800000 + (rank << 13)).view(np.float32)) / self.morph_ratio if rank else 0.0
        )


class Select:
    """Fills `nodes`, `selection` and `node_dispatch` for the camera in `lod_view`, and empties `draws`.

    `may_fill` says that a view may want more than the pool holds, and that there is no larger one.
    """

    def __init__(self, gpu: Context, root_half_side: int, pool: int, may_fill: bool) -> None:
        self._queue, self._pool, self._may_fill = gpu.device.queue, pool, may_fill
        self._node_room = gpu.resources["nodes"].size // NODE_BYTES
        self.lod = gpu.uniform(_LOD.dtype.itemsize)
        self._tally = gpu.buffer(_TALLY_BYTES, "STORAGE")
        gpu = gpu.having(lod=self.lod, tally=self._tally)

        # A dispatch cannot write the buffer that sizes it, so two take turns. Depth d is at 12 d bytes.
        depths = root_half_side.bit_length()
        no_work = np.array([(1, 1, 1)] + [(0, 1, 1)] * depths, np.uint32).tobytes()
        self._dispatches = [gpu.buffer(no_work, "STORAGE|INDIRECT") for _ in range(2)]
        self._walks = [
            gpu.having(
                walk=gpu.uniform(_WALK.pack(depth=depth)), next_dispatch=self._dispatches[1 - depth % 2]
            ).compute("select")
            for depth in range(depths)
        ]
        self._gpu = gpu.having(even_dispatches=self._dispatches[0], odd_dispatches=self._dispatches[1])
        self._settle = self._gpu.compute("budget", "settle")

    def encode(self, encoder: wgpu.GPUCommandEncoder, shot: Shot, part: Shot, detail: Detail) -> None:
        """Culls to `part`."""
        planes = np.zeros((4, 4))
        planes[:, :3] = part.planes
        lod = _LOD.pack(
            planes=planes,
            pixels_per_slope=shot.pixels_per_slope,
            corner_cosine=shot.corner_cosine,
            per_pixel_error=1 / max(detail.pixel_error, 1e-9),
            per_max_error=detail.per_max_error,
            morph_ratio=detail.morph_ratio,
            morphed_rank=detail.morphed_rank,
            budget=min(detail.budget or self._pool, self._pool),
            node_room=self._node_room,
        )
        self._queue.write_buffer(self.lod, 0, lod)
        encoder.clear_buffer(self._tally)

        work = encoder.begin_compute_pass()
        self._walk(work, prune=detail.budget is not None)
        for _ in range(_RETRIES * self._may_fill):
            self._retry.use(work).dispatch_workgroups(1)
            self._walk(work, prune=False)
        self._settle.use(work).dispatch_workgroups(1)
        work.end()

    def _walk(self, work: wgpu.GPUComputePassEncoder, prune: bool) -> None:
        work.set_pipeline(self._walks[0].pipeline)
        for depth, walk in enumerate(self._walks):
            if prune and depth > 5:
                self._pruner.use(work).dispatch_workgroups(1)
                work.set_pipeline(walk.pipeline)
            work.set_bind_group(0, walk.group)
            work.dispatch_workgroups_indirect(self._dispatches[depth % 2], 12 * depth)

    @cached_property
    def _pruner(self) -> Program:
        return self._gpu.compute("budget", "prune")

    @cached_property
    def _retry(self) -> Program:
        return self._gpu.variant(FINEST_SEARCH_BINS=_FINEST_SEARCH_BINS).compute("budget", "retry")
