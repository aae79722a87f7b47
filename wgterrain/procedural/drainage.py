"""The lie of the land: where water gathers, where scree falls, and what is valley or crag.

A sample's answer depends on the heights within `REACH` of it alone, so an edit is followed at its own cost.
"""

import numpy as np
from numpy.typing import NDArray

from wgterrain.procedural.noise import Field, blurred, to_bytes

REACH = 38
_DOUBLINGS = 5  # water is followed for 31 samples
_SCREE_DOUBLINGS = 3
_NEIGHBOURS = ((0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1))


def lie_of(
    heights: Field, cell_m: tuple[float, float], cliff_slope: float, first: tuple[int, int] = (0, 0)
) -> NDArray[np.uint8]:
    """(rows, columns, 4): flow, scree, valley and ruggedness, as wgsl/land/site.wgsl describes them.

    `first` is the row and column of `heights[0, 0]` in the whole grid.
    """
    padded = np.pad(heights, 1, "edge")
    across = (padded[1:-1, 2:] - padded[1:-1, :-2]) / np.float32(2 * cell_m[0])
    down = (padded[2:, 1:-1] - padded[:-2, 1:-1]) / np.float32(2 * cell_m[1])
    slope = np.nan_to_num(np.sqrt(across * across + down * down)) / np.float32(cliff_slope)
    cliff = np.clip(4 * slope - 3.2, 0, 1)

    # Whole numbers add up alike in any order. The last entry takes what leaves the grid or ends in a pit.
    jump = _receivers(blurred(heights), cell_m, first)
    water, stones = np.ones(heights.size + 1), np.append(np.rint(16 * cliff), 0).astype(np.float64)
    for doubling in range(_DOUBLINGS):
        water += np.bincount(jump, water)
        if doubling < _SCREE_DOUBLINGS:
            stones += np.bincount(jump, stones)
        jump = jump.take(jump)
    catchment, fallen = (one[:-1].reshape(heights.shape).astype(np.float32) for one in (water, stones))

    flow = blurred(np.clip((np.log2(catchment) - 2.5) / 4.5, 0, 1))
    scree = blurred(np.minimum(fallen / 24, 1), 2) * (1 - cliff)
    low, high = _extreme(heights, np.fmin), _extreme(heights, np.fmax)
    valley = np.nan_to_num((high - heights + 1) / (high - low + 2))
    return np.dstack([to_bytes(one) for one in (1.5 * flow, scree, blurred(valley), 1.5 * blurred(cliff, 5))])


def _receivers(heights: Field, cell_m: tuple[float, float], first: tuple[int, int]) -> Field:
    """The flat index that each sample drains to. Jitter keeps the streams from running along the grid."""
    rows, columns = heights.shape
    padded = np.pad(heights, 1, constant_values=np.inf)
    y, x = (
        np.arange(start, start + count + 8, dtype=np.uint32)
        for start, count in zip(first, heights.shape, strict=True)
    )
    mixed: Field = y[:, None] * np.uint32(0x9E3779B1) + x * np.uint32(0x85EBCA6B)
    jitter = 0.6 + ((mixed ^ mixed >> 15) * np.uint32(0xC2B2AE35) >> 24).astype(np.float32) / 256
    best, choice = np.zeros_like(heights), np.zeros(heights.shape, np.uint8)
    for k, (row, col) in enumerate(_NEIGHBOURS, 1):
        pull = heights - padded[1 + row : rows + 1 + row, 1 + col : columns + 1 + col]
        pull *= jitter[k : k + rows, 3 * k % 8 : 3 * k % 8 + columns]
        pull /= np.float32(np.hypot(row * cell_m[1], col * cell_m[0]))
        np.maximum(choice, (pull > best) * np.uint8(k), out=choice)
        np.fmax(best, pull, out=best)
    offsets = np.array([heights.size, *(row * columns + col for row, col in _NEIGHBOURS)])
    receivers: Field = np.minimum(
        np.arange(heights.size + 1) + offsets.take(np.append(choice, np.uint8(0))), heights.size
    )
    return receivers


def _extreme(heights: Field, pick: np.ufunc) -> Field:
    """The lowest or highest ground within 13 samples along each axis."""
    for _ in range(2):
        for step in 1, 3, 9:
            wider = heights.copy(order="K")
            pick(wider[step:], heights[:-step], out=wider[step:])
            pick(wider[:-step], heights[step:], out=wider[:-step])
            heights = wider
        heights = heights.T
    return heights
