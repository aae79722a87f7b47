"""The built-in ground's grain: seamless departures from a mean colour, for wgsl/land/grain.wgsl.

The channels are the tilt along x and y, brightness and warmth: 0 on average, in steps of 1/64 from 128.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from wgterrain.formats.derived import derived_arrays


@cache
@derived_arrays
def grain_levels(name: str) -> list[NDArray[np.uint8]]:
    """The mip levels, each (side, side, 4), of what a painter in grain_images.py paints."""
    from wgterrain.procedural.grain_images import PAINTERS

    painted = PAINTERS[name](np.random.default_rng([*name.encode()]))
    channels = np.stack(painted, dtype=np.float32).clip(-1.9, 1.9)
    levels = [(channels - channels.mean((1, 2), keepdims=True)) * 64 + 128.5]
    while levels[-1].shape[1] > 8:  # by which nothing is left
        rows = levels[-1][:, ::2] + levels[-1][:, 1::2]
        levels.append((rows[..., ::2] + rows[..., 1::2]) / 4)
    return [np.dstack(list(level.clip(0, 255).astype(np.uint8))) for level in levels]
