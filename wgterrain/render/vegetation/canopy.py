"""A map of how thickly trees cover the ground. It shades the woods' floor, and far off stands for them."""

from collections.abc import Sequence

import numpy as np

from wgterrain.gpu import textures
from wgterrain.gpu.commands import Commands, Draw, Target
from wgterrain.gpu.device import ADD, Gpu
from wgterrain.gpu.mipmaps import scissor_of
from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.store import Rect
from wgterrain.render.bindings import Coverage, Eye, World
from wgterrain.render.vegetation.plants import Species
from wgterrain.render.view import VIEW

_TEXEL_M = 10.0
_FORMAT = "rgba8unorm"


class Canopy:
    def __init__(self, gpu: Gpu, field: HeightField, trees: Sequence[Species]) -> None:
        self._gpu, self._field, self.trees = gpu, field, trees
        self._seen = [0] * (2 + len(trees))  # revisions
        self.is_hurried = False  # edits then wait, as the light and the lie of the land do
        most = 512 if all(tree.is_painted for tree in trees) else 2048
        size = np.clip(np.divide(field.extent_m, _TEXEL_M), 64, most) if trees else (1, 1)
        self.map = textures.create(gpu, tuple(size), _FORMAT, textures.TARGET)

    def _changed(self, strokes: Sequence[Rect]) -> Rect | None:
        """The texels that edits, paint and planting have reached since this was last asked."""
        field, masks = self._field, [species.density.mask for species in self.trees]
        (edits, painted, *sown), (rows, _) = self._seen, field.shape
        reshaped = [] if self.is_hurried else field.changes_since(edits)
        self._seen = [edits + len(reshaped), len(strokes), *(mask.revision for mask in masks)]
        changes = [
            (rect, mask.texels.shape)
            for mask, seen in zip(masks, sown, strict=True)
            for rect in mask.changes_since(seen)
        ]
        if any(species.layer >= 0 or species.is_painted for species in self.trees):
            changes += [(rect, field.shape) for rect in strokes[painted:]]
            if reshaped:  # rules look at the lie of the land far round a place
                changes.append((Rect(0, 0, 1, 1), (1, 1)))
        changes += [(Rect(x0, rows - y1, x1, rows - y0), field.shape) for x0, y0, x1, y1 in reshaped]
        if not (changes and self.trees):
            return None
        size = np.tile(self.map.size[:2], 2)
        ends = np.array([np.divide(rect.grown(4), shape[::-1] * 2) for rect, shape in changes]) * size
        return Rect(*np.clip([*ends.min(0)[:2] - 2, *ends.max(0)[2:] + 3], 0, size).astype(int).tolist())

    def encode(self, commands: Commands, unpaged: World, strokes: Sequence[Rect], whole: bool) -> None:
        """With no camera and no pages, so that the map does not depend on which frame made it."""
        if not ((changed := self._changed(strokes)) or whole):
            return
        scissor = scissor_of(changed, self.map, 0) if changed and not whole else None
        target, eye, draws = Target(self.map, clear=whole), Eye(self._gpu.uniform(VIEW.size)), list[Draw]()
        for species in self.trees:
            coverage = unpaged.coverage if species.layer >= 0 else Coverage()
            reads = (
                eye,
                unpaged.ground,
                unpaged.holes,
                coverage,
                species.as_canopy(),
            )
            program = self._gpu.render("vegetation/canopy", *reads, target=target, states=[ADD] * bool(draws))
            draws.append(Draw(program, scissor=scissor))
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
            "woods_dense_m": 1e9 if chief.is_painted else chief.dense_m(focal_px),
            "woods_end_m": chief.table.distance or (chief.dense_m(focal_px) if chief.is_painted else 1e9),
            "woods_height_m": chief.height_m,
            "woods_side_share": impostor.side_m2 / max(impostor.top_m2, 1e-9),
        }
