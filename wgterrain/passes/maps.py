"""Builds a sheet's slope map and lightmap: the sun's shadows, and how much sky each place sees."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import wgpu

from wgterrain.gpu import textures
from wgterrain.gpu.context import Context, Program
from wgterrain.gpu.structs import Struct
from wgterrain.heightfield.store import Rect
from wgterrain.scene.scene import Sun

_SWEEP = Struct("Sweep", drop_m="vec2f", rows_per_column="f32", swapped="u32", step="i32", first_line="i32")
_PLACING = Struct("Placing", to_sheet="vec2i")

RELIEF_REACH = 31  # texels of the relief map
_SUN_RADIUS_DEG = 0.6  # twice the true one, for the light that haze scatters round it
_BAND_COLUMNS = 96


@dataclass(frozen=True)
class Sweep:
    """The lines along which shadows are carried: see wgsl/lib/sweep.wgsl."""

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


def _fill(
    encoder: wgpu.GPUCommandEncoder,
    program: Program,
    targets: Sequence[wgpu.GPUTexture],
    level: int,
    rects: Sequence[Rect],
) -> None:
    width, height = targets[0].width >> level, targets[0].height >> level
    work = encoder.begin_render_pass(
        color_attachments=[textures.attach(textures.level_view(target, level)) for target in targets]
    )
    program.use(work)
    for rect in rects:
        x0, y0 = max(rect.x0 >> level, 0), max(rect.y0 >> level, 0)
        x1, y1 = min(-(-rect.x1 >> level), width), min(-(-rect.y1 >> level), height)
        if x1 > x0 and y1 > y0:
            work.set_scissor_rect(x0, y0, x1 - x0, y1 - y0)
            work.draw(3)
    work.end()


def encode_relief(gpu: Context, encoder: wgpu.GPUCommandEncoder, texels: Rect) -> None:
    """Rebuilds those texels of `relief_map`, which has one for each sample of the sheet."""
    target = gpu.resources["relief_map"]
    program = gpu.variant(RELIEF_REACH=RELIEF_REACH).render("relief", [target.format])
    _fill(encoder, program, [target], 0, [texels])


def encode_shadows(gpu: Context, encoder: wgpu.GPUCommandEncoder, sweep: Sweep, changed: Rect) -> None:
    """Sweeps the lines that cross `changed` into `swept`."""
    lines = sweep.lines(changed)
    work = encoder.begin_compute_pass()
    gpu.having(sweep=gpu.uniform(sweep.pack(lines.start))).compute("shadows").use(work)
    work.dispatch_workgroups(-(-len(lines) // 64))
    work.end()


def encode_maps(
    gpu: Context,
    encoder: wgpu.GPUCommandEncoder,
    sweep: Sweep,
    targets: Sequence[wgpu.GPUTexture],
    rects: Sequence[Rect],
    to_sheet: tuple[int, int] = (0, 0),
) -> None:
    """Rebuilds `rects` of the slope map and lightmap, in every level. A texel plus `to_sheet` is a cell."""
    formats = [target.format for target in targets]
    gpu = gpu.having(sweep=gpu.uniform(sweep.pack()), placing=gpu.uniform(_PLACING.pack(to_sheet=to_sheet)))
    _fill(encoder, gpu.render("maps", formats), targets, 0, rects)
    for level in range(1, targets[0].mip_level_count):
        slopes, light = (textures.level_view(target, level - 1) for target in targets)
        halve = gpu.having(finer_slopes=slopes, finer_light=light).render("maps", formats, fragment="halve")
        _fill(encoder, halve, targets, level, rects)
