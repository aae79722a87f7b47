"""How to open a scene, small enough to send to another process."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from wgterrain.batch.map_changes import MapChanges
from wgterrain.batch.outputs import refuse_inputs
from wgterrain.errors import InputError
from wgterrain.formats.fetched import listed_files
from wgterrain.formats.paths import user_path
from wgterrain.scene.cutouts import NATIVE, Vegetation, is_native
from wgterrain.scene.imagery import with_imagery
from wgterrain.scene.scene import Scene, Water, inputs_of
from wgterrain.scene.terrain import Terrain

_DEMO_KEYS = ("cell_size", "exaggeration", "opacity", "curvature", "detail")


@dataclass(frozen=True)
class Recipe:
    """A path for `Scene.open`, or None for the demo, and what to change in `[terrain]`, `[sun]` and `[sky]`.

    `water` has the changes to `[water]`, where a level of None takes the water away.
    """

    path: Path | None = None
    terrain: dict[str, Any] = field(default_factory=dict)
    sun: dict[str, Any] = field(default_factory=dict)
    sky: dict[str, Any] = field(default_factory=dict)
    water: dict[str, Any] = field(default_factory=dict)
    land: dict[str, Any] = field(default_factory=dict)  # the material's biome and cover
    maps: MapChanges = field(default_factory=MapChanges)
    shows_imagery: bool = False  # of a fetched place
    plants: bool | None = None  # adds native plants, or takes them away

    def open(self) -> Scene:
        scene = self._demo() if self.path is None else Scene.open(self.path, **self.terrain)
        scene.sun = replace(scene.sun, **self.sun)
        scene.sky = replace(scene.sky, **self.sky)
        if self.land:
            scene.material = replace(scene.material, **self.land)
            if scene.water and scene.water.sea == "backdrop" and scene.material.biome in ("moon", "mars"):
                scene.water = None
        if self.shows_imagery:
            scene.material = with_imagery(scene.material, scene.terrain)
        if self.water:
            # A level that is asked for is a surface in every array, as a backdrop is not.
            keys: dict[str, Any] = {"level": 0.0} | self.water
            if scene.water:
                keys = {"level": scene.water.level, "sea": bool(scene.water.sea)} | self.water
            scene.water = None if keys["level"] is None else Water(**keys)
        if self.plants is not None and self.plants != any(map(is_native, scene.vegetation)):
            others = [kind for kind in scene.vegetation if not is_native(kind)]
            scene.vegetation = others + [Vegetation(mesh=NATIVE)] * self.plants
        self.maps.apply(scene)
        return scene

    def for_walking(self) -> "Recipe":
        """A bare height file in its natural look gets relief and plants, unless they are set."""
        path = self.path and user_path(self.path)
        is_scene = not path or path.suffix.lower() in (".toml", ".tmx") or listed_files(path)
        if is_scene or self.maps.material or self.sky.get("look") == "map":
            return self
        return replace(self, terrain={"detail": 1.0} | self.terrain, plants=self.plants is not False)

    def open_for(self, outputs: Sequence[Path], other_inputs: Sequence[Path | None] = ()) -> Scene:
        """As `open`, for a run that writes `outputs`, none of which may be a file that it reads."""
        refuse_inputs(outputs, [self.path, self.terrain.get("opacity"), *other_inputs])  # opening may be slow
        scene = self.open()
        refuse_inputs(outputs, inputs_of(scene))
        return scene

    def absolute(self) -> "Recipe":
        """The same scene from any working folder."""
        keys, land = (
            {key: v.absolute() if isinstance(v, Path) else v for key, v in table.items()}
            for table in (self.terrain, self.land)
        )
        return replace(self, path=self.path and user_path(self.path).absolute(), terrain=keys, land=land)

    def _demo(self) -> Scene:
        from wgterrain.scene.demo import demo_scene

        if unused := [key.replace("_", "-") for key in self.terrain if key not in _DEMO_KEYS]:
            raise InputError(f"--{unused[0]}: says how to read a file, and there is no INPUT; name one")
        scene = demo_scene()
        if self.terrain:
            keys: dict[str, Any] = {"cell_size": scene.terrain.cell_size} | self.terrain
            scene.terrain = Terrain(scene.terrain.heights, **keys)
            scene.camera = None  # it may be under the ground now
        return scene
