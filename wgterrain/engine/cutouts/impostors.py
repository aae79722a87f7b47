"""Pictures of a mesh from all round, one of which stands for it far away.

They are taken of the mesh squeezed into a cylinder of radius 1 and height 2, so any shape fills its cells.
"""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from wgterrain.engine.cutouts.models import COLOR_FORMAT, VERTEX_LAYOUT, samplers, upload_levels
from wgterrain.formats.images.srgb import to_linear
from wgterrain.gpu import textures
from wgterrain.gpu.context import DEPTH_FORMAT, Context
from wgterrain.gpu.structs import Struct
from wgterrain.render.vegetation.cutout_mips import cutout_mips

if TYPE_CHECKING:
    from wgterrain.engine.cutouts.models import GpuModel

# These follow wgsl/cutouts/views.wgsl.
_TURNS, _ROWS, _ROW_RADIANS = 8, 3, 0.6
_VIEWS = Struct("Views", windows="array<vec4f, 3>", radius_m="f32", half_height_m="f32")

ROWS_PX = 128  # of one picture
_LEVELS = 6  # down to pictures of four rows
_MARGIN = 1.04


class Impostor:
    """`color` is the mesh's mean, in linear light; the areas are those of its outline, at its own size."""

    def __init__(self, gpu: Context, model: "GpuModel") -> None:
        shape = model.shape
        radius, half_height = max(shape.radius_m, 1e-6), shape.z_range_m[1] / 2
        windows = _windows(np.maximum(shape.points, (-np.inf, -np.inf, 0)) / (radius, radius, half_height))
        views = gpu.uniform(_VIEWS.pack(windows=windows, radius_m=radius, half_height_m=half_height))
        cell = 32 * min(max(round(4 * radius / half_height), 2), 4), ROWS_PX
        colors, forms = _photograph(gpu.having(views=views, **samplers(gpu)), model, cell)

        covered = colors[..., 3] > 0
        shares = covered.reshape(_ROWS, -1).mean(1) * 2 * windows[:, 0] * (windows[:, 2] - windows[:, 1])
        self.side_m2, self.top_m2 = float(shares[0] * radius * half_height), float(shares[-1] * radius**2)
        self.color = to_linear(colors[covered, :3]).sum(0) / max(covered.sum(), 1)
        self.resources = {
            "views": views,
            "impostor_colors": upload_levels(gpu, cutout_mips(colors, 0.5)[:_LEVELS], COLOR_FORMAT),
            "impostor_forms": upload_levels(gpu, _form_levels(forms, covered), "rgba8unorm"),
        }


def _windows(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each row of views, the half-width, bottom and top of what they see, from the cylinder's centre."""
    out, up = np.hypot(points[:, 0], points[:, 1]), points[:, 2] - 1
    windows = np.zeros((_ROWS, 4))
    for row, window in enumerate(windows):
        sine, cosine = math.sin(row * _ROW_RADIANS), math.cos(row * _ROW_RADIANS)
        window[:3] = 1, (up * cosine - out * sine).min(), (up * cosine + out * sine).max()
    return windows * _MARGIN


def _photograph(gpu: Context, model: "GpuModel", cell: tuple[int, int]) -> list[NDArray[np.uint8]]:
    """The atlas of colours, and that of normals and depths."""
    size = _TURNS * cell[0], _ROWS * cell[1]
    targets = [textures.create(gpu, size, format, textures.TARGET) for format in (COLOR_FORMAT, "rgba8unorm")]
    encoder = gpu.device.create_command_encoder()
    drawing = encoder.begin_render_pass(
        color_attachments=[textures.attach(target.create_view(), clear=True) for target in targets],
        depth_stencil_attachment={
            "view": textures.create(gpu, size, DEPTH_FORMAT, "RENDER_ATTACHMENT").create_view(),
            "depth_load_op": "clear",
            "depth_store_op": "store",
            "depth_clear_value": 0.0,
        },
    )
    for part in model.parts:
        program = gpu.having(**part.resources).render(
            "cutouts/photograph",
            [target.format for target in targets],
            vertex="corner",
            depth="greater",
            write_depth=True,
            buffers=[VERTEX_LAYOUT],
        )
        part.bind(program.use(drawing))
        drawing.draw_indexed(part.index_count, _TURNS * _ROWS)
    drawing.end()
    readbacks = [textures.Readback(gpu, target) for target in targets]
    for readback in readbacks:
        readback.encode(encoder)
    gpu.device.queue.submit([encoder.finish()])
    pictures = []
    for readback in readbacks:
        with readback.mapped() as texels:
            pictures.append(texels.copy())
    return pictures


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
