"""Colours the ground's pixels, in as many passes as the tier needs for the layers."""

from typing import NamedTuple

from wgterrain.gpu.commands import Commands, Draw, Target
from wgterrain.gpu.device import ADD, Gpu, Record
from wgterrain.render.bindings import World
from wgterrain.render.frame_pass import Moment
from wgterrain.render.gbuffer import GBuffer, Mask
from wgterrain.render.materials.material import GpuMaterial


class _Variant(NamedTuple):
    reads_lightmap: bool
    lights: bool
    adds_overlays: bool


class MaterialPass:
    """If the material `lights`, it writes the lit ground, and the G-buffer only if that is read."""

    def __init__(
        self, gpu: Gpu, world: World, gbuffer: GBuffer, mask: Mask, material: GpuMaterial, is_paged: bool
    ) -> None:
        self._gpu, self._mask, self._gbuffer, self._lights = gpu, mask, gbuffer, material.lights
        light = (world.atmosphere, world.shadows) if material.lights else ()
        self._reads: list[tuple[Record, ...]] = [
            (
                world.eye,
                world.ground,
                gbuffer,
                *light,
                material.record(part, is_paged),
                world.overlays,
                _Variant(
                    part.lightmap, material.lights, world.overlays.overlays and part is material.passes[-1]
                ),
            )
            for part in material.passes
        ]
        self._drawing: dict[bool, tuple[Target, list[Draw]]] = {}

    def drawing(self, keeps_gbuffer: bool) -> tuple[Target, list[Draw]]:
        if keeps_gbuffer not in self._drawing:
            gbuffer, mask = self._gbuffer, self._mask
            colors = [gbuffer.lit] * self._lights + [gbuffer.g_color, gbuffer.g_surface] * keeps_gbuffer
            target, draws = Target(*colors, z=mask.z), list[Draw]()
            for reads in self._reads:
                states = [ADD] if draws else []
                program = self._gpu.render(
                    "materials/ground", *reads, target=target, states=states, depth="less"
                )
                draws.append(Draw(program, first_instance=mask.ground_above))
            self._drawing[keeps_gbuffer] = target, draws
        return self._drawing[keeps_gbuffer]

    def encode(self, commands: Commands, now: Moment) -> None:
        commands.stage("material")
        commands.render(*self.drawing(now.keeps_gbuffer or not self._lights))
