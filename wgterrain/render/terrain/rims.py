"""The rim of ground that voids have clipped to a shape, such as a watershed or an island."""

import numpy as np
from numpy.typing import NDArray

from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.memory_store import MemoryStore
from wgterrain.heightfield.regions import Mask, among, outline, regions

_CLIPPED_SHARE = 0.25  # of the outline, in voids
_MOST_EDGES = 60_000
_RING = np.rint([(4 * np.cos(turn), 4 * np.sin(turn)) for turn in np.arange(12) * np.pi / 6]).astype(int)


def clipped_voids(field: HeightField) -> Mask | None:
    """All the voids, south first, if they take much of the outline of heights that are in memory."""
    if isinstance(field.store, MemoryStore):
        heights = field.store.north_first[::-1]
        if np.isnan(outline(heights)).mean() >= _CLIPPED_SHARE:
            return np.asarray(np.isnan(heights))
    return None


def rim_edges(voids: Mask) -> NDArray[np.float32]:
    """A row for each side of a triangle of ground that the outer voids leave bare: its two samples, with the
    ground on the left, and the way out of the ground, smoothed. There are none for too ragged a rim.
    """
    labels = regions(voids)
    outer = among(labels, outline(labels))
    corners = outer[:-1, :-1], outer[:-1, 1:], outer[1:, 1:], outer[1:, :-1]
    count = sum(corner.astype(np.uint8) for corner in corners)
    cells = np.argwhere((count > 0) & (count < 3))[:, ::-1]
    # The corners of each cell, anticlockwise from one end of its diagonal.
    steps = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    turned = cells[:, None] + steps[(np.arange(4) + cells.sum(1)[:, None] % 2) % 4]
    triangles = turned[:, [0, 1, 2, 2, 3, 0]].reshape(-1, 3, 2)
    is_void = outer[triangles[..., 1], triangles[..., 0]]
    is_bordering = is_void.sum(1) == 1
    triangles, first = triangles[is_bordering], is_void[is_bordering].argmax(1)
    start, end = (triangles[np.arange(len(first)), (first + step) % 3] for step in (2, 1))
    if len(start) > _MOST_EDGES:
        return np.zeros((0, 8), np.float32)

    # A missing triangle's side is bare only if the triangle across it is there.
    along = end - start
    left = np.column_stack([-along[:, 1], along[:, 0]])
    is_diagonal, is_even = along.all(1, keepdims=True), start.sum(1, keepdims=True) % 2 == 0
    apex = np.where(is_diagonal, start + (along + left) // 2, np.where(is_even, end, start) + left)
    last = np.array(voids.shape[::-1]) - 1
    is_bare = (apex == apex.clip(0, last)).all(1) & ~voids[tuple(apex.clip(0, last).T[::-1])]
    around = (start[:, None] + _RING).clip(0, last)
    way_out = outer[around[..., 1], around[..., 0]] @ _RING - 0.5 * left - 0.01 * along
    rows = np.column_stack([start, end, way_out / np.linalg.norm(way_out, axis=1, keepdims=True), -left])
    return np.asarray(rows[is_bare], np.float32)
