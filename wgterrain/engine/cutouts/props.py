"""The props that share one mesh."""

from collections.abc import Sequence

import numpy as np
import wgpu

from wgterrain.engine.cutouts.cascades import REACHES_M
from wgterrain.engine.cutouts.flock import Flock, Sight
from wgterrain.engine.cutouts.models import GpuModel
from wgterrain.errors import InputError
from wgterrain.gpu.context import Context
from wgterrain.render.vegetation.shapes import name_of
from wgterrain.scene.scene import Prop
from wgterrain.scene.terrain import Terrain

# As `Placed` in wgsl/cutouts/props.wgsl.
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


class Props(Flock):
    """`numbers` count the scene's props from 1."""

    def __init__(
        self,
        gpu: Context,
        model: GpuModel,
        props: Sequence[Prop],
        numbers: Sequence[int],
        labels: Sequence[int],
    ) -> None:
        super().__init__(gpu, model, None, PROP=True)
        self._queue, self._props, self._numbers = gpu.device.queue, props, numbers
        self._positions = np.array([(*prop.position, np.nan)[:3] for prop in props])
        self._placed = np.zeros(len(props), _PLACED)
        self._placed["scale"] = [prop.scale for prop in props]
        self._placed["heading"] = np.radians([(prop.heading + 180) % 360 - 180 for prop in props])
        self._placed["label"] = labels
        self._own["placed"] = gpu.buffer(self._placed.nbytes, "STORAGE")
        low, high = model.shape.z_range_m
        self._size_m = max(high - low, 2 * model.shape.radius_m) * float(self._placed["scale"].max())

    def settle_on(self, terrain: Terrain) -> None:
        xy, z = self._positions[:, :2], self._positions[:, 2].copy()
        stands = np.isnan(z)
        z[stands] = terrain.height_at(*xy[stands].T)
        last = np.array(terrain.shape[::-1]) - 1
        if np.isnan(z).any():
            index = int(np.isnan(z).argmax())
            (x, y), (width, depth) = xy[index], last * terrain.cell_size
            where = f"the terrain, which spans x 0 to {width:g} and y 0 to {depth:g}"
            cause = "over a void or a hole" if 0 <= x <= width and 0 <= y <= depth else f"outside {where}"
            raise InputError(
                f"prop {self._numbers[index]} ({name_of(self._props[index])}): position [{x:g}, {y:g}] "
                f"is off the ground, {cause}; move it, or give [x, y, z]"
            )
        samples = np.clip(np.round(xy / terrain.cell_size), 0, last)
        self._placed["sample"], self._placed["rest_m"] = samples, xy - samples * terrain.cell_size
        self._placed["z"] = z
        self._queue.write_buffer(self._own["placed"], 0, self._placed.tobytes())

    def cast_reach_m(self, focal_px: float) -> float:
        wanted_m = max(self._size_m * focal_px / 8, REACHES_M[2])
        return next((reach for reach in REACHES_M if reach >= wanted_m), REACHES_M[-1])

    def prepare(self, gpu: Context, sight: Sight, cells: int) -> bool:
        cast_reach_m = self.cast_reach_m(sight.focal_px) * sight.casts
        self._reserve(
            gpu, len(self._placed), cells, mesh_reach_m=1e20, cast_reach_m=cast_reach_m, cast_length=1e6
        )
        return True

    def fill(self, work: wgpu.GPUComputePassEncoder) -> None:
        self._kernel(work, "props").dispatch_workgroups(-(-len(self._placed) // 64))
