"""The sizes of an atlas of pages."""

import math
from itertools import product


def atlas_side(slots: int, slot_side: int) -> int:
    """A sum of two powers of two. Dividing by one and multiplying again is exact in floating point
    (Goldberg 1991, theorem 7), so a page filters to the same bits in whichever slot it lies.
    """
    texels = slots * slot_side
    power = 1 << (texels.bit_length() - 1)
    return texels if texels == power else power + (1 << (texels - power - 1).bit_length())


def slot_grid(count: int, slot_side: int, max_side: int) -> tuple[int, int]:
    """The columns and rows that hold the most slots in an atlas no larger than `count` of them."""
    fitting = [n for n in range(1, 2 * math.isqrt(count) + 2) if atlas_side(n, slot_side) <= max_side]
    sides = {atlas_side(n, slot_side): n for n in fitting}
    grids = [(sides[x], sides[y]) for x, y in product(sides, sides) if x * y <= count * slot_side**2]
    return max(grids, key=math.prod, default=(1, 1))
