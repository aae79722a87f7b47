"""Smooths ridges and foliage from `lit` into `smoothed`."""

from functools import partial

from wgterrain.gpu import textures
from wgterrain.gpu.commands import Commands, Draw, Target
from wgterrain.gpu.device import Gpu
from wgterrain.render.bindings import World
from wgterrain.render.frame_pass import Moment
from wgterrain.render.gbuffer import SCENE_FORMAT, GBuffer

REACH_PX = 5  # no pixel is blended with one further away


class AntialiasPass:
    """The costly blend runs on the edges alone: the z-buffer holds a mask of them."""

    def __init__(self, gpu: Gpu, world: World, gbuffer: GBuffer) -> None:
        self._lit, self.smoothed = (
            gbuffer.lit,
            textures.create(gpu, gbuffer.size, SCENE_FORMAT, textures.TARGET),
        )
        self._target = Target(self.smoothed, z=gbuffer.z)
        program = partial(gpu.render, "post/antialias", world.eye, gbuffer, target=self._target)
        self._draws = [
            Draw(
                program(fragment="find_edges", states=[{"write_mask": 0}], depth="always", write_depth=True)
            ),
            Draw(program(fragment="blend_edges", states=[{"write_mask": 0b0111}], depth="less")),
        ]

    def encode(self, commands: Commands, now: Moment) -> None:
        commands.stage("antialias")
        commands.copy_texture(self._lit, self.smoothed)
        commands.render(self._target, self._draws)
