"""The small waves on water, as a seamless map."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from wgterrain.procedural.noise import fractal, to_bytes

_SIDE = 256
_RANGE = 3.0  # as RIPPLE_RANGE in wgsl/water/ripples.wgsl


@cache
def ripples() -> NDArray[np.uint8]:
    """(256, 256, 4): two slopes in standard deviations, their square, and the light that they focus.

    The square is linear under filtering, so a coarse mip level still tells how rough the water is.
    """
    height = fractal(np.random.default_rng(7), _SIDE, 6, 34, 2.0, 1.7)

    def rise(field: NDArray[np.float32], axis: int) -> NDArray[np.float32]:
        return np.roll(field, -1, axis) - np.roll(field, 1, axis)

    slopes = np.dstack([rise(height, 1), rise(height, 0)])
    slopes /= np.sqrt(np.mean(slopes * slopes) * 2)
    square = np.square(slopes).sum(axis=2)
    # Caustics are the thin lines along which a smoother field passes through zero.
    lines = np.exp(-3 * abs(fractal(np.random.default_rng(8), _SIDE, 7, 13)))
    focus = lines * (0.25 / lines.mean())
    return to_bytes(np.dstack([128 / 255 + slopes / (2 * _RANGE), square / _RANGE**2, focus]))
