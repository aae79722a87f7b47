"""Pictures of a mesh from all round, one of which stands for it far away.

They are baked from the mesh squeezed into a cylinder of radius 1 and height 2, so any shape fills its cells.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
import wgpu
from numpy.typing import NDArray

from wgterrain.formats.images.srgb import to_linear
from wgterrain.gpu import textures
from wgterrain.gpu.commands import Commands, Draw, Target
from wgterrain.gpu.device import Buffer, Gpu, Texture
from wgterrain.gpu.readback import Readback
from wgterrain.gpu.structs import Struct
from wgterrain.render.vegetation.cutout_mips import cutout_mips
from wgterrain.render.vegetation.models import (
    COLOR_FORMAT,
    NEAREST_WINS,
    VERTEX_LAYOUT,
    GpuModel,
    samplers,
    upload_levels,
    upload_roots,
)
from wgterrain.render.vegetation.outlines import triangle

# These follow wgsl/vegetation/views.wgsl.
_TURNS, _ROWS, _ROW_RADIANS = 8, 3, 0.6
_VIEWS = Struct(
    "Views", windows="array<vec4f, 3>", triangles="array<vec4f, 3>", radius_m="f32", half_height_m="f32"
)

ROWS_PX = 128  # of one picture
_LEVELS = 6  # down to pictures of four rows
_OUTLINE_LEVEL = 2  # about that of the largest that are drawn as one triangle
_MARGIN = 1.04


class _Views(NamedTuple):
    views: Buffer


class Baked(NamedTuple):
    views: Buffer
    impostor_colors: Texture
    impostor_forms: Texture
    cutout_clamping: wgpu.GPUSampler
    cutout_nearest: wgpu.GPUSampler


class Impostor:
    """`color` is the mesh's mean, in linear light; the areas are those of its outline, at its own size."""

    def __init__(self, gpu: Gpu, model: GpuModel) -> None:
        shape = model.shape
        radius, half_height = max(shape.radius_m, 1e-6), shape.z_range_m[1] / 2
        windows = _windows(np.maximum(shape.points, (-np.inf, -np.inf, 0)) / (radius, radius, half_height))
        pack = partial(_VIEWS.pack, windows=windows, radius_m=radius, half_height_m=half_height)
        views = gpu.uniform(pack())
        cell = 32 * min(max(round(4 * radius / half_height), 2), 4), ROWS_PX
        colors, forms = _bake(gpu, _Views(views), model, cell)

        covered = colors[..., 3] > 0
        shares = covered.reshape(_ROWS, -1).mean(1) * 2 * windows[:, 0] * (windows[:, 2] - windows[:, 1])
        self.side_m2, self.top_m2 = float(shares[0] * radius * half_height), float(shares[-1] * radius**2)
        self.color = to_linear(colors[covered, :3]).sum(0) / max(covered.sum(), 1)
        levels = cutout_mips(colors, 0.5)[:_LEVELS]
        solid = _solid_in_any_turn(levels[_OUTLINE_LEVEL])
        gpu.write(views, pack(triangles=[triangle(row) for row in solid]))
        self.baked = Baked(
            views,
            upload_roots(gpu, levels),
            upload_levels(gpu, _form_levels(forms, covered), "rgba8unorm"),
            *samplers(gpu, ("repeat", "repeat"))[1:],
        )


def _windows(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each row of views, the half-width, bottom and top of what they see, from the cylinder's centre."""
    out, up = np.hypot(points[:, 0], points[:, 1]), points[:, 2] - 1
    windows = np.zeros((_ROWS, 4))
    for row, window in enumerate(windows):
        sine, cosine = math.sin(row * _ROW_RADIANS), math.cos(row * _ROW_RADIANS)
        window[:3] = 1, (up * cosine - out * sine).min(), (up * cosine + out * sine).max()
    return windows * _MARGIN


def _solid_in_any_turn(colors: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """For each row of views."""
    return np.asarray((colors[..., 3] >= 128).reshape(_ROWS, len(colors) // _ROWS, _TURNS, -1).any(2))


def _bake(gpu: Gpu, views: _Views, model: GpuModel, cell: tuple[int, int]) -> list[NDArray[np.uint8]]:
    """The atlas of colours, and that of normals and depths."""
    size = _TURNS * cell[0], _ROWS * cell[1]
    atlases = [textures.create(gpu, size, format, textures.TARGET) for format in (COLOR_FORMAT, "rgba8unorm")]
    target = Target(*atlases, z=textures.z_buffer(gpu, size), clear=True, clear_z=True)
    draws, readback = [], Readback(gpu, *atlases)
    for part in model.parts:
        program = gpu.render(
            "vegetation/bake_impostor",
            views,
            part.finish,
            target=target,
            buffers=[VERTEX_LAYOUT],
            **NEAREST_WINS,
        )
        draws.append(
            Draw(program, part.index_count, _TURNS * _ROWS, vertices=part.vertices, indices=part.indices)
        )
    with Commands(gpu.device) as commands:
        commands.render(target, draws)
        readback.encode(commands)
    with readback.mapped() as pictures:
        return [texels.copy() for texels in pictures]


def _form_levels(forms: NDArray[np.uint8], covered: NDArray[np.bool_]) -> list[NDArray[np.uint8]]:
    """Means over the covered texels alone. The others take the next level's value."""
    sums = [np.dstack([forms, np.ones_like(covered)]) * covered[..., None].astype(np.float32)]
    for _ in range(_LEVELS - 1):
        rows = sums[-1][::2] + sums[-1][1::2]
        sums.append(rows[:, ::2] + rows[:, 1::2])
    levels = []
    around = np.array([128, 128, 255, 128], np.float32)
    for level in reversed(sums):
        means = (level[..., :4] + 1e-3 * around) / (level[..., 4:] + 1e-3)
        levels.append((means + 0.5).astype(np.uint8))
        around = means.repeat(2, 0).repeat(2, 1)
    return levels[::-1]
