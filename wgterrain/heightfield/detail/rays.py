"""Lets the rays' descent go on below a cell."""

import numpy as np

from wgterrain.heightfield.detail.bounds import Roughness, gap_m
from wgterrain.heightfield.detail.surface import Scales
from wgterrain.heightfield.field import Floats, HeightField, Indices
from wgterrain.heightfield.raycast_bounds import Pyramid


class SteppedPyramid:
    """As `Pyramid`, for the field's `SteppedField`."""

    def __init__(self, field: HeightField) -> None:
        self._field, self._cells = field, Pyramid.of(field)
        self._scales, self._roughness = Scales.of(field), Roughness.of(field)
        self.top, self.finest = (
            self._cells.top + self._scales.levels,
            self._cells.finest + self._scales.levels,
        )

    def trims(self, level: int) -> bool:
        return level >= self.finest or 0 < level <= self._scales.levels

    def ranges(self, field: HeightField, level: int, i: Indices, j: Indices) -> tuple[Floats, Floats]:
        levels = self._scales.levels
        if level > levels:
            low, high = self._cells.ranges(self._field, level - levels, i, j)
        else:
            x, y = (
                np.concatenate([i, i + 1, i, i + 1]) << level,
                np.concatenate([j, j, j + 1, j + 1]) << level,
            )
            z = field.gather(np.minimum(x, field.cells[0]), np.minimum(y, field.cells[1])).reshape(4, -1)
            low, high = np.fmin.reduce(z), np.fmax.reduce(z)
        roughness = self._roughness.over(level - levels, i << level >> levels, j << level >> levels)
        gap = gap_m(self._scales, 2 * level - 1, roughness) * field.exaggeration + 1e-6
        return low - gap, high + gap
