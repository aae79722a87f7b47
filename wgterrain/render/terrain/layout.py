"""A terrain's layout on the GPU: one overview that is always there, and pages of the finer levels."""

import math
from dataclasses import dataclass, replace
from itertools import product

from wgterrain.errors import InputError
from wgterrain.gpu.structs import Struct
from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.pyramid import overlap
from wgterrain.heightfield.store import Rect
from wgterrain.render.paging.atlas import atlas_side, slot_grid

Size = tuple[int, int]

# The terrain's grid, and where it is kept on the GPU.
GRID = Struct(
    "Grid",
    last="vec2i",  # the north-east sample
    stored_last="vec2i",  # diamonds are stored up to here
    cell_m="vec2f",
    z_range_m="vec2f",  # as drawn
    map_samples="vec2f",  # how many samples the overview's maps span, padding included
    relief_samples="vec2f",  # the same for the relief map
    relief_margin="f32",  # samples from the edge of that map to the centre of its first texel
    exaggeration="f32",
    drop_per_m2="f32",
    root_half_side="i32",  # the side of the power-of-two square that holds the grid
    overview_level="u32",  # 0 where the whole terrain is resident; finer levels are in pages
    page_bits="u32",  # a page has 1 << page_bits cells a side
    table_rows="i32",  # rows of the page table that each level takes
    atlas_top="i32",  # the atlas row at which pages start, past the overview
    atlas_px="vec2f",  # the size of the pages' maps
    # Of the relief between the samples: see relief.py.
    detail_steepening="vec2f",
    detail_m="vec3f",  # by which each band's pattern is multiplied
    detail_spread_m="f32",
    looks_gains="vec3f",  # from what each band's looks hold to drawn slopes
    roughness_bits="u32",
    to_sun="vec3f",  # one metre along the ground
    roughness_top="u32",
    detail_factors="array<vec4f, 24>",
)

_MAP_LEVELS = 8
_RELIEF_SIDE = 1024
_OVERVIEW_BYTES = 28  # a sample: height, bounds, swept shadows, and slopes and light with their mip levels
_PAGE_BYTES = 20  # a sample: height, bounds, slopes and light
_USUAL_SLOTS, _LEAST_SLOTS = 256, 64


@dataclass(frozen=True)
class Layout:
    """Where `level` is 0 the overview is the whole terrain, and there are no pages."""

    last: Size  # the north-east sample
    level: int = 0  # of the overview
    page_bits: int = 0  # a page has 1 << page_bits cells a side
    slots: Size = (0, 0)  # for pages: columns and rows
    subcell_levels: int = 0  # by which the mesh may halve a cell

    @classmethod
    def of(cls, shape: Size, pool_bytes: float, max_side: int) -> "Layout":
        """Resident if it fits, or else with the largest pages that leave the usual number of slots."""
        resident = cls((shape[1] - 1, shape[0] - 1))
        if math.prod(shape) * _OVERVIEW_BYTES <= pool_bytes and max(resident.map_size) + 3 <= max_side:
            return resident
        root_bits = resident.root_side.bit_length() - 1
        for bits in range(8, max(root_bits - 9, 3) - 1, -1):
            layout = cls(resident.last, max(root_bits - bits - 2, 1), bits)
            overview_bytes, slot_bytes = (
                layout.overview.x1**2 * _OVERVIEW_BYTES,
                layout.slot_side**2 * _PAGE_BYTES,
            )
            count = int(pool_bytes - overview_bytes) // slot_bytes
            if count >= _USUAL_SLOTS:
                break
        if count < _LEAST_SLOTS:
            least = min(overview_bytes + _LEAST_SLOTS * slot_bytes, math.prod(shape) * _OVERVIEW_BYTES)
            least_mb = math.ceil(least / 2**20 * 100) / 100
            raise InputError(f"pool_mb: is too small for this terrain; give at least {least_mb:g}")
        count = min(count, 2 * sum(math.prod(layout.pages(level)) for level in range(layout.level)))
        return replace(layout, slots=slot_grid(count, layout.slot_side, max_side - layout.overview.y1))

    @property
    def root_side(self) -> int:
        """Of the power-of-two square that holds the grid."""
        return 1 << (max(self.last) - 1).bit_length()

    @property
    def stored_last(self) -> Size:
        """A paged outline is followed only to the pixel, which takes the errors of the diamonds across it."""
        return (self.root_side, self.root_side) if self.level else self.last

    @property
    def stored(self) -> Rect:
        return Rect(0, 0, self.stored_last[0] + 1, self.stored_last[1] + 1)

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
    def relief_level(self) -> int:
        """The same whatever the pool, so that paging does not change the look."""
        return max(self.root_side // _RELIEF_SIDE, 1).bit_length() - 1

    @property
    def relief_size(self) -> Size:
        return (self.last[0] >> self.relief_level) + 1, (self.last[1] >> self.relief_level) + 1

    @property
    def slot_side(self) -> int:
        return (1 << self.page_bits) + 2

    @property
    def atlas_size(self) -> Size:
        return atlas_side(self.slots[0], self.slot_side), atlas_side(self.slots[1], self.slot_side)

    @property
    def store_size(self) -> Size:
        """Of the textures of heights and of bounds: the overview, and the pages' slots after it."""
        width, height = (count * self.slot_side for count in self.slots)
        return max(self.overview.x1, width), self.overview.y1 + height

    def pages(self, level: int) -> Size:
        """How many cover the terrain at a level: columns and rows."""
        return -(-self.last[0] >> (self.page_bits + level)), -(-self.last[1] >> (self.page_bits + level))

    def pages_at(self, level: int, samples: Rect) -> list[tuple[int, int, int]]:
        """Those whose inside, and not just whose border, has any of the samples."""
        bits = self.page_bits + level
        x0, y0, x1, y1 = overlap(samples, Rect(0, 0, self.last[0] + 1, self.last[1] + 1))
        places = product(range(x0 >> bits, ((x1 - 2) >> bits) + 1), range(y0 >> bits, ((y1 - 2) >> bits) + 1))
        return [(level, column, row) for column, row in places]

    def texels(self, page: tuple[int, int, int]) -> Rect:
        """In its own level's steps, with the borders that it shares."""
        _, column, row = page
        side = 1 << self.page_bits
        return Rect(column * side, row * side, (column + 1) * side + 1, (row + 1) * side + 1)

    def samples(self, page: tuple[int, int, int]) -> Rect:
        level, column, row = page
        side = 1 << (self.page_bits + level)
        return Rect(column * side, row * side, (column + 1) * side + 1, (row + 1) * side + 1)

    def in_overview(self, samples: Rect) -> Rect:
        """The texels of the overview that span the samples."""
        x0, y0, x1, y1 = samples
        spanning = Rect(
            x0 >> self.level, y0 >> self.level, -((1 - x1) >> self.level) + 1, -((1 - y1) >> self.level) + 1
        )
        return overlap(spanning, self.overview)

    def pack(self, field: HeightField, **of_relief: object) -> bytes:
        """As a `Grid`."""
        return GRID.pack(
            last=self.last,
            stored_last=self.stored_last,
            cell_m=field.cell_size,
            z_range_m=field.drawn_range,
            map_samples=[side << self.level for side in self.map_size],
            relief_samples=[side << self.relief_level for side in self.relief_size],
            relief_margin=(1 << self.relief_level) / 2,
            exaggeration=field.exaggeration,
            drop_per_m2=field.drop_per_m2,
            root_half_side=self.root_side,
            overview_level=self.level,
            page_bits=self.page_bits,
            table_rows=self.pages(0)[1],
            atlas_top=self.overview.y1,
            atlas_px=self.atlas_size if self.level else (1, 1),
            **of_relief,
        )
