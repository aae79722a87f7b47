"""A terrain on the GPU, kept in step with its edits and with the sun."""

from wgterrain.engine.layout import Layout
from wgterrain.engine.overview import Overview
from wgterrain.engine.overview_maps import OverviewMaps
from wgterrain.gpu import textures
from wgterrain.gpu.context import Context
from wgterrain.gpu.timeline import Timeline
from wgterrain.ground.store import Rect
from wgterrain.scene import Sun
from wgterrain.terrain import Terrain

_MOST_EDITS = 8  # more are taken as one that covers them all


class GpuGround:
    """`gpu` has what shared/ground_store.wgsl and shared/ground_maps.wgsl bind. An edit may replace it."""

    def __init__(self, gpu: Context, terrain: Terrain, pool_mb: float | None) -> None:
        self.terrain = terrain
        self.layout = Layout((terrain.shape[1] - 1, terrain.shape[0] - 1))
        if terrain.opacity is not None:
            gpu = gpu.having(opacity_map=textures.upload(gpu, terrain.opacity, "r8unorm"))
            gpu = gpu.variant(HOLES=True, OPACITY=True)
        self._overview = Overview(gpu, terrain, self.layout)
        self._edits_seen = len(terrain._store.edits)
        self._overview.write_grid()
        self._overview.upload(self.layout.overview)
        timeline = Timeline(gpu.device)
        self._overview.encode_bounds(timeline.encoder, Rect(0, 0, *(s + 1 for s in self.layout.stored_last)))
        timeline.submit()
        self._make_maps()

    def _make_maps(self) -> None:
        self._maps = OverviewMaps(self._overview)
        self.gpu = self._overview.gpu.having(**self._maps.resources)
        self._exaggeration: float | None = None
        self._lit_for: object = None

    def update(self, timeline: Timeline, sun: Sun, holes: Context) -> None:
        """`holes` adds the material's. Nothing is done unless something has changed."""
        terrain, overview = self.terrain, self._overview
        edits = terrain._store.edits[self._edits_seen :]
        self._edits_seen += len(edits)
        if len(edits) > _MOST_EDITS:
            x0, y0, x1, y1 = zip(*edits, strict=True)
            edits = [Rect(min(x0), min(y0), max(x1), max(y1))]
        had_voids = overview.has_voids
        for rect in edits:
            overview.upload(rect)
        for rect in edits:
            overview.encode_bounds(timeline.stage("edits"), rect)
        if overview.has_voids != had_voids:
            self._make_maps()

        reshaped = edits
        if terrain.exaggeration != self._exaggeration:
            reshaped = [self.layout.overview]
        relit = reshaped
        if (
            lit_for := (sun.azimuth, sun.elevation, sun.shadows, holes.resources.get("tile_index"))
        ) != self._lit_for:
            relit = [self.layout.overview]
        self._exaggeration, self._lit_for = terrain.exaggeration, lit_for
        if reshaped:
            overview.write_grid()
        for rect in reshaped:
            self._maps.encode_relief(timeline.stage("lightmap"), rect)
        for rect in relit:
            self._maps.encode_light(self.gpu | holes, timeline.stage("lightmap"), sun, rect)
