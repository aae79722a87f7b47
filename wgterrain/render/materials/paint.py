"""What is painted over the rules or the weights: a channel for each layer, and a texel for each sample."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wgterrain.errors import InputError
from wgterrain.gpu import textures
from wgterrain.gpu.device import Gpu
from wgterrain.heightfield.sheet import TILE, Sheet, merged
from wgterrain.heightfield.store import Rect
from wgterrain.render.bindings import Paint
from wgterrain.scene import fields
from wgterrain.scene.files import stamps
from wgterrain.scene.material import Material
from wgterrain.scene.painting import paint_of


class PaintMaps:
    """Padded to whole tiles, each of which has its own mip levels, so a stroke rebuilds only its own."""

    def __init__(self, gpu: Gpu, names: Sequence[str], shape: tuple[int, int]) -> None:
        self._gpu, self._names, self._shape = gpu, list(names), shape
        self._sheets: dict[int, Sheet] = {}
        self._material: Material | None = None
        self._stamps: object = None
        self.record = Paint()

    def follow(self, material: Material) -> list[Rect]:
        """Returns the samples that have changed, with rows from the north."""
        now = stamps(source for source in material.paint if isinstance(source, Path))
        if material is self._material and (now == self._stamps or None in now):
            return []
        for name in material.paint_layers:
            if name not in self._names:
                remedy = fields.suggest(name, self._names)
                raise InputError(f"material paint_layers: {name!r} is not one of the ground's; {remedy}")
        sheets = {self._names.index(name): one for name, one in paint_of(material, self._shape).items()}
        changes, fours = [], max(sheets, default=-1) // 4 + 1
        if fours != (max(self._sheets, default=-1) // 4 + 1):
            changes = [rect for sheet in self._sheets.values() for rect in sheet.differences(None)]
            self._sheets, self.record = {}, self._blank(fours)
        before, self._sheets = self._sheets, sheets
        for four in range(fours):
            rects = []
            for layer in range(4 * four, 4 * four + 4):
                if either := sheets.get(layer) or before.get(layer):
                    rects += either.differences(before.get(layer) if layer in sheets else None)
            for rect in merged(list(set(rects))):
                self._write(four, rect)
            changes += rects
        self._material, self._stamps = material, now
        return changes

    def _blank(self, fours: int) -> Paint:
        if not fours:
            return Paint()
        size = [side + -side % TILE for side in self._shape[::-1]]
        maps = textures.create(self._gpu, size, "rgba8unorm", levels=TILE.bit_length(), layers=fours)
        return Paint(True, fours > 1, fours > 2, fours > 3, maps)

    def _write(self, four: int, rect: Rect) -> None:
        assert self.record.paint_maps
        rows, cols = rect.y1 - rect.y0, rect.x1 - rect.x0
        texels = np.zeros((rows + -rows % TILE, cols + -cols % TILE, 4), np.uint8)
        for channel in range(4):
            if sheet := self._sheets.get(4 * four + channel):
                texels[:rows, :cols, channel] = sheet.read(rect)
        texels[rows:] = texels[rows - 1]
        texels[:, cols:] = texels[:, cols - 1 : cols]
        for level in range(TILE.bit_length()):
            if level:
                pairs = np.add(texels[::2], texels[1::2], dtype=np.uint16)
                texels = (pairs[:, ::2] + pairs[:, 1::2] + 2 >> 2).astype(np.uint8)
            origin = rect.x0 >> level, rect.y0 >> level, four
            textures.write(self._gpu, self.record.paint_maps, texels, origin, level)
