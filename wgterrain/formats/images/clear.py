"""Opaque colours from images with clear pixels, whose stored colour is whatever an editor left there."""

import numpy as np

from wgterrain.formats.images.picture import Pixels
from wgterrain.formats.images.srgb import to_linear, to_srgb

NO_IMAGE = 128  # the grey of ground that no image covers


def over_grey(rgba: Pixels) -> Pixels:
    """Laid over `NO_IMAGE` in linear light, so that any later mean is that of what shows."""
    color, alpha = np.ascontiguousarray(rgba[..., :3]), rgba[..., 3]
    if alpha.min() == 255:
        return color
    color[alpha == 0] = NO_IMAGE
    partly = (alpha > 0) & (alpha < 255)
    grey = to_linear(np.array([NO_IMAGE], np.uint8))
    color[partly] = to_srgb(
        grey + (to_linear(color[partly]) - grey) * (alpha[partly, None] / np.float32(255))
    )
    return color


def is_cut_out(rgba: Pixels) -> bool:
    """Whether a texture has clear pixels.

    Games pack height or smoothness in the alpha, with true colours under its zeros. Such an alpha lies
    mostly between clear and opaque, or is low everywhere.
    """
    alpha = rgba[..., 3]
    return bool(alpha.min() == 0 and alpha.max() >= 128 and np.mean((alpha > 0) & (alpha < 250)) <= 0.5)


def filled(rgba: Pixels) -> Pixels:
    """Clear pixels take the mean colour of the others, which is then the texture's colour from afar."""
    color, shows = rgba[..., :3].copy(), rgba[..., 3] > 0
    if not shows.all():
        color[~shows] = to_srgb(to_linear(color[shows]).mean(0, np.float64)) if shows.any() else NO_IMAGE
    return color
