"""The props that share one mesh."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wgterrain.errors import InputError
from wgterrain.gpu.commands import Dispatch
from wgterrain.gpu.device import Buffer, Gpu
from wgterrain.heightfield import queries
from wgterrain.heightfield.field import HeightField
from wgterrain.render.vegetation.cascades import REACHES_M
from wgterrain.render.vegetation.instance_batch import InstanceBatch, Lists, Sight, Surroundings
from wgterrain.render.vegetation.models import GpuModel
from wgterrain.scene.cutouts import Prop, name_of

# As `Placed` in wgsl/vegetation/props.wgsl.
_PLACED = np.dtype(
    [
        ("sample", "<i4", 2),
        ("rest_m", "<f4", 2),
        ("z", "<f4"),
        ("scale", "<f4"),
        ("heading", "<f4"),
        ("label", "<u4"),
    ]
)


class _Placed(NamedTuple):
    placed: Buffer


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
        self._props, self._numbers = props, numbers
        self._positions = np.array([(*prop.position, np.nan)[:3] for prop in props])
        self._placed = np.zeros(len(props), _PLACED)
        self._placed["scale"] = [prop.scale for prop in props]
        self._placed["heading"] = np.radians([(prop.heading + 180) % 360 - 180 for prop in props])
        self._placed["label"] = labels
        self._record = _Placed(gpu.buffer(self._placed.nbytes, "STORAGE"))
        low, high = model.shape.z_range_m
        self._size_m = max(high - low, 2 * model.shape.radius_m) * float(self._placed["scale"].max())

    def settle_on(self, field: HeightField) -> None:
        xy, z = self._positions[:, :2], self._positions[:, 2].copy()
        stands = np.isnan(z)
        z[stands] = queries.height_at(field, *xy[stands].T)
        if np.isnan(z).any():
            index = int(np.isnan(z).argmax())
            (x, y), (width, depth) = xy[index], field.extent_m
            where = f"the terrain, which spans x 0 to {width:g} and y 0 to {depth:g}"
            cause = "over a void or a hole" if 0 <= x <= width and 0 <= y <= depth else f"outside {where}"
            raise InputError(
                f"prop {self._numbers[index]} ({name_of(self._props[index])}): position [{x:g}, {y:g}] "
                f"is off the ground, {cause}; move it, or give [x, y, z]"
            )
        samples = np.clip(np.round(xy / field.cell_size), 0, field.cells)
        self._placed["sample"], self._placed["rest_m"] = samples, xy - samples * field.cell_size
        self._placed["z"] = z
        self._gpu.write(self._record.placed, self._placed.tobytes())

    def cast_reach_m(self, focal_px: float) -> float:
        wanted_m = max(self._size_m * focal_px / 8, REACHES_M[2])
        return next((reach for reach in REACHES_M if reach >= wanted_m), REACHES_M[-1])

    def prepare(self, sight: Sight, cells: int) -> bool:
        cast_reach_m = self.cast_reach_m(sight.focal_px) * sight.casts
        self._reserve(len(self._placed), cells, mesh_reach_m=1e20, cast_reach_m=cast_reach_m, cast_length=1e6)
        self._gpu.write(self.lists.list_counts, bytes(16))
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
