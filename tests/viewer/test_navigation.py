import math

import numpy as np
import pytest
from drawing import hills, project

import wgterrain as wt
from wgterrain.render.view import View
from wgterrain.viewer.navigation import MODES, Navigator
from wgterrain.viewer.picking import ground_under, read_ground

SIZE = (320, 200)
PLAIN = wt.Terrain(np.zeros((65, 65)), 100)


def over(terrain, height=100.0, mode="orbit"):
    x, y = np.multiply(terrain.shape[::-1], terrain.cell_size) / 2
    z = terrain.height_at(x, y) + height
    navigator = Navigator(terrain, wt.Camera((x, y, z), (x, y + height, z - height / 2)))
    navigator.set_mode(mode)
    return navigator


def eye(navigator):
    return np.array(navigator.camera.eye)


@pytest.mark.parametrize("mode", MODES)
def test_motion_does_not_depend_on_the_frame_rate(mode):
    terrain, ends = wt.Terrain(hills((65, 65), relief=200), 30), []
    for rate in 3, 14, 144:
        navigator = over(terrain, 150, mode)
        for way in (1, 1, 0), (0, 1, 1):
            for _ in range(rate):
                navigator.advance(1 / rate, way)
        ends.append(eye(navigator))
    assert math.dist(ends[0], eye(over(terrain, 150, mode))) > 5
    assert np.ptp(ends, axis=0).max() < 1e-6


def test_a_zoom_glides_alike_at_every_frame_rate_and_stops():
    ends = []
    for frames in 1, 12:
        navigator = over(PLAIN)
        navigator.zoom(5, np.array([3000, 3500, 0]))
        for _ in range(frames):
            navigator.advance(0.1 / frames)
        ends.append(eye(navigator))
    assert navigator.is_gliding and ends[0] == pytest.approx(ends[1])
    navigator.advance(1)
    assert not navigator.is_gliding and eye(navigator)[2] == pytest.approx(100 / math.e)


@pytest.mark.parametrize(("height", "fast", "metres"), [(20, False, 20), (500, False, 500), (20, True, 80)])
def test_the_speed_is_the_height_above_the_ground_and_shift_multiplies_it(height, fast, metres):
    navigator = over(PLAIN, height)
    start = eye(navigator)
    navigator.advance(1, (0, 1, 0), fast)
    assert eye(navigator) - start == pytest.approx([0, metres, 0])


def test_flying_follows_the_line_of_sight():
    navigator = over(PLAIN, mode="fly")
    start = eye(navigator)
    navigator.advance(0.5, (0, 1, 0))
    step = eye(navigator) - start
    assert step[2] / step[1] == pytest.approx(-0.5)


@pytest.mark.parametrize("mode", MODES)
def test_no_movement_takes_the_camera_under_the_ground(mode):
    heights = hills((65, 65), relief=300, roughness=1.2)
    heights[10:20, 10:20] = np.nan
    terrain, rng = wt.Terrain(heights, 5, exaggeration=2), np.random.default_rng(1)
    navigator, gaps = over(terrain, 30, mode), []
    for _ in range(250):
        point = np.append(rng.uniform(0, 320, 2), rng.uniform(-200, 300))
        match rng.integers(4):
            case 0:
                navigator.advance(rng.uniform(0, 0.3), (rng.integers(-1, 2), 1, -1), fast=True)
            case 1:
                navigator.turn(*rng.normal(size=2), point)
            case 2:
                navigator.pan(point, View.of(navigator.camera, SIZE).ray(rng.uniform(0, SIZE))[1])
            case 3:
                navigator.zoom(30, point)
                navigator.advance(1)
        gaps.append(eye(navigator)[2] - terrain.height_at(*eye(navigator)[:2]))
    assert np.isfinite(gaps).sum() > 50
    assert np.nanmin(gaps) == pytest.approx(1.7 if mode == "walk" else 1, abs=0.71) and np.nanmin(gaps) > 0.99


def test_a_walker_keeps_eye_height_and_stays_on_the_terrain():
    terrain = wt.Terrain(hills((9, 9)), 4)
    navigator = over(terrain, mode="walk")
    for _ in range(10):
        navigator.advance(0.5, (1, 1, 0), fast=True)
        assert eye(navigator)[2] - terrain.height_at(*eye(navigator)[:2]) == pytest.approx(1.7)
    assert tuple(eye(navigator)[:2]) == (32, 32)


def test_ground_that_rises_lifts_the_camera_and_other_cameras_are_left_alone():
    terrain = wt.Terrain(np.zeros((9, 9)), 10)
    camera = wt.Camera((40, 40, 5), (40, 80, 0), up=(1, 0, 1))
    navigator = Navigator(terrain, camera)
    assert navigator.camera is camera
    terrain.edit(0, 0, np.full((9, 9), 50))
    navigator.settle()
    assert eye(navigator)[2] == 51


def test_a_camera_that_looks_straight_down_keeps_north_up():
    navigator = Navigator(PLAIN, wt.Camera((3200, 3200, 900), (3200, 3200, 0)))
    navigator.advance(0.1, (0, 1, 0))
    assert eye(navigator) == pytest.approx([3200, 3290, 900])
    (x, y), _ = project(navigator.camera, SIZE, np.array([3200, 3500, 0]))
    assert x == pytest.approx(160) and y < 100


def test_zooming_without_end_stays_finite_both_ways():
    navigator, point = over(PLAIN), np.array([3200, 3300, 0])
    for notches in -1e4, 1e4:
        navigator.zoom(notches, point)
        navigator.advance(5)
        assert 1 <= eye(navigator)[2] < 1e6


def test_the_reading_gives_true_height_and_slope_whatever_the_exaggeration():
    east_m = np.arange(33) * 1000.0
    terrain = wt.Terrain(np.tile(100 + east_m / 10, (33, 1)), 1000, exaggeration=3, curvature=True)
    view = View.of(wt.Camera((5300, 7400, 9000), (5300, 7400, 0)), SIZE)
    reading = read_ground(terrain, ground_under(terrain, view, (160, 100)))
    assert reading.position[:2] == pytest.approx([5300, 7400])
    assert reading.height_m == pytest.approx(630, abs=0.02)
    assert reading.slope_deg == pytest.approx(math.degrees(math.atan(0.1)), abs=0.005)
    assert reading.lonlat is None
