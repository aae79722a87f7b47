"""A few numbers for each patch of ground, from which the CPU tells which patches a view needs."""

import io
import math

import numpy as np
from numpy.typing import NDArray

from wgterrain.engine.layout import Layout, drawn_range, extent_m
from wgterrain.engine.paging.tree import Boxes, Places
from wgterrain.gpu.shot import Shot
from wgterrain.heightfield.store import Heights
from wgterrain.passes.select import Detail
from wgterrain.scene.terrain import Terrain, field_of

_SLACK = 1.02  # over what the shader rounds up


class Summary:
    """`levels[level][row, column]` bounds the square diamonds of that level in that patch.

    It has their largest error, whether any is ragged, their highest height and minus their lowest.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        shapes = (layout.patches(level)[::-1] for level in range(layout.level))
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
        """To cover square diamonds with these packed bounds (wgsl/lib/diamond.wgsl) and centres."""
        if words.size:
            spread = ((words & 0xFFFF) << 15).view(np.float32)
            error = (words & 0x7FFF0000).max().view(np.float32)
            ends = np.fmax.reduce(heights + spread, None), np.fmax.reduce(spread - heights, None)
            entry = self.levels[level][row, column]
            np.fmax(entry, (error, words.max() >> 31, *ends), out=entry)

    def is_wanted(
        self,
        terrain: Terrain,
        level: int,
        places: Places,
        shots: tuple[Shot, Shot, Shot],
        detail: Detail,
        bias: float,
    ) -> NDArray[np.bool_]:
        """True wherever wgsl/shared/priority.wgsl may split a diamond of the patch, or a pixel read its maps.

        `shots` are those of the picture, of the level of detail and of the culling.
        """
        picture, lod, part = shots
        error, ragged, high, minus_low = self.levels[level][places[:, 1], places[:, 0]].astype(float).T
        half = np.array(terrain.cell_size) * (1 << level)
        side = half * (1 << self._layout.patch_bits)
        first, last = places * side, np.minimum((places + 1) * side, extent_m(terrain))

        radius, drop, extent = math.hypot(*half), field_of(terrain).drop_per_m2, np.array(extent_m(terrain))
        error = error * terrain.exaggeration + drop * radius**2
        offsets = first - extent / 2, last - extent / 2
        nearest, farthest = np.clip(0, *offsets), np.maximum(*np.abs(offsets))
        slack = 8 * drop * math.hypot(*extent) * radius + 0.01 * radius
        low = -minus_low * terrain.exaggeration - drop * (farthest**2).sum(1) - slack
        high = high * terrain.exaggeration - drop * (nearest**2).sum(1) + slack
        has_ground = (low <= high) | (ragged > 0)
        lowest, highest = drawn_range(terrain)
        is_known = (low <= high) & (ragged == 0)
        low, high = np.where(is_known, low, lowest - slack), np.where(is_known, high, highest + slack)
        boxes = Boxes(np.column_stack([first - 5 * half, low]), np.column_stack([last + 5 * half, high]))

        pixels = np.maximum(error * lod.pixels_per_slope, ragged * 2 * max(half) * min(lod.focal_px))
        ratio = np.maximum(
            pixels / boxes.nearest_depth_m(lod, error) / detail.pixel_error, error * detail.per_max_error
        )
        is_split = (ratio * detail.morph_ratio * _SLACK > 1) & boxes.in_view(part)
        is_sampled = (boxes.finest_level(picture, min(terrain.cell_size)) + bias < level + 1) & boxes.in_view(
            picture
        )
        wanted: NDArray[np.bool_] = has_ground & (is_split | is_sampled)
        return wanted
