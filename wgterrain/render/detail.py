"""How closely the mesh follows the ground, and the ranks in which the shaders say it."""

import math
from dataclasses import dataclass

import numpy as np

_TOP_RANK = 0xFFF0  # as in wgsl/terrain/priority.wgsl


@dataclass(frozen=True)
class Detail:
    pixel_error: float = 1.0
    max_error: float | None = None  # metres
    budget: int | None = None  # triangles

    @property
    def per_max_error(self) -> float:
        return 0.0 if self.max_error is None else 1 / max(self.max_error, 1e-9)

    @property
    def morphed_rank(self) -> int:
        """At which a morph is complete. Morphing early costs triangles, so a small step gets a short one."""
        return round(64 * min(max(self.pixel_error, 1), 4))

    @property
    def morph_ratio(self) -> float:
        """A diamond starts to split when its error is the error allowed, over this."""
        return 1 + self.morphed_rank / 1024

    def ratio_of(self, rank: int) -> float:
        """The largest error, over the error allowed, of a diamond of that rank."""
        if rank >= _TOP_RANK:
            return math.inf
        return (
            float(np.uint32(0x3F800000 + (rank << 13)).view(np.float32)) / self.morph_ratio if rank else 0.0
        )
