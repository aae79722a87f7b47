"""transforms.json, as NeRF, Instant NGP and Nerfstudio have it.

A matrix takes a camera's axes to the world's. The camera looks along its -z with +y up, and the centre of the
top-left pixel is (0.5, 0.5).
"""

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.cameras.calibration import LARGEST, WEATHER, Intrinsics, Pose, calibrated, picture_size
from wgterrain.formats.paths import read_bytes

TRANSFORMS = "transforms.json"

_MOST_BYTES = 1 << 30
_TERMS = "k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"
_MODELS = "SIMPLE_PINHOLE", "PINHOLE", "SIMPLE_RADIAL", "RADIAL", "OPENCV", "FULL_OPENCV", "EQUIRECTANGULAR"
_TO_OPENCV = np.array([1.0, -1, -1])


def read_transforms(path: Path) -> list[Pose]:
    """A frame's own keys take the place of the file's."""
    try:
        document = json.loads(read_bytes(path, _MOST_BYTES))
    except (ValueError, RecursionError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{path}: is not JSON ({error}); correct it") from None
    frames = document.get("frames") if isinstance(document, dict) else None
    if not (isinstance(frames, list) and frames and all(isinstance(frame, dict) for frame in frames)):
        raise InputError(f'{path}: has no list of "frames"; give a transforms.json')
    poses = []
    for row, frame in enumerate(frames, 1):
        try:
            poses.append(
                _pose(row, {key: value for key, value in (document | frame).items() if value is not None})
            )
        except (ValueError, TypeError, ArithmeticError) as error:
            raise InputError(f"{path}: frame {row}: {error}; correct it") from None
    return poses


def _pose(row: int, keys: dict[str, Any]) -> Pose:
    matrix = np.array(keys.get("transform_matrix", []), float)
    if matrix.shape not in ((3, 4), (4, 4)) or abs(matrix[3:, :3]).sum() > 1e-6:
        raise ValueError("needs a transform_matrix of 4 rows of 4, with the position in the last column")
    own: dict[str, Any] = {"source": keys.get("file_path") and str(keys["file_path"])}
    for name, (low, high) in ({"time": (-LARGEST, LARGEST)} | WEATHER).items():
        if name in keys:
            own[name] = float(keys[name])
            if not low <= own[name] <= high:
                raise ValueError(f"{name} {own[name]:g} must be from {low:g} to {high:g}")
    return calibrated(row, matrix[:3, 3], (matrix[:3, :3] * _TO_OPENCV).T, _lens(keys))._replace(**own)


def _lens(keys: dict[str, Any]) -> Intrinsics:
    model = "fisheye" if keys.get("is_fisheye") else str(keys.get("camera_model", "OPENCV")).upper()
    if model not in _MODELS:
        raise ValueError(f"the camera_model {model!r} is none of {', '.join(_MODELS)}")
    size = None
    if keys.keys() & {"w", "h", "fl_x", "fl_y", "cx", "cy"}:
        if not {"w", "h"} <= keys.keys():
            raise ValueError("has lengths in pixels, and needs the picture's size as w and h")
        size = picture_size(float(keys["w"]), float(keys["h"]))
    if model == "EQUIRECTANGULAR":
        return Intrinsics(size, (1.0, None), panoramic=True)
    width, height = size or (1, 1)

    def focal(axis: str, side: int) -> float | None:
        if f"fl_{axis}" in keys:
            return float(keys[f"fl_{axis}"]) / side
        angle = keys.get(f"camera_angle_{axis}")
        return None if angle is None else 0.5 / math.tan(float(angle) / 2)

    if (across := focal("x", width)) is None:
        raise ValueError("needs a focal length, as fl_x or camera_angle_x")
    terms = tuple(map(float, keys.get("distortion_params", ()))) or None
    if terms:  # which Nerfstudio orders in a way of its own
        keys = keys | dict(zip(("k1", "k2", "k3", "k4", "p1", "p2"), terms, strict=False))
    terms = tuple(float(keys.get(name, 0)) for name in _TERMS)
    if any(terms[5:]) and model != "FULL_OPENCV":
        raise ValueError("k4 to k6 are read only as OpenCV's, with the camera_model FULL_OPENCV")
    centre = float(keys.get("cx", width / 2)) / width, float(keys.get("cy", height / 2)) / height
    return Intrinsics(size, (across, focal("y", height)), centre, terms)


def lens_keys(
    K: list[list[float]] | None, size: tuple[int, int], distortion: tuple[float, ...] | None
) -> dict[str, Any]:
    """From OpenCV's `K`, which is None for a panorama."""
    width, height = size
    (fx, _, cx), (_, fy, cy), _ = K or [[width / 2, 0, width / 2 - 0.5], [0, height, height / 2 - 0.5], []]
    keys = {"w": width, "h": height, "fl_x": fx, "fl_y": fy, "cx": cx + 0.5, "cy": cy + 0.5}
    if K is None:
        return {"camera_model": "EQUIRECTANGULAR", **keys}
    terms = dict(zip(_TERMS, distortion or (0.0,) * 5, strict=False))
    model = "FULL_OPENCV" if len(terms) > 5 else "OPENCV"
    return {"camera_model": model, **keys, "camera_angle_x": 2 * math.atan(width / 2 / fx), **terms}


def frame_keys(picture: str, axes: Any, eye: Iterable[float]) -> dict[str, Any]:
    """`axes` is OpenCV's `R`."""
    rows = [[right, -down, -ahead, at] for right, down, ahead, at in zip(*axes, eye, strict=True)]
    return {"file_path": picture, "transform_matrix": [*rows, [0.0, 0.0, 0.0, 1.0]]}
