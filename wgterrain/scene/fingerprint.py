"""A digest of a scene's parts: their settings, their arrays and the content of the files that they name."""

import dataclasses
import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from wgterrain.formats.images.imagery import sidecars
from wgterrain.formats.meshes.reading import read_model
from wgterrain.formats.paths import find_file

_MOST_BYTES_HASHED = 1 << 30  # a larger file is known by its size and date
# How each kind of file names the files that belong to it.
_REFERENCES = {
    ".tmx": r'source="([^"]+)"',
    ".tsx": r'source="([^"]+)"',
    ".vrt": r"<SourceFilename[^>]*>([^<]+)<",
    ".obj": r"(?m)^\s*mtllib\s+(.+?)\s*$",
    ".mtl": r"(?mi)^\s*map_\w+\s+(?:-\w+(?:\s+(?:[-+.\d]+|on|off))+\s+)*(.+?)\s*$",
    ".gltf": r'"uri"\s*:\s*("(?!data:)[^"]+")',
}


def fingerprint(parts: Any) -> str:
    file_digest = cache(_file_digest)
    meshes: dict[int, str] = {}

    def plain(value: Any) -> Any:
        if dataclasses.is_dataclass(value):
            return [plain(getattr(value, field.name)) for field in dataclasses.fields(value)]
        if isinstance(value, list | tuple):
            return [plain(item) for item in value]
        if isinstance(value, Path):
            return value.name, file_digest(value)
        if isinstance(value, np.ndarray):
            return value.dtype.str, value.shape, _digest(np.ascontiguousarray(value))
        if isinstance(value, str | int | float | None):
            return value
        if id(value) not in meshes:
            meshes[id(value)] = fingerprint(read_model(value))
        return meshes[id(value)]

    return _digest(json.dumps(plain(parts)).encode())


def _digest(content: Any) -> str:
    return hashlib.sha256(content).hexdigest()


def _file_digest(path: Path) -> list[str]:
    digests, files = [], [path, *sidecars(path)]
    for file in files:
        with suppress(OSError):  # whatever loads the file reports it
            status = file.stat()
            if status.st_size > _MOST_BYTES_HASHED or not file.is_file():
                digests.append(f"{status.st_size} {status.st_mtime_ns}")
                continue
            with file.open("rb") as stream:
                digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
            files.extend(other for other in _named_in(file) if other not in files)
    return digests


def _named_in(path: Path) -> Iterator[Path]:
    import html

    if pattern := _REFERENCES.get(path.suffix.lower()):
        for name in re.findall(pattern, path.read_text(encoding="utf-8-sig", errors="replace")):
            with suppress(ValueError):
                typed = unquote(json.loads(name)) if name.startswith('"') else html.unescape(name)
                yield find_file(typed, path.parent).resolve()
