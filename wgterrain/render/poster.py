"""Cuts a large or supersampled picture into tiles, and puts them together."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from wgterrain.formats.images.srgb import to_linear, to_srgb
from wgterrain.render.arrays import Arrays
from wgterrain.render.post.antialias import REACH_PX

WHOLE_SIDE = 4096  # a picture with a longer side is drawn in tiles
TILE_SIDE = 2048


@dataclass(frozen=True)
class Tile:
    origin: tuple[int, int]  # of what is drawn, in the magnified picture
    size: tuple[int, int]
    kept: tuple[slice, slice]  # columns and rows of the final picture
    factor: int

    def paste(self, drawn: Arrays, whole: Arrays, size: tuple[int, int]) -> None:
        """Adds the arrays that `whole` lacks. Supersampling averages in linear light."""
        factor = self.factor
        columns, rows = (
            slice(kept.start * factor - first, kept.stop * factor - first)
            for kept, first in zip(self.kept, self.origin, strict=True)
        )
        for name, array in drawn.items():
            part = array[rows, columns]
            if factor > 1 and name == "clear":
                subpixels = (part[y::factor, x::factor] for y, x in np.ndindex(factor, factor))
                part = sum(subpixels, np.zeros(1, np.uint16)) // factor**2
            elif factor > 1:
                subpixels = (part[y::factor, x::factor] for y, x in np.ndindex(factor, factor))
                part = to_srgb(sum(map(to_linear, subpixels), np.zeros((), np.float32)) / factor**2)
            if name not in whole:
                whole[name] = np.empty((size[1], size[0], *array.shape[2:]), array.dtype)
            whole[name][self.kept[::-1]] = part


def whole_side(max_side: int) -> int:
    return min(WHOLE_SIDE, max_side)


def tiles(size: tuple[int, int], factor: int, max_side: int) -> list[Tile]:
    """All of one size, and overlapping by as much as antialiasing reaches.

    Each starts on an even pixel, so that shaders' derivatives pair the same pixels as in the whole picture.
    """
    is_whole = max(size) * factor <= whole_side(max_side)
    spans = []
    for side in size:
        count = 1 if is_whole else -(-side // ((min(TILE_SIDE, max_side) - 2 * REACH_PX - 2) // factor))
        step = -(-side // count)
        drawn = min(step * factor + 2 * REACH_PX + 1, side * factor)
        drawn += (side * factor - drawn) % 2
        spans.append(
            [
                (
                    min(max(first * factor - REACH_PX, 0), side * factor - drawn) // 2 * 2,
                    drawn,
                    slice(first, min(first + step, side)),
                )
                for first in range(0, side, step)
            ]
        )
    return [Tile((x[0], y[0]), (x[1], y[1]), (x[2], y[2]), factor) for y, x in product(*spans[::-1])]
