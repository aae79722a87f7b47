"""Reads a canvas back, and unpacks its G-buffer into a frame's arrays."""

from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from wgterrain.engine.canvas import Canvas
from wgterrain.formats.images.srgb import to_srgb
from wgterrain.gpu.shot import Shot
from wgterrain.gpu.textures import Readback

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


def _positions(shot: Shot, depth: NDArray[np.float32]) -> NDArray[np.float32]:
    across, down = (
        (np.arange(n) + 0.5 - c) / f for n, c, f in zip(shot.size, shot.centre_px, shot.focal_px, strict=True)
    )
    position = np.empty((*depth.shape, 3), np.float32)
    for axis, (right, below, forward) in enumerate(shot.axes.T):
        position[..., axis] = np.add.outer(down * below + forward, across * right) * depth + shot.eye[axis]
    return position


class FrameReadback:
    """The buffers through which one frame at a time is read."""

    def __init__(self, canvas: Canvas, gbuffer: bool) -> None:
        self.canvas, self.gbuffer = canvas, gbuffer
        targets = {"scene": canvas.picture}
        if gbuffer:
            targets |= {name: canvas.gbuffer.textures[name] for name in ("g_color", "g_surface", "g_depth")}
        self._targets = {name: Readback(canvas.gpu, texture) for name, texture in targets.items()}

    def encode(self, encoder: wgpu.GPUCommandEncoder) -> None:
        for target in self._targets.values():
            target.encode(encoder)

    def read(self, shot: Shot) -> Arrays:
        with self._targets["scene"].mapped() as texels:
            scene = _rgb(texels)
            if not self.gbuffer:
                return {"scene": scene}
            sky, shadow = texels[..., 3] == _NO_SURFACE, texels[..., 3] / np.float32(_NO_SURFACE - 1)
        with self._targets["g_color"].mapped() as texels:
            color = _rgb(texels)
        with self._targets["g_surface"].mapped() as texels:
            normal, label = _normals(texels[..., 0]), texels[..., 1].astype(np.uint16)
        with self._targets["g_depth"].mapped() as texels:
            depth = texels[..., 0].copy().view(np.float32)
        depth[sky] = shadow[sky] = normal[sky] = np.nan
        color[sky] = label[sky] = 0
        return {
            "scene": scene,
            "color": color if color.dtype == np.uint8 else to_srgb(color.astype(np.float32)),
            "normal": normal,
            "position": _positions(shot, depth),
            "depth": depth,
            "shadow": shadow,
            "label": label,
        }
