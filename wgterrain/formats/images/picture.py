"""An image as its file stores it, and the colours that it stands for."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.formats.images.srgb import to_srgb

Pixels = NDArray[np.uint8]

# What programs write for opaque in a type that holds more: gdalwarp writes 255 in floats, for one.
_USUAL_OPAQUE = (1, 255, 4095, 10_000, 32_767, 65_535)
_FILL_BELOW, _FILL_ABOVE = -999, 1e30  # no colour is so low or so high: it is a nodata that lost its tag


@dataclass(frozen=True, eq=False)
class Picture:
    samples: NDArray[Any]
    """`(h, w, channels)` in the stored type. The last of two or four channels is the alpha."""
    valid: NDArray[np.bool_] | None = None
    """`(h, w)`: false at the file's nodata, mask or colour key."""
    is_linear: bool = False
    """The colours are light, not sRGB."""
    is_premultiplied: bool = False

    @property
    def alpha(self) -> NDArray[Any] | None:
        return self.samples[..., -1] if self.samples.shape[2] in (2, 4) else None

    @property
    def color(self) -> NDArray[Any]:
        return self.samples if self.alpha is None else self.samples[..., :-1]

    def window(self, rows: slice, cols: slice) -> "Picture":
        valid = None if self.valid is None else self.valid[rows, cols]
        return Picture(self.samples[rows, cols], valid, self.is_linear, self.is_premultiplied)

    def data(self) -> NDArray[Any]:
        """The samples, with 0 where the file has none."""
        if self.valid is None:
            return self.samples
        return np.where(self.valid[..., None], self.samples, self.samples.dtype.type(0))

    def opaque(self) -> float:
        """The stored alpha that is opaque."""
        if self.alpha is None:
            return full_scale(self.samples)
        most = float(self.alpha.max(initial=0, where=np.isfinite(self.alpha)))
        if most not in _USUAL_OPAQUE and is_byte_or_short(self.alpha):
            return full_scale(self.alpha)
        return next((usual for usual in _USUAL_OPAQUE if most <= 1.1 * usual), most)

    def rgba(self, white: float, opaque: float | None) -> Pixels:
        """sRGB with straight alpha, clear where there is no data. With no `opaque`, the alpha is not used."""
        color, valid = self.color, self.valid
        alpha = None if self.alpha is None or opaque is None else scaled(self.alpha, opaque)
        if color.dtype.kind in "if":
            is_color = np.asarray(is_measured(color, white).all(2))
            valid = is_color if valid is None else valid & is_color
        if self.is_premultiplied and self.alpha is not None and opaque is not None:
            share = self.alpha[..., None] / np.float32(opaque)
            color = np.divide(color, share, out=color.astype(np.float32), where=share > 0)
        rgba = np.empty((*color.shape[:2], 4), np.uint8)
        rgba[..., :3] = to_srgb(_shares(color, white)) if self.is_linear else scaled(color, white)
        rgba[..., 3] = 255 if alpha is None else alpha
        if valid is not None:
            rgba[..., 3] *= valid
        return rgba


def is_measured(color: NDArray[Any], white: float) -> NDArray[np.bool_]:
    """False at NaN and at fill values, such as -9999, or -1 where white is 1."""
    return (color > np.float64(max(-white, _FILL_BELOW))) & (color < np.float64(_FILL_ABOVE))


def is_byte_or_short(samples: NDArray[Any]) -> bool:
    """Whether the type is one whose whole range images use."""
    return samples.dtype.kind == "u" and samples.itemsize <= 2


def full_scale(samples: NDArray[Any]) -> int:
    """The value that stands for 1. Wide integers that are all 0 or 1 are a mask, as `np.where` makes."""
    if is_byte_or_short(samples):
        return int(np.iinfo(samples.dtype).max)
    return 255 if samples.dtype.kind in "iu" and samples.max() > 1 else 1


def scaled(samples: NDArray[Any], full: float) -> Pixels:
    """From 0 to `full` as bytes, clipped. NaN is 0."""
    if samples.dtype == np.uint8 and full == 255:
        return samples
    values = _shares(samples, full)
    values *= 255
    return np.rint(values, out=values).astype(np.uint8)


def _shares(samples: NDArray[Any], full: float) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):
        values = samples.astype(np.float32)
    np.nan_to_num(values, copy=False).clip(0, full, out=values)
    values /= np.float32(full)
    return values


def without_equal_colors(pixels: Pixels) -> Pixels:
    """RGB or RGBA from a palette, as grey where all of it is grey."""
    is_grey = (pixels[..., 1:3] == pixels[..., :1]).all()
    return np.ascontiguousarray(pixels[..., ::3]) if is_grey else pixels


def rectangle(samples: NDArray[Any], top: int, left: int, height: int, width: int) -> NDArray[Any]:
    """A copy of that part, which is 0 where it is off the image."""
    cut = np.zeros((height, width, samples.shape[2]), samples.dtype)
    inside = samples[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
    cut[max(-top, 0) :, max(-left, 0) :][: inside.shape[0], : inside.shape[1]] = inside
    return cut
