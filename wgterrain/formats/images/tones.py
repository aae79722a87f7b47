"""Which stored values of a drape are white and opaque. One choice serves all its windows and levels."""

import logging
from typing import NamedTuple

import numpy as np

from wgterrain.formats.images.clear import over_grey
from wgterrain.formats.images.picture import Picture, Pixels, is_measured

log = logging.getLogger(__name__)


class Tones(NamedTuple):
    white: float
    opaque: float | None  # None where the alpha is not used

    def shown(self, picture: Picture) -> Pixels:
        """`(h, w, 3)` sRGB, grey where the picture is clear or has no data."""
        is_plain = picture.valid is None and picture.samples.dtype == np.uint8 and self.white == 255
        if is_plain and picture.samples.shape[2] == 3:
            return picture.samples
        return over_grey(picture.rgba(self.white, self.opaque))


def tones_of(sample: Picture, name: str, white: float | None = None) -> Tones:
    """From a sample of the image. `white` is given where the type settles it."""
    opaque = _opaque(sample, name)
    shows = np.ones(sample.samples.shape[:2], bool) if sample.valid is None else sample.valid
    if sample.alpha is not None and opaque is not None:
        shows = shows & (sample.alpha > 0)
    if sample.samples.dtype.kind in "if":
        shows = shows & is_measured(sample.color, np.inf).all(2)
    if not shows.any():
        log.warning("%s: has no data, so the ground is grey", name)
    if white is None:
        white = 1 if sample.is_linear else _white(sample.color[shows].ravel(), name)
    return Tones(white, opaque)


def _opaque(sample: Picture, name: str) -> float | None:
    """An alpha that is nowhere near clear draws no outline: it holds a height, or a map layer's opacity."""
    opaque = sample.opaque()
    if sample.alpha is None:
        return opaque
    if not (sample.alpha > 0).any():
        log.warning("%s: its alpha is 0 everywhere, so the alpha is not used", name)
        return None
    least = float(sample.alpha.min())
    return least if least > 0.1 * opaque and not sample.is_premultiplied else opaque


def _white(values: np.ndarray, name: str) -> float:
    """Satellite images use only a small part of their type's range, and clouds and glint pass their own."""
    is_float = values.dtype.kind == "f"
    if not (values > 0).any():
        return 1 if is_float else 255
    bright = float(np.percentile(values.astype(np.float64), 99.5))
    usual = float(np.percentile(values[values > 0].astype(np.float64), 75))
    if is_float and (bright <= 1.5 or usual <= 2):  # reflectance
        return 1
    if (32 < bright <= 510 and usual <= 255) if is_float else bright <= 255:
        return 255
    if bright > 20_000 and values.dtype == np.uint16:
        return 65_535
    log.warning("%s: showing %g as white; convert the image to 8 bits to choose its brightness", name, bright)
    return bright
