"""From a material to the arrays that cover the ground."""

import logging

from wgterrain.formats.tilemaps.stacks import read_stacks
from wgterrain.render.materials.assets.covering import (
    CoverageTable,
    Covering,
    LayeredCovering,
    Pixels,
    TiledCovering,
)
from wgterrain.render.materials.assets.drape import load_drape, load_tint
from wgterrain.render.materials.assets.layers import load_layer
from wgterrain.render.materials.assets.rules import rules_table
from wgterrain.render.materials.assets.tiles import load_tiles
from wgterrain.render.materials.assets.weights import load_weights
from wgterrain.scene.fields import BUILT_IN
from wgterrain.scene.material import BUILT_IN_LAYERS, COVER_LAYERS, Layer, Material, is_natural, is_tiled_map
from wgterrain.scene.terrain import Terrain, field_of

log = logging.getLogger(__name__)


def load_covering(material: Material, terrain: Terrain) -> Covering:
    """Reads and checks every file that the material names."""
    if material.kind == "drape":
        return load_drape(material, terrain)
    if material.kind == "tint":
        return load_tint(material, terrain)
    if is_tiled_map(material.map):
        return TiledCovering(*read_stacks(material.map))
    if material.kind == "tiles":
        return load_tiles(material)
    layers = material.layers or [*_built_in_layers(material), *material.extra_layers]
    relief = material.relief or field_of(terrain).relief
    coverage: Pixels | CoverageTable | None = None
    if material.kind == "splat":
        assert isinstance(material.weights, tuple)
        coverage = load_weights(material.weights, len(layers), fewer_will_do=not material.layers)
        layers = layers[: coverage.shape[2]]
        if any(layer.slope or layer.elevation for layer in layers):
            log.warning('material: the weights place the layers; slope and elevation need kind = "rules"')
    elif material.layers:
        coverage = rules_table(layers, relief)
    return LayeredCovering(
        tuple(load_layer(layer, number) for number, layer in enumerate(layers, 1)),
        coverage,
        height_blend=material.blend == "height",
        parallax=material.parallax,
        extras=len(material.extra_layers),
    )


def _built_in_layers(material: Material) -> list[Layer]:
    names = BUILT_IN_LAYERS + COVER_LAYERS * (is_natural(material) and material.cover is not None)
    if (
        is_natural(material)
        and material.blend == "linear"
        and not (material.parallax or material.extra_layers)
    ):
        return [Layer(name, color="white") for name in names]  # the land has their colours and their grain
    textures = (name if name in BUILT_IN_LAYERS else "dirt" if name == "built" else "grass" for name in names)
    return [
        Layer(name, BUILT_IN + texture, cliff_projection=True, hide_repeats=True)
        for name, texture in zip(names, textures, strict=True)
    ]
