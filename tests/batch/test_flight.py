"""A flight passes through its poses on time, smoothly and above the ground."""

from pathlib import Path

import numpy as np
import pytest

import wgterrain as wt
from wgterrain.batch.flight import fly, orbit
from wgterrain.formats.cameras.calibration import Pose

FILE = Path("poses.csv")
FLAT = wt.Scene(wt.Terrain(np.zeros((9, 9)), 1))


def poses_of(eyes, times, targets=None, fovs=None):
    targets = [(500, 5000, 0)] * len(eyes) if targets is None else targets
    rows = zip(eyes, targets, fovs or [50] * len(eyes), times, strict=True)
    return [Pose(row, tuple(eye), tuple(aim), fov, time) for row, (eye, aim, fov, time) in enumerate(rows, 2)]


def eyes_of(takes):
    return np.array([take.camera.eye for take in takes])


def ridge(height=300):
    """It runs north at x = 500, on a plain of 1 km."""
    return wt.Terrain(np.tile(height * np.exp(-((np.arange(101) - 50) ** 2) / 18), (101, 1)), 10)


def test_each_pose_is_reached_at_its_time():
    eyes = [(0, 0, 50), (300, 40, 90), (350, 400, 60), (0, 500, 200)]
    targets = [(9, 9, 0), (500, 0, 0), (0, 900, 10), (-70, 0, 0)]
    takes = fly(FILE, poses_of(eyes, [2, 3, 6.5, 7], targets, [30, 60, 60, 45]), FLAT, 10)
    assert [take.time for take in takes] == pytest.approx(np.arange(20, 71) / 10)
    for index, eye, target, fov in zip([0, 10, 45, 50], eyes, targets, [30, 60, 60, 45], strict=True):
        camera = takes[index].camera
        assert (*camera.eye, *camera.target, camera.fov) == pytest.approx((*eye, *target, fov), abs=1e-9)


def test_poses_along_a_line_at_one_speed_are_flown_at_that_speed():
    times = np.array([0, 0.5, 3, 4])
    takes = fly(FILE, poses_of([(20 * t, 10 * t, 50) for t in times], times), FLAT, 8)
    assert eyes_of(takes) == pytest.approx(np.array([(20 * t, 10 * t, 50) for t in np.arange(33) / 8]))


@pytest.mark.parametrize("scene", [FLAT, wt.Scene(ridge())], ids=["free", "lifted"])
def test_the_velocity_never_jumps(scene):
    """At a kink, the largest change of velocity between frames would not shrink with the frames' spacing."""
    poses = poses_of([(100, 100, 60), (900, 300, 60), (800, 900, 90), (100, 800, 60)], [0, 2, 3, 6])
    coarse, fine = (
        np.abs(np.diff(eyes_of(fly(FILE, poses, scene, fps)), 2, 0)).max() * fps for fps in (25, 100)
    )
    assert fine < 0.3 * coarse


def test_the_camera_rests_between_equal_poses_and_the_fov_stays_within_its_poses():
    eyes = [(0, 0, 50), (900, 0, 50), (900, 0, 50), (0, 900, 50)]
    takes = fly(FILE, poses_of(eyes, [0, 0.2, 5, 5.2], fovs=[2, 178, 170, 2]), FLAT, 10)
    assert eyes_of(takes[2:51]) == pytest.approx(np.tile((900, 0, 50), (49, 1)))
    assert all(2 - 1e-9 <= take.camera.fov <= 178 + 1e-9 for take in takes)


@pytest.mark.parametrize("seed", range(6))
def test_a_low_flight_over_rough_ground_stays_above_it_and_keeps_its_poses(seed):
    rng = np.random.default_rng(seed)
    heights = rng.normal(size=(65, 65)).cumsum(0).cumsum(1) * 3 + rng.uniform(0, 30, (65, 65))
    terrain = wt.Terrain(heights, 10, exaggeration=1 + seed % 2, curvature=seed > 3)
    x, y = rng.uniform(0, 640, (2, 6))
    eyes = np.stack([x, y, terrain.height_at(x, y) + 1.7], axis=1)
    flown = eyes_of(fly(FILE, poses_of(eyes, range(6)), wt.Scene(terrain), 40))
    assert flown[::40] == pytest.approx(eyes)
    assert np.nanmin(flown[:, 2] - terrain.height_at(flown[:, 0], flown[:, 1])) > 0.8


def test_a_ridge_between_two_frames_is_flown_over():
    flown = eyes_of(fly(FILE, poses_of([(0, 500, 50), (1000, 500, 50)], [0, 1]), wt.Scene(ridge()), 5))
    assert flown[2:4, 0].tolist() == pytest.approx([400, 600])  # the ground there is about 1 m high
    assert flown[2:4, 2].min() > 250


def test_a_pose_under_the_ground_or_the_water_is_lifted_and_named(caplog):
    scene = wt.Scene(ridge(), water=wt.Water(40))
    poses = poses_of([(100, 100, 20), (500, 100, 100), (900, 100, 80)], [0, 1, 2])
    flown = eyes_of(fly(FILE, poses, scene, 20))
    assert (flown[:, 2] > np.maximum(scene.terrain.height_at(flown[:, 0], flown[:, 1]), 40)).all()
    assert "row 2, row 3, and" in caplog.text


def test_an_eye_that_passes_through_its_target_keeps_its_direction():
    takes = fly(FILE, poses_of([(0, 0, 9), (20, 0, 9)], [0, 1], [(10, 0, 9)] * 2), FLAT, 4)
    assert takes[2].camera.eye == (10, 0, 9)
    assert takes[2].camera.target[0] > 10


@pytest.mark.parametrize(
    ("times", "words"),
    [
        ([0], "two or more"),
        ([0, None, 2], "row 3"),
        ([0, 2, 2], "row 4"),
        ([3, 1], "row 3"),
        ([0, 1e8], "seconds"),
    ],
)
def test_bad_times_are_refused(times, words):
    with pytest.raises(wt.InputError, match=f"poses.csv.*{words}"):
        fly(FILE, poses_of([(0, 0, 9)] * len(times), times), FLAT, 30)


def test_an_orbit_is_one_even_turn_that_loops():
    takes = orbit(wt.Camera((30, 40, 70), (0, 0, 5), 35), FLAT, 2, 6)
    angles = np.arctan2(40, 30) + np.radians(30) * np.arange(12)
    assert eyes_of(takes) == pytest.approx(np.stack([50 * np.cos(angles), 50 * np.sin(angles), [70] * 12], 1))
    assert {(take.camera.target, take.camera.fov) for take in takes} == {((0, 0, 5), 35)}


def test_an_orbit_rises_to_clear_the_highest_ground_on_its_circle():
    heights = eyes_of(orbit(wt.Camera((100, 500, 50), (400, 500, 0)), wt.Scene(ridge()), 2, 30))[:, 2]
    assert 300 < heights.min() == heights.max() < 340


def test_an_orbit_that_looks_straight_down_turns_the_picture():
    takes = orbit(wt.Camera((4, 4, 50), (4, 4, 0)), FLAT, 1, 4)
    tops = [-take.camera.to_opencv((8, 8))[1][1] for take in takes]
    assert np.array(tops) == pytest.approx(np.array([(0, 1, 0), (-1, 0, 0), (0, -1, 0), (1, 0, 0)]))
