"""Distorted lenses agree with OpenCV, and panoramas with spherical geometry, in every array."""

import cv2
import numpy as np
import pytest
from drawing import on_every_backend, plain_scene

import wgterrain as wt

SIZE = (96, 64)
K = np.array([[80, 0, 49.0], [0, 84, 30.0], [0, 0, 1]])
TURN, EYE = np.array([2.3, 0.15, -0.1]), np.array([160, 60, 90.0])
ROTATION = cv2.Rodrigues(TURN)[0]
LENSES = {
    "barrel": (-0.28, 0.09, 0.004, -0.003, -0.005),
    "pincushion": (0.2, 0.05, 0, 0),
    "rational": (0.5, 0.1, 0.001, 0.002, 0, 0.7, 0.2, 0.01),
}
FLAT = wt.Terrain(np.zeros((33, 33)), 10)
CENTRES = np.dstack(np.meshgrid(*map(np.arange, SIZE))).astype(float)


def camera_of(lens, eye=EYE):
    return wt.Camera.from_opencv(K, ROTATION, -ROTATION @ eye, SIZE, lens)


def pixels_of(points, lens, eye=EYE):
    return cv2.projectPoints(points.astype(float), TURN, -ROTATION @ eye, K, np.array(lens))[0][:, 0]


@pytest.fixture(scope="module")
def halves():
    """Two layers that meet at x = 160."""
    weights = np.zeros((2, 2, 2), np.uint8)
    weights[:, 0, 0] = weights[:, 1, 1] = 255
    material = wt.Material("splat", [wt.Layer(color="black"), wt.Layer(color="white")], weights)
    with wt.Renderer(wt.Scene(FLAT, material), SIZE) as renderer:
        yield renderer


@pytest.mark.parametrize("lens", LENSES.values(), ids=LENSES)
def test_each_array_shows_the_point_that_opencv_puts_on_the_pixel(halves, lens):
    other = EYE + np.array([9, 4, -3])
    frame = halves.render(camera_of(lens), gbuffer=True, flow_to=camera_of(lens, other))
    ground = frame.label > 0
    points = frame.position[ground] * (1, 1, 0)
    assert ground.mean() > 0.6 and abs(pixels_of(points, lens) - CENTRES[ground]).max() < 0.02
    assert frame.depth[ground] == pytest.approx((points - EYE) @ ROTATION[2], rel=1e-3)
    seen = ~frame.occluded[ground]
    there = pixels_of(points[seen], lens, other)
    assert seen.mean() > 0.6 and abs((CENTRES + frame.flow)[ground][seen] - there).max() < 0.05
    wrong = frame.label[ground] != 1 + (points[:, 0] > 160)
    assert (abs(pixels_of(points * (0, 1, 0) + (160, 0, 0), lens) - CENTRES[ground])[wrong] < 0.1).all()


def test_the_lit_picture_is_what_opencv_undistorts_into_a_pinholes(halves):
    frame = halves.render(camera_of(LENSES["barrel"]))
    straight = halves.render(camera_of(None)).scene
    cv2.setNumThreads(0)  # its pool does not start under Wine
    bent = cv2.undistort(frame.scene, K, np.array(LENSES["barrel"]))
    assert abs(bent - straight.astype(float)).mean() < 0.5 * abs(frame.scene - straight.astype(float)).mean()


@on_every_backend
def test_no_depth_lies_between_a_cliff_and_the_ground_behind_it(backend):
    heights = np.zeros((33, 33))
    heights[22:] = 50  # the plateau reaches y = 100
    with wt.Renderer(plain_scene(wt.Terrain(heights, 10)), SIZE, backend=backend, max_error=0) as renderer:
        z = renderer.render(camera_of(LENSES["barrel"]), gbuffer=["position"]).position[..., 2]
    z = z[np.isfinite(z)]
    assert 0.2 < (z > 25).mean() < 0.8 and np.minimum(abs(z), abs(z - 50)).max() < 0.1


def test_no_depth_lies_between_ridges_that_stand_one_behind_another():
    terrain = wt.Terrain(np.random.default_rng(0).random((129, 129)) * 3, 10)
    camera = wt.Camera((640, 0, 12), (640, 900, 0), 8, distortion=LENSES["barrel"])
    with wt.Renderer(plain_scene(terrain), SIZE, max_error=0) as renderer:
        frame = renderer.render(camera, gbuffer=["position", "depth"])
    x, y, z = np.moveaxis(frame.position, -1, 0)
    gaps_px = abs(z - terrain.height_at(x, y)) / frame.depth * camera.to_opencv(SIZE)[0][1, 1]
    assert np.isfinite(gaps_px).mean() > 0.4 and np.nanmax(gaps_px) < 0.4  # half a pixel of the face


def test_a_panorama_has_its_heading_in_the_middle_and_distances_for_depths(halves):
    eye, step = np.array([150, 160, 30.0]), np.array([0, 0, 5])
    frame = halves.render(
        wt.Camera.panorama(eye, 90), gbuffer=True, flow_to=wt.Camera.panorama(eye + step, 120)
    )
    bearing = np.radians(90 + (CENTRES[..., 0] + 0.5) / SIZE[0] * 360 - 180)
    rise = np.radians(90 - (CENTRES[..., 1] + 0.5) / SIZE[1] * 180)
    rays = np.dstack([np.sin(bearing) * np.cos(rise), np.cos(bearing) * np.cos(rise), np.sin(rise)])
    low, distance = rise < -0.25, -30 / np.sin(rise)
    assert np.isnan(frame.depth[rise > 0]).all()
    assert frame.depth[low] == pytest.approx(distance[low], rel=0.01)
    assert abs(frame.position - eye - rays * frame.depth[..., None])[low].max() < 1e-3
    assert not frame.occluded[low].any() and abs(frame.flow[low, 0] % 96 - 88).max() < 0.01
    fall = np.degrees(np.arctan2(35, distance * np.cos(rise)) + rise) / 180 * SIZE[1]
    assert abs(frame.flow[..., 1] - fall)[low].max() < 0.05


def test_a_panorama_that_turns_by_whole_columns_is_the_same_picture_so_it_has_no_seams():
    scene = plain_scene(FLAT, sun=wt.Sun(100, 20))
    with wt.Renderer(scene, (256, 128)) as renderer:
        first, turned = (renderer.render(wt.Camera.panorama((160, 160, 2), h)).scene for h in (0, 45))
    gaps = abs(np.roll(turned, 32, 1) - first.astype(float)).max(-1)
    assert gaps[66:].max() <= 2 and np.median(gaps, 0).max() <= 1 and np.ptp(first) > 100  # clouds alias


@pytest.mark.parametrize(
    "lens", [(0.1, 0.2), (0,) * 8 + (1, 0, 0, 0), "wide", (np.nan, 0, 0, 0), (-30, 0, 0, 0)]
)
def test_what_is_no_distortion_is_refused(halves, lens):
    with pytest.raises(wt.InputError, match="k1, k2, p1, p2"):
        halves.render(camera_of(lens))


@pytest.mark.parametrize("camera", [camera_of(LENSES["rational"]), wt.Camera.panorama((1, 2, 3), 40)])
def test_a_saved_scene_keeps_its_lens(camera, tmp_path):
    plain_scene(FLAT, camera=camera).save(tmp_path / "scene.toml")
    assert wt.Scene.open(tmp_path / "scene.toml").camera == camera
