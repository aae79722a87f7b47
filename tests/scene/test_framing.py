"""With no camera, the picture is of the ground, wherever in its grid that lies and whatever its shape."""

import numpy as np
import pytest
from drawing import GREY, NEAR_M, SIZE, draw, drawn_samples, hills, in_view, pixel_rays, project

import wgterrain as wt
from wgterrain.scene.framing import framed


def only(shape, *parts):
    """Voids but for `parts`, which are indices."""
    heights = np.full(shape, np.nan, np.float32)
    for part in parts:
        heights[part] = 100
    return heights


def level_but(part, height):
    heights = np.zeros((129, 129))
    heights[part] = height
    return heights


ROWS, COLS = np.ogrid[:513, :513]
TERRAINS = {
    "hills": lambda: wt.Terrain(hills((100, 150)), 4),
    "one cell": lambda: wt.Terrain([[0, 0.1], [0.2, 0]]),
    "strip east": lambda: wt.Terrain(hills((2, 5000), relief=3)),
    "strip north": lambda: wt.Terrain(hills((3000, 9), relief=30), 10),
    "long cells": lambda: wt.Terrain(hills((65, 65), relief=3), (1, 200)),
    "island in a corner": lambda: wt.Terrain(only((513, 513), np.s_[:20, -20:])),
    "islet between coarse samples": lambda: wt.Terrain(only((513, 513), np.s_[301:304, 201:204])),
    "islands far apart": lambda: wt.Terrain(only((513, 513), np.s_[:12, :12], np.s_[-9:, -9:])),
    "diagonal corridor": lambda: wt.Terrain(only((513, 513), np.abs(ROWS - COLS) < 3)),
    "atoll": lambda: wt.Terrain(only((513, 513), np.abs(np.hypot(ROWS - 256, COLS - 256) - 240) < 3)),
    "cut away": lambda: wt.Terrain(np.zeros((513, 513)), opacity=(ROWS < 9) & (COLS < 9)),
    "mast": lambda: wt.Terrain(level_but(np.s_[64, 64], 5000)),
    "pit": lambda: wt.Terrain(level_but(np.s_[60:70, 60:70], -9000)),
    "sheer drop": lambda: wt.Terrain(level_but(np.s_[:, :50], 8000)),
    "needles": lambda: wt.Terrain(hills((65, 65), relief=60_000)),
    "under the microscope": lambda: wt.Terrain(hills((65, 65), relief=1e-4), 1e-5),
}


@pytest.mark.parametrize("name", TERRAINS)
def test_the_ground_takes_a_good_part_of_the_default_view(name):
    terrain = TERRAINS[name]()
    for material, size in (GREY, (24, 14)), (wt.Material("drape", image=np.ones((2, 2))), (14, 20)):
        camera = framed(wt.Scene(terrain, material), size)
        rays = pixel_rays(camera, size).reshape(-1, 3)
        hits = terrain.raycast(camera.eye + NEAR_M * rays, rays)
        assert np.isfinite(hits[:, 0]).mean() > 0.04, material.kind
        assert not camera.eye[2] <= terrain.height_at(*camera.eye[:2])


def cone(shape, row, column, radius, height):
    return height * (1 - np.hypot(*(np.indices(shape).T - (row, column)).T) / radius)


@pytest.mark.parametrize("sea", [0, np.nan, -20])
@pytest.mark.parametrize("size", [(160, 90), (90, 160)])
def test_an_island_is_seen_whole_and_large(sea, size):
    heights = cone((257, 257), 90, 150, 50, 200)
    terrain = wt.Terrain(np.where(heights > 0, heights, sea), 10)
    camera = framed(wt.Scene(terrain, water=wt.Water(0, "backdrop")), size)
    land = drawn_samples(terrain)[heights[::-1] > 0]
    assert in_view(camera, size, land).all() and np.ptp(project(camera, size, land)[0][:, 0]) > 0.6 * size[0]


@pytest.mark.parametrize("summit", [(20, 20), (20, 235), (235, 20), (235, 235), (128, 128)])
def test_the_summit_is_in_view_and_no_wall(summit):
    heights = hills((257, 257), relief=60) + np.maximum(cone((257, 257), *summit, 40, 300), 0)
    terrain, size = wt.Terrain(heights, 20), (160, 90)
    camera, samples = framed(wt.Scene(terrain), size), drawn_samples(terrain)
    assert in_view(camera, size, samples[256 - summit[0], summit[1]], margin_px=8)
    x, y, _ = camera.eye
    sides = (y < 0, samples[0]), (y > 5120, samples[-1]), (x < 0, samples[:, 0]), (x > 5120, samples[:, -1])
    assert not any(faces and in_view(camera, size, side).any() for faces, side in sides)


@pytest.mark.parametrize("turns", range(4))
def test_a_coast_is_seen_from_the_sea(turns):
    inland = np.indices((129, 129))[1] - 50.0
    terrain = wt.Terrain(np.rot90(np.maximum(inland, 0) * 4, turns), 30)
    camera = framed(wt.Scene(terrain, water=wt.Water(0, "backdrop")), (160, 90))
    shore = drawn_samples(terrain)[np.rot90(inland == 1, turns)[::-1]]
    foot = terrain.raycast(camera.eye, pixel_rays(camera, (160, 90))[-1, 80])[0]
    assert in_view(camera, (160, 90), shore).mean() > 0.5 and not foot[2] > 1e-6


def test_a_wide_plain_shows_no_corner():
    terrain = wt.Terrain(hills((129, 129), relief=50), 100)
    camera, samples = framed(wt.Scene(terrain), (160, 90)), drawn_samples(terrain)
    assert not in_view(camera, (160, 90), samples[::128, ::128].reshape(-1, 3), margin_px=12).any()


def test_the_holes_of_a_tile_map_are_left_out():
    numbers = np.full((32, 32), -1)
    numbers[2:6, 24:28] = 0
    material = wt.Material("tiles", atlas=np.ones((4, 4)), grid=(1, 1), map=numbers)
    camera = framed(wt.Scene(wt.Terrain(np.zeros((129, 129))), material), (160, 90))
    pixels, _ = project(
        camera, (160, 90), np.array([(97, 105, 0), (111, 119, 0), (97, 119, 0), (111, 105, 0)])
    )
    assert (abs(pixels - (80, 45)) < (80, 45)).all() and np.ptp(pixels[:, 0]) > 70


def test_a_great_mountain_is_shown_with_most_of_the_land_behind_the_eye():
    summit = np.maximum(6000 - 200 * np.hypot(ROWS - 90, COLS - 130), 0)
    camera = framed(wt.Scene(wt.Terrain(summit, 300)), (160, 90))
    ahead = np.subtract(camera.target, camera.eye)
    to_summit = np.subtract((130 * 300, (512 - 90) * 300, 6000), camera.eye)
    assert np.dot(np.subtract((256 * 300, 256 * 300, 0), camera.eye), ahead) < 0
    assert np.dot(ahead, to_summit) > 0.85 * np.linalg.norm(ahead) * np.linalg.norm(to_summit)


def test_a_range_that_voids_have_torn_is_seen_against_cloud():
    heights = hills((129, 129), relief=300) + np.maximum(cone((129, 129), 40, 64, 40, 6000), 0)
    heights[(heights > 3000) & (np.random.default_rng(0).random(heights.shape) < 0.3)] = np.nan
    scene = wt.Scene(wt.Terrain(heights, 800))
    frame = draw(scene, framed(scene, SIZE))
    is_sky = ~np.isfinite(frame.depth)
    is_under_summit = np.logical_or.accumulate(~is_sky.all(1))[:, None]
    behind = frame.scene[is_sky & is_under_summit].astype(int)
    assert len(behind) > 100 and np.median(behind[:, 0]) > 170 and np.median(np.ptp(behind, axis=1)) < 30
