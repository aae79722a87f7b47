"""Layers' images as textures."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from wgterrain.gpu import mipmaps, textures
from wgterrain.gpu.device import Gpu
from wgterrain.render.materials.assets.covering import LayerImages, Pixels

COLOR_FORMAT = "rgba8unorm-srgb"
_LEVEL_NORMAL = np.array([[[128, 128, 255]]], np.uint8)
_SMALL_SIDE = 1024  # an array may be made this large, so that its images all fit a whole number of times


def _resized(image: Pixels, shape: Sequence[int]) -> Pixels:
    """For the rare height map whose size is not its albedo's."""
    from PIL import Image

    if image.shape[:2] == tuple(shape):
        return image
    return np.asarray(Image.fromarray(image).resize((shape[1], shape[0]), Image.Resampling.BILINEAR))


def color_texels(layer: LayerImages, with_height: bool = False) -> Pixels:
    """A layer with no height map is level, half-way up."""
    if layer.height is None or not with_height:
        return textures.rgba(layer.albedo, 128)
    shape = np.maximum(layer.albedo.shape[:2], layer.height.shape).tolist()
    return textures.rgba(_resized(layer.albedo, shape), _resized(layer.height, shape))


def normal_texels(layer: LayerImages) -> Pixels:
    return textures.rgba(_LEVEL_NORMAL if layer.normal is None else layer.normal)


def _common_side(sides: Sequence[int]) -> int:
    multiple = math.lcm(*sides)
    return multiple if multiple <= _SMALL_SIDE else max(sides)


def array_of(gpu: Gpu, images: Sequence[Pixels], format: str) -> tuple[wgpu.GPUTexture, NDArray[Any]]:
    """Repeating images in one array, and the share of its width and height that one repeat of each takes.

    A smaller image is repeated to fill its layer, because stretching would blur it. Only what is left over
    from a whole number of copies is made up by stretching.
    """
    shapes = np.array([image.shape[:2] for image in images])
    height, width = (_common_side(sides) for sides in shapes.T.tolist())
    copies = np.where(shapes.max(axis=1, keepdims=True) > 1, (height, width) // shapes, 1)
    array = mipmaps.create(gpu, (width, height), format, len(images))
    for layer, image in enumerate(images):
        mipmaps.fill_layer(gpu, array, layer, np.tile(image, (*copies[layer], 1)))
    return array, 1 / copies[:, ::-1]
