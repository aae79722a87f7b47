"""Linear blending is the weighted mean, on every tier and backend."""

import numpy as np
import pytest
from drawing import (
    BACKENDS,
    TIERS,
    backend_in_turn,
    draw,
    extent,
    filtered,
    from_above,
    hills,
    on_every_backend,
    on_every_tier,
    to_linear,
    to_srgb,
)

import wgterrain as wt

FLAT = wt.Terrain(np.zeros((2, 2)), (48.0, 32.0))
PRIMARIES = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0), (255, 255, 255)]


def splat(weights, layers, **keys):
    maps = [np.ascontiguousarray(weights[..., first : first + 4]) for first in range(0, len(layers), 4)]
    return wt.Material("splat", layers, maps, **keys)


def weighted_mean(frame, terrain, weights, layers):
    """For each pixel of ground: the colour, and each layer's share."""
    points = frame.position[frame.label > 0][:, :2].astype(float)
    shares = filtered(weights, points / extent(terrain))
    shares[shares.sum(axis=1) == 0, 0] = 1
    shares /= shares.sum(axis=1, keepdims=True)
    colors = [
        filtered(to_linear(layer.albedo), points / (layer.repeat or 1), repeat=True) for layer in layers
    ]
    return to_srgb(np.einsum("pl,lpc->pc", shares, colors)), shares


def assert_is_the_weighted_mean(terrain, weights, layers, **settings):
    frame = draw(wt.Scene(terrain, splat(weights, layers)), from_above(terrain), (192, 128), **settings)
    color, shares = weighted_mean(frame, terrain, weights, layers)
    assert np.abs(frame.color[frame.label > 0] - color).max() <= 4
    named = np.take_along_axis(shares, frame.label[frame.label > 0][:, None] - 1, axis=1)[:, 0]
    assert (named > shares.max(axis=1) - 0.02).all()
    return frame


def textured_layers(count, rng, sides=(1, 2, 3, 8)):
    """Of different sizes and scales."""
    sizes = rng.choice(sides, (count, 2))
    return [
        wt.Layer(albedo=rng.integers(0, 256, (*size, 3), np.uint8), repeat=rng.uniform(9, 30))
        for size in sizes
    ]


@pytest.mark.parametrize(("backend", "count"), [(BACKENDS[0], 3), *((name, 16) for name in BACKENDS)])
@on_every_tier
def test_textured_layers_blend_to_their_weighted_mean_on_two_triangles(backend, tier, count):
    rng = np.random.default_rng(count)
    weights = rng.integers(0, 256, (5, 7, count), np.uint8) * (rng.random((5, 7, count)) < 0.7)
    frame = assert_is_the_weighted_mean(
        FLAT, weights, textured_layers(count, rng), backend=backend, tier=tier
    )
    assert frame.stats.triangles == 2 and frame.stats.tier == tier


@pytest.mark.parametrize("count", range(1, 16))
@pytest.mark.first_cases(9)
def test_no_count_of_layers_drops_one(count):
    rng, terrain = np.random.default_rng(count), wt.Terrain(hills((33, 49), count, 4, 3))
    weights = rng.integers(0, 256, (6, 6, count), np.uint8)
    weights[np.unravel_index(np.arange(count), (6, 6))] = 255 * np.eye(count)
    settings = {"backend": backend_in_turn(count // 5), "tier": TIERS[count % 5]}
    frame = assert_is_the_weighted_mean(terrain, weights, textured_layers(count, rng), **settings)
    assert set(np.unique(frame.label)) >= set(range(1, count + 1))


@on_every_backend
@on_every_tier
@pytest.mark.parametrize("weight", [255, 3])
def test_painted_edges_between_pure_colours_are_right_however_faint_the_weights(backend, tier, weight):
    painted = np.random.default_rng(0).integers(0, 4, (6, 9))
    weights = weight * np.eye(4, 3, dtype=np.uint8)[painted]  # the fourth is bare, where the first shows
    layers = [wt.Layer(albedo=np.array([[color]], np.uint8)) for color in PRIMARIES[:3]]
    assert_is_the_weighted_mean(FLAT, weights, layers, backend=backend, tier=tier)


@on_every_backend
@pytest.mark.first_cases(1)
def test_every_tier_gives_the_same_albedo_shadows_and_picture(backend):
    rng, terrain = np.random.default_rng(1), wt.Terrain(hills((65, 65), 1, 14, 2.6))
    material = splat(rng.integers(0, 256, (40, 40, 16), np.uint8), textured_layers(16, rng, (2, 8, 32)))
    scene, camera = wt.Scene(terrain, material, wt.Sun(250, 14)), wt.Camera((2, 2, 24), (40, 40, 0))
    full, *others = (draw(scene, camera, backend=backend, tier=tier, antialias=False) for tier in TIERS)
    assert 0.2 < np.nanmean(full.shadow) < 0.9
    for frame in others:
        np.testing.assert_array_equal(frame.label, full.label)
        np.testing.assert_allclose(frame.shadow, full.shadow, atol=1.01 / 254)
        assert np.abs(frame.color.astype(int) - full.color).max() <= 4
        assert np.abs(frame.scene.astype(int) - full.scene).max() <= 4


@on_every_backend
@pytest.mark.parametrize("tier", ["full", 3])
@pytest.mark.parametrize("side", [64, 100, 45])
def test_from_afar_a_texture_and_its_weights_show_their_means_in_linear_light(backend, tier, side):
    rng = np.random.default_rng(side)
    dots = np.repeat(255 * (rng.random((side, side, 1)) < 0.2), 3, axis=2).astype(np.uint8)
    weights = 255 * np.eye(3, dtype=np.uint8)[rng.choice(3, (5 * side, 5 * side), p=[0.7, 0.2, 0.1])]
    layers = [wt.Layer(albedo=dots, repeat=0.5), wt.Layer(color=(255, 0, 0)), wt.Layer(color=(0, 0, 255))]
    frame = draw(wt.Scene(FLAT, splat(weights, layers)), from_above(FLAT), (3, 2), backend=backend, tier=tier)
    mean = weights.mean(axis=(0, 1)) / 255 @ [[dots.mean() / 255] * 3, (1, 0, 0), (0, 0, 1)]
    assert np.abs(frame.color - to_srgb(mean)).max() <= 4


@on_every_tier
def test_rules_place_layers_by_true_slope_and_elevation(tier):
    x = np.arange(161.0)
    profile = np.interp(x, [0, 40, 60, 100, 120, 160], [100, 100, 120, 120, 125, 125])
    layers = [
        wt.Layer("low", color=PRIMARIES[0]),
        wt.Layer("high", color=PRIMARIES[1], elevation=(122, 200)),
        wt.Layer("steep", color=PRIMARIES[2], slope=(30, 90)),
    ]
    # Exaggerated, the gentle ramp is drawn at 37 degrees and all of the ground above 122 m.
    terrain = wt.Terrain(np.tile(profile, (9, 1)), exaggeration=3)
    frame = draw(wt.Scene(terrain, wt.Material(layers=layers)), from_above(terrain, 1e5), (160, 8), tier=tier)
    for columns, number in (np.r_[0:38, 62:106], 0), (np.r_[42:58], 2), (np.r_[110:160], 1):
        assert (frame.color[4, columns] == PRIMARIES[number]).all()
        assert {frame.legend[label] for label in frame.label[4, columns]} == {layers[number].name}


def test_a_games_terrain_is_the_weighted_mean_of_its_three_layers(data):
    from PIL import Image

    folder, terrain = data / "splat", wt.Terrain(np.zeros((2, 2)), 1000.0)
    files = [folder / f"TerrainDetail{number}.dds" for number in (1, 2, 3)]
    material = wt.Material(
        "splat", [wt.Layer(albedo=f, repeat=1e-3) for f in files], folder / "TerrainWeights.dds"
    )
    frame = draw(wt.Scene(terrain, material), wt.Camera((400, 500, 60), (400, 500, 0)), (96, 96))
    weights = np.asarray(Image.open(folder / "TerrainWeights.dds"))[..., :3]
    means = [to_linear(np.asarray(Image.open(file))[..., :3]).mean(axis=(0, 1)) for file in files]
    layers = [wt.Layer(albedo=np.rint(to_srgb(mean)).astype(np.uint8)[None, None]) for mean in means]
    color, shares = weighted_mean(frame, terrain, weights, layers)
    assert np.ptp(shares, axis=0).max() > 0.3
    assert np.abs(frame.color.reshape(-1, 3) - color).max() <= 4
