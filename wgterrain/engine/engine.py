"""Brings the GPU up to date with a scene, rebuilding only what has changed, and encodes its frames."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import wgpu

from wgterrain.engine.canvas import Canvas
from wgterrain.engine.ground import GpuGround
from wgterrain.engine.light import GpuLight
from wgterrain.engine.material import GpuMaterial
from wgterrain.engine.mesh_pool import FIRST_POOL, MeshPool, Outcome
from wgterrain.engine.paging import pager
from wgterrain.engine.settings import Settings
from wgterrain.errors import InputError
from wgterrain.gpu.context import Context
from wgterrain.gpu.shot import Shot
from wgterrain.gpu.structs import VIEW
from wgterrain.gpu.timeline import Timeline
from wgterrain.passes.select import Detail
from wgterrain.render.materials.assets.loading import load_covering
from wgterrain.scene.scene import Scene

if TYPE_CHECKING:
    from wgterrain.engine.cutouts.system import Cutouts

log = logging.getLogger(__name__)

Part = TypeVar("Part")


@dataclass(frozen=True)
class Drawing:
    """A frame whose commands are encoded. Its canvas is drawn over by the next frame of the same size."""

    canvas: Canvas
    pool: MeshPool
    detail: Detail
    report: wgpu.GPUBuffer


class Engine:
    """`scene`, its parts and `settings` may be replaced between frames.

    A frame is `update`, `draw`, the timeline's `submit` and, once it is done, `outcome`.
    """

    def __init__(self, adapter: wgpu.GPUAdapter, scene: Scene, settings: Settings, wait: bool = True) -> None:
        """Without `wait`, a frame draws coarser ground while its patches are `loading`."""
        self.adapter, self.scene, self.settings, self._wait = adapter, scene, settings, wait
        self._kept: dict[str, tuple[object, Any]] = {}
        self.cutouts: Cutouts | None = None
        self._pool_size = FIRST_POOL
        self._noticed: set[str] = set()
        timeline = Timeline(Context.open(adapter, settings.tier).device)
        self.update(timeline)
        timeline.submit()

    def _keep(self, name: str, sources: object, make: Callable[[], Part]) -> Part:
        """The part that was made from the same sources, or a new one."""
        is_kept = name in self._kept and self._kept[name][0] == sources
        part: Part = self._kept[name][1] if is_kept else make()
        self._kept[name] = sources, part
        return part

    def update(self, timeline: Timeline) -> None:
        """Whatever a bad scene raises, it raises before it adds to the timeline."""
        scene, settings, keep = self.scene, self.settings, self._keep
        terrain = scene.terrain
        self.gpu = gpu = keep("gpu", settings.tier, lambda: Context.open(self.adapter, settings.tier))
        self.cover = keep("cover", (scene.material, terrain), lambda: load_covering(scene.material, terrain))
        room = settings.pool_bytes
        self.ground = keep("ground", (terrain, room), lambda: GpuGround(gpu, terrain, room))
        lightmaps = 2 if self.ground.patches else 1
        self.material = keep(
            "material",
            (self.cover, gpu, self.ground),
            lambda: GpuMaterial(gpu, self.cover, terrain, lightmaps, room),
        )
        self._paged: list[pager.Patches] = [p for p in (self.ground.patches, self.material.patches) if p]
        self.light = keep("light", None, lambda: GpuLight(gpu.having(view=gpu.uniform(VIEW.dtype.itemsize))))
        self.light.update(scene)
        self.cutouts = keep("cutouts", (scene.vegetation, scene.props, self.cover), self._load_cutouts)
        if self.cutouts:
            self.cutouts.update(scene, self.ground.layout.level)
        self.ground.update(timeline, scene.sun, self.material.holes)

    def _load_cutouts(self) -> "Cutouts | None":
        if not (self.scene.vegetation or self.scene.props):
            return None
        from wgterrain.engine.cutouts.system import Cutouts

        return Cutouts(self.gpu, self.scene, self.cover, self.material.names, self.cutouts)

    @property
    def pool(self) -> MeshPool:
        ground = self.ground
        return self._keep(
            "pool", (ground, self._pool_size), lambda: MeshPool(ground.gpu, ground.layout, self._pool_size)
        )

    @property
    def legend(self) -> dict[int, str]:
        water = ["water"] if self.scene.water else []
        cutouts = self.cutouts.legend if self.cutouts else {}
        return {0: "sky", **dict(enumerate([*self.material.names, *water], 1)), **cutouts}

    @property
    def loading(self) -> bool:
        return any(patches.pool.loading for patches in self._paged)

    def pool_share(self, shot: Shot, lod: Shot, part: Shot | None) -> float:
        """How much of the pool the patches of such a `draw` would fill, at their full sharpness."""
        return (
            pager.fit(self._paged, (shot, lod, part or lod), self.settings.detail, [0])[2]
            if self._paged
            else 0
        )

    def select(
        self, timeline: Timeline, shot: Shot, part: Shot | None = None, picture: Shot | None = None
    ) -> float:
        """Chooses the mesh for `shot`, or just so much of that mesh as `part` sees.

        Returns the levels by which the maps of `picture` are coarser than its pixels, to fit the pool.
        """
        pool, bias = self.pool, 0.0
        if self._paged:
            bias = pager.show(self._paged, (picture or shot, shot, part or shot), self.settings, self._wait)
        self.gpu.device.queue.write_buffer(pool.gpu.resources["lod_view"], 0, shot.pack(self.scene.terrain))
        pool.select.encode(timeline.stage("select"), shot, part or shot, self.settings.detail)
        return bias

    def draw(
        self, timeline: Timeline, shot: Shot, lod: Shot | None = None, part: Shot | None = None
    ) -> Drawing:
        """Draws `shot` with the mesh for `lod`, which is the same unless given. One to a submission."""
        scene, settings, pool, material = self.scene, self.settings, self.pool, self.material
        if self.cutouts and self.cutouts.stands_on_mesh(settings):
            part = None  # a plant may reach into this tile from the mesh of another
        bias = self.select(timeline, lod or shot, part, shot)
        sources = (
            shot.size,
            self.ground.gpu,
            pool,
            material,
            settings.antialias,
            settings.occlusion,
            settings.view,
            scene.water is None,
            self.cutouts and self.cutouts.face(lod or shot, settings),
        )
        canvas = self._keep(
            "canvas",
            sources,
            lambda: Canvas(
                self.light.gpu | pool.gpu | self.ground.gpu | material.gpu,
                shot.size,
                scene,
                material,
                settings,
                self.cutouts,
            ),
        )
        self.gpu.device.queue.write_buffer(
            self.light.gpu.resources["view"],
            0,
            shot.pack(scene.terrain, bias, self.light.horizon_dip(shot.eye)),
        )
        material.follow(shot.eye, scene.water)
        if canvas.water and scene.water:
            canvas.water.follow(shot, lod or shot, self.ground, scene.water.level)
        is_exact = not (settings.budget or self.loading) and (lod or shot).eye == shot.eye
        is_closed = is_exact and not canvas.gpu.defines.get("HOLES") and self.ground.is_closed_under(shot.eye)
        canvas.encode(timeline, shot, tops_only=is_closed)
        return Drawing(canvas, pool, settings.detail, pool.encode_report(timeline.encoder))

    def outcome(self, pool: MeshPool, detail: Detail, report: wgpu.GPUBuffer) -> Outcome | None:
        """Waits for a submitted selection. None says that the pool has grown: select again."""
        outcome = pool.outcome(report, detail)
        if outcome.crowded and not pool.is_largest:
            self._pool_size = max(self._pool_size, 4 * pool.size)
            return None
        if outcome.broken:
            raise InputError(
                f"the terrain's voids have rims too long for this adapter's {pool.size:,} triangles; "
                'close them with voids = "fill"'
            )
        if outcome.crowded:
            self._notice(
                f"the view wants more than the pool's {pool.size:,} triangles, so the ground is coarser "
                "than asked; stats.pixel_error gives the bound reached"
            )
        elif detail.budget and outcome.triangles > detail.budget:
            self._notice(
                f"the budget of {detail.budget:,} is exceeded: the terrain's outline and voids need more"
            )
        return outcome

    def _notice(self, text: str) -> None:
        if text not in self._noticed:
            self._noticed.add(text)
            log.warning("%s", text)
