import numpy as np
import pytest

from wgterrain.errors import InputError
from wgterrain.procedural.textures import ground_layer, variation

ALBEDOS = {
    "grass": (0.085, 0.125, 0.04),
    "dirt": (0.17, 0.125, 0.08),
    "sand": (0.42, 0.34, 0.23),
    "rock": (0.2, 0.185, 0.17),
    "snow": (0.82, 0.84, 0.88),
}
each_layer = pytest.mark.parametrize("name", ALBEDOS)


def assert_seamless(image):
    """The step across the wrap is no larger than the largest between two lines inside the image."""
    for lines in (image.astype(float), image.astype(float).swapaxes(0, 1)):
        steps = np.abs(np.roll(lines, -1, 0) - lines).reshape(len(lines), -1).mean(1)
        assert steps[-1] <= steps[:-1].max()


@each_layer
def test_every_map_tiles_without_a_seam(name):
    for image in ground_layer(name)[:3]:
        assert_seamless(image)


@each_layer
def test_the_mean_albedo_is_that_of_the_real_material(name):
    linear = ((ground_layer(name).albedo / 255 + 0.055) / 1.055) ** 2.4
    np.testing.assert_allclose(linear.mean((0, 1)), ALBEDOS[name], rtol=0.03)


@each_layer
def test_no_quarter_of_a_tile_stands_out_to_betray_its_repeats(name):
    quarters = ground_layer(name).albedo.reshape(2, 128, 2, 128, 3).mean((1, 3, 4))
    assert np.ptp(quarters) < 0.04 * quarters.mean()


@each_layer
def test_normals_lean_downhill_with_green_towards_the_top(name):
    layer = ground_layer(name)
    normal = layer.normal / 127.5 - 1
    down, right = np.gradient(layer.height.astype(float))
    np.testing.assert_allclose(np.linalg.norm(normal, axis=2), 1, atol=0.01)
    assert np.corrcoef(normal[..., 0].ravel(), -right.ravel())[0, 1] > 0.8
    assert np.corrcoef(normal[..., 1].ravel(), down.ravel())[0, 1] > 0.8


def test_the_seed_alone_decides_a_layer():
    assert (ground_layer.__wrapped__("dirt", 0).albedo == ground_layer("dirt").albedo).all()
    assert (ground_layer("dirt", 1).albedo != ground_layer("dirt").albedo).mean() > 0.5


def test_an_unknown_layer_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r"'lava'.*grass, dirt"):
        ground_layer("lava")


def test_variation_is_four_seamless_independent_even_noises():
    assert_seamless(variation())
    channels = variation().reshape(-1, 4).T
    assert np.abs(np.corrcoef(channels) - np.eye(4)).max() < 0.25
    np.testing.assert_allclose(np.percentile(channels, [25, 50, 75], axis=1).T, [[64, 128, 191]] * 4, atol=10)
