"""Heights as the 16-bit and floating-point pictures that game engines read."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError


def range_of(heights: NDArray[np.float32]) -> tuple[float, float]:
    """Round numbers, to be typed, between which all the heights lie."""
    low, high = float(np.nanmin(heights)), float(np.nanmax(heights))
    scale = 10.0 ** np.clip(4 - np.floor(np.log10(high - low or 1)), 0, 6)
    low, high = float(np.floor(low * scale) / scale), float(np.ceil(high * scale) / scale)
    return low, high if high > low else low + 1


def as_words(heights: NDArray[np.float32], low: float, high: float) -> NDArray[np.uint16]:
    """Little-endian, with 0 at `low` and 65,535 at `high`."""
    words = np.empty(heights.shape, "<u2")
    for top in range(0, len(heights), 256):
        words[top : top + 256] = np.rint(
            (heights[top : top + 256] - np.float64(low)) * (65_535 / (high - low))
        )
    return words


def as_png(pixels: NDArray[Any]) -> bytes:
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(np.ascontiguousarray(pixels)).save(file, "PNG", compress_level=3)
    return file.getvalue()


def as_exr(values: NDArray[np.float32], channels: str) -> bytes:
    """Every bit of the values, in each of the channels that a letter names."""
    try:
        import OpenEXR
    except ImportError:
        raise InputError("writing EXR needs an extra; pip install 'wgterrain[exr]'") from None
    header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
    with TemporaryDirectory() as folder:
        path = Path(folder, "values.exr")
        OpenEXR.File(header, dict.fromkeys(channels, np.ascontiguousarray(values))).write(str(path))
        return path.read_bytes()
