"""Where rays first meet the drawn ground.

All rays descend a quadtree together, a level at a time. A ray is cut into spans, one for each block that it
crosses, and a span is trimmed to its block's range of heights. The spans that reach single cells are tested
against the two triangles. Blocks and triangles overlap by `TOLERANCE`, so no ray slips between two.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from wgterrain.errors import InputError
from wgterrain.heightfield.field import TOLERANCE, Floats, HeightField, Indices
from wgterrain.heightfield.queries import batches, broadcast
from wgterrain.heightfield.raycast_bounds import Pyramid, Ranges

RAYS_AT_ONCE = 1 << 13
# With more spans than this, each ray's nearer half goes first, and a hit there spares the rest.
SPANS_AT_ONCE = 3 << 12
TOUCH_M = 1e-9
# Stands in for a direction's zero, so that a ray along a grid line needs no case of its own.
TINY = 1e-100


class Rays(NamedTuple):
    """Arrays of shape (3, n). x and y are in cells, z and the distance along a ray in metres."""

    origin: Floats
    step: Floats
    inverse: Floats


class Spans(NamedTuple):
    """Stretches of rays inside the blocks `(i, j)`, ordered by ray and then by distance."""

    ray: Indices
    i: Indices
    j: Indices
    near: Floats
    far: Floats

    def take(self, which: Indices) -> "Spans":
        return Spans(self.ray[which], self.i[which], self.j[which], self.near[which], self.far[which])


def raycast(field: HeightField, origins: ArrayLike, directions: ArrayLike) -> Floats:
    """The first hit of each ray on either side of the ground, as `(n, 3)`; NaN for a miss.

    The arguments broadcast, so one origin serves many directions. Directions may have any length; a ray with
    no direction, or with a number that is not finite, misses.
    """
    starts, ways = broadcast("origins and directions", origins, directions)
    if np.shape(origins)[-1:] != (3,) or np.shape(directions)[-1:] != (3,):
        shapes = f"{np.shape(origins)} and {np.shape(directions)}"
        raise InputError(f"origins and directions have the shapes {shapes}; give (n, 3) or (3,): x, y and z")
    hits = np.full(np.atleast_2d(starts).shape, np.nan)
    starts, ways, rows = starts.reshape(-1, 3), ways.reshape(-1, 3), hits.reshape(-1, 3)
    pyramid: Ranges = Pyramid.of(field)
    if field.detail:
        from wgterrain.heightfield.detail.rays import SteppedPyramid

        pyramid = SteppedPyramid(field)
    finest = field.finest
    # On disk, a rough cast that needs only the pyramid first finds the tile that each ray will read.
    rough = field.store.derived_cache is not None and len(rows) > RAYS_AT_ONCE
    for level in [pyramid.finest, 0] if rough else [0]:
        for part in batches(field, rows[:, 0].copy(), rows[:, 1].copy(), RAYS_AT_ONCE):
            with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
                rows[part] = _cast(finest, pyramid, starts[part].T.copy(), ways[part].T.copy(), level).T
    return hits


def _cast(field: HeightField, pyramid: Ranges, origin: Floats, direction: Floats, last_level: int) -> Floats:
    """Where rays meet the ground or, if `last_level` is above 0, the box round one of its blocks."""
    direction = direction / np.abs(direction).max(axis=0)
    metres = np.array([*field.cell_size, 1.0])[:, None]
    step = np.where(np.abs(direction) < TINY, TINY, direction / metres)

    low, high = field.drawn_range
    box = np.array([[0, 0, low - 1], [*field.cells, high + 1]]) + np.array([[-TOLERANCE], [TOLERANCE]])
    walls = (box[:, :, None] - origin / metres) / step
    entry = np.maximum(walls.min(axis=0).max(axis=0), 0)
    length = walls.max(axis=0).min(axis=0) - entry
    # Measuring from where a ray enters the terrain's box keeps a distant origin from costing precision.
    origin = origin + entry * direction
    rays = Rays(origin / metres, step, 1 / step)

    ray = np.flatnonzero((length >= 0) & np.isfinite(origin).all(axis=0))
    zeros = np.zeros_like(ray)
    distance = np.full(len(entry), np.inf)
    whole = Spans(ray, zeros, zeros, np.zeros(len(ray)), length[ray])
    stack = [(pyramid.top, _trimmed(field, pyramid, rays, pyramid.top, whole))]
    while stack:
        level, spans = stack.pop()
        spans = spans.take(np.flatnonzero(spans.near < distance[spans.ray]))
        while level > last_level and len(spans.ray):
            while len(spans.ray) > SPANS_AT_ONCE:
                spans, farther = _halves(spans)
                stack.append((level, farther))
            level -= 1
            spans = _children(rays, level, spans)
            if pyramid.trims(level):
                spans = _trimmed(field, pyramid, rays, level, spans)
        if last_level:
            np.minimum.at(distance, spans.ray, spans.near)
        elif len(spans.ray):
            np.minimum.at(distance, *_hits(field, rays, spans))
    return np.where(np.isfinite(distance), origin + distance * direction, np.nan)


def _halves(spans: Spans) -> tuple[Spans, Spans]:
    """The nearer and the farther half of each ray's spans."""
    counts = np.bincount(spans.ray)
    middles = np.cumsum(counts) - counts // 2
    nearer = np.arange(len(spans.ray)) < middles[spans.ray]
    return spans.take(np.flatnonzero(nearer)), spans.take(np.flatnonzero(~nearer))


def _children(rays: Rays, level: int, spans: Spans) -> Spans:
    """Cuts spans where they cross the middle lines of their blocks, into the blocks of `level`."""
    halves = []
    for axis, block in enumerate((spans.i, spans.j)):
        inverse = rays.inverse[axis][spans.ray]
        crossing = ((2 * block + 1 << level) - rays.origin[axis][spans.ray]) * inverse
        overlap = np.abs(inverse) * TOLERANCE
        halves.append((2 * block + (inverse < 0), crossing + overlap, crossing - overlap))
    (i, leave_x, enter_x), (j, leave_y, enter_y) = halves
    near, far = np.empty((2, len(i), 4))
    near[:, 0], far[:, 3] = spans.near, spans.far
    np.maximum(spans.near, enter_x, out=near[:, 1])
    np.maximum(spans.near, enter_y, out=near[:, 2])
    np.maximum(near[:, 1], enter_y, out=near[:, 3])
    np.minimum(spans.far, leave_x, out=far[:, 2])
    np.minimum(spans.far, leave_y, out=far[:, 1])
    np.minimum(far[:, 1], leave_x, out=far[:, 0])
    kept = np.flatnonzero(near <= far)
    parent = kept >> 2
    return Spans(
        spans.ray[parent],
        i[parent] ^ (kept & 1),
        j[parent] ^ (kept >> 1 & 1),
        near.take(kept),
        far.take(kept),
    )


def _trimmed(field: HeightField, pyramid: Ranges, rays: Rays, level: int, spans: Spans) -> Spans:
    """The parts of the spans that lie between their blocks' lowest and highest ground."""
    z, inverse = rays.origin[2][spans.ray], rays.inverse[2][spans.ray]
    low, high = ((bound - z) * inverse for bound in pyramid.ranges(field, level, spans.i, spans.j))
    near, far = np.maximum(spans.near, np.minimum(low, high)), np.minimum(spans.far, np.maximum(low, high))
    return Spans(spans.ray, spans.i, spans.j, near, far).take(np.flatnonzero(near <= far))


def _hits(field: HeightField, rays: Rays, spans: Spans) -> tuple[Indices, Floats]:
    """The rays that meet the ground in their spans' cells, and how far along."""
    ray, i, j, near, far = spans.take(np.flatnonzero((spans.i < field.cells[0]) & (spans.j < field.cells[1])))
    origin, step = rays.origin.take(ray, axis=1), rays.step.take(ray, axis=1)
    # Mirror every other cell, so that each diagonal runs from (u, v) = (0, 0) to (1, 1).
    odd = (i + j) & 1
    start, end = i + odd, i + 1 - odd
    z00, z10, z01, z11 = field.gather(
        np.concatenate([start, end, start, end]), np.concatenate([j, j, j + 1, j + 1])
    ).reshape(4, -1)
    u, v = (origin[0] - start) * (end - start), origin[1] - j
    du, dv = step[0] * (end - start), step[1]

    # The first axis is now the triangle: the one with u >= v, and the one with v >= u.
    side = np.array([[1.0], [-1.0]])
    closing = side * np.where(du == dv, TINY, du - dv)
    diagonal = (side * (v - u) - TOLERANCE) / closing
    near = np.where(closing > 0, np.maximum(near, diagonal), near)
    far = np.where(closing < 0, np.minimum(far, diagonal), far)
    rise_u, rise_v = np.stack([z10 - z00, z11 - z01]), np.stack([z11 - z10, z01 - z00])
    climb = step[2] - rise_u * du - rise_v * dv
    gap_near = origin[2] - z00 - rise_u * u - rise_v * v + climb * near
    gap_far = gap_near + climb * (far - near)
    crosses = (np.minimum(gap_near, gap_far) <= TOUCH_M) & (np.maximum(gap_near, gap_far) >= -TOUCH_M)
    found = np.flatnonzero(crosses & (near <= far))

    near, gap = near.take(found), gap_near.take(found)
    distance = np.where(
        np.abs(gap) <= TOUCH_M, near, np.minimum(near - gap / climb.take(found), far.take(found))
    )
    found %= max(len(ray), 1)
    x, y = origin[:2, found] + distance * step[:2, found]
    solid = field.is_opaque(x, y)
    return ray[found][solid], distance[solid]
