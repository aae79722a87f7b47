"""Heights as pictures with no georeference: what Pillow reads, and OpenEXR."""

import math
import warnings
from functools import cache
from pathlib import Path

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.heights.names import HEIGHT, pick
from wgterrain.formats.heights.raster import Raster, decoding
from wgterrain.formats.images.exr import exr_headers, exr_planes, exr_shape
from wgterrain.formats.images.pixels import ORIENTATION_TAG, check_not_hollow, open_uncapped
from wgterrain.heightfield.samples import check_shape

PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".tga", ".webp", ".gif")
WHOLE_SAMPLES = 4200 * 4200  # Pillow decodes a picture in one piece
MAX_WHOLE_SAMPLES = 16_385 * 16_385  # for EXR and TGA, which have no other reader to turn to
PICTURE_FORMATS = ("PNG", "JPEG", "BMP", "WEBP", "GIF", "TGA")


def open_picture(path: Path) -> Raster | None:
    """None for a picture that GDAL must read: a large one, or 16-bit colour, which Pillow cuts to 8 bits."""
    from PIL import ImageOps, UnidentifiedImageError

    with decoding(path, "a picture"), warnings.catch_warnings(action="ignore"):
        try:
            image = open_uncapped(path, PICTURE_FORMATS)
        except UnidentifiedImageError:
            if path.suffix.lower() == ".tga":
                raise
            return None
        with image:
            kind, deep = str(image.format), image.mode.startswith("I")
            shape = check_shape((image.height, image.width), path)
            check_not_hollow(path, image)
            if kind == "TGA":  # GDAL pads a truncated one with zeros
                _check_whole(path, math.prod(shape), kind)
            elif math.prod(shape) > WHOLE_SAMPLES or (
                kind == "PNG" and ";16" in str(image.tile) and not deep
            ):
                return None
            turned = kind != "PNG" and image.getexif().get(ORIENTATION_TAG) in (5, 6, 7, 8)
            color = not deep and image.mode not in ("1", "L", "LA")
            image.verify()  # decoding alone skips a PNG's checksums

    @cache
    def whole() -> np.ndarray:
        with (
            decoding(path, "a picture"),
            warnings.catch_warnings(action="ignore"),
            open_uncapped(path, PICTURE_FORMATS) as image,
        ):
            if kind != "PNG":
                ImageOps.exif_transpose(image, in_place=True)
            values = np.asarray(image if deep else image.convert("RGB" if color else "L"))
            if not image.has_transparency_data:
                return values
            if deep:
                clear = values == image.info["transparency"]
            else:
                alpha = image.convert("RGBA").getchannel("A")
                clear = np.asarray(alpha) == 0
                if alpha.getcolors(2) is None and not np.ptp(values[~clear], axis=0).any():
                    raise InputError(
                        f"{path}: is of one colour, and only its alpha varies; export the alpha as grey"
                    )
        if clear.all():  # an unused alpha channel
            return values
        return np.ma.MaskedArray(values, np.broadcast_to(clear[..., None] if color else clear, values.shape))

    return Raster(
        str(path),
        kind,
        shape[::-1] if turned else shape,
        np.dtype(np.uint16 if deep else np.uint8),
        lambda rows, cols: whole()[rows, cols],
        whole.cache_clear,
        color=color,
        picture=True,
    )


def _check_whole(path: Path, samples: int, kind: str) -> None:
    if samples > MAX_WHOLE_SAMPLES:
        raise InputError(
            f"{path}: has over {MAX_WHOLE_SAMPLES:,} samples, the limit for {kind}; export it as TIFF or RAW"
        )


def open_exr(path: Path, variable: str | None) -> Raster:
    with decoding(path, "an EXR picture"):
        headers = exr_headers(path, lambda *shape: check_shape(shape, path))
        shapes = [exr_shape(header) for header in headers]
        # Each channel's part and its name there, by its full name.
        channels = {
            _full_name(header.get("name", "") if len(headers) > 1 else "", channel.name): (at, channel.name)
            for at, header in enumerate(headers)
            for channel in header["channels"]
        }
    _check_whole(path, sum(map(math.prod, shapes)), "EXR")
    chosen = _exr_channels(path, list(channels), variable)
    part = channels[chosen[0]][0]

    @cache
    def whole() -> np.ndarray:
        with decoding(path, "an EXR picture"):
            stored = exr_planes(path, part)
            planes = [stored[channels[name][1]].pixels.reshape(shapes[part]) for name in chosen]
        if all(not plane.any() or np.array_equal(plane, planes[0], equal_nan=True) for plane in planes[1:]):
            return np.asarray(planes[0])  # grey, or red alone as game engines write it
        return np.stack(planes, axis=-1)

    kind = f"EXR, channel {chosen[0]}"
    return Raster(
        str(path),
        kind,
        shapes[part],
        np.dtype("f4"),
        lambda rows, cols: whole()[rows, cols],
        whole.cache_clear,
    )


def _full_name(part: str, channel: str) -> str:
    return f"{part}.{channel}" if part and not channel.startswith(f"{part}.") else channel


def _exr_channels(path: Path, names: list[str], variable: str | None) -> list[str]:
    """One channel, or the red, green and blue of one layer."""
    layers: dict[str, dict[str, str]] = {}
    for name in names:
        layer, _, short = name.rpartition(".")
        layers.setdefault(layer, {})[short.upper()] = name
    grids = {}
    for layer, channels in layers.items():
        greys = [name for short, name in channels.items() if short != "A"]
        if channels.keys() >= set("RGB"):
            grids[layer] = [channels[short] for short in "RGB"]
        elif len(greys) == 1 or ("Y" in channels and "X" not in channels):
            grids[layer] = [channels.get("Y", greys[0])]
    ends = {layer: layer.rpartition(".")[2].lower() for layer in grids}
    if variable is None:
        likely = [layer for layer in grids if HEIGHT.fullmatch(ends[layer]) and ends[layer] != "depth"]
        likely = likely or [layer for layer in grids if ends[layer] in ("", "combined", "rgba")]
    else:
        likely = [layer for layer in grids if variable.lower() in (layer.lower(), ends[layer])]
    if variable is None and len(layers) == 1:
        likely = list(grids)
    if len(likely) == 1 and variable not in names:
        return grids[likely[0]]
    return [pick(path, "channel", names, variable, [name for name in names if HEIGHT.fullmatch(name)])]
