"""Making and filling textures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.gpu.commands import Target
from wgterrain.gpu.device import Gpu

SAMPLED = "TEXTURE_BINDING|COPY_DST|COPY_SRC"
TARGET = f"{SAMPLED}|RENDER_ATTACHMENT"
STORAGE = f"{SAMPLED}|STORAGE_BINDING"


def create(
    gpu: Gpu,
    size: Sequence[int],
    format: str,
    usage: str = SAMPLED,
    levels: int = 1,
    layers: int | None = None,
) -> wgpu.GPUTexture:
    """`size` is (width, height). With `layers`, an array."""
    width, height = map(int, size)
    if max(width, height) > gpu.capabilities.max_texture_side:
        raise InputError(
            f"a texture of {width} x {height} is beyond this adapter's {gpu.capabilities.max_texture_side} "
            "a side; use a smaller image"
        )
    depth = 1 if layers is None else gpu.capabilities.array_layers(layers)
    return gpu.device.create_texture(
        size=(width, height, depth), format=format, usage=usage, mip_level_count=levels
    )


def write(
    gpu: Gpu,
    texture: wgpu.GPUTexture,
    texels: NDArray[Any],
    origin: Sequence[int] = (0, 0, 0),
    level: int = 0,
) -> None:
    """`origin` is (x, y, layer)."""
    texels = np.ascontiguousarray(texels)
    gpu.queue.write_texture(
        {"texture": texture, "origin": tuple(map(int, origin)), "mip_level": level},
        texels.reshape(-1).view(np.uint8),
        {"bytes_per_row": texels[0].nbytes},
        (texels.shape[1], texels.shape[0], 1),
    )


def upload(gpu: Gpu, texels: NDArray[Any], format: str) -> wgpu.GPUTexture:
    """A texture with no mip chain."""
    texture = create(gpu, texels.shape[1::-1], format)
    write(gpu, texture, texels)
    return texture


def rgba(pixels: NDArray[np.uint8], alpha: NDArray[np.uint8] | int = 255) -> NDArray[np.uint8]:
    """From (h, w, 3)."""
    texels = np.empty((*pixels.shape[:2], 4), np.uint8)
    for channel in range(3):  # which NumPy does several times faster than all three at once
        texels[..., channel] = pixels[..., channel]
    texels[..., 3] = alpha
    return texels


def level_view(texture: wgpu.GPUTexture, level: int, layer: int = 0) -> wgpu.GPUTextureView:
    return texture.create_view(
        dimension="2d", base_mip_level=level, mip_level_count=1, base_array_layer=layer, array_layer_count=1
    )


def z_buffer(gpu: Gpu, size: Sequence[int], usage: str = "RENDER_ATTACHMENT") -> wgpu.GPUTexture:
    return create(gpu, size, Target.DEPTH_FORMAT, usage)
