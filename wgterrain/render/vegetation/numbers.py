"""The numbers of plants in the array `instance`. Props have 1 to their count, in the scene's order.

A plant's number is its lattice's first, plus the bits of its cell's row and column. Where a scene has more
cells than 32 bits can count, the densest kinds drop their highest bits, and so repeat kilometres apart.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wgterrain.render.vegetation.lattices import LATTICES, cell_sides_m


def number_lattices(
    per_m2: Sequence[float], extent_m: tuple[float, float], props: int
) -> list[NDArray[np.int64]]:
    """For each kind, a row for each lattice: its first number, and the bits of a column and of a row."""

    def counts(bits: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.asarray(1 << np.minimum(bits.sum(-1), 40))

    sides_m = np.array([cell_sides_m(max(density, 1e-12)) for density in per_m2]).reshape(-1, LATTICES, 1)
    bits = np.ceil(np.log2(np.array(extent_m) // sides_m + 1)).astype(np.int64)
    while props + counts(bits).sum() >= 2**32:
        largest = bits[np.unravel_index(bits.sum(-1).argmax(), bits.shape[:2])]
        largest[largest.argmax()] -= 1
    firsts = props + 1 + counts(bits).cumsum().reshape(-1, LATTICES) - counts(bits)
    return list(np.dstack([firsts, bits]))
