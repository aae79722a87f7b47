"""The ground for a tile map that comes with no heights."""

from pathlib import Path
from typing import Any

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.heights.keys import TERRAIN_KEYS
from wgterrain.formats.images.files import decoding
from wgterrain.formats.tilemaps.tiled import TiledMap
from wgterrain.scene.terrain import Terrain


def flat_under(path: Path, keys: dict[str, Any]) -> Terrain:
    """A cell a tile, one metre wide unless the keys say otherwise."""
    keys = {key: value for key, value in keys.items() if value is not None}
    if unused := keys.keys() - {"cell_size", *TERRAIN_KEYS}:
        raise InputError(f"{min(unused)}: says how to read heights, and {path} is a tile map; leave it out")
    with decoding(path):
        tiled = TiledMap(path)
    (rows, cols), (height, width) = tiled.shape, tiled.tile_shape
    keys.setdefault("cell_size", (1, height / width))
    return Terrain(np.zeros((rows + 1, cols + 1), np.float32), **keys)
