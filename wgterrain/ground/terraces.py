"""Smoothing the terraces of coarsely quantised heights, inside the interval that each was rounded from."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from wgterrain.ground.store import Heights

SPACINGS = (1, 1, 2, 4, 8, 16, 8, 4, 2, 2, 1, 1, 1)
REACH = sum(SPACINGS)

Strip = tuple[int, Heights]  # the y of its first row, and whole rows, south first


def smooth_terraces(heights: Heights, step_m: float) -> Heights:
    """Moves no sample by more than half of `step_m`, and keeps the voids."""
    slack = np.maximum(np.float32(step_m / 2) - np.spacing(np.abs(heights) + np.float32(step_m)), 0)
    low, high = heights - slack, heights + slack
    smooth = heights.copy()
    for spacing in SPACINGS:
        for grid in (smooth, smooth.T):
            middle = grid[spacing:-spacing]
            bend = grid[: -2 * spacing] + grid[2 * spacing :] - 2 * middle
            # A wide bend of more than a step is the ground's own shape. One across a void is NaN.
            np.add(middle, bend / 4, out=middle, where=np.abs(bend) < (2.5 if spacing == 1 else 0.9) * step_m)
        np.clip(smooth, low, high, out=smooth)
    return smooth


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
