"""The samples that an eye can see.

A sweep outwards rules out those that are well under the horizon so far, and a ray settles each of the rest.
"""

import numpy as np

from wgterrain.errors import InputError
from wgterrain.heightfield.field import Floats, HeightField, Mask
from wgterrain.heightfield.pyramid import level_rect
from wgterrain.heightfield.queries import height_at
from wgterrain.heightfield.raycast import raycast
from wgterrain.limits import MAX_VIEWSHED_SAMPLES

_CLEAR_M = 1e-4  # of a sight line over its own sample, so that level ground does not hide itself
_RAYS_AT_ONCE = 1 << 20


def viewshed(field: HeightField, x_m: float, y_m: float, height_m: float) -> Mask:
    if (count := field.shape[0] * field.shape[1]) > MAX_VIEWSHED_SAMPLES:
        raise InputError(
            f"viewshed: {count:,} samples are over the limit of {MAX_VIEWSHED_SAMPLES:,}; "
            "open the part round the eye with bounds"
        )
    if not 0 <= height_m < 1e9:
        raise InputError(f"viewshed height: {height_m:g} must be 0 or more, in metres above the ground")
    if not np.isfinite(ground := height_at(field, x_m, y_m)):
        raise InputError(
            f"viewshed: there is no ground at x = {x_m:g}, y = {y_m:g}; the terrain spans 0 to "
            "{:g} and 0 to {:g} m, and to_world turns a longitude and a latitude into those".format(
                *field.extent_m
            )
        )
    eye = np.array([x_m, y_m, ground + height_m * field.exaggeration + _CLEAR_M])
    over = field.window(level_rect(field.shape, 0)) - eye[2]
    seen = np.isfinite(over)
    if field.opacity is None:
        at = eye[:2] / field.cell_size
        for z, kept, (out, across) in (over.T, seen.T, at), (over, seen, at[::-1]):
            _sweep(z, kept, out, across)
            _sweep(z[::-1], kept[::-1], len(z) - 1 - out, across)
    else:
        seen &= field.is_opaque(np.arange(field.shape[1]), np.arange(field.shape[0])[:, None])
    open_samples = np.flatnonzero(seen)
    for first in range(0, len(open_samples), _RAYS_AT_ONCE):
        rows, cols = np.divmod(open_samples[first : first + _RAYS_AT_ONCE], field.shape[1])
        ways = np.column_stack([np.column_stack([cols, rows]) * field.cell_size - eye[:2], over[rows, cols]])
        ways[:, 2] += _CLEAR_M
        hit_m = np.linalg.norm(raycast(field, eye, ways) - eye, axis=1)
        seen[rows, cols] = ~(hit_m < np.linalg.norm(ways, axis=1) * (1 - 1e-9))
    return np.ascontiguousarray(seen[::-1])


def _sweep(over: Floats, seen: Mask, eye_row: float, eye_col: float) -> None:
    """Clears `seen` where a sample is surely hidden, in the quarter of the view that faces the later rows.

    That is cut into narrow wedges. Each keeps a slope that the horizon reaches all across it.
    """
    rows, cols = over.shape
    wedges = 4 * max(int(rows - eye_row), 1)
    sides, horizon = np.linspace(-1, 1, wedges + 1), np.full(wedges, -np.inf)
    every = np.arange(cols)
    for row in range(int(eye_row) + 1, rows):
        out = row - eye_row
        inside = np.flatnonzero(np.abs(every - eye_col) < out)
        wedge = np.minimum(((inside - eye_col) / out + 1) * (wedges / 2), wedges - 1).astype(np.intp)
        slopes = over[row, inside] / out
        seen[row, inside] &= ~(slopes + 2 * _CLEAR_M / out < horizon[wedge])
        # A row's ground is straight between its samples, and a wedge holds one of those at most.
        at_sides = np.interp(eye_col + sides * out, every, over[row], np.nan, np.nan) / out
        least = np.minimum(at_sides[:-1], at_sides[1:])
        least[wedge] = np.minimum(least[wedge], slopes)
        np.fmax(horizon, least, out=horizon)
