"""Reads the tables of a scene file into the dataclasses that mirror them."""

import dataclasses
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wgterrain.errors import InputError
from wgterrain.formats.heights.keys import TERRAIN_KEYS, HeightKeys
from wgterrain.formats.paths import find_file
from wgterrain.formats.toml_text import read_toml
from wgterrain.scene import fields
from wgterrain.scene.material import Layer
from wgterrain.scene.terrain import Terrain

FORMAT = 1

_TERRAIN_KEYS = ("heights", *(field.name for field in dataclasses.fields(HeightKeys)), *TERRAIN_KEYS)
_AIM_KEYS = ("target", "fov", "heading", "tilt", "distance", "ortho", "width")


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
        aim = tables.pop("camera") if _is_aimed(tables.get("camera")) else None
        for name, table in tables.items():
            if name in lists:
                scene[name] = _build_each(parts[name], table, name, folder)
            else:
                with _within(f"[{name}]"):
                    scene[name] = _build(parts[name], table, folder)
        scene["terrain"] = Terrain.open(heights, **keys | overrides)
        if aim is not None:
            with _within("[camera]"):
                scene["camera"] = _aim(scene["terrain"], _known(aim, _AIM_KEYS))
        return scene


def _is_aimed(table: Any) -> bool:
    """Whether it is a [camera] with no eye, but a heading, a tilt or the like."""
    keys = {key.lower() for key in table} if isinstance(table, dict) else set()
    return "eye" not in keys and bool(keys & set(_AIM_KEYS[2:]))


def _aim(terrain: Terrain, keys: dict[str, Any]) -> Any:
    from wgterrain.scene.fitting import aimed

    if not isinstance(keys.get("ortho", False), bool):
        raise InputError(f"ortho: {keys['ortho']!r} must be true or false, without quotes")
    try:
        return aimed(terrain, (16, 9), **keys)
    except InputError as error:  # the caller names the table
        raise InputError(str(error).removeprefix("camera").lstrip(": ")) from None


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
        elif key in ("layers", "extra_layers"):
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
