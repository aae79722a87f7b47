"""The one driver of a frame, for stills, the window, batches and the benchmark."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

import wgpu

from wgterrain.errors import InputError
from wgterrain.gpu.commands import Commands
from wgterrain.gpu.device import Gpu, Texture
from wgterrain.gpu.readback import Readback
from wgterrain.render import arrays
from wgterrain.render.bindings import CastShadows, Eye
from wgterrain.render.detail import Detail
from wgterrain.render.frame import Stats
from wgterrain.render.frame_pass import Moment
from wgterrain.render.gpu_scene import bring_up_to_date
from wgterrain.render.kept import Kept
from wgterrain.render.paging import pager
from wgterrain.render.passes import FramePasses
from wgterrain.render.settings import DATA_VIEWS, Settings
from wgterrain.render.terrain.mesh_pool import FIRST_POOL, MeshPool
from wgterrain.render.view import VIEW, View
from wgterrain.scene.scene import Scene

if TYPE_CHECKING:
    from wgterrain.render.figure.annotations import Projection, Sprite

log = logging.getLogger(__name__)


class Drawing(NamedTuple):
    """A frame that has been submitted. The next one of the same size draws over its `picture`."""

    view: View
    picture: Texture | None
    commands: Commands
    readback: Readback
    pool: MeshPool
    detail: Detail
    tier: int | str
    material_passes: int
    read: tuple[str, ...]


def _keeps_by_kind(*features: object) -> dict[object, Kept]:
    """Made again, and so emptied, when a feature is."""
    return defaultdict(Kept)


class Driver:
    """A frame is `draw`, and then `finish`. `scene`, its parts and `settings` may be replaced in between.

    `parts` is the scene as the GPU last had it. `commands` makes each frame's; one of timing.py times them.
    """

    def __init__(self, adapter: wgpu.GPUAdapter, scene: Scene, settings: Settings, wait: bool = True) -> None:
        """Without `wait`, a frame draws coarser ground while its pages are loading."""
        self.gpu, self.scene, self.settings, self._wait = Gpu(adapter), scene, settings, wait
        self.commands: Callable[[wgpu.GPUDevice], Commands] = Commands
        self.is_hurried = False  # the light of an edit may then wait for a later frame
        self._eye = Eye(self.gpu.uniform(VIEW.size))
        self._keep, self._is_sound = Kept(), True
        self._pool_size = FIRST_POOL
        self._readbacks: list[Readback] = []  # that no frame is using
        self._noticed: set[str] = set()
        self.update()

    def update(self) -> None:
        """Brings `parts` up to date, as every frame does."""
        with self._changing():
            self._update()

    @property
    def pool(self) -> MeshPool:
        return self._keep(MeshPool, self.gpu, self.parts.store, self._pool_size, self._eye.orthographic)

    @property
    def is_loading(self) -> bool:
        return any(source.pool.loading for source in self.parts.page_sources)

    def pool_share(self, view: View, lod: View, part: View | None) -> float:
        """How much of the pool the pages of such a `draw` would fill, at their full sharpness."""
        return pager.fit(
            self.parts.page_sources, self._facing(view, lod, part or lod), self.settings.detail, [0]
        )[2]

    @property
    def is_annotated(self) -> bool:
        return bool(self.scene.figure or self.parts.names) and self.settings.view not in DATA_VIEWS

    def sprites(self, view: View, project: "Projection | None" = None, fades: bool = True) -> "list[Sprite]":
        """The names and the figure's parts over the finished picture of `view`, as of the last update."""
        if not self.is_annotated:
            return []
        from wgterrain.render.figure.annotations import Annotator

        return self._keep(Annotator).sprites(
            self.scene, view, self.parts.keys, self.parts.names, project, fades
        )

    def load(self, view: View, lod: View) -> None:
        """Brings in more of the pages of such a `draw`, and draws nothing."""
        with self._changing():
            pager.show(self.parts.page_sources, self._facing(view, lod, lod), self.settings, self._wait)

    def select(self, lod: View, may_hide: bool = True) -> Drawing:
        """Only chooses the mesh, of the scene as the GPU last had it."""
        with self._changing(), Commands(self.gpu.device) as commands:
            lod, _, _ = self._facing(lod, lod, lod)
            self._select(commands, lod.tile((0, 0), (1, 1)), lod, lod, may_hide)
            return self._reading(commands, lod, None, [])

    def draw(
        self,
        view: View,
        lod: View | None = None,
        part: View | None = None,
        read: tuple[str, ...] = (),
        resolve: int = 1,
    ) -> Drawing:
        """Draws `view` with the mesh for `lod`, by default the same, or with what `part` sees of it.

        `read` names the arrays that `finish` is to give. With `resolve`, that is the scene alone, averaged
        down by that factor. Radiance takes the place of the scene, and so comes alone too.
        """
        with self._changing(), self.commands(self.gpu.device) as commands:
            self._update()
            lod, parts, settings = lod or view, self.parts, self.settings
            if parts.cutouts and parts.cutouts.stands_on_mesh(settings):
                part = None  # a plant may reach into this tile from the mesh of another
            view, lod, part = self._facing(view, lod, part or lod)
            self._select(commands, view, lod, part, lod.eye == view.eye)
            passes = self._passes(view, lod, resolve, "radiance" in read)
            parts.follow(view)
            is_exact = (
                not (settings.budget or self.is_loading) and lod.eye == view.eye and not view.is_orthographic
            )
            tops_only = is_exact and not parts.holes.holes and parts.store.is_closed_under(view.eye)
            wanted = arrays.targets_for(read)
            keeps = settings.view != "textured" or not {"color", "surface", "geometry"}.isdisjoint(wanted)
            last = [passes.geometry()] if "geometry" in wanted else []
            now = Moment(view, lod, self.scene, settings, tops_only, keeps, *(one.texture for one in last))
            for one in (*passes.in_order, *last):
                one.encode(commands, now)
            targets = dict(zip(("color", "surface", "depth"), passes.gbuffer, strict=False))
            targets |= {"picture": passes.picture, "geometry": now.geometry}
            return self._reading(commands, view, passes.picture, [targets[name] for name in wanted], read)

    def finish(self, drawing: Drawing) -> tuple[arrays.Arrays, Stats] | None:
        """Waits for a drawing, once. None says that the pool of triangles has grown: draw it again."""
        pool, budget = drawing.pool, drawing.detail.budget
        with drawing.readback.mapped() as (selection, draws, *texels):
            outcome = pool.outcome(selection, draws, drawing.detail)
            targets = dict(zip(arrays.targets_for(drawing.read), texels, strict=True))
            found = arrays.unpack(drawing.view, drawing.read, targets) if texels else {}
        self._readbacks.append(drawing.readback)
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
        elif budget and outcome.triangles > budget:
            self._notice(f"the budget of {budget:,} is exceeded: the terrain's outline and voids need more")
        counts = outcome.triangles, outcome.drawn, outcome.pixel_error
        return found, Stats(*counts, drawing.tier, drawing.material_passes)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Whatever but a refusal cuts a change short, such as Ctrl-C, has the next one start from nothing."""
        was_sound, self._is_sound = self._is_sound, False
        if not was_sound:
            self._keep = Kept()
            self._update()
        try:
            yield
        except InputError:
            self._is_sound = True
            raise
        self._is_sound = True

    def _update(self) -> None:
        self.parts = bring_up_to_date(self.gpu, self._keep, self.scene, self.settings, self.is_hurried)

    def _facing(self, view: View, lod: View, part: View) -> tuple[View, View, View]:
        """Sets the projection that programs are made for. A mesh that is frozen for another is let go."""
        if view.is_orthographic != lod.is_orthographic:
            lod = part = view
        self._eye = self._eye._replace(
            orthographic=view.is_orthographic or None, bent=bool(view.bent) or None
        )
        around = self.parts.store.field, self.scene.water, lod
        return view.facing(*around), lod.facing(*around), part.facing(*around)

    def _select(self, commands: Commands, view: View, lod: View, part: View, may_hide: bool) -> None:
        map_bias = pager.show(self.parts.page_sources, (view, lod, part), self.settings, self._wait)
        settings, parts = self.settings, self.parts
        may_hide &= settings.occlusion and not (settings.budget or parts.holes.holes or lod.is_orthographic)
        hides = may_hide and not self.is_loading and parts.store.is_over_relief(lod.eye)
        seen = view.pack(parts.store.field, lod, map_bias, parts.sky.horizon_dip(view.eye))
        self.gpu.write(self._eye.view, seen)
        self.pool.select.encode(commands, lod, part, settings.detail, hides, seen if view is lod else None)

    def _passes(self, view: View, lod: View, resolve: int, linear: bool) -> FramePasses:
        parts, pool, settings = self.parts, self.pool, self.settings
        shadows = (
            parts.cutouts.shadows(lod, settings, view.magnification > 1) if parts.cutouts else CastShadows()
        )
        world, unpaged = parts.worlds(self._eye, pool.mesh, shadows)
        features = pool, parts.material, parts.cutouts, parts.lake
        options = settings.occlusion, settings.view, settings.antialias
        if linear:
            world, unpaged = (
                one._replace(atmosphere=one.atmosphere._replace(linear=True)) for one in (world, unpaged)
            )
            options = settings.occlusion, "textured", False
        # One frame may take turns at several kinds of picture, and each keeps its own targets.
        kind, others = (resolve, bool(view.bent), linear), self._keep(_keeps_by_kind, *features)
        keep = self._keep if kind == (1, False, False) else others[kind]
        return keep(FramePasses, self.gpu, view.size, world, unpaged, *features, *options, resolve)

    def _reading(
        self,
        commands: Commands,
        view: View,
        picture: Texture | None,
        wanted: list[Texture],
        read: tuple[str, ...] = (),
    ) -> Drawing:
        pool, material = self.pool, self.parts.material
        sources = pool.mesh.selection, pool.triangles.draws, *wanted
        self._readbacks = [spare for spare in self._readbacks if spare.sources == sources]
        readback = self._readbacks.pop() if self._readbacks else Readback(self.gpu, *sources)
        if wanted:
            commands.stage("read-back")
        readback.encode(commands)
        return Drawing(
            view,
            picture,
            commands,
            readback,
            pool,
            self.settings.detail,
            material.tier,
            len(material.passes),
            read,
        )

    def _notice(self, text: str) -> None:
        if text not in self._noticed:
            self._noticed.add(text)
            log.warning("%s", text)
