"""Water against geometry. Most tests share one size and material, and so their pipelines."""

import numpy as np
import pytest
from drawing import (
    EARTH_RADIUS_M,
    SIZE,
    assert_same_frame,
    draw,
    driver_of,
    from_above,
    hills,
    on_every_backend,
    parts_of,
    pixel_rays,
    plain_scene,
    project,
)

import wgterrain as wt
from wgterrain.gpu.timing import TimedSubmissions
from wgterrain.render import poster

WATER = 2  # after the one layer
OBLIQUE = wt.Camera((320, -150, 260), (320, 320, 0))


def bowl(side=65):
    """640 m square at 10 m a cell: -30 m in the middle, and 0 m at 250 m from it."""
    y, x = np.mgrid[:side, :side] * 640 / (side - 1) - 320
    return 30 * ((x * x + y * y) / 250**2 - 1)


def lake(heights=None, level=0.0, cell=10, sun=None, **keys):
    terrain = wt.Terrain(bowl() if heights is None else heights, cell, **keys)
    return plain_scene(terrain, water=wt.Water(level), sun=sun or wt.Sun())


def on_level(camera, z, size=SIZE):
    rays = pixel_rays(camera, size)
    return camera.eye + rays * ((z - camera.eye[2]) / rays[..., 2:])


def at(frame, camera, point):
    (x, y), _ = project(camera, frame.scene.shape[1::-1], np.array(point, float))
    return int(y), int(x)


def around(frame, camera, point):
    y, x = at(frame, camera, point)
    return frame.scene[y - 1 : y + 2, x - 1 : x + 2].mean(axis=(0, 1))


@on_every_backend
def test_water_lies_at_its_exaggerated_level_over_the_ground_below_it(backend):
    frame = draw(lake(level=-10, exaggeration=2, sun=wt.Sun(225, 70)), OBLIQUE, backend=backend)
    assert frame.legend[WATER] == "water"
    wet, points = frame.label == WATER, on_level(OBLIQUE, -20)
    from_shore = np.hypot(points[..., 0] - 320, points[..., 1] - 320) - 250 * (2 / 3) ** 0.5
    assert wet[from_shore < -15].all() and not wet[from_shore > 1].any()
    np.testing.assert_allclose(frame.position[wet], points[wet], atol=2e-3)
    np.testing.assert_allclose(frame.depth[wet], project(OBLIQUE, SIZE, points[wet])[1], rtol=1e-5)
    np.testing.assert_allclose(np.linalg.norm(frame.normal[wet], axis=1), 1, atol=1e-4)
    assert frame.normal[wet, 2].min() > 0.97
    assert frame.shadow[wet].min() == 1


def test_water_curves_with_the_earth():
    scene = lake(np.full((65, 65), -500.0), 20, cell=4000, curvature=True)
    frame = draw(scene, wt.Camera((20e3, 20e3, 9e3), (128e3, 128e3, 0)))
    x, y, z = frame.position[frame.label == WATER].astype(float).T
    assert np.ptp(z) > 500
    np.testing.assert_allclose(
        z, 20 - ((x - 128e3) ** 2 + (y - 128e3) ** 2) / (2 * EARTH_RADIUS_M), atol=0.05
    )


def test_there_is_no_water_over_voids_or_holes_or_past_the_outline():
    heights, opacity = np.full((65, 65), -5.0), np.ones((64, 64))
    heights[10:21, 10:21], opacity[40:50, 40:50] = np.nan, 0
    camera = wt.Camera((320, 320, 900), (320, 320, 0))
    frame = draw(lake(heights, opacity=opacity), camera)
    points = on_level(camera, 0)[..., :2]

    def within(x, y, reach):
        return abs(points - (x, y)).max(axis=-1) < reach

    dry = ~within(320, 320, 320.1) | within(150, 490, 50) | within(450, 190, 49)
    wet = within(320, 320, 319.9) & ~within(150, 490, 61) & ~within(450, 190, 54)
    assert (frame.label[wet] == WATER).all() and not (frame.label[dry] == WATER).any()


def test_water_changes_only_its_own_pixels_and_a_scene_without_it_has_no_such_stage():
    scene, timelines = lake(), []
    with wt.Renderer(scene, SIZE, antialias=False) as renderer:
        driver_of(renderer).commands = lambda device: (
            timelines.append(TimedSubmissions(device)) or timelines[-1]
        )
        wet = renderer.render(OBLIQUE, gbuffer=True)
        assert {"water", "reflection"} <= set(timelines[-1].ms)
        scene.water = None
        dry = renderer.render(OBLIQUE, gbuffer=True)
        assert not {"water", "reflection"} & set(timelines[-1].ms)
    assert "water" not in dry.legend.values()
    land = wet.label == 1
    for name in "scene", "color", "normal", "depth", "shadow":
        np.testing.assert_array_equal(getattr(wet, name)[land], getattr(dry, name)[land])


def test_water_out_of_view_costs_no_stage_and_an_edit_may_dig_a_pond():
    scene, timelines = lake(level=-25), []
    camera = wt.Camera((60, 60, 160), (60, 60, 0))
    with wt.Renderer(scene, SIZE) as renderer:
        driver_of(renderer).commands = lambda device: (
            timelines.append(TimedSubmissions(device)) or timelines[-1]
        )
        renderer.render(camera)
        assert not {"water", "reflection"} & set(timelines[-1].ms)
        scene.terrain.edit(55, 3, np.full((7, 7), -30.0))
        frame = renderer.render(camera, gbuffer=True)
    assert frame.label[at(frame, camera, (60, 60, -25))] == WATER
    assert_same_frame(frame, draw(scene, camera))


def test_a_prop_is_hidden_below_the_surface_and_casts_its_shadow_on_it():
    import trimesh

    scene = lake(np.full((65, 65), -40.0), sun=wt.Sun(90, 45))
    box = trimesh.creation.box((6, 6, 6))
    scene.props = [wt.Prop(box, place, name="crate") for place in ((320, 320, 0), (335, 330, -31))]
    camera = wt.Camera((320, 295, 20), (320, 320, 0))
    frame = draw(scene, camera)
    crate = frame.label == {name: label for label, name in frame.legend.items()}["crate"]
    assert crate.any() and frame.position[crate, 2].min() > -0.01
    sunk = at(frame, camera, (335, 330, -31))
    assert frame.label[sunk] == WATER and frame.scene[sunk][2] > 1.5 * frame.scene[sunk][0]
    shaded, lit = (at(frame, camera, (x, 320, 0)) for x in (315.5, 308))
    assert frame.label[shaded] == WATER and frame.shadow[shaded] < 0.1 and frame.shadow[lit] == 1


def test_the_bed_shows_in_the_shallows_and_the_shore_is_soft():
    ramp = np.tile(np.interp(np.arange(65), [0, 8, 32, 64], [0.5, 0, -0.5, -80]), (65, 1))
    terrain = wt.Terrain(ramp, 0.5)
    camera = from_above(terrain)

    def row(color, water):
        material = wt.Material(layers=[wt.Layer("bed", color=color)])
        frame = draw(wt.Scene(terrain, material, water=water), camera)
        return frame.position[48, :, 0], frame.scene[40:56].mean(axis=0), frame.color[48].astype(int)

    (x, pale, pale_color), (_, dark, dark_color) = row("#c0c0c0", wt.Water(0)), row("#303030", wt.Water(0))
    shallow, deep = (x > 8) & (x < 14), (x > 26) & (x < 29)
    for shown in abs(pale - dark).max(axis=1), abs(pale_color - dark_color).max(axis=1):
        assert shown[shallow].min() > 60 and shown[deep].max() <= 1
    assert (pale[deep, 2] > 1.5 * pale[deep, 0]).all(), "deep water is blue"
    change = abs(pale - row("#c0c0c0", None)[1]).max(axis=1)[x > 4]
    assert change[0] < 0.3 * change[20]


@on_every_backend
def test_a_tower_out_of_the_picture_is_mirrored_where_geometry_puts_it(backend):
    heights = np.full((65, 65), -40.0)
    heights[4:13, 38:45] = 100  # its face is at y = 520 m, from x = 380 to 440 m
    camera = wt.Camera((320, 40, 30), (320, 160, 0), 26)
    scene = lake(heights, sun=wt.Sun(180, 30))
    scene.material = wt.Material(layers=[wt.Layer("red", color="#ff2010")])
    frame = draw(scene, camera, backend=backend)
    assert project(camera, SIZE, np.array([410, 518, 50]))[0][1] < 0

    def redness(point):
        red, _, blue = around(frame, camera, point)
        return red - blue

    assert redness((410, 518, -50)) > 30
    for missed in (410, 520, -170), (340, 518, -50), (480, 518, -50), (230, 518, -50):
        assert redness(missed) < 0


def test_water_mirrors_more_of_the_sky_at_a_slant():
    scene = lake(np.full((65, 65), -90.0), sun=wt.Sun(180, 40))
    camera = wt.Camera((320, 20, 20), (320, 45, 0), 80)
    frame = draw(scene, camera)
    far, middle, near = (around(frame, camera, (320, y, 0)).sum() for y in (300, 80, 28))
    assert far > middle > near and far > 2 * near


def test_the_sun_glints_at_its_mirror_image_unless_a_ridge_shades_the_surface():
    heights = np.full((65, 65), -60.0)
    camera, sun = wt.Camera((320, 100, 100), (320, 200, 0)), wt.Sun(0, 45)
    frame = draw(lake(heights, sun=sun), camera)
    assert around(frame, camera, (320, 200, 0)).min() > 200 > 100 > around(frame, camera, (390, 200, 0)).max()

    heights[20:22] = 250  # at y = 430 m: its shadow ends at 180 m on the surface, and at 120 m on the bed
    frame = draw(lake(heights, sun=sun), camera)
    assert around(frame, camera, (320, 205, 0)).max() < 100
    assert frame.shadow[at(frame, camera, (320, 205, 0))] < 0.05
    assert frame.shadow[at(frame, camera, (320, 155, 0))] > 0.95


def test_ripples_follow_the_time_alone_and_fade_with_distance():
    near, far = wt.Camera((320, 320, 2), (320, 322, 0)), wt.Camera((320, 320, 4000), (320, 320, 0), 5)
    with wt.Renderer(lake(), SIZE) as renderer:
        first, soon, later, again = (renderer.render(near, gbuffer=True, time=t) for t in (5, 5.02, 7, 5))
        distant = renderer.render(far, gbuffer=True)
    assert_same_frame(first, again)
    tilt = first.normal[..., :2].std()
    assert tilt > 0.005
    assert (soon.normal - first.normal).std() < 0.3 * tilt < 0.5 * (later.normal - first.normal).std()
    slopes = distant.normal[distant.label == WATER][:, :2]
    assert slopes.std() < 0.25 * tilt
    assert abs(slopes.mean(axis=0)).max() < 1e-3, "rounding in the mip levels tilts the water"


@on_every_backend
def test_the_walls_show_the_waters_side_as_decoration(backend):
    camera = wt.Camera((320, -300, 20), (320, 0, -20))
    frame = draw(lake(np.full((65, 65), -40.0)), camera, backend=backend)
    side, rock = at(frame, camera, (320, 0, -20)), at(frame, camera, (320, 0, -46))
    assert frame.label[side] == 0 and np.isnan(frame.depth[side])
    assert frame.scene[side][2] > 1.5 * frame.scene[side][0]
    assert frame.scene[rock][0] > frame.scene[rock][2]


@on_every_backend
def test_from_below_the_surface_is_a_ceiling_and_distance_fades_to_the_waters_colour(backend):
    camera = wt.Camera((320, 320, -3), (320, 330, 0), 100)
    frame = draw(lake(), camera, backend=backend)
    ceiling = frame.label == WATER
    assert ceiling[:40].all() and (frame.label[-20:] == 1).all()
    assert abs(frame.position[ceiling, 2]).max() < 1e-3 and frame.normal[ceiling, 2].max() < -0.7
    distant = frame.scene[frame.depth > 100].astype(int)
    assert len(distant) and (distant[:, 1] > 1.5 * distant[:, 0]).all()
    assert frame.scene[0, 80].sum() > 1.5 * distant.sum(axis=1).mean(), "the sky shows overhead"


@pytest.mark.parametrize(("side", "pool_mb"), [(65, None), (513, 3)], ids=["resident", "paged"])
def test_tiles_agree_wherever_they_are_cut(side, pool_mb, monkeypatch):
    heights = bowl(side) * 3 + hills((side, side), 0, 40, 1.5) - 20
    scene = lake(heights, cell=640 / (side - 1), sun=wt.Sun(130, 35))
    camera = wt.Camera((320, 520, 4), (320, 580, 0), 25)  # the low tiles mirror a bank that they do not see

    def in_tiles(tile_side):
        monkeypatch.setattr(poster, "WHOLE_SIDE", tile_side)
        monkeypatch.setattr(poster, "TILE_SIDE", tile_side)
        with wt.Renderer(scene, SIZE, pool_mb=pool_mb) as renderer:
            assert bool(parts_of(renderer).store.layout.level) == bool(pool_mb)
            return renderer.render(camera, gbuffer=True)

    first, second = in_tiles(100 if pool_mb else 4096), in_tiles(44)
    wet = first.label == WATER
    assert wet.mean() > 0.4
    np.testing.assert_allclose(first.position[wet, 2], 0, atol=1e-3)
    assert np.mean(abs(first.scene.astype(int) - second.scene)[wet] > 2) < 0.002
