"""A few numbers for each page of ground, from which the CPU tells which pages a view needs."""

import io
import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from wgterrain.heightfield.field import Floats, HeightField
from wgterrain.heightfield.store import Heights
from wgterrain.render.detail import Detail
from wgterrain.render.paging.tree import Boxes, Places
from wgterrain.render.terrain.layout import Layout
from wgterrain.render.view import View

_SLACK = 1.02  # over what the shader rounds up


class Summary:
    """`levels[level][row, column]` bounds the square diamonds of that level in that page.

    It has their largest error, whether any is ragged, their highest height and minus their lowest.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        shapes = (layout.pages(level)[::-1] for level in range(layout.level))
        self.levels = [np.full((*shape, 4), (0, 0, -np.inf, -np.inf), np.float32) for shape in shapes]

    @property
    def is_ragged(self) -> bool:
        return bool(self.levels[-1][..., 1].any())

    def write(self, stream: io.BytesIO) -> None:
        for level in self.levels:
            stream.write(level.tobytes())

    def read(self, stream: io.BytesIO) -> None:
        for level in self.levels:
            stream.readinto(level.data)

    def widen(self, level: int, column: int, row: int, words: NDArray[np.uint32], heights: Heights) -> None:
        """To cover square diamonds with these packed bounds (wgsl/terrain/diamond.wgsl) and centres."""
        if words.size:
            spread = ((words & 0xFFFF) << 15).view(np.float32)
            error = (words & 0x7FFF0000).max().view(np.float32)
            ends = np.fmax.reduce(heights + spread, None), np.fmax.reduce(spread - heights, None)
            entry = self.levels[level][row, column]
            np.fmax(entry, (error, words.max() >> 31, *ends), out=entry)

    def is_wanted(
        self,
        field: HeightField,
        level: int,
        places: Places,
        views: tuple[View, View, View],
        detail: Detail,
        bias: float,
        relief_m: Callable[[int, Places], tuple[Floats, float]] | None,
    ) -> NDArray[np.bool_]:
        """True wherever wgsl/terrain/priority.wgsl may split a diamond of the page, or a pixel read its maps.

        `views` are those of the picture, of the level of detail and of the culling. `relief_m` is
        `GpuRelief.most_m`.
        """
        picture, lod, part = views
        error, ragged, high, minus_low = self.levels[level][places[:, 1], places[:, 0]].astype(float).T
        half = np.array(field.cell_size) * (1 << level)
        side = half * (1 << self._layout.page_bits)
        first, last = places * side, np.minimum((places + 1) * side, field.extent_m)

        radius, (least_drop, most_drop) = math.hypot(*half), field.drop_range_m(first, last)
        relief_error, relief_spread = relief_m(level + self._layout.page_bits, places) if relief_m else (0, 0)
        error = error * field.exaggeration + field.drop_per_m2 * radius**2 + relief_error
        slack = (8 * field.steepest_level_slope + 0.01) * radius + relief_spread
        low = -minus_low * field.exaggeration - most_drop - slack
        high = high * field.exaggeration - least_drop + slack
        has_ground = (low <= high) | (ragged > 0)
        lowest, highest = field.drawn_range
        is_known = (low <= high) & (ragged == 0)
        low, high = np.where(is_known, low, lowest - slack), np.where(is_known, high, highest + slack)
        boxes = Boxes(np.column_stack([first - 5 * half, low]), np.column_stack([last + 5 * half, high]))

        pixels = np.maximum(error * lod.pixels_per_slope, ragged * 2 * max(half) * min(lod.focal_px))
        ratio = np.maximum(
            pixels / lod.shrinking(boxes.nearest_depth_m(lod, error)) / detail.pixel_error,
            error * detail.per_max_error,
        )
        is_split = (ratio * detail.morph_ratio * _SLACK > 1) & boxes.in_view(part)
        is_sampled = (boxes.finest_level(picture, min(field.cell_size)) + bias < level + 1) & boxes.in_view(
            picture
        )
        wanted: NDArray[np.bool_] = has_ground & (is_split | is_sampled)
        return wanted
