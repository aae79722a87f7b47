"""Draws the selected triangles' depth, near to far, leaving out those that nearer ones hide."""

from typing import NamedTuple

import numpy as np

from wgterrain.gpu.commands import Commands, Dispatch, Draw, Program, Target
from wgterrain.gpu.device import Buffer, Gpu
from wgterrain.gpu.structs import Struct
from wgterrain.render.bindings import Eye, Grid, Mesh, World
from wgterrain.render.frame_pass import Moment
from wgterrain.render.gbuffer import GBuffer
from wgterrain.render.terrain.select import Triangles

_BAND = Struct("Band", index="u32")
BANDS = 3
NO_DRAWS = np.array([(0, 1, 0, 0, 0)] * BANDS, np.uint32).tobytes()


class _Band(NamedTuple):
    band: Buffer


def list_triangles(
    gpu: Gpu, grid: Grid, mesh: Mesh, triangles: Triangles, *seen_by: Eye | GBuffer, band: int | None = None
) -> Dispatch:
    """Turns the nodes into indices and one of the indirect draws: a band's visible triangles, or all."""
    chosen = _Band(gpu.uniform(_BAND.pack(index=band or 0)))
    entry = "every" if band is None else "later_band" if band else "first_band"
    program = gpu.compute("terrain/triangles", grid, mesh, triangles, chosen, *seen_by, entry=entry)
    return Dispatch(program, indirect=triangles.node_dispatch)


class DepthPass:
    """Starts a frame's G-buffer."""

    def __init__(
        self, gpu: Gpu, world: World, gbuffer: GBuffer, triangles: Triangles, occlusion: bool
    ) -> None:
        grid = world.ground.heights.placing
        self._gpu, self._triangles, self._reads = gpu, triangles, (world.eye, grid, world.mesh, world.holes)
        self._bands = [
            (
                [list_triangles(gpu, grid, world.mesh, triangles, world.eye, gbuffer, band=band)],
                Target(gbuffer.g_depth, z=gbuffer.z, clear=not band, clear_z=not band),
            )
            for band in (range(BANDS) if occlusion else [None])
        ]
        self._programs: dict[bool, Program] = {}

    def program(self, tops_only: bool) -> Program:
        if tops_only not in self._programs:
            self._programs[tops_only] = self._gpu.render(
                "terrain/depth",
                *self._reads,
                target=self._bands[0][1],
                vertex="corner",
                depth="greater",
                write_depth=True,
                cull_mode="back" if tops_only else "none",
            )
        return self._programs[tops_only]

    def encode(self, commands: Commands, now: Moment) -> None:
        program, (_, indices, draws, _) = self.program(now.tops_only), self._triangles
        for band, (culling, target) in enumerate(self._bands):
            commands.stage("cull")
            commands.compute(culling)
            commands.stage("ground")
            commands.render(target, [Draw(program, indices=indices, indirect=draws, offset=20 * band)])
