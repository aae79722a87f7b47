import numpy as np
import pytest
from cutout_samples import RED, feet, gaps, pixels_of, post
from drawing import parts_of

import wgterrain as wt


def cards(**keys):
    return wt.Vegetation(RED, **{"height": 1.0, "name": "plant", **keys})


def planted(studio, eye, target=None, species=0, fov=50):
    studio.shoot(eye, target or (*eye[:2], eye[2] - 1), fov)
    return feet(studio.species[species]) + eye


def within(points, low, high):
    return points[((points[:, :2] > low) & (points[:, :2] < high)).all(1)]


def hills():
    y, x = np.indices((33, 33))
    return 6 * np.sin(x / 3) * np.cos(y / 4)


def test_there_are_as_many_plants_as_the_density_says(each_studio):
    density = np.repeat([[1.0, 0.25]], 32, 1)
    points = planted(each_studio.set(vegetation=[cards(per_m2=3, density=density)]), (64, 64, 35), fov=70)
    assert len(within(points, (44, 44), (62, 84))) == pytest.approx(3 * 18 * 40, rel=0.04)
    assert len(within(points, (66, 44), (84, 84))) == pytest.approx(0.75 * 18 * 40, rel=0.1)


def test_a_density_map_lies_with_its_first_row_north(studio):
    density = np.zeros((32, 32))
    density[:16, :16] = 1
    points = planted(studio.set(vegetation=[cards(per_m2=0.1, density=density)]), (64, 64, 150))
    assert len(points) > 300 and points[:, 0].max() < 66 and points[:, 1].min() > 62


def test_plants_follow_a_layers_weight(studio):
    weights = np.zeros((32, 32, 3), np.uint8)
    weights[:, :16, 0], weights[:, 16:, 1] = 255, 255
    layers = [wt.Layer(name, color="gray") for name in ("west", "east", "nowhere")]
    material = wt.Material("splat", weights=weights, layers=layers)
    points = planted(
        studio.set(material=material, vegetation=[cards(per_m2=0.1, layer="east")]), (64, 64, 150)
    )
    assert points[:, 0].min() > 62
    assert len(points) == pytest.approx(0.1 * 64 * 128, rel=0.1)


def test_every_camera_sees_the_same_plants_and_another_seed_moves_them(studio):
    def seen(eye, target, seed=1):
        return within(planted(studio.set(vegetation=[cards(seed=seed)]), eye, target), 59, 69)

    first = seen((64, 64, 30), None)
    for other in (seen((40, 45, 9), (64, 64, 0)), seen((95, 70, 2), (64, 64, 0))):
        assert len(other) == len(first) > 80 and gaps(other, first).max() < 1e-3
    assert np.median(gaps(seen((64, 64, 30), None, seed=2), first)) > 0.2


def test_distant_plants_are_some_of_the_near_ones(studio):
    studio.set(vegetation=[cards(per_m2=4, distance=1000)])
    near, far = (within(planted(studio, (64, 64, z)), 54, 74) for z in (30, 200))
    assert 20 < len(far) < len(near) / 4 and gaps(far, near).max() < 1e-3


def test_two_species_with_one_seed_do_not_share_their_spots(studio):
    studio.set(vegetation=[cards(), cards(name="other")])
    first, second = (planted(studio, (64, 64, 15), species=index) for index in (0, 1))
    assert np.median(gaps(first, second)) > 0.2


def test_nothing_is_drawn_beyond_the_distance(studio):
    eye = (64, 4, 2)
    reach = np.linalg.norm(
        planted(studio.set(vegetation=[cards(distance=30)]), eye, (64, 99, 0)) - eye, axis=1
    )
    assert 28 < reach.max() <= 30


def test_plants_stand_on_the_ground_through_edits_and_exaggeration(studio):
    terrain = wt.Terrain(hills(), (4, 3))
    studio.set(terrain, vegetation=[cards(per_m2=0.1)])
    for change in (lambda: None, lambda: terrain.edit(10, 10, np.full((9, 9), 20.0)), None):
        if change:
            change()
        else:
            terrain.exaggeration = 2.5
        x, y, z = planted(studio, (64, 48, 150)).T
        assert len(z) > 900
        np.testing.assert_allclose(z, terrain.height_at(x, y), atol=2e-3)


def test_plants_stand_on_a_coarse_mesh_as_it_is_drawn(studio):
    terrain, eye = wt.Terrain(hills(), 4.0), (64, 64, 170)
    scene = wt.Scene(terrain, studio.material, vegetation=[cards(per_m2=0.02)])
    with wt.Renderer(scene, (320, 240), budget=40, antialias=False) as renderer:
        renderer.render(wt.Camera(eye, (64, 64, 0)))
        points, triangles = feet(parts_of(renderer).cutouts.species[0]) + eye, renderer.mesh().triangles
    flat = np.concatenate([triangles[..., :2], np.ones((len(triangles), 3, 1))], 2)
    shares = np.einsum(
        "pi,tij->ptj", np.column_stack([points[:, :2], np.ones(len(points))]), np.linalg.inv(flat)
    )
    holder = shares.min(2).argmax(1)
    drawn = (shares[np.arange(len(points)), holder] * triangles[holder, :, 2]).sum(1)
    assert np.abs(drawn - terrain.height_at(*points[:, :2].T)).max() > 2
    np.testing.assert_allclose(points[:, 2], drawn, atol=0.01)


def test_nothing_grows_in_voids_holes_or_water(studio):
    heights = np.tile(np.arange(33.0) / 4, (33, 1))
    heights[4:10, 20:26] = np.nan
    opacity = np.ones((32, 32))
    opacity[20:28, 18:28] = 0
    terrain = wt.Terrain(heights, 4.0, opacity=opacity, exaggeration=2)
    studio.set(terrain, water=wt.Water(2.0), vegetation=[cards(per_m2=0.3)])
    x, y, _ = planted(studio, (64, 64, 170)).T
    assert len(x) > 2000 and np.isfinite(terrain.height_at(x, y)).all()
    assert 32 <= x.min() < 33


@pytest.mark.first_cases(0)
def test_plants_hold_still_65536_samples_from_the_origin(studio):
    studio.set(
        wt.Terrain(np.zeros((3, 65_537)), 30.0), sun=wt.Sun(shadows=False), vegetation=[cards(per_m2=2)]
    )
    x = 65_535 * 30.0
    first, second = (planted(studio, (x + step, 30, 6)) - (x, 0, 0) for step in (0, 0.013))
    inner = within(first, (-2, 28), (2, 32))
    assert len(inner) > 20 and gaps(inner, second).max() < 2e-4


def test_plants_stand_on_paged_ground(studio):
    y, x = np.indices((1025, 1025), np.float32)
    terrain, eye = wt.Terrain(np.sin(x / 3) * np.cos(y / 4)), (500, 500, 30)
    trees = wt.Vegetation(mesh=post(1, 4), per_m2=0.1)
    scene = wt.Scene(terrain, studio.material, wt.Sun(shadows=False), vegetation=[trees])
    with wt.Renderer(scene, (160, 120), pool_mb=8, antialias=False) as renderer:
        renderer.render(wt.Camera(eye, (500, 500, 0)))
        assert parts_of(renderer).store.page_sources
        x, y, z = within(feet(parts_of(renderer).cutouts.species[0]) + eye, 488, 512).T
    assert len(z) > 40
    np.testing.assert_allclose(z, terrain.height_at(x, y), atol=2e-3)


def test_work_follows_the_view_and_not_the_terrains_area(studio):
    cells = []
    for side in (33, 129):
        studio.set(wt.Terrain(np.zeros((side, side)), 8.0), vegetation=[cards(per_m2=4, distance=100)])
        studio.shoot((128, 128, 2), (140, 200, 0))
        cells.append(studio.species[0].plots)
    assert cells[0] == cells[1] > 0


def test_plants_vary_in_size_turn_and_tint(studio):
    frame = studio.set(vegetation=[wt.Vegetation(mesh=post(), height=2, name="post")]).above(64, 64, 14)
    tops = pixels_of(frame, "post") & (frame.normal[..., 2] > 0.99)
    low, high = np.quantile(frame.position[tops, 2], [0.03, 0.97])
    assert 1.3 < low < 1.7 and 2.15 < high < 2.5
    assert np.ptp(frame.color[tops], axis=0).min() > 5
    sides = frame.normal[pixels_of(frame, "post") & ~tops]
    assert np.histogram(np.arctan2(sides[:, 1], sides[:, 0]), 12)[0].min() > 0


def test_plants_sway_with_time_but_stones_do_not(studio):
    def moved(plant):
        studio.set(vegetation=[plant])
        first, later, again = (studio.shoot((64, 50, 2), (64, 64, 0), time=time) for time in (0, 1.3, 0))
        np.testing.assert_array_equal(first.scene, again.scene)
        assert pixels_of(first, "plant").mean() > 0.1
        return np.mean(first.label != later.label)

    assert moved(cards(per_m2=0.5)) > 0.003
    assert moved(wt.Vegetation(mesh=post(2, 0.5), per_m2=0.1, name="plant")) == 0
