"""A picture without its background."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.formats.images.srgb import to_linear, to_srgb

AROUND = (0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)


def cut_out(picture: NDArray[np.uint8], clear: NDArray[np.uint8]) -> NDArray[Any]:
    """RGBA, where `clear` is the background's share of each pixel, out of 255.

    A pixel that is partly background loses that part, as its neighbours show it, and so leaves no fringe.
    """
    rgba, (height, width) = np.dstack([picture, 255 - clear]), clear.shape
    v, u = np.nonzero((clear > 0) & (clear < 255))
    for down, right in AROUND:
        there = (v + down).clip(0, height - 1), (u + right).clip(0, width - 1)
        found = clear[there] == 255
        at = v[found], u[found]
        share = clear[at][:, None] / np.float32(255)
        own = (to_linear(picture[at]) - share * to_linear(picture[there][found])) / (1 - share)
        rgba[*at, :3] = to_srgb(own.clip(0, 1))
        v, u = v[~found], u[~found]
    return rgba
