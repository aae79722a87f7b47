"""A mesh as the renderer takes it, whether it was read from a file or generated."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Part:
    """Triangles that share one material, in metres with z up, wound anticlockwise from the front."""

    positions: NDArray[np.float32]
    """(n, 3)."""
    normals: NDArray[np.float32]
    """(n, 3), of unit length."""
    uvs: NDArray[np.float32]
    """(n, 2), with v = 0 at the top of the texture, which repeats."""
    colors: NDArray[np.float32]
    """(n, 4), linear, multiplied with the texture."""
    faces: NDArray[np.uint32]
    """(m, 3)."""
    texture: NDArray[np.uint8] | None
    """(h, w, 4), sRGB with straight alpha."""
    cutoff: float
    """Alpha below this is cut away; 0 for an opaque part."""


@dataclass(frozen=True, eq=False)
class Model:
    """A plant or a prop: one part for each of its materials."""

    parts: tuple[Part, ...]
