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
    columns, rows, depths = there.project(here.points(depth) @ (axes @ other_axes.T) + shift)
    flow = np.empty((height, width, 2), np.float32)
    flow[..., 0], flow[..., 1] = columns - np.arange(0.5, width), rows - np.arange(0.5, height)[:, None]
    if other.depth is None:
        return {"flow": flow}
    if isinstance(there, Equirectangular):
        columns %= width
    inside = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
    at, depths = (rows[inside].astype(np.intp), columns[inside].astype(np.intp)), depths[inside]
    pixel_m = (1 if isinstance(there, Parallel) else depths) / min(there.focal_px)
    pixel_error = max(pixel_error, 1)
    slack_m = pixel_error * (
        (abs(_steps(other.depth, 0)) + abs(_steps(other.depth, 1)))[at] + _SLACK_PX * pixel_m
    )
    # Just behind a crest the depths are too close to tell. But ground that faces away lies mirrored there.
    (right, below), (across, down) = ([_steps(part, axis) for axis in (1, 0)] for part in (columns, rows))
    is_mirrored = (right * down < below * across)[inside]
    occluded = ~inside
    occluded[inside] = (
        depths > other.depth[at] + np.minimum(slack_m, _MOST_SLACK * abs(depths)) * ~is_mirrored
    )
    return {"flow": flow, "occluded": occluded}


def _steps(values: NDArray[np.floating], axis: int) -> NDArray[np.floating]:
    """From each pixel to the next, on its gentler side, as the other may be an edge."""
    steps = np.diff(np.moveaxis(values, axis, 0), axis=0, prepend=np.nan, append=np.nan)
    before, after = steps[:-1], steps[1:]
    return np.moveaxis(
        np.nan_to_num(np.where(np.isnan(after) | (abs(before) < abs(after)), before, after)), 0, axis
    )
