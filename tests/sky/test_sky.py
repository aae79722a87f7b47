"""The sky's table, against the colours that were asked for and the geometry of light."""

from dataclasses import replace

import numpy as np
import pytest
from drawing import GREY, SIZE, draw, from_above, hills, on_every_backend, plain_scene, project, to_linear
from height_files import upright

import wgterrain as wt
from wgterrain.render import poster
from wgterrain.scene.scene import sun_of

MAP = wt.Sky(look="map")
LOW = wt.Camera((320, -300, 150), (320, 320, 60))


def level(side=65):
    return wt.Terrain(np.zeros((side, side)), 10)


def pictures(scene, camera, *skies, **keys):
    with wt.Renderer(scene, SIZE, antialias=False) as renderer:
        for scene.sky in skies:
            yield renderer.render(camera, gbuffer=True, **keys)


@on_every_backend
def test_on_a_map_lit_level_ground_shows_its_own_color(backend):
    image = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)
    image[:3, :3], image[-3:, -3:] = 0, 255
    scene = wt.Scene(level(), wt.Material("drape", image=image), sky=MAP)
    with wt.Renderer(scene, SIZE, backend=backend, antialias=False) as renderer:
        for scene.sun in wt.Sun(315, 45), wt.Sun(90, 6):
            for camera in from_above(scene.terrain), LOW:
                frame = renderer.render(camera, gbuffer=True)
                ground = frame.label > 0
                assert np.ptp(frame.color[ground]) == 255
                assert abs(frame.scene[ground].astype(int) - frame.color[ground]).max() <= 2


def test_a_maps_shading_follows_the_hillshade_of_the_samples():
    terrain = wt.Terrain(hills((98, 162), relief=110, roughness=1.5), 10)
    scene = plain_scene(terrain, sun=wt.Sun(315, 45, shadows=False), sky=MAP)
    frame = draw(scene, wt.Camera.orthographic((805, 485, 0), 1600), antialias=False)
    south, east = np.gradient(terrain.heights, 10)
    south = (south[1:-1, :-2] + 2 * south[1:-1, 1:-1] + south[1:-1, 2:]) / 4  # Horn's slopes, as in gdaldem
    east = (east[:-2, 1:-1] + 2 * east[1:-1, 1:-1] + east[2:, 1:-1]) / 4
    hillshade = (0.5 * east + 0.5 * south + 0.5**0.5) / np.sqrt(1 + east**2 + south**2)
    drawn = frame.scene[..., 1].astype(float)
    assert np.corrcoef(drawn.ravel(), hillshade.ravel())[0, 1] > 0.97
    # What differs from one sample to the next is all there, too.
    assert np.corrcoef(np.diff(drawn).ravel(), np.diff(hillshade).ravel())[0, 1] > 0.97


def test_a_background_is_exactly_its_color_and_changes_no_array():
    skies = wt.Sky(), wt.Sky(background="#1080f0", exposure=2), replace(MAP, background="#1080f0")
    usual, *others = pictures(plain_scene(wt.Terrain(hills((65, 65)), 10)), LOW, *skies)
    for frame in others:
        assert (frame.scene[:20] == (0x10, 0x80, 0xF0)).all()
        for name in "depth", "color", "normal", "shadow", "label":
            np.testing.assert_array_equal(getattr(frame, name), getattr(usual, name))


def test_a_stop_of_exposure_doubles_the_light():
    usual, brighter = pictures(plain_scene(level()), LOW, MAP, replace(MAP, exposure=1))
    ground = usual.label > 0
    np.testing.assert_allclose(to_linear(brighter.scene[ground]) / to_linear(usual.scene[ground]), 2, 0.03)


def test_haze_grows_with_distance_and_its_factor_and_is_none_at_zero():
    scene = wt.Scene(wt.Terrain(np.zeros((65, 65)), 300), wt.Material(layers=[wt.Layer(color="#202020")]))
    camera = wt.Camera((9600, 100, 600), (9600, 4000, 0))
    blues = []
    for frame in pictures(scene, camera, *(wt.Sky(haze=haze) for haze in (0, 1, 4))):
        column = frame.scene[frame.label[:, 80] > 0, 80, 2].astype(int)
        blues.append(column[2] - column[-1])
    assert abs(blues[0]) <= 1 and 20 < blues[1] < blues[2]


@pytest.mark.parametrize("cover", [0.25, 0.7])
def test_clouds_shade_their_share_of_the_ground_and_move(cover):
    scene = plain_scene(wt.Terrain(np.zeros((65, 107)), 500), sky=wt.Sky(clouds=cover))
    with wt.Renderer(scene, SIZE, antialias=False) as renderer:
        now, later = (renderer.render(from_above(scene.terrain), gbuffer=True, time=t) for t in (0, 60))
    assert 1 - np.nanmean(now.shadow) == pytest.approx(cover, abs=0.08)
    assert np.nanmean(abs(now.shadow - later.shadow)) > 0.1


def test_fog_hides_the_ground_well_under_its_top_and_none_above():
    ramp = wt.Terrain(np.tile(np.linspace(0, 400, 65), (65, 1)), 10, exaggeration=0.5)
    scene = wt.Scene(ramp, wt.Material(layers=[wt.Layer(color="#202020")]))
    clear, foggy = pictures(scene, from_above(ramp), wt.Sky(), wt.Sky(fog=200))
    height_m, change = clear.position[..., 2] / 0.5, foggy.scene[..., 1].astype(int) - clear.scene[..., 1]
    assert abs(change[height_m > 201]).max() <= 1 and change[height_m < 120].min() > 80


def test_night_is_dim_and_keeps_the_shape_of_the_ground():
    scene = plain_scene(wt.Terrain(hills((65, 65), relief=150), 10), sun=wt.Sun(225, -30))
    frame = draw(scene, LOW, antialias=False)
    green = frame.scene[frame.label > 0, 1]
    assert 25 < np.median(green) < 90 and np.ptp(np.percentile(green, [5, 95])) > 10


def test_the_moon_has_a_black_sky_and_mars_a_tan_one():
    scene = plain_scene(level())
    with wt.Renderer(scene, SIZE, antialias=False) as renderer:
        skies = {}
        for biome in "moon", "mars", "temperate":
            scene.material, scene.sky = replace(GREY, biome=biome), wt.Sky(clouds=0.5 * (biome == "moon"))
            skies[biome] = renderer.render(LOW).scene[:20].reshape(-1, 3)
    assert skies["moon"].max() <= 1
    assert (np.diff(skies["mars"].mean(0)) < -15).all() and (np.diff(skies["temperate"].mean(0)) > 5).all()


def test_clipped_ground_stands_on_walls_that_are_in_no_array():
    out = np.hypot(*(np.indices((65, 65)) - 32))
    scene = plain_scene(
        wt.Terrain(np.where(out < 25, 90 - 3 * (25 - out), np.nan), 10), sky=wt.Sky(background="red")
    )
    camera = wt.Camera((320, -500, 200), (320, 320, 50))
    frame = draw(scene, camera, antialias=False)
    turns = np.linspace(-1, 1, 40)
    for z, is_wall in (50, True), (-30, False):
        points = np.stack([320 + 243 * np.sin(turns), 320 - 243 * np.cos(turns), np.full(40, z)], -1)
        columns, rows = project(camera, SIZE, points)[0].astype(int).T
        assert ((frame.scene[rows, columns] != (255, 0, 0)).any(-1) == is_wall).all()
    assert np.isnan(frame.depth[(frame.scene != (255, 0, 0)).any(-1)]).sum() > 100


@pytest.mark.parametrize("ortho", [False, True])
def test_a_posters_tiles_agree_on_clouds_fog_stars_and_the_sea(monkeypatch, ortho):
    heights = np.maximum(hills((65, 65), relief=160) - 50, 0)
    parts = {
        "sky": wt.Sky(clouds=0.4, fog=30),
        "water": wt.Water(0, "backdrop"),
        "sun": wt.Sun(20, 12 if ortho else -9),
    }
    scene = plain_scene(wt.Terrain(heights, 10), **parts)
    camera = wt.Camera.orthographic((320, 320, 0), 1200, 20, 60) if ortho else LOW
    with wt.Renderer(scene, SIZE) as renderer:
        whole = renderer.render(camera, time=7).scene
    monkeypatch.setattr(poster, "WHOLE_SIDE", 100)
    monkeypatch.setattr(poster, "TILE_SIDE", 100)
    with wt.Renderer(scene, SIZE) as renderer:
        assert (abs(renderer.render(camera, time=7).scene.astype(int) - whole) > 2).mean() < 1e-3


@pytest.mark.parametrize(
    ("when", "azimuth", "elevation"),
    [("2026-06-21T12:02Z", 180, 90 - 51.5 + 23.44), ("2026-03-20T20:08+02:00", 270, 0.4)],
    ids=["noon at the solstice", "sunset at the equinox"],
)
def test_the_true_sun_at_greenwich(when, azimuth, elevation):
    terrain = wt.Terrain(np.zeros((3, 3)), transform=upright(0, 51.5, 1e-4), crs="EPSG:4326")
    sun = sun_of(wt.Scene(terrain, sun=wt.Sun(when=when)))
    assert (sun.azimuth, sun.elevation) == pytest.approx((azimuth, elevation), abs=0.5)
    with pytest.raises(wt.InputError, match="no CRS"):
        sun_of(wt.Scene(level(), sun=wt.Sun(when=when)))


def test_far_ranges_lie_under_the_horizon():
    scene = wt.Scene(wt.Terrain(hills((65, 65), relief=400), 60), replace(GREY, biome="mars"))  # no clouds
    camera = wt.Camera((1920, 1920, 700), (1920, 9000, 700), 30)
    with wt.Renderer(scene, SIZE, antialias=False) as renderer:
        frame = renderer.render(camera, gbuffer=True)
    steps = abs(np.diff(frame.scene[..., 0].astype(int), axis=1)) * (
        frame.label[:, 1:] + frame.label[:, :-1] == 0
    )
    assert steps[:72].max() <= 2 and steps[72:].max() > 4  # the horizon has sunk towards the far side
