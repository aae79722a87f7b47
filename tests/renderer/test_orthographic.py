"""Parallel rays, and cameras by heading and tilt."""

import numpy as np
import pytest
from drawing import SIZE, draw, drawn_samples, hills, on_every_backend, plain_scene, project, rasterise

import wgterrain as wt
from wgterrain.render import poster
from wgterrain.scene.fitting import aimed
from wgterrain.viewer.navigation import Navigator

TERRAIN = wt.Terrain(hills((97, 129), relief=90) + 2000, 4.0)


def flattened(camera, size, points):
    """Pixels, with the top-left one's centre at (0.5, 0.5)."""
    seen = (points - np.array(camera.target)) @ camera.to_opencv(size)[1].T
    return seen[..., :2] * size[0] / camera.width + np.divide(size, 2)


def test_heading_is_the_way_that_a_camera_looks_and_tilt_is_from_straight_down():
    np.testing.assert_allclose(wt.Camera.around((1, 2, 3), 10, 90, 60).eye, (1 - 75**0.5, 2, 8))
    right, down, forward = wt.Camera.around((0, 0, 0), 10, 90, 0).to_opencv(SIZE)[1]
    np.testing.assert_allclose([right, down, forward], [(0, -1, 0), (-1, 0, 0), (0, 0, -1)], atol=1e-12)


@on_every_backend
@pytest.mark.first_cases(2)
def test_each_pixel_sees_the_ground_on_its_own_ray_within_the_error(backend, store):
    with wt.Renderer(plain_scene(TERRAIN), SIZE, backend=backend) as renderer:
        for heading, tilt in (0, 0), (130, 55):
            camera = wt.Camera.orthographic((256, 192, 2040), 300, heading, tilt)
            frame = renderer.render(camera, gbuffer=True)
            seen = frame.label > 0
            assert seen.mean() > 0.8
            points, pixels = frame.position[seen], np.argwhere(seen)[:, ::-1] + 0.5
            np.testing.assert_allclose(flattened(camera, SIZE, points), pixels, atol=0.01)
            np.testing.assert_allclose(frame.depth[seen], project(camera, SIZE, points)[1], atol=0.01)
            gap_m = rasterise(renderer.mesh(), TERRAIN)[0] - drawn_samples(TERRAIN)[..., 2]
            assert np.nanmax(abs(gap_m)) * max(np.sin(np.radians(tilt)), 0.7) <= 300 / SIZE[0]
            assert np.nanmax(abs(points[:, 2] - TERRAIN.height_at(*points.T[:2]))) < 1.5 * 300 / SIZE[0]


def test_plants_shadows_water_and_haze_are_the_same_wherever_the_picture_has_them(monkeypatch):
    heights = np.where(np.arange(257) % 32 < 8, -5.0, 0.0) * np.ones((257, 1))
    woods = [wt.Vegetation(mesh="builtin:fir", per_m2=0.004)]
    scene = plain_scene(wt.Terrain(heights, 4.0), vegetation=woods, water=wt.Water(-1))
    with wt.Renderer(scene, SIZE) as renderer:
        a, b = (
            renderer.render(wt.Camera.orthographic((x, 500, 0), 160, 0, 40), gbuffer=True) for x in (460, 540)
        )
        monkeypatch.setattr(poster, "WHOLE_SIDE", 64)
        monkeypatch.setattr(poster, "TILE_SIDE", 100)
        tiled = renderer.render(wt.Camera.orthographic((460, 500, 0), 160, 0, 40))
    assert np.abs(tiled.scene.astype(int) - a.scene).mean() < 0.2
    assert set(a.label[:, 80:].flat) == {1, 2, 3}
    assert (a.label[:, 80:] == b.label[:, :80]).mean() > 0.99
    assert (a.shadow[a.label == 1] < 0.5).mean() > 0.03
    assert np.abs(a.scene[:, 80:].astype(int) - b.scene[:, :80]).mean() < 1.5


@pytest.mark.parametrize("ortho", [False, True])
def test_with_no_distance_the_whole_terrain_just_fits(ortho):
    camera, points = aimed(TERRAIN, SIZE, heading=40, tilt=50, ortho=ortho), drawn_samples(TERRAIN)
    shares = (flattened(camera, SIZE, points) if ortho else project(camera, SIZE, points)[0]) / SIZE
    assert 0 < shares.min() < shares.max() < 1
    assert np.ptp(shares, axis=(0, 1)).max() > 0.85


def test_a_scene_file_aims_its_camera_and_keeps_it(tmp_path):
    plain_scene(TERRAIN).save(path := tmp_path / "scene.toml")
    path.write_text(path.read_text() + "[camera]\nTarget = [256, 192, 0]\nwidth = 300\nheading = 20\n")
    scene = wt.Scene.open(path)
    assert scene.camera == wt.Camera.orthographic((256, 192, 0), 300, 20)
    scene.save(path)
    assert wt.Scene.open(path).camera == scene.camera
    assert draw(scene).label.all()


def test_zooming_narrows_the_picture_round_the_point_under_the_pointer():
    navigator, point = (
        Navigator(TERRAIN, wt.Camera.orthographic((256, 192, 2000), 300, 0, 30)),
        np.array([9.0, 9, 2000]),
    )
    before = flattened(navigator.camera, SIZE, point)
    navigator.zoom(5, point)
    navigator.advance(10)
    assert navigator.camera.width == pytest.approx(300 / np.e)
    np.testing.assert_allclose(flattened(navigator.camera, SIZE, point), before)
