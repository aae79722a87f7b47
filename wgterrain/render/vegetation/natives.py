"""The species that a table of `builtin:native` becomes."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from wgterrain.procedural.natives.models import CARDS
from wgterrain.render.bindings import Land
from wgterrain.render.vegetation.library import ModelLibrary
from wgterrain.render.vegetation.native_kinds import COLORS, KINDS, NICHES, Kind
from wgterrain.render.vegetation.plants import Species
from wgterrain.scene import fields
from wgterrain.scene.cutouts import NATIVE, Vegetation

_TALL_M = 12.0  # taller plants turn to impostors while they are still large
_SHADOW_PX = {"woods": 52, "grass": 80}  # smaller plants cast none


def natives_of(
    library: ModelLibrary, table: Vegetation, layer: int, twins: int, land: Land
) -> "list[Native]":
    """`per_m2` multiplies their densities, and `height` is that of the first and its like."""
    kinds, found = KINDS[land.biome], []
    scale = (table.height or kinds[0].height_m) / kinds[0].height_m
    for number, kind in enumerate(kinds):
        source = {"mesh": None, "texture" if kind.model in CARDS else "mesh": f"{NATIVE}/{kind.model}"}
        height = kind.height_m * (scale if kind.color == kinds[0].color else 1)
        own = fields.altered(table, **source, per_m2=table.per_m2 * kind.per_m2, height=height)
        found.append(Native(library, own, layer, twins * len(kinds) + number, kind, land))
    return found


class Native(Species):
    """The ground's paint stands for it far away, so it ends sooner than a species that has no such help."""

    def __init__(
        self, library: ModelLibrary, table: Vegetation, layer: int, twins: int, kind: Kind, land: Land
    ) -> None:
        super().__init__(library, table, layer, twins)
        self.kind, self.is_tree, self.is_painted = kind, kind.color == "woods", True
        self._habitat = self._habitat._replace(reads_layers=layer >= 0, native=True, growing=land)

    def distance_m(self, focal_px: float) -> float:
        return self.table.distance or self.size_m * focal_px / self.kind.last_px

    def dense_m(self, focal_px: float) -> float:
        return self.size_m * focal_px / self.kind.dense_px

    def _mesh_reach_m(self, focal_px: float) -> float:
        return super()._mesh_reach_m(focal_px) * (0.55 if self.height_m > _TALL_M else 0.8)

    def cast_reach_m(self, focal_px: float) -> float:
        reach_m = self.size_m * focal_px / _SHADOW_PX.get(self.kind.color or "", 20)
        return min(super().cast_reach_m(focal_px), reach_m)

    @cached_property
    def _traits(self) -> dict[str, Any]:
        kind, shape, traits = self.kind, self.model.shape, super()._traits
        own_color = shape.card_color if shape.is_card else self.impostor.color
        return traits | {
            "niches": np.reshape([kind.niches.get(niche, 0) for niche in NICHES], (2, 4)),
            "colors": [kind.color == color for color in COLORS],
            "tint": traits["tint"] / (own_color if kind.color else 1),
            "variety": kind.variety,
            "slopes": np.minimum(traits["slopes"], (math.inf, math.tan(math.radians(kind.steepest)))),
            "sinks": 0.55 if kind.is_stone else 0.0,
            "hues": (0.2, 0.07, -0.08) if shape.is_card else traits["hues"],
            "sway": 0 if kind.is_stone else traits["sway"],
            "lean": 0.5 / max(kind.height_m / 2, 1) if kind.is_stone else traits["lean"],
        }
