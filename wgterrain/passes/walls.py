"""Draws the sides of the terrain that face a camera outside it."""

from functools import cached_property

import wgpu

from wgterrain.gpu.context import Context, Program
from wgterrain.gpu.gbuffer import GBuffer
from wgterrain.gpu.shot import Shot
from wgterrain.scene.terrain import Terrain

_SEGMENTS = 4096  # as in walls.wgsl


class Walls:
    def __init__(self, gpu: Context, gbuffer: GBuffer, terrain: Terrain) -> None:
        self._gpu, self._gbuffer = gpu, gbuffer
        self._cells = terrain.shape[1] - 1, terrain.shape[0] - 1
        self._size_m = [cells * cell for cells, cell in zip(self._cells, terrain.cell_size, strict=True)]

    @cached_property
    def _program(self) -> Program:
        formats = self._gbuffer.formats("lit")
        return self._gpu.render(
            "walls", formats, vertex="corner", depth="greater", write_depth=True, topology="triangle-strip"
        )

    def encode(self, encoder: wgpu.GPUCommandEncoder, shot: Shot) -> None:
        x, y, _ = shot.eye
        facing = y < 0, x > self._size_m[0], y > self._size_m[1], x < 0
        if any(facing):
            work = self._program.use(self._gbuffer.begin(encoder, "lit"))
            for side in (side for side in range(4) if facing[side]):
                work.draw(2 * min(self._cells[side % 2], _SEGMENTS) + 2, 1, 0, side)
            work.end()
