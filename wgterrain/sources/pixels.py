"""From a tile's bytes to heights, classes or colours."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from wgterrain.errors import InputError
from wgterrain.formats.heights.units import DEEP_VOID, ENCODINGS
from wgterrain.sources.client import Damaged
from wgterrain.sources.resampling import Layer
from wgterrain.sources.source import Chunk

_SIDES = (16, 32, 64, 128, 256, 512, 1024, 2048)
_EARTH_M = (-12_000, 10_000)
_WORLDCOVER = {
    **{0x006400: 10, 0xFFBB22: 20, 0xFFFF4C: 30, 0xF096FF: 40, 0xFA0000: 50, 0xB4B4B4: 60},
    **{0xF0F0F0: 70, 0x0064C8: 80, 0x0096A0: 90, 0x00CF75: 95, 0xFAE6A0: 100},
}


def decode_tile(data: bytes, layer: Layer, encoding: str | None, name: str) -> Chunk:
    try:
        Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP")).verify()  # the checksums
        image = Image.open(io.BytesIO(data))
        if image.width != image.height or image.width not in _SIDES:
            raise Damaged(f"a tile is {image.width} x {image.height} pixels, and not 256 or 512 square")
        rgba = np.moveaxis(np.asarray(image.convert("RGBA")), -1, 0)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise Damaged("a tile is cut short, damaged, or no PNG, JPEG or WebP") from None
    clear = rgba[3] < 128
    if layer == "imagery":
        return masked(np.ascontiguousarray(rgba[:3]), clear)
    if image.format == "JPEG" or (layer == "heights" and image.mode not in ("RGB", "RGBA", "P")):
        raise InputError(f"{name}: its tiles are pictures, and hold no {layer}; give it as --imagery")
    if layer == "heights":
        return unpacked(rgba, clear, encoding, name)
    if ((rgba[:2] == rgba[2]) | clear).all():
        return masked(rgba[:1].copy(), clear)
    packed, classes = _packed(rgba), np.zeros(clear.shape, np.uint8)
    for color, number in _WORLDCOVER.items():
        classes[packed == color] = number
    if ((classes == 0) & (packed != 0) & ~clear).any():
        if image.mode != "P":
            raise InputError(f"{name}: its tiles' colours are not WorldCover's; give tiles of class numbers")
        classes = np.asarray(image)
    return masked(classes[None], clear)


def unpacked(rgb: NDArray[np.uint8], void: NDArray[np.bool_], encoding: str | None, name: str) -> Chunk:
    """The Earth's heights have no colour in common in the two encodings, so a tile tells which it has."""
    packed = _packed(rgb)
    void = void | (packed == 0)
    some = packed[::4, ::4][~void[::4, ::4]]
    middle = float(np.median(some if some.size else packed))
    fits = [
        it for it, (scale, zero) in ENCODINGS.items() if _EARTH_M[0] < middle * scale + zero < _EARTH_M[1]
    ]
    if some.size and encoding and fits and encoding not in fits:
        raise InputError(f"{name}: its heights are packed as {fits[0]}, not {encoding}; drop --encoding")
    if not fits:
        raise Damaged("its colours are not heights in either terrarium or terrain-rgb")
    scale, zero = ENCODINGS[encoding or fits[0]]
    return on_earth(((packed + round(zero / scale)).astype(np.float32) * scale)[None], void)


def on_earth(heights: NDArray[Any], void: NDArray[np.bool_]) -> Chunk:
    """Whatever no ground could be marks a void."""
    void = void | ~((heights[0] > _EARTH_M[0]) & (heights[0] < _EARTH_M[1])) | (heights[0] == DEEP_VOID)
    return masked(heights.astype(np.float32, copy=False), void)


def masked(values: NDArray[Any], void: NDArray[np.bool_]) -> Chunk:
    return np.ma.MaskedArray(values, np.broadcast_to(void, values.shape) if void.any() else np.ma.nomask)


def _packed(rgb: NDArray[np.uint8]) -> NDArray[np.int32]:
    return np.asarray(rgb[0] * np.int32(65536) + rgb[1] * np.int32(256) + rgb[2])
