"""A frame's arrays, against geometry."""

import dataclasses
import io

import numpy as np
import pytest
from drawing import (
    NEAR_M,
    SIZE,
    assert_same_frame,
    backend_in_turn,
    draw,
    extent,
    from_above,
    hills,
    on_every_backend,
    pixel_rays,
    plain_scene,
    random_camera,
    random_terrain,
)
from PIL import Image

import wgterrain as wt
from wgterrain.render.frame import arrays_of

HILLS = wt.Terrain(hills((65, 80), 1, 25, 2.2), (2.0, 2.5))
OUTSIDE = wt.Camera((-40, -50, 90), (80, 80, 0))


def depths_of(mesh, camera, size):
    """Every pixel's ray against every triangle: the nearest hit's depth, and whether it is from below."""
    rays = pixel_rays(camera, size).reshape(-1, 3)
    a, b, c = np.moveaxis(mesh.triangles - camera.eye, 1, 0)
    sides = np.stack([rays @ np.cross(p, q).T for p, q in ((b, c), (c, a), (a, b))])
    with np.errstate(divide="ignore", invalid="ignore"):
        depth = np.einsum("tk,tk->t", a, np.cross(b, c)) / sides.sum(axis=0)
        inside = (sides / sides.sum(axis=0)).min(axis=0)
    depth = np.where((inside >= 0) & (depth > NEAR_M), depth, np.inf)
    above, below = (
        np.where(side * sides.sum(axis=0) > 0, depth, np.inf).min(axis=1, initial=np.inf) for side in (-1, 1)
    )
    return np.minimum(above, below).reshape(size[::-1]), (below < above).reshape(size[::-1])


@on_every_backend
def test_the_arrays_have_their_types_and_their_values_on_the_sky(backend):
    frame = draw(plain_scene(HILLS), OUTSIDE, (101, 53), backend=backend)
    sky = np.isnan(frame.depth)
    assert 0.2 < sky.mean() < 0.9
    for name, dtype, channels, on_sky in [
        ("color", np.uint8, (3,), 0),
        ("normal", np.float32, (3,), np.nan),
        ("position", np.float32, (3,), np.nan),
        ("depth", np.float32, (), np.nan),
        ("shadow", np.float32, (), np.nan),
        ("label", np.uint16, (), 0),
    ]:
        array = getattr(frame, name)
        assert (array.dtype, array.shape) == (dtype, (53, 101, *channels))
        np.testing.assert_array_equal(array[sky], on_sky)
        assert np.isfinite(array[~sky]).all()
    assert (frame.scene.dtype, frame.scene.shape) == (np.uint8, (53, 101, 3))
    assert (frame.color[~sky] == 128).all()
    assert {frame.legend[label] for label in frame.label[~sky]} == {"grey"}
    np.testing.assert_allclose(np.linalg.norm(frame.normal[~sky], axis=1), 1, atol=1e-6)
    assert frame.shadow[~sky].min() >= 0 and frame.shadow[~sky].max() == 1


def test_without_gbuffer_there_is_the_same_scene_and_nothing_else():
    with wt.Renderer(plain_scene(HILLS), SIZE) as renderer:
        bare, full = renderer.render(OUTSIDE), renderer.render(OUTSIDE, gbuffer=True)
    np.testing.assert_array_equal(bare.scene, full.scene)
    assert all(getattr(bare, name) is None for name in ("color", "normal", "position", "depth", "label"))


@pytest.mark.parametrize("seed", range(300, 310))
def test_positions_are_where_each_pixels_ray_first_meets_the_mesh(seed):
    terrain, size = random_terrain(seed, 30), (48, 32)
    with wt.Renderer(plain_scene(terrain), size, backend=backend_in_turn(seed), pixel_error=2) as renderer:
        for camera in (random_camera(terrain, 5 * seed + kind, size) for kind in range(5)):
            frame = renderer.render(camera, gbuffer=True)
            depth, from_below = depths_of(renderer.mesh(), camera, size)
            # A centre within the rasteriser's snapping of an edge may fall on its other side.
            agrees = np.isclose(np.nan_to_num(frame.depth, nan=np.inf), depth, rtol=1e-4)
            is_outside = min(*camera.eye[:2], *(extent(terrain) - camera.eye[:2])) < 0
            behind_wall = is_outside & from_below & np.isnan(frame.depth)
            assert (agrees | behind_wall).mean() > 0.995
            on_ray = camera.eye + pixel_rays(camera, size) * frame.depth[..., None]
            np.testing.assert_allclose(frame.position, on_ray, rtol=2e-7, atol=1e-9)


@on_every_backend
def test_a_planes_normal_and_depth_are_exact(backend):
    y, x = np.mgrid[39:-1:-1, :50] * np.array([3.0, 2.0])[:, None, None]
    terrain = wt.Terrain(0.3 * x - 0.2 * y, (2.0, 3.0), exaggeration=2)
    camera, normal = wt.Camera((-20, -30, 90), (50, 60, 0)), np.array([-0.6, 0.4, 1])
    frame = draw(plain_scene(terrain), camera, backend=backend)
    ground = np.isfinite(frame.depth)
    depth = -(normal @ camera.eye) / (pixel_rays(camera, SIZE) @ normal)
    np.testing.assert_allclose(frame.depth[ground], depth[ground], rtol=1e-5)
    assert np.abs(frame.normal[ground] - normal / np.linalg.norm(normal)).max() < 1e-3


@on_every_backend
def test_normals_and_shadows_come_from_the_heights_and_not_from_the_mesh(backend):
    y, x = np.mgrid[128:-1:-1, :129]
    terrain = wt.Terrain(2 * np.sin(x / 5) * np.cos(y / 7))
    scene, camera = plain_scene(terrain, sun=wt.Sun(270, 10)), from_above(terrain, 1e5)
    fine, coarse = (draw(scene, camera, (128, 128), backend=backend, budget=n) for n in (None, 2))
    x, y, _ = np.moveaxis(coarse.position, 2, 0)
    slopes = np.dstack([0.4 * np.cos(x / 5) * np.cos(y / 7), -2 / 7 * np.sin(x / 5) * np.sin(y / 7)])
    assert coarse.stats.triangles == 2
    assert np.abs(-coarse.normal[..., :2] / coarse.normal[..., 2:] - slopes).max() < 0.02
    assert np.abs(coarse.shadow - fine.shadow).max() < 0.02 and 0.2 < coarse.shadow.mean() < 0.8


def test_a_camera_that_looks_straight_down_has_north_up():
    frame = draw(plain_scene(HILLS), wt.Camera((80, 80, 100), (80, 80, 0), 30))
    assert (np.diff(frame.position[..., 0], axis=1) > 0).all()
    assert (np.diff(frame.position[..., 1], axis=0) < 0).all()


@on_every_backend
def test_the_edges_walls_are_in_the_scene_alone(backend):
    terrain = wt.Terrain(np.pad(np.full((9, 9), 30.0), ((1, 0), (0, 0))), 10.0)
    camera, size = wt.Camera((40, -100, 31), (40, 0, 15), 30), (32, 32)
    frame = draw(plain_scene(terrain), camera, size, backend=backend)
    nothing = draw(plain_scene(terrain), wt.Camera((40, 100, 31), (40, 200, 15), 30), size, backend=backend)
    wall = np.s_[10:22, 4:28]
    assert np.isnan(frame.depth[wall]).all() and not frame.label[wall].any() and not frame.color[wall].any()
    assert np.abs(frame.scene[wall].astype(int) - nothing.scene[wall]).max(axis=2).min() > 10


@on_every_backend
@pytest.mark.parametrize("distance", [0.1, 10, 1e3, 2e5])
def test_a_ridge_hides_one_that_is_a_thousandth_further_away(backend, distance):
    cell, heights = distance / 2000, np.zeros((5, 5))
    heights[[1, 3]] = 50 * cell
    # Seen from either side, so that one of the two has the far ridge drawn last.
    for side in -1, 1:
        camera = wt.Camera(
            (2 * cell, 2 * cell + side * distance, 25 * cell), (2 * cell, 2 * cell, 25 * cell), 0.05
        )
        frame = draw(plain_scene(wt.Terrain(heights, cell)), camera, (16, 16), backend=backend, max_error=0)
        np.testing.assert_allclose(frame.depth, distance - 1.5 * cell, rtol=0, atol=0.05 * cell)


@on_every_backend
def test_ground_from_ten_centimetres_to_two_hundred_kilometres_is_in_one_frame(backend):
    terrain = wt.Terrain(np.zeros((401, 401)), 510.0)
    terrain.edit(0, 0, np.full((1, 401), 3e4))
    camera, size = wt.Camera((1e5, 500, 0.1), (1e5, 2e5, 0.1), 100), (16, 64)
    frame = draw(plain_scene(terrain), camera, size, backend=backend)
    rays = pixel_rays(camera, size).reshape(-1, 3)
    hits = terrain.raycast(np.broadcast_to(camera.eye, rays.shape), rays)
    np.testing.assert_allclose(frame.depth.ravel(), hits[:, 1] - 500, rtol=1e-3)
    assert np.nanmin(frame.depth) < 0.1 and np.nanmax(frame.depth) > 2e5


@on_every_backend
def test_the_far_corner_of_a_wide_high_terrain_is_as_steady_as_its_origin(backend):
    texture = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)
    material = wt.Material(layers=[wt.Layer(albedo=texture, repeat=2.0)])
    frames = []
    for place, height in (512, 0), (512 * 399, 8000):
        scene = wt.Scene(wt.Terrain(np.full((401, 401), height), 512.0), material)
        with wt.Renderer(scene, (64, 48), backend=backend) as renderer:
            for step in 0, 0.003:
                eye = np.array([place + step, place + step, height + 1.7])
                frames.append(renderer.render(wt.Camera(eye, eye + np.array([1, 1, -1])), gbuffer=True))
    for near, far in zip(frames[:2], frames[2:], strict=True):
        np.testing.assert_allclose(far.depth, near.depth, rtol=1e-4)
        assert np.abs(far.color.astype(int) - near.color).max() <= 2
    assert np.abs(frames[0].color.astype(int) - frames[1].color).max() > 4


@on_every_backend
def test_a_frame_never_depends_on_earlier_ones_and_outlives_them(backend):
    scene = plain_scene(HILLS)
    with wt.Renderer(scene, SIZE, backend=backend, budget=1500) as renderer:
        first = renderer.render(OUTSIDE, gbuffer=True, time=3)
        kept = dataclasses.replace(first, **{name: a.copy() for name, a in arrays_of(first).items()})
        sun, material = scene.sun, scene.material
        scene.sun, scene.material = wt.Sun(10, 8), wt.Material(layers=[wt.Layer(color="red")])
        other = renderer.render(random_camera(HILLS, 0), gbuffer=True)
        renderer.mesh()
        scene.sun, scene.material = sun, material
        again = renderer.render(OUTSIDE, gbuffer=True, time=3)
    assert (other.color[other.label > 0] == (255, 0, 0)).all()
    assert_same_frame(first, kept)
    assert_same_frame(first, again)
    assert first.stats == again.stats


@pytest.mark.parametrize("seed", range(8))
def test_with_no_camera_the_terrain_fills_much_of_the_picture(seed):
    terrain = wt.Terrain(hills((40, 20 + 9 * seed), seed, 10.0 * seed), 10.0 ** (seed % 3))
    frame = draw(plain_scene(terrain))
    assert np.isfinite(frame.depth).mean() > 0.1 and np.isnan(frame.depth[0]).all()
    seen = np.nanmax(frame.position, axis=(0, 1)) - np.nanmin(frame.position, axis=(0, 1))
    assert (seen[:2] > 0.7 * extent(terrain)).all()


def test_with_no_camera_the_scenes_own_is_used():
    assert_same_frame(draw(plain_scene(HILLS, camera=OUTSIDE)), draw(plain_scene(HILLS), OUTSIDE))


def test_a_frame_saves_and_displays_its_scene(tmp_path):
    frame = draw(plain_scene(HILLS), OUTSIDE)
    frame.save(tmp_path / "a.png")
    for source in tmp_path / "a.png", io.BytesIO(frame._repr_png_()):
        np.testing.assert_array_equal(Image.open(source), frame.scene)
    with pytest.raises(wt.InputError, match=r"a\.txt.*png"):
        frame.save(tmp_path / "a.txt")
