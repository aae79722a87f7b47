"""Between 8-bit sRGB and linear light, by look-up tables."""

import numpy as np
from numpy.typing import NDArray

from wgterrain.assets.ground import Pixels


def _decode(encoded: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


_STEPS = 65_535
_LINEAR = _decode(np.arange(256) / 255).astype(np.float32)
_ENCODED = np.searchsorted(_decode((np.arange(255) + 0.5) / 255) * _STEPS, np.arange(_STEPS + 1)).astype("u1")


def to_linear(pixels: Pixels) -> NDArray[np.float32]:
    return _LINEAR.take(pixels)


def to_srgb(linear: NDArray[np.floating]) -> Pixels:
    encoded: Pixels = _ENCODED[(linear * _STEPS + 0.5).clip(0, _STEPS).astype(np.uint16)]
    return encoded
