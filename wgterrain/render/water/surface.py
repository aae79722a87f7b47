"""Lays the water over the lit scene and into the G-buffer."""

from typing import Any, NamedTuple

from wgterrain.gpu import textures
from wgterrain.gpu.commands import Commands, Draw, Program, Target
from wgterrain.gpu.device import Gpu, Texture
from wgterrain.render.bindings import World
from wgterrain.render.gbuffer import GBuffer
from wgterrain.render.water.reflection import REFLECTION_MARGIN, Reflected
from wgterrain.render.water.shelf import Bed

_OVER_BED = {
    "color": {"src_factor": "one", "dst_factor": "src-alpha", "operation": "add"},
    "alpha": {"src_factor": "zero", "dst_factor": "one", "operation": "add"},
}


class _Inputs(NamedTuple):
    reflected: Reflected
    ripple_map: Texture
    dry_scene: Texture
    dry_depth: Texture
    reflection_margin: float = float(REFLECTION_MARGIN)


class SurfacePass:
    """A z-buffer of its own holds a mask of the water's pixels, and the frame's stays as it is."""

    def __init__(
        self,
        gpu: Gpu,
        world: World,
        gbuffer: GBuffer,
        reflected: Reflected,
        ripple_map: Texture,
        is_backdrop: bool,
    ) -> None:
        self._gpu, self._dry = (
            gpu,
            {one: textures.create(gpu, gbuffer.size, one.format) for one in (gbuffer.lit, gbuffer.g_depth)},
        )
        own = _Inputs(reflected, ripple_map, self._dry[gbuffer.lit], self._dry[gbuffer.g_depth])
        self._reads = (
            world.eye,
            world.ground,
            world.holes,
            world.atmosphere,
            world.shadows,
            world.overlays,
            own,
        )
        mask = textures.z_buffer(gpu, gbuffer.size)
        self._mask, self._lit = Target(z=mask), Target(gbuffer.lit)
        self._all = Target(gbuffer.lit, gbuffer.g_depth, gbuffer.g_color, gbuffer.g_surface, z=mask)
        self._seen = Target(gbuffer.lit, gbuffer.g_depth, z=mask)
        self._states: list[dict[str, Any]] = [{}, {}, {"blend": _OVER_BED}]
        if is_backdrop:  # it leaves even the alpha, which has the sun and tells the sky
            self._all = self._seen = Target(gbuffer.lit, z=mask)
            self._states = [{"write_mask": 0b0111}]
        self._programs: dict[tuple[str, Target, Bed], Program] = {}

    def encode(
        self, commands: Commands, bed: Bed, scissor: tuple[int, ...], submerged: bool, keeps_gbuffer: bool
    ) -> None:
        def draw(target: Target, entry: str, **state: Any) -> None:
            if (entry, target, bed) not in self._programs:
                self._programs[entry, target, bed] = self._gpu.render(
                    "water/surface", *self._reads, bed, target=target, fragment=entry, **state
                )
            commands.render(target, [Draw(self._programs[entry, target, bed], scissor=scissor)])

        commands.stage("water")
        for wet, dry in self._dry.items():
            commands.copy_texture(wet, dry)
        draw(self._mask, "mark", depth="always", write_depth=True)
        if submerged:
            draw(self._lit, "murk")
        draw(
            self._all if keeps_gbuffer else self._seen,
            "from_below" if submerged else "from_above",
            depth="less",
            states=self._states,
        )
