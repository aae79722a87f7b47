"""What a `HeightField` holds when it has relief between its samples."""

from typing import NamedTuple

from wgterrain.heightfield.detail.bounds import Roughness, gap_m
from wgterrain.heightfield.detail.surface import Scales, SteppedField
from wgterrain.heightfield.field import HeightField


class Invention(NamedTuple):
    strength: float

    def reach_m(self, field: HeightField) -> float:
        return float(gap_m(Scales.of(field), 64, Roughness.of(field).most)) * field.exaggeration

    def finest(self, field: HeightField) -> HeightField:
        return SteppedField(field)
