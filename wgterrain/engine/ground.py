"""A terrain on the GPU, kept in step with its edits and with the sun."""

from typing import TYPE_CHECKING

from wgterrain.engine.layout import Layout
from wgterrain.engine.overview import Overview
from wgterrain.engine.overview_maps import OverviewMaps
from wgterrain.gpu import textures
from wgterrain.gpu.context import Context
from wgterrain.gpu.timeline import Timeline
from wgterrain.heightfield.store import Rect
from wgterrain.scene.camera import Vector
from wgterrain.scene.scene import Sun
from wgterrain.scene.terrain import Terrain, field_of

if TYPE_CHECKING:
    from wgterrain.engine.paging.ground_patches import GroundPatches

_MOST_EDITS = 8  # more are taken as one that covers them all
_CLEARANCE_M = 0.3  # well over the reach of the near plane


class GpuGround:
    """`gpu` has what shared/ground_store.wgsl and shared/ground_maps.wgsl bind. An edit may replace it."""

    def __init__(self, gpu: Context, terrain: Terrain, pool_bytes: float) -> None:
        self.terrain = terrain
        self.layout = layout = Layout.of(terrain.shape, pool_bytes, gpu.capabilities.max_texture_side)
        if terrain.opacity is not None:
            gpu = gpu.having(opacity_map=textures.upload(gpu, terrain.opacity, "r8unorm"))
            gpu = gpu.variant(HOLES=True, OPACITY=True)
        self._overview = Overview(gpu, terrain, layout)
        self._edits_seen = field_of(terrain).revision
        self._overview.write_grid()
        self._overview.upload(layout.overview)
        self.patches: GroundPatches | None = None
        if layout.level:
            from wgterrain.engine.paging import ground_patches

            self.patches = ground_patches.GroundPatches(self._overview)
        timeline = Timeline(gpu.device)
        self._encode_bounds(timeline, layout.stored)
        timeline.submit()
        self._make_maps()

    def _make_maps(self) -> None:
        self._maps = OverviewMaps(self._overview)
        self.gpu = self._overview.gpu.having(
            **self._maps.resources, **(self.patches.make_maps() if self.patches else {})
        )
        self._exaggeration: float | None = None
        self._lit_for: object = None

    def _encode_bounds(self, timeline: Timeline, changed: Rect) -> None:
        if self.patches:
            changed = self.patches.write_overview_bounds(changed)
        self._overview.encode_bounds(timeline.stage("edits"), changed)

    def is_closed_under(self, eye: Vector) -> bool:
        """Whether the eye is over ground that has no gap, so that no ray can meet its underside first."""
        terrain, (last_x, last_y) = self.terrain, self.layout.last
        x, y = eye[0] / terrain.cell_size[0], eye[1] / terrain.cell_size[1]
        if self._overview.has_voids or not (0 < x < last_x and 0 < y < last_y):
            return False
        floor = (eye[2] - _CLEARANCE_M) / terrain.exaggeration
        if floor > field_of(terrain).store.range[1]:
            return True
        return floor > float(
            field_of(terrain).store.window(Rect(int(x), int(y), int(x) + 2, int(y) + 2)).max()
        )

    def update(self, timeline: Timeline, sun: Sun, holes: Context) -> None:
        """`holes` adds the material's. Nothing is done unless something has changed."""
        lit_for = sun, holes.resources.get("tile_index")
        state = lit_for, self.terrain.exaggeration, field_of(self.terrain).revision
        if state == (self._lit_for, self._exaggeration, self._edits_seen):
            return
        if self.patches:  # which are built from the overview before the frame is submitted
            timeline = Timeline(self.gpu.device)
        self._overview.write_grid()
        reshaped = self._follow_edits(timeline)
        is_rescaled = self.terrain.exaggeration != self._exaggeration
        for rect in [self.layout.overview] if is_rescaled else reshaped:
            self._maps.encode_relief(timeline.stage("lightmap"), rect)
        if is_rescaled or lit_for != self._lit_for:
            reshaped = [self.layout.overview]
            if self.patches:
                self.patches.relight(self.gpu | holes, sun)
        for rect in reshaped:
            relit = self._maps.encode_light(self.gpu | holes, timeline.stage("lightmap"), sun, rect)
            if self.patches:
                self.patches.outdate_light(relit)
        if self.patches:
            timeline.submit()
        self._exaggeration, self._lit_for = self.terrain.exaggeration, lit_for

    def _follow_edits(self, timeline: Timeline) -> list[Rect]:
        """Brings the heights and the bounds up to date, and returns the overview's texels that changed."""
        edits = field_of(self.terrain).changes_since(self._edits_seen)
        seen, had_voids = self._edits_seen + len(edits), self._overview.has_voids
        if len(edits) > _MOST_EDITS and not self.patches:
            x0, y0, x1, y1 = zip(*edits, strict=True)
            edits = [Rect(min(x0), min(y0), max(x1), max(y1))]
        for rect in edits:
            self._overview.upload(self.layout.in_overview(rect))
            if self.patches:
                self.patches.follow_edit(rect)
        for rect in edits:
            self._encode_bounds(timeline, rect)
        if self._overview.has_voids != had_voids:
            self._make_maps()
        self._edits_seen = seen
        return [self.layout.in_overview(rect) for rect in edits]
