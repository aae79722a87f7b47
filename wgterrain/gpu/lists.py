"""Lists that are wrapped into the rows of a texture, for wgsl/lib/lists.wgsl. An item has `each` texels."""

import numpy as np
from numpy.typing import NDArray

from wgterrain.gpu import textures
from wgterrain.gpu.device import Gpu, Texture


def _most_in_a_row(gpu: Gpu, each: int) -> int:
    return 1 << (gpu.capabilities.max_texture_side // each).bit_length() - 1


def most_items(gpu: Gpu, each: int = 1) -> int:
    return _most_in_a_row(gpu, each) * gpu.capabilities.max_texture_side


def create(gpu: Gpu, count: int, each: int, format: str) -> Texture:
    in_a_row = min(_most_in_a_row(gpu, each), 1 << (count - 1).bit_length())
    return textures.create(gpu, (in_a_row * each, -(-count // in_a_row)), format, textures.STORAGE)


def upload(gpu: Gpu, texels: NDArray[np.uint32], format: str) -> Texture:
    """From (items, channels), with one texel to an item."""
    texture = create(gpu, len(texels), 1, format)
    padded = np.pad(texels, ((0, texture.width * texture.height - len(texels)), (0, 0)))
    textures.write(gpu, texture, padded.reshape(texture.height, texture.width, -1))
    return texture
