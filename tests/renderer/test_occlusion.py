"""Occlusion culling saves triangles and changes nothing."""

import numpy as np
import pytest
from drawing import (
    SIZE,
    assert_same_frame,
    backend_in_turn,
    draw,
    hills,
    on_every_backend,
    plain_scene,
    random_camera,
    random_terrain,
)

import wgterrain as wt


@pytest.mark.parametrize("seed", range(400, 412))
@pytest.mark.first_cases(6)
def test_the_frame_is_the_same_with_and_without_it(seed):
    terrain, size = random_terrain(seed), (157, 95)
    if seed % 6 == 0:
        terrain = wt.Terrain(terrain.heights, terrain.cell_size, opacity=hills((9, 9), seed, 1) > 0.3)
    scene, backend = plain_scene(terrain), backend_in_turn(seed // 2)
    with (
        wt.Renderer(scene, size, backend=backend, occlusion=True) as culling,
        wt.Renderer(scene, size, backend=backend, occlusion=False) as plain,
    ):
        for camera in (random_camera(terrain, 5 * seed + kind, size) for kind in range(5)):
            culled, whole = culling.render(camera, gbuffer=True), plain.render(camera, gbuffer=True)
            assert_same_frame(culled, whole)
            assert culled.stats.drawn <= culled.stats.triangles == whole.stats.triangles == whole.stats.drawn


@on_every_backend
def test_a_view_from_a_valley_floor_draws_at_most_half_the_triangles(backend):
    heights = hills((513, 513), 7, 700, 2.3)
    terrain = wt.Terrain(heights, 10.0)
    row, col = np.unravel_index(heights[384:, :128].argmin(), (129, 128))
    x, y = 10.0 * col, 10.0 * (128 - row)
    z = terrain.height_at(x, y) + 2
    camera = wt.Camera((x, y, z), (2560, 2560, z + 300))
    stats = draw(plain_scene(terrain), camera, (4 * SIZE[0], 4 * SIZE[1]), backend=backend).stats
    assert 0 < stats.drawn <= stats.triangles / 2
