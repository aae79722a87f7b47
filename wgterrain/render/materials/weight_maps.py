"""How much each layer covers, as textures with four layers to each layer of an array."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from wgterrain.formats.images.srgb import to_srgb
from wgterrain.gpu import mipmaps, textures
from wgterrain.gpu.device import Gpu, Texture
from wgterrain.heightfield.changes import TrackedMap
from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.pyramid import overlap
from wgterrain.heightfield.store import Rect
from wgterrain.render.materials.assets.covering import CoverageTable, Pixels
from wgterrain.render.materials.image_pages import pages_for
from wgterrain.render.materials.layer_textures import COLOR_FORMAT

_ENCODED = to_srgb(np.arange(256) / 255)


def upload_table(gpu: Gpu, coverage: CoverageTable) -> Texture:
    fours = list(_in_fours((coverage.table * 255 + 0.5).astype(np.uint8)))
    table = textures.create(gpu, coverage.table.shape[1::-1], "rgba8unorm", layers=len(fours))
    for layer, four in enumerate(fours):
        textures.write(gpu, table, four, (0, 0, layer))
    return table


class WeightMaps:
    """Painted weights, which follow the rectangles that change in `weights`.

    They are stored as sRGB, which is decoded before it is filtered. Plain bytes may be filtered to whole
    steps, and one step of a bright layer over a dark one is 13 steps of the picture.
    """

    def __init__(self, gpu: Gpu, texels: Pixels, field: HeightField, pool_bytes: float) -> None:
        self._gpu, self.weights, self._revision = gpu, TrackedMap(texels), 0
        count = -(-texels.shape[2] // 4)
        self.pages = pages_for(gpu, texels.shape, partial(_read, self.weights), field, pool_bytes, count)
        shape = self.pages.overview_shape if self.pages else texels.shape
        self.maps = mipmaps.create(gpu, shape[1::-1], COLOR_FORMAT, count)
        self._fill()

    def follow(self) -> None:
        if not (changes := self.weights.changes_since(self._revision)):
            return
        self._revision += len(changes)
        if self.pages:
            self.pages.outdate(changes)
        if self.pages or not self._gpu.capabilities.layer_views:
            self._fill()
            return
        for rect in changes:
            for layer, four in enumerate(
                _in_fours(self.weights.texels[rect.y0 : rect.y1, rect.x0 : rect.x1])
            ):
                mipmaps.replace_part(self._gpu, self.maps, layer, rect, _as_srgb(four))

    def _fill(self) -> None:
        texels = (
            _shrunk(self.weights.texels, self.pages.overview_shape) if self.pages else self.weights.texels
        )
        for layer, four in enumerate(_in_fours(texels)):
            mipmaps.fill_layer(self._gpu, self.maps, layer, _as_srgb(four))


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


def _shrunk(weights: Pixels, shape: Sequence[int]) -> Pixels:
    """By area."""
    from PIL import Image

    layers = (Image.fromarray(weights[..., layer]) for layer in range(weights.shape[2]))
    return np.dstack(
        [np.asarray(layer.resize((shape[1], shape[0]), Image.Resampling.BOX)) for layer in layers]
    )


def _read(painted: TrackedMap, texels: Rect, level: int) -> list[Pixels]:
    """A page of one mip level."""
    weights = painted.texels
    inside = overlap(texels, Rect(0, 0, -(-weights.shape[1] >> level), -(-weights.shape[0] >> level)))
    x0, y0, x1, y1 = inside
    part = _shrunk(weights[y0 << level : y1 << level, x0 << level : x1 << level], (y1 - y0, x1 - x0))
    margins = (y0 - texels.y0, texels.y1 - y1), (x0 - texels.x0, texels.x1 - x1), (0, 0)
    return [_as_srgb(four) for four in _in_fours(np.pad(part, margins, "edge"))]
