"""Smoothing the terraces of coarsely quantised heights, inside the interval that each was rounded from."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from wgterrain.heightfield.store import Heights

SPACINGS = (1, 2, 3, 5, 8, 13, 8, 5, 3, 2, 1, 1)
REACH = 2 * sum(SPACINGS)

Strip = tuple[int, Heights]  # the y of its first row, and whole rows, south first


def smooth_terraces(heights: Heights, step_m: float) -> Heights:
    """Moves no sample by more than half of `step_m`, and keeps the voids."""
    with np.errstate(invalid="ignore"):  # on Windows, the spacing of a void warns
        slack = np.maximum(np.float32(step_m / 2) - np.spacing(np.abs(heights) + np.float32(step_m)), 0)
    low, high = heights - slack, heights + slack
    smooth = heights.copy()
    for spacing in SPACINGS:
        for grid in (smooth, smooth.T):
            if spacing == 1:
                change, trusted, margin = _bend(grid, 1) / 4, 0.6 * step_m, 1
            else:  # of the fourth order, which leaves the curve of a hill as it is
                change, trusted, margin = (
                    _bend(_bend(grid, spacing), spacing) / -16,
                    0.1 * step_m,
                    2 * spacing,
                )
            # A larger change than rounding can explain is the ground's own shape. One across a void is NaN.
            change *= np.clip(2 - np.abs(change) / trusted, 0, 1)
            np.add(grid[margin:-margin], change, out=grid[margin:-margin], where=~np.isnan(change))
        np.clip(smooth, low, high, out=smooth)
    return smooth


def _bend(grid: np.ndarray, spacing: int) -> np.ndarray:
    return np.asarray(grid[: -2 * spacing] + grid[2 * spacing :] - 2 * grid[spacing:-spacing])


def smooth_strips(strips: Iterable[Strip], step_m: float) -> Iterator[Strip]:
    """As `smooth_terraces` on the whole grid. Strips come in order, from either edge, and exceed REACH."""
    previous = current = None
    for following in chain(strips, [None]):
        if current:
            y, heights = current
            beside = [strip for strip in (previous, following) if strip]
            south = [rows[-REACH:] for at, rows in beside if at < y]
            north = [rows[:REACH] for at, rows in beside if at > y]
            smooth = smooth_terraces(np.vstack([*south, heights, *north]), step_m)
            yield y, smooth[sum(map(len, south)) :][: len(heights)]
        previous, current = current, following
