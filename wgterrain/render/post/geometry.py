"""The target behind `instance` and `geometric_normal`: a plant's or a prop's number, and a packed normal."""

from typing import NamedTuple

from wgterrain.gpu import textures
from wgterrain.gpu.commands import Commands, Draw, Target
from wgterrain.gpu.device import Buffer, Gpu
from wgterrain.gpu.structs import Struct
from wgterrain.render.bindings import World
from wgterrain.render.frame_pass import Moment
from wgterrain.render.gbuffer import GBuffer
from wgterrain.scene.terrain import field_of

_STILL_WATER = Struct("StillWater", eye_slopes="vec2f", label="u32")


class _Inputs(NamedTuple):
    still_water: Buffer


class GeometryPass:
    """Comes last. The cut-outs have written their own pixels of `texture` by then."""

    def __init__(self, gpu: Gpu, world: World, gbuffer: GBuffer, water_label: int) -> None:
        self.texture = textures.create(gpu, gbuffer.size, "rg32uint", textures.TARGET)
        self._gpu, self._label, self._target = gpu, water_label, Target(self.texture)
        self._own = _Inputs(gpu.uniform(_STILL_WATER.size))
        reads = world.eye, world.ground, gbuffer, self._own
        self._draw = Draw(gpu.render("post/geometry", *reads, target=self._target))

    def encode(self, commands: Commands, now: Moment) -> None:
        slopes = field_of(now.scene.terrain).level_slopes(*now.view.eye[:2])
        self._gpu.write(self._own.still_water, _STILL_WATER.pack(eye_slopes=slopes, label=self._label))
        commands.render(self._target, [self._draw])
