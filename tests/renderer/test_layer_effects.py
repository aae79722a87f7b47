"""What the full tier adds to a layer: normal maps, height blending, parallax, cliffs and repeat hiding."""

import math

import numpy as np
import pytest
from drawing import draw, from_above, on_every_backend, to_linear

import wgterrain as wt

FLAT = wt.Terrain(np.zeros((2, 2)), 64.0)
NOISE = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)


def one_layer(terrain=FLAT, parallax=False, **keys):
    return wt.Scene(terrain, wt.Material(layers=[wt.Layer(**keys)], parallax=parallax))


def normal_map(x, y):
    return np.rint(127.5 * (1 + np.full((2, 2, 3), [x, y, math.sqrt(1 - x * x - y * y)]))).astype(np.uint8)


@on_every_backend
@pytest.mark.parametrize(
    ("convention", "channels", "north"), [("opengl", 3, 0.48), ("directx", 3, -0.48), ("opengl", 2, 0.48)]
)
def test_a_normal_maps_red_is_east_and_its_green_is_north_or_south_by_convention(
    backend, convention, channels, north
):
    scene = one_layer(
        color="grey", normal=normal_map(0.36, 0.48)[..., :channels], normal_convention=convention
    )
    frame = draw(scene, from_above(FLAT), (16, 16), backend=backend)
    assert np.abs(frame.normal - [0.36, north, 0.8]).max() < 0.015


def test_a_normal_map_tilts_with_the_ground_and_a_level_one_changes_nothing():
    ramp = wt.Terrain([[0, 48], [0, 48]], 64.0)
    out, east = np.array([-0.6, 0, 0.8]), np.array([0.8, 0, 0.6])
    for x, y in (0, 0), (0.6, 0), (0, -0.6):
        frame = draw(one_layer(ramp, color="grey", normal=normal_map(x, y)), from_above(ramp), (16, 16))
        wanted = x * east + [0, y, 0] + math.sqrt(1 - x * x - y * y) * out
        assert np.abs(frame.normal[4:12, 4:12] - wanted).max() < (0.015 if x or y else 1e-3)


def test_a_small_normal_map_keeps_its_scale_beside_a_large_one():
    stripes = np.hstack([normal_map(0.6, 0), normal_map(-0.6, 0)])
    layers = [
        wt.Layer(color="grey", normal=stripes, repeat=32),
        wt.Layer(color="grey", normal=np.tile(normal_map(0, 0), (8, 8, 1))),
    ]
    material = wt.Material("splat", layers, np.array([[[255, 0]]], np.uint8))
    east = draw(wt.Scene(FLAT, material), from_above(FLAT), (16, 16)).normal[8, :, 0]
    np.testing.assert_allclose(east[1::4], [0.6, -0.6, 0.6, -0.6], atol=0.015)


def test_specular_strength_brightens_the_suns_reflection_and_not_the_albedo():
    camera = wt.Camera((32, 12, 10), (32, 22, 0), 10)
    scenes = [one_layer(color="#404040", specular=strength) for strength in (0, 1)]
    for scene in scenes:
        scene.sun = wt.Sun(0, 45)
    for tier in "full", 2:
        dull, shiny = (draw(scene, camera, (8, 8), tier=tier) for scene in scenes)
        np.testing.assert_array_equal(dull.color, shiny.color)
        assert (shiny.scene.astype(int) > dull.scene + 10).all()


@on_every_backend
@pytest.mark.parametrize("in_alpha", [False, True])
def test_height_blending_shows_the_higher_layer_and_keeps_the_shares_of_level_ones(backend, in_alpha):
    heights = np.repeat(np.array([[20, 128, 235]], np.uint8), 8, axis=1)
    red = np.dstack([np.full((1, 24, 3), (255, 0, 0), np.uint8), heights])
    keys = {"albedo": red, "height_map": "albedo"} if in_alpha else {"color": "red", "height_map": heights}
    layers, weights = (
        [wt.Layer(repeat=64, **keys), wt.Layer(color="blue")],
        np.array([[[100, 155]]], np.uint8),
    )

    def red_shares(blend, **settings):
        scene = wt.Scene(FLAT, wt.Material("splat", layers, weights, blend))
        return to_linear(
            draw(scene, from_above(FLAT), (48, 48), backend=backend, **settings).color[0, 8::16, 0]
        )

    np.testing.assert_allclose(red_shares("height"), [0, 100 / 255, 1], atol=0.03)
    np.testing.assert_allclose(red_shares("linear"), 100 / 255, atol=0.01)
    np.testing.assert_allclose(red_shares("height", tier=4), 100 / 255, atol=0.01)


@on_every_backend
def test_parallax_shows_sunken_ground_further_along_the_ray_and_fades_with_distance(backend):
    ramp = np.repeat(np.linspace(255, 0, 256).round().astype(np.uint8)[:, None, None], 3, axis=2)

    def shift(height, pixel_m=0.005, run=1):
        """How many of the ramp's steps further north a ray reads, that runs `run` m to sink one."""
        camera = wt.Camera((32, 28 - 20 * run, 20), (32, 28, 0), math.degrees(8 * pixel_m / 20))
        keys = {"albedo": ramp, "height_map": np.full((4, 4), height, np.uint8), "repeat": 8}
        on, off = (
            draw(one_layer(parallax=p, **keys), camera, (8, 8), backend=backend) for p in (True, False)
        )
        np.testing.assert_array_equal(on.position, off.position)
        return (on.color.astype(int) - off.color)[3:5, 3:5, 0].mean()

    deep = shift(0)
    assert deep > 4 and shift(255) == 0 and shift(0, run=0) == 0
    assert shift(128) == pytest.approx(deep / 2, abs=1)
    assert shift(0, pixel_m=0.5) == 0


@on_every_backend
@pytest.mark.parametrize("facing", ["west", "south"])
def test_cliff_projection_keeps_a_layers_scale_on_a_cliff(backend, facing):
    heights = np.array([[0, 80], [0, 80]]) if facing == "west" else np.array([[80, 80], [0, 0]])
    cliff = wt.Terrain(heights, (4, 80) if facing == "west" else (80, 4))
    camera = (
        wt.Camera((-500, 40, 40), (2, 40, 40), 7.3)
        if facing == "west"
        else wt.Camera((40, -500, 40), (40, 2, 40), 7.3)
    )
    checks = np.repeat(255 * np.kron(np.eye(2), np.ones((8, 8))).astype(np.uint8)[..., None], 3, axis=2)

    def borders(on):
        frame = draw(
            one_layer(cliff, albedo=checks, repeat=16, cliff_projection=on), camera, (64, 64), backend=backend
        )
        white = frame.color[..., 0] > 186
        return np.diff(white[:, 3]).sum(), np.diff(white[3]).sum()

    assert borders(True) == pytest.approx((7.5, 7.5), abs=0.5)  # 64 m, and a border every 8 m
    assert borders(False)[0] <= 1


def test_cliff_projection_leaves_gentle_ground_alone():
    slope = wt.Terrain([[0, 20], [10, 30]], 64.0)
    on, off = (
        draw(one_layer(slope, albedo=NOISE, cliff_projection=on), from_above(slope)) for on in (True, False)
    )
    np.testing.assert_array_equal(on.color, off.color)


@on_every_backend
def test_hiding_repeats_breaks_the_pattern_and_keeps_the_colour_and_most_of_the_contrast(backend):
    plain, hidden = (
        to_linear(
            draw(
                one_layer(albedo=NOISE, repeat=4, hide_repeats=on),
                from_above(FLAT),
                (256, 256),
                backend=backend,
            ).color
        )
        for on in (False, True)
    )

    def likeness(light):
        return np.corrcoef(light[:, 48:].ravel(), light[:, :-48].ravel())[0, 1]

    assert likeness(plain) > 0.99 and likeness(hidden) < 0.5
    np.testing.assert_allclose(hidden.mean(axis=(0, 1)), plain.mean(axis=(0, 1)), rtol=0.03)
    assert hidden.std() > 0.6 * plain.std()


def test_layers_stay_where_they_are_as_the_camera_moves():
    """The layers' origin follows the eye, and wraps round every 256 repeats."""
    terrain = wt.Terrain(np.zeros((2, 2)), 4096.0)
    layers = [wt.Layer(albedo=image, repeat=4, hide_repeats=True) for image in (NOISE, NOISE[:4, :8])]
    scene = wt.Scene(terrain, wt.Material("splat", layers, np.array([[[90, 165]]], np.uint8)))
    cameras = [wt.Camera((at, at, 32), (at, at, 0), 90) for at in (1020, 1028)]
    before, after = (draw(scene, camera, (128, 128)).color.astype(int) for camera in cameras)
    assert before.std() > 10
    assert np.abs(before[:-16, 16:] - after[16:, :-16]).max() <= 2
