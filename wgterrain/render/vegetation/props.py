"""The props that share one mesh."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wgterrain.errors import InputError
from wgterrain.gpu.commands import Dispatch
from wgterrain.gpu.device import Buffer, Gpu
from wgterrain.heightfield.field import HeightField
from wgterrain.render.vegetation.cascades import REACHES_M
from wgterrain.render.vegetation.instance_batch import InstanceBatch, Lists, Sight, Surroundings
from wgterrain.render.vegetation.models import GpuModel
from wgterrain.scene.cutouts import Prop, name_of
from wgterrain.scene.stance import feet_of, poses_of, tilts_of

# As `Placed` in wgsl/vegetation/props.wgsl.
_PLACED = np.dtype(
    [
        ("sample", "<i4", 2),
        ("rest_m", "<f4", 2),
        ("z", "<f4"),
        ("scale", "<f4"),
        ("heading", "<f4"),
        ("label", "<u4"),
        ("tilt", "<i2", 4),
        ("number", "<u4"),
        ("padding", "<u4"),
    ]
)


class _Placed(NamedTuple):
    placed: Buffer
    dissolves: bool = False


class Props(InstanceBatch):
    """`numbers` count the scene's props from 1."""

    is_prop = True

    def __init__(
        self,
        gpu: Gpu,
        model: GpuModel,
        props: Sequence[Prop],
        numbers: Sequence[int],
        labels: Sequence[int],
    ) -> None:
        super().__init__(gpu, model)
        self._props, self.numbers, self._poses = list(props), numbers, poses_of(props)
        self._placed = np.zeros(len(props), _PLACED)
        self._placed["label"], self._placed["number"] = labels, numbers
        self._record = _Placed(gpu.buffer(self._placed.nbytes, "STORAGE"))
        self._moved: set[int] | None = None  # None for all of them
        self._ground: object = None

    def move(self, index: int, prop: Prop) -> None:
        self._props[index], self._poses[index] = prop, poses_of([prop])[0]
        if self._moved is not None:
            self._moved.add(index)

    def settle_on(self, field: HeightField) -> None:
        """Places those that have moved or, on ground that has changed, all."""
        if self._moved is None or field.state != self._ground:
            chosen = np.arange(len(self._poses))
        elif not len(chosen := np.array(sorted(self._moved), int)):
            return
        poses, placed = self._poses[chosen], self._placed[chosen]
        xy, z = poses[:, :2], feet_of(field, poses)[:, 2]
        if np.isnan(z).any():
            index = int(chosen[np.isnan(z).argmax()])
            (x, y), (width, depth) = self._poses[index, :2], field.extent_m
            where = f"the terrain, which spans x 0 to {width:g} and y 0 to {depth:g}"
            cause = "over a void or a hole" if 0 <= x <= width and 0 <= y <= depth else f"outside {where}"
            raise InputError(
                f"prop {self.numbers[index]} ({name_of(self._props[index])}): position [{x:g}, {y:g}] "
                f"is off the ground, {cause}; move it, or give [x, y, z]"
            )
        samples = np.clip(np.round(xy / field.cell_size), 0, field.cells)
        placed["sample"], placed["rest_m"], placed["z"] = samples, xy - samples * field.cell_size, z
        placed["scale"], placed["heading"] = poses[:, 7], np.radians((poses[:, 3] + 180) % 360 - 180)
        placed["tilt"] = np.rint(32767 * tilts_of(field, poses))
        self._placed[chosen] = placed
        changed = self._placed[chosen[0] : chosen[-1] + 1].tobytes()
        self._gpu.queue.write_buffer(self._record.placed, int(chosen[0]) * _PLACED.itemsize, changed)
        shape = self.model.shape
        self._size_m = float(max(np.ptp(shape.z_range_m), 2 * shape.radius_m) * self._placed["scale"].max())
        self._moved, self._ground = set(), field.state

    def cast_reach_m(self, focal_px: float) -> float:
        wanted_m = max(self._size_m * focal_px / 8, REACHES_M[2])
        return next((reach for reach in REACHES_M if reach >= wanted_m), REACHES_M[-1])

    def prepare(self, sight: Sight, cells: int) -> bool:
        cast_reach_m = self.cast_reach_m(sight.focal_px) * sight.casts
        mirror = self._mirror(sight, max(self._size_m * sight.focal_px / 3, REACHES_M[2]))
        self._reserve(
            len(self._placed),
            cells,
            dissolves=False,
            mesh_reach_m=1e20,
            cast_reach_m=cast_reach_m,
            cast_length=1e6,
            mesh_cast_share=1,
            **mirror,
        )
        self._gpu.write(self.lists.list_counts, bytes(self.lists.list_counts.size))
        return True

    def _filling(self, around: Surroundings) -> list[Dispatch]:
        return self._keep(self._culling, around, self.lists)

    def _culling(self, around: Surroundings, lists: Lists) -> list[Dispatch]:
        world = around.world
        reads = world.eye, world.ground.heights.placing, world.shadows, around.gbuffer, around.culling
        return [
            Dispatch(
                self._gpu.compute("vegetation/props", *reads, lists, self._record),
                -(-len(self._placed) // 64),
            )
        ]
