"""Where props stand, and which way up."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wgterrain.heightfield import queries
from wgterrain.heightfield.field import HeightField
from wgterrain.scene.cutouts import Prop

Floats = NDArray[np.float64]


def poses_of(props: Sequence[Prop]) -> Floats:
    """A row each: x, y, z or NaN, heading, pitch, roll, align and scale."""
    rows = [(*(*it.position, np.nan)[:3], it.heading, it.pitch, it.roll, it.align, it.scale) for it in props]
    return np.array(rows, float).reshape(-1, 8)


def feet_of(field: HeightField, poses: Floats) -> Floats:
    """The origins. `z` is NaN for one that should stand on the ground and is off it."""
    feet, stands = poses[:, :3].copy(), np.isnan(poses[:, 2])
    feet[stands, 2] = queries.height_at(field, *feet[stands, :2].T)
    return feet


def tilts_of(field: HeightField, poses: Floats) -> Floats:
    """Quaternions (x, y, z, w) that turn each mesh before its heading does."""
    heading, pitch, roll = np.radians(poses[:, 3:6].T)
    tilts, aligned = product(about(0, pitch), about(1, roll)), poses[:, 6] > 0
    if aligned.any():
        normals = queries.normal_at(field, *poses[aligned, :2].T)
        east, north, up = np.where(np.isnan(normals), (0, 0, 1), normals).T
        sin, cos = np.sin(heading[aligned]), np.cos(heading[aligned])
        # The nose follows the ground along the heading, and the mesh then rolls about its nose.
        right, ahead = east * cos - north * sin, east * sin + north * cos
        slope = product(about(0, np.arctan2(-ahead, up)), about(1, np.arcsin(right.clip(-1, 1))))
        tilts[aligned] = product(slope, tilts[aligned])
    return tilts


def rotations_of(field: HeightField, poses: Floats) -> Floats:
    """Quaternions from each mesh's axes to the world's."""
    return product(about(2, -np.radians(poses[:, 3])), tilts_of(field, poses))


def about(axis: int, radians: Floats) -> Floats:
    quaternions = np.zeros((len(radians), 4))
    quaternions[:, axis], quaternions[:, 3] = np.sin(radians / 2), np.cos(radians / 2)
    return quaternions


def product(after: Floats, first: Floats) -> Floats:
    (u, a), (v, b) = ((it[:, :3], it[:, 3:]) for it in (after, first))
    return np.hstack([a * v + b * u + np.cross(u, v), a * b - (u * v).sum(1, keepdims=True)])


def rotated(quaternions: Floats, points: Floats) -> Floats:
    axis, w = quaternions[..., :3], quaternions[..., 3:]
    return np.asarray(points + 2 * np.cross(axis, np.cross(axis, points) + w * points))
