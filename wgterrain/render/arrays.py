"""Unpacks the targets that were read back into a frame's arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.formats.images.srgb import to_srgb
from wgterrain.render.view import View

Arrays = dict[str, NDArray[Any]]

_NO_SURFACE = 255  # in the scene's alpha; see wgsl/lib/surface.wgsl


def _rgb(texels: NDArray[Any]) -> NDArray[Any]:
    """Channel by channel, which NumPy does several times faster than all three at once."""
    pixels = np.empty((*texels.shape[:2], 3), texels.dtype)
    for channel in range(3):
        pixels[..., channel] = texels[..., channel]
    return pixels


def _normals(words: NDArray[np.uint32]) -> NDArray[np.float32]:
    x, y = ((half.astype(np.float32) - 32768) / 32767 for half in (words & 0xFFFF, words >> 16))
    z = 1 - abs(x) - abs(y)
    below = np.minimum(z, 0)
    x, y = x + np.where(x >= 0, below, -below), y + np.where(y >= 0, below, -below)
    scale = 1 / np.sqrt(x * x + y * y + z * z)
    return np.stack([x * scale, y * scale, z * scale], -1)


def unpack(view: View, picture: NDArray[np.uint8], *gbuffer: NDArray[Any]) -> Arrays:
    """`gbuffer` is the texels of g_color, g_surface and g_depth, or nothing. The result shares no memory."""
    if not gbuffer:
        return {"scene": _rgb(picture)}
    colors, surfaces, depths = gbuffer
    sky, shadow = picture[..., 3] == _NO_SURFACE, picture[..., 3] / np.float32(_NO_SURFACE - 1)
    color, depth = _rgb(colors), depths[..., 0].copy().view(np.float32)
    normal, label = _normals(surfaces[..., 0]), surfaces[..., 1].astype(np.uint16)
    depth[sky] = shadow[sky] = normal[sky] = np.nan
    color[sky] = label[sky] = 0
    return {
        "scene": _rgb(picture),
        "color": color if color.dtype == np.uint8 else to_srgb(color.astype(np.float32)),
        "normal": normal,
        "position": view.positions(depth),
        "depth": view.camera_depths(depth),
        "shadow": shadow,
        "label": label,
    }
