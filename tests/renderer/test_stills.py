"""Antialiasing, supersampling, and pictures that are drawn in tiles."""

import numpy as np
import pytest
from drawing import draw, hills, on_every_backend, plain_scene, to_linear, to_srgb

import wgterrain as wt
from wgterrain.render import poster

RIDGES = wt.Terrain(hills((90, 120), 3, 45, 2.6), 2.0)
LOW = wt.Camera((5, 5, 50), (200, 150, 20), 40)
OUTSIDE = wt.Camera((-60, -90, 90), (120, 90, 0))
ARRAYS = "color", "normal", "position", "depth", "shadow", "label"


def gaps(first, second):
    return np.abs(first.astype(int) - second).max(axis=2)


@on_every_backend
def test_antialiasing_brings_ridges_nearer_to_the_supersampled_picture_and_changes_nothing_else(backend):
    scene = plain_scene(RIDGES)
    hard, smooth = (draw(scene, LOW, backend=backend, antialias=on) for on in (False, True))
    true = draw(scene, LOW, backend=backend, antialias=False, supersample=6)
    for name in ARRAYS:
        np.testing.assert_array_equal(getattr(smooth, name), getattr(hard, name))
        np.testing.assert_array_equal(getattr(true, name), getattr(hard, name))
    sky = np.isnan(hard.depth)
    ridge = (sky != np.roll(sky, 1, 0)) | (sky != np.roll(sky, -1, 0))
    ridge[[0, -1]] = False
    before, after = (np.sqrt((gaps(frame.scene, true.scene)[ridge] ** 2).mean()) for frame in (hard, smooth))
    assert after < 0.75 * before


def test_antialiasing_leaves_textures_sharp():
    checks = (np.indices((8, 8, 3)).sum(axis=0) % 2 * 255).astype(np.uint8)
    scene = wt.Scene(wt.Terrain(np.zeros((9, 9)), 10.0), wt.Material(layers=[wt.Layer(albedo=checks)]))
    camera = wt.Camera((40, 20, 10), (40, 30, 0), 30)
    np.testing.assert_array_equal(draw(scene, camera).scene, draw(scene, camera, antialias=False).scene)


def test_a_supersampled_pixel_is_the_mean_in_linear_light_of_a_larger_pictures():
    scene, exact = plain_scene(RIDGES), {"max_error": 0, "antialias": False}
    large = draw(scene, OUTSIDE, (150, 90), **exact).scene
    mean = to_srgb(to_linear(large).reshape(30, 3, 50, 3, 3).mean(axis=(1, 3)))
    assert np.abs(draw(scene, OUTSIDE, (50, 30), supersample=3, **exact).scene - mean).max() < 0.6


@on_every_backend
@pytest.mark.parametrize(
    ("camera", "settings"),
    [(LOW, {}), (OUTSIDE, {"pixel_error": 4}), (OUTSIDE, {"budget": 3000}), (LOW, {"supersample": 2})],
)
def test_a_picture_in_tiles_is_the_whole_picture(backend, camera, settings, monkeypatch):
    scene, size = plain_scene(RIDGES), (151, 97)
    with wt.Renderer(scene, size, backend=backend, **settings) as renderer:
        whole, mesh = renderer.render(camera, gbuffer=True), renderer.mesh()
        monkeypatch.setattr(poster, "WHOLE_SIDE", 64)
        monkeypatch.setattr(poster, "TILE_SIDE", 64)
        tiled = renderer.render(camera, gbuffer=True)
        np.testing.assert_array_equal(renderer.mesh().triangles, mesh.triangles)
    # Each tile projects with its own rounding, which may move a centre across an edge.
    assert (gaps(tiled.scene, whole.scene) > 1).mean() < 5e-4
    assert np.isclose(tiled.depth, whole.depth, rtol=1e-4, equal_nan=True).mean() > 1 - 5e-4
    assert tiled.stats.pixel_error == whole.stats.pixel_error
    assert whole.stats.triangles <= tiled.stats.triangles <= settings.get("budget", np.inf)


@on_every_backend
def test_a_tile_shows_the_walls_of_ground_that_is_above_it(backend, monkeypatch):
    terrain = wt.Terrain(RIDGES.heights + np.hanning(120) ** 0.1 * 100, 2.0)
    camera = wt.Camera((330, -90, 160), (200, 40, 60))
    with wt.Renderer(plain_scene(terrain), (200, 200), backend=backend, antialias=False) as renderer:
        whole = renderer.render(camera)
        monkeypatch.setattr(poster, "WHOLE_SIDE", 64)
        monkeypatch.setattr(poster, "TILE_SIDE", 64)
        tiled = renderer.render(camera)
    assert (gaps(tiled.scene, whole.scene) > 1).mean() < 5e-4
