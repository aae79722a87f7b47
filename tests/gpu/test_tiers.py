"""The tiers' texture units, counted on the real pipeline layouts."""

import math
import re

import numpy as np
import pytest
from drawing import hills, passes_of

import wgterrain as wt
from wgterrain.render.materials.ground import MaterialPass

TERRAIN = wt.Terrain(hills((5, 5)))
LAYERS_A_PASS = {2: 1, 3: 3, 4: 3, 6: 5, "full": 16}


def bindings_and_stats(material, tier):
    with wt.Renderer(wt.Scene(TERRAIN, material), (8, 8), tier=tier) as renderer:
        stats = renderer.render().stats
        (ground,) = passes_of(renderer, MaterialPass)
    layouts = (draw.program.shader.bindings for draw in ground.drawing(True)[1])
    return [[name for name, entry in layout.items() if "texture" in entry] for layout in layouts], stats


def units(names):
    """Layers, the lightmap, and the interpolant map that a chain of more than three layers needs."""
    layers = sum(bool(re.fullmatch(r"layer_\d|tile_atlas|drape_image|drape_detail", name)) for name in names)
    return layers + (layers > 3) + ("lightmap" in names) + ("tile_index" in names)


@pytest.mark.parametrize(
    ("tier", "count", "has_lightmap"),
    [
        (2, 3, False),
        (3, 3, False),
        (3, 16, False),
        (4, 3, True),
        (4, 16, True),
        (6, 4, True),
        (6, 5, False),
        (6, 16, True),
    ],
)
def test_a_numbered_tier_binds_every_layer_once_and_never_more_units_than_it_has(tier, count, has_lightmap):
    weights = [np.full((2, 2, min(count - first, 4)), 9, np.uint8) for first in range(0, count, 4)]
    passes, stats = bindings_and_stats(wt.Material("splat", [wt.Layer(color="red")] * count, weights), tier)
    assert stats.passes == len(passes) == math.ceil(count / LAYERS_A_PASS[tier])
    assert max(map(units, passes)) <= tier
    assert sum(name.startswith("layer_") for names in passes for name in names) == count
    assert any("lightmap" in names for names in passes) == has_lightmap


@pytest.mark.parametrize("tier", [2, 3, 4, 6])
def test_the_built_in_layers_tile_maps_and_drapes_fit_every_tier(tier):
    image = np.zeros((8, 8, 3), np.uint8)
    for material in (
        wt.Material(),
        wt.Material("tiles", atlas=image, map=np.zeros((2, 2), int)),
        wt.Material("drape", image=image, detail=image[..., 0] + 9),
    ):
        passes, _ = bindings_and_stats(material, tier)
        assert max(map(units, passes)) <= tier
        assert max(map(len, passes)) <= tier + 6  # the rest are no units; capabilities.py allows for six


def test_the_full_tier_draws_sixteen_layers_in_one_pass():
    material = wt.Material("splat", [wt.Layer(color="red")] * 16, [np.full((2, 2, 4), 9, np.uint8)] * 4)
    passes, stats = bindings_and_stats(material, None)
    assert (stats.tier, stats.passes, len(passes)) == ("full", 1, 1)
