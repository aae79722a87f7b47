"""Unpacks the targets that were read back into a frame's arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.formats.images.srgb import to_srgb
from wgterrain.render.view import View

Arrays = dict[str, NDArray[Any]]

_NO_SURFACE = 255  # in the scene's alpha; see wgsl/lib/surface.wgsl


def _rgb(texels: NDArray[Any]) -> NDArray[Any]:
    """Whole texels go three channels apart, each over the last one's alpha, in a third of the time."""
    (height, width, _), size = texels.shape, texels.itemsize
    room = np.empty(3 * height * width + 1, texels.dtype)
    words = np.ndarray((height, width), f"u{4 * size}", room, strides=(3 * size * width, 3 * size))
    words[:] = texels.view(words.dtype)[..., 0]
    return room[:-1].reshape(height, width, 3)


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
