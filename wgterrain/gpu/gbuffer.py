"""The targets of one frame. wgsl/lib/surface.wgsl gives the packing."""

from typing import Any

import wgpu

from wgterrain.gpu import textures
from wgterrain.gpu.context import DEPTH_FORMAT, Context

SCENE_FORMAT = "rgba8unorm"  # sRGB values; alpha holds the visible share of the sun
SURFACE_FORMAT = "rg32uint"  # normal, label, sun and sky
VIEW_DEPTH_FORMAT = (
    "r32uint"  # metres along the view axis as float bits, which with the pixel is the position
)


class GBuffer:
    """`resources` has the targets' views: g_color, g_surface, g_depth, lit and smoothed."""

    def __init__(self, gpu: Context, size: tuple[int, int], color_format: str) -> None:
        self.size = size
        formats = {
            "g_color": color_format,  # alpha holds the specular strength
            "g_surface": SURFACE_FORMAT,
            "g_depth": VIEW_DEPTH_FORMAT,
            "lit": SCENE_FORMAT,
            "smoothed": SCENE_FORMAT,
        }
        self.textures = {
            key: textures.create(gpu, size, kind, textures.TARGET) for key, kind in formats.items()
        }
        self.resources = {key: texture.create_view() for key, texture in self.textures.items()}
        self._z = textures.create(gpu, size, DEPTH_FORMAT, "RENDER_ATTACHMENT").create_view()

    def formats(self, *names: str) -> list[str]:
        return [self.textures[name].format for name in names]

    def begin(
        self, encoder: wgpu.GPUCommandEncoder, *names: str, clear: bool = False, clear_z: bool = False
    ) -> wgpu.GPURenderPassEncoder:
        """A render pass on those targets and the z-buffer, in which 0 is the sky and greater is nearer."""
        z: dict[str, Any] = {
            "view": self._z,
            "depth_load_op": "clear" if clear_z else "load",
            "depth_store_op": "store",
            "depth_clear_value": 0.0,
        }
        return encoder.begin_render_pass(
            color_attachments=[textures.attach(self.resources[name], clear) for name in names],
            depth_stencil_attachment=z,
        )
