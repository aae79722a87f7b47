"""An atlas cut into its tiles, and the map that places them."""

import math

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.images import pixels as images
from wgterrain.formats.images.clear import filled, is_cut_out
from wgterrain.formats.tilemaps.indices import read_tile_map
from wgterrain.limits import MAX_TILES
from wgterrain.render.materials.assets.covering import TiledCovering
from wgterrain.scene.material import USUAL_GRID, Material


def load_tiles(material: Material) -> TiledCovering:
    assert material.atlas is not None and material.map is not None
    name = images.describe(material.atlas)
    grid, margin, spacing = material.grid or USUAL_GRID, material.margin, material.spacing
    count = math.prod(grid)
    if count > MAX_TILES:
        raise InputError(f"{name}: a grid of {count:,} tiles is over the limit of {MAX_TILES:,}; use fewer")
    atlas = images.read_rgba(material.atlas)
    picks = []
    for side, tiles, what in zip(atlas.shape, grid, ("rows", "columns"), strict=False):
        step, left_over = divmod(side - 2 * margin + spacing, tiles)
        if left_over or step <= spacing:
            raise InputError(
                f"{name}: the grid does not divide the atlas: {side} pixels are not {tiles} equal {what} "
                f"with margin {margin} and spacing {spacing}; "
                "correct grid = [rows, columns], margin or spacing"
            )
        picks.append(margin + step * np.arange(tiles)[:, None] + np.arange(step - spacing))
    cut = atlas.take(picks[0], 0).take(picks[1], 2).swapaxes(1, 2)
    cut = cut.reshape(count, *cut.shape[2:])
    return TiledCovering(
        np.stack([filled(tile) for tile in cut]) if is_cut_out(cut) else np.ascontiguousarray(cut[..., :3]),
        read_tile_map(material.map, count),
        tuple(f"tile {number}" for number in range(count)),
    )
