"""The debug views: each paints over the finished `lit`, and leaves the G-buffer as it is."""

import colorsys
from typing import NamedTuple

from wgterrain.gpu import textures
from wgterrain.gpu.commands import Commands, Draw, Target
from wgterrain.gpu.device import Gpu, Texture
from wgterrain.render.bindings import World
from wgterrain.render.frame_pass import Moment
from wgterrain.render.gbuffer import SCENE_FORMAT, GBuffer


def label_color(label: int) -> tuple[float, float, float]:
    """As sRGB from 0 to 1, in the label and coverage views. debug_views.wgsl has the same formula."""
    return colorsys.hsv_to_rgb((label * 157 + 184) % 256 / 256, 0.6, 0.88 - 0.25 * (label // 6 % 3))


class _Inputs(NamedTuple):
    finished: Texture
    ground_labels: int


class DebugViewPass:
    """Labels from 1 to `ground_labels` are the ground's."""

    def __init__(self, gpu: Gpu, world: World, gbuffer: GBuffer, name: str, ground_labels: int) -> None:
        self._lit, self._finished = gbuffer.lit, textures.create(gpu, gbuffer.size, SCENE_FORMAT)
        self._target, own = Target(gbuffer.lit), _Inputs(self._finished, ground_labels)
        reads = world.eye, world.ground, world.mesh, world.coverage, world.atmosphere, gbuffer, own
        self._draw = Draw(
            gpu.render("post/debug_views", *reads, target=self._target, fragment=f"show_{name}")
        )

    def encode(self, commands: Commands, now: Moment) -> None:
        commands.stage("inspect")
        commands.copy_texture(self._lit, self._finished)
        commands.render(self._target, [self._draw])
