"""How a terrain is laid out on the GPU: one overview that is always there, and patches of the finer levels."""

import math
from dataclasses import dataclass

from wgterrain.gpu.structs import GRID
from wgterrain.ground.store import Rect
from wgterrain.terrain import Terrain

Size = tuple[int, int]

_MAP_LEVELS = 8
_RELIEF_SIDE = 1024


@dataclass(frozen=True)
class Layout:
    """Where `level` is 0 the overview is the whole terrain, and there are no patches."""

    last: Size  # the north-east sample
    level: int = 0  # of the overview
    patch_bits: int = 0  # a patch has 1 << patch_bits cells a side
    slots: Size = (0, 0)  # for patches: columns and rows

    @property
    def root_side(self) -> int:
        """Of the power-of-two square that holds the grid."""
        return 1 << (max(self.last) - 1).bit_length()

    @property
    def stored_last(self) -> Size:
        """A paged outline is followed only to the pixel, which takes the errors of the diamonds across it."""
        return (self.root_side, self.root_side) if self.level else self.last

    @property
    def overview(self) -> Rect:
        """In the overview's own steps."""
        return Rect(0, 0, (self.stored_last[0] >> self.level) + 1, (self.stored_last[1] >> self.level) + 1)

    @property
    def cells(self) -> Size:
        """Of the overview, that have ground."""
        return -(-self.last[0] >> self.level), -(-self.last[1] >> self.level)

    @property
    def map_levels(self) -> int:
        return min(_MAP_LEVELS, (max(self.cells) - 1).bit_length() + 1)

    @property
    def map_size(self) -> Size:
        """Padded so that every mip level halves exactly."""
        step = 1 << (self.map_levels - 1)
        return self.cells[0] + -self.cells[0] % step, self.cells[1] + -self.cells[1] % step

    @property
    def relief_stride(self) -> int:
        """In the overview's steps."""
        return max(self.root_side >> self.level, _RELIEF_SIDE) // _RELIEF_SIDE

    @property
    def relief_size(self) -> Size:
        return self.cells[0] // self.relief_stride + 1, self.cells[1] // self.relief_stride + 1

    @property
    def slot_side(self) -> int:
        return (1 << self.patch_bits) + 2

    @property
    def atlas_size(self) -> Size:
        return self.slots[0] * self.slot_side, self.slots[1] * self.slot_side

    @property
    def store_size(self) -> Size:
        """Of the textures of heights and of bounds: the overview, and the patches' slots after it."""
        return max(self.overview.x1, self.atlas_size[0]), self.overview.y1 + self.atlas_size[1]

    def patches(self, level: int) -> Size:
        """How many cover the terrain at a level: columns and rows."""
        return -(-self.last[0] >> (self.patch_bits + level)), -(-self.last[1] >> (self.patch_bits + level))

    def pack(self, terrain: Terrain) -> bytes:
        """As a `Grid`."""
        return GRID.pack(
            last=self.last,
            stored_last=self.stored_last,
            cell_m=terrain.cell_size,
            z_range_m=drawn_range(terrain),
            map_samples=[side << self.level for side in self.map_size],
            relief_samples=[(side * self.relief_stride) << self.level for side in self.relief_size],
            exaggeration=terrain.exaggeration,
            drop_per_m2=terrain._drop_per_m2,
            root_half_side=self.root_side,
            overview_level=self.level,
            patch_bits=self.patch_bits,
            table_rows=self.patches(0)[1],
            atlas_top=self.overview.y1,
            atlas_px=self.atlas_size,
        )


def extent_m(terrain: Terrain) -> tuple[float, float]:
    (rows, cols), (cell_x, cell_y) = terrain.shape, terrain.cell_size
    return (cols - 1) * cell_x, (rows - 1) * cell_y


def drawn_range(terrain: Terrain) -> tuple[float, float]:
    """No drawn ground is lower or higher."""
    low, high = terrain._store.range
    drop = terrain._drop_per_m2 * (math.hypot(*extent_m(terrain)) / 2) ** 2
    return low * terrain.exaggeration - drop, high * terrain.exaggeration
