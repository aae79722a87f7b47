"""Unpacks the targets that were read back into a frame's arrays."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.formats.images.srgb import to_srgb
from wgterrain.render.view import View

Arrays = dict[str, NDArray[Any]]

_NO_SURFACE, _OPEN_SKY = 254, 255  # in the scene's alpha; see wgsl/lib/surface.wgsl
_TARGETS = {
    **dict.fromkeys(("scene", "shadow", "radiance"), "picture"),
    "color": "color",
    **dict.fromkeys(("normal", "label"), "surface"),
    **dict.fromkeys(("position", "depth"), "depth"),
    **dict.fromkeys(("instance", "geometric_normal"), "geometry"),
}
# What each array holds where there is no surface. The two of light have this only where there is no ray.
ON_SKY = {
    **dict.fromkeys(("scene", "clear", "color", "label", "instance", "radiance"), 0),
    **dict.fromkeys(("normal", "position", "depth", "shadow", "geometric_normal", "flow"), np.nan),
    "occluded": True,
}


def _rgb(texels: NDArray[Any]) -> NDArray[Any]:
    """Whole texels go three channels apart, each over the last one's alpha, in a third of the time."""
    (height, width, _), size = texels.shape, texels.itemsize
    room = np.empty(3 * height * width + 1, texels.dtype)
    words = np.ndarray((height, width), f"u{4 * size}", room, strides=(3 * size * width, 3 * size))
    words[:] = texels.view(words.dtype)[..., 0]
    return room[:-1].reshape(height, width, 3)


def _clear(texels: NDArray[np.uint8], is_averaged: bool) -> NDArray[np.uint8]:
    """The share of each pixel that is sky, out of 255."""
    if is_averaged:
        return texels[..., 3].copy()
    is_sky = (texels.view("<u4")[..., 0] >= _OPEN_SKY << 24).view(np.uint8)
    return np.negative(is_sky, out=is_sky)


def _normals(words: NDArray[np.uint32]) -> NDArray[np.float32]:
    x, y = ((half.astype(np.float32) - 32768) / 32767 for half in (words & 0xFFFF, words >> 16))
    z = 1 - abs(x) - abs(y)
    below = np.minimum(z, 0)
    x, y = x + np.where(x >= 0, below, -below), y + np.where(y >= 0, below, -below)
    scale = 1 / np.sqrt(x * x + y * y + z * z)
    return np.stack([x * scale, y * scale, z * scale], -1)


def targets_for(names: Collection[str]) -> list[str]:
    """Those that must be read back, as `unpack` names them."""
    return list(dict.fromkeys(["picture"] * bool(names) + [_TARGETS[name] for name in names]))


def unpack(view: View, names: Collection[str], texels: Mapping[str, NDArray[Any]]) -> Arrays:
    """The result shares no memory with the `texels` of each target."""
    picture, found = texels["picture"], Arrays()
    for name in names:
        source = texels[_TARGETS[name]]
        match name:
            case "scene":
                found[name], found["clear"] = _rgb(source), _clear(source, source.shape[1::-1] != view.size)
            case "radiance":
                found[name] = source[..., :3].astype(np.float32)
            case "color":
                color = _rgb(source)
                found[name] = color if color.dtype == np.uint8 else to_srgb(color.astype(np.float32))
            case "normal" | "geometric_normal":
                found[name] = _normals(source[..., int(name != "normal")])
            case "position":
                found[name] = view.positions(source[..., 0].view(np.float32))
            case "depth":
                found[name] = view.camera_depths(source[..., 0].copy().view(np.float32))
            case "shadow":
                found[name] = source[..., 3] / np.float32(_NO_SURFACE - 1)
            case "label":
                found[name] = source[..., 1].astype(np.uint16)
            case "instance":
                found[name] = source[..., 0].copy()
    if of_surfaces := found.keys() - {"scene", "clear", "radiance"}:
        sky = picture[..., 3] >= _NO_SURFACE
        for name in of_surfaces:
            found[name][sky] = ON_SKY[name]
    return found
