"""Draws the sides of the terrain that face a camera outside it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from wgterrain.gpu.commands import Commands, Draw, Program, Target
from wgterrain.gpu.device import Buffer, Gpu
from wgterrain.heightfield.regions import Mask
from wgterrain.render.bindings import WaterPlane, World
from wgterrain.render.frame_pass import Moment
from wgterrain.render.gbuffer import GBuffer
from wgterrain.render.terrain.rims import clipped_voids, rim_edges
from wgterrain.scene.terrain import field_of

_SEGMENTS = 4096  # as in walls.wgsl


class WallsPass:
    """Unless it `is_last`, the walls may be drawn again."""

    def __init__(
        self, gpu: Gpu, world: World, gbuffer: GBuffer, water: WaterPlane, is_last: bool = True
    ) -> None:
        self._is_last = is_last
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
            write_depth=self._is_last,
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


class _Rim(NamedTuple):
    rim_edges: Buffer


class RimWallsPass:
    """The walls of ground that voids have clipped. They are in the picture and leave every other array."""

    def __init__(self, gpu: Gpu, world: World, gbuffer: GBuffer, water: WaterPlane) -> None:
        self._gpu, self._target = gpu, Target(gbuffer.lit, z=gbuffer.z)
        self._reads = world.eye, world.ground, world.holes, world.mesh, world.atmosphere, water
        self._revision: int | None = None
        self._voids: Mask | None = None
        self._draws: list[Draw] = []

    def encode(self, commands: Commands, now: Moment) -> None:
        if self._revision != (field := field_of(now.scene.terrain)).revision:
            voids = clipped_voids(field)
            if voids is None or self._voids is None or not np.array_equal(voids, self._voids):
                self._draws = [] if voids is None else self._draws_of(rim_edges(voids))
            self._voids, self._revision = voids, field.revision
        if self._draws:
            commands.stage("lighting")
            commands.render(self._target, self._draws)

    def _draws_of(self, edges: np.ndarray) -> list[Draw]:
        if not len(edges):
            return []
        program = self._gpu.render(
            "terrain/walls",
            *self._reads,
            _Rim(self._gpu.buffer(edges.tobytes(), "STORAGE")),
            target=self._target,
            vertex="rim_corner",
            states=[{"write_mask": 0b0111}],
            depth="greater",
            write_depth=True,
        )
        return [Draw(program, 6 * len(edges))]
