"""Closes a mesh of the ground into a watertight solid, with walls and a flat base."""

import numpy as np
from numpy.typing import NDArray

Vertices = NDArray[np.float64]
Faces = NDArray[np.int64]

BASE_SHARE = 0.01  # of the longer side: how far the base lies under the lowest ground


def close_solid(vertices: Vertices, faces: Faces) -> tuple[Vertices, Faces]:
    """`faces` are wound upwards and free of cracks. Voids and holes become shafts through the solid."""
    start, end = _outline(faces)
    pinches = np.bincount(start, minlength=len(vertices)) > 1
    if pinches.any():
        vertices, faces = _parted(vertices, faces, pinches)
        start, end = _outline(faces)

    low, high = vertices.min(axis=0), vertices.max(axis=0)
    under = vertices.copy()
    under[:, 2] = low[2] - BASE_SHARE * (high - low)[:2].max()
    n = len(vertices)
    along_a_side = (vertices[start, :2] == vertices[end, :2]) & (
        (vertices[start, :2] == low[:2]) | (vertices[start, :2] == high[:2])
    )
    if along_a_side.any(axis=1).all():  # a whole rectangle, whose base can be one fan
        under = np.vstack([under, [*(low + high)[:2] / 2, under[0, 2]]])
        base = np.stack([end + n, start + n, np.full_like(start, 2 * n)], axis=1)
    else:
        base = faces[:, ::-1] + n
    walls = np.stack([start, start + n, end + n, start, end + n, end], axis=1).reshape(-1, 3)
    return np.concatenate([vertices, under]), np.concatenate([faces, walls, base])


def _outline(faces: Faces) -> tuple[Faces, Faces]:
    """The starts and ends of the edges that have ground on their left only."""
    start, end = faces.ravel(), np.roll(faces, -1, axis=1).ravel()
    keys = np.sort(np.minimum(start, end) << 32 | np.maximum(start, end) << 1 | (start > end))
    differs = np.diff(keys >> 1, prepend=-1, append=-1) != 0
    lone = keys[differs[:-1] & differs[1:]]
    lower, higher = lone >> 32, (lone & 0xFFFFFFFF) >> 1
    return np.where(lone & 1, higher, lower), np.where(lone & 1, lower, higher)


def _parted(vertices: Vertices, faces: Faces, pinches: NDArray[np.bool_]) -> tuple[Vertices, Faces]:
    """Gives each fan of faces at a pinch a vertex of its own, drawn a little way into the fan.

    Where ground touches ground at a point alone, four walls would share one upright edge. The copies must
    also differ in float32, because a reader of STL joins vertices by their position.
    """
    face, corner = np.nonzero(pinches[faces])
    hub, first, second = (faces[face, (corner + turn) % 3] for turn in range(3))
    # Each corner points to the next one anticlockwise in its fan, and at last to the fan's final corner.
    keys, wanted = hub << 32 | first, hub << 32 | second
    order = np.argsort(keys)
    after = order.take(np.searchsorted(keys, wanted, sorter=order), mode="clip")
    after = np.where(keys[after] == wanted, after, np.arange(len(hub)))
    for _ in range(len(hub).bit_length()):
        after = after[after]
    finals, fan = np.unique(after, return_inverse=True)

    spokes = vertices[np.stack([first, second])] - vertices[hub]
    lengths = np.linalg.norm(spokes[..., :2], axis=-1, keepdims=True)
    inwards = np.zeros((len(finals), 3))
    np.add.at(inwards, fan, (spokes / lengths).sum(axis=0))
    shift = max(lengths.min() / 1000, np.abs(vertices[:, :2]).max() / 2**21)
    moved = vertices[hub[finals]] + inwards * (shift / np.linalg.norm(inwards[:, :2], axis=1, keepdims=True))
    faces = faces.copy()
    faces[face, corner] = len(vertices) + fan
    return np.concatenate([vertices, moved]), faces
