"""A finished picture, with the buffers behind it."""

import io
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.atomic import CheckedFile, replacing
from wgterrain.formats.images.matte import cut_out
from wgterrain.formats.images.png import write_png
from wgterrain.formats.paths import user_path
from wgterrain.scene.fields import suggest

GBUFFER = ("scene", "color", "normal", "position", "depth", "shadow", "label")  # of `gbuffer=True`
MOTION = ("flow", "occluded")  # which need a second camera
ARRAYS = (*GBUFFER, *MOTION, "instance", "geometric_normal", "radiance")


@dataclass(frozen=True)
class Stats:
    triangles: int  # of ground, as selected; in a poster that no one mesh can hold, the sum over its tiles
    drawn: int  # of those, after occlusion culling
    pixel_error: float  # the bound reached
    tier: int | str
    passes: int  # ground material passes


@dataclass(frozen=True, eq=False, repr=False)
class Frame:
    """All arrays but `scene` are None unless `gbuffer` asked for them."""

    scene: NDArray[np.uint8]
    stats: Stats
    legend: Mapping[int, str] = field(default_factory=dict)
    color: Any = None
    normal: Any = None
    position: Any = None
    depth: Any = None
    shadow: Any = None
    label: Any = None
    flow: Any = None
    occluded: Any = None
    instance: Any = None
    geometric_normal: Any = None
    radiance: Any = None
    _clear: Any = None  # the share of each pixel that is sky, out of 255

    def __repr__(self) -> str:
        return f"<Frame of {self.scene.shape[1]} x {self.scene.shape[0]}, {self.stats}>"

    def save(self, path: str | os.PathLike[str], transparent: bool = False) -> None:
        """Writes `scene` in the image format that the name's extension gives: if asked, with a clear sky."""
        kind = picture_format(path, transparent)
        with replacing(user_path(path)) as partial, CheckedFile(partial) as file:
            encode_picture(self, file, kind, transparent)

    def _repr_png_(self) -> bytes:
        encode_picture(self, data := io.BytesIO(), "PNG")
        return data.getvalue()


def array_names(wanted: Any, argument: str = "gbuffer") -> tuple[str, ...]:
    """Those that a flag, a list or a text with commas asks for, each once and in the usual order."""
    if isinstance(wanted, str):
        wanted = re.findall(r"[^\s,;]+", wanted)
    if not isinstance(wanted, Iterable):
        return GBUFFER if wanted else ()
    names = [str(name).lower().replace("-", "_") for name in wanted]
    if unknown := [name for name in names if name not in ARRAYS]:
        raise InputError(f"{argument}: there is no array {unknown[0]!r}; {suggest(unknown[0], ARRAYS)}")
    return tuple(name for name in ARRAYS if name in names)


def arrays_of(frame: Frame) -> dict[str, NDArray[Any]]:
    return {name: getattr(frame, name) for name in ARRAYS if getattr(frame, name) is not None}


def clear_of(frame: Frame) -> NDArray[np.uint8]:
    clear = frame._clear  # noqa: SLF001
    return np.zeros(frame.scene.shape[:2], np.uint8) if clear is None else np.asarray(clear)


def encode_picture(frame: Frame, file: BinaryIO, kind: str, transparent: bool = False) -> None:
    """`kind` is from `picture_format`."""
    picture = cut_out(frame.scene, clear_of(frame)) if transparent else frame.scene
    if kind == "PNG":
        write_png(file, picture)
    else:
        from PIL import Image

        Image.fromarray(picture).save(file, kind, **({"quality": 95} if kind in ("JPEG", "WEBP") else {}))


def picture_format(path: str | os.PathLike[str], transparent: bool = False) -> str:
    """Pillow's name for it. Lets a caller refuse a file's name before it draws."""
    kinds = {
        "png": "PNG",
        "jpg": "JPEG",
        "jpeg": "JPEG",
        "webp": "WEBP",
        "tif": "TIFF",
        "tiff": "TIFF",
        "bmp": "BMP",
    }
    if (kind := kinds.get(Path(path).suffix.lower()[1:])) is None:
        raise InputError(f"{path}: is not the name of a picture; end it in .{', .'.join(kinds)}")
    if transparent and kind in ("JPEG", "BMP"):
        raise InputError(f"{path}: {kind} cannot be transparent; end the name in .png, .webp or .tif")
    return kind
