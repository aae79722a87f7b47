"""A scene's water: where it lies for a camera, and its part of a frame."""

import math
from collections.abc import Sequence

from wgterrain.gpu.commands import Commands
from wgterrain.gpu.device import Gpu
from wgterrain.gpu.mipmaps import mipmapped
from wgterrain.gpu.structs import Struct
from wgterrain.heightfield.field import HeightField
from wgterrain.procedural.ripples import ripples
from wgterrain.render.bindings import WaterPlane, World
from wgterrain.render.frame_pass import Moment, Pass
from wgterrain.render.gbuffer import GBuffer
from wgterrain.render.view import View
from wgterrain.render.water.reflection import REFLECTION_SCALE, Reflection, Shading, corner_of
from wgterrain.render.water.shelf import Shelf
from wgterrain.render.water.shoreline import Bounds, Shoreline
from wgterrain.render.water.surface import SurfacePass

_WATER = Struct(
    "Water",
    ripples="array<vec4f, 4>",  # for each of _PATTERNS: the eye in repeats, and the x axis in repeats a metre
    eye_slopes="vec2f",  # of the still surface, under the eye
    reflection_origin="vec2f",  # the picture's corner, in the reflection's texels
    eye_height_m="f32",  # over the surface; never 0
    level_m="f32",
    label="u32",
    mirroring="f32",  # how much of the reflection shows
    unknown_m="f32",  # as drawn: a bed no deeper is not believed
    shelf_step="f32",  # samples to a texel of the shelf's map
    margin_per_m="f32",  # of the band within the outline, across which a sea's bed falls away
)

# Three sizes of ripple, and the gusts: metres a repeat, degrees of turn, and metres a second along the map.
_PATTERNS = ((3.1, 12, 0.22), (11.7, -21, -0.42), (47.0, 33, 0.9), (4300.0, -8, 1.5))
_EVERYWHERE = -1e9, -1e9, 1e9, 1e9


class Lake:
    def __init__(self, gpu: Gpu, field: HeightField, sea: bool | str) -> None:
        self.shelf, self.is_backdrop = Shelf(gpu, field), sea == "backdrop"
        self.gpu, self.field, self.shoreline = gpu, field, Shoreline(field)
        self.uniform = gpu.uniform(_WATER.size)
        self.plane = WaterPlane(True, self.uniform, bool(sea))
        self.ripple_map = mipmapped(gpu, ripples(), "rgba8unorm")

    def passes(self, world: World, unpaged: World, gbuffer: GBuffer, label: int, shading: Shading) -> Pass:
        return _WaterPasses(self, world, unpaged, gbuffer, label, shading)


class _WaterPasses:
    """Come after the lighting."""

    def __init__(
        self, lake: Lake, world: World, unpaged: World, gbuffer: GBuffer, label: int, shading: Shading
    ) -> None:
        self._lake, self._label = lake, label
        self._reflection = Reflection(lake.gpu, world, unpaged, gbuffer, lake.uniform, shading)
        self._surface = SurfacePass(
            lake.gpu, world, gbuffer, self._reflection.record, lake.ripple_map, lake.is_backdrop
        )
        self._mirrors = not world.atmosphere.map_look

    def encode(self, commands: Commands, now: Moment) -> None:
        assert now.scene.water
        lake, field, view, level_m = self._lake, self._lake.field, now.view, now.scene.water.level
        x, y, z = view.eye
        surface_z = field.drawn_z(x, y, level_m)
        height = math.copysign(max(abs(z - surface_z), 1e-3), z - surface_z)
        corner = corner_of(view)
        bed = lake.shelf.bed(now.scene.water)
        # From above the summits, a sea's waves leave nothing of the land's reflection.
        peak_m = max(field.store.range[1] - level_m, 0) * field.exaggeration + 20
        mirroring = self._mirrors * (min(max(2 - 2 * height / peak_m, 0), 1) if bed.sea else 1)
        uniform = _WATER.pack(
            ripples=[_placing(view, *pattern) for pattern in _PATTERNS],
            eye_slopes=field.level_slopes(x, y),
            reflection_origin=corner,
            eye_height_m=min(max(height, -1e15), 1e15),
            level_m=min(max(level_m, -1e15), 1e15),
            label=self._label,
            mirroring=mirroring,
            unknown_m=lake.shelf.unknown_m * field.exaggeration,
            shelf_step=1 << lake.shelf.level,
            margin_per_m=30 / min(field.extent_m),
        )
        lake.gpu.write(lake.uniform, uniform)
        if height < 0:
            ground_z = now.scene.terrain.height_at(x, y)
            if ground_z < surface_z or (bed.sea and math.isnan(ground_z)):
                self._surface.encode(commands, bed, (0, 0, *view.size), True, now.keeps_gbuffer)
            return
        bounds = _EVERYWHERE if bed.sea else lake.shoreline.bounds(view, level_m)
        if bounds and min((scissor := _scissor(bounds, view.size))[2:]):
            if mirroring:
                small = _scissor(bounds, self._reflection.size, REFLECTION_SCALE, corner)
                self._reflection.encode(commands, now, field, surface_z - height, small)
            self._surface.encode(
                commands, bed._replace(mirrors=mirroring > 0), scissor, False, now.keeps_gbuffer
            )


def _scissor(
    bounds: Bounds, size: tuple[int, int], scale: int = 1, corner: Sequence[float] = (0, 0)
) -> tuple[int, ...]:
    """The x, y, width and height of `bounds` in a target, with the texels to spare that filtering reads."""
    left, top, right, bottom = (
        int(min(max(at / scale + corner[side % 2] + (-4 if side < 2 else 5), 0), size[side % 2]))
        for side, at in enumerate(bounds)
    )
    return left, top, right - left, bottom - top


def _placing(view: View, repeat_m: float, turn: float, speed: float) -> tuple[float, float, float, float]:
    """In float64, so that ripples stay smooth far from the origin and late in a film."""
    (x, y, _), angle = view.eye, math.radians(turn)
    cos, sin = math.cos(angle) / repeat_m, math.sin(angle) / repeat_m
    return (x * cos + y * sin) % 1, (y * cos - x * sin + speed * view.time_s / repeat_m) % 1, cos, sin
