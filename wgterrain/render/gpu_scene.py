"""Each feature's part of a scene on the GPU. Only what has changed is made again."""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from wgterrain.gpu.device import Gpu
from wgterrain.heightfield.field import HeightField
from wgterrain.render.bindings import CastShadows, Eye, Holes, Land, Mesh, Overlays, World
from wgterrain.render.kept import Kept
from wgterrain.render.keys import Key, Names
from wgterrain.render.land.opening import land_of
from wgterrain.render.lighting.sky import GpuSky
from wgterrain.render.materials.assets.covering import Covering
from wgterrain.render.materials.assets.loading import load_covering
from wgterrain.render.materials.kinds import upload_material
from wgterrain.render.materials.material import GpuMaterial
from wgterrain.render.paging.pager import PageSource
from wgterrain.render.settings import Settings
from wgterrain.render.terrain.opening import open_store
from wgterrain.render.terrain.store import GroundStore
from wgterrain.render.view import View
from wgterrain.render.watched import Watched
from wgterrain.scene.fields import unpainted
from wgterrain.scene.material import Material
from wgterrain.scene.scene import Scene, sun_of
from wgterrain.scene.terrain import Terrain, field_of

if TYPE_CHECKING:
    from wgterrain.render.overlays.layers import GpuOverlays
    from wgterrain.render.vegetation.cutouts import Cutouts
    from wgterrain.render.water.lake import Lake


class GpuScene(NamedTuple):
    covering: Covering
    store: GroundStore
    holes: Holes
    material: GpuMaterial
    sky: GpuSky
    cutouts: "Cutouts | None"
    lake: "Lake | None"
    land: Land | None
    overlays: "GpuOverlays | None"

    @property
    def page_sources(self) -> list[PageSource]:
        return self.store.page_sources + self.material.page_sources

    @property
    def legend(self) -> dict[int, str]:
        legend, layers = self._surfaces, self.overlays.layers if self.overlays else ()
        return legend | dict(enumerate((layer.title for layer in layers), max(legend) + 1))

    @property
    def keys(self) -> list[Key]:
        """The rows of a figure's legend, from the topmost overlay down."""
        ramp, ground = getattr(self.covering, "ramp", None), getattr(self.covering, "title", "Elevation (m)")
        return [
            *(self.overlays.keys(self.store.field) if self.overlays else ()),
            *[Key(ground, ramp=ramp)] * bool(ramp and (ramp.colors != ramp.colors[0]).any()),
        ]

    @property
    def names(self) -> list[Names]:
        return [layer.names for layer in self.overlays.layers if layer.names] if self.overlays else []

    def follow(self, view: View) -> None:
        """Writes what is given from the eye."""
        self.material.follow(view.eye)
        if self.overlays:
            self.overlays.follow(view, self.store.field, max(self._surfaces) + 1)

    @property
    def _surfaces(self) -> dict[int, str]:
        ground = dict(enumerate(self.material.names, 1)) | (
            {self.material.water_label: "water"} if self.lake and not self.lake.is_backdrop else {}
        )
        return {0: "sky", **ground, **(self.cutouts.legend if self.cutouts else {})}

    def worlds(self, eye: Eye, mesh: Mesh, shadows: CastShadows) -> tuple[World, World]:
        """With the pages in use, and with none."""
        store, material, atmosphere = self.store, self.material, self.sky.atmosphere
        painted = self.overlays.record if self.overlays else Overlays()
        return (
            World(
                eye,
                store.ground,
                self.holes,
                mesh,
                material.coverage(True),
                atmosphere,
                shadows,
                self.land,
                painted,
            ),
            World(
                eye, store.unpaged, self.holes, mesh, material.coverage(False), atmosphere, shadows, self.land
            ),
        )


def bring_up_to_date(gpu: Gpu, keep: Kept, scene: Scene, settings: Settings, is_hurried: bool) -> GpuScene:
    """A part that is refused leaves the kept ones sound."""
    field, pool_bytes = field_of(scene.terrain), settings.pool_bytes
    capabilities = keep(gpu.at_tier, settings.tier)
    covering = keep(_covering, keep(unpainted, scene.material), scene.terrain).current()
    store = keep(open_store, gpu, field, field.detail, pool_bytes)
    land = land_of(gpu, keep, scene, is_hurried)
    material = keep(upload_material, gpu, capabilities, covering, field, store.lightmaps, pool_bytes, land)
    material.update(scene.material)
    sky, holes = keep(GpuSky, gpu), Holes.of(store.opacity_map, material.hole_tiles)
    cutouts = None
    if scene.vegetation or scene.props:
        from wgterrain.render.vegetation import cutouts as vegetation
        from wgterrain.render.vegetation.library import ModelLibrary
        from wgterrain.render.vegetation.roster import Roster

        library = keep(ModelLibrary, gpu)
        names = material.names, material.coverage(False).layered
        listed = keep(Roster).of(scene.vegetation, scene.props)
        cutouts = keep(vegetation.watched, library, field, *listed, *names, land).current()
        cutouts.follow(scene.vegetation, scene.props)
        cutouts.update(scene.water, material.revision, material.strokes)
        cutouts.canopy.is_hurried = is_hurried
    overlays = None
    if scene.overlays or scene.contours:
        from wgterrain.render.overlays import layers

        overlays = keep(layers.watched_overlays, keep(layers.Library, gpu, field), scene.overlays).current()
        overlays.contours = scene.contours
    sky.update(scene)
    store.update(sun_of(scene), holes, is_hurried)
    return GpuScene(
        covering,
        store,
        holes,
        material,
        sky,
        cutouts,
        keep(_lake, gpu, field, scene.water.sea if scene.water else None),
        land,
        overlays,
    )


def _covering(material: Material, terrain: Terrain) -> Watched[Covering]:
    return Watched(material, partial(load_covering, material, terrain))


def _lake(gpu: Gpu, field: HeightField, sea: bool | str | None) -> "Lake | None":
    if sea is None:
        return None
    from wgterrain.render.water.lake import Lake

    return Lake(gpu, field, sea)
