"""A terrain and all that is on and over it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from numpy.typing import ArrayLike

from wgterrain.errors import InputError
from wgterrain.formats.fetched import FILES, listed_files
from wgterrain.formats.paths import FileSet, user_path
from wgterrain.heightfield.georeference import EARTH_RADIUS_M
from wgterrain.heightfield.ocean import has_ocean
from wgterrain.scene import fields
from wgterrain.scene.camera import Camera
from wgterrain.scene.cutouts import Prop, Vegetation
from wgterrain.scene.file import read_scene
from wgterrain.scene.material import Material
from wgterrain.scene.overlays import Contours, Figure, Overlay
from wgterrain.scene.sky import Sky, true_sun
from wgterrain.scene.sky import Sun as Sun
from wgterrain.scene.terrain import Terrain, field_of, source_of


def _sea(value: Any) -> bool | str:
    if isinstance(value, str) and value.strip().lower() == "backdrop":
        return "backdrop"
    try:
        return fields.flag(value)
    except InputError:
        raise fields.refuse(value, 'true, false or "backdrop"') from None


@dataclass(frozen=True, eq=False)
class Water(fields.Table):
    """Still water over all the ground at or below `level`, in true metres.

    A `sea` also covers the voids that reach the outline, and goes out to the horizon. As a "backdrop" it is
    in the lit picture and in no other array.
    """

    level: float
    sea: bool | str = False

    _CHECKS: ClassVar = {"level": fields.number(), "sea": _sea}


def _ocean_of(terrain: Terrain) -> Water | None:
    field = field_of(terrain)
    is_earth = not field.georeference or abs(field.georeference.radius_m / EARTH_RADIUS_M - 1) < 0.01
    return Water(0, "backdrop") if is_earth and has_ocean(field.store, field.cell_size) else None


# The class of each part of a scene, by the name of its attribute and of its table in the scene file.
_PARTS: dict[str, type] = {
    "terrain": Terrain,
    "material": Material,
    "sun": Sun,
    "water": Water,
    "vegetation": Vegetation,
    "props": Prop,
    "camera": Camera,
    "sky": Sky,
    "overlays": Overlay,
    "contours": Contours,
    "figure": Figure,
}
_LISTS = ("vegetation", "props", "overlays")
_OPTIONAL = ("water", "camera", "contours", "figure")


@dataclass(eq=False)
class Scene:
    """The parts are frozen; assign a new one, as in `scene.sun = Sun(90, 10)`, to change the scene."""

    terrain: Terrain
    material: Material = Material()  # noqa: RUF009
    sun: Sun = Sun()  # noqa: RUF009
    water: Water | None = None
    vegetation: Sequence[Vegetation] = ()
    props: Sequence[Prop] = ()
    camera: Camera | None = None
    sky: Sky = Sky()  # noqa: RUF009
    overlays: Sequence[Overlay] = ()
    contours: Contours | None = None
    figure: Figure | None = None

    def __post_init__(self) -> None:
        self._path: Path | None = None

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _PARTS:
            kind = _PARTS[name]
            try:
                if name in _LISTS:
                    value = fields.tables(kind)(value)
                elif not isinstance(value, kind) and not (value is None and name in _OPTIONAL):
                    raise fields.refuse(value, f"a {kind.__name__} object")
            except InputError as error:
                raise InputError(f"scene {name}: {error}") from None
        elif not name.startswith("_"):
            raise AttributeError(f"a scene has no {name!r}; {fields.suggest(name, _PARTS)}")
        super().__setattr__(name, value)

    @classmethod
    def open(cls, path: str | os.PathLike[str], **terrain_keys: Any) -> "Scene":
        """From a scene .toml, a height file, a folder of tiles or a Tiled map, which lies on flat ground.

        The keys override those of [terrain]. Bare heights that show an ocean get a sea as a backdrop.
        """
        if isinstance(path, str | os.PathLike) and listed_files(user_path(path)):
            path = user_path(path) / FILES["scene"]  # a fetched place's GeoTIFFs are no tiles
        if isinstance(path, str | os.PathLike) and Path(path).suffix.lower() == ".toml":
            scene = cls(**read_scene(user_path(path), _PARTS, _LISTS, terrain_keys))
        elif isinstance(path, str | os.PathLike) and Path(path).suffix.lower() == ".tmx":
            from wgterrain.scene.flat import flat_under

            scene = cls(
                flat_under(user_path(path), terrain_keys),
                Material("tiles", map=user_path(path), filter="nearest"),
            )
        else:
            scene = cls(Terrain.open(path, **terrain_keys))
            scene.water = _ocean_of(scene.terrain)
        vars(scene)["_path"] = user_path(path).absolute() if isinstance(path, str | os.PathLike) else None
        return scene

    def paint(self, layer: str | None, row: int, col: int, block: ArrayLike) -> None:
        """Lays the named layer over the others with opacity `block`, from 0 to 1, on the samples' grid.

        A `layer` of None wipes paint off, and leaves what the rules or the weights give.
        """
        from wgterrain.scene.painting import painted

        self.material = painted(self.material, self.terrain.shape, layer, row, col, block)

    def plant(self, kind: str | int, row: int, col: int, block: ArrayLike, density: float = 1.0) -> None:
        """As `paint`, into the density map of the vegetation of that name or index. Density 0 erases."""
        from wgterrain.scene.painting import kind_index, planted

        kinds = list(self.vegetation)
        index = kind_index(kinds, kind, self.material)
        kinds[index] = planted(kinds[index], self.terrain.shape, row, col, block, density)
        self.vegetation = kinds

    def set_tiles(self, row: int, col: int, block: ArrayLike) -> None:
        """Replaces the tile map's numbers from `(row, col)` south and east. -1 is a hole."""
        from wgterrain.scene.painting import tiled

        self.material = tiled(self.material, row, col, block)

    @classmethod
    def fetch(
        cls,
        place: str | None = None,
        *,
        lon: float | None = None,
        lat: float | None = None,
        radius: float = 10_000,
        cell_size: float | None = None,
        heights: str | os.PathLike[str] = "mapterhorn",
        encoding: str | None = None,
        imagery: str | os.PathLike[str] | None = "eox",
        cover: str | os.PathLike[str] | None = "worldcover",
        geocoder: str | None = None,
        drape: bool = False,
    ) -> "Scene":
        """A real place, by its name or position, `radius` metres to each side. It uses the network once.

        A source is a provider's name, a {z}/{x}/{y} address, a .pmtiles or a GeoTIFF. `drape` shows the
        imagery in place of the land cover. Raises ConnectionError if the heights cannot be had.
        """
        from wgterrain.sources.fetching import Request, fetch_place

        sources = heights, encoding, imagery, cover, geocoder
        return cls.open(fetch_place(Request(place, lon, lat, radius, cell_size, *sources, drape)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a scene .toml, with the comments of the one that was opened.

        Data that no file holds as it is now goes into new files beside it.
        """
        save_scene(self, user_path(path))


# The package's own ways into a scene. As methods they would be public, and kept for ever.


def path_of(scene: Scene) -> Path | None:
    """What `Scene.open` was given."""
    return scene._path  # noqa: SLF001


def set_path(scene: Scene, path: Path | None) -> None:
    vars(scene)["_path"] = path


def save_scene(scene: Scene, target: Path) -> list[Path]:
    """Returns the data files that it made."""
    from wgterrain.scene.saving import write_scene

    if target.suffix.lower() != ".toml":
        raise InputError(f"{target}: a scene is saved as TOML; end the name with .toml")
    if found := FileSet(file for file in inputs_of(scene) if file.suffix.lower() != ".toml").find(target):
        raise InputError(f"{target}: is {found}, which the scene reads; choose another name")
    return write_scene(target, scene.terrain, parts_of(scene), path_of(scene))


def sun_of(scene: Scene) -> Sun:
    """The sun as it is drawn: by its azimuth and elevation, even where the scene gives a time."""
    sun = scene.sun
    return true_sun(sun.when, sun.shadows, field_of(scene.terrain).georeference) if sun.when else sun


def parts_of(scene: Scene) -> dict[str, Any]:
    """All but the terrain."""
    return {name: getattr(scene, name) for name in _PARTS if name != "terrain"}


def inputs_of(scene: Scene) -> list[Path]:
    """Every file that the scene was read from, or reads when it is drawn."""
    from wgterrain.scene.files import files_of

    tables = scene.material, *scene.vegetation, *scene.props, *scene.overlays
    files: list[object] = [path_of(scene), *files_of(tables)]
    if source := source_of(scene.terrain):
        files += [*source.files, source.keys.get("opacity")]
    return [file for file in files if isinstance(file, Path)]


def fingerprint_of(scene: Scene) -> str:
    """Changes with any setting, array or file content that the scene uses."""
    from wgterrain.scene.fingerprint import fingerprint

    return fingerprint([field_of(scene.terrain).fingerprint(), *parts_of(scene).values()])
