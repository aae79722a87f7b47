import numpy as np
import pytest

from wgterrain.errors import InputError
from wgterrain.procedural.plants import PLANT_MODELS, PLANT_TEXTURES, plant_model, plant_texture
from wgterrain.procedural.textures import ground_layer


@pytest.mark.parametrize("name", PLANT_TEXTURES)
def test_a_tuft_is_rooted_at_the_bottom_and_uncut_by_the_other_edges(name):
    solid = plant_texture(name)[..., 3] >= 128
    assert solid.shape == (512, 512) and solid[-1, 192:320].mean() > 0.5
    assert not (solid[0].any() or solid[:, 0].any() or solid[:, -1].any())


def test_grass_has_the_grounds_colour_with_dark_roots_and_light_tips():
    grass = plant_texture("grass")
    whole, tips, roots = (
        part[part[..., 3] > 127][:, :3].mean(0) for part in (grass, grass[:200], grass[-80:])
    )
    np.testing.assert_allclose(whole, ground_layer("grass").albedo.mean((0, 1)), rtol=0.15)
    assert (tips > 1.2 * roots).all()


@pytest.mark.parametrize(("name", "height"), [("fir", 18), ("broadleaf", 12), ("bush", 1.4), ("rock", 0.9)])
def test_a_model_is_cheap_and_stands_on_the_origin_at_its_true_size(name, height):
    (part,) = plant_model(name).parts
    assert len(part.faces) <= 700
    assert -0.6 < part.positions[:, 2].min() <= 0
    assert part.positions[:, 2].max() == pytest.approx(height, rel=0.1)
    assert np.abs(part.positions[:, :2].mean(0)).max() < 0.15 * height


@pytest.mark.parametrize("name", PLANT_MODELS)
def test_normals_are_unit_and_point_outwards(name):
    (part,) = plant_model(name).parts
    np.testing.assert_allclose(np.linalg.norm(part.normals, axis=1), 1, atol=1e-5)
    assert np.mean((part.normals * part.positions)[:, :2].sum(1) >= 0) > 0.85


@pytest.mark.parametrize("name", PLANT_MODELS)
def test_most_of_each_triangle_is_solid(name):
    (part,) = plant_model(name).parts
    shares = np.random.default_rng(0).dirichlet([1, 1, 1], 300)
    cols, rows = (shares @ part.uvs[part.faces] % 1 * (len(part.texture) - 1)).astype(int).T
    assert np.mean(part.texture[rows, cols, 3] >= 128) > 0.5


@pytest.mark.parametrize(("make", "known"), [(plant_texture, "flowers"), (plant_model, "fir")])
def test_an_unknown_plant_is_refused_with_the_known_ones(make, known):
    with pytest.raises(InputError, match=f"'palm'.*{known}"):
        make("palm")
