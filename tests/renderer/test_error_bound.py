"""The mesh against brute force over the full-resolution heights."""

import numpy as np
import pytest
from drawing import (
    SIZE,
    assert_sound,
    backend_in_turn,
    drawn_samples,
    driver_of,
    extent,
    from_above,
    hills,
    in_view,
    on_every_backend,
    plain_scene,
    project,
    random_camera,
    random_terrain,
    rasterise,
    rounding_m,
)

import wgterrain as wt


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.first_cases(10)
def test_no_drawn_point_is_further_from_the_ground_than_the_pixel_error(seed):
    terrain, pixel_error = random_terrain(seed), (0.5, 1, 3, 8, 30)[seed % 5]
    with wt.Renderer(plain_scene(terrain), SIZE, backend=backend_in_turn(seed), pixel_error=pixel_error) as r:
        for camera in (random_camera(terrain, 5 * seed + kind) for kind in range(5)):
            frame = r.render(camera)
            assert_sound(r, frame, terrain, camera)
            assert frame.stats.pixel_error <= pixel_error


@pytest.mark.parametrize("seed", range(100, 108))
def test_max_error_caps_the_vertical_error_however_far_the_ground_is(seed):
    terrain = random_terrain(seed)
    max_error = (0, 0.02, 0.1, 0.5)[seed % 4] * float(np.nanstd(terrain.heights))
    settings = {"backend": backend_in_turn(seed // 4), "pixel_error": 50, "max_error": max_error}
    with wt.Renderer(plain_scene(terrain), SIZE, **settings) as renderer:
        for camera in (random_camera(terrain, 5 * seed + kind) for kind in (0, 3)):
            _, metres = assert_sound(renderer, renderer.render(camera), terrain, camera)
            assert metres <= max_error + 1e-9


@on_every_backend
@pytest.mark.parametrize("shape", [(2, 2), (2, 3), (3, 2), (2, 70), (67, 2), (3, 3), (4, 4), (18, 34)])
def test_any_grid_is_drawn_whole_and_with_its_own_diagonals(backend, shape):
    terrain = wt.Terrain(np.random.default_rng(0).uniform(0, 1, shape), (2.0, 3.0))
    width, depth = extent(terrain)
    camera = wt.Camera((width / 2, depth / 2, 400), (width / 2, depth / 2, 0))
    with wt.Renderer(plain_scene(terrain), SIZE, backend=backend, max_error=0) as renderer:
        assert_sound(renderer, renderer.render(camera), terrain, camera)
        mesh = renderer.mesh()
    assert len(mesh.faces) == 2 * (shape[0] - 1) * (shape[1] - 1)
    x, y, z = mesh.triangles_center.T
    np.testing.assert_allclose(z, terrain.height_at(x, y), atol=1e-6)


def test_a_large_map_has_no_cracks_and_the_bound_is_not_slack():
    terrain = wt.Terrain(hills((513, 700), 3, 900, 2.2), 10.0)
    camera = wt.Camera((300, 200, 1100), (4000, 3000, 400))
    with wt.Renderer(plain_scene(terrain), (320, 180)) as renderer:
        frame = renderer.render(camera)
        pixels, _ = assert_sound(renderer, frame, terrain, camera)
    assert 0.5 < pixels <= 1
    assert frame.stats.triangles < 0.1 * 2 * 512 * 699


def test_one_raised_sample_is_never_lost_on_a_plain():
    rng = np.random.default_rng(0)
    terrain = wt.Terrain(np.zeros((257, 257)))
    camera = wt.Camera((128, -300, 200), (128, 128, 0))
    with wt.Renderer(plain_scene(terrain), SIZE) as renderer:
        assert renderer.render(camera).stats.triangles == 2
        for row, col in rng.integers(257, size=(4, 2)):
            terrain.edit(row, col, [[12.0]])
            assert_sound(renderer, renderer.render(camera), terrain, camera)
            assert rasterise(renderer.mesh(), terrain)[0][256 - row, col] == 12


def test_ground_out_of_view_is_left_out():
    terrain = wt.Terrain(hills((257, 257), 1, 5))
    camera = wt.Camera((60, 60, 30), (60, 60, 0))
    with wt.Renderer(plain_scene(terrain), SIZE, max_error=0) as renderer:
        shown = 2 * in_view(camera, SIZE, drawn_samples(terrain)).sum()
        assert renderer.render(camera).stats.triangles < 1.5 * shown
        away = renderer.render(wt.Camera((60, 60, 30), (60, 60, 99)), gbuffer=True)
        assert away.stats.triangles == len(renderer.mesh().faces) == 0
    assert np.isnan(away.depth).all()


@on_every_backend
def test_every_pixel_is_within_the_error_of_the_ground_above_or_below_it(backend):
    terrain = wt.Terrain(hills((150, 200), 2, 60), (2.0, 1.5), exaggeration=1.5)
    camera = wt.Camera((20, 10, 130), (250, 150, 30), 80)
    with wt.Renderer(plain_scene(terrain), SIZE, backend=backend, pixel_error=4) as renderer:
        frame = renderer.render(camera, gbuffer=True)
    drawn = frame.position[np.isfinite(frame.depth)].astype(float)
    true = np.column_stack([drawn[:, :2], terrain.height_at(*drawn[:, :2].T)])
    pixels = np.linalg.norm(project(camera, SIZE, drawn)[0] - project(camera, SIZE, true)[0], axis=1)
    assert 1 < np.nanmax(pixels) <= frame.stats.pixel_error <= 4


@on_every_backend
@pytest.mark.parametrize("pixel_error", [1, 8])
def test_no_sky_shows_through_the_ground(backend, pixel_error):
    heights = hills((200, 200), 4, 25, 1.5)
    terrain = wt.Terrain(heights + 30 * (heights > 12), exaggeration=1.3)
    with wt.Renderer(plain_scene(terrain), (400, 300), backend=backend, pixel_error=pixel_error) as renderer:
        for eye in (100, 100, 150), (100, 70, 130), (80, 90, 110):
            frame = renderer.render(wt.Camera(eye, (100, 100, 0), 45), gbuffer=True)
            assert np.isfinite(frame.depth).all()
            # mesh() would weld a crack shut, so ask every triangle for its own corners.
            samples, z = driver_of(renderer).pool.read()
            welded = rasterise(renderer.mesh(), terrain)[0][samples[..., 1], samples[..., 0]]
            np.testing.assert_allclose(z, welded, rtol=0, atol=1e-9)


def test_curvature_bends_even_a_plain():
    terrain = wt.Terrain(np.zeros((65, 65)), 3000.0, curvature=True)
    with wt.Renderer(plain_scene(terrain), SIZE, max_error=5) as renderer:
        camera = from_above(terrain)
        _, metres = assert_sound(renderer, renderer.render(camera), terrain, camera)
        assert renderer.mesh().bounds[0, 2] == pytest.approx(-(96e3**2) / 6_371_008.8, abs=1)
    assert metres <= 5


def test_the_surface_changes_less_as_the_cameras_step_shrinks():
    terrain = wt.Terrain(hills((129, 129), 5, 40))
    ground = drawn_samples(terrain)

    def largest_change(renderer, step_m):
        """Over eight steps, and where it began. A pop would stay as large when that step is cut in eight."""
        cameras = [wt.Camera((64, y, 70), (64, y + 100, 0)) for y in start + step_m * np.arange(9)]
        surfaces = [renderer.render(camera) and rasterise(renderer.mesh(), terrain)[0] for camera in cameras]
        shown = np.all([in_view(camera, SIZE, ground) for camera in cameras], axis=0)
        changes = np.abs(np.diff(surfaces, axis=0))[:, shown].max(axis=1)
        return changes.max(), start + step_m * changes.argmax()

    with wt.Renderer(plain_scene(terrain), SIZE, pixel_error=8) as renderer:
        start, changes = -60, []
        for step_m in 8, 1, 1 / 8, 1 / 64:
            change, start = largest_change(renderer, step_m)
            changes.append(change)
    assert changes[0] > 1 > 1000 * rounding_m(terrain)
    assert changes[2] < changes[0] / 8 and changes[3] < changes[0] / 40
