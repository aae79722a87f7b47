"""Draws the sides of the terrain that face a camera outside it."""

from functools import cached_property

from wgterrain.gpu.commands import Commands, Draw, Program, Target
from wgterrain.gpu.device import Gpu
from wgterrain.render.bindings import WaterPlane, World
from wgterrain.render.frame_pass import Moment
from wgterrain.render.gbuffer import GBuffer
from wgterrain.scene.terrain import field_of

_SEGMENTS = 4096  # as in walls.wgsl


class WallsPass:
    def __init__(self, gpu: Gpu, world: World, gbuffer: GBuffer, water: WaterPlane) -> None:
        self._gpu, self._target = gpu, Target(gbuffer.lit, gbuffer.g_depth, z=gbuffer.z)
        self._reads = world.eye, world.ground, world.holes, world.mesh, world.atmosphere, water

    @cached_property
    def _program(self) -> Program:
        return self._gpu.render(
            "terrain/walls",
            *self._reads,
            target=self._target,
            vertex="corner",
            depth="greater",
            write_depth=True,
            topology="triangle-strip",
        )

    def encode(self, commands: Commands, now: Moment) -> None:
        field = field_of(now.scene.terrain)
        facing = now.view.sides_in_view(field)
        if any(facing):
            corners = [2 * min(cells, _SEGMENTS) + 2 for cells in field.cells]
            commands.stage("lighting")
            commands.render(
                self._target,
                [Draw(self._program, corners[side % 2], 1, side) for side in range(4) if facing[side]],
            )
