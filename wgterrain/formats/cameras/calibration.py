"""A pose, and the lens that a COLMAP model or a transforms.json gives with it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.limits import MAX_PICTURE_SIDE

Vector = tuple[float, float, float]

LARGEST = 1e9
WEATHER = {"sun_azimuth": (-LARGEST, LARGEST), "sun_elevation": (-90, 90), "haze": (0, 100), "clouds": (0, 1)}


class Intrinsics(NamedTuple):
    """Lengths are in shares of the picture's width and height, from its top-left corner."""

    size: tuple[int, int] | None
    focal: tuple[float, float | None]  # with no second, the pixels are square
    centre: tuple[float, float] = (0.5, 0.5)
    distortion: tuple[float, ...] | None = None  # as OpenCV orders them
    panoramic: bool = False


class Pose(NamedTuple):
    """What is None is left to the flags and the scene."""

    row: int  # the line in the file, from 1, as a spreadsheet numbers it; or the frame's place in a JSON list
    eye: Vector
    target: Vector
    fov: float | None
    time: float | None
    roll: float | None = None
    sun_azimuth: float | None = None
    sun_elevation: float | None = None
    haze: float | None = None
    clouds: float | None = None
    up: Vector | None = None
    lens: Intrinsics | None = None
    source: str | None = None  # the name of the picture that the file has for it


def picture_size(width: float, height: float) -> tuple[int, int]:
    if not all(1 <= side <= MAX_PICTURE_SIDE and side % 1 == 0 for side in (width, height)):
        raise ValueError(f"the size {width:g} x {height:g} must be whole pixels, up to {MAX_PICTURE_SIDE:,}")
    return int(width), int(height)


def calibrated(row: int, eye: NDArray[np.float64], axes: NDArray[np.float64], lens: Intrinsics) -> Pose:
    """`axes` are the camera's right, down and forward, as rows. A ValueError says what is wrong."""
    numbers = [*eye, *axes.ravel(), *filter(None, lens.focal), *lens.centre, *(lens.distortion or ())]
    if not all(abs(number) < LARGEST for number in numbers):
        raise ValueError(f"has a number that is not finite, or not within {LARGEST:g}")
    if not all(focal is None or 1e-4 < focal < 1e6 for focal in lens.focal):
        raise ValueError("the focal length must be above 0, in pixels")
    axes = axes / (math.hypot(*axes[2]) or 1)
    if abs(axes @ axes.T - np.eye(3)).max() > 1e-3 or np.linalg.det(axes) < 0:
        raise ValueError("its rotation mirrors, shears or is empty")
    eye_at, target, up = (tuple(point.tolist()) for point in (eye, eye + axes[2], -axes[1]))
    return Pose(row, eye_at, target, None, None, up=up, lens=lens)
