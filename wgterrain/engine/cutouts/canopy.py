"""A map of how thickly trees cover the ground. It shades the woods' floor, and far off stands for them."""

from collections.abc import Sequence

import numpy as np
import wgpu

from wgterrain.engine.cutouts.plants import Species
from wgterrain.engine.layout import extent_m
from wgterrain.gpu import textures
from wgterrain.gpu.context import ADD, Context
from wgterrain.gpu.structs import VIEW
from wgterrain.scene.terrain import Terrain

_TEXEL_M = 10.0
_FORMAT = "rgba8unorm"


class Canopy:
    def __init__(self, gpu: Context, terrain: Terrain, trees: Sequence[Species]) -> None:
        self._trees = trees
        size = np.clip(np.divide(extent_m(terrain), _TEXEL_M), 64, 2048) if trees else (1, 1)
        self.map = textures.create(gpu, tuple(size), _FORMAT, textures.TARGET).create_view()

    def encode(self, gpu: Context, encoder: wgpu.GPUCommandEncoder, overview_level: int) -> None:
        """With no camera and no patches, so that the map does not depend on which frame made it."""
        gpu = gpu.having(view=gpu.uniform(VIEW.dtype.itemsize))
        if overview_level:
            no_patches = np.full(gpu.resources["page_table"].size[1::-1], overview_level << 24, np.uint32)
            gpu = gpu.having(page_table=textures.upload(gpu, no_patches, "r32uint"))
        drawing = encoder.begin_render_pass(color_attachments=[textures.attach(self.map, clear=True)])
        for species in self._trees:
            target = {"format": _FORMAT, "blend": ADD}
            species.as_canopy(gpu).render("cutouts/canopy", [target]).use(drawing).draw(3)
        drawing.end()

    def woods(self, focal_px: float, casts: bool) -> dict[str, float]:
        """As `Cascades.aim` takes them. The species that covers most speaks for all."""
        if not self._trees:
            return {"woods_cast_m": 1.0, "woods_end_m": 1.0, "woods_dense_m": 1.0}
        chief = max(self._trees, key=lambda tree: tree.crowns)
        impostor = chief.model.impostor
        return {
            "woods_cast_m": chief.cast_reach_m(focal_px) if casts else 1e30,
            "woods_dense_m": chief.dense_m(focal_px),
            "woods_end_m": chief.table.distance or 1e9,
            "woods_height_m": chief.height_m,
            "woods_side_share": impostor.side_m2 / max(impostor.top_m2, 1e-9),
        }
