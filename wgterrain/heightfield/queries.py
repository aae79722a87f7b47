"""The height and the normal of the drawn ground at any point."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from wgterrain.errors import InputError
from wgterrain.heightfield.field import Floats, HeightField, Indices, Planes

# Points are taken this many at a time, so that the temporaries stay in the processor's cache.
BATCH = 1 << 16
STRIP_CELLS = 1024


def height_at(field: HeightField, x: ArrayLike, y: ArrayLike) -> Floats:
    """Drawn metres, in the shape of `x` and `y` broadcast; a float for scalars. NaN off the ground."""
    xs, ys = broadcast("x and y", x, y)
    heights = np.empty(xs.size)
    for part, planes in _planes(field, xs, ys):
        heights[part] = planes.z
    return heights.reshape(xs.shape)[()]


def normal_at(field: HeightField, x: ArrayLike, y: ArrayLike) -> Floats:
    """The upward unit normal of the triangle at each point, along a last axis of 3. NaN off the ground."""
    xs, ys = broadcast("x and y", x, y)
    normals, (width_m, depth_m) = np.empty((xs.size, 3)), field.finest.cell_size
    for part, planes in _planes(field, xs, ys):
        east, north = -planes.rise_x / width_m, -planes.rise_y / depth_m
        up = 1 / np.sqrt(east * east + north * north + 1)
        normals[part] = np.stack([east * up, north * up, up], axis=-1) + 0.0  # adding 0 turns -0 into 0
    return normals.reshape(*xs.shape, 3)


def broadcast(names: str, first: ArrayLike, second: ArrayLike) -> tuple[Floats, Floats]:
    """Two of a caller's arguments as float arrays of one shape."""
    try:
        arrays = np.asarray(first, np.float64), np.asarray(second, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{names} must be numbers or arrays of numbers: {error}") from None
    try:
        a, b = np.broadcast_arrays(*arrays)
    except ValueError:
        shapes = f"{arrays[0].shape} and {arrays[1].shape}"
        raise InputError(f"{names} have the shapes {shapes}; give shapes that broadcast together") from None
    return a, b


def batches(field: HeightField, x: Floats, y: Floats, size: int) -> Iterator[slice | Indices]:
    """Deals points out `size` at a time. On disk, neighbours go together, so a tile is read about once."""
    order = None
    if field.store.derived_cache is not None and len(x) > size:
        strips = np.floor(y / (STRIP_CELLS * field.cell_size[1]))
        order = np.lexsort((x, strips))
    for start in range(0, len(x), size):
        yield slice(start, start + size) if order is None else order[start : start + size]


def _planes(field: HeightField, x: Floats, y: Floats) -> Iterator[tuple[slice | Indices, Planes]]:
    x, y, finest = x.ravel(), y.ravel(), field.finest
    for part in batches(field, x, y, BATCH):
        yield part, finest.planes(x[part] / finest.cell_size[0], y[part] / finest.cell_size[1])
