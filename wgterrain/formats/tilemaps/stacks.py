"""Bakes a Tiled map's layers into one: each different stack of tiles becomes one opaque tile."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.images.files import decoding
from wgterrain.formats.images.picture import Pixels
from wgterrain.formats.images.srgb import to_linear, to_srgb
from wgterrain.formats.tilemaps.tiled import TiledMap, TileLayer
from wgterrain.limits import MAX_TEXTURE_SIDE, MAX_TILES


class _Piece(NamedTuple):
    """The part of a drawn tile that falls in one cell."""

    name: str
    rgba: Pixels
    opacity: float
    hides_all_below: bool


def read_stacks(path: Path) -> tuple[Pixels, NDArray[np.int16], tuple[str, ...]]:
    """The tiles, the map of their numbers, and their names."""
    with decoding(path):
        tiled = TiledMap(path)
        most = min(MAX_TILES, MAX_TEXTURE_SIDE**2 // (tiled.tile_shape[0] * tiled.tile_shape[1]))
        pieces: list[_Piece] = []
        stacks: list[tuple[int, ...]] = [()]
        index = np.zeros(tiled.shape, np.int64)
        for layer in tiled.layers():
            for sheet in _sheets(tiled, layer, pieces, most):
                pairs, places = _distinct(index * (len(pieces) + 1) + sheet + 1)
                grown: dict[tuple[int, ...], int] = {(): 0}
                renumbered = []
                for pair in pairs:
                    below, top = divmod(pair, len(pieces) + 1)
                    stack = () if top and pieces[top - 1].hides_all_below else stacks[below]
                    renumbered.append(grown.setdefault((*stack, top - 1) if top else stack, len(grown)))
                    _check_count(path, len(grown) - 1, most)
                stacks, index = list(grown), np.array(renumbered)[places]
    if len(stacks) == 1:
        raise InputError(f"{path}: has no tiles in a visible layer, so there is nothing to draw")
    return (
        np.stack([_flattened([pieces[i] for i in stack], tiled.background) for stack in stacks[1:]]),
        (index - 1).astype(np.int16),
        tuple(pieces[stack[-1]].name for stack in stacks[1:]),
    )


def _check_count(path: Path, count: int, most: int) -> None:
    if count > most:
        raise InputError(f"{path}: is over the limit of {most:,} different stacks of tiles; hide some layers")


def _distinct(values: NDArray[np.integer]) -> tuple[list[int], NDArray[np.intp]]:
    """The different values, and each cell's place among them."""
    distinct = np.unique(values)
    return distinct.tolist(), np.searchsorted(distinct, values)


def _sheets(
    tiled: TiledMap, layer: TileLayer, pieces: list[_Piece], most: int
) -> Iterator[NDArray[np.int32]]:
    """The layer as maps of indices into `pieces`, which it extends, in drawing order; -1 is nothing.

    There are several where tiles are larger than their cells, or are moved off them.
    """
    height, width = tiled.tile_shape
    cells, places = _distinct(layer.cells)
    _check_count(tiled.path, len(cells) - 1, most)
    reach: dict[tuple[int, int], NDArray[np.int32]] = {}
    for place, cell in enumerate(cells):
        if not cell or not layer.tint[3]:
            continue
        name, rgba, (down, right) = tiled.sprite(cell)
        if (layer.tint[:3] != 1).any():
            rgba = np.rint(rgba * [*layer.tint[:3], 1]).astype(np.uint8)
        row, top = divmod(layer.offset[0] + down + height - len(rgba), height)
        col, left = divmod(layer.offset[1] + right, width)
        padding = (top, -(top + rgba.shape[0]) % height), (left, -(left + rgba.shape[1]) % width), (0, 0)
        rgba = np.pad(rgba, padding)
        for j, i in itertools.product(range(rgba.shape[0] // height), range(rgba.shape[1] // width)):
            part = rgba[j * height : (j + 1) * height, i * width : (i + 1) * width]
            if part[..., 3].any() and abs(row + j) < tiled.shape[0] and abs(col + i) < tiled.shape[1]:
                reach.setdefault((row + j, col + i), np.full(len(cells), -1, np.int32))[place] = len(pieces)
                opacity = float(layer.tint[3])
                pieces.append(_Piece(name, part, opacity, opacity == 1 and part[..., 3].min() == 255))
    # Drawn right and down, the piece that has reached furthest right and down came from the first tile.
    downwards, rightwards = (1 if word in tiled.render_order else -1 for word in ("down", "right"))
    for row, col in sorted(reach, key=lambda step: (-downwards * step[0], -rightwards * step[1])):
        sheet = np.roll(reach[row, col][places], (row, col), (0, 1))
        sheet[slice(row) if row >= 0 else slice(row, None)] = -1
        sheet[:, slice(col) if col >= 0 else slice(col, None)] = -1
        yield sheet


def _flattened(stack: list[_Piece], background: Pixels | None) -> Pixels:
    """What still shows through is the map's background colour, or else the stack's own mean colour."""
    light = np.zeros((*stack[0].rgba.shape[:2], 3), np.float32)
    clear = np.ones((*light.shape[:2], 1), np.float32)
    for piece in stack:
        alpha = piece.rgba[..., 3:] * np.float32(piece.opacity / 255)
        light += alpha * (to_linear(piece.rgba[..., :3]) - light)
        clear *= 1 - alpha
    mean = light.sum((0, 1)) / max(float((1 - clear).sum()), 1e-9)
    if background is not None:
        mean += (to_linear(background[:3]) - mean) * np.float32(background[3] / 255)
    return to_srgb(light + clear * mean)
