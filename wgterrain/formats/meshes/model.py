"""A mesh as the renderer takes it, whether it was read from a file or generated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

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
    """(n, 2), with v = 0 at the top of the texture."""
    colors: NDArray[np.float32]
    """(n, 4), linear, multiplied with the texture."""
    faces: NDArray[np.uint32]
    """(m, 3)."""
    texture: NDArray[np.uint8] | None
    """(h, w, 4), sRGB with straight alpha."""
    cutoff: float
    """Alpha below this is cut away; 0 for an opaque part."""
    wrap: tuple[str, str] = ("repeat", "repeat")
    """How the texture goes on beyond 0 and 1, in u and in v: "repeat", "clamp-to-edge" or "mirror-repeat"."""


@dataclass(frozen=True, eq=False)
class Model:
    """A plant or a prop: one part for each of its materials."""

    parts: tuple[Part, ...]


def joined(parts: Sequence[Part]) -> Part:
    """All the parts' triangles, with the first one's material."""
    starts = accumulate((len(part.positions) for part in parts), initial=0)
    return replace(
        parts[0],
        positions=np.concatenate([part.positions for part in parts]),
        normals=np.concatenate([part.normals for part in parts]),
        uvs=np.concatenate([part.uvs for part in parts]),
        colors=np.concatenate([part.colors for part in parts]),
        faces=np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=False)]),
    )


def with_alpha(texture: NDArray[np.uint8] | None, alpha: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A texture, or plain white, with an `(h, w)` map as its alpha, at the finer of their resolutions."""
    from PIL import Image

    color = np.full((1, 1, 3), 255, np.uint8) if texture is None else texture[..., :3]
    size = max(color.shape[1], alpha.shape[1]), max(color.shape[0], alpha.shape[0])
    images = (Image.fromarray(plane).resize(size, Image.Resampling.BILINEAR) for plane in (color, alpha))
    return np.dstack([np.asarray(image) for image in images])
