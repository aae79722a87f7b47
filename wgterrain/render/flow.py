"""Optical flow and occlusion between two cameras, from their depths. The scene holds still in between."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.render.arrays import Arrays
from wgterrain.render.lenses import Equirectangular, Parallel, lens_of
from wgterrain.scene.camera import Camera

Depths = NDArray[np.float32]

_SLACK_PX = 2.0  # the two pictures have different meshes, whose depths differ by about a pixel's width
_MOST_SLACK = 0.1  # of the depth: both sides of a twig are edges, and no steps along a surface


class Sighting(NamedTuple):
    camera: Camera
    depth: Depths | None


def flow_between(camera: Camera, depth: Depths, other: Sighting, pixel_error: float) -> Arrays:
    """`occluded` too, if the other camera's depth is given."""
    height, width = depth.shape
    here, there = (lens_of(one, (width, height)) for one in (camera, other.camera))
    axes, other_axes = (one.to_opencv((width, height))[1] for one in (camera, other.camera))
    shift = other_axes @ np.subtract(camera.eye, other.camera.eye)
    columns, rows, depths = there.project(here.moved_points(depth, other_axes @ axes.T, shift))
    flow = np.empty((height, width, 2), np.float32)
    flow[..., 0] = columns - np.arange(0.5, width, dtype=np.float32)
    flow[..., 1] = rows - np.arange(0.5, height, dtype=np.float32)[:, None]
    if other.depth is None:
        return {"flow": flow}
    if isinstance(there, Equirectangular):
        columns %= width
    inside = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
    at = np.where(inside, rows, 0).astype(np.intp) * width + np.where(inside, columns, 0).astype(np.intp)
    pixel_m = (1 if isinstance(there, Parallel) else depths) / min(there.focal_px)
    steps_m = abs(_steps(other.depth, 0)) + abs(_steps(other.depth, 1))
    slack_m = np.minimum(
        max(pixel_error, 1) * (steps_m.take(at) + _SLACK_PX * pixel_m), _MOST_SLACK * abs(depths)
    )
    # Just behind a crest the depths are too close to tell. But ground that faces away lies mirrored there.
    (right, below), (across, down) = ([_steps(part, axis) for axis in (1, 0)] for part in (columns, rows))
    is_mirrored = right * down < below * across
    is_behind = depths > other.depth.take(at) + slack_m * ~is_mirrored
    return {"flow": flow, "occluded": ~inside | is_behind | _is_empty(other.depth).take(at)}


def _is_empty(depth: Depths) -> NDArray[np.bool]:
    """Where no surface is within a pixel. A point that lands there is behind the terrain's wall."""
    empty = np.pad(np.isnan(depth), 1, "edge")
    empty = empty[:-2] & empty[1:-1] & empty[2:]
    return np.asarray(empty[:, :-2] & empty[:, 1:-1] & empty[:, 2:])


def _steps(values: NDArray[np.floating], axis: int) -> NDArray[np.floating]:
    """From each pixel to the next, on its gentler side, as the other may be an edge."""
    none = values.dtype.type(np.nan)
    steps = np.diff(np.moveaxis(values, axis, 0), axis=0, prepend=none, append=none)
    sizes = abs(steps)
    gentler = np.where(np.isnan(steps[1:]) | (sizes[:-1] < sizes[1:]), steps[:-1], steps[1:])
    gentler[np.isnan(gentler)] = 0
    return np.moveaxis(gentler, 0, axis)
