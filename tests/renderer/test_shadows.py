"""The sun's shadows, against trigonometry and against rays cast at the ground."""

import math

import numpy as np
import pytest
from drawing import backend_in_turn, draw, from_above, hills, on_every_backend, plain_scene

import wgterrain as wt
from wgterrain.render.terrain import maps


def towards(azimuth, elevation):
    azimuth, elevation = math.radians(azimuth), math.radians(elevation)
    return np.array([math.sin(azimuth), math.cos(azimuth), math.tan(elevation)]) * math.cos(elevation)


def places(shape, cell):
    y, x = np.indices(shape)
    return x * cell[0], y[::-1] * cell[1]


def wall(height, **keys):
    """Runs north and south, with its top at x = 10."""
    heights = np.zeros((9, 257))
    heights[:, 10] = height
    return wt.Terrain(heights, **keys)


def along_the_middle(terrain, sun, **settings):
    frame = draw(plain_scene(terrain, sun=sun), from_above(terrain, 1e5), (512, 16), **settings)
    return frame.position[8, :, 0], frame.shadow[8]


@on_every_backend
@pytest.mark.parametrize(("elevation", "exaggeration"), [(5, 1), (12, 3), (30, 1), (60, 2)])
def test_a_wall_casts_a_shadow_as_long_as_its_height_over_the_tangent_of_the_sun(
    backend, elevation, exaggeration
):
    x, lit = along_the_middle(wall(14, exaggeration=exaggeration), wt.Sun(270, elevation), backend=backend)
    length = 14 * exaggeration / math.tan(math.radians(elevation))
    assert x[lit < 0.5].max() - 10 == pytest.approx(length, abs=0.6, rel=0.01)
    assert (lit[(x > 11.5) & (x < 9 + 0.85 * length)] == 0).all()
    assert (lit[(x < 8.5) | (x > 12 + 1.2 * length)] == 1).all()


def test_a_shadows_edge_softens_with_the_distance_from_what_casts_it():
    widths = []
    for height in 5, 30:
        x, lit = along_the_middle(wall(height), wt.Sun(270, 10))
        edge = lit[x > 12]
        assert (np.diff(edge) >= 0).all()
        widths.append(((edge > 0.02) & (edge < 0.98)).sum() / 2)
    assert widths[0] >= 1 and 3 * widths[0] < widths[1] < 40


@pytest.mark.parametrize("azimuth", [0, 17, 45, 90, 133, 180, 226, 270, 301, 359.9])
def test_a_slope_that_the_sun_grazes_by_five_degrees_has_no_acne(azimuth):
    cell, sun = (2.0, 1.3), towards(azimuth, 5)
    x, y = places((70, 60), cell)
    across = x * sun[1] - y * sun[0]
    voids = np.where(np.random.default_rng(0).random(x.shape) < 0.01, np.nan, 0)
    for heights in 0 * x, 0.8 * across, 3 * np.sin(across / 12), 0.3 * across + voids:
        terrain = wt.Terrain(3000 + heights, cell)
        scene = plain_scene(terrain, sun=wt.Sun(azimuth, 5))
        frame = draw(scene, from_above(terrain), (128, 96), backend=backend_in_turn(int(azimuth)))
        assert np.nanmin(frame.shadow) > 0.99


@pytest.mark.parametrize("seed", range(10))
def test_shadows_fall_where_a_ray_to_the_sun_meets_the_ground(seed):
    rng = np.random.default_rng(seed)
    heights = hills((90, 110), seed, 30, 4.5)  # smooth, because the lightmap has one texel a cell
    terrain = wt.Terrain(heights, (2.0, rng.choice([2, 1, 3])), exaggeration=rng.choice([1, 1.6]))
    azimuth, elevation = 36 * seed + rng.uniform(0, 36), rng.uniform(5, 14)
    scene = plain_scene(terrain, sun=wt.Sun(azimuth, elevation))
    frame = draw(scene, from_above(terrain), (200, 200), backend=backend_in_turn(seed))
    x, y, _ = frame.position[::3, ::3].reshape(-1, 3).T.astype(float)
    points = np.column_stack([x, y, terrain.height_at(x, y) + 1e-3])
    ground = np.isfinite(points[:, 2])
    points, lit = points[ground], frame.shadow[::3, ::3].ravel()[ground]
    above, below = (
        np.isnan(
            terrain.raycast(points, np.broadcast_to(towards(azimuth, elevation + off), points.shape))[:, 0]
        )
        for off in (3, -3)
    )
    assert min((~above).mean(), below.mean()) > 0.05
    assert (lit[below] > 0.5).mean() > 0.99 and (lit[~above] < 0.5).mean() > 0.99


@pytest.mark.parametrize(
    ("sun", "lit"), [(wt.Sun(0, 90), 1), (wt.Sun(40, 3, shadows=False), 1), (wt.Sun(70, -10), 0)]
)
def test_an_overhead_sun_and_one_without_shadows_reach_everything_and_a_set_one_nothing(sun, lit):
    terrain = wt.Terrain(hills((40, 40), 0, 3, 3))
    frame = draw(plain_scene(terrain, sun=sun), from_above(terrain))
    assert np.nanmin(frame.shadow) == np.nanmax(frame.shadow) == lit


def test_shadowed_ground_is_darker_but_not_black():
    terrain = wall(30)
    frame = draw(plain_scene(terrain, sun=wt.Sun(270, 25)), from_above(terrain, 300), (512, 16))
    shadowed, lit = frame.scene[8, 100].astype(int), frame.scene[8, 400].astype(int)
    assert (frame.shadow[8, 100], frame.shadow[8, 400]) == (0, 1)
    assert 0 < shadowed.sum() < 0.85 * lit.sum()


@on_every_backend
def test_the_light_is_even_right_up_to_a_void(backend):
    x, y = places((80, 80), (1, 1))
    heights = 500 + 0.2 * x + 0.1 * y
    intact = wt.Terrain(heights)
    heights[np.random.default_rng(0).random(heights.shape) < 0.01] = heights[20:45, 30:50] = np.nan
    terrain, normal = wt.Terrain(heights), np.array([-0.2, -0.1, 1]) / math.sqrt(1.05)
    for size in (240, 240), (20, 20):
        frame = draw(plain_scene(terrain), from_above(terrain), size, backend=backend, antialias=False)
        ground = np.isfinite(frame.depth)
        assert 0.7 < ground.mean() < 0.95
        assert np.abs(frame.normal[ground] - normal).max() < 2e-3
        assert frame.shadow[ground].min() == 1
        whole = draw(plain_scene(intact), from_above(terrain), size, backend=backend, antialias=False)
        assert np.abs(frame.scene.astype(int) - whole.scene)[ground].max() <= 1


def test_the_lightmap_is_rebuilt_only_when_the_sun_or_the_ground_changes(monkeypatch):
    builds, build = [], maps.MapBuilder.encode_maps
    monkeypatch.setattr(
        maps.MapBuilder, "encode_maps", lambda *args, **keys: builds.append(build(*args, **keys))
    )
    scene = plain_scene(wt.Terrain(hills((40, 40))))

    def rebuilds(camera=None):
        builds.clear()
        renderer.render(camera)
        return bool(builds)

    with wt.Renderer(scene, (32, 32)) as renderer:
        assert not rebuilds() and not rebuilds(wt.Camera((1, 2, 50), (20, 20, 0)))
        scene.sun = wt.Sun(100, 20)
        assert rebuilds() and not rebuilds()
        scene.sun, scene.material = wt.Sun(100, 20), wt.Material(layers=[wt.Layer(color="red")])
        assert not rebuilds()
        scene.terrain.edit(3, 3, [[50]])
        assert rebuilds() and not rebuilds()
        scene.terrain.exaggeration = 2
        assert rebuilds() and not rebuilds()
