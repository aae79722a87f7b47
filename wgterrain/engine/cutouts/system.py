"""A scene's plants and props on the GPU, and their part of a frame."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from wgterrain.engine.cutouts import cascades
from wgterrain.engine.cutouts.bare_ground import BareGround
from wgterrain.engine.cutouts.canopy import Canopy
from wgterrain.engine.cutouts.cascades import Cascades
from wgterrain.engine.cutouts.flock import MOST_COPIES, Flock, Sight
from wgterrain.engine.cutouts.lattices import Cone, unit
from wgterrain.engine.cutouts.models import GpuModel, samplers
from wgterrain.engine.cutouts.plants import USUAL_FOCAL_PX, Species, layer_index
from wgterrain.engine.cutouts.props import Props
from wgterrain.engine.light import to_sun
from wgterrain.engine.settings import Settings
from wgterrain.errors import InputError
from wgterrain.gpu.context import Context
from wgterrain.gpu.gbuffer import GBuffer
from wgterrain.gpu.shot import Shot
from wgterrain.gpu.structs import Struct
from wgterrain.gpu.timeline import Timeline
from wgterrain.render.materials.assets.covering import Covering, LayeredCovering
from wgterrain.render.vegetation.shapes import load_shape, name_of, shape_key
from wgterrain.scene.scene import Prop, Scene, Vegetation
from wgterrain.scene.terrain import field_of

_CULLING = Struct(
    "Culling",
    seen="array<vec4f, 4>",  # the inward normals of what is drawn
    whole="array<vec4f, 4>",  # and of the whole picture, if that is a tile of it
    occludes="u32",
)
_TARGETS = "g_color", "g_surface", "g_depth"
_LAST_LABEL = 65_535


def detail_px(lod: Shot, settings: Settings) -> float:
    """The focal length that plants are thinned for.

    A small picture has the plants of one of the usual size, unless a coarser `pixel_error` asks for speed.
    """
    # In steps, or the plants would shimmer as a window's pacing moves the error.
    coarseness = 2 ** (round(2 * math.log2(max(settings.pixel_error, 1))) / 2)
    return float(max(*lod.focal_px, USUAL_FOCAL_PX / coarseness**3) / max(coarseness / 2, 1) ** 0.5)


@contextmanager
def _naming(table: Vegetation | Prop, number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{type(table).__name__.lower()} {number} ({name_of(table)}): {error}") from None


class Cutouts:
    """`legend` continues from the ground's `names`, past the label that is kept for water.

    Models that `before` has loaded are taken over, so that moving a prop reads no file.
    """

    def __init__(
        self, gpu: Context, scene: Scene, cover: Covering, names: Sequence[str], before: "Cutouts | None"
    ) -> None:
        self._gpu, self._tables = gpu, (scene.vegetation, scene.props)
        self._first_label, self._ground_names = len(names) + 2, {*names, "sky", "water"}
        self._taken = self._ground_names | {t.name for t in scene.vegetation} | {t.name for t in scene.props}
        self._models: dict[Hashable, GpuModel] = {}
        self._spare = before._models if before else {}
        self.legend: dict[int, str] = {}
        self.species: list[Species] = []
        for number, table in enumerate(scene.vegetation, 1):
            with _naming(table, number):
                layer = layer_index(table.layer, names if isinstance(cover, LayeredCovering) else None)
                twins = sum(
                    (s.table.seed, s.table.per_m2) == (table.seed, table.per_m2) for s in self.species
                )
                species = Species(gpu, table, self._model(table), layer, twins)
            species.label = self._label(table)
            self.species.append(species)
        self._props = self._flocks_of(scene.props)
        self._spare = {}
        self._flocks: list[Flock] = [*self._props, *sorted(self.species, key=lambda s: -s.height_m)]
        trees = [species for species in self.species if species.is_tree]
        self._canopy, self._has_woods = Canopy(gpu, scene.terrain, trees), bool(trees)
        self._culling = gpu.uniform(_CULLING.dtype.itemsize)
        self._cascades: Cascades | None = before._cascades if before else None
        self._samplers = samplers(gpu)
        self._settled_for: object = None
        self._canopy_is_stale = True

    def _model(self, table: Vegetation | Prop) -> GpuModel:
        key = shape_key(table)
        if key not in self._models:
            self._models[key] = self._spare.get(key) or GpuModel(self._gpu, load_shape(table))
        return self._models[key]

    def _label(self, table: Vegetation | Prop) -> int:
        """A name that the renderer chooses is never another's."""
        name, copies = name_of(table), 1
        if not table.name and name in self._ground_names:
            name += " plants" if isinstance(table, Vegetation) else " prop"
        while not table.name and name in self._taken:
            name, copies = f"{name_of(table)} {copies + 1}", copies + 1
        label = self._first_label + len(self.legend)
        if label > _LAST_LABEL:
            raise InputError(f"{name}: would have a label past {_LAST_LABEL:,}; give fewer different names")
        self._taken.add(name)
        self.legend[label] = name
        return label

    def _flocks_of(self, props: Sequence[Prop]) -> list[Props]:
        """Props of one name share a label, as do the unnamed copies of one mesh."""
        if len(props) > MOST_COPIES:
            raise InputError(
                f"props: there are {len(props):,}, and the limit is {MOST_COPIES:,}; use vegetation"
            )
        members: dict[GpuModel, list[tuple[Prop, int, int]]] = defaultdict(list)
        labels: dict[object, int] = {}
        for number, prop in enumerate(props, 1):
            with _naming(prop, number):
                model = self._model(prop)
            if (key := prop.name or model) not in labels:
                labels[key] = self._label(prop)
            members[model].append((prop, number, labels[key]))
        return [Props(self._gpu, model, *zip(*copies, strict=True)) for model, copies in members.items()]

    def update(self, scene: Scene, overview_level: int) -> None:
        """Follows the ground's edits and exaggeration, the water and the sun."""
        terrain, self._scene, self._overview_level = scene.terrain, scene, overview_level
        state = field_of(terrain).revision, terrain.exaggeration, scene.water, overview_level
        if state == self._settled_for:
            return
        for number, species in enumerate(self.species, 1):
            with _naming(species.table, number):
                species.settle_on(terrain, scene.water.level if scene.water else None)
        for props in self._props:
            props.settle_on(terrain)
        self._settled_for, self._canopy_is_stale = state, True

    def stands_on_mesh(self, settings: Settings) -> bool:
        """Whether the mesh may be more than a pixel from the ground, so that plants must look for it."""
        return bool(self.species) and (settings.pixel_error > 1 or settings.budget is not None)

    def face(self, lod: Shot, settings: Settings) -> Hashable:
        """Begins a frame of that whole picture. What it returns changes when `added_to` would."""
        self._lod, self._settings = lod, settings
        focal_px = detail_px(lod, settings)
        reach_m = max(flock.cast_reach_m(max(focal_px, USUAL_FOCAL_PX)) for flock in self._flocks)
        cells = cascades.count_for(reach_m)
        side = cascades.side_for(self._gpu, focal_px, cells, self._has_woods)
        if self._cascades is None or (self._cascades.side, self._cascades.cells) != (side, cells):
            self._cascades = Cascades(self._gpu, side, cells)
        return self, self._cascades, self.stands_on_mesh(settings)

    def added_to(self, gpu: Context) -> Context:
        """With what the cut-outs' shaders and the lighting bind."""
        assert self._cascades
        own = {"culling": self._culling, "canopy_map": self._canopy.map, **self._cascades.resources}
        gpu = gpu.having(**own, **self._samplers)
        return gpu.variant(
            CAST_SHADOWS=True, WOODS=self._has_woods, ON_MESH=self.stands_on_mesh(self._settings)
        )

    def uncovered(self, gpu: Context, gbuffer: GBuffer) -> GBuffer:
        """What the material pass is to draw into. `gpu` is from `added_to`, with the G-buffer's resources."""
        return BareGround(gpu, gbuffer)

    def encode(self, timeline: Timeline, gpu: Context, gbuffer: GBuffer, bare: GBuffer, shot: Shot) -> None:
        """Comes between the ground's depth and its material. `bare` is from `uncovered`."""
        assert self._cascades and isinstance(bare, BareGround)
        if self._canopy_is_stale:
            self._canopy.encode(gpu, timeline.stage("lightmap"), self._overview_level)
            self._canopy_is_stale = False
        flocks, casts = self._prepare(gpu, self._cascades, shot)
        work = timeline.stage("scatter").begin_compute_pass()
        for flock in flocks:
            flock.fill(work)
            flock.settle(work)
        work.end()
        if casts:
            drawing = self._cascades.begin(timeline.stage("cast shadows"))
            for flock in flocks:
                flock.draw(drawing, [])
            drawing.end()
        encoder, formats = timeline.stage("cut-outs"), gbuffer.formats(*_TARGETS)
        gbuffer.begin(encoder, "g_surface", clear=True).end()
        drawing = gbuffer.begin(encoder, *_TARGETS)
        for flock in flocks:
            flock.draw(drawing, formats)
        drawing.end()
        bare.encode(encoder)

    def _prepare(self, gpu: Context, maps: Cascades, shot: Shot) -> tuple[list[Flock], bool]:
        """Writes the frame's uniforms. Returns the flocks that may show, and whether they cast shadows."""
        lod, settings = self._lod, self._settings
        if lod.eye != shot.eye or (lod.axes != shot.axes).any():
            lod = shot  # the mesh is frozen for another camera
        sight = self._sight(lod, settings)
        planes = np.zeros((2, 4, 4))
        planes[..., :3] = unit(np.array([shot.planes, lod.planes]))
        culling = _CULLING.pack(seen=planes[0], whole=planes[1], occludes=settings.occlusion)
        gpu.device.queue.write_buffer(self._culling, 0, culling)
        flocks = [flock for flock in self._flocks if flock.prepare(gpu, sight, maps.cells)]
        reach_m = max((flock.cast_reach_m(sight.focal_px) for flock in flocks), default=0) * sight.casts
        count = cascades.count_for(reach_m) if reach_m else 0
        woods = self._canopy.woods(sight.focal_px, sight.casts)
        maps.aim(lod, sight.to_sun, count, first_label=self._first_label, **woods)
        return flocks, count > 0

    def _sight(self, lod: Shot, settings: Settings) -> Sight:
        sun, towards = self._scene.sun, np.array(to_sun(self._scene))
        casts = sun.shadows and sun.elevation > 0
        return Sight(lod, Cone.of(lod), detail_px(lod, settings), towards, casts)
