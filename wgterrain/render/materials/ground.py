"""Colours the ground's pixels, in as many passes as the tier needs for the layers."""

from typing import NamedTuple

from wgterrain.gpu.commands import Commands, Draw, Target
from wgterrain.gpu.device import ADD, Gpu, Texture
from wgterrain.render.bindings import World
from wgterrain.render.frame_pass import Moment
from wgterrain.render.gbuffer import GBuffer
from wgterrain.render.materials.material import GpuMaterial


class _Variant(NamedTuple):
    reads_lightmap: bool


class MaterialPass:
    """`ground_z` is a z-buffer in which all but the ground is sky."""

    def __init__(
        self,
        gpu: Gpu,
        world: World,
        gbuffer: GBuffer,
        ground_z: Texture,
        material: GpuMaterial,
        is_paged: bool,
    ) -> None:
        self._target = Target(gbuffer.g_color, gbuffer.g_surface, z=ground_z)
        self.draws: list[Draw] = []
        for part in material.passes:
            own = material.record(part, is_paged), _Variant(part.lightmap)
            reads = world.eye, world.ground, world.atmosphere.variation, gbuffer, *own
            states = [ADD] if self.draws else []
            self.draws.append(
                Draw(gpu.render("materials/ground", *reads, target=self._target, states=states, depth="less"))
            )

    def encode(self, commands: Commands, now: Moment) -> None:
        commands.stage("material")
        commands.render(self._target, self.draws)
