"""Layers, weights and rules, as `load_covering` gives them."""

import numpy as np
import pytest
from PIL import Image

from wgterrain.errors import InputError
from wgterrain.render.materials.assets.loading import load_covering
from wgterrain.scene.material import Layer, Material
from wgterrain.scene.terrain import Terrain

TERRAIN = Terrain(np.array([[0.0, 1000], [500, 500]]))
RGBA = np.random.default_rng(0).integers(0, 256, (4, 6, 4), np.uint8)


def loaded(**keys):
    return load_covering(Material(layers=[Layer(**keys)]), TERRAIN).layers[0]


def weights_of(weights, count):
    return load_covering(Material("splat", [Layer(color="red")] * count, weights), TERRAIN).coverage


def coverage(ranges, slope, elevation, terrain=TERRAIN):
    """The table, read as a sampler would."""
    rules = load_covering(Material(layers=[Layer(color="red", **keys) for keys in ranges]), terrain).coverage
    assert np.allclose(rules.table.sum(2), 1) and rules.table.min() >= 0
    rows, cols = np.linspace(*rules.elevation_m, len(rules.table)), np.linspace(0, 90, rules.table.shape[1])
    at_elevation = np.apply_along_axis(lambda values: np.interp(elevation, rows, values), 0, rules.table)
    return [np.interp(slope, cols, values) for values in at_elevation.T]


def test_a_colour_is_one_texel():
    assert loaded(color="#4A7a30").albedo.tolist() == [[[0x4A, 0x7A, 0x30]]]


def test_built_in_layers_that_blend_by_height_hide_their_repeats():
    ground = load_covering(Material(blend="height"), TERRAIN)
    assert [layer.name for layer in ground.layers] == ["grass", "dirt", "sand", "rock", "snow"]
    assert ground.coverage is None and all(it.hide_repeats and it.cliff_projection for it in ground.layers)
    own = loaded(albedo="builtin:rock", repeat=3)
    assert np.array_equal(own.albedo, ground.layers[3].albedo)
    assert (own.name, own.repeat_m, own.hide_repeats) == ("rock", 3, False)


def test_height_comes_from_the_albedos_alpha_only_when_asked(tmp_path):
    path = tmp_path / "rock.png"
    Image.fromarray(RGBA).save(path)
    assert loaded(albedo=path).height is None
    for height_map in "albedo", str(path):
        layer = loaded(albedo=path, height_map=height_map)
        assert np.array_equal(np.dstack([layer.albedo, layer.height]), RGBA)
    with pytest.raises(InputError, match="no alpha"):
        loaded(albedo=RGBA[..., :3], height_map="albedo")


def test_every_packing_of_a_normal_map_gives_the_same_normals():
    normals = np.dstack([RGBA[..., :2] / 255 - 0.5, np.ones((4, 6))])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    x, y, z = np.moveaxis(np.rint(normals * 127.5 + 127.5).astype(np.uint8), 2, 0)
    full = np.full_like(x, 255)
    for channels, convention in [
        ((x, y, z), "opengl"),
        ((x, 255 - y, z, x), "DirectX"),
        ((x, y), "opengl"),
        ((x, y, 0 * z), "opengl"),
        ((x, y, full), "opengl"),
        ((full, y, y, x), "opengl"),
    ]:
        layer = loaded(color="red", normal=np.dstack(channels), normal_convention=convention)
        assert np.abs(layer.normal / 127.5 - 1 - normals).max() < 0.012


def test_channels_are_taken_in_order_and_only_as_many_as_there_are_layers():
    assert np.array_equal(weights_of(RGBA, 3), RGBA[..., :3])
    maps = [RGBA[..., :3], RGBA[..., 3], RGBA]
    assert np.array_equal(weights_of(maps, 6), np.dstack([RGBA, RGBA[..., :2]]))


def test_a_smaller_map_is_enlarged_without_its_alpha_touching_its_colours():
    weights = weights_of([np.full((2, 2, 4), (10, 20, 30, 0), np.uint8), RGBA], 8)
    assert (weights[..., :4] == (10, 20, 30, 0)).all()
    assert np.array_equal(weights[..., 4:], RGBA)


@pytest.mark.parametrize("scale", [1e-4, 1, 100])
def test_float_weights_keep_their_ratios_at_any_scale(scale):
    assert weights_of(np.array([[[0.2, 1.0, 0.4]]]) * scale, 3).tolist() == [[[51, 255, 102]]]


def test_more_layers_than_channels_names_the_file(tmp_path):
    Image.fromarray(RGBA[..., :3]).save(tmp_path / "alpha.png")
    with pytest.raises(InputError, match=r"alpha\.png: 3 channel.* 4 layers"):
        weights_of(tmp_path / "alpha.png", 4)


def test_borders_fall_where_the_ranges_say_and_are_narrow():
    ranges = [{"elevation": (0, 400)}, {"elevation": (400, 9000)}, {"slope": (37, 90)}]
    for slope, elevation, expected in [
        (0, 0, [1, 0, 0]),
        (35.5, 392, [1, 0, 0]),
        (10, 400, [0.5, 0.5, 0]),
        (10, 408, [0, 1, 0]),
        (37, 1000, [0, 0.5, 0.5]),
        (38.5, 400, [0, 0, 1]),
        (90, 0, [0, 0, 1]),
    ]:
        assert coverage(ranges, slope, elevation) == pytest.approx(expected, abs=0.01)


def test_a_narrow_band_shows_in_full():
    assert coverage([{}, {"elevation": (500, 502)}], 5, 501) == pytest.approx([0, 1], abs=0.01)


def test_unmatched_ground_shows_the_layer_with_no_range_or_else_the_first():
    assert coverage([{"slope": (0, 10)}, {"slope": (50, 90)}], 30, 9) == pytest.approx([1, 0])
    assert coverage([{"slope": (0, 10)}, {}], 30, 9) == pytest.approx([0, 1])
    assert coverage([{"slope": (0, 10)}, {}], 5, 9) == pytest.approx([1, 0])


def test_layers_with_no_ranges_at_all_are_equal_bands_from_the_lowest_up():
    for index, elevation in enumerate([320, 345, 680]):
        assert coverage([{}] * 3, 20, elevation) == pytest.approx(np.eye(3)[index])
    assert coverage([{}], 20, 500) == pytest.approx([1])


def test_a_plain_at_the_start_of_a_range_is_wholly_in_it():
    ranges = [{}, {"elevation": (0, 100)}]
    assert coverage(ranges, 0, 0, Terrain(np.zeros((2, 2)))) == pytest.approx([0, 1])


def test_real_splat_maps_keep_their_weights(data):
    layers = [Layer(albedo=data / f"splat/TerrainDetail{number}.dds") for number in (1, 2, 3)]
    ground = load_covering(Material("splat", layers, data / "splat/TerrainWeights.dds"), TERRAIN)
    assert ground.coverage.max((0, 1)).tolist() == [255, 196, 255]
    assert [len(layer.albedo) for layer in ground.layers] == [256, 256, 512]
    assert weights_of(data / "splat/godot_splat.png", 4).max((0, 1)).tolist() == [255, 255, 239, 0]


def test_real_normal_maps_are_unit_and_lean_away_from_high_ground(data):
    flat = loaded(color="red", normal=data / "textures/bc5_unorm.dds").normal / 127.5 - 1
    assert np.abs(np.linalg.norm(flat, axis=2) - 1).max() < 0.01 and flat[..., 2].min() >= 0
    albedo, normal = (data / f"textures/rock023_{name}.png" for name in ("alb_ht", "nrm_rgh"))
    rock = loaded(albedo=albedo, normal=normal, height_map="albedo")
    rise_downwards = np.gradient(rock.height.astype(float), axis=0)
    assert np.corrcoef(rise_downwards.ravel(), rock.normal[..., 1].ravel())[0, 1] > 0.2
