"""The pages of a drape or of painted weights; wgsl/materials/image_pages.wgsl finds them."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from wgterrain.gpu import textures
from wgterrain.gpu.device import Gpu
from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.pyramid import level_rect
from wgterrain.heightfield.store import Rect
from wgterrain.render.bindings import ImagePaging
from wgterrain.render.detail import Detail
from wgterrain.render.materials.assets.covering import Pixels
from wgterrain.render.materials.layer_textures import COLOR_FORMAT
from wgterrain.render.paging.atlas import atlas_side, slot_grid
from wgterrain.render.paging.pool import PagePool
from wgterrain.render.paging.tree import Boxes, Page, Places, descend, parent
from wgterrain.render.view import View

# Gives the RGBA texels of a level, from the top left, for each layer of the atlas. The edge repeats.
Reader = Callable[[Rect, int], Sequence[Pixels]]

_LEAST_SLOTS = 256  # pages are made smaller until there are so many
_PROBES = np.stack(np.meshgrid(*[np.linspace(0, 1, 5)] * 2), -1).reshape(-1, 2)


class ImagePages:
    """Rows of pages count from the north, as the image's do. The overview is at level `levels`."""

    def __init__(
        self,
        gpu: Gpu,
        shape: Sequence[int],
        read: Reader,
        field: HeightField,
        pool_bytes: float,
        layers: int | None = None,
    ) -> None:
        """With `layers`, the atlas is an array."""
        self._gpu, self._read, self._field = gpu, read, field
        self.size = np.array(shape[1::-1])
        texels = int(pool_bytes) // (4 * (gpu.capabilities.array_layers(layers) if layers else 1))
        self.side = next(
            (side for side in (256, 128, 64, 32) if texels >= _LEAST_SLOTS * (side + 2) ** 2), 16
        )
        self.levels = max(math.ceil(math.log2(self.size.max() / (4 * self.side))), 1)
        self.overview_shape = -(-shape[0] >> self.levels), -(-shape[1] >> self.levels)
        self._counts = [
            tuple((-(-self.size // (self.side << level))).tolist()) for level in range(self.levels)
        ]
        slot_side = self.side + 2
        slots = slot_grid(texels // slot_side**2, slot_side, gpu.capabilities.max_texture_side)
        self.pool = PagePool(gpu, self._counts, slots, parent)
        self.atlas = textures.create(
            gpu, [atlas_side(count, slot_side) for count in slots], COLOR_FORMAT, layers=layers
        )
        self._revision = -1
        self.paging = ImagePaging(True, self.levels, self.side, self.pool.table, self.atlas)

    def outdate(self, changes: Sequence[Rect]) -> None:
        """The image has changed in those rectangles."""

        def is_touched(page: Page) -> bool:
            return any(map(Rect(*(side << page[0] for side in self._texels(page))).meets, changes))

        self.pool.outdate(is_touched, is_usable=True)

    def wanted(self, views: tuple[View, View, View], detail: Detail, bias: float) -> list[Page]:
        """Heights are estimated here: where that misses a page, the next coarser one shows."""
        field, extent = self._field, np.array(self._field.extent_m)
        coarse = max(max(field.shape).bit_length() - 10, 0)
        if self._revision != field.revision:
            self._revision = field.revision
            self._heights = field.store.window(level_rect(field.shape, coarse), coarse)

        def is_wanted(level: int, places: Places) -> NDArray[np.bool_]:
            shares = ((places[:, None] + _PROBES) * (self.side << level) / self.size).clip(0, 1)
            xy = abs(shares - (0, 1)) * extent
            x, y = (xy / field.cell_size / (1 << coarse)).astype(int).T
            z = field.drawn_z(xy[..., 0], xy[..., 1], self._heights[y, x].T.astype(float))
            low, high = np.fmin.reduce(z, 1), np.fmax.reduce(z, 1)
            slack = 0.3 * (high - low) + max(field.cell_size) * ((1 << coarse) - 0.5)
            is_void = np.isnan(low)
            low = np.where(is_void, field.store.range[0] * field.exaggeration, low - slack)
            high = np.where(is_void, field.store.range[1] * field.exaggeration, high + slack)
            boxes = Boxes(np.column_stack([xy.min(1), low]), np.column_stack([xy.max(1), high]))
            is_sampled = boxes.finest_level(views[0], min(extent / self.size)) + bias < level + 1
            return is_sampled & boxes.in_view(views[0])

        return descend(self._counts, is_wanted)

    def read(self, page: Page) -> Sequence[Pixels]:
        return self._read(self._texels(page), page[0])

    def _texels(self, page: Page) -> Rect:
        """With the margin that filtering reads."""
        x, y = page[1] * self.side, page[2] * self.side
        return Rect(x, y, x + self.side, y + self.side).grown(1)

    def place(self, page: Page, slot: tuple[int, int], data: Sequence[Pixels]) -> None:
        for layer, texels in enumerate(data):
            textures.write(self._gpu, self.atlas, texels, (*(at * (self.side + 2) for at in slot), layer))


def pages_for(
    gpu: Gpu,
    shape: Sequence[int],
    read: Reader,
    field: HeightField,
    pool_bytes: float,
    layers: int | None = None,
) -> ImagePages | None:
    """For an image that is too large to be on the GPU whole, in a quarter of the pool's size."""
    mipmapped_bytes = shape[0] * shape[1] * (layers or 1) * 16 / 3
    if mipmapped_bytes <= pool_bytes and max(shape) <= gpu.capabilities.max_texture_side:
        return None
    return ImagePages(gpu, shape, read, field, pool_bytes / 4, layers)
