import numpy as np
import pytest
from drawing import hills

import wgterrain as wt
from wgterrain.viewer import history
from wgterrain.viewer.history import History
from wgterrain.viewer.sculpting import BRUSHES, Sculptor


def sculptor_of(heights, brush, cell=(2, 3)):
    sculptor = Sculptor(scene := wt.Scene(wt.Terrain(heights, cell)))
    sculptor.history = History(scene)
    sculptor.brush, sculptor.radius_m = brush, 20
    return sculptor


def stroke(sculptor, *points, seconds=0.2):
    for point in points:
        sculptor.dab(*point, seconds)
    sculptor.lift()
    sculptor.history.commit()
    return sculptor.terrain.heights.copy()


@pytest.mark.parametrize(("brush", "sign"), [("raise", 1), ("lower", -1)])
def test_a_brush_changes_a_circle_of_metres_round_its_point(brush, sign):
    change = sign * stroke(sculptor_of(np.zeros((50, 70)), brush), (100, 30))
    rows, cols = np.indices(change.shape)
    distance = np.hypot(2 * cols - 100, 3 * (49 - rows) - 30)
    assert np.array_equal(change > 0, distance < 20)
    assert distance.flat[change.argmax()] == 0 and change.min() == 0


def test_flatten_levels_the_ground_to_where_the_stroke_began():
    heights = hills((50, 70))
    after = stroke(sculptor_of(heights, "flatten"), (40, 60), (50, 60), (60, 60), seconds=10)
    assert after[29, 20:31] == pytest.approx(heights[29, 20], abs=1e-3)


def test_smooth_takes_noise_off_a_slope_and_keeps_the_slope():
    slope = np.tile(np.arange(70.0), (50, 1))
    noise = np.random.default_rng(0).normal(size=slope.shape)
    after = stroke(sculptor_of(slope + noise, "smooth"), *[(70, 75)] * 10)
    middle = np.s_[22:27, 31:40]
    assert np.abs(after - slope)[middle].mean() < 0.3 * np.abs(noise[middle]).mean()


@pytest.mark.parametrize("brush", ["raise", "flatten"])
def test_a_stroke_does_not_depend_on_the_frame_rate(brush):
    heights = hills((50, 70))
    slow, fast = (stroke(sculptor_of(heights, brush), *[(70, 75)] * n, seconds=1 / n) for n in (2, 50))
    assert np.abs(slow - heights).max() > 1
    assert slow == pytest.approx(fast, abs=1e-3)


@pytest.mark.parametrize("brush", BRUSHES)
def test_undo_and_redo_give_back_every_bit_and_voids_stay(brush):
    heights = hills((50, 70))
    heights[45:, :4] = np.nan
    sculptor = sculptor_of(heights, brush)
    states = [heights, stroke(sculptor, (0, 0), (30, 40)), stroke(sculptor, (20, 20), (138, 147), (150, 160))]
    assert np.array_equal(np.isnan(states[2]), np.isnan(heights))
    assert all(np.nanmax(np.abs(b - a)) > 0.1 for a, b in (states[:2], states[1:]))
    for action, index in ("undo", 1), ("undo", 0), ("undo", 0), ("redo", 1), ("redo", 2), ("redo", 2):
        getattr(sculptor.history, action)()
        assert np.array_equal(sculptor.terrain.heights, states[index], equal_nan=True)


def test_edits_are_unsaved_just_when_they_differ_from_the_last_save():
    sculptor = sculptor_of(np.zeros((50, 70)), "raise")
    stroke(sculptor, (1000, 1000))
    assert not sculptor.history.is_unsaved
    stroke(sculptor, (70, 75))
    assert sculptor.history.is_unsaved
    sculptor.history.mark_saved()
    sculptor.history.undo()
    assert sculptor.history.is_unsaved
    sculptor.history.redo()
    assert not sculptor.history.is_unsaved
    sculptor.history.undo()
    stroke(sculptor, (10, 10))
    assert sculptor.history.is_unsaved and not sculptor.history.can_redo


def test_strokes_past_the_undo_memory_are_forgotten_but_stay_unsaved(monkeypatch):
    monkeypatch.setattr(history, "UNDO_BYTES", 1)
    sculptor = sculptor_of(np.zeros((50, 70)), "raise")
    first = stroke(sculptor, (70, 75))
    stroke(sculptor, (70, 75))
    sculptor.history.undo()
    sculptor.history.undo()
    assert np.array_equal(sculptor.terrain.heights, first) and sculptor.history.is_unsaved
