"""The targets of one frame. wgsl/lib/surface.wgsl gives the packing."""

from typing import NamedTuple

from wgterrain.gpu import textures
from wgterrain.gpu.device import Gpu, Texture

SCENE_FORMAT = "rgba8unorm"
RADIANCE_FORMAT = "rgba16float"
CUTOUTS = 1


class GBuffer(NamedTuple):
    """For lib/gbuffer.wgsl."""

    g_color: Texture  # alpha holds the specular strength
    g_surface: Texture  # normal, label, sun and sky
    g_depth: Texture  # metres along the view axis as float bits, which with the pixel is the position
    lit: Texture  # sRGB values; alpha holds the visible share of the sun
    z: Texture  # in which 0 is the sky, and greater is nearer

    @classmethod
    def create(
        cls, gpu: Gpu, size: tuple[int, int], color_format: str, lit_format: str = SCENE_FORMAT
    ) -> "GBuffer":
        formats = color_format, "rg32uint", "r32uint", lit_format
        color, surface, depth, lit = (textures.create(gpu, size, kind, textures.TARGET) for kind in formats)
        return cls(color, surface, depth, lit, textures.z_buffer(gpu, size))

    @property
    def size(self) -> tuple[int, int]:
        return self.lit.width, self.lit.height


class Mask(NamedTuple):
    """A z-buffer by which full-screen draws keep to their own pixels. The sky is at 0.

    With cut-outs, it is a buffer of its own: they are at `CUTOUTS` quarters, and the ground is above that.
    """

    z: Texture
    cutout_colors: Texture | None = None  # which the lighting copies to `g_color`, if that is kept

    @property
    def ground_above(self) -> int:
        """In quarters, as lib/fullscreen.wgsl takes them."""
        return CUTOUTS * bool(self.cutout_colors)
