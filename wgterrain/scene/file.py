"""Between the tables of a scene file and the dataclasses that mirror them."""

import dataclasses
import filecmp
import hashlib
import io
import math
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.atomic import replacing
from wgterrain.formats.heights.keys import TERRAIN_KEYS, HeightKeys
from wgterrain.formats.heights.units import DEEP_VOID
from wgterrain.formats.paths import find_file
from wgterrain.formats.toml_text import read_toml
from wgterrain.scene import fields
from wgterrain.scene.material import Layer
from wgterrain.scene.terrain import Terrain, field_of, source_of

FORMAT = 1

_TERRAIN_KEYS = ("heights", *(field.name for field in dataclasses.fields(HeightKeys)), *TERRAIN_KEYS)


@contextmanager
def _within(place: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def read_scene(
    path: Path, parts: dict[str, type], lists: Collection[str], terrain_keys: dict[str, Any]
) -> dict[str, Any]:
    """An object of `parts[name]` for each table in the file, or a list of them for a name in `lists`."""
    document, folder = read_toml(path), path.absolute().parent
    overrides = {key: value for key, value in terrain_keys.items() if value is not None}
    with _within(path):
        version = next((value for key, value in document.items() if key.lower() == "format"), FORMAT)
        if type(version) is not int or version != FORMAT:
            raise InputError(
                f"is in format {version!r}, and this wgterrain reads format {FORMAT}; upgrade wgterrain"
                if isinstance(version, int | float) and version > FORMAT
                else f"format: {version!r} must be {FORMAT}"
            )
        homes = {key: name for name, kind in reversed(parts.items()) for key in _keys_of(kind)}
        tables = _known(document, ["format", *parts], homes)
        tables.pop("format", None)
        with _within("[terrain]"):
            keys = _known(tables.pop("terrain", {}), _TERRAIN_KEYS, homes)
            heights = _find_heights(keys.pop("heights", None), folder)
            if "opacity" in keys and "opacity" not in overrides:
                keys["opacity"] = find_file(fields.text(keys["opacity"]), folder)
        scene: dict[str, Any] = {}
        for name, table in tables.items():
            if name in lists:
                scene[name] = _build_each(parts[name], table, name, folder)
            else:
                with _within(f"[{name}]"):
                    scene[name] = _build(parts[name], table, folder)
        return scene | {"terrain": Terrain.open(heights, **keys | overrides)}


def _keys_of(kind: type) -> Collection[str]:
    return _TERRAIN_KEYS if kind is Terrain else [field.name for field in dataclasses.fields(kind)]


def _known(table: Any, keys: Collection[str], homes: dict[str, str] | None = None) -> dict[str, Any]:
    """The table with its keys in lower case. `homes` gives the table that a misplaced key belongs in."""
    if not isinstance(table, dict):
        raise fields.refuse(table, "one table of keys, under its name in single brackets")
    known: dict[str, Any] = {}
    for typed, value in table.items():
        key = typed.lower()
        if key not in keys:
            is_misplaced = homes and key in homes and key + "s" not in keys
            remedy = f"move it under [{homes[key]}]" if homes and is_misplaced else fields.suggest(key, keys)
            raise InputError(f"unknown key {typed!r}; {remedy}")
        if key in known:
            raise InputError(f"{key} is given twice; remove one")
        known[key] = value
    return known


def _find_heights(value: Any, folder: Path) -> Any:
    if value is None:
        raise InputError('heights is missing; name the height file, as in heights = "terrain.tif"')
    if isinstance(value, list):
        return [item if item == "" else _find_heights(item, folder) for item in value]  # "" is a missing tile
    with _within("heights"):
        return find_file(fields.text(value), folder)


def _build_each(kind: type, tables: Any, name: str, folder: Path) -> list[Any]:
    built = []
    for number, table in enumerate(tables if isinstance(tables, list) else [tables], 1):
        with _within(f"{name} number {number}"):
            built.append(_build(kind, table, folder))
    return built


def _build(kind: type, table: Any, folder: Path) -> Any:
    values = _known(table, _keys_of(kind))
    for field in dataclasses.fields(kind):
        key, check = field.name, fields.checks_of(kind).get(field.name)
        if key not in values:
            if field.default is dataclasses.MISSING:
                raise InputError(f"{key} is missing; add it")
        elif key == "layers":
            values[key] = _build_each(Layer, values[key], key, folder)
        elif isinstance(check, fields.File):
            with _within(key):
                names = values[key] if check.many and isinstance(values[key], list) else [values[key]]
                if not all(isinstance(name, str) for name in names):
                    raise fields.refuse(values[key], "the name of a file, in quotes")
                files = [name if check.is_word(name) else find_file(name, folder) for name in names]
            values[key] = files if check.many else files[0]
    try:
        return kind(**values)
    except InputError as error:  # the caller names the table
        raise InputError(str(error).removeprefix(kind.__name__.lower()).lstrip(": ")) from None


def write_scene(path: Path, terrain: Terrain, parts: dict[str, Any]) -> None:
    """Writes the file, and any data that no file holds yet beside it: all of them, or none."""
    import tomli_w

    if path.suffix.lower() != ".toml":
        raise InputError(f"{path}: a scene is saved as TOML; end the name with .toml")
    writer = _Writer(path)
    try:
        with replacing(path) as temporary:
            document = {"format": FORMAT, "terrain": writer.terrain(terrain)}
            tables = {name: writer.plain(part, name) for name, part in parts.items() if part}
            text = tomli_w.dumps(document | {name: table for name, table in tables.items() if table})
            try:
                temporary.write_bytes(text.encode())
            except UnicodeEncodeError:
                raise InputError(f"{path}: a name in the scene is not valid Unicode; rename it") from None
    except BaseException:
        for made in writer.made:
            made.unlink(missing_ok=True)
        raise


class _Writer:
    """Turns objects into TOML's types. Data goes into files named for their content, which replace none."""

    def __init__(self, path: Path) -> None:
        self._stem = path.stem[:48]
        self._folder = Path(os.path.realpath(path.parent))
        self._saved: dict[int, Path] = {}  # by the object's id: many props may share a mesh
        self.made: list[Path] = []

    def terrain(self, terrain: Terrain) -> dict[str, Any]:
        source = source_of(terrain)
        keys = dict(source.keys) if source else {}
        if source and not field_of(terrain).revision:
            keys = {"heights": source.heights} | keys
        else:
            suffix = ".npy" if field_of(terrain).georeference is None else ".tif"
            heights = self._beside("heights", field_of(terrain).fingerprint(), suffix, terrain.save)
            keys = {"heights": heights, "opacity": keys.get("opacity"), "cell_size": terrain.cell_size}
            if suffix == ".npy" and field_of(terrain).store.range[0] <= DEEP_VOID:
                keys["nodata"] = math.nan  # else such a depth would be taken for a void
        keys["exaggeration"] = None if terrain.exaggeration == 1 else terrain.exaggeration
        keys["curvature"] = terrain.curvature or None
        opacity = keys.get("opacity")
        keys["opacity"] = Path(opacity) if isinstance(opacity, str | os.PathLike) else terrain.opacity
        for key in "crs", "dtype":
            if not isinstance(keys.get(key), str | int | None):
                keys[key] = str(keys[key]) if key == "crs" else np.dtype(keys[key]).str
        return {key: self.plain(value, key) for key, value in keys.items() if value is not None}

    def plain(self, value: Any, key: str) -> Any:
        if dataclasses.is_dataclass(value):
            return {name: self.plain(item, name) for name, item in fields.given(value).items()}
        if isinstance(value, list | tuple):
            return [self.plain(item, key) for item in value]
        if isinstance(value, Path):
            return self._relative(value)
        if isinstance(value, np.ndarray | np.generic) and value.ndim < 2:
            return value.tolist()
        if isinstance(value, str | int | float):
            return value
        if id(value) not in self._saved:
            content, suffix = _encoded(value, key)
            digest = hashlib.sha256(content).hexdigest()
            self._saved[id(value)] = self._beside(key, digest, suffix, lambda path: path.write_bytes(content))
        return self._relative(self._saved[id(value)])

    def _beside(self, key: str, digest: str, suffix: str, write: Callable[[Path], object]) -> Path:
        path = first = self._folder / f"{self._stem}.{key}-{digest[:8]}{suffix}"
        while os.path.lexists(path):
            path = path.with_stem(path.stem + "+")
        with replacing(path) as temporary:
            write(temporary)
        self.made.append(path)
        if first != path and filecmp.cmp(first, path, shallow=False):
            self.made.pop().unlink()
            return first
        return path

    def _relative(self, path: Path) -> str:
        path = Path(os.path.realpath(path.parent), path.name)
        if path.drive != self._folder.drive:
            return path.as_posix()
        name = Path(os.path.relpath(path, self._folder)).as_posix()
        return f"./{name}" if fields.File(("albedo",)).is_word(name) else name


def _encoded(data: Any, key: str) -> tuple[bytes, str]:
    """An array or a trimesh object as the content and the suffix of a file that reads back the same."""
    from PIL import Image

    if not isinstance(data, np.ndarray):
        from wgterrain.formats.meshes.glb_writer import as_glb
        from wgterrain.formats.meshes.reading import read_model

        return as_glb(read_model(data)), ".glb"
    file = io.BytesIO()
    if data.dtype == np.uint8 and key != "map" and (data.ndim == 2 or 2 <= data.shape[2] <= 4):
        Image.fromarray(data).save(file, "PNG")
        return file.getvalue(), ".png"
    np.save(file, data)
    return file.getvalue(), ".npy"
