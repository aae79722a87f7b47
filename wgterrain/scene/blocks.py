"""Blocks of values that are laid on a grid, and the maps that take them."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wgterrain.errors import InputError
from wgterrain.heightfield.samples import as_numbers
from wgterrain.heightfield.store import Rect
from wgterrain.limits import MAX_PAINTED_SIDE


def placed(
    call: str, row: int, col: int, block: ArrayLike, shape: tuple[int, ...], grid: str = "terrain"
) -> tuple[int, int, NDArray[Any]]:
    """The same, once they are known to lie on a grid of that shape."""
    values = as_numbers(block, "block")
    if values.ndim != 2:
        raise InputError(f"block: has shape {values.shape}; give a 2-D array")
    try:
        row, col = operator.index(row), operator.index(col)
    except TypeError:
        raise InputError(f"{call}: row {row!r} and column {col!r} must be whole numbers") from None
    (rows, cols), (down, across) = shape, values.shape
    if not (0 <= row <= rows - down and 0 <= col <= cols - across):
        raise InputError(
            f"{call}: a {down} x {across} block at row {row}, column {col} reaches outside the "
            f"{rows} x {cols} {grid}; move it or crop it"
        )
    return row, col, values


def shares(
    call: str, row: int, col: int, block: ArrayLike, shape: tuple[int, int], grid: str = "terrain"
) -> tuple[int, int, NDArray[np.float32]]:
    """As `placed`, for values from 0 to 1."""
    if max(shape) > MAX_PAINTED_SIDE:
        raise InputError(
            f"{call}: the terrain is over the limit of {MAX_PAINTED_SIDE:,} samples a side; "
            "open a part of it, or name a map in the scene file"
        )
    row, col, values = placed(call, row, col, block, shape, grid)
    if values.size and not (values.min() >= -1e-6 and values.max() <= 1 + 1e-6):
        raise InputError(f"{call}: the block has values outside 0 to 1; scale it, and leave out NaN")
    return row, col, values.astype(np.float32).clip(0, 1)


def resized(mask: NDArray[np.uint8], shape: tuple[int, ...]) -> NDArray[np.uint8]:
    from PIL import Image

    if mask.shape == shape:
        return mask
    return np.asarray(Image.fromarray(mask).resize((shape[1], shape[0]), Image.Resampling.BILINEAR))


def at_least(mask: NDArray[np.uint8], shape: tuple[int, ...]) -> NDArray[np.uint8]:
    return resized(mask, (max(mask.shape[0], shape[0]), max(mask.shape[1], shape[1])))


def on_finer(
    row: int, col: int, block: NDArray[Any], grid: tuple[int, ...], finer: tuple[int, ...]
) -> tuple[Rect, NDArray[Any]]:
    """The texels of a finer map over the same ground that lie in the block, and its value at each."""
    ends = []
    for axis, first in enumerate((row, col)):
        places = (2 * np.arange(finer[axis]) + 1) * grid[axis] // (2 * finer[axis]) - first
        start, end = np.searchsorted(places, [0, block.shape[axis]]).tolist()
        block = block.take(places[start:end], axis)
        ends.append((start, end))
    (top, bottom), (left, right) = ends
    return Rect(left, top, right, bottom), block
