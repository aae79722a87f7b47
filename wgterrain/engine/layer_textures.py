"""Layers and their coverage as textures."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from wgterrain.formats.images.srgb import to_srgb
from wgterrain.gpu import textures
from wgterrain.gpu.context import Context
from wgterrain.heightfield.pyramid import overlap
from wgterrain.heightfield.store import Rect
from wgterrain.render.materials.assets.covering import CoverageTable, LayerImages, Pixels

COLOR_FORMAT = "rgba8unorm-srgb"
_LEVEL_NORMAL = np.array([[[128, 128, 255]]], np.uint8)
_ENCODED = to_srgb(np.arange(256) / 255)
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


def coverage_maps(gpu: Context, coverage: Pixels | CoverageTable) -> wgpu.GPUTexture:
    """Four layers to each layer of an array.

    Painted weights are stored as sRGB, which is decoded before it is filtered. Plain bytes may be filtered
    to whole steps, and one step of a bright layer over a dark one is 13 steps of the picture.
    """
    if isinstance(coverage, CoverageTable):
        fours = list(_in_fours((coverage.table * 255 + 0.5).astype(np.uint8)))
        table = textures.create(gpu, coverage.table.shape[1::-1], "rgba8unorm", layers=len(fours))
        for layer, four in enumerate(fours):
            textures.write(gpu, table, four, (0, 0, layer))
        return table
    maps = textures.mipmapped_array(gpu, coverage.shape[1::-1], COLOR_FORMAT, -(-coverage.shape[2] // 4))
    for layer, four in enumerate(_in_fours(coverage)):
        textures.fill_layer(gpu, maps, layer, _as_srgb(four))
    return maps


def _in_fours(weights: Pixels) -> Iterator[Pixels]:
    for first in range(0, weights.shape[2], 4):
        four = weights[..., first : first + 4]
        yield np.pad(four, ((0, 0), (0, 0), (0, 4 - four.shape[2]))) if four.shape[2] < 4 else four


def _as_srgb(four: Pixels) -> Pixels:
    """Alpha stays as it is."""
    from PIL import Image

    table = [*_ENCODED.tolist() * 3, *range(256)]
    encoded = np.empty(four.shape, np.uint8)
    for top in range(0, len(four), 64):  # strips stay in the cache
        encoded[top : top + 64] = np.asarray(Image.fromarray(four[top : top + 64]).point(table))
    return encoded


def shrunk_weights(weights: Pixels, shape: Sequence[int]) -> Pixels:
    """By area."""
    from PIL import Image

    layers = (Image.fromarray(weights[..., layer]) for layer in range(weights.shape[2]))
    return np.dstack(
        [np.asarray(layer.resize((shape[1], shape[0]), Image.Resampling.BOX)) for layer in layers]
    )


def weight_texels(weights: Pixels, texels: Rect, level: int) -> list[Pixels]:
    """A patch of one mip level."""
    inside = overlap(texels, Rect(0, 0, -(-weights.shape[1] >> level), -(-weights.shape[0] >> level)))
    x0, y0, x1, y1 = inside
    part = shrunk_weights(weights[y0 << level : y1 << level, x0 << level : x1 << level], (y1 - y0, x1 - x0))
    margins = (y0 - texels.y0, texels.y1 - y1), (x0 - texels.x0, texels.x1 - x1), (0, 0)
    return [_as_srgb(four) for four in _in_fours(np.pad(part, margins, "edge"))]


def _common_side(sides: Sequence[int]) -> int:
    multiple = math.lcm(*sides)
    return multiple if multiple <= _SMALL_SIDE else max(sides)


def array_of(gpu: Context, images: Sequence[Pixels], format: str) -> tuple[wgpu.GPUTexture, NDArray[Any]]:
    """Repeating images in one array, and the share of its width and height that one repeat of each takes.

    A smaller image is repeated to fill its layer, because stretching would blur it. Only what is left over
    from a whole number of copies is made up by stretching.
    """
    shapes = np.array([image.shape[:2] for image in images])
    height, width = (_common_side(sides) for sides in shapes.T.tolist())
    copies = np.where(shapes.max(axis=1, keepdims=True) > 1, (height, width) // shapes, 1)
    array = textures.mipmapped_array(gpu, (width, height), format, len(images))
    for layer, image in enumerate(images):
        textures.fill_layer(gpu, array, layer, np.tile(image, (*copies[layer], 1)))
    return array, 1 / copies[:, ::-1]
