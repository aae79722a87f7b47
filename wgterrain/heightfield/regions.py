"""Connected parts of a boolean grid, and distances in it. SciPy's would double the time of a start."""

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Labels = NDArray[np.int32]


def regions(mask: Mask) -> Labels:
    """0 outside the mask, and one number for each part whose samples touch along rows and columns."""
    starts = mask.copy()
    starts[:, 1:] &= ~mask[:, :-1]
    runs = np.cumsum(starts, dtype=np.int32).reshape(mask.shape) * mask
    meets = mask[1:] & mask[:-1] & (starts[1:] | starts[:-1])
    upper, lower, roots = runs[1:][meets], runs[:-1][meets], np.arange(runs.max() + 1, dtype=np.int32)
    while ((a := roots[upper]) != (b := roots[lower])).any():
        np.minimum.at(roots, np.maximum(a, b), np.minimum(a, b))
        while (roots != (further := roots[roots])).any():
            roots = further
    return np.asarray(roots[runs])


def outline(grid: np.ndarray) -> np.ndarray:
    return np.concatenate([grid[0], grid[-1], grid[:, 0], grid[:, -1]])


def among(labels: Labels, chosen: np.ndarray) -> Mask:
    """The regions that have one of the `chosen` numbers."""
    is_chosen = np.zeros(labels.max() + 1, bool)
    is_chosen[chosen], is_chosen[0] = True, False
    return np.asarray(is_chosen[labels])


def grown(grid: np.ndarray) -> np.ndarray:
    """The greatest of each sample and its eight neighbours."""
    padded = np.pad(grid, 1)
    rows = np.maximum(np.maximum(padded[:-2], padded[2:]), padded[1:-1])
    return np.asarray(np.maximum(np.maximum(rows[:, :-2], rows[:, 2:]), rows[:, 1:-1]))


def distance_to(mask: Mask, most: int) -> NDArray[np.float32]:
    """In samples, from each to the nearest of the mask, or `most` if that is less."""
    squares = np.where(mask, 0, most * most).astype(np.int16)
    for _ in range(2):
        nearest = squares.copy()
        for step in range(1, most):
            np.minimum(nearest[step:], squares[:-step] + step * step, out=nearest[step:])
            np.minimum(nearest[:-step], squares[step:] + step * step, out=nearest[:-step])
        squares = np.ascontiguousarray(nearest.T)
    return np.sqrt(squares, dtype=np.float32)
