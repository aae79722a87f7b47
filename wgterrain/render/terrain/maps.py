"""Builds a region's slope map and lightmap: the sun's shadows, and how much sky each place sees."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import wgpu

from wgterrain.gpu import textures
from wgterrain.gpu.commands import Commands, Dispatch, Draw, Program, Target
from wgterrain.gpu.device import Buffer, Gpu, Record, Texture
from wgterrain.gpu.jobs import Jobs
from wgterrain.gpu.mipmaps import scissor_of
from wgterrain.gpu.structs import Struct
from wgterrain.heightfield.store import Rect
from wgterrain.render.bindings import Ground, Holes
from wgterrain.render.terrain.region import Region
from wgterrain.scene.scene import Sun

_SWEEP = Struct("Sweep", drop_m="vec2f", rows_per_column="f32", swapped="u32", step="i32", first_line="i32")
_PLACING = Struct("Placing", to_region="vec2i")

RELIEF_REACH = 31  # texels of the relief map
_SUN_RADIUS_DEG = 0.6  # twice the true one, for the light that haze scatters round it
_BAND_COLUMNS = 96


@dataclass(frozen=True)
class Sweep:
    """The lines along which shadows are carried: see wgsl/terrain/sweep.wgsl."""

    swapped: bool
    step: int  # +1 or -1, away from the sun
    rows_per_column: float
    drop_m: tuple[float, float]  # of the rays from the bottom and the top of the sun, in one step

    @classmethod
    def of(cls, sun: Sun, cell_m: Sequence[float]) -> "Sweep":
        azimuth = math.radians(sun.azimuth)
        away = -math.sin(azimuth) / cell_m[0], -math.cos(azimuth) / cell_m[1]
        swapped = abs(away[1]) > abs(away[0])
        columns, rows = away[::-1] if swapped else away
        elevation = min(max(sun.elevation, -88), 88)
        low, high = (
            math.tan(math.radians(elevation + side * _SUN_RADIUS_DEG)) / abs(columns) for side in (-1, 1)
        )
        return cls(swapped, 1 if columns > 0 else -1, rows / columns, (low, high))

    def pack(self, first_line: int = 0) -> bytes:
        return _SWEEP.pack(**vars(self), first_line=first_line)

    def _axes(self, rect: Rect) -> Rect:
        return Rect(rect.y0, rect.x0, rect.y1, rect.x1) if self.swapped else rect

    def lines(self, rect: Rect) -> range:
        """Those that read a sample of `rect`, or light a cell of it."""
        x0, y0, x1, y1 = self._axes(rect)
        drifts = x0 * self.rows_per_column, x1 * self.rows_per_column
        return range(math.floor(y0 - max(drifts)) - 2, math.ceil(y1 - min(drifts)) + 2)

    def shaded_by(self, rect: Rect, height_m: float, size: tuple[int, int]) -> list[Rect]:
        """Covers the cells whose light can depend on `rect`'s samples, if none is `height_m` over any."""
        lines, (x0, _, x1, _) = self.lines(rect), self._axes(rect)
        columns = size[self.swapped]
        reach = math.ceil(min(height_m / self.drop_m[0], columns)) + 2 if self.drop_m[0] > 0 else columns
        x0, x1 = (x0 - 1, min(x1 + reach, columns)) if self.step > 0 else (max(x0 - reach, 0), x1)
        parts = []
        for x in range(x0, x1, _BAND_COLUMNS):
            end = min(x + _BAND_COLUMNS, x1)
            drifts = x * self.rows_per_column, end * self.rows_per_column
            rows = math.floor(lines.start + min(drifts)), math.ceil(lines.stop + max(drifts))
            parts.append(self._axes(Rect(x, rows[0], end, rows[1])))
        return parts


class _Relief(NamedTuple):
    relief_reach: int


class _Sweeping(NamedTuple):
    sweep: Buffer
    swept: Texture


class _FarShadows(NamedTuple):
    far_shadows: bool
    sunward: int


class _Building(NamedTuple):
    sweeping: _Sweeping
    placing: Buffer
    relief_map: Texture
    sun_shadows: bool


class _Halving(NamedTuple):
    finer_slopes: wgpu.GPUTextureView
    finer_light: wgpu.GPUTextureView
    sun_shadows: bool = False


def encode_relief(gpu: Gpu, commands: Commands, region: Region, relief_map: Texture, texels: Rect) -> None:
    """Rebuilds those texels of a map that has one for each sample of the region."""
    target = Target(relief_map)
    program = gpu.render("terrain/relief", region, _Relief(RELIEF_REACH), target=target)
    commands.render(target, _over(program, [texels], relief_map, 0))


class MapBuilder:
    """Builds the maps of whatever heights a region holds, under one sun.

    With `sunward`, the region reaches that many texels towards the sun, and shadows are marched from beyond.
    """

    def __init__(
        self,
        gpu: Gpu,
        region: Region,
        swept: Texture,
        ground: Ground,
        holes: Holes,
        sun: Sun,
        sunward: int = 0,
    ) -> None:
        self._gpu, self._region, self._swept, self._ground, self.sun = gpu, region, swept, ground, sun
        self._casters = ground.heights, holes, _FarShadows(sunward > 0, sunward)
        self._jobs = Jobs(gpu)

    def encode_shadows(self, commands: Commands, sweep: Sweep, changed: Rect) -> None:
        """Sweeps the lines that cross `changed`."""
        if self.sun.shadows:
            lines = sweep.lines(changed)
            program = self._jobs(commands, "shadows", sweep.pack(lines.start), self._shadows)
            commands.compute([Dispatch(program, -(-len(lines) // 64))])

    def _shadows(self, sweep: Buffer) -> Program:
        return self._gpu.compute(
            "terrain/shadows", self._region, _Sweeping(sweep, self._swept), *self._casters
        )

    def encode_maps(
        self,
        commands: Commands,
        sweep: Sweep,
        maps: Sequence[Texture],
        rects: Sequence[Rect],
        to_region: tuple[int, int] = (0, 0),
    ) -> None:
        """Rebuilds `rects` of a slope map and a lightmap, in every level.

        A texel plus `to_region` is a cell.
        """
        placing, make = _PLACING.pack(to_region=to_region), partial(self._levels, sweep, maps)
        for level, (target, program) in enumerate(self._jobs(commands, (sweep, *maps), placing, make)):
            commands.render(target, _over(program, rects, maps[0], level))

    def _levels(self, sweep: Sweep, maps: Sequence[Texture], placing: Buffer) -> list[tuple[Target, Program]]:
        gpu, levels = self._gpu, []
        sweeping = _Sweeping(gpu.uniform(sweep.pack()), self._swept)
        record: Record = _Building(sweeping, placing, self._ground.relief_map, self.sun.shadows)
        for level in range(maps[0].mip_level_count):
            slopes, light = (textures.level_view(texture, level) for texture in maps)
            target, entry = Target(slopes, light), "halve" if level else "main"
            program = gpu.render("terrain/build_maps", self._region, record, target=target, fragment=entry)
            levels.append((target, program))
            record = _Halving(slopes, light)
        return levels


def _over(program: Program, rects: Sequence[Rect], texture: Texture, level: int) -> list[Draw]:
    scissors = (scissor_of(rect, texture, level) for rect in rects)
    return [Draw(program, scissor=scissor) for scissor in scissors if min(scissor[2:])]
