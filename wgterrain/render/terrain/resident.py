"""The store of a terrain that fits its pool whole."""

from collections.abc import Sequence

from wgterrain.gpu.commands import Commands
from wgterrain.gpu.device import Gpu
from wgterrain.heightfield.changes import bounding
from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.store import Rect
from wgterrain.render.bindings import Ground, Holes
from wgterrain.render.paging.pager import PageSource
from wgterrain.render.terrain.layout import Layout
from wgterrain.render.terrain.overview_maps import OverviewMaps
from wgterrain.render.terrain.store import GroundStore
from wgterrain.scene.scene import Sun

_MOST_EDITS = 8  # more are taken as one that covers them all


class ResidentStore(GroundStore):
    lightmaps = 1

    def __init__(self, gpu: Gpu, field: HeightField, layout: Layout) -> None:
        super().__init__(gpu, field, layout)
        with Commands(gpu.device) as commands:
            self._overview.encode_bounds(commands, layout.stored, finest=0)

    @property
    def page_sources(self) -> list[PageSource]:
        return []

    @property
    def has_voids(self) -> bool:
        return self._overview.has_voids

    def _follow_edits(self, commands: Commands, edits: list[Rect]) -> list[Rect]:
        edits = [bounding(edits)] if len(edits) > _MOST_EDITS else edits
        for rect in edits:
            self._overview.upload(rect)
        for rect in edits:
            self._overview.encode_bounds(commands, rect, finest=0)
        return edits

    def _bind(self, maps: OverviewMaps) -> tuple[Ground, Ground]:
        ground = Ground(self._overview.record("resident"), maps.slopes, maps.light, maps.relief)
        return ground, ground

    def _relight(self, sun: Sun, holes: Holes, texels: Sequence[Rect]) -> None:
        """The overview's maps are the only ones."""
