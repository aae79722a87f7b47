"""What still water mirrors: found by marching rays, and shaded in a small G-buffer of its own."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from wgterrain.gpu import textures
from wgterrain.gpu.commands import Commands, Draw, Program, Target
from wgterrain.gpu.device import Buffer, Gpu, Texture
from wgterrain.heightfield.field import HeightField
from wgterrain.render.bindings import World
from wgterrain.render.frame_pass import Moment, Pass
from wgterrain.render.gbuffer import GBuffer
from wgterrain.render.view import VIEW, View

REFLECTION_SCALE = 3  # pixels to a texel
REFLECTION_MARGIN = 16  # texels round the picture, which is as far as ripples move a reflection

# Makes the passes that add cut-outs to the ground's depth in a G-buffer, and colour and light it,
# given whether to use pages.
Shading = Callable[[World, GBuffer, bool], list[Pass]]


class Reflected(NamedTuple):
    water: Buffer
    reflection_picture: Texture
    reflection_scale: float = float(REFLECTION_SCALE)


def corner_of(view: View) -> tuple[float, float]:
    """In texels, which lie on one grid over the whole picture, whatever its tiles."""
    x, y = (at % REFLECTION_SCALE / REFLECTION_SCALE + REFLECTION_MARGIN + 1 for at in view.origin_px)
    return x, y


class Reflection:
    def __init__(
        self, gpu: Gpu, world: World, unpaged: World, gbuffer: GBuffer, water: Buffer, shading: Shading
    ) -> None:
        self._gpu, self._worlds, self._shading = gpu, {False: world, True: unpaged}, shading
        width, height = (side // REFLECTION_SCALE + 2 * REFLECTION_MARGIN + 4 for side in gbuffer.size)
        self.size = width, height
        self._small = small = GBuffer.create(gpu, self.size, gbuffer.g_color.format, gbuffer.lit.format)
        self._eye = world.eye._replace(view=gpu.uniform(VIEW.size), bent=None)
        self.record = Reflected(water, textures.create(gpu, self.size, small.lit.format, textures.TARGET))
        self._depths = Target(small.g_depth, z=small.z, clear=True, clear_z=True)
        self._mask, self._picture = Target(z=small.z), Target(self.record.reflection_picture, clear=True)
        self._mark = self._program(world, self._depths, "mark", depth="always", write_depth=True)
        self._sort = self._program(world, self._mask, "sort", depth="always", write_depth=True)
        self._finish = self._program(world, self._picture, "finish")
        self._mirrored: dict[bool, tuple[Program, list[Pass]]] = {}

    def encode(
        self, commands: Commands, now: Moment, field: HeightField, eye_z: float, scissor: tuple[int, ...]
    ) -> None:
        """`eye_z` is that of the eye's mirror image."""
        view = now.view
        self._gpu.write(self._eye.view, self._mirror_image(view, eye_z).pack(field))
        # Each tile has other pages at hand, so tiles agree on what they mirror only if they use none.
        is_tile = view is not now.lod and not np.allclose(view.tangents, now.lod.tangents, 1e-9, 0)
        if is_tile not in self._mirrored:
            self._mirrored[is_tile] = self._passes(self._worlds[is_tile], is_paged=not is_tile)
        march, shading = self._mirrored[is_tile]
        with commands.one_stage("reflection"):
            commands.render(self._depths, [Draw(self._mark, scissor=scissor), Draw(march)])
            commands.render(self._mask, [Draw(self._sort, scissor=scissor)])
            for one in shading:
                one.encode(commands, now._replace(keeps_gbuffer=False))
            commands.render(self._picture, [Draw(self._finish, scissor=scissor)])

    def _passes(self, world: World, is_paged: bool) -> tuple[Program, list[Pass]]:
        shadows = world.shadows._replace(reflected=True) if world.shadows.cast_shadows else world.shadows
        mirrored = world._replace(
            eye=self._eye,
            shadows=shadows,
            atmosphere=world.atmosphere._replace(background=False, stars=False),
        )
        march = self._program(world, self._depths, "march", depth="less")
        return march, self._shading(mirrored, self._small, is_paged)

    def _program(self, world: World, target: Target, entry: str, **state: Any) -> Program:
        reads = world.eye, world.ground.heights, world.holes, world.atmosphere, self._small, self.record
        return self._gpu.render("water/reflection", *reads, target=target, fragment=entry, **state)

    def _mirror_image(self, view: View, eye_z: float) -> View:
        (fx, fy), (cx, cy), (left, top), corner = (
            view.focal_px,
            view.centre_px,
            view.origin_px,
            corner_of(view),
        )
        return replace(
            view,
            eye=(*view.eye[:2], eye_z),
            axes=view.axes * (1, 1, -1),
            focal_px=(fx / REFLECTION_SCALE, fy / REFLECTION_SCALE),
            centre_px=(cx / REFLECTION_SCALE + corner[0], cy / REFLECTION_SCALE + corner[1]),
            size=self.size,
            origin_px=(left // REFLECTION_SCALE, top // REFLECTION_SCALE),
        )
