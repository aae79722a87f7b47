"""The patches of a drape or of painted weights; wgsl/materials/image_pages.wgsl finds them."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from wgterrain.engine.layer_textures import COLOR_FORMAT
from wgterrain.engine.layout import atlas_side, extent_m, slot_grid
from wgterrain.engine.paging.pool import PatchPool
from wgterrain.engine.paging.tree import Boxes, Patch, Places, descend, parent
from wgterrain.gpu import textures
from wgterrain.gpu.context import Context
from wgterrain.gpu.shot import Shot
from wgterrain.heightfield.pyramid import level_rect
from wgterrain.heightfield.store import Rect
from wgterrain.passes.select import Detail
from wgterrain.render.materials.assets.covering import Pixels
from wgterrain.scene.terrain import Terrain, field_of

# Gives the RGBA texels of a level, from the top left, for each layer of the atlas. The edge repeats.
Reader = Callable[[Rect, int], Sequence[Pixels]]

_LEAST_SLOTS = 256  # patches are made smaller until there are so many
_PROBES = np.stack(np.meshgrid(*[np.linspace(0, 1, 5)] * 2), -1).reshape(-1, 2)


class ImagePatches:
    """Rows of patches count from the north, as the image's do. The overview is at level `levels`."""

    def __init__(
        self,
        gpu: Context,
        shape: Sequence[int],
        read: Reader,
        terrain: Terrain,
        pool_bytes: float,
        layers: int | None = None,
    ) -> None:
        """With `layers`, the atlas is an array."""
        self._gpu, self._read, self._terrain = gpu, read, terrain
        self._size = np.array(shape[1::-1])
        texels = int(pool_bytes) // (4 * (gpu.capabilities.array_layers(layers) if layers else 1))
        self.side = next(
            (side for side in (256, 128, 64, 32) if texels >= _LEAST_SLOTS * (side + 2) ** 2), 16
        )
        self.levels = max(math.ceil(math.log2(self._size.max() / (4 * self.side))), 1)
        self.overview_shape = -(-shape[0] >> self.levels), -(-shape[1] >> self.levels)
        self._counts = [
            tuple((-(-self._size // (self.side << level))).tolist()) for level in range(self.levels)
        ]
        slot_side = self.side + 2
        slots = slot_grid(texels // slot_side**2, slot_side, gpu.capabilities.max_texture_side)
        self.pool = PatchPool(gpu, self._counts, slots, parent)
        self.atlas = textures.create(
            gpu, [atlas_side(count, slot_side) for count in slots], COLOR_FORMAT, layers=layers
        )
        self._edits_seen = -1

    def added_to(self, gpu: Context) -> Context:
        gpu = gpu.having(image_table=self.pool.table)
        return gpu.variant(IMAGE_PAGED=True, IMAGE_LEVELS=self.levels, IMAGE_PATCH_PX=self.side)

    def wanted(self, shots: tuple[Shot, Shot, Shot], detail: Detail, bias: float) -> list[Patch]:
        """Heights are estimated here: where that misses a patch, the next coarser one shows."""
        terrain, extent = self._terrain, np.array(extent_m(self._terrain))
        coarse = max(max(terrain.shape).bit_length() - 10, 0)
        if self._edits_seen != field_of(terrain).revision:
            self._edits_seen = field_of(terrain).revision
            self._heights = field_of(terrain).store.window(level_rect(terrain.shape, coarse), coarse)

        def is_wanted(level: int, places: Places) -> NDArray[np.bool_]:
            shares = ((places[:, None] + _PROBES) * (self.side << level) / self._size).clip(0, 1)
            xy = abs(shares - (0, 1)) * extent
            x, y = (xy / terrain.cell_size / (1 << coarse)).astype(int).T
            drop = field_of(terrain).drop_per_m2 * ((xy - extent / 2) ** 2).sum(2)
            z = self._heights[y, x].T * terrain.exaggeration - drop
            low, high = np.fmin.reduce(z, 1), np.fmax.reduce(z, 1)
            slack = 0.3 * (high - low) + max(terrain.cell_size) * ((1 << coarse) - 0.5)
            is_void = np.isnan(low)
            low = np.where(is_void, field_of(terrain).store.range[0] * terrain.exaggeration, low - slack)
            high = np.where(is_void, field_of(terrain).store.range[1] * terrain.exaggeration, high + slack)
            boxes = Boxes(np.column_stack([xy.min(1), low]), np.column_stack([xy.max(1), high]))
            is_sampled = boxes.finest_level(shots[0], min(extent / self._size)) + bias < level + 1
            return is_sampled & boxes.in_view(shots[0])

        return descend(self._counts, is_wanted)

    def read(self, patch: Patch) -> Sequence[Pixels]:
        level, column, row = patch
        x, y = column * self.side, row * self.side
        return self._read(Rect(x, y, x + self.side, y + self.side).grown(1), level)

    def place(self, patch: Patch, slot: tuple[int, int], data: Sequence[Pixels]) -> None:
        for layer, texels in enumerate(data):
            textures.write(self._gpu, self.atlas, texels, (*(at * (self.side + 2) for at in slot), layer))
