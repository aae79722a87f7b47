"""A shape's buffers and textures."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import wgpu
from numpy.typing import NDArray

from wgterrain.formats.images.srgb import to_linear
from wgterrain.formats.meshes.model import Part
from wgterrain.gpu import textures
from wgterrain.gpu.device import Buffer, Gpu, Texture
from wgterrain.gpu.structs import Struct
from wgterrain.render.vegetation.cutout_mips import cutout_mips
from wgterrain.render.vegetation.outlines import trapezium, triangle
from wgterrain.render.vegetation.shapes import Shape

_FINISH = Struct(
    "Finish",
    outline="vec4f",  # of a card's solid texels: the left and right u at the bottom, and at the top
    triangle="vec4f",  # round them too; see outlines.py
    outline_top="f32",
    cutoff="f32",
    back_sign="f32",
)
_WHITE = np.full((1, 1, 4), 255, np.uint8)

COLOR_FORMAT = "rgba8unorm-srgb"
NEAREST_WINS: dict[str, Any] = {"vertex": "corner", "depth": "greater", "write_depth": True}
VERTEX_LAYOUT: dict[str, Any] = {
    "array_stride": 48,
    "attributes": [
        {"format": f"float32x{count}", "offset": offset, "shader_location": location}
        for location, (count, offset) in enumerate([(3, 0), (3, 12), (2, 24), (4, 32)])
    ],
}


class Finish(NamedTuple):
    """What the surface of a part is drawn with."""

    finish: Buffer
    cutout_image: Texture
    cutout_wrapping: wgpu.GPUSampler
    cutout_clamping: wgpu.GPUSampler
    cutout_nearest: wgpu.GPUSampler  # for shadows, which are filtered when they are read


def samplers(gpu: Gpu, wrap: tuple[str, str]) -> tuple[wgpu.GPUSampler, wgpu.GPUSampler, wgpu.GPUSampler]:
    """Software takes twice as long to blend two levels, and in foliage that hardly shows."""
    levels = "nearest" if gpu.capabilities.software else "linear"
    return (
        gpu.sampler(*wrap, mipmap_filter=levels),
        gpu.sampler("clamp-to-edge", mipmap_filter=levels),
        gpu.sampler(*wrap, mag_filter="nearest", min_filter="nearest", mipmap_filter="nearest"),
    )


def upload_roots(gpu: Gpu, levels: Sequence[NDArray[np.uint8]]) -> wgpu.GPUTexture:
    """Of sRGB levels. See `pack_root_color` in wgsl/lib/surface.wgsl."""
    roots = np.round(255 * np.sqrt(to_linear(np.arange(256, dtype=np.uint8)))).astype(np.uint8)
    return upload_levels(gpu, [np.dstack([roots[one[..., :3]], one[..., 3]]) for one in levels], "rgba8unorm")


def upload_levels(gpu: Gpu, levels: Sequence[NDArray[np.uint8]], format: str) -> wgpu.GPUTexture:
    texture = textures.create(gpu, levels[0].shape[1::-1], format, levels=len(levels))
    for level, texels in enumerate(levels):
        textures.write(gpu, texture, texels, level=level)
    return texture


class GpuPart(NamedTuple):
    vertices: Buffer
    indices: Buffer
    finish: Finish
    is_masked: bool

    @property
    def index_count(self) -> int:
        return int(self.indices.size) // 4


class GpuModel:
    def __init__(self, gpu: Gpu, shape: Shape) -> None:
        self.shape, self._gpu = shape, gpu
        self.parts = [self._upload(part) for part in shape.parts]

    def _upload(self, part: Part) -> GpuPart:
        gpu = self._gpu
        # The vertices' alpha scales the texture's, and so moves the cut-off whose area the mipmaps keep.
        cutoff = min(part.cutoff / max(float(part.colors[:, 3].max()), 1e-6), 1.0)
        levels = [_WHITE] if part.texture is None else cutout_mips(part.texture, cutoff)
        solid = levels[0][..., 3] >= 128
        outline = trapezium(solid) | {"triangle": triangle(solid)} if self.shape.is_card else {}
        finish = _FINISH.pack(cutoff=part.cutoff, back_sign=1 if self.shape.is_built_in else -1, **outline)
        vertices = np.hstack([part.positions, part.normals, part.uvs, part.colors], dtype=np.float32)
        image = upload_roots(gpu, levels) if self.shape.is_card else upload_levels(gpu, levels, COLOR_FORMAT)
        return GpuPart(
            gpu.buffer(vertices.tobytes(), "VERTEX"),
            gpu.buffer(part.faces.tobytes(), "INDEX"),
            Finish(gpu.uniform(finish), image, *samplers(gpu, part.wrap)),
            is_masked=part.cutoff > 0,
        )
