"""Invents a depth for water whose bed is unknown: a sea's voids, and ground exactly at the level."""

from typing import NamedTuple

import numpy as np

from wgterrain.gpu import textures
from wgterrain.gpu.device import Gpu, Texture
from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.ocean import survey_level
from wgterrain.heightfield.pyramid import level_rect
from wgterrain.heightfield.regions import Mask, among, distance_to, grown, outline, regions
from wgterrain.procedural.textures import variation
from wgterrain.scene.scene import Water

_SIDE = 1200  # of the map, at most
_SHORE_M, _DEEP_M = 0.35, 45.0  # as in wgsl/water/shelf.wgsl
_SURFACE_M = 2.0
_WIDTH_M, _WIDTH_TEXELS = 700.0, (3, 28)  # from the shore to the deep


class Bed(NamedTuple):
    """For water/shelf.wgsl."""

    sea: bool
    shelf: bool
    shelf_map: Texture | None  # true metres of depth; 0 where the bed is known, and in voids that stay dry
    mirrors: bool = False  # for water/surface.wgsl: the reflection has been drawn


class Shelf:
    def __init__(self, gpu: Gpu, field: HeightField) -> None:
        self._gpu, self._field, self.level = gpu, field, survey_level(field.shape, _SIDE)
        self._rect = level_rect(field.shape, self.level)
        self._map = textures.create(gpu, self._rect[2:], "r16float")
        self.unknown_m = 0.0  # a bed no deeper is not believed
        self._made_for: object = None
        self._masks: tuple[Mask, ...] = ()

    def bed(self, water: Water) -> Bed:
        if (state := (water.level, bool(water.sea), self._field.state[:2])) != self._made_for:
            self._made_for, masks = None, self._survey(water)
            if masks and not np.array_equal(masks, self._masks):
                self._masks = ()
                textures.write(self._gpu, self._map, self._depths(*masks).astype(np.float16))
            self._masks, self._made_for = masks, state
        return Bed(bool(water.sea), bool(self._masks), self._map)

    def _survey(self, water: Water) -> tuple[Mask, ...]:
        """The samples of unknown depth and those of dry land, or nothing if all depths are known."""
        heights = self._field.store.window(self._rect, self.level)
        level_m = np.float32(np.clip(water.level, -1e15, 1e15))
        # A survey stores water as its surface, so water that is nowhere deep lies over that and no bed.
        is_surface = self._field.georeference and 0 < level_m - self._field.store.range[0] < _SURFACE_M
        self.unknown_m = _SURFACE_M if is_surface else 0.0
        is_dry = heights > level_m
        is_unknown = (heights >= level_m - self.unknown_m) & ~is_dry
        if is_unknown.any():  # lone samples are where a known bed crosses the level
            counts = np.pad(is_unknown, (0, 1)).astype(np.uint8)
            is_unknown &= grown(counts[1:, 1:] + counts[1:, :-1] + counts[:-1, 1:] + counts[:-1, :-1] > 2)
        if water.sea:
            rows, columns = (np.arange(side) << self.level for side in heights.shape)
            is_missing = np.isnan(heights) | ~self._field.is_opaque(columns, rows[:, None])
            is_dry &= ~is_missing
            labels = regions(~is_dry)
            is_unknown = np.where(is_missing, among(labels, outline(labels)), is_unknown)
        return (is_unknown, is_dry) if is_unknown.any() else ()

    def _depths(self, is_unknown: Mask, is_dry: Mask) -> np.ndarray:
        texel_m = max(self._field.cell_size) * (1 << self.level)
        width = round(np.clip(_WIDTH_M / texel_m, *_WIDTH_TEXELS))
        shore_m = np.interp(texel_m, [150, 3000], [_SHORE_M, 20])  # no beach is as wide as a coarse texel
        rows, columns = (np.arange(side) * 4 // width % 256 for side in is_dry.shape)
        narrowing = 1 + (variation(0)[..., 0][np.ix_(rows, columns)] / np.float32(150)) ** 2
        out = np.minimum(np.maximum(distance_to(is_dry, width) - 1, 0) / (width - 1) * narrowing, 1)
        return np.asarray(is_unknown * (shore_m + (_DEEP_M - shore_m) * out * (0.3 + 0.7 * out * out)))
