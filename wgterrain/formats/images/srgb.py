"""Between sRGB and linear light."""

import numpy as np
from numpy.typing import NDArray


def decode(encoded: NDArray[np.float64]) -> NDArray[np.float64]:
    """Linear light from sRGB that runs from 0 to 1."""
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


_STEPS = 65_535
_LINEAR = decode(np.arange(256) / 255).astype(np.float32)
_ENCODED = np.searchsorted(decode((np.arange(255) + 0.5) / 255) * _STEPS, np.arange(_STEPS + 1)).astype("u1")


def to_linear(pixels: NDArray[np.unsignedinteger]) -> NDArray[np.float32]:
    """From 8-bit sRGB, or from what `packed` gives."""
    return _LINEAR.take(pixels) if pixels.itemsize == 1 else pixels * np.float32(1 / _STEPS)


def packed(linear: NDArray[np.floating]) -> NDArray[np.uint16]:
    """Linear light in 16 bits, which is fine enough to be averaged again and again."""
    steps: NDArray[np.uint16] = (linear * _STEPS + 0.5).clip(0, _STEPS).astype(np.uint16)
    return steps


def to_srgb(linear: NDArray[np.floating]) -> NDArray[np.uint8]:
    return _ENCODED.take(packed(linear))
