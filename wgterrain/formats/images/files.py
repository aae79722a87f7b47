"""What every reader of images checks first, and how it names a file that it cannot use."""

import math
import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

from wgterrain.errors import InputError
from wgterrain.limits import MAX_LAYERS, MAX_TEXTURE_SIDE

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFile import ImageFile

ORIENTATION_TAG = 0x0112
FORMATS = ("PNG", "JPEG", "TGA", "DDS", "BMP", "WEBP", "GIF", "TIFF")
_MOST_BYTES = 2 << 30
_PIXELS_A_BYTE = {"JPEG": 512, "TGA": 128, "PNG": 8300}  # at least what each packs of one flat colour
_pillow_limit_lock = threading.RLock()


def check_size(name: str, rows: int, cols: int, channels: int = 1) -> None:
    if max(rows, cols) > MAX_TEXTURE_SIDE:
        raise InputError(
            f"{name}: {cols:,} x {rows:,} pixels is over the limit of {MAX_TEXTURE_SIDE:,} a side; shrink it"
        )
    if channels > MAX_LAYERS:
        raise InputError(
            f"{name}: {channels:,} channels are over the limit of {MAX_LAYERS}; channels go last"
        )


def check_unpacked(name: str, size: int) -> None:
    if size > _MOST_BYTES:
        raise InputError(f"{name}: unpacks to over {_MOST_BYTES >> 30} GiB; shrink it, or save it in 8 bits")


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
            image = open_uncapped(path, FORMATS)
        except (UnidentifiedImageError, NotImplementedError):
            raise InputError(
                f"{path}: is damaged, or no image of a known kind; save it as PNG, JPEG, TGA, DDS or TIFF"
            ) from None
        with image:
            check_size(os.fspath(path), image.height, image.width)
            check_not_hollow(path, image)
            yield image


def open_uncapped(path: str | os.PathLike[str] | IO[bytes], formats: tuple[str, ...]) -> "ImageFile":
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
