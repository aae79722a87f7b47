"""Lights the G-buffer into `lit`, and draws the sky behind it."""

from typing import NamedTuple

from wgterrain.gpu.commands import Commands, Draw, Target
from wgterrain.gpu.device import Gpu, Texture
from wgterrain.render.bindings import World
from wgterrain.render.frame_pass import Moment
from wgterrain.render.gbuffer import CUTOUTS, GBuffer, Mask
from wgterrain.scene.terrain import field_of


class _Inputs(NamedTuple):
    reads_lightmap: bool
    cutout_colors: Texture | None


class _Vantage(NamedTuple):
    """Where the eye is, which decides what the sky's pixels must pay for."""

    from_outside: bool
    from_space: bool
    ranges: bool


class LightingPass:
    """`lights_ground` unless the material's pass has. `reads_lightmap` unless that has read it."""

    def __init__(
        self, gpu: Gpu, world: World, gbuffer: GBuffer, mask: Mask, lights_ground: bool, reads_lightmap: bool
    ) -> None:
        self._gpu, self._gbuffer, self._mask, self._lights_ground = gpu, gbuffer, mask, lights_ground
        own = _Inputs(reads_lightmap, mask.cutout_colors)
        self._reads = world.eye, world.ground, world.atmosphere, world.shadows, gbuffer, own
        self._has_mist = world.atmosphere.edge_haze and not world.atmosphere.hinterland
        self._drawing: dict[tuple[bool, _Vantage], list[tuple[Target, list[Draw]]]] = {}

    def encode(self, commands: Commands, now: Moment) -> None:
        field = field_of(now.scene.terrain)
        vantage = _Vantage(
            any(now.view.sides_in_view(field)),
            bool(now.view.eye[2] > 25e3 * field.exaggeration),
            self._has_mist and not now.view.is_orthographic,
        )
        if (key := (now.keeps_gbuffer and bool(self._mask.cutout_colors), vantage)) not in self._drawing:
            self._drawing[key] = self._draws(*key)
        commands.stage("lighting")
        for target, draws in self._drawing[key]:
            commands.render(target, draws)

    def _draws(self, copies_colors: bool, vantage: _Vantage) -> list[tuple[Target, list[Draw]]]:
        def draw(target: Target, entry: str, depth: str, quarters: int) -> Draw:
            program = self._gpu.render(
                "lighting/deferred", *self._reads, vantage, target=target, fragment=entry, depth=depth
            )
            return Draw(program, first_instance=quarters)

        mask, lit = self._mask, Target(self._gbuffer.lit, z=self._mask.z)
        passes = [(lit, draws := [draw(lit, "sky", "greater-equal", 0)])]
        if self._lights_ground:
            draws.append(draw(lit, "ground", "less", mask.ground_above))
        if mask.cutout_colors:
            draws.append(draw(lit, "cutouts", "equal", CUTOUTS))
        if copies_colors:
            colors = Target(self._gbuffer.g_color, z=mask.z)
            passes.append((colors, [draw(colors, "cutout_color", "equal", CUTOUTS)]))
        return passes
