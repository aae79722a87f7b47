"""A budget, or a full pool, gives a coarser mesh and never a broken one."""

import math

import numpy as np
import pytest
from drawing import (
    SIZE,
    assert_same_frame,
    assert_sound,
    backend_in_turn,
    draw,
    driver_of,
    from_above,
    hills,
    on_every_backend,
    plain_scene,
    random_camera,
    random_terrain,
)

import wgterrain as wt
from wgterrain.render import driver
from wgterrain.render.terrain import mesh_pool

ROUGH = wt.Terrain(hills((257, 257), 1, 60, 1.5))
VIEW = wt.Camera((-20, -20, 120), (128, 128, 20))


@pytest.mark.parametrize("seed", range(200, 208))
@pytest.mark.first_cases(4)
def test_a_budget_is_kept_and_used_on_the_first_frame_after_every_jump(seed, caplog):
    terrain = random_terrain(seed)
    scene, backend = plain_scene(terrain), backend_in_turn(seed)
    cameras = [random_camera(terrain, 5 * seed + kind) for kind in range(5)]
    with wt.Renderer(scene, SIZE, backend=backend, pixel_error=0.1) as renderer:
        wanted = [renderer.render(camera).stats.triangles for camera in cameras]
    with wt.Renderer(scene, SIZE, backend=backend, budget=1) as renderer:
        least = [renderer.render(camera).stats.triangles for camera in cameras]
    budget = max(int(max(wanted) * (0.5, 0.2, 0.05)[seed % 3]), 100, *least)
    caplog.clear()
    with wt.Renderer(scene, SIZE, backend=backend, pixel_error=0.1, budget=budget) as renderer:
        for camera, count in zip(cameras, wanted, strict=True):
            frame = renderer.render(camera)
            assert_sound(renderer, frame, terrain, camera)
            if count > budget:
                assert 0.8 * budget <= frame.stats.triangles <= budget
            else:
                assert frame.stats.triangles == count
    assert not caplog.records


@on_every_backend
@pytest.mark.first_cases(1)
def test_a_square_of_a_power_of_two_keeps_any_budget_from_two_up(backend, caplog):
    errors = []
    for budget in 2, 3, 4, 10, 50, 1000, 20_000:
        with wt.Renderer(plain_scene(ROUGH), SIZE, backend=backend, pixel_error=0.1, budget=budget) as r:
            frame = r.render(VIEW)
            assert_sound(r, frame, ROUGH, VIEW)
        assert 0.8 * budget - 2 <= frame.stats.triangles <= budget
        errors.append(frame.stats.pixel_error)
    assert errors == sorted(errors, reverse=True) and errors[-1] < 5
    assert not caplog.records


def test_the_bound_is_infinite_where_unsplit_ground_may_pass_through_the_eye():
    camera = wt.Camera((100, 100, ROUGH.height_at(100, 100) + 1.7), (200, 200, 30))
    assert draw(plain_scene(ROUGH), camera, budget=20).stats.pixel_error == math.inf


def test_a_budget_that_the_view_does_not_need_changes_nothing():
    free, capped = draw(plain_scene(ROUGH), VIEW), draw(plain_scene(ROUGH), VIEW, budget=10**9)
    assert_same_frame(free, capped)
    assert free.stats == capped.stats


def test_only_the_outline_and_voids_exceed_a_budget_and_one_notice_says_so(caplog):
    heights = hills((100, 90), 2)
    heights[40:50, 30:45] = np.nan
    terrain = wt.Terrain(heights)
    camera = from_above(terrain)
    flat = draw(plain_scene(wt.Terrain(heights * 0 + 15)), camera).stats.triangles
    with wt.Renderer(plain_scene(terrain), SIZE, budget=10) as renderer:
        renderer.render(camera)
        frame = renderer.render(camera)
        assert_sound(renderer, frame, terrain, camera)
    assert 10 < frame.stats.triangles <= flat
    (notice,) = caplog.messages
    assert "budget of 10 is exceeded" in notice


def test_a_pool_that_is_too_small_grows_within_the_frame(monkeypatch, caplog):
    roomy = draw(plain_scene(ROUGH), VIEW)
    monkeypatch.setattr(driver, "FIRST_POOL", 256)
    grown = draw(plain_scene(ROUGH), VIEW)
    assert_same_frame(roomy, grown)
    assert roomy.stats == grown.stats and not caplog.records


@on_every_backend
@pytest.mark.parametrize("nodes", [300, 4000])
@pytest.mark.parametrize("budget", [None, 10**6])
@pytest.mark.first_cases(4)
def test_a_full_pool_acts_as_a_budget_with_a_notice(backend, nodes, budget, monkeypatch, caplog):
    monkeypatch.setattr(mesh_pool, "_MOST_NODES", nodes)
    with wt.Renderer(plain_scene(ROUGH), SIZE, backend=backend, pixel_error=0.05, budget=budget) as renderer:
        frame = renderer.render(VIEW, gbuffer=True)
        assert_sound(renderer, frame, ROUGH, VIEW)
        assert 0.6 * driver_of(renderer).pool.size <= frame.stats.triangles <= driver_of(renderer).pool.size
        assert_same_frame(frame, renderer.render(VIEW, gbuffer=True))
        far = renderer.render(wt.Camera((0, 0, 1e6), (128, 128, 0)))
    assert far.stats.pixel_error <= 0.05 < frame.stats.pixel_error
    (notice,) = caplog.messages
    assert "pool" in notice


def test_voids_that_no_pool_can_hold_are_refused_with_the_remedy(monkeypatch):
    monkeypatch.setattr(mesh_pool, "_MOST_NODES", 100)
    heights = np.zeros((129, 129))
    heights[::5, ::5] = np.nan
    with pytest.raises(wt.InputError, match='voids = "fill"'):
        draw(plain_scene(wt.Terrain(heights)))
