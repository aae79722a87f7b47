"""A terrain on the GPU, kept in step with its edits and with the sun. wgsl/terrain/store.wgsl reads it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

from wgterrain.gpu.commands import Commands
from wgterrain.gpu.device import Gpu, Texture
from wgterrain.heightfield import queries
from wgterrain.heightfield.changes import gathered
from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.pyramid import level_rect, overlap
from wgterrain.heightfield.store import Rect
from wgterrain.render.bindings import Ground, Holes
from wgterrain.render.kept import Kept
from wgterrain.render.masks import GpuMask
from wgterrain.render.paging.pager import PageSource
from wgterrain.render.terrain.layout import Layout
from wgterrain.render.terrain.overview import Overview
from wgterrain.render.terrain.overview_maps import OverviewMaps
from wgterrain.scene.camera import Vector
from wgterrain.scene.scene import Sun

_CLEARANCE_M = 0.3  # well over the reach of the near plane


class GroundStore(ABC):
    """The overview and its maps. A resident store has nothing else; a paged one adds the finer levels.

    The first void replaces `ground` and `unpaged`, which is the same with no pages in use.
    """

    lightmaps: int  # textures that a shader samples for the light
    ground: Ground
    unpaged: Ground

    def __init__(self, gpu: Gpu, field: HeightField, layout: Layout) -> None:
        self.gpu, self.field, self.layout = gpu, field, layout
        self._opacity: GpuMask | None = None
        self._revision = field.revision
        self._overview = Overview(gpu, field, layout)
        self._maps: OverviewMaps | None = None
        self._keep = Kept()
        self._lit_for: object = None
        self._exaggeration: float | None = None
        self._unlit: list[Rect] = []  # edits that have new slopes under their old light

    @property
    @abstractmethod
    def page_sources(self) -> list[PageSource]: ...

    @property
    @abstractmethod
    def has_voids(self) -> bool: ...

    @abstractmethod
    def _follow_edits(self, commands: Commands, edits: list[Rect]) -> list[Rect]:
        """Brings the heights and the bounds up to date. Returns rectangles that cover the edits."""

    @abstractmethod
    def _bind(self, maps: OverviewMaps) -> tuple[Ground, Ground]:
        """`ground` and `unpaged`, with these maps."""

    @abstractmethod
    def _relight(self, sun: Sun, holes: Holes, texels: Sequence[Rect]) -> None:
        """The overview's maps have been rebuilt there."""

    @property
    def opacity_map(self) -> Texture | None:
        """The first hole that is cut may bring a new one."""
        if (mask := self.field.opacity) is not (self._opacity and self._opacity.mask):
            self._opacity = GpuMask(self.gpu, mask) if mask else None
        return self._opacity.texture if self._opacity else None

    def is_closed_under(self, eye: Vector) -> bool:
        """Whether the eye is over ground that has no gap, so that no ray can meet its underside first."""
        field, (last_x, last_y) = self.field, self.layout.last
        x, y = eye[0] / field.cell_size[0], eye[1] / field.cell_size[1]
        if self.has_voids or not (0 < x < last_x and 0 < y < last_y):
            return False
        if field.detail:
            return self.is_over_relief(eye)
        floor = (eye[2] - _CLEARANCE_M) / field.exaggeration
        if floor > field.store.range[1]:
            return True
        return floor > float(field.store.window(Rect(int(x), int(y), int(x) + 2, int(y) + 2)).max())

    def is_over_relief(self, eye: Vector) -> bool:
        """False for a terrain that has no `detail`."""
        return bool(self.field.detail) and self._keep(self._is_over, eye, self.field.state)

    def _is_over(self, eye: Vector, state: object) -> bool:
        return bool(eye[2] - _CLEARANCE_M > queries.height_at(self.field, *eye[:2]))

    def update(self, sun: Sun, holes: Holes, is_hurried: bool = False) -> None:
        """Nothing is done unless something has changed.

        Shadows and the sky's light reach far past an edit, so a hurried frame leaves them to a later one.
        """
        field, layout, lit_for = self.field, self.layout, (sun, holes)
        cuts = self._follow_opacity()
        is_owed = bool(self._unlit) and not is_hurried
        if not (cuts or is_owed) and (lit_for, field.exaggeration, field.revision) == (
            self._lit_for,
            self._exaggeration,
            self._revision,
        ):
            return
        with Commands(self.gpu.device) as commands:
            if self._overview.relief:
                self._overview.relief.follow(sun)
            self._overview.write_grid()
            edits = field.changes_since(self._revision)
            reshaped = [layout.in_overview(rect) for rect in self._follow_edits(commands, edits)]
            if self._maps is None or self._maps.has_voids != self.has_voids:
                self._maps, self._exaggeration = OverviewMaps(self._overview, self.has_voids), None
                self.ground, self.unpaged = self._bind(self._maps)
            is_rescaled = field.exaggeration != self._exaggeration
            if is_hurried and not (is_rescaled or self.page_sources) and lit_for == self._lit_for:
                self._maps.encode_slopes(commands, self.ground, holes, sun, reshaped)
                self._unlit, reshaped, cuts = gathered(self._unlit + reshaped + cuts), [], []
            elif self._unlit:
                self._unlit, reshaped = [], gathered(self._unlit + reshaped)
            for rect in [layout.overview] if is_rescaled else reshaped:
                self._maps.encode_relief(commands, rect)
            relit = [layout.overview] if is_rescaled or lit_for != self._lit_for else reshaped + cuts
            for rect in relit:
                self._relight(sun, holes, self._maps.encode_light(commands, self.ground, holes, sun, rect))
        self._revision += len(edits)
        self._exaggeration, self._lit_for = field.exaggeration, lit_for

    def _follow_opacity(self) -> list[Rect]:
        """Returns the overview's texels whose holes may have changed."""
        if not self._opacity or not (changes := self._opacity.follow()):
            return []
        (rows, cols), (last_x, last_y) = self._opacity.mask.texels.shape, self.layout.last
        across, down, cuts = last_x / cols, last_y / rows, []
        for x0, y0, x1, y1 in (rect.grown(1) for rect in changes):
            sides = x0 * across, last_y - y1 * down, x1 * across + 2, last_y - y0 * down + 2
            samples = overlap(Rect(*map(math.floor, sides)), level_rect(self.field.shape, 0))
            cuts.append(self.layout.in_overview(samples))
        return cuts
