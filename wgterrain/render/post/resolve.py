"""Brings a supersampled picture down to its final size, before it is read back."""

from typing import NamedTuple

from wgterrain.gpu import textures
from wgterrain.gpu.commands import Commands, Draw, Target
from wgterrain.gpu.device import Gpu, Texture
from wgterrain.render.frame_pass import Moment


class _Inputs(NamedTuple):
    magnified: Texture
    factor: int


class ResolvePass:
    def __init__(self, gpu: Gpu, picture: Texture, factor: int) -> None:
        size = picture.width // factor, picture.height // factor
        self.resolved = textures.create(gpu, size, picture.format, textures.TARGET)
        self._target = Target(self.resolved)
        self._draw = Draw(gpu.render("post/resolve", _Inputs(picture, factor), target=self._target))

    def encode(self, commands: Commands, now: Moment) -> None:
        commands.stage("antialias")
        commands.render(self._target, [self._draw])
