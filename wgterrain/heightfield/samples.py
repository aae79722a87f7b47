"""What makes an array a grid of heights: the checks that arrays, edits and files all pass."""

import numpy as np
from numpy.typing import ArrayLike

from wgterrain.errors import InputError
from wgterrain.heightfield.store import Heights
from wgterrain.limits import MAX_SAMPLES_A_SIDE

MAX_HEIGHT_M = 1e9  # far above any ground, and its square still fits a float32
NO_RANGE = (np.inf, -np.inf)


def check_shape(shape: tuple[int, ...], name: object) -> tuple[int, int]:
    if len(shape) != 2:
        raise InputError(f"{name}: has shape {shape}; heights are a 2-D grid of rows and columns")
    rows, cols = int(shape[0]), int(shape[1])
    if min(rows, cols) < 2:
        raise InputError(f"{name}: has {rows} x {cols} samples; a terrain needs at least 2 x 2")
    if max(rows, cols) > MAX_SAMPLES_A_SIDE:
        raise InputError(
            f"{name}: has {rows:,} x {cols:,} samples, and the limit is {MAX_SAMPLES_A_SIDE:,} a side; "
            "crop it, as --bounds does, or resample it"
        )
    return rows, cols


def as_numbers(values: ArrayLike, name: object) -> np.ndarray:
    """`values` as an array of real numbers, without a copy where it is one already."""
    try:
        array = np.asanyarray(values)
    except (TypeError, ValueError):
        raise InputError(f"{name}: is not a rectangular array of numbers") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name}: holds {array.dtype} values; give an array of real numbers")
    return array


def to_float32(array: np.ndarray) -> Heights:
    """A new C-ordered array, with NaN where `array` is masked."""
    with np.errstate(over="ignore", invalid="ignore"):
        heights = np.array(array, dtype=np.float32, order="C")
    if np.ma.is_masked(array):
        heights[np.ma.getmaskarray(array)] = np.nan
    return heights


def widen_range(span: tuple[float, float], heights: Heights, name: object) -> tuple[float, float]:
    """`span` widened to cover `heights`, which must be finite or void."""
    low = float(np.fmin.reduce(heights, axis=None, initial=span[0]))
    high = float(np.fmax.reduce(heights, axis=None, initial=span[1]))
    if low < -MAX_HEIGHT_M or high > MAX_HEIGHT_M:
        worst = max(low, high, key=abs)
        what = "infinite heights" if np.isinf(worst) else f"a height of {worst:g} m, which no ground has"
        raise InputError(f"{name}: has {what}; mark voids with NaN, or name their value with nodata")
    return low, high


def check_ground(span: tuple[float, float], name: object) -> tuple[float, float]:
    if span == NO_RANGE:
        raise InputError(f"{name}: every sample is a void (nodata), so there is nothing to draw")
    return span
