"""A finished picture, with the buffers behind it."""

import io
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.atomic import replacing

_ARRAYS = ("scene", "color", "normal", "position", "depth", "shadow", "label")
_SAVE_OPTIONS: dict[str, dict[str, Any]] = {"PNG": {"compress_level": 1}, "JPEG": {"quality": 95}}


@dataclass(frozen=True)
class Stats:
    triangles: int  # of ground, as selected; a poster without a budget counts those of each of its tiles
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
        with replacing(Path(path).expanduser()) as partial:
            self._encode(partial, kind)

    def _encode(self, target: Path | io.BytesIO, kind: str) -> None:
        from PIL import Image

        Image.fromarray(self.scene).save(target, kind, **_SAVE_OPTIONS.get(kind, {}))

    def _repr_png_(self) -> bytes:
        self._encode(data := io.BytesIO(), "PNG")
        return data.getvalue()

    def _arrays(self) -> dict[str, NDArray[Any]]:
        return {name: getattr(self, name) for name in _ARRAYS if getattr(self, name) is not None}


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
