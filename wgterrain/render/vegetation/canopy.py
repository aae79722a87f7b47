"""A map of how thickly trees cover the ground. It shades the woods' floor, and far off stands for them."""

from collections.abc import Sequence

import numpy as np

from wgterrain.gpu import textures
from wgterrain.gpu.commands import Commands, Draw, Target
from wgterrain.gpu.device import ADD, Gpu
from wgterrain.heightfield.field import HeightField
from wgterrain.render.bindings import Coverage, Eye, World
from wgterrain.render.vegetation.plants import Species
from wgterrain.render.view import VIEW

_TEXEL_M = 10.0
_FORMAT = "rgba8unorm"


class Canopy:
    def __init__(self, gpu: Gpu, field: HeightField, trees: Sequence[Species]) -> None:
        self._gpu, self.trees = gpu, trees
        size = np.clip(np.divide(field.extent_m, _TEXEL_M), 64, 2048) if trees else (1, 1)
        self.map = textures.create(gpu, tuple(size), _FORMAT, textures.TARGET)

    def encode(self, commands: Commands, unpaged: World) -> None:
        """With no camera and no pages, so that the map does not depend on which frame made it."""
        target, eye, draws = Target(self.map, clear=True), Eye(self._gpu.uniform(VIEW.size)), []
        for species in self.trees:
            coverage = unpaged.coverage if species.layer >= 0 else Coverage()
            reads = (
                eye,
                unpaged.ground,
                unpaged.holes,
                coverage,
                species.as_canopy(),
            )
            draws.append(Draw(self._gpu.render("vegetation/canopy", *reads, target=target, states=[ADD])))
        commands.stage("lightmap")
        commands.render(target, draws)

    def woods(self, focal_px: float, casts: bool) -> dict[str, float]:
        """As `Cascades.aim` takes them. The species that covers most speaks for all."""
        if not self.trees:
            return {"woods_cast_m": 1.0, "woods_end_m": 1.0, "woods_dense_m": 1.0}
        chief = max(self.trees, key=lambda tree: tree.crowns)
        impostor = chief.impostor
        return {
            "woods_cast_m": chief.cast_reach_m(focal_px) if casts else 1e30,
            "woods_dense_m": chief.dense_m(focal_px),
            "woods_end_m": chief.table.distance or 1e9,
            "woods_height_m": chief.height_m,
            "woods_side_share": impostor.side_m2 / max(impostor.top_m2, 1e-9),
        }
