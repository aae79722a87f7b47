"""Small terrains in tiny pools, against brute force and against the all-resident picture."""

import re
import sqlite3
import time
from contextlib import closing

import numpy as np
import pytest
from drawing import (
    SIZE,
    assert_no_cracks,
    assert_same_frame,
    draw,
    driver_of,
    hills,
    on_every_backend,
    parts_of,
    plain_scene,
    worst_errors,
)

import wgterrain as wt
from wgterrain.formats.heights import opening as height_files
from wgterrain.gpu.adapters import find_adapter
from wgterrain.render.driver import Driver
from wgterrain.render.settings import Settings
from wgterrain.render.terrain.paged import bounds
from wgterrain.render.view import View
from wgterrain.scene.terrain import field_of

POOL_MB = 2  # under a third of what 513 x 513 samples take
LOW = wt.Camera((60, 40, 130), (600, 700, 20))
OPPOSITE = wt.Camera((950, 990, 130), (500, 300, 20))


def landscape(shape=(513, 513), **settings):
    return wt.Terrain(hills(shape, 3, 120, 2.1), 2.0, **settings)


def paged(scene, size=SIZE, pool_mb=POOL_MB, **settings):
    renderer = wt.Renderer(scene, size, pool_mb=pool_mb, **settings)
    assert parts_of(renderer).store.layout.level >= 2
    return renderer


@pytest.fixture(autouse=True)
def several_windows(monkeypatch):
    monkeypatch.setattr(bounds, "_WINDOW", 192)


@on_every_backend
@pytest.mark.first_cases(1)
def test_a_paged_terrain_looks_like_the_resident_one(backend):
    scene = wt.Scene(landscape(), sun=wt.Sun(250, 8))
    whole = draw(scene, LOW, backend=backend)
    renderer = paged(scene, pool_mb=5, backend=backend)
    frame = renderer.render(LOW, gbuffer=True)
    both = np.isfinite(frame.depth) & np.isfinite(whole.depth)
    assert (np.isnan(frame.depth) != np.isnan(whole.depth)).mean() < 0.002
    assert 0.2 < whole.shadow[both].mean() < 0.8
    assert np.quantile(abs(frame.depth / whole.depth - 1)[both], 0.95) < 0.01
    assert abs(frame.normal - whole.normal)[both].mean() < 0.02
    assert abs(frame.scene.astype(int) - whole.scene).mean() < 2
    # Further away, pages lack the shadows of bumps that are smaller than a pixel.
    near = whole.depth < 2.0 * LOW.to_opencv(SIZE)[0][1, 1]
    assert near.sum() > 3000 and abs(frame.shadow - whole.shadow)[near].mean() < 0.03
    assert abs(frame.scene.astype(int) - whole.scene)[near].mean() < 2
    scene.sun = wt.Sun(250, 40)
    assert abs(renderer.render(LOW).scene.astype(int) - draw(scene, LOW, backend=backend).scene).mean() < 1


def test_the_outline_and_the_rims_of_voids_are_followed_to_the_pixel():
    heights = hills((437, 600), 5, 3000, 2.1)
    heights[hills(heights.shape, 6, 1, 2.4) > 0.7] = np.nan
    terrain = wt.Terrain(heights, (200, 150), curvature=True)
    renderer = paged(plain_scene(terrain), pool_mb=5)
    for camera in wt.Camera((6e4, 3e4, 1e5), (6e4, 3e4, 0)), wt.Camera((1.2e5, 7e4, 1.5e4), (8e4, 4e4, 0)):
        ground = np.isfinite(renderer.render(camera, gbuffer=True).depth)
        assert_no_cracks(renderer.mesh(), terrain)
        assert worst_errors(renderer.mesh(), terrain, camera, SIZE)[0] <= 1
        truly = np.isfinite(draw(plain_scene(terrain), camera, pixel_error=0.1).depth)
        around = np.lib.stride_tricks.sliding_window_view(np.pad(truly, 1, "edge"), (3, 3))
        assert 0.1 < truly.mean() < 0.9
        assert ground[around.all((2, 3))].mean() > 0.999
        assert not ground[~around.any((2, 3))].any()


def test_a_frame_does_not_depend_on_what_earlier_frames_left_in_the_pool():
    scene = plain_scene(landscape(), sun=wt.Sun(120, 10))
    renderer = paged(scene)
    renderer.render(OPPOSITE)
    scene.sun = wt.Sun(250, 8)
    renderer.render(wt.Camera((500, 20, 150), (400, 700, 20)))
    assert_same_frame(renderer.render(LOW, gbuffer=True), paged(scene).render(LOW, gbuffer=True))


@pytest.mark.parametrize("on_disk", [False, True])
@pytest.mark.first_cases(1)
def test_edits_give_the_frame_of_the_edited_heights(tmp_path, monkeypatch, on_disk):
    np.save(tmp_path / "ground.npy", landscape().heights)
    if on_disk:
        monkeypatch.setattr(height_files, "MAX_SAMPLES_IN_MEMORY", 0)
    terrain = wt.Terrain.open(tmp_path / "ground.npy", cell_size=2)
    scene = wt.Scene(terrain, wt.Material(relief=(0, 120)), wt.Sun(250, 15))
    early = paged(scene)
    before = early.render(LOW, gbuffer=True)
    terrain.edit(370, 110, np.full((25, 30), 118.0))
    terrain.edit(440, 60, np.full((9, 9), np.nan))
    afresh = wt.Scene(wt.Terrain(terrain.heights[:], 2), scene.material, scene.sun)
    expected = paged(afresh).render(LOW, gbuffer=True)
    assert (expected.scene != before.scene).mean() > 0.02
    assert_same_frame(early.render(LOW, gbuffer=True), expected)
    if on_disk:  # where the bounds outlive a renderer
        assert_same_frame(paged(scene).render(LOW, gbuffer=True), expected)
        unedited = wt.Scene(wt.Terrain.open(tmp_path / "ground.npy", cell_size=2), scene.material, scene.sun)
        assert_same_frame(paged(unedited).render(LOW, gbuffer=True), before)


def test_bounds_are_kept_on_disk_and_rebuilt_where_they_are_damaged(tmp_path, monkeypatch):
    monkeypatch.setattr(height_files, "MAX_SAMPLES_IN_MEMORY", 0)
    np.save(tmp_path / "ground.npy", landscape().heights)
    scene = plain_scene(wt.Terrain.open(tmp_path / "ground.npy", cell_size=2))
    first = paged(scene).render(LOW, gbuffer=True)
    with monkeypatch.context() as without:
        without.delattr(bounds.PagedBounds, "_build")
        assert_same_frame(paged(scene).render(LOW, gbuffer=True), first)
    with closing(sqlite3.connect(field_of(scene.terrain).store.entries.path)) as cache, cache:
        damage = "UPDATE entries SET data = zeroblob(length(data)) WHERE key LIKE 'derived/bounds%(2, %'"
        assert cache.execute(damage).rowcount > 0
    assert_same_frame(paged(scene).render(LOW, gbuffer=True), first)


@pytest.mark.first_cases(0)
def test_a_view_too_large_for_the_pool_is_drawn_in_parts():
    scene, camera, size = plain_scene(landscape()), wt.Camera((512, 512, 1200), (512, 512, 0)), (640, 640)
    renderer = paged(scene, size)
    assert driver_of(renderer).pool_share(view := View.of(camera, size), view, None) > 3
    frame, whole = renderer.render(camera, gbuffer=True), draw(scene, camera, size)
    np.testing.assert_allclose(frame.normal, whole.normal, atol=0.02)
    assert np.nanmax(abs(frame.depth - whole.depth)) < 0.5


def test_a_view_that_cannot_be_split_is_refused_with_a_size_that_will_do():
    scene, camera = plain_scene(landscape()), wt.Camera((512, 512, 1200), (512, 512, 0))
    with pytest.raises(wt.InputError, match="pool_mb") as refusal:
        draw(scene, camera, (48, 48), pool_mb=POOL_MB, max_error=0.01)
    needed = float(re.search(r"give (\d+)", str(refusal.value))[1])
    assert draw(scene, camera, (48, 48), pool_mb=needed, max_error=0.01).stats.triangles > 100_000
    with pytest.raises(wt.InputError, match="pool_mb: is too small") as refusal:
        wt.Renderer(scene, pool_mb=0.01)
    wt.Renderer(scene, pool_mb=float(str(refusal.value).split()[-1]))


def test_a_frame_that_does_not_wait_is_coarser_but_whole_until_its_pages_arrive():
    scene = plain_scene(landscape())
    renderer = paged(scene, pool_mb=4)
    exact = renderer.render(LOW).stats.triangles
    renderer._stills.driver = driver = Driver(find_adapter(), scene, Settings(pool_mb=4), wait=False)
    counts = []
    while not counts or driver.is_loading:
        driver.finish(driver.draw(View.of(LOW, SIZE)))
        if len(counts) % 5 == 0 or not driver.is_loading:
            assert_no_cracks(mesh := renderer.mesh(), scene.terrain)
        counts.append(len(mesh.faces))
        time.sleep(0.001)
    assert counts[0] < exact / 2
    assert counts[-1] == exact


@pytest.mark.first_cases(0)
def test_the_far_corner_of_65537_samples_has_no_jitter_at_walking_height(monkeypatch):
    monkeypatch.setattr(bounds, "_WINDOW", 8192)
    heights = np.zeros((33, 65_537), np.float32)
    heights[:, -64:] = hills((33, 64), 1, 1.0)
    terrain = wt.Terrain(heights, 3.0)
    camera = wt.Camera((196_600.123, 90.456, 2.7), (196_590, 85, 0))
    frame = paged(plain_scene(terrain), pool_mb=128, max_error=1e-5).render(camera, gbuffer=True)
    near = frame.depth < 20
    lens, rotation, _ = camera.to_opencv(SIZE)
    rows, columns = np.nonzero(near)
    rays = np.column_stack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(lens).T @ rotation
    points = camera.eye + rays * frame.depth[near][:, None]
    assert near.mean() > 0.4
    assert abs(terrain.height_at(*points[:, :2].T) - points[:, 2]).max() < 1e-4
