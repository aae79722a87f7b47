"""Polygons round an image's solid texels, so that few clear ones are drawn only to be discarded."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def trapezium(solid: NDArray[np.bool_]) -> dict[str, Any]:
    """As the fields of a `Finish`."""
    rows, cols = solid.shape
    used = np.flatnonzero(solid.any(1))
    top = max(used[0] - 1, 0) / rows
    rise = np.clip((1 - np.array([used, used + 1]) / rows) / (1 - top), 0, 1)
    ends = np.mgrid[0:1:33j, 0:1:33j].reshape(2, -1).T
    edges = (ends[:, 0, None, None] * (1 - rise) + ends[:, 1, None, None] * rise).max(1)
    insets = []
    for side in (solid[used], solid[used, ::-1]):
        fits = (edges <= np.maximum(side.argmax(1) - 1, 0) / cols).all(1)
        insets.append(ends[(ends.sum(1) * fits).argmax()])
    left, right = insets
    return {"outline": (left[0], 1 - right[0], left[1], 1 - right[1]), "outline_top": top}


def triangle(solid: NDArray[np.bool_]) -> tuple[float, float, float, float]:
    """A small one that stands on the image's bottom edge: its left and right u, and its apex's u and v."""
    rows, cols = solid.shape
    used = np.flatnonzero(solid.any(1))
    if not len(used):
        return 0.0, 1.0, 0.5, 0.0
    left, right = solid[used].argmax(1) / cols, 1 - solid[used, ::-1].argmax(1) / cols
    rise, middle = 1 - used / rows, (left.min() + right.max()) / 2
    heights = rise[0] * np.linspace(1.02, 2.5, 75)
    narrowing = 1 - rise / heights[:, None]
    to_left, to_right = ((middle - left) / narrowing).max(1), ((right - middle) / narrowing).max(1)
    best = ((to_left + to_right) * heights).argmin()
    return middle - to_left[best], middle + to_right[best], middle, 1 - heights[best]
