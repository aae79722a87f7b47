"""Which cells of a species' lattices a camera needs.

A species is a stack of square lattices, with one plant at a seeded place in each cell. The first holds three
quarters of the plants. Each of the others has cells twice as wide as the one before, and shows twice as far.
So plants thin out with distance, never move, and cost the same for each doubling of the distance.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.store import Rect
from wgterrain.render.view import View

LATTICES = 12  # as in wgsl/vegetation/scatter.wgsl
PLOT = 8  # cells a side
WORKGROUP = 64

Array = NDArray[np.float64]

_MOST_SAMPLES, _BLOCK = 256, 16  # how far round the eye heights are read, and in what steps
_STEPS = 2.0 ** np.arange(LATTICES)[:, None]
_WAYS = np.array([[-1.0, 0, 0], [0, -1, 0], [1, 0, 0], [0, 1, 0], [0, 0, -1], [0, 0, 1]])


def cell_sides_m(per_m2: float) -> Array:
    return _STEPS / math.sqrt(0.75 * per_m2)


@dataclass(frozen=True)
class Cone:
    """The view's frustum, as seen from above."""

    spans: Array  # how far a ray of unit length reaches: west, south, east, north, down and up
    corners: Array  # the edges' directions

    @classmethod
    def of(cls, view: View) -> "Cone":
        corners, planes = view.corner_rays, unit(view.planes[:, :3])
        # A cone reaches furthest in a direction along that direction, its projection on a face, or an edge.
        on_faces = _WAYS[:, None] - (_WAYS @ planes.T)[..., None] * planes
        rays = unit(np.concatenate([_WAYS, on_faces.reshape(-1, 3), corners]))
        inside = rays[(rays @ planes.T).min(1) > -1e-9]
        return cls((inside @ _WAYS.T).max(0), unit(corners))

    def box(self, reaches_m: Array, heights_m: tuple[float, float]) -> Array:
        """West, south, east and north of the eye: what is in view within each reach, between those heights
        over the eye. Rows of NaN where nothing is."""
        low, high = heights_m
        down, up = np.maximum(self.spans[4:], 0)
        gap = max(low, -high, 0)
        is_empty = (low > up * reaches_m) | (high < -down * reaches_m)
        level = np.sqrt(np.maximum(reaches_m**2 - gap**2, 0))
        box = np.minimum(np.maximum(self.spans[:4], 0) * reaches_m, level)
        if self.spans[5] < 0:  # every ray falls, and so ends
            depths = np.array([max(-high, 0), max(-low, 0)])
            feet = (self.corners / -self.corners[:, 2:])[:, None] * depths[:, None]
            box = np.minimum(box, (feet.reshape(-1, 3) @ _WAYS[:4].T).max(0))
        return np.where(is_empty, np.nan, box)


class GroundRange:
    """The lowest and highest of the drawn ground round the eye, for a terrain that is not being changed."""

    def __init__(self, field: HeightField) -> None:
        self.field, self._rect, self._range = field, Rect(0, 0, 0, 0), (0.0, 0.0)
        self._relief_m = field.detail_reach_m

    def within(self, eye: Array, reach_m: float) -> tuple[float, float]:
        """NaN where there is no ground."""
        field = self.field
        reach, at = reach_m / np.array(field.cell_size), eye[:2] / field.cell_size
        low, high = field.store.range
        if reach.max() < _MOST_SAMPLES and abs(at).max() < 1e6:
            first, last = (((at + way * reach) // _BLOCK + way).astype(int) * _BLOCK for way in (-1, 1))
            if (rect := Rect(*first.tolist(), *(last + 1).tolist())) != self._rect:
                heights = field.store.window(rect).ravel()
                self._rect, self._range = rect, (np.fmin.reduce(heights), np.fmax.reduce(heights))
            low, high = self._range
        return field.drawn_z(0.0, 0.0, float(low)) - self._relief_m, float(
            high
        ) * field.exaggeration + self._relief_m


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.sqrt((vectors * vectors).sum(-1, keepdims=True)), 1e-30))


def reaches_m(dense_m: float, distance_m: float) -> Array:
    """How far each lattice shows, when all plants show out to `dense_m`."""
    return np.minimum(2 * dense_m * _STEPS, distance_m)


def cells_in(
    box: Array, eye: Array, sides_m: Array, size_m: Array
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each lattice, the first cell that is in its box and on the terrain, and how many across and up."""
    low, high = np.maximum(eye - box[:, :2], 0), np.minimum(eye + box[:, 2:], size_m)
    is_there = (low <= high).all(1, keepdims=True)
    first, last = (np.where(is_there, end // sides_m, 0).astype(np.int64) for end in (low, high))
    return first, (last - first + 1) * is_there
