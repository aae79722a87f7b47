"""A digest of a scene's parts: their settings, their arrays and the content of the files that they name."""

import dataclasses
import hashlib
import json
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from wgterrain.formats.embedded import Embedded
from wgterrain.formats.meshes.reading import read_model
from wgterrain.heightfield.sheet import Sheet
from wgterrain.scene.files import with_companions

_MOST_BYTES_HASHED = 1 << 30  # a larger file is known by its size and date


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
        if isinstance(value, np.ndarray | Sheet):
            return value.dtype.str, value.shape, _digest(np.ascontiguousarray(value))
        if isinstance(value, Embedded):
            return _digest(value.content)
        if isinstance(value, datetime):
            return value.isoformat()
        if isinstance(value, str | int | float | None):
            return value
        if id(value) not in meshes:
            meshes[id(value)] = fingerprint(read_model(value))
        return meshes[id(value)]

    return _digest(json.dumps(plain(parts)).encode())


def _digest(content: Any) -> str:
    return hashlib.sha256(content).hexdigest()


def _file_digest(path: Path) -> list[str]:
    digests = []
    for file in with_companions(path):
        with suppress(OSError, ValueError):  # whatever loads the file reports it
            status = file.stat()
            if status.st_size > _MOST_BYTES_HASHED or not file.is_file():
                digests.append(f"{status.st_size} {status.st_mtime_ns}")
                continue
            with file.open("rb") as stream:
                digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
    return digests
