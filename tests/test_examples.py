from pathlib import Path

import numpy as np

from wgterrain.render.materials.assets.loading import load_covering
from wgterrain.scene.scene import Scene

EXAMPLES = Path(__file__).parents[1] / "examples"


def ground_of(name):
    scene = Scene.open(EXAMPLES / name / "scene.toml")
    return load_covering(scene.material, scene.terrain)


def test_the_splat_example_paints_all_of_its_ground_with_three_layers():
    ground = ground_of("splat")
    assert [layer.name for layer in ground.layers] == ["grass", "dirt", "rock"]
    assert (ground.coverage.max((0, 1)) == 255).all() and ground.coverage.sum(2).min() >= 254


def test_the_tile_examples_roads_meet_their_neighbours():
    index = ground_of("tiles").index
    goes_east, goes_west = ((index < 16) & (index & bit > 0) for bit in (2, 8))
    on_roads = (index[:, :-1] < 16) & (index[:, 1:] < 16)
    assert goes_east.any() and np.array_equal(goes_east[:, :-1][on_roads], goes_west[:, 1:][on_roads])
