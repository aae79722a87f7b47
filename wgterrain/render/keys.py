"""What the ground's colours stand for, and what is named on it: what the features tell the figure."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.scene.colormaps import Ramp


class Key(NamedTuple):
    """A row of the figure's legend: a swatch, a colour bar, or with neither a heading."""

    title: str
    stroke: str | None = None
    fill: str | None = None
    is_point: bool = False
    ramp: Ramp | None = None
    width: float = 3.0  # of a line


class Names(NamedTuple):
    """In order of priority."""

    texts: list[str]
    xy: NDArray[np.float64]  # (n, 2), in world metres
    clear_px: NDArray[np.float64]  # of a point's or a line's symbol, which the text stands above; 0 for areas
