"""Splat maps: the files' channels, in order, as one array with a channel a layer."""

import logging
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.images import pixels as images
from wgterrain.formats.images.picture import Picture, Pixels, full_scale

log = logging.getLogger(__name__)

# Block compression leaves an opaque alpha a step or two short.
_NEARLY_OPAQUE = 0.98


def load_weights(sources: Sequence[images.Source], layers: int, *, fewer_will_do: bool = False) -> Pixels:
    """`(h, w, layers)`, as large as the largest map. Channels beyond the last layer are left out."""
    names = [images.describe(source) for source in sources]
    pictures = [images.read_picture(source) for source in sources[:layers]]
    if len(sources) == layers > 1 and all(map(_is_one_mask, pictures)):
        channels = [_mask_weights(picture) for picture in pictures]
    else:
        channels = _without_opaque_alphas(pictures, names, layers)
    maps: list[NDArray[Any]] = []
    found = 0
    for name, samples in zip_longest(names, channels):
        if found == layers:
            log.warning(
                "%s: is not used, because the weights before it have a channel for each of the %d layers; "
                "a map for one layer must be saved as grey, not RGB",
                *(name, layers),
            )
            continue
        samples = samples[..., : layers - found]
        if samples.dtype.kind in "if" and ((samples < -1e-3) | np.isinf(samples)).any():
            raise InputError(f"{name}: has negative or infinite weights; they must be 0 or more")
        maps.append(samples)
        found += samples.shape[2]
    if found < layers and not fewer_will_do:
        raise InputError(
            f"{', '.join(names)}: {found} channel(s) of weights for {layers} layers; "
            "add a weights map, or remove layers"
        )
    shape = max(m.shape[0] for m in maps), max(m.shape[1] for m in maps)
    maps = [_resized(pixels, shape) for pixels in _to_bytes(maps)]
    return np.dstack(maps) if len(maps) > 1 else maps[0]


def _is_one_mask(picture: Picture) -> bool:
    """Editors save a grey painting as RGB or RGBA."""
    color = picture.color
    return color.shape[2] in (1, 3) and bool((color[..., 1:] == color[..., :1]).all())


def _mask_weights(picture: Picture) -> NDArray[Any]:
    grey = picture.data()[..., :1]
    if picture.alpha is None:
        return grey
    if not grey.any() and np.ptp(picture.alpha.astype(np.float32)):  # painted in black on a clear canvas
        return picture.data()[..., -1:]
    weights: NDArray[Any] = grey * (picture.alpha[..., None] / np.float32(picture.opaque()))
    return weights if grey.dtype.kind == "f" else np.rint(weights).astype(grey.dtype)


def _without_opaque_alphas(pictures: list[Picture], names: list[str], layers: int) -> list[NDArray[Any]]:
    """Each map's channels. An opaque alpha is left out if the layers call for that, and is otherwise 0."""
    maps = [picture.data() for picture in pictures]
    suspects = [number for number, picture in enumerate(pictures) if _is_opaque(picture)]
    colors = [samples[..., :-1] if number in suspects else samples for number, samples in enumerate(maps)]
    if not suspects:
        return maps
    # Where nothing else has weight, the alpha's layer does cover all; where all is full, all are equal.
    shares = [np.nan_to_num(it) / np.float32(p.opaque()) for it, p in zip(maps, pictures, strict=True)]
    room = 2 * (1 - min(shares[number][..., -1].min() for number in suspects))
    others = [share[..., : color.shape[2]] for share, color in zip(shares, colors, strict=True)]
    if max(it.max() for it in others) <= room < 1 or min(it.min() for it in shares) == 1:
        return maps

    blanked = [
        np.dstack([color, np.zeros_like(color[..., :1])]) if number in suspects else color
        for number, color in enumerate(colors)
    ]
    count = sum(color.shape[2] for color in colors)
    painted = np.concatenate([(samples > 0).any((0, 1)) for samples in blanked])
    if count == layers or (count > layers and painted[layers:].any()):
        return colors
    ends = np.cumsum([samples.shape[2] for samples in maps])
    for number in suspects:
        if ends[number] <= layers:
            log.warning(
                "%s: its alpha is opaque, so it gives layer %d no weight", names[number], ends[number]
            )
    return blanked


def _is_opaque(picture: Picture) -> bool:
    """Whether the alpha says only that the pixels are there: all of them, or all that are painted."""
    if picture.alpha is None:
        return False
    opaque = picture.opaque()
    if picture.samples.shape[2] == 2 and opaque == 1 and not picture.is_linear:
        return False  # no editor saves such a pair: a program stacked two weights
    alpha, color = picture.alpha[::16, ::16], picture.color[::16, ::16]
    if picture.valid is None and (color.any(2) & (alpha == 0)).any() and color.min() >= 0:
        return False  # a few pixels settle it for most maps
    is_solid = picture.alpha >= _NEARLY_OPAQUE * opaque
    if not is_solid.any() or (picture.color > 1.1 * opaque).any():
        return False
    if (is_solid if picture.valid is None else is_solid | ~picture.valid).all():
        return True
    is_painted = (picture.color > 0).any(2)  # on a clear canvas, with soft edges
    return bool(np.array_equal(is_painted, picture.alpha > 0) and is_solid[is_painted].mean() > 0.75)


def _to_bytes(maps: list[NDArray[Any]]) -> list[Pixels]:
    """Only the ratios of weights count, so finer types are scaled together to use all eight bits."""
    if all(samples.dtype == np.uint8 for samples in maps):
        return maps
    shares = [np.nan_to_num(samples / np.float32(full_scale(samples))).clip(0) for samples in maps]
    scale = 255 / (max(float(share.max()) for share in shares) or 1)
    return [np.rint(share * scale).astype(np.uint8) for share in shares]


def _resized(pixels: Pixels, shape: tuple[int, int]) -> Pixels:
    from PIL import Image

    if pixels.shape[:2] == shape:
        return pixels
    # A channel at a time, because Pillow would multiply the alpha in.
    channels = (Image.fromarray(channel) for channel in np.moveaxis(pixels, 2, 0))
    return np.dstack(
        [np.asarray(channel.resize(shape[::-1], Image.Resampling.BILINEAR)) for channel in channels]
    )
