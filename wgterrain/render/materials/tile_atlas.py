"""Packs tiles into one texture that holds a full mip chain for each; wgsl/materials/tiles.wgsl reads it."""

import math

import numpy as np
from numpy.typing import NDArray

from wgterrain.formats.images.srgb import to_linear, to_srgb
from wgterrain.render.materials.assets.covering import Pixels


def _halved(light: NDArray[np.float32], axis: int) -> NDArray[np.float32]:
    """By area, so that an odd side loses nothing."""
    count = light.shape[axis]
    edges = np.linspace(0, count, max(count // 2, 1) + 1)
    shares = np.diff(np.clip(edges[:, None] - np.arange(count), 0, 1), axis=0) / edges[1]
    halved: NDArray[np.float32] = np.moveaxis(
        np.tensordot(shares.astype(np.float32), light, (1, axis)), 0, axis
    )
    return halved


def pack_tiles(tiles: Pixels) -> tuple[Pixels, tuple[int, int], int]:
    """The atlas as RGBA, its columns and rows of tiles, and the number of levels."""
    count, height, width, _ = tiles.shape
    columns = min(max(round(math.sqrt(count * height / (1.5 * width))), 1), count)
    rows = -(-count // columns)
    levels = max(height, width).bit_length()
    beside = sum(max(height >> level, 1) for level in range(1, levels))
    atlas = np.zeros((rows * max(height, beside), columns * (width + max(width // 2, 1)), 4), np.uint8)

    def place(level_tiles: Pixels, left: int, top: int) -> None:
        _, tall, wide, _ = level_tiles.shape
        grid = np.pad(level_tiles, ((0, rows * columns - count), (0, 0), (0, 0), (0, 0)))
        grid = (
            grid.reshape(rows, columns, tall, wide, 3).swapaxes(1, 2).reshape(rows * tall, columns * wide, 3)
        )
        atlas[top : top + rows * tall, left : left + columns * wide, :3] = grid

    place(tiles, 0, 0)
    light, top = to_linear(tiles), 0
    for _ in range(1, levels):
        light = _halved(_halved(light, 1), 2)
        place(to_srgb(light), columns * width, top)
        top += rows * light.shape[1]
    return atlas, (columns, rows), levels
