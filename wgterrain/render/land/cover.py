"""A land-cover raster as maps of each kind's share, for wgsl/land/cover.wgsl."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from wgterrain.formats.images.land_cover import KINDS, read_cover
from wgterrain.gpu import mipmaps
from wgterrain.gpu.device import Gpu, Texture
from wgterrain.heightfield.field import HeightField
from wgterrain.scene.material import Material

# Rounds the corners of the raster's squares, and leaves a lone pixel the strongest at its own centre.
_ROUNDING = ImageFilter.GaussianBlur(0.8)
_DOUBLED_SIDE = 2048  # up to which the maps keep two texels for each of the raster's pixels


def upload_cover(gpu: Gpu, field: HeightField, material: Material) -> Texture:
    assert isinstance(material.cover, Path | np.ndarray)
    kinds = Image.fromarray(read_cover(material.cover, material.cover_legend, field.georeference))
    factor = 1 if max(kinds.size) <= _DOUBLED_SIDE else 2
    blank, counts = Image.new("L", kinds.reduce(factor).size), kinds.histogram()

    def share(kind: int) -> Image.Image:
        if not counts[kind]:
            return blank
        mask = kinds.point([255 * (value == kind) for value in range(256)])
        return mask.filter(_ROUNDING) if factor == 1 else mask.reduce(factor)

    firsts = range(0, len(KINDS), 4)
    maps = mipmaps.create(gpu, blank.size, "rgba8unorm", len(firsts))
    for layer, first in enumerate(firsts):
        four = Image.merge("RGBA", [share(kind) for kind in range(first, first + 4)])
        mipmaps.fill_layer(gpu, maps, layer, np.asarray(four))
    return maps
