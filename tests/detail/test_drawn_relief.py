"""The drawn relief against `height_at`, `normal_at` and rays."""

import numpy as np
import pytest
from drawing import BACKENDS, SIZE, assert_no_cracks, assert_same_frame, draw, hills, plain_scene, project

import wgterrain as wt


def rugged(cell_m=(30.0, 24.0), **keys):
    heights = hills((70, 75), 3, 20 * cell_m[0], 2.1) + 1000
    heights[20:23, 40] = np.nan
    return wt.Terrain(heights, cell_m, detail=1.0, **keys)


def on_foot(terrain, at=(31.4, 30.3), to=(60, 60), fall=0.1):
    (x, y), (far_x, far_y) = np.multiply([at, to], terrain.cell_size)
    z = float(terrain.height_at(x, y)) + 1.7
    return wt.Camera((x, y, z), (far_x, far_y, z - fall * np.hypot(far_x - x, far_y - y)), 70)


def pixels_off(terrain, camera, points):
    true = np.column_stack([points[:, :2], terrain.height_at(*points[:, :2].T)])
    return np.linalg.norm(project(camera, SIZE, points)[0] - project(camera, SIZE, true)[0], axis=1)


@pytest.mark.parametrize(("backend", "cell_m"), [(BACKENDS[0], (30.0, 24.0)), (BACKENDS[-1], (74.0, 92.0))])
@pytest.mark.first_cases(2)
def test_every_pixel_is_within_the_error_of_the_relief_and_the_mesh_has_no_cracks(store, backend, cell_m):
    terrain = rugged(cell_m, exaggeration=1.2, curvature=True)
    steps = wt.Terrain(np.zeros((2, 2)), np.divide(cell_m, 4096))
    with wt.Renderer(plain_scene(terrain), SIZE, backend=backend, pixel_error=2) as renderer:
        for camera in (
            on_foot(terrain),
            on_foot(terrain, (38.5, 46.2), (41, 49), 0.7),
            on_foot(terrain, to=(0, 9)),
        ):
            frame = renderer.render(camera, gbuffer=True)
            # A position is a float32, which at arm's length is a good part of a pixel.
            drawn = frame.position[frame.depth > 1].astype(float)
            assert len(drawn) > 2000
            assert np.nanmax(pixels_off(terrain, camera, drawn)) <= frame.stats.pixel_error <= 2
        assert_no_cracks(renderer.mesh(), steps)


@pytest.mark.first_cases(1)
def test_the_shaders_heights_are_the_queries_own(store):
    terrain = rugged(exaggeration=1.2, curvature=True)
    x, y = 38.7 * 30, 47.7 * 24  # by a void
    camera = wt.Camera((x, y, terrain.height_at(x, y) + 40), (x, y, 0), 60)
    with wt.Renderer(plain_scene(terrain), SIZE, max_error=0.02) as renderer:
        frame = renderer.render(camera, gbuffer=True)
    x, y, z = frame.position[np.isfinite(frame.depth)].astype(float).T
    assert np.nanmax(abs(terrain.height_at(x, y) - z)) < 0.02
    terrain.detail = 0
    assert np.nanmax(abs(terrain.height_at(x, y) - z)) > 1


def test_ground_that_is_hidden_is_left_coarse_and_no_pixel_changes():
    terrain = rugged()
    for to in (60, 60), (0, 9), (70, 2):
        hiding, whole = (
            draw(plain_scene(terrain), on_foot(terrain, to=to), occlusion=on) for on in (True, False)
        )
        np.testing.assert_allclose(hiding.depth, whole.depth, rtol=1e-5)
    assert hiding.stats.triangles < 0.8 * whole.stats.triangles


def test_the_light_follows_the_relief():
    terrain = wt.Terrain(
        np.tile(40.0 * np.arange(12), (12, 1)), 30.0, detail=1
    )  # a plane that rises to the east
    sun = wt.Sun(0, 6)
    frame = draw(plain_scene(terrain, sun=sun), wt.Camera((20, 165, 300), (165, 165, 220), 30))
    points = frame.position[::3, ::3].reshape(-1, 3).astype(float)
    normals, lit = frame.normal[::3, ::3].reshape(-1, 3), frame.shadow[::3, ::3].ravel() > 0.5
    assert np.corrcoef(normals[:, 1], terrain.normal_at(*points[:, :2].T)[:, 1])[0, 1] > 0.9
    points[:, 2] = terrain.height_at(*points[:, :2].T) + 0.02
    is_clear = np.isnan(terrain.raycast(points, (0, 1, np.tan(np.radians(6))))[:, 0])
    assert 0.2 < is_clear.mean() < 0.8 and (lit == is_clear).mean() > 0.8


def test_a_frame_after_an_edit_and_a_new_strength_is_a_fresh_renderers(store):
    terrain = rugged()
    scene, camera = plain_scene(terrain), on_foot(terrain, (31.4, 30.3), (34, 34))
    with wt.Renderer(scene, SIZE) as renderer:
        terrain.detail = 0.5
        renderer.render(camera)
        terrain.edit(35, 33, terrain.heights[35:37, 33:36] + 45)
        scene.sun = wt.Sun(100, 12)
        after = renderer.render(camera, gbuffer=True)
    assert_same_frame(
        after, draw(plain_scene(wt.Terrain(terrain.heights, (30, 24), detail=0.5), sun=scene.sun), camera)
    )
