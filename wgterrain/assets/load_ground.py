"""From a material to the arrays that cover the ground."""

import logging
from pathlib import Path

from wgterrain.assets.drape import load_drape
from wgterrain.assets.ground import CoverageTable, Ground, LayeredGround, Pixels
from wgterrain.assets.layers import load_layer
from wgterrain.assets.rules import rules_table
from wgterrain.assets.tile_stacks import load_tiled_map
from wgterrain.assets.tiles import load_tiles
from wgterrain.assets.weights import load_weights
from wgterrain.fields import BUILT_IN
from wgterrain.material import BUILT_IN_LAYERS, Layer, Material
from wgterrain.terrain import Terrain

log = logging.getLogger(__name__)


def load_ground(material: Material, terrain: Terrain) -> Ground:
    """Reads and checks every file that the material names."""
    if material.kind == "drape":
        return load_drape(material, terrain)
    if isinstance(material.map, Path) and material._is_tiled_map:
        return load_tiled_map(material.map)
    if material.kind == "tiles":
        return load_tiles(material)
    layers = material.layers or [
        Layer(name, BUILT_IN + name, cliff_projection=True, hide_repeats=True) for name in BUILT_IN_LAYERS
    ]
    relief = material.relief or terrain._relief
    coverage: Pixels | CoverageTable
    if material.kind == "splat":
        assert isinstance(material.weights, tuple)
        coverage = load_weights(material.weights, len(layers), fewer_will_do=not material.layers)
        layers = layers[: coverage.shape[2]]
        if any(layer.slope or layer.elevation for layer in layers):
            log.warning('material: the weights place the layers; slope and elevation need kind = "rules"')
    elif material.layers:
        coverage = rules_table(layers, relief)
    else:
        from wgterrain.assets.natural_rules import natural_table

        coverage = natural_table(relief, terrain)
    return LayeredGround(
        tuple(load_layer(layer, number) for number, layer in enumerate(layers, 1)),
        coverage,
        height_blend=material.blend == "height",
        parallax=material.parallax,
        built_in=not material.layers,
    )
