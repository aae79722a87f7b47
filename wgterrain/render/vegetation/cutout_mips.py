"""Mipmaps for cut-outs, which neither dissolve with distance nor gain dark fringes."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from wgterrain.formats.images.srgb import to_linear, to_srgb

# Steps of alpha kept clear on both sides of the cut-off, so that filtering cannot tip a flat area over it.
_MARGIN = 6


def cutout_mips(rgba: NDArray[np.uint8], cutoff: float) -> list[NDArray[np.uint8]]:
    """Every level of an sRGB image with straight alpha, down to one texel.

    In each, the share of texels with alpha / 255 >= `cutoff` is the image's own, to the nearest texel, and
    at least one (after Castaño 2010, "Computing alpha mipmaps"). Texels that are cut away take the colour
    of those nearby. With a `cutoff` of 0 the image is opaque, and its alpha is ignored.
    """
    rows, cols = rgba.shape[:2]
    first_alpha = rgba[..., 3] if cutoff > 0 else np.full((rows, cols), 255, np.uint8)
    passing = math.ceil(cutoff * 255 - 1e-4)
    coverage = float(np.mean(first_alpha >= passing))

    # Planes of red, green and blue, each times alpha, and then alpha.
    weight = first_alpha / np.float32(255)
    levels = [np.stack([*(to_linear(rgba[..., channel]) * weight for channel in range(3)), weight])]
    for level in range(1, max(rows, cols).bit_length()):
        size = max(1, rows >> level), max(1, cols >> level)
        levels.append(_resized(levels[-1], size, Image.Resampling.BOX))

    mips: list[NDArray[np.uint8]] = []
    color = levels[-1][:3] / max(levels[-1][3, 0, 0], 1e-12)
    for planes in reversed(levels):
        is_first = planes is levels[0]
        # The nearly clear texels of a painted edge are often dark too, so they yield to the coarser colour.
        trusted = np.maximum(planes[3], max(cutoff, 1e-6) if is_first else 1e-6)
        around = _resized(color, planes.shape[1:], Image.Resampling.BILINEAR)
        color = (planes[:3] + around * (trusted - planes[3])) / trusted
        alpha = first_alpha if is_first else _with_coverage(planes[3], coverage, passing)
        mips.append(np.dstack([*to_srgb(color), alpha]))
    return mips[::-1]


def _resized(
    planes: NDArray[np.float32], size: tuple[int, ...], kernel: Image.Resampling
) -> NDArray[np.float32]:
    return np.stack(
        [np.asarray(Image.fromarray(plane).resize((size[1], size[0]), kernel)) for plane in planes]
    )


def _with_coverage(alpha: NDArray[np.float32], coverage: float, passing: int) -> NDArray[np.uint8]:
    """Alpha rescaled so that its most opaque texels, `coverage` of all, reach `passing` and no others do."""
    if coverage in (0, 1):
        return np.full(alpha.shape, 255 * coverage, np.uint8)
    # A fine pattern filters down to one grey: the dither decides which of the equal texels stay.
    dithered = alpha.ravel() + 1e-4 * np.random.default_rng(0).random(alpha.size, np.float32)
    cut = alpha.size - max(1, round(coverage * alpha.size))
    is_kept = np.zeros(alpha.size, bool)
    is_kept[np.argpartition(dithered, cut)[cut:]] = True
    threshold = (dithered[is_kept].min() + dithered[~is_kept].max(initial=0)) / 2
    scaled = np.interp(dithered, (0, threshold, dithered.max()), (0, passing, 255))
    least, most = np.where(is_kept, passing + _MARGIN, 0), np.where(is_kept, 255, passing - _MARGIN)

    def lifted(lift: float) -> NDArray[np.uint8]:
        result = (scaled + lift).clip(least, most).clip(0, 255)
        return np.asarray(result.round().reshape(alpha.shape), np.uint8)

    # Bilinear filtering wears lone texels down, which shows in small levels: bisect for the lift that
    # gives the filtered level the right area too. No texel crosses the cut-off.
    lift, rows, cols = 0.0, *alpha.shape
    for step in (32, 16, 8, 4, 2, 1) if alpha.size <= 128 * 128 else ():
        filtered = Image.fromarray(lifted(lift)).resize((4 * cols, 4 * rows), Image.Resampling.BILINEAR)
        lift += step * np.sign(coverage - np.mean(np.asarray(filtered) >= passing))
    return lifted(lift)
