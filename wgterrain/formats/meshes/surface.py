"""What every mesh format is read into, before it is checked and joined into a model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Finish:
    """A material. Surfaces with the same one become one part."""

    texture: NDArray[np.uint8] | None = None
    factor: tuple[float, ...] = (1, 1, 1, 1)  # linear RGBA
    alpha_mode: str = "OPAQUE"  # glTF's "MASK" or "BLEND", or "GUESS" where the source states none
    cutoff: float = 0.5
    wrap: tuple[str, str] = ("repeat", "repeat")


@dataclass(frozen=True, eq=False)
class Surface:
    """Triangles as their source gives them."""

    positions: NDArray[Any]
    faces: NDArray[Any]
    normals: NDArray[Any] | None
    uvs: NDArray[Any] | None  # v = 0 is the top of the texture
    colors: NDArray[Any] | None  # linear RGBA
    finish: Finish
    transform: NDArray[Any]  # 4 x 4, into the scene
