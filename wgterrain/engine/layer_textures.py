"""Layers and their coverage as textures."""

from collections.abc import Sequence

import numpy as np
import wgpu

from wgterrain.assets.ground import CoverageTable, LayerImages, Pixels
from wgterrain.gpu import textures
from wgterrain.gpu.context import Context

COLOR_FORMAT = "rgba8unorm-srgb"
_LEVEL_NORMAL = np.array([[[128, 128, 255]]], np.uint8)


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


def coverage_maps(gpu: Context, coverage: Pixels | CoverageTable) -> wgpu.GPUTexture:
    """Four layers to each layer of an array."""
    is_table = isinstance(coverage, CoverageTable)
    weights = (
        (coverage.table * 255 + 0.5).astype(np.uint8) if isinstance(coverage, CoverageTable) else coverage
    )
    rows, columns, count = weights.shape
    levels = 1 if is_table else max(rows, columns).bit_length()
    maps = textures.create(gpu, (columns, rows), "rgba8unorm", levels=levels, layers=-(-count // 4))
    for first in range(0, count, 4):
        four = weights[..., first : first + 4]
        if four.shape[2] < 4:
            four = np.pad(four, ((0, 0), (0, 0), (0, 4 - four.shape[2])))
        textures.fill_layer(gpu, maps, first // 4, four)
    return maps


def array_of(gpu: Context, images: Sequence[Pixels], format: str) -> wgpu.GPUTexture:
    """Repeating images, each stretched to the largest width and height among them."""
    size = max(image.shape[1] for image in images), max(image.shape[0] for image in images)
    array = textures.create(gpu, size, format, levels=max(size).bit_length(), layers=len(images))
    for layer, image in enumerate(images):
        textures.fill_layer(gpu, array, layer, image)
    return array
