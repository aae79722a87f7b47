"""A mesh of the ground with its relief: the bintree of simplify.py, carried on below a cell."""

import numpy as np

from wgterrain.heightfield import simplify_tree as tree
from wgterrain.heightfield.detail.bounds import Roughness, gap_m
from wgterrain.heightfield.detail.surface import Scales
from wgterrain.heightfield.field import Floats, HeightField, Mask
from wgterrain.heightfield.simplify_fit import Fitter
from wgterrain.heightfield.simplify_tree import Packed


class SteppedFitter:
    """As `Fitter`, for triangles of the field's `SteppedField`. The relief is judged by its bounds."""

    def __init__(self, field: HeightField, max_error: float, level: int) -> None:
        self._scales, self._roughness = Scales.of(field), Roughness.of(field)
        self._cells, self._max_error = Fitter(field, max_error, level), max_error
        self._exaggeration, self.level = field.exaggeration, level + self._scales.levels
        self.load = self._cells.load

    def judge(self, triangles: Packed, rank: int, heights: Floats | None = None) -> tuple[Mask, Mask]:
        levels = self._scales.levels
        bits = (rank + 1) // 2
        x, y = (at << bits >> levels for at in tree.unpack(tree.blocks(triangles, rank, bits)))
        roughness = self._roughness.over(bits - levels, x, y)
        relief = gap_m(self._scales, rank - 1, roughness) * (self._exaggeration if rank else 0)
        if rank < 2 * levels:
            return relief <= self._max_error, np.zeros(len(triangles), bool)
        x, y = (at >> levels for at in tree.unpack(triangles >> 3))
        in_cells = (y << tree.SHIFT | x) << 3 | triangles & 7
        fits, bare = self._cells.judge(in_cells, rank - 2 * levels, heights, relief)
        return fits & (relief <= self._max_error), bare
