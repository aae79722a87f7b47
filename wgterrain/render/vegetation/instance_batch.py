"""The copies of one model in a frame: their records, the lists that name them, and those lists' draws."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import wgpu
from numpy.typing import NDArray

from wgterrain.gpu.commands import Dispatch, Draw, Target
from wgterrain.gpu.device import Buffer, Gpu, Record, Texture
from wgterrain.gpu.lists import create as create_list
from wgterrain.gpu.structs import Struct
from wgterrain.render.bindings import World
from wgterrain.render.gbuffer import GBuffer
from wgterrain.render.kept import Kept
from wgterrain.render.vegetation.lattices import PLOT, Cone
from wgterrain.render.vegetation.models import NEAREST_WINS, VERTEX_LAYOUT, GpuModel
from wgterrain.render.view import View

MOST_COPIES = 2_000_000  # that a frame considers; their lists then fit the smallest storage binding

# These follow wgsl/vegetation/instance.wgsl.
_INSTANCE_TEXELS = 3
_QUADS_A_GROUP = 128
_LISTS = "meshes", "quads", "casting meshes", "casting quads", "mirrored meshes", "mirrored quads"
_RIPPLE_PX = 54  # the most by which ripples move a reflection
_MOST_FORMS = 5  # of one plant at once: its mesh, and four pictures
_BATCH = Struct(
    "InstanceBatch",
    z_range_m="vec2f",  # at a scale of 1
    radius_m="f32",
    mesh_reach_m="f32",  # at a scale of 1; further off, a copy is a quad
    mesh_cast_share="f32",  # of that reach; further off, a quad casts its shadow
    cast_reach_m="f32",
    cast_length="f32",  # of the longest shadow that is looked for, in heights
    capacity="u32",  # of the lists of what is seen
    surface_kind="u32",
    layering="f32",  # the share of its distance between two of a plant's pictures that show together
    mirrored_end="u32",  # of the lists of what the water mirrors
    mirror_reach_m="f32",  # 0 if it mirrors none
    mirror_margin="f32",  # how far ripples move a reflection, a metre away
    over_water_m="f32",  # the eye's height
)


@dataclass(frozen=True)
class Sight:
    """What one frame asks of every batch."""

    lod: View  # the whole picture
    cone: Cone
    focal_px: float  # that sets the detail, which is not always the picture's own
    to_sun: NDArray[np.float64]
    casts: bool
    dissolves: bool  # a plant passes smoothly from one form to the next, at the cost of drawing both
    mesh_error: float  # the most that the ground's mesh can be off, a metre away
    over_water_m: float | None  # the eye's height, where water may mirror what stands by it


@cache
def _quad_indices(device: wgpu.GPUDevice) -> wgpu.GPUBuffer:
    """An instance of a draw is a group of quads: software rasterisers pay dearly for each instance."""
    indices = 4 * np.arange(_QUADS_A_GROUP)[:, None] + (0, 1, 2, 2, 1, 3)
    return device.create_buffer_with_data(data=indices.astype(np.uint32), usage="INDEX")


class Lists(NamedTuple):
    """What a batch keeps on the GPU."""

    batch: Buffer
    list_counts: Buffer
    batch_draws: Buffer
    instances: Texture
    candidates: Buffer
    lists: Buffer
    plots: Buffer


class Surroundings(NamedTuple):
    """What every batch's programs read."""

    world: World
    gbuffer: GBuffer
    culling: "Culling"
    on_mesh: bool  # plants stand on the frame's mesh, and not on the true ground


class Culling(NamedTuple):
    culling: Buffer
    hi_z: Texture  # the ground's farthest depth in each 4 x 4 pixels


class _Drawing(NamedTuple):
    casting: bool
    mirrored: bool
    prop: bool
    geometry: bool
    magnified: bool
    masked: bool | None = None


class InstanceBatch(ABC):
    """There is always room for every copy that a frame considers, so none is ever dropped."""

    is_prop = blends = False

    def __init__(self, gpu: Gpu, model: GpuModel) -> None:
        self._gpu, self.model = gpu, model
        self._meshes = [] if model.shape.is_card else model.parts
        counts = [6 * _QUADS_A_GROUP] + [part.index_count for part in self._meshes]
        draws = np.array([(count, 0, 0, 0, 0) * 3 for count in counts], np.uint32)
        self._fixed = (
            gpu.uniform(_BATCH.size),
            gpu.buffer(4 * len(_LISTS), "STORAGE"),
            gpu.buffer(draws.tobytes(), "STORAGE|INDIRECT"),
        )
        self.capacity = self._cells = self._forms = 0
        self.is_mirrored = False  # in the last frame
        self._keep, self._keep_casting, self._keep_mirrored, self._keep_own = (Kept() for _ in range(4))

    @abstractmethod
    def cast_reach_m(self, focal_px: float) -> float:
        """How far from the eye the copies cast shadows."""

    @abstractmethod
    def prepare(self, sight: Sight, cells: int) -> bool:
        """Readies a frame in which the shadow maps have that many cells. False if nothing can show."""

    @abstractmethod
    def _filling(self, around: Surroundings) -> list[Dispatch]:
        """What writes the instances and the lists."""

    def _quads(self, unblended: bool = False) -> list[tuple[str, Record]]:
        """The shader of each quad that can stand for a copy, and what that shows."""
        return []

    def _mirror(self, sight: Sight, reach_m: float) -> dict[str, float]:
        """The measures by which water mirrors the copies within that reach."""
        self.is_mirrored = sight.over_water_m is not None and reach_m > 0
        return {
            "mirror_reach_m": reach_m * self.is_mirrored,
            "mirror_margin": _RIPPLE_PX / min(sight.lod.focal_px),
            "over_water_m": sight.over_water_m or 0.0,
        }

    def _reserve(self, copies: int, cells: int, dissolves: bool = False, **measures: float) -> None:
        gpu, shape = self._gpu, self.model.shape
        forms = max(_MOST_FORMS if dissolves else 1, self._forms)
        if copies > self.capacity or cells > self._cells or forms > self._forms:
            self.capacity = max(min(copies + copies // 4, MOST_COPIES), self.capacity)
            self._cells, self._forms = cells, forms
            casts = cells + (forms > 1) * min(cells, 3)  # a stand-in's shadow falls in three maps at most
            words = 1, forms + 1 + casts, 1 / PLOT**2
            buffers = (gpu.buffer(4 * math.ceil(self.capacity * each), "STORAGE") for each in words)
            instances = create_list(gpu, self.capacity, _INSTANCE_TEXELS, "rgba32uint")
            self.lists = Lists(*self._fixed, instances, *buffers)
        contents = _BATCH.pack(
            z_range_m=shape.z_range_m,
            radius_m=shape.radius_m,
            capacity=self.capacity * forms,
            mirrored_end=self.capacity * (forms + 1),
            surface_kind=2 * any(part.is_masked for part in self.model.parts),
            **measures,
        )
        gpu.write(self.lists.batch, contents)

    def dispatches(self, around: Surroundings) -> list[Dispatch]:
        return [*self._filling(around), self._keep(self._counting, self.lists)]

    def draws(self, around: Surroundings, target: Target, magnified: bool = False) -> list[Draw]:
        """Into the G-buffer or, for a target with no colours, into the shadow maps."""
        keep = self._keep if target.formats else self._keep_casting
        return keep(self._draws, around.world, self.lists, target, magnified)

    def mirrored_draws(self, mirrored: World, target: Target) -> list[Draw]:
        """For the eye's image in the water."""
        return self._keep_mirrored(self._draws, mirrored, self.lists, target, False, True)

    def unblended_draws(self, world: World, colors: Target, magnified: bool) -> list[Draw]:
        """Of copies that were lit in another colour than their own."""
        return self._keep_own(self._redraws, world, self.lists, colors, magnified) if self.blends else []

    def counts(self) -> dict[str, int]:
        """Waits for the last frame, and says how many copies it drew in each way."""
        words = np.frombuffer(self._gpu.queue.read_buffer(self._fixed[1]), np.uint32)
        return dict(zip(_LISTS, words.tolist(), strict=True))

    def _counting(self, lists: Lists) -> Dispatch:
        return Dispatch(self._gpu.compute("vegetation/draws", lists))

    def _redraws(self, world: World, lists: Lists, target: Target, magnified: bool) -> list[Draw]:
        ((shader, shown),) = self._quads(unblended=True)
        drawing = _Drawing(casting=False, mirrored=False, prop=False, geometry=False, magnified=magnified)
        reads = world.eye, world.ground, world.shadows, lists, shown, drawing
        program = self._gpu.render(shader, *reads, target=target, vertex="corner", depth="greater-equal")
        return [Draw(program, indirect=lists.batch_draws, indices=_quad_indices(self._gpu.device))]

    def _draws(
        self, world: World, lists: Lists, target: Target, magnified: bool, mirrored: bool = False
    ) -> list[Draw]:
        casting, geometry, draws = not target.formats, len(target.formats) > 3, []
        reads = world.eye, world.ground, world.shadows, lists
        indirect, offset = partial(Draw, indirect=lists.batch_draws), 20 * casting + 40 * mirrored
        for index, part in enumerate(self._meshes, 1):
            own = part.finish, _Drawing(casting, mirrored, self.is_prop, geometry, magnified, part.is_masked)
            meshes = self._gpu.render(
                "vegetation/meshes", *reads, *own, target=target, **NEAREST_WINS, buffers=[VERTEX_LAYOUT]
            )
            draws.append(
                indirect(meshes, vertices=part.vertices, indices=part.indices, offset=60 * index + offset)
            )
        for shader, shown in self._quads():
            flat = self._gpu.render(
                shader,
                *reads,
                shown,
                _Drawing(casting, mirrored, self.is_prop, geometry, magnified),
                target=target,
                **NEAREST_WINS,
            )
            draws.append(indirect(flat, indices=_quad_indices(self._gpu.device), offset=offset))
        return draws
