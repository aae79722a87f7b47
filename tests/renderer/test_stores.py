"""One suite for both stores of the ground: the resident one, and the paged one."""

from dataclasses import replace

import numpy as np
import pytest
from drawing import (
    BACKENDS,
    SIZE,
    assert_same_frame,
    assert_sound,
    draw,
    hills,
    parts_of,
    plain_scene,
    random_camera,
)

import wgterrain as wt
from wgterrain.scene.terrain import field_of

LOW = wt.Camera((15, 10, 45), (150, 175, 5))


def landscape(**settings):
    return wt.Terrain(hills((129, 129), 3, 30, 2.1), 2.0, **settings)


@pytest.mark.parametrize(("backend", "exaggeration"), [(BACKENDS[0], 1), (BACKENDS[-1], 2.5)])
@pytest.mark.first_cases(2)
def test_the_ground_keeps_its_pixel_error_and_has_no_cracks(store, backend, exaggeration):
    terrain = landscape(exaggeration=exaggeration)
    with wt.Renderer(plain_scene(terrain), SIZE, pixel_error=1.5, backend=backend) as renderer:
        assert bool(parts_of(renderer).store.page_sources) == (store == "paged")
        for seed in range(5):
            camera = random_camera(terrain, seed)
            frame = renderer.render(camera)
            assert assert_sound(renderer, frame, terrain, camera)[0] <= frame.stats.pixel_error <= 1.5


@pytest.mark.parametrize("settings", [{}, {"pixel_error": 6}, {"pixel_error": 50, "max_error": 0.4}])
def test_the_cpu_asks_for_every_page_that_the_shaders_would_use(paging, settings):
    """Its twin of the split priority is held against a frame that has all of the pages."""
    terrain = wt.Terrain(hills((129, 129), 4, 3000, 2.1), (300, 200), curvature=True, exaggeration=2)
    with paging():
        choosy, greedy = (wt.Renderer(plain_scene(terrain), SIZE, **settings) for _ in range(2))
    parts_of(greedy).store.bounds.summary.is_wanted = lambda field, level, places, *_: places[:, 0] >= 0
    for seed in range(5):
        camera = random_camera(terrain, seed)
        assert_same_frame(*(renderer.render(camera, gbuffer=True) for renderer in (choosy, greedy)))


def test_a_shadow_has_its_true_length_however_many_pages_it_crosses(store):
    heights = np.zeros((257, 257), np.float32)
    heights[:, 224:240] = 15
    scene = plain_scene(wt.Terrain(heights), sun=wt.Sun(90, np.degrees(np.arctan(15 / 150))))
    frame = draw(scene, wt.Camera((75, 128, 55), (75, 128, 0)))
    assert frame.shadow[:, 0].min() == 1 and frame.shadow[:, -1].max() == 0
    for x, shadow in zip(frame.position[..., 0], frame.shadow, strict=True):
        assert np.interp(0.5, shadow[::-1], x[::-1]) == pytest.approx(224 - 150, abs=3)


def test_a_change_to_the_opacity_mask_gives_the_frame_of_that_mask(store):
    scene = plain_scene(landscape(opacity=np.ones((40, 50))), sun=wt.Sun(250, 8))
    with wt.Renderer(scene, SIZE) as renderer:
        before = renderer.render(LOW, gbuffer=True)
        field_of(scene.terrain).opacity.write(28, 6, np.zeros((6, 9), np.uint8))
        after = renderer.render(LOW, gbuffer=True)
    assert (after.label != before.label).mean() > 0.02
    assert_same_frame(after, draw(replace(scene, terrain=landscape(opacity=scene.terrain.opacity)), LOW))


@pytest.mark.parametrize("cell", [1e-3, 1e-2])
@pytest.mark.parametrize(("base", "exaggeration"), [(1500, 1), (-4000, 3.3)])
def test_the_pixel_error_holds_for_tiny_cells_at_great_heights(store, cell, base, exaggeration):
    heights = base + hills((129, 129), 1, 12 * cell, 2.0).astype(float)
    heights[0, 0] = 0  # so that the range of the heights says nothing
    terrain = wt.Terrain(heights, cell, exaggeration=exaggeration)
    z = float(terrain.height_at(64 * cell, 64 * cell))
    camera = wt.Camera((64 * cell, 30 * cell, z + 50 * cell), (64 * cell, 64 * cell, z), 6)
    with wt.Renderer(plain_scene(terrain), SIZE) as renderer:
        depth = renderer.render(camera, gbuffer=True).depth.astype(float)
    lens, axes, _ = camera.to_opencv(SIZE)
    pixels = np.stack([*np.indices(depth.shape)[::-1], np.ones(depth.shape)], -1)
    points = camera.eye + pixels @ np.linalg.inv(lens).T @ axes * depth[..., None]
    points[..., 2] = terrain.height_at(points[..., 0], points[..., 1])
    seen = (points - camera.eye) @ axes.T @ lens.T
    assert np.linalg.norm(seen[..., :2] / seen[..., 2:] - pixels[..., :2], axis=-1).max() <= 1.01
