"""Textures with mip chains, which are filtered on the GPU: in linear light, if the format is sRGB."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import wgpu
from numpy.typing import NDArray

from wgterrain.gpu import textures
from wgterrain.gpu.commands import Commands, Draw, Target
from wgterrain.gpu.device import Gpu, Texture
from wgterrain.heightfield.store import Rect


class _Source(NamedTuple):
    source: wgpu.GPUTextureView | Texture


def mipmapped(gpu: Gpu, texels: NDArray[np.uint8], format: str) -> Texture:
    texture = create(gpu, texels.shape[1::-1], format)
    _fill(gpu, texture, 0, texels)
    return texture


def create(gpu: Gpu, size: Sequence[int], format: str, layers: int | None = None) -> Texture:
    """With `layers`, an array to be filled by `fill_layer`."""
    return textures.create(gpu, size, format, textures.TARGET, int(max(size)).bit_length(), layers)


def fill_layer(gpu: Gpu, array: Texture, layer: int, texels: NDArray[np.uint8]) -> None:
    """Every level of it. Texels of another size are stretched, as an image that repeats."""
    if gpu.capabilities.layer_views:
        _fill(gpu, array, layer, texels)
        return
    plain = create(gpu, array.size[:2], array.format)
    _fill(gpu, plain, 0, texels)
    with Commands(gpu.device) as commands:
        for level in range(array.mip_level_count):
            commands.copy_texture(plain, array, (0, 0, layer), level)


def replace_part(gpu: Gpu, array: Texture, layer: int, rect: Rect, texels: NDArray[np.uint8]) -> None:
    """Gives what `fill_layer` would, at the cost of `rect` alone. It needs the capability `layer_views`."""
    textures.write(gpu, array, texels, (rect.x0, rect.y0, layer))
    _halve(gpu, array, layer, rect)


def _fill(gpu: Gpu, texture: Texture, layer: int, texels: NDArray[np.uint8]) -> None:
    if texture.size[:2] == texels.shape[1::-1]:
        textures.write(gpu, texture, texels, (0, 0, layer))
    else:
        target = Target(textures.level_view(texture, 0, layer), clear=True)
        source = _Source(textures.upload(gpu, texels, texture.format))
        with Commands(gpu.device) as commands:
            commands.render(
                target, [Draw(gpu.render("lib/resample", source, target=target, fragment="stretch"))]
            )
    _halve(gpu, texture, layer)


def _halve(gpu: Gpu, texture: Texture, layer: int, changed: Rect | None = None) -> None:
    with Commands(gpu.device) as commands:
        for level in range(1, texture.mip_level_count):
            # A long side can spare the one row that plain halving skips.
            is_odd = any(
                1 < side < 1024 and side % 2 for side in (s >> (level - 1) for s in texture.size[:2])
            )
            source = _Source(textures.level_view(texture, level - 1, layer))
            target = Target(textures.level_view(texture, level, layer), clear=changed is None)
            program = gpu.render(
                "lib/resample", source, target=target, fragment="halve_odd" if is_odd else "halve"
            )
            commands.render(
                target, [Draw(program, scissor=changed and scissor_of(changed, texture, level, 2))]
            )


def scissor_of(rect: Rect, texture: Texture, level: int, margin: int = 0) -> tuple[int, ...]:
    """Covers, in one level, a rectangle of level 0 and `margin` texels more. It may have no area."""
    x0, y0 = max((rect.x0 >> level) - margin, 0), max((rect.y0 >> level) - margin, 0)
    x1 = min(-(-rect.x1 >> level) + margin, max(texture.width >> level, 1))
    y1 = min(-(-rect.y1 >> level) + margin, max(texture.height >> level, 1))
    return x0, y0, max(x1 - x0, 0), max(y1 - y0, 0)
