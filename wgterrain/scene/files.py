"""Which files the parts of a scene read, and whether they have changed."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from wgterrain.errors import InputError
from wgterrain.formats.heights.stamps import change_time
from wgterrain.formats.images.imagery import sidecars
from wgterrain.formats.paths import find_file
from wgterrain.scene import fields
from wgterrain.scene.material import Material

Stamps = tuple[tuple[int, int, int, int] | None, ...]

_TILED = r"""\bsource\s*=\s*(?:"([^"]+)"|'([^']+)')"""
_GLTF = r'"uri"\s*:\s*("(?!data:)[^"]+")'
# How each kind of file names the files that belong to it.
_REFERENCES = {
    ".tmx": _TILED,
    ".tsx": _TILED,
    ".vrt": r"<Source(?:Filename|Dataset)[^>]*>([^<]+)<",
    ".obj": r"(?mi)^[ \t]*mtllib[ \t]+(.+?)\s*$",
    ".mtl": r"(?mi)^[ \t]*map_\w+\s+(?:-\w+(?:\s+(?:[-+.\d]+|on|off|[rgbmlz])(?=\s))+\s+)*(.+?)\s*$",
    ".gltf": _GLTF,
    ".glb": _GLTF,
}


def files_of(part: fields.Table | Sequence[fields.Table]) -> list[Path]:
    """Every file that a table, or each of several, reads: those that it names, and their companions.

    Some may not exist, and would be read if they did, such as a drape's world file or a missing .mtl.
    """
    named: dict[Path, None] = {}
    optional: list[Path] = []
    tables = [part] if isinstance(part, fields.Table) else list(part)
    for table in tables:
        kind: type = type(table)
        for key in _file_keys(kind):
            value = getattr(table, key)
            for item in value if isinstance(value, tuple) else (value,):
                if isinstance(item, Path):
                    named[item] = None
        if isinstance(table, Material):
            tables += (*table.layers, *table.extra_layers)
            if isinstance(table.image, Path):
                optional += _optional_sidecars(table.image)
    return list(dict.fromkeys([*(file for path in named for file in with_companions(path)), *optional]))


def stamps(files: Iterable[Path]) -> Stamps:
    """A value that changes when one of the files is written, replaced, made or removed."""
    return tuple(map(_stamp, files))


def with_companions(path: Path) -> list[Path]:
    """The file, its sidecars, the files that it names, and those that they name in turn."""
    files = [path]
    with suppress(OSError):
        files += sidecars(path)
        if path.suffix.lower() == ".shp":
            parts = {path.stem.lower() + ending for ending in (".shx", ".dbf", ".cpg")}
            files += sorted(entry for entry in path.parent.glob("*") if entry.name.lower() in parts)
    known = set(files)
    for file in files:
        with suppress(OSError, ValueError):  # whatever loads the file reports it
            for other in _named_in(file):
                if other not in known:
                    known.add(other)
                    files.append(other)
    return files


@cache
def _file_keys(kind: type) -> list[str]:
    return [key for key, check in fields.checks_of(kind).items() if isinstance(check, fields.File)]


def _optional_sidecars(image: Path) -> list[Path]:
    suffix = image.suffix
    instead = (f"{suffix[:2]}{suffix[-1:]}w", f"{suffix}w", ".wld", ".prj")
    endings = (*instead, *(suffix + added for added in (".aux.xml", ".ovr", ".msk")))
    return [image.parent / (image.stem + ending) for ending in endings]


def _stamp(file: Path) -> tuple[int, int, int, int] | None:
    try:
        status = file.stat()
        return status.st_size, status.st_mtime_ns, status.st_ino, change_time(file)
    except (OSError, ValueError):
        return None


def _named_in(path: Path) -> Iterator[Path]:
    import html

    suffix, folder = path.suffix.lower(), path.parent
    if suffix not in _REFERENCES or not path.is_file():
        return
    for match in re.finditer(_REFERENCES[suffix], _text_of(path)):
        name = match[match.lastindex or 0]
        if suffix in (".gltf", ".glb"):
            yield _located(folder, unquote(json.loads(name)))
        elif suffix in (".obj", ".mtl"):
            # Exporters write the paths of the author's machine, and an mtllib line may list several names.
            for typed in dict.fromkeys([name, *(name.split() if suffix == ".obj" else [])]):
                bare = typed.strip('"').replace("\\", "/")
                yield (file := _located(folder, bare, bare.rpartition("/")[2]))
                if file.is_file() and typed == name:
                    break
        elif suffix == ".vrt" and not re.search("relativeToVRT=.1", match[0]):
            yield _located(folder, os.path.realpath(html.unescape(name)), html.unescape(name))
        else:
            yield _located(folder, html.unescape(name))


def _text_of(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(20)  # in a GLB, this gives the length of the JSON that follows
        is_glb = start.startswith(b"glTF")
        content = file.read(int.from_bytes(start[12:16], "little")) if is_glb else start + file.read()
    return content.decode("utf-8-sig", "replace").replace("\r", "\n")


def _located(folder: Path, *names: str) -> Path:
    """The first of the names that is found, or else where the first would be."""
    for name in names:
        with suppress(InputError):
            return Path(os.path.realpath(find_file(name, folder)))
    return folder / names[0]
