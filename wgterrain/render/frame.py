"""A finished picture, with the buffers behind it."""

import io
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.atomic import CheckedFile, replacing
from wgterrain.formats.images.png import write_png
from wgterrain.formats.paths import user_path

_ARRAYS = ("scene", "color", "normal", "position", "depth", "shadow", "label")


@dataclass(frozen=True)
class Stats:
    triangles: int  # of ground, as selected; in a poster that no one mesh can hold, the sum over its tiles
    drawn: int  # of those, after occlusion culling
    pixel_error: float  # the bound reached
    tier: int | str
    passes: int  # ground material passes


@dataclass(frozen=True, eq=False, repr=False)
class Frame:
    """All arrays but `scene` are None unless the frame was rendered with `gbuffer=True`."""

    scene: NDArray[np.uint8]
    stats: Stats
    legend: Mapping[int, str] = field(default_factory=dict)
    color: Any = None
    normal: Any = None
    position: Any = None
    depth: Any = None
    shadow: Any = None
    label: Any = None

    def __repr__(self) -> str:
        return f"<Frame of {self.scene.shape[1]} x {self.scene.shape[0]}, {self.stats}>"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes `scene` in the image format that the name's extension gives."""
        kind = picture_format(path)
        with replacing(user_path(path)) as partial, CheckedFile(partial) as file:
            encode_picture(self, file, kind)

    def _repr_png_(self) -> bytes:
        encode_picture(self, data := io.BytesIO(), "PNG")
        return data.getvalue()


def arrays_of(frame: Frame) -> dict[str, NDArray[Any]]:
    return {name: getattr(frame, name) for name in _ARRAYS if getattr(frame, name) is not None}


def encode_picture(frame: Frame, file: BinaryIO, kind: str) -> None:
    """`kind` is from `picture_format`."""
    if kind == "PNG":
        write_png(file, frame.scene)
    else:
        from PIL import Image

        Image.fromarray(frame.scene).save(file, kind, **({"quality": 95} if kind in ("JPEG", "WEBP") else {}))


def picture_format(path: str | os.PathLike[str]) -> str:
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
    return kind
