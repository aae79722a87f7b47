"""The sun's shadow maps near the camera, side by side in one texture. Only cut-outs are drawn into them.

Each covers the view out to a fixed distance. Its size follows from the lens alone and it moves by whole
texels, so shadows hold still as the camera moves and turns.
"""

import math

import numpy as np
from numpy.typing import NDArray

from wgterrain.gpu import textures
from wgterrain.gpu.commands import Target
from wgterrain.gpu.device import Gpu
from wgterrain.gpu.structs import Struct
from wgterrain.heightfield.field import Floats
from wgterrain.render.view import View

# These follow wgsl/vegetation/cast_shadows.wgsl.
REACHES_M = (16.0, 48.0, 144.0, 432.0, 1296.0)
_CASCADES = Struct(
    "Cascades",
    windows="array<vec4f, 5>",  # the eye's texel, across and down; texels a metre
    sun_across="vec3f",
    side_px="f32",
    sun_down="vec3f",
    count="u32",  # in use, which is 0 when the sun casts no shadows
    to_sun="vec3f",
    cells="f32",  # that the texture has room for
    woods_cast_m="f32",  # beyond this, the canopy map stands for the trees' shadows
    woods_dense_m="f32",  # and beyond this, for the trees that are thinned out
    woods_end_m="f32",
    woods_height_m="f32",
    woods_side_share="f32",  # a tree's outline from the side, over that from above
)
_TALLEST_M = 30.0  # of what takes shadows, over the ground


def count_for(reach_m: float) -> int:
    return min(sum(reach < reach_m for reach in REACHES_M) + 1, len(REACHES_M))


def side_for(gpu: Gpu, focal_px: float, cells: int, woods: bool) -> int:
    """Software pays for every texel, and in woods, where boughs lie many deep, several times over."""
    per_focal_px = (1.0 if woods else 1.3) if gpu.capabilities.software else 2.6
    steps = round(focal_px * per_focal_px / 256)
    return min(256 * max(steps, 1), 3072, gpu.capabilities.max_texture_side // cells)


class Cascades:
    def __init__(self, gpu: Gpu, side: int, cells: int) -> None:
        self._gpu, self.side, self.cells = gpu, side, cells
        self.uniform = gpu.uniform(_CASCADES.size)
        self.maps = textures.z_buffer(gpu, (side * cells, side), "TEXTURE_BINDING|RENDER_ATTACHMENT")
        self.comparing = gpu.sampler("clamp-to-edge", mipmap_filter="nearest", compare="greater-equal")
        self.target = Target(z=self.maps, clear_z=True)  # greater is nearer the sun

    def aim(
        self, view: View, to_sun: NDArray[np.float64], count: int, ground: Floats | None, **woods: float
    ) -> None:
        """`ground` is the box round what parallel rays see, which each map then covers."""
        level = math.hypot(to_sun[0], to_sun[1])
        across = np.array([to_sun[1], -to_sun[0], 0]) / level if level > 1e-9 else np.array([1.0, 0, 0])
        axes = np.array([across, np.cross(to_sun, across)])

        # The smallest ball round the part of the view's cone that is within a distance of 1.
        cosine = view.corner_cosine
        ahead, radius = (0.5 / cosine,) * 2 if cosine**2 > 0.5 else (cosine, math.sqrt(1 - cosine**2))
        reaches = np.array(REACHES_M)[:, None]
        radii_m, middles = radius * reaches, view.axes[2] * ahead * reaches
        if ground is not None:
            radius_m = (abs(axes) @ (ground[1] - ground[0])).max() / 2 + _TALLEST_M
            radii_m, middles = (
                np.full_like(reaches, 2 ** (math.ceil(4 * math.log2(radius_m)) / 4)),
                ground.mean(0),
            )
        per_m = (self.side - 8) / (2 * radii_m)
        eye = axes @ view.eye * per_m
        corner = np.floor(eye + middles @ axes.T * per_m - self.side / 2)
        contents = _CASCADES.pack(
            windows=np.hstack([eye - corner, per_m, reaches]),
            sun_across=axes[0],
            sun_down=axes[1],
            to_sun=to_sun,
            side_px=self.side,
            count=count,
            cells=self.cells,
            **woods,
        )
        self._gpu.write(self.uniform, contents)
