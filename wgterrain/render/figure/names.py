"""Which names show, and how strongly.

A name keeps one place beside its feature, and its strength changes smoothly with the camera: it fades as it
nears the picture's edge, a ridge or a name of more importance. So a film needs no memory of earlier frames.
In a picture that stands alone, a name is whole or absent.
"""

import numpy as np
from numpy.typing import NDArray

from wgterrain.heightfield.field import Floats, HeightField
from wgterrain.heightfield.raycast import raycast
from wgterrain.render.view import View

# Sight lines go to these heights over a feature, in sizes of its text. The share that arrive is its strength.
_LIFTS = np.linspace(0.1, 0.45, 6)
_FADE = 0.4  # the distance over which a name fades, in sizes of its text


def clearance(boxes: Floats, others: Floats, size_px: float) -> Floats:
    """From 0 where two boxes touch to 1. A box is its left, top, right and bottom, and the two broadcast."""
    gaps = np.maximum(others[..., :2] - boxes[..., 2:], boxes[..., :2] - others[..., 2:]).max(-1)
    return np.asarray((gaps / (_FADE * size_px)).clip(0, 1))


def within(boxes: Floats, size: tuple[int, int], size_px: float) -> Floats:
    room = np.minimum(boxes[:, :2], size - boxes[:, 2:]).min(1)
    return np.asarray(np.nan_to_num(room / (_FADE * size_px)).clip(0, 1))


def unhidden(field: HeightField, view: View, points: Floats, size_px: float) -> Floats:
    """How far each point of the ground is clear of the ridges before it."""
    if view.is_orthographic and view.axes[2, 2] < -0.9999:
        return np.ones(len(points))
    distances = np.linalg.norm(points - view.eye, axis=1)
    lifted = np.repeat(points[:, None], len(_LIFTS), 1)
    lifted[..., 2] += np.outer(view.pixel_size_m(distances) * size_px, _LIFTS)
    if view.is_orthographic:
        ways, reach = np.broadcast_to(-view.axes[2], lifted.shape), np.inf
    else:
        ways = view.eye - lifted
        reach = np.linalg.norm(ways, axis=2)
    hits = raycast(field, lifted.reshape(-1, 3), ways.reshape(-1, 3)).reshape(lifted.shape)
    return np.asarray(1 - (np.linalg.norm(hits - lifted, axis=2) < reach).mean(1))


def apart(boxes: Floats, strengths: Floats, size_px: float) -> NDArray[np.float64]:
    """The opacity of each name. One is gone before it touches an earlier one, or before that one appears."""
    strengths = strengths.copy()
    for index in range(len(boxes) - 1):
        if strengths[index] > 0:
            presence = min(3 * strengths[index], 1)
            strengths[index + 1 :] *= 1 - presence * (
                1 - clearance(boxes[index], boxes[index + 1 :], size_px)
            )
    return np.asarray((1.5 * strengths - 0.5).clip(0, 1))


def whole(boxes: Floats, strengths: Floats) -> NDArray[np.float64]:
    """As `apart`, with opacities of 0 and 1."""
    shown = strengths > 0.3
    for index in range(len(boxes) - 1):
        if shown[index]:
            shown[index + 1 :] &= clearance(boxes[index], boxes[index + 1 :], 1) > 0
    return shown.astype(np.float64)
