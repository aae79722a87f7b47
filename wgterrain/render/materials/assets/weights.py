"""Splat maps: the files' channels, in order, as one array with a channel a layer."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.images import pixels as images
from wgterrain.render.materials.assets.covering import Pixels

log = logging.getLogger(__name__)


def load_weights(sources: Sequence[images.Source], layers: int, *, fewer_will_do: bool = False) -> Pixels:
    """`(h, w, layers)`, as large as the largest map. Channels beyond the last layer are left out."""
    maps: list[NDArray[Any]] = []
    found = 0
    for source in sources:
        name = images.describe(source)
        if found == layers:
            log.warning(
                "%s: is not used, because the weights before it have a channel for each of the %d layers; "
                "a map for one layer must be saved as grey, not RGB",
                *(name, layers),
            )
            continue
        samples = images.read_samples(source)[..., : layers - found]
        if samples.dtype.kind in "if" and ((samples < -1e-3) | np.isinf(samples)).any():
            raise InputError(f"{name}: has negative or infinite weights; they must be 0 or more")
        if samples.shape[2] == 4 and (samples[..., 3] == 255).all() and samples[..., :3].any():
            log.warning(
                "%s: its alpha is 255 everywhere, so layer %d shows everywhere; "
                "if the alpha is no layer, save the map as RGB",
                *(name, found + 4),
            )
        maps.append(samples)
        found += samples.shape[2]
    if found < layers and not fewer_will_do:
        raise InputError(
            f"{', '.join(map(images.describe, sources))}: {found} channel(s) of weights for {layers} layers; "
            "add a weights map, or remove layers"
        )
    shape = max(m.shape[0] for m in maps), max(m.shape[1] for m in maps)
    maps = [_resized(pixels, shape) for pixels in _to_bytes(maps)]
    return np.dstack(maps) if len(maps) > 1 else maps[0]


def _to_bytes(maps: list[NDArray[Any]]) -> list[Pixels]:
    """Only the ratios of weights count, so finer types are scaled together to use all eight bits."""
    if all(samples.dtype == np.uint8 for samples in maps):
        return maps
    shares = [np.nan_to_num(samples / np.float32(images.full_scale(samples))).clip(0) for samples in maps]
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
