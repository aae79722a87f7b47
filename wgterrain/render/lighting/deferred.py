"""Lights the G-buffer into `lit`, and draws the sky behind it."""

from typing import NamedTuple

from wgterrain.gpu.commands import Commands, Draw, Target
from wgterrain.gpu.device import Gpu
from wgterrain.render.bindings import World
from wgterrain.render.frame_pass import Moment
from wgterrain.render.gbuffer import GBuffer


class _Variant(NamedTuple):
    reads_lightmap: bool


class LightingPass:
    def __init__(self, gpu: Gpu, world: World, gbuffer: GBuffer, reads_lightmap: bool) -> None:
        self._target = Target(gbuffer.lit, z=gbuffer.z)
        reads = world.eye, world.ground, world.atmosphere, world.shadows, gbuffer, _Variant(reads_lightmap)
        self._draws = [
            Draw(gpu.render("lighting/deferred", *reads, target=self._target, fragment=entry, depth=depth))
            for entry, depth in (("surfaces", "less"), ("sky", "greater-equal"))
        ]

    def encode(self, commands: Commands, now: Moment) -> None:
        commands.stage("lighting")
        commands.render(self._target, self._draws)
