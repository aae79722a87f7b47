"""Moves the depths onto the rays of a distorted lens or a panorama, before anything is painted from them."""

from typing import NamedTuple

from wgterrain.gpu import textures
from wgterrain.gpu.commands import Commands, Draw, Target
from wgterrain.gpu.device import Gpu, Texture
from wgterrain.render.bindings import World
from wgterrain.render.frame_pass import Moment
from wgterrain.render.gbuffer import GBuffer


class _Inputs(NamedTuple):
    centred_depth: Texture


class NudgePass:
    def __init__(self, gpu: Gpu, world: World, gbuffer: GBuffer) -> None:
        self._depth, self._target = gbuffer.g_depth, Target(gbuffer.g_depth)
        self._centred = textures.create(gpu, gbuffer.size, self._depth.format)
        self._draw = Draw(gpu.render("post/nudge", world.eye, _Inputs(self._centred), target=self._target))

    def encode(self, commands: Commands, now: Moment) -> None:
        commands.copy_texture(self._depth, self._centred)
        commands.render(self._target, [self._draw])
