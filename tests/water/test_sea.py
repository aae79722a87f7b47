"""The sea: which files have one, where it lies, and which arrays it is in."""

import numpy as np
import pytest
from drawing import SIZE, draw, hills, on_every_backend, pixel_rays, plain_scene

import wgterrain as wt
from wgterrain.batch.recipe import Recipe
from wgterrain.heightfield.regions import distance_to, regions

ROWS, COLUMNS = np.mgrid[:65, :65]
OUT = np.hypot(ROWS - 32, COLUMNS - 32)
CONE = 3.0 * (20 - OUT)  # its shore is 200 m from the middle, at 10 m a cell
OBLIQUE = wt.Camera((320, -350, 260), (320, 320, 0))


def island(sea=0.0):
    return np.where(CONE > 0, CONE, sea)


def opened(folder, heights, **keys):
    np.save(folder / "heights.npy", np.asarray(heights, np.float32))
    return wt.Scene.open(folder / "heights.npy", cell_size=10, **keys)


GROUNDS = {
    "zeros round an island": (island(), True),
    "voids round an island": (island(np.nan), True),
    "zeros under cliffs": (np.where(COLUMNS > 20, 40 + hills((65, 65)), 0), True),
    "voids along a low coast": (np.where(COLUMNS > 20, 2.0 * (COLUMNS - 20), np.nan), True),
    "inland voids": (np.where(OUT < 15, np.nan, OUT - 14), False),
    "an inland pan at zero": (np.maximum(-CONE, 0), False),
    "a watershed in the hills": (np.where(OUT < 28, 400 + 5 * OUT, np.nan), False),
    "a watershed that drains to the sea": (np.where(OUT < 28, 0.2 * OUT, np.nan), False),
    "a watershed clipped with zeros": (np.where(OUT < 28, 400 + 5 * OUT, 0), False),
    "a sea floor": (np.minimum(-CONE, 0), False),
    "a sea floor with no land": (np.where(CONE > 0, -CONE, np.nan), False),
    "a border of zeros": (np.pad(3 + hills((63, 63)), 1), False),
    "a level plain": (np.zeros((65, 65)), False),
}


@pytest.mark.parametrize("name", GROUNDS)
def test_only_an_ocean_opens_with_a_sea(tmp_path, name):
    heights, is_ocean = GROUNDS[name]
    water = opened(tmp_path, heights).water
    assert (water and (water.level, water.sea)) == ((0, "backdrop") if is_ocean else None)


def test_a_scene_file_and_the_flags_have_the_last_word(tmp_path):
    scene, path = opened(tmp_path, island()), tmp_path / "heights.npy"
    scene.water = None
    scene.save(tmp_path / "dry.toml")
    assert wt.Scene.open(tmp_path / "dry.toml").water is None
    assert Recipe(path, water={"level": None}).open().water is None
    assert Recipe(path, land={"biome": "moon"}).open().water is None
    raised = Recipe(path, water={"level": 5.0}).open().water
    assert (raised.level, raised.sea) == (5, True)


@pytest.mark.parametrize("in_memory", [10**9, 0], ids=["memory", "disk"])
def test_filling_closes_inland_voids_and_leaves_the_ocean_at_zero(tmp_path, monkeypatch, in_memory):
    monkeypatch.setattr("wgterrain.formats.heights.opening.MAX_SAMPLES_IN_MEMORY", in_memory)
    heights = island(np.nan) + 1
    heights[24:27, 30:33] = np.nan
    scene = opened(tmp_path, heights, voids="fill")
    filled = scene.terrain.heights[:]
    assert (filled[CONE <= 0] == 0).all() and scene.water.sea == "backdrop"
    np.testing.assert_allclose(filled[24:27, 30:33], CONE[24:27, 30:33] + 1, atol=1.5)


def test_regions_and_distances_agree_with_brute_force():
    mask = np.random.default_rng(0).random((23, 31)) < 0.58
    lowest = np.where(mask, np.arange(mask.size).reshape(mask.shape), mask.size)
    for _ in range(mask.size):
        around = np.pad(lowest, 1, constant_values=mask.size)
        beside = [lowest, around[2:, 1:-1], around[:-2, 1:-1], around[1:-1, 2:], around[1:-1, :-2]]
        lowest = np.where(mask, np.min(beside, axis=0), mask.size)
    labels = regions(mask)
    pairs = set(zip(labels.ravel(), lowest.ravel(), strict=True))
    assert len(pairs) == len(np.unique(labels)) == len(np.unique(lowest)) > 10

    few = np.random.default_rng(1).random((23, 31)) < 0.01
    gaps = np.indices(few.shape).reshape(2, -1).T[:, None] - np.argwhere(few)
    np.testing.assert_allclose(distance_to(few, 7).ravel(), np.hypot(*gaps.T).min(0).clip(0, 7), 1e-6)


def on_sea(camera):
    rays = pixel_rays(camera, SIZE)
    points = camera.eye - rays * (camera.eye[2] / rays[..., 2:])
    return points, np.where(rays[..., 2] < -1e-3, np.hypot(*(points[..., :2] - 320).T).T, np.nan)


@on_every_backend
def test_a_sea_covers_zeros_and_outer_voids_out_to_the_horizon_but_no_inland_void(backend):
    heights = np.where(COLUMNS < 32, island(), island(np.nan))
    heights[36:42, 29:36] = np.nan
    scene = plain_scene(wt.Terrain(heights, 10), water=wt.Water(0, sea=True))
    with wt.Renderer(scene, SIZE, backend=backend) as renderer:
        for camera in (
            OBLIQUE,
            wt.Camera((320, -100, 12), (320, 320, 0), 90),
            wt.Camera((320, 250, 900), (320, 250, 0)),
        ):
            frame, (points, out) = renderer.render(camera, gbuffer=True), on_sea(camera)
            wet = frame.label == 2
            assert wet[
                (out > 220) & ((points[..., 1] < 320) | (abs(points[..., 0] - 320) > 0.4 * out + 400))
            ].all()
            assert not wet[~(out > 180)][np.isfinite(out[~(out > 180)])].any()
            np.testing.assert_allclose(
                frame.position[wet & (out < 9e3)], points[wet & (out < 9e3)], 1e-3, 1e-2
            )
        assert frame.legend[2] == "water" and frame.label[SIZE[1] // 2, SIZE[0] // 2] == 0


@pytest.mark.parametrize("curvature", [False, True])
def test_ground_exactly_at_the_level_is_under_it(store, curvature):
    terrain = wt.Terrain(island() + 1234.5, 100, curvature=curvature, exaggeration=1.3)
    frame = draw(
        plain_scene(terrain, water=wt.Water(1234.5)), wt.Camera((3200, 100, 3600), (3200, 2500, 1600))
    )
    places = frame.position[..., :2] - 3200
    out = np.where(abs(places).max(-1) < 3190, np.hypot(*places.T).T, np.nan)
    assert (frame.label[out > 2400] == 2).all() and (frame.label[out < 1900] == 1).all()


def test_a_backdrop_is_the_same_sea_in_the_picture_and_in_no_other_array():
    heights = np.where(COLUMNS < 32, island(-4), island(np.nan))
    heights[-12:, 5:15] = 30  # land that the outline cuts
    scene = plain_scene(wt.Terrain(heights, 10))
    with wt.Renderer(scene, SIZE, antialias=False) as renderer:
        frames = []
        for scene.water in None, wt.Water(0, "backdrop"), wt.Water(0, True):
            frames.append(renderer.render(OBLIQUE, gbuffer=True))
    dry, backdrop, sea = frames
    for name in "depth", "position", "normal", "color", "shadow", "label":
        np.testing.assert_array_equal(getattr(backdrop, name), getattr(dry, name), err_msg=name)
    assert backdrop.legend == dry.legend and (backdrop.scene != dry.scene).any(-1).mean() > 0.5
    np.testing.assert_array_equal(backdrop.scene, sea.scene)


def test_a_backdrop_lays_no_beach_on_the_built_in_ground():
    scene = wt.Scene(wt.Terrain(island(), 10))
    with wt.Renderer(scene, SIZE) as renderer:
        dry = renderer.render(OBLIQUE, gbuffer=True)
        scene.water = wt.Water(0, "backdrop")
        np.testing.assert_array_equal(renderer.render(OBLIQUE, gbuffer=True).color, dry.color)


def test_an_orthographic_view_is_all_sea_round_the_island():
    scene = plain_scene(wt.Terrain(island(), 10), water=wt.Water(0, True))
    frame = draw(scene, wt.Camera.orthographic((320, 320, 0), 6000, 30, 65))
    assert frame.label.all() and abs(frame.position[frame.label == 2, 2]).max() < 0.05


def test_mist_hides_the_sea_behind_a_mainland_and_leaves_the_arrays_and_the_open_sea():
    scene = wt.Scene(wt.Terrain(np.maximum(COLUMNS - 32.0, 0) * 3, 60), water=wt.Water(0, True))
    camera = wt.Camera.orthographic((1920, 1920, 0), 12_000)
    with wt.Renderer(scene, SIZE, antialias=False) as renderer:
        coast = renderer.render(camera, gbuffer=True)
        scene.terrain.edit(0, 0, np.pad(scene.terrain.heights[8:-8, 8:-8], 8))
        isle = renderer.render(camera, gbuffer=True)
    west, east = np.s_[40:56, :20], np.s_[40:56, -20:]
    assert abs(coast.scene[west].astype(int) - isle.scene[west]).max() <= 2
    assert (coast.scene[east][..., 0] > isle.scene[east][..., 0] + 25).all()
    for name in "label", "color", "position":
        np.testing.assert_allclose(getattr(coast, name)[east], getattr(isle, name)[east], atol=0.01)


def test_ground_deep_under_a_sea_does_not_show_at_the_outline():
    trench = np.where(abs(COLUMNS - 32) > 29, -900.0, -200)
    frame = draw(
        plain_scene(wt.Terrain(trench, 10), water=wt.Water(0, True)),
        wt.Camera((760, 320, 300), (620, 320, 0), 20),
        antialias=False,
    )
    assert abs(np.diff(frame.scene.astype(int), axis=0)).max() < 25
