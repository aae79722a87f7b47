"""Where a terrain's largest rivers run. Unlike the lie of the land, this depends on all of its heights."""

import heapq
import math

import numpy as np
from numpy.typing import NDArray

from wgterrain.procedural.noise import Field, blurred

Indices = NDArray[np.intp]

BANK = 0.75  # the map's value at the edge of a bed, as in wgsl/land/site.wgsl
_A_SAMPLE = 0.3  # by which it falls away from there
_LEAST_M2, _LEAST_SAMPLES = 10e6, 1200  # that a river drains
_HALF_WIDTHS = 0.42, 0.8  # in samples, of the least river and of one that drains 32 times as much
_AROUND = np.indices((5, 5)).reshape(2, -1) - 2


def rivers_of(heights: Field, cell_m: tuple[float, float]) -> NDArray[np.float32]:
    """Over `BANK` in a river's bed, and 0 from a few samples away. Water is followed in blocks of 2 x 2."""
    found = np.zeros(heights.shape, np.float32)
    least = max(_LEAST_M2 / math.prod(cell_m), _LEAST_SAMPLES) / 4
    if heights.size < 4 * least or min(heights.shape) < 8:
        return found
    rows, columns = (side // 2 for side in heights.shape)
    quarters = np.stack([heights[y : 2 * rows : 2, x : 2 * columns : 2] for y in (0, 1) for x in (0, 1)])
    lowest = quarters.min(0)
    receivers = _drained(lowest + blurred(lowest, 2))
    catchment = _catchments(receivers)
    is_sloping = (quarters.max(0) > lowest).ravel()  # a sea or a lake is exactly level
    wet = np.flatnonzero((catchment[:-1] >= least) & (receivers[:-1] < lowest.size) & is_sloping)

    def floor_of(blocks: Indices) -> Field:
        quarter = quarters.reshape(4, -1)[:, blocks].argmin(0)
        return np.asarray(2 * np.array(np.divmod(blocks, columns)) + np.divmod(quarter, 2))

    # A curve from the middle of each step to the middle of the next.
    second = receivers[wet]
    third = np.where(receivers[second] < lowest.size, receivers[second], second)
    a, b, c = (floor_of(blocks)[..., None] for blocks in (wet, second, third))
    t = np.linspace(0, 1, 4, endpoint=False)
    y, x = (b + (a - b) * (1 - t) ** 2 / 2 + (c - b) * t**2 / 2).reshape(2, -1, 1)
    half_width = np.interp(np.log2(catchment[wet] / least), (0, 5), _HALF_WIDTHS).repeat(len(t))[:, None]
    row, column = (
        np.clip(np.rint(at).astype(np.intp) + steps, 0, side - 1)
        for at, steps, side in zip((y, x), _AROUND, heights.shape, strict=True)
    )
    values = BANK + _A_SAMPLE * (half_width - np.sqrt((row - y) ** 2 + (column - x) ** 2))
    np.maximum.at(found.ravel(), (row * heights.shape[1] + column).ravel(), values.ravel().astype(np.float32))
    return found


def _drained(heights: Field) -> Indices:
    """The flat index that each sample drains to. One more entry takes what leaves by the outline or a void.

    A pit is drained over the lowest pass that leads out (Cordonnier, Bovy and Braun 2019).
    """
    columns, out = heights.shape[1], heights.size
    z = np.nan_to_num(heights, nan=-1e9).ravel()
    inner = np.arange(out).reshape(heights.shape)[1:-1, 1:-1]
    grid, best, steps = (
        z.reshape(heights.shape),
        np.zeros(inner.shape, z.dtype),
        np.zeros(inner.shape, np.intp),
    )
    for y, x in np.ndindex(3, 3):
        fall = (grid[1:-1, 1:-1] - grid[y:, x:][: len(inner), : columns - 2]) / (
            math.hypot(y - 1, x - 1) or 1
        )
        steps[fall > best] = (y - 1) * columns + x - 1
        np.maximum(best, fall, out=best)
    # Level ground would be a pit a sample, so it drains along its rows.
    steps[(best == 0) & (grid[1:-1, 1:-1] == grid[1:-1, :-2])] = -1
    receivers = np.full(out + 1, out)
    receivers[inner] = np.where(np.isnan(heights[1:-1, 1:-1]), out, inner + steps)

    pits = receivers
    while not np.array_equal(pits, further := pits.take(pits)):
        pits = further
    at, before = _passes(z, pits, columns)
    while len(at):  # turns the way from each pass down to its pit round
        after = receivers[at]
        receivers[at] = before
        at, before = after[after != at], at[after != at]
    return receivers


def _passes(z: Field, pits: Indices, columns: int) -> tuple[Indices, Indices]:
    """For each basin, the samples inside and outside the pass by which it spills."""
    firsts = [np.flatnonzero(pits[: len(z) - step] != pits[step:-1]) for step in (1, columns)]
    a, b = np.concatenate(firsts), np.concatenate([firsts[0] + 1, firsts[1] + columns])
    rising = np.maximum(z[a], z[b]).argsort(kind="stable")
    a, b = a[rising], b[rising]
    pairs = np.minimum(pits[a], pits[b]) * len(pits) + np.maximum(pits[a], pits[b])
    lowest = np.sort(np.unique(pairs, return_index=True)[1])
    # Each pass is listed both ways, and a lower one has a lower number.
    inside, outside = (np.column_stack(ends)[lowest].ravel() for ends in ((a, b), (b, a)))
    leads_to, entries = pits[inside].tolist(), dict[int, list[int]]()
    for number, pit in enumerate(pits[outside].tolist()):
        entries.setdefault(pit, []).append(number)
    waiting, taken = entries.pop(len(z), []), []
    while waiting:
        if leads_to[number := heapq.heappop(waiting)] in entries:
            taken.append(number)
            for other in entries.pop(leads_to[number]):
                if leads_to[other] in entries:
                    heapq.heappush(waiting, other)
    return inside[taken], outside[taken]


def _catchments(receivers: Indices) -> NDArray[np.float64]:
    """How many samples drain through each."""
    water, jump, out = np.ones(len(receivers)), receivers, len(receivers) - 1
    while jump.min() < out:
        water += np.bincount(jump, water)
        jump = jump.take(jump)
    return water
