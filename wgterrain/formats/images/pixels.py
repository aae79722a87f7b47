"""Textures and maps as plain arrays: no gamma is applied, and alpha is never multiplied in.

Every reader takes a file's name or an array. Floats run from 0 to 1, uint16 to 65,535, other integers to 255.
"""

import math
import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.limits import MAX_LAYERS, MAX_TEXTURE_SIDE

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFile import ImageFile

Source = str | os.PathLike[str] | NDArray[Any]
Pixels = NDArray[np.uint8]

ORIENTATION_TAG = 0x0112
_FORMATS = ("PNG", "JPEG", "TGA", "DDS", "BMP", "WEBP", "GIF", "TIFF")
_MOST_BYTES = 2 << 30
_PIXELS_A_BYTE = {"JPEG": 512, "TGA": 128, "PNG": 8300}  # at least what each packs of one flat colour
_pillow_limit_lock = threading.RLock()


def describe(source: Source) -> str:
    """How a message names the source."""
    return f"the array of shape {source.shape}" if isinstance(source, np.ndarray) else os.fspath(source)


def read_rgba(source: Source) -> Pixels:
    """`(h, w, 4)`; opaque where the image has no alpha."""
    pixels = read_channels(source)
    if pixels.shape[2] == 4:
        return pixels
    rgba = np.full((*pixels.shape[:2], 4), 255, np.uint8)
    rgba[..., :3] = pixels if pixels.shape[2] == 3 else pixels[..., :1]
    if pixels.shape[2] == 2:
        rgba[..., 3] = pixels[..., 1]
    return rgba


def read_rgb(source: Source) -> Pixels:
    """`(h, w, 3)`; any alpha is dropped."""
    return colour_of(read_channels(source))


def read_mask(source: Source) -> Pixels:
    """`(h, w)`: the alpha where that varies, and otherwise the grey value."""
    pixels = read_channels(source)
    alpha = alpha_of(pixels)
    if alpha is not None and alpha.min() != alpha.max():
        return alpha
    grey = grey_of(pixels)
    is_flat = grey.min() == grey.max()
    return alpha if alpha is not None and is_flat and alpha.flat[0] < 255 else grey


def read_channels(source: Source) -> Pixels:
    """`(h, w, channels)`: 1 is grey, 2 grey and alpha, 3 RGB and 4 RGBA."""
    samples = read_samples(source)
    if samples.shape[2] > 4:
        raise InputError(f"{describe(source)}: has {samples.shape[2]} channels; give grey, RGB or RGBA")
    return to_bytes(samples, describe(source))


def colour_of(pixels: Pixels) -> Pixels:
    return np.ascontiguousarray(pixels[..., :3]) if pixels.shape[2] > 2 else pixels[..., :1].repeat(3, 2)


def alpha_of(pixels: Pixels) -> Pixels | None:
    return np.ascontiguousarray(pixels[..., -1]) if pixels.shape[2] in (2, 4) else None


def grey_of(pixels: Pixels) -> Pixels:
    """The brightest colour channel, so that a mask that was painted in one channel keeps its values."""
    if pixels.shape[2] < 3:
        return np.ascontiguousarray(pixels[..., 0])
    brightest: Pixels = np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])
    return brightest


def to_bytes(samples: NDArray[Any], name: str) -> Pixels:
    """Samples of any type, scaled to run from 0 to 255. NaN is 0."""
    if samples.dtype == np.uint8:
        return samples
    scale = full_scale(samples)
    values = np.nan_to_num(samples.astype(np.float32), copy=False)
    low, high = values.min(), values.max()
    if low < -1e-3 or high > scale * 1.001:
        raise InputError(
            f"{name}: {samples.dtype.name} values from {low:g} to {high:g} must lie from 0 to {scale}; "
            "scale them to that range"
        )
    values *= np.float32(255 / scale)
    return np.rint(values, out=values).clip(0, 255, out=values).astype(np.uint8)


def full_scale(samples: NDArray[Any]) -> int:
    """The value that stands for 1. Wide integers that are all 0 or 1 are a mask, as `np.where` makes."""
    if samples.dtype.kind == "u" and samples.itemsize <= 2:
        return int(np.iinfo(samples.dtype).max)
    return 255 if samples.dtype.kind in "iu" and samples.max() > 1 else 1


def read_samples(source: Source) -> NDArray[Any]:
    """`(h, w, channels)` in the stored type, with any palette looked up."""
    name = describe(source)
    if isinstance(source, np.ndarray):
        samples = source
    elif Path(source).suffix.lower() == ".npy":
        with decoding(source):
            samples = np.lib.format.open_memmap(source, "r")
    elif Path(source).suffix.lower() in (".tif", ".tiff"):
        samples = _read_tiff(Path(source))
    else:
        with open_image(source) as image:
            samples = samples_of(image)
    if samples.dtype.kind not in "buif" or samples.ndim not in (2, 3) or not samples.size:
        raise InputError(f"{name}: is no image; give numbers of shape (rows, columns[, channels])")
    samples = np.atleast_3d(samples)
    check_size(name, *samples.shape)
    return np.array(samples) if isinstance(samples, np.memmap) else samples


def check_size(name: str, rows: int, cols: int, channels: int = 1) -> None:
    if max(rows, cols) > MAX_TEXTURE_SIDE:
        raise InputError(
            f"{name}: {cols:,} x {rows:,} pixels is over the limit of {MAX_TEXTURE_SIDE:,} a side; shrink it"
        )
    if channels > MAX_LAYERS:
        raise InputError(
            f"{name}: {channels:,} channels are over the limit of {MAX_LAYERS}; channels go last"
        )


@contextmanager
def decoding(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turns whatever a decoder raises on a bad file into an InputError that names the file."""
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        raise InputError(f"{path}: no such file; check its name and folder")
    if Path(path).stat().st_size == 0:
        raise InputError(f"{path}: the file is empty; export it again")
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except PermissionError:
        raise InputError(f"{path}: may not be read; check its permissions") from None
    except Exception as error:
        raise InputError(f"{path}: is damaged or cut short ({error}); export it again") from None


@contextmanager
def open_image(path: str | os.PathLike[str]) -> Iterator["Image"]:
    """The image, with its size checked and its pixels not yet read."""
    from PIL import UnidentifiedImageError

    with decoding(path):
        try:
            image = open_uncapped(path, _FORMATS)
        except (UnidentifiedImageError, NotImplementedError):
            raise InputError(
                f"{path}: is damaged, or no image of a known kind; save it as PNG, JPEG, TGA, DDS or TIFF"
            ) from None
        with image:
            check_size(os.fspath(path), image.height, image.width)
            check_not_hollow(path, image)
            yield image


def open_uncapped(path: str | os.PathLike[str], formats: tuple[str, ...]) -> "ImageFile":
    """Pillow's own cap on pixels is below our limits, and can only be lifted globally."""
    from PIL import Image

    with _pillow_limit_lock:
        cap, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            return Image.open(path, formats=formats)
        finally:
            Image.MAX_IMAGE_PIXELS = cap


def check_not_hollow(path: str | os.PathLike[str], image: "Image") -> None:
    """Refuses a picture that is too short for its pixels, which a decoder might allocate, and pad."""
    size = Path(path).stat().st_size
    if image.height * image.width > _PIXELS_A_BYTE.get(str(image.format), math.inf) * size:
        raise InputError(
            f"{path}: claims {image.width:,} x {image.height:,} pixels that its {size:,} bytes do not hold; "
            "it is truncated or damaged, so download or export it again"
        )


def is_bottom_up_tiff(path: Path) -> bool:
    """Whether the Orientation tag, which GDAL ignores, puts the first row at the bottom."""
    from PIL.TiffImagePlugin import ImageFileDirectory_v2

    with path.open("rb") as file:
        header = file.read(8)
        if header[2:4] not in (b"*\0", b"\0*"):  # the programs that write BigTIFF write no orientation
            return False
        tags = ImageFileDirectory_v2(header)
        file.seek(tags.next)
        tags.load(file)
    orientation = tags.get(ORIENTATION_TAG)
    if orientation in (2, 3, 5, 6, 7, 8):
        raise InputError(f"{path}: is stored turned or mirrored (orientation {orientation}); save it as PNG")
    return bool(orientation == 4)


def samples_of(image: "Image") -> NDArray[Any]:
    """The pixels the way up that a viewer shows them. A grey palette gives grey."""
    from PIL import ImageOps

    ImageOps.exif_transpose(image, in_place=True)
    if image.mode in ("F", "I") or image.mode.startswith("I;16"):
        return np.asarray(image, np.float32 if image.mode == "F" else np.uint16)
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    mode += "A" if image.has_transparency_data else ""
    pixels = np.asarray(image if image.mode == mode else image.convert(mode))
    return _without_equal_colours(pixels) if image.mode in ("P", "PA") else pixels


def _without_equal_colours(pixels: Pixels) -> Pixels:
    is_grey = (pixels[..., 1:3] == pixels[..., :1]).all()
    return np.ascontiguousarray(pixels[..., ::3]) if is_grey else pixels


def palette_of(dataset: Any) -> Pixels | None:
    """The `(entries, 4)` colours of a rasterio dataset whose first band is indices."""
    if dataset.colorinterp[0].name != "palette":
        return None
    colours = dataset.colormap(1)
    return np.array([colours[index] for index in range(len(colours))], np.uint8)


def _read_tiff(path: Path) -> NDArray[Any]:
    import rasterio

    with decoding(path), rasterio.open(path, driver="GTiff") as dataset:
        check_size(str(path), dataset.height, dataset.width, dataset.count)
        if (
            dataset.height * dataset.width * dataset.count * np.dtype(dataset.dtypes[0]).itemsize
            > _MOST_BYTES
        ):
            raise InputError(
                f"{path}: unpacks to over {_MOST_BYTES >> 30} GiB; shrink it, or save it in 8 bits"
            )
        samples: NDArray[Any] = np.moveaxis(dataset.read(), 0, 2)
        if is_bottom_up_tiff(path):
            samples = samples[::-1]
        if (palette := palette_of(dataset)) is not None:
            return _without_equal_colours(palette[samples[..., 0], :3])
        if dataset.nodata is not None and samples.dtype.kind != "u":
            samples[samples == dataset.nodata] = 0
        return np.ascontiguousarray(samples)
