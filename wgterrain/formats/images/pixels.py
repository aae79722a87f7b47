"""Textures and maps as plain arrays, with straight alpha. Colours are sRGB, and data are as stored.

Every reader takes a file's name or an array. Floats run from 0 to 1, uint16 to 65,535, other integers to 255.
"""

import io
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.images.files import FORMATS, check_size, decoding, open_image
from wgterrain.formats.images.files import ORIENTATION_TAG as ORIENTATION_TAG
from wgterrain.formats.images.files import check_not_hollow as check_not_hollow
from wgterrain.formats.images.files import is_bottom_up_tiff as is_bottom_up_tiff
from wgterrain.formats.images.files import open_uncapped as open_uncapped
from wgterrain.formats.images.picture import (
    Picture,
    Pixels,
    full_scale,
    is_measured,
    scaled,
    without_equal_colors,
)

if TYPE_CHECKING:
    from PIL.Image import Image

Source = str | os.PathLike[str] | NDArray[Any]

_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_PNG_START, _PNG_DEPTH_AT = b"\x89PNG", 24
_DEEP_COLOR = (b"\x10\x02", b"\x10\x04", b"\x10\x06")  # a PNG's depth and type: RGB, grey and alpha, RGBA


def describe(source: Source) -> str:
    """How a message names the source."""
    return f"the array of shape {source.shape}" if isinstance(source, np.ndarray) else os.fspath(source)


def read_rgba(source: Source) -> Pixels:
    """`(h, w, 4)`; opaque where the image has no alpha, and clear at its nodata."""
    return rgba_of(read_picture(source), describe(source))


def rgba_of(picture: Picture, name: str) -> Pixels:
    color = check_channels(picture, name).color
    if color.dtype == np.uint8:
        return picture.rgba(255, 255)
    if not picture.is_linear:
        _check_range(Picture(color, picture.valid).data(), name)
    return picture.rgba(full_scale(color), picture.opaque())


def read_mask(source: Source) -> Pixels:
    """`(h, w)`: the alpha where that varies, and otherwise the grey value."""
    pixels = read_channels(source)
    alpha, grey = Picture(pixels).alpha, grey_of(pixels)
    if alpha is None:
        return grey
    # Block compression leaves an opaque alpha a step or two short.
    most = min(alpha.max(), 250) if np.ptp(grey) else 255
    return np.ascontiguousarray(alpha) if alpha.min() < most else grey


def read_channels(source: Source) -> Pixels:
    """Data, as `(h, w, channels)`: 1 is grey, 2 grey and alpha, 3 RGB and 4 RGBA. Nodata is 0."""
    name = describe(source)
    picture = check_channels(read_picture(source), name)
    if picture.alpha is None or picture.valid is None or np.ptp(picture.alpha):
        return to_bytes(picture.data(), name)
    color = Picture(picture.color, picture.valid).data()  # nodata does not make an even alpha vary
    return to_bytes(np.dstack([color, picture.alpha]), name)


def check_channels(picture: Picture, name: str) -> Picture:
    if picture.samples.shape[2] > 4:
        raise InputError(f"{name}: has {picture.samples.shape[2]} channels; give grey, RGB or RGBA")
    return picture


def grey_of(pixels: Pixels) -> Pixels:
    """The brightest colour channel, so that a mask that was painted in one channel keeps its values."""
    if pixels.shape[2] < 3:
        return np.ascontiguousarray(pixels[..., 0])
    brightest: Pixels = np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])
    return brightest


def to_bytes(samples: NDArray[Any], name: str) -> Pixels:
    """Samples of any type, scaled to run from 0 to 255. NaN is 0."""
    _check_range(samples, name)
    return scaled(samples, full_scale(samples))


def _check_range(samples: NDArray[Any], name: str) -> None:
    if samples.dtype == np.uint8:
        return
    low, high = float(np.fmin.reduce(samples, None)), float(np.fmax.reduce(samples, None))
    if (low < -1e-3 or high > full_scale(samples) * 1.001) and not _only_strays(samples):
        raise InputError(
            f"{name}: {samples.dtype.name} values from {low:g} to {high:g} must lie from 0 to "
            f"{full_scale(samples)}; scale them to that range"
        )


def _only_strays(samples: NDArray[Any]) -> bool:
    """Floats may leave their range here and there, as highlights and resampling make them."""
    if samples.dtype.kind != "f":
        return False
    counted = is_measured(samples, np.inf) & (samples != 0)
    return bool((counted & ((samples < 0) | (samples > 1))).sum() <= 0.25 * counted.sum())


def read_picture(source: Source) -> Picture:
    """The image as it is stored, the way up that a viewer shows it, with any palette looked up."""
    if isinstance(source, np.ndarray):
        return _from_array(source, describe(source))
    with decoding(source):
        return _from_file(Path(source))


def _from_array(samples: NDArray[Any], name: str) -> Picture:
    if samples.dtype.kind not in "buif" or samples.ndim not in (2, 3) or not samples.size:
        raise InputError(f"{name}: is no image; give numbers of shape (rows, columns[, channels])")
    samples = np.atleast_3d(samples)
    check_size(name, *samples.shape)
    return Picture(np.array(samples) if isinstance(samples, np.memmap) else samples)


def _from_file(path: Path) -> Picture:
    """By its content, since images are often renamed."""
    from wgterrain.formats.images import bands, dds, exr

    with path.open("rb") as file:
        start = file.read(32)
    if start.startswith(b"\x93NUMPY"):
        return _from_array(np.lib.format.open_memmap(path, "r"), str(path))
    if start.startswith(_TIFF_STARTS):
        picture = bands.read_bands(path, "GTiff")
        return picture.window(slice(None, None, -1), slice(None)) if is_bottom_up_tiff(path) else picture
    if start.startswith(b"v/1\x01"):
        return exr.read_exr(path)
    if start.startswith(b"DDS ") and (surface := dds.read_dds(path)):
        return surface
    with open_image(path) as image:
        is_deep = start.startswith(_PNG_START) and start.startswith(_DEEP_COLOR, _PNG_DEPTH_AT)
        if is_deep and ("exif" not in image.info or image.getexif().get(ORIENTATION_TAG, 1) == 1):
            return bands.read_bands(path, "PNG")  # Pillow keeps only the high bytes
        return picture_of(image)


def decode_rgba(content: bytes, name: str) -> Pixels:
    """As `read_rgba`, for an image that another file carries."""
    try:
        with open_uncapped(io.BytesIO(content), FORMATS) as image:
            check_size(name, image.height, image.width)
            return rgba_of(picture_of(image), name)
    except (OSError, SyntaxError, NotImplementedError):
        raise InputError(f"{name} cannot be decoded; export it as PNG or JPEG") from None


def picture_of(image: "Image") -> Picture:
    """Turns the image upright, in place. A grey palette gives grey."""
    from PIL import ImageOps

    key = image.info.get("transparency")
    # Pillow widens 2- and 4-bit greys, but not the one of them that is clear.
    stored = getattr(image, "tile", None)
    if isinstance(key, int) and stored and (step := {"L;2": 85, "L;4": 17}.get(str(stored[0].args))):
        image.info["transparency"] = key * step if key < step else key
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode in ("F", "I") or image.mode.startswith("I;16"):
        grey = np.asarray(image, np.float32 if image.mode == "F" else np.uint16)
        return Picture(grey[..., None], None if key is None else grey != key)
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    mode += "A" if image.has_transparency_data else ""
    pixels = np.atleast_3d(np.asarray(image if image.mode == mode else image.convert(mode)))
    if image.mode in ("P", "PA"):
        return Picture(without_equal_colors(pixels))
    return Picture(
        pixels, pixels[..., -1] > 0 if image.mode in ("1", "L", "RGB") and key is not None else None
    )
