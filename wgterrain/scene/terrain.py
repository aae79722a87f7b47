"""A grid of heights, with its scale, its place on the Earth and the questions that it answers."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wgterrain.errors import InputError
from wgterrain.formats.heights.keys import TERRAIN_KEYS, HeightKeys, numbers, parse_cell_size, parse_switch
from wgterrain.formats.paths import user_path
from wgterrain.heightfield.disk_store import DiskStore
from wgterrain.heightfield.field import HeightField, Invented
from wgterrain.heightfield.georeference import Georeference
from wgterrain.heightfield.heights_view import HeightsView
from wgterrain.heightfield.memory_store import MemoryStore
from wgterrain.heightfield.samples import as_numbers, check_shape, to_float32
from wgterrain.limits import MAX_DETAIL, MAX_TEXTURE_SIDE
from wgterrain.scene.blocks import placed

if TYPE_CHECKING:
    import trimesh

EXAGGERATION_RANGE = (1e-6, 1e6)
PathLike = str | os.PathLike[str]


class _Unset(float):
    """A default that can be told from the same number given."""


_ONE_METRE = _Unset(1.0)


class Source(NamedTuple):
    """What `Terrain.open` was given, with absolute paths. An empty string in a row is a missing tile."""

    heights: Path | list[list[Path | str]]
    keys: dict[str, Any]
    facts: dict[str, str]  # what was found and assumed in reading
    named: Sequence[str] = ()  # the files that those of `heights` name in turn
    stamps: dict[str, list[int]] | None = None

    @property
    def files(self) -> list[Path]:
        """The real path of every file that was read: tiles, sidecars and a VRT's sources."""
        return [Path(name) for name in self.stamps or ()]

    def is_current(self) -> bool:
        """Whether opening `heights` again would read the same files, unchanged."""
        from wgterrain.formats.heights.source import parse_paths, source_stamps

        try:
            return self.stamps == source_stamps(parse_paths(self.heights), self.named)
        except InputError:  # a folder that has lost its tiles
            return False


class Terrain:
    """Heights in metres, north first, `cell_size` metres apart. NaN, or a masked sample, is a void.

    `exaggeration` multiplies the heights as drawn, `curvature` bends them round the Earth, and `opacity`
    (a picture or an array) cuts the ground away where it is below one half. The array is copied.
    `transform` and `crs` are rasterio's georeference, which gives the cell size and the way up. An xarray
    `DataArray` brings its own. `detail` is the strength of invented relief between the samples.
    """

    def __init__(
        self,
        heights: ArrayLike,
        cell_size: float | Sequence[float] = _ONE_METRE,
        *,
        exaggeration: float = 1.0,
        opacity: PathLike | ArrayLike | None = None,
        curvature: bool = False,
        transform: Any = None,
        crs: Any = None,
        detail: float = 0.0,
    ) -> None:
        if isinstance(heights, str | os.PathLike):
            raise InputError(f"{heights}: Terrain takes an array; use Terrain.open for a file")
        shaping = _shaping(exaggeration, opacity, curvature, detail)
        if transform is None and crs is None and not hasattr(heights, "coords"):
            array = as_numbers(heights, "heights")
            check_shape(array.shape, "heights")
            metres, sizes, place = to_float32(array), parse_cell_size("cell_size", cell_size), None
        else:
            from wgterrain.formats.heights.in_memory import place_array

            metres, sizes, place = place_array(
                heights, None if cell_size is _ONE_METRE else cell_size, transform, crs
            )
        self._field = HeightField(MemoryStore(metres), sizes, georeference=place, **shaping)
        self._source: Source | None = None

    @classmethod
    def open(cls, path: PathLike | Sequence[Sequence[PathLike | None]], **keys: Any) -> Self:
        """Opens a file, a folder of georeferenced tiles or rows of files, with the keys of `[terrain]`."""
        from wgterrain.formats.heights.opening import open_heights
        from wgterrain.formats.heights.source import absolute, parse_paths

        paths, height_keys = parse_paths(path), HeightKeys.parse(keys)
        keys = {key: value for key, value in keys.items() if value is not None}
        shaping = _shaping(**{key: keys[key] for key in TERRAIN_KEYS if key in keys})
        store, cell_size, georeference, facts, named, stamps = open_heights(paths, height_keys)
        if isinstance(keys.get("opacity"), str | os.PathLike):
            keys["opacity"] = user_path(keys["opacity"]).absolute()
        where = absolute(paths)
        files = where if isinstance(where, Path) else [[tile or "" for tile in row] for row in where]
        terrain = cls.__new__(cls)
        vars(terrain).update(
            _field=HeightField(store, cell_size, georeference=georeference, **shaping),
            _source=Source(files, keys, facts, named, stamps),
        )
        return terrain

    @classmethod
    def generate(
        cls,
        shape: Sequence[int] = (1025, 1025),
        cell_size: float | Sequence[float] = 4.0,
        *,
        relief: float = 600.0,
        seed: int = 0,
    ) -> Self:
        """A new, eroded landscape, whose heights run from 0 to `relief` metres."""
        from wgterrain.scene import shaping

        return cls(shaping.generated(shape, relief, seed), cell_size)

    if not TYPE_CHECKING:  # a type checker would take this to allow any name

        def __setattr__(self, name: str, value: Any) -> None:
            """A subclass may keep attributes of its own."""
            if type(self) is Terrain and not name.startswith("_") and not hasattr(Terrain, name):
                raise AttributeError(
                    f"a Terrain has no {name!r}; only its exaggeration and detail can be assigned"
                )
            super().__setattr__(name, value)

    def __repr__(self) -> str:
        return "<Terrain of {} x {} samples, {:g} x {:g} m apart>".format(*self.shape, *self.cell_size)

    @property
    def heights(self) -> Any:
        """Read-only float32 metres, north first: an array or, on disk, a view that slices as one."""
        if isinstance(self._field.store, MemoryStore):
            return _read_only(self._field.store.north_first)
        return HeightsView(self._field.store)

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        return self._field.store.shape

    @property
    def cell_size(self) -> tuple[float, float]:
        """Metres between samples, east and north."""
        return self._field.cell_size

    @property
    def crs(self) -> Any:
        """A `rasterio.crs.CRS`, or None."""
        return self._field.georeference.crs if self._field.georeference else None

    @property
    def curvature(self) -> bool:
        return self._field.drop_per_m2 > 0

    @property
    def opacity(self) -> NDArray[np.uint8] | None:
        """Read-only and north first. The ground is cut away where it filters to below 128."""
        return _read_only(self._field.opacity.texels) if self._field.opacity else None

    @property
    def exaggeration(self) -> float:
        return self._field.exaggeration

    @exaggeration.setter
    def exaggeration(self, value: float) -> None:
        self._field.exaggeration = _parse_exaggeration(value)

    @property
    def detail(self) -> float:
        return self._field.detail

    @detail.setter
    def detail(self, value: float) -> None:
        self._field.invented = _parse_detail(value)

    def height_at(self, x: ArrayLike, y: ArrayLike) -> Any:
        """The drawn ground's z, for scalars or arrays; NaN off the ground."""
        from wgterrain.heightfield import queries

        return queries.height_at(self._field, x, y)

    def normal_at(self, x: ArrayLike, y: ArrayLike) -> Any:
        """The drawn ground's unit normal, along a last axis of 3; NaN off the ground."""
        from wgterrain.heightfield import queries

        return queries.normal_at(self._field, x, y)

    def raycast(self, origins: ArrayLike, directions: ArrayLike) -> NDArray[np.float64]:
        """Each ray's first hit, as `(n, 3)`; NaN for a miss."""
        from wgterrain.heightfield import raycast

        return raycast.raycast(self._field, origins, directions)

    def viewshed(self, x: float, y: float, height: float = 1.7) -> NDArray[np.bool_]:
        """Which samples can be seen from `height` true metres above the ground at (x, y). North is first."""
        from wgterrain.heightfield.viewshed import viewshed

        x, y = numbers("viewshed", (x, y), [(2,)], "one x and one y, in metres").tolist()
        return viewshed(self._field, x, y, float(numbers("viewshed height", height, [()], "metres")))

    def to_mesh(self, max_error: float) -> "trimesh.Trimesh":
        """A mesh within `max_error` metres, vertically, of the drawn ground."""
        import trimesh

        from wgterrain.heightfield import simplify

        vertices, faces = simplify.simplify(self._field, max_error)
        return trimesh.Trimesh(vertices, faces, process=False)

    def to_world(self, lon: ArrayLike, lat: ArrayLike) -> tuple[Any, Any]:
        """The x and y of a longitude and latitude in degrees (WGS 84 on the Earth), scalars or arrays."""
        return self._located().to_world(*_coordinates(lon, lat, "lon and lat"))

    def to_lonlat(self, x: ArrayLike, y: ArrayLike) -> tuple[Any, Any]:
        """The inverse of `to_world`."""
        return self._located().to_lonlat(*_coordinates(x, y, "x and y"))

    def edit(self, row: int, col: int, block: ArrayLike) -> None:
        """Replaces the heights from `(row, col)` south and east with `block`, in true metres."""
        row, col, values = placed("edit", row, col, block, self.shape)
        if values.size:
            self._field.write(col, self.shape[0] - row - len(values), to_float32(values)[::-1])

    def erode(self, amount: float = 1.0, *, seed: int = 0) -> None:
        """Lets water cut gullies and scree slide, as an edit. Twice the `amount` is twice as long."""
        from wgterrain.scene import shaping

        shaping.erode(self._field, amount, seed)

    def add_noise(self, height: float, size: float, *, seed: int = 0) -> None:
        """Adds bumps and dents of up to `height` metres, the largest about `size` metres across."""
        from wgterrain.scene import shaping

        shaping.add_noise(self._field, height, size, seed)

    def ramp(
        self, start: Sequence[float], end: Sequence[float], width: float, *, falloff: float = 0.5
    ) -> None:
        """An even slope between two points: `(x, y)` on the ground, or `(x, y, height)`.

        The outer share `falloff` of its `width` blends into the ground.
        """
        from wgterrain.scene import shaping

        shaping.ramp(self._field, start, end, width, falloff)

    def stamp(
        self,
        image: PathLike | ArrayLike,
        x: float,
        y: float,
        size: float,
        height: float,
        *,
        heading: float = 0.0,
    ) -> None:
        """Raises the ground round `(x, y)` by a grey image, `size` metres wide, whose white is `height`."""
        from wgterrain.scene import shaping

        shaping.stamp(self._field, image, x, y, size, height, heading)

    def cut(self, row: int, col: int, block: ArrayLike, *, close: bool = False) -> None:
        """Cuts holes, or closes them, in the cells where `block` is true, counted from the north-west."""
        from wgterrain.scene import shaping

        shaping.cut(self._field, row, col, block, close)

    def save(self, path: PathLike) -> None:
        """Writes the heights without loss: as .tif with the cell size and georeference, or as bare .npy."""
        from wgterrain.formats.heights.writer import save_heights

        save_heights(user_path(path), self._field.store, self.cell_size, self._field.georeference)

    def _located(self) -> Georeference:
        if not (self._field.georeference and self._field.georeference.wkt):
            raise InputError(
                "the terrain has no CRS, so no longitude and latitude; open a file with one, or give --crs"
            )
        return self._field.georeference


# The package's own ways into a terrain. As methods they would be public, and kept for ever.


def field_of(terrain: Terrain) -> HeightField:
    return terrain._field  # noqa: SLF001


def source_of(terrain: Terrain) -> Source | None:
    return terrain._source  # noqa: SLF001


def describe(terrain: Terrain) -> dict[str, str]:
    """What was read, what was assumed and where it is kept."""
    field, source, crs = field_of(terrain), source_of(terrain), terrain.crs
    lines = {
        "samples": "{} rows x {} columns".format(*field.shape),
        "cell size": "{:.4g} x {:.4g} m".format(*field.cell_size),
        "extent": "{:,.6g} x {:,.6g} m".format(*field.extent_m),
        "heights": "{:.6g} to {:.6g} m".format(*field.store.range),
        "crs": "none",
    }
    if crs is not None:
        authority = crs.to_authority()
        lines["crs"] = crs.to_wkt().split('"')[1] + (f" ({':'.join(authority)})" if authority else "")
        if crs.is_geographic or crs.is_projected:
            lon, lat = terrain.to_lonlat(*np.divide(field.extent_m, 2))
            lines["centre"] = f"longitude {lon:.6f}, latitude {lat:.6f}"
    on_disk = isinstance(field.store, DiskStore) and str(field.store.entries.path)
    return lines | {"cache": on_disk or "none needed"} | (source.facts if source else {})


def _shaping(
    exaggeration: float = 1.0, opacity: Any = None, curvature: bool = False, detail: float = 0.0
) -> dict[str, Any]:
    """The same arguments of `HeightField`, checked."""
    return {
        "exaggeration": _parse_exaggeration(exaggeration),
        "invented": _parse_detail(detail),
        "curvature": parse_switch("curvature", curvature),
        "opacity": None if opacity is None else _parse_opacity(opacity),
    }


def _parse_exaggeration(value: float) -> float:
    wanted = "a factor above zero, from {:g} to {:g}".format(*EXAGGERATION_RANGE)
    factor = float(numbers("exaggeration", value, [()], wanted))
    if not EXAGGERATION_RANGE[0] <= factor <= EXAGGERATION_RANGE[1]:
        raise InputError(f"exaggeration is {value!r}; give {wanted}")
    return factor


def _parse_detail(value: float) -> Invented | None:
    wanted = f"a strength from 0, for none, to {MAX_DETAIL:g}; 1 is usual"
    strength = float(numbers("detail", value, [()], wanted))
    if not 0 <= strength <= MAX_DETAIL:
        raise InputError(f"detail is {value!r}; give {wanted}")
    if not strength:
        return None
    from wgterrain.heightfield.detail.invention import Invention

    return Invention(strength)


def _read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view


def _coordinates(first: ArrayLike, second: ArrayLike, name: str) -> tuple[np.ndarray, np.ndarray]:
    a, b = as_numbers(first, name), as_numbers(second, name)
    try:
        np.broadcast_shapes(a.shape, b.shape)
    except ValueError:
        raise InputError(f"{name}: have the shapes {a.shape} and {b.shape}; give them one shape") from None
    return a, b


def _parse_opacity(opacity: Any) -> NDArray[np.uint8]:
    if isinstance(opacity, str | os.PathLike):
        from wgterrain.formats.images.pixels import read_mask

        opacity = read_mask(user_path(opacity))
    mask = as_numbers(opacity, "opacity")
    if mask.ndim != 2 or not mask.size or max(mask.shape) > MAX_TEXTURE_SIDE:
        raise InputError(
            f"opacity: has shape {mask.shape}; give a 2-D array, at most {MAX_TEXTURE_SIDE:,} a side"
        )
    if mask.dtype == np.uint8:
        return np.array(mask, order="C")
    if not (mask.min() >= 0 and mask.max() <= 1):
        raise InputError("opacity: has values outside 0 to 1; give those, booleans, or uint8 from 0 to 255")
    return np.ascontiguousarray(mask * np.float32(255) + 0.5, np.uint8)
