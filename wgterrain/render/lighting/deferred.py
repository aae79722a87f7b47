"""Lights the G-buffer into `lit`, and draws the sky behind it."""

from functools import partial
from typing import NamedTuple

from wgterrain.gpu.commands import Commands, Draw, Target
from wgterrain.gpu.device import Gpu
from wgterrain.render.bindings import World
from wgterrain.render.frame_pass import Moment
from wgterrain.render.gbuffer import CUTOUTS, GBuffer, Mask


class _Variant(NamedTuple):
    reads_lightmap: bool


class LightingPass:
    """`lights_ground` unless the material's pass has. `reads_lightmap` unless that has read it."""

    def __init__(
        self, gpu: Gpu, world: World, gbuffer: GBuffer, mask: Mask, lights_ground: bool, reads_lightmap: bool
    ) -> None:
        self._target = Target(gbuffer.lit, z=mask.z)
        reads = world.eye, world.ground, world.atmosphere, world.shadows, gbuffer, _Variant(reads_lightmap)
        program = partial(gpu.render, "lighting/deferred", *reads, target=self._target)
        self._draws = [Draw(program(fragment="sky", depth="greater-equal"))]
        if lights_ground:
            self._draws.append(Draw(program(fragment="surfaces", depth="less")))
        elif mask.has_cutouts:
            self._draws.append(Draw(program(fragment="cutouts", depth="equal"), first_instance=CUTOUTS))

    def encode(self, commands: Commands, now: Moment) -> None:
        commands.stage("lighting")
        commands.render(self._target, self._draws)
