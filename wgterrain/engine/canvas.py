"""The G-buffer of one picture size, and the passes that fill it, in their order."""

from typing import TYPE_CHECKING

import wgpu

from wgterrain.engine.material import GpuMaterial
from wgterrain.engine.settings import Settings
from wgterrain.engine.water import GpuWater
from wgterrain.gpu import textures
from wgterrain.gpu.context import Context
from wgterrain.gpu.gbuffer import GBuffer
from wgterrain.gpu.shot import Shot
from wgterrain.gpu.timeline import Timeline
from wgterrain.passes.antialias import Antialias
from wgterrain.passes.ground import Ground
from wgterrain.passes.inspect import DATA_VIEWS, Inspect
from wgterrain.passes.lighting import Lighting
from wgterrain.passes.material import MaterialPass
from wgterrain.passes.walls import Walls
from wgterrain.scene.scene import Scene

if TYPE_CHECKING:
    from wgterrain.engine.cutouts.system import Cutouts


class Canvas:
    """`gpu` has the whole scene's resources. It is made anew whenever one of them is."""

    def __init__(
        self,
        gpu: Context,
        size: tuple[int, int],
        scene: Scene,
        material: GpuMaterial,
        settings: Settings,
        cutouts: "Cutouts | None" = None,
    ) -> None:
        self._cutouts, gpu = cutouts, cutouts.added_to(gpu) if cutouts else gpu
        self.gbuffer = gbuffer = GBuffer(gpu, size, gpu.capabilities.color_format(len(material.passes)))
        blocks = textures.create(gpu, [-(-side // 4) for side in size], "r32uint", textures.STORAGE)
        self.gpu = gpu = gpu.having(**gbuffer.resources, farthest_drawn=blocks)
        self._ground = Ground(gpu, gbuffer, settings.occlusion)
        self._bare = cutouts.uncovered(gpu, gbuffer) if cutouts else gbuffer
        self.material = MaterialPass(gpu, self._bare, material.passes, material.layer_textures)
        self._lighting = Lighting(gpu, gbuffer, reads_lightmap=not material.passes[-1].lightmap)
        self.water = GpuWater(gpu, gbuffer, material, scene.terrain) if scene.water else None
        self._walls = Walls(self.water.gpu if self.water else gpu, gbuffer, scene.terrain)
        view = settings.view
        self._inspect = None if view == "textured" else Inspect(gpu, gbuffer, view, len(material.names))
        self._antialias = Antialias(gpu, gbuffer) if settings.antialias and view not in DATA_VIEWS else None

    @property
    def picture(self) -> wgpu.GPUTexture:
        """The finished scene, as sRGB values in a format that does not decode them."""
        return self.gbuffer.textures["smoothed" if self._antialias else "lit"]

    def encode(self, timeline: Timeline, shot: Shot, tops_only: bool) -> None:
        """Follows the selection."""
        self._ground.encode(timeline, tops_only)
        if self._cutouts:
            self._cutouts.encode(timeline, self.gpu, self.gbuffer, self._bare, shot)
        self.material.encode(timeline.stage("material"))
        self._lighting.encode(timeline.stage("lighting"))
        if self.water:
            self.water.encode(timeline)
        self._walls.encode(timeline.stage("lighting"), shot)
        if self._inspect:
            self._inspect.encode(timeline.stage("inspect"))
        if self._antialias:
            self._antialias.encode(timeline.stage("antialias"))
