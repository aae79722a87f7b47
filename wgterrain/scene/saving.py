"""Writes a scene file that opens as the same picture, legend and heights."""

import dataclasses
import filecmp
import hashlib
import io
import math
import os
import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from wgterrain.errors import InputError
from wgterrain.formats.atomic import replacing
from wgterrain.formats.cache_folder import autosave_folder, is_cached
from wgterrain.formats.embedded import Embedded
from wgterrain.formats.heights.units import DEEP_VOID
from wgterrain.formats.images.pixels import read_mask
from wgterrain.formats.toml_text import read_toml_text
from wgterrain.heightfield.pyramid import tiles
from wgterrain.heightfield.sheet import Sheet
from wgterrain.scene import cutouts, fields
from wgterrain.scene.file import FORMAT
from wgterrain.scene.material import Layer, Material, layer_names, with_own_layers
from wgterrain.scene.overlays import overlay_name
from wgterrain.scene.terrain import Terrain, field_of, source_of

_MOST_TYPED = 1 << 16  # a longer file with no comments is a program's, and is written afresh


def write_scene(path: Path, terrain: Terrain, parts: dict[str, Any], like: Path | None = None) -> list[Path]:
    """Writes the file, and any data that no file holds yet beside it: all of them, or none.

    It has the comments of the scene file `like`. Returns the data files that are new.
    """
    writer, parts = _Writer(path), parts | _spelled_out(terrain, **parts)
    try:
        with replacing(path) as temporary:
            document = {"format": FORMAT, "terrain": writer.terrain(terrain)}
            tables = {name: writer.plain(part, name) for name, part in parts.items() if part}
            document |= {name: table for name, table in tables.items() if table or name == "contours"}
            text = _typed_like(like, document, parts) or tomli_w.dumps(document)
            try:
                temporary.write_bytes(text.encode())
            except UnicodeEncodeError:
                raise InputError(f"{path}: a name in the scene is not valid Unicode; rename it") from None
    except BaseException:
        for made in writer.made:
            made.unlink(missing_ok=True)
        raise
    return writer.made


def _typed_like(like: Path | None, document: dict[str, Any], parts: dict[str, Any]) -> str | None:
    """None if there is no such file, or nothing in it to keep."""
    if like is None or like.suffix.lower() != ".toml":
        return None
    try:
        text, _ = read_toml_text(like)
    except InputError:
        return None
    comments = re.findall(r"(?m)^[ \t]*#.*\n", text)
    if len(text) > _MOST_TYPED and not re.search(r"(?m)(^|\s)#", text):
        return None
    from wgterrain.formats.toml_merging import merged

    tables = {name: part[0] if isinstance(part, Sequence) else part for name, part in parts.items() if part}
    defaults: dict[str, dict[str, Any]] = {
        name: {
            it.name: it.default
            for it in dataclasses.fields(table)
            if isinstance(it.default, str | int | float)
        }
        for name, table in (tables | {"layers": Layer, "extra_layers": Layer}).items()
    }
    defaults |= {"": {name: {} for name in ("material", "sun", "sky")}}
    defaults["terrain"] = {"exaggeration": 1.0, "curvature": False}
    try:
        text = merged(text, document, defaults)
    except ValueError:
        text = "".join(comments) + tomli_w.dumps(document)
    return text.replace("\n", "\r\n") if b"\r\n" in like.read_bytes() else text


def _spelled_out(terrain: Terrain, material: Material, **parts: Any) -> dict[str, Any]:
    """The parts whose defaults would differ once their data is in files, with those defaults given."""
    names, own = layer_names(material), material.layers or material.extra_layers
    layers = [
        _named(it, it.albedo, name) for it, name in zip(own, names[len(names) - len(own) :], strict=True)
    ]
    # The look follows the relief as it was before any edit, which the saved heights do not tell.
    relief = material.relief or (field_of(terrain).relief if field_of(terrain).revision else None)
    legend = iter(cutouts.legend_names(parts["vegetation"], parts["props"], names))
    overlays = [_named(it, it.source, overlay_name(it, n)) for n, it in enumerate(parts["overlays"], 1)]
    return {
        "material": dataclasses.replace(with_own_layers(material, layers), relief=relief),
        "overlays": overlays,
    } | {
        key: [_named(table, cutouts.source_of(table), next(legend)) for table in parts[key]]
        for key in ("vegetation", "props")
    }


def _named(table: Any, source: Any, name: str) -> Any:
    """A table with no name would take that of its new file."""
    is_data = not isinstance(source, str | Path | None)
    return dataclasses.replace(table, name=name) if is_data and not table.name else table


class _Writer:
    """Turns objects into TOML's types. Data goes into files named for their content, which replace none."""

    def __init__(self, path: Path) -> None:
        self._stem = path.stem[:48]
        self._folder = Path(os.path.realpath(path.parent))
        # By the object's id, as many props may share a mesh; and by digest, so that equal data is one file.
        self._saved: dict[int | str, Path] = {}
        self._seen: list[object] = []  # an id is another object's once its own is gone
        self.made: list[Path] = []
        self._autosaves = Path(os.path.realpath(autosave_folder()))

    def terrain(self, terrain: Terrain) -> dict[str, Any]:
        source = source_of(terrain)
        keys = dict(source.keys) if source else {}
        if source and not field_of(terrain).revision and source.is_current():
            keys = {"heights": source.heights} | keys
        else:
            store = field_of(terrain).store
            if all(np.isnan(store.window(held)).all() for _, held in tiles(store.shape, 0)):
                raise InputError("heights: edits have left nothing but voids; keep some ground")
            suffix = ".npy" if field_of(terrain).georeference is None else ".tif"
            heights = self._beside("heights", field_of(terrain).fingerprint(), suffix, terrain.save)
            keys = {"heights": heights, "opacity": keys.get("opacity"), "cell_size": terrain.cell_size}
            if suffix == ".npy" and store.range[0] <= DEEP_VOID:
                keys["nodata"] = math.nan  # else such a depth would be taken for a void
        keys["exaggeration"] = None if terrain.exaggeration == 1 else terrain.exaggeration
        keys["curvature"] = terrain.curvature or None
        keys["detail"] = terrain.detail or None
        if not _holds(keys.get("opacity"), terrain.opacity):
            keys["opacity"] = terrain.opacity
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
            if value.is_relative_to(self._autosaves):  # recovered data, which will not stay there
                digest = hashlib.sha256(value.read_bytes()).hexdigest()
                value = self._beside(key, digest, value.suffix, partial(shutil.copyfile, value))
            if is_cached(value):  # the scene must outlast the cache
                value = self._beside(
                    value.stem, value.parent.name, value.suffix, partial(shutil.copyfile, value)
                )
            return self._relative(value)
        if isinstance(value, np.ndarray | np.generic) and value.ndim < 2:
            return value.tolist()
        if isinstance(value, str | int | float | datetime):
            return value
        if id(value) not in self._saved:
            content, suffix = _encoded(value, key)
            digest = hashlib.sha256(content).hexdigest()
            if digest not in self._saved:
                self._saved[digest] = self._beside(
                    key, digest, suffix, lambda path: path.write_bytes(content)
                )
            self._saved[id(value)] = self._saved[digest]
            self._seen.append(value)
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


def _holds(path: object, mask: Any) -> bool:
    """Whether this is a file that still reads as the mask."""
    with suppress(InputError):
        return isinstance(path, Path) and np.array_equal(read_mask(path), mask)
    return False


def _encoded(data: Any, key: str) -> tuple[bytes, str]:
    """An array or a trimesh object as the content and the suffix of a file that reads back the same."""
    from PIL import Image

    data = np.asarray(data) if isinstance(data, Sheet) else data
    if isinstance(data, Embedded):
        return data.content, data.suffix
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
