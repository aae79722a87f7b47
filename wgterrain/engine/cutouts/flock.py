"""The copies of one model in a frame: their records, the lists that name them, and those lists' draws."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from wgterrain.engine.cutouts.cascades import REACHES_M
from wgterrain.engine.cutouts.lattices import Cone
from wgterrain.engine.cutouts.models import VERTEX_LAYOUT, GpuModel, GpuPart
from wgterrain.gpu.context import Context, Program
from wgterrain.gpu.shot import Shot
from wgterrain.gpu.structs import Struct

MOST_COPIES = 2_000_000  # that a frame considers; their records then fit the smallest storage binding

# These follow wgsl/cutouts/instance.wgsl.
_INSTANCE_BYTES = 48
_BATCH = 128
_FLOCK = Struct(
    "Flock",
    z_range_m="vec2f",  # at a scale of 1
    radius_m="f32",
    mesh_reach_m="f32",  # at a scale of 1; further off, a copy is a quad
    cast_reach_m="f32",
    cast_length="f32",  # of the longest shadow that is looked for, in heights
    capacity="u32",
    surface_kind="u32",
)


@dataclass(frozen=True)
class Sight:
    """What one frame asks of every flock."""

    lod: Shot  # the whole picture
    cone: Cone
    focal_px: float  # that sets the detail, which is not always the picture's own
    to_sun: NDArray[np.float64]
    casts: bool


@cache
def _quad_indices(device: wgpu.GPUDevice) -> wgpu.GPUBuffer:
    """An instance of a draw is a batch of quads: software rasterisers pay dearly for each instance."""
    indices = 4 * np.arange(_BATCH)[:, None] + (0, 1, 2, 2, 1, 3)
    return device.create_buffer_with_data(data=indices.astype(np.uint32), usage="INDEX")


class Flock:
    """There is always room for every copy that a frame considers, so none is ever dropped."""

    def __init__(self, gpu: Context, model: GpuModel, quads: str | None, **defines: bool) -> None:
        """`quads` is the shader that draws a copy as one quad, if any does."""
        self.model, self._quads, self._defines = model, quads, defines
        self._meshes = [] if model.shape.is_card else model.parts
        counts = [6 * _BATCH] + [part.index_count for part in self._meshes]
        draws = np.array([(count, 0, 0, 0, 0) * 2 for count in counts], np.uint32)
        self._own: dict[str, Any] = {
            "flock": gpu.uniform(_FLOCK.dtype.itemsize),
            "list_counts": gpu.buffer(16, "STORAGE"),
            "flock_draws": gpu.buffer(draws.tobytes(), "STORAGE|INDIRECT"),
        }
        if model.shape.is_card:
            self._own |= model.parts[0].resources
        self._room = 0, 0
        self._scene: Context | None = None
        self._programs: dict[object, Program] = {}

    def cast_reach_m(self, focal_px: float) -> float:
        """How far from the eye the copies cast shadows."""
        return REACHES_M[-1]

    def prepare(self, gpu: Context, sight: Sight, cells: int) -> bool:
        """Readies a frame in which the shadow maps have that many cells. False if nothing can show."""
        raise NotImplementedError

    def fill(self, work: wgpu.GPUComputePassEncoder) -> None:
        """Writes the instances and the lists."""
        raise NotImplementedError

    def _reserve(self, gpu: Context, copies: int, cells: int, **measures: float) -> None:
        if copies > self._room[0] or cells > self._room[1]:
            capacity = max(copies + copies // 4, self._room[0])
            self._room, self._scene = (capacity, cells), None
            self._own["instances"] = gpu.buffer(capacity * _INSTANCE_BYTES, "STORAGE")
            self._own["candidates"] = gpu.buffer(4 * capacity, "STORAGE")
            self._own["lists"] = gpu.buffer(4 * capacity * (1 + cells), "STORAGE")
        if gpu is not self._scene:
            self._scene, self._programs = gpu, {}
            if self._quads and self._meshes:
                self._own |= self.model.impostor.resources
            self._gpu = gpu.having(**self._own).variant(**self._defines)
        shape = self.model.shape
        contents = _FLOCK.pack(
            z_range_m=shape.z_range_m,
            radius_m=shape.radius_m,
            capacity=self._room[0],
            surface_kind=2 * any(part.is_masked for part in self.model.parts),
            **measures,
        )
        gpu.device.queue.write_buffer(self._own["flock"], 0, contents)
        gpu.device.queue.write_buffer(self._own["list_counts"], 0, bytes(16))

    def _kernel(self, work: wgpu.GPUComputePassEncoder, shader: str, entry: str = "main") -> Any:
        if (shader, entry) not in self._programs:
            self._programs[shader, entry] = self._gpu.compute(f"cutouts/{shader}", entry)
        return self._programs[shader, entry].use(work)

    def settle(self, work: wgpu.GPUComputePassEncoder) -> None:
        self._kernel(work, "draws").dispatch_workgroups(1)

    def draw(self, drawing: wgpu.GPURenderPassEncoder, formats: list[str]) -> None:
        """Into targets of those formats or, with none, into the shadow maps."""
        offset = 0 if formats else 20
        for index, part in enumerate(self._meshes, 1):
            part.bind(self._drawer(index, part, formats).use(drawing))
            drawing.draw_indexed_indirect(self._own["flock_draws"], 40 * index + offset)
        if self._quads:
            self._drawer(0, None, formats).use(drawing)
            drawing.set_index_buffer(_quad_indices(self._gpu.device), "uint32")
            drawing.draw_indexed_indirect(self._own["flock_draws"], offset)

    def _drawer(self, index: int, part: GpuPart | None, formats: list[str]) -> Program:
        key = index, bool(formats)
        if key not in self._programs:
            gpu = self._gpu.having(**part.resources).variant(MASKED=part.is_masked) if part else self._gpu
            self._programs[key] = gpu.variant(CASTING=not formats).render(
                f"cutouts/{'meshes' if part else self._quads}",
                formats,
                vertex="corner",
                depth="greater",
                write_depth=True,
                buffers=[VERTEX_LAYOUT] if part else [],
            )
        return self._programs[key]

    def counts(self) -> dict[str, int]:
        """Waits for the last frame, and says how many copies it drew in each way."""
        words = np.frombuffer(self._gpu.device.queue.read_buffer(self._own["list_counts"]), np.uint32)
        return dict(zip(("meshes", "quads", "casting meshes", "casting quads"), words.tolist(), strict=True))
