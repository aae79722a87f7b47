"""A rectangle of heights at one level, from which bounds or maps are built: wgsl/terrain/region.wgsl."""

from typing import NamedTuple

import numpy as np

from wgterrain.gpu.device import Buffer, Texture
from wgterrain.gpu.structs import Struct
from wgterrain.heightfield.store import Heights
from wgterrain.render.bindings import Grid

REGION = Struct("Region", origin="vec2i", size="vec2i", level="u32")
VOID = np.float32(-1e30)  # as in wgsl/terrain/diamond.wgsl


class Region(NamedTuple):
    placing: Grid
    region: Buffer
    region_heights: Texture
    region_bounds: Texture | None = None


def as_texels(heights: Heights) -> Heights:
    """Marks the voids, in place."""
    return np.fmax(heights, VOID, out=heights)
