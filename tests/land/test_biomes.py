"""The built-in ground follows the biome of its place, and is fixed to the world."""

import logging

import numpy as np
import pytest
from drawing import assert_same_frame, draw, from_above, hills
from rasterio.transform import Affine

import wgterrain as wt
from wgterrain.formats.images.srgb import to_linear
from wgterrain.scene.biome import biome_of
from wgterrain.scene.material import BIOMES, BUILT_IN_LAYERS

MOON, MARS = "+proj=longlat +R=1737400", "+proj=longlat +a=3396190 +b=3376200"


def placed(heights, lon, lat, crs="EPSG:4326", **keys):
    return wt.Terrain(heights, transform=Affine(0.002, 0, lon, 0, -0.002, lat), crs=crs, **keys)


def where(frame, name):
    return np.isin(frame.label, [label for label, one in frame.legend.items() if one == name])


@pytest.mark.parametrize(
    ("lon", "lat", "crs", "name"),
    [
        (10, 25, "EPSG:4326", "desert"),
        (-62, -3, "EPSG:4326", "tropical"),
        (9, 50, "EPSG:4326", "temperate"),
        (105, 61, "EPSG:4326", "boreal"),
        (-95, 69, "EPSG:4326", "tundra"),
        (-5, 37.7, "EPSG:4326", "mediterranean"),
        (68, 48, "EPSG:4326", "steppe"),
        (9, 50, MOON, "moon"),
        (9, 50, MARS, "mars"),
    ],
)
def test_the_biome_is_that_of_the_body_and_the_place(lon, lat, crs, name):
    assert biome_of(wt.Scene(placed(np.zeros((3, 3)), lon, lat, crs))).name == name


def test_one_notice_names_a_biome_that_was_chosen_and_none_names_one_that_was_not(caplog):
    caplog.set_level(logging.INFO, "wgterrain")
    scene = wt.Scene(wt.Terrain(np.zeros((3, 3))))
    with wt.Renderer(scene, (8, 8)) as renderer:
        renderer.render()
        assert not caplog.messages
        scene.terrain = placed(np.zeros((3, 3)), 9, 50)
        renderer.render(), renderer.render()
    (notice,) = caplog.messages
    assert "temperate" in notice and "--biome" in notice


@pytest.mark.parametrize(("lon", "lat"), [(9, 47), (172, -42)])
def test_snow_and_woods_keep_to_their_lines_and_snow_to_the_side_that_faces_the_pole(lon, lat):
    y, x = np.mgrid[-64:65, -64:65]
    terrain = placed(np.maximum(4200 - 65 * np.hypot(x, y), 0), lon, lat, exaggeration=2)
    scene = wt.Scene(terrain, wt.Material(biome="temperate"))
    biome, frame = biome_of(scene), draw(scene, from_above(terrain), (80, 110))
    height, snow = frame.position[..., 2] / 2, where(frame, "snow")
    assert snow[height > biome.snow_line_m + 700].mean() > 0.95
    assert not snow[height < biome.snow_line_m - 900].any()
    assert (snow[:55].sum() - snow[55:].sum()) * np.sign(lat) > 0.1 * snow.sum()
    light = to_linear(frame.color).mean(-1)
    woods, meadows = (abs(height - biome.tree_line_m - m) < 100 for m in (-700, 250))
    assert np.median(light[woods]) < 0.7 * np.median(light[meadows & ~snow])


def test_nothing_is_green_on_the_moon_or_on_mars_and_the_layers_keep_their_names():
    terrain = wt.Terrain(hills((33, 33), 1, 300), 30)
    moon, mars = (draw(wt.Scene(terrain, wt.Material(biome=name)), size=(48, 32)) for name in BIOMES[-2:])
    assert list(moon.legend.values()) == ["sky", *BUILT_IN_LAYERS]
    assert not where(moon, "grass").any() and not where(mars, "grass").any()
    assert np.ptp(moon.color[moon.label > 0], axis=1).max() < 10
    red, green, blue = mars.color[mars.label > 0].T
    assert (red > green).all() and (green >= blue).all()


@pytest.mark.parametrize("slope", [0, 1.5])
def test_a_view_from_four_times_as_far_is_the_near_one_filtered(slope):
    """A plane is seen square on, so the near view is the middle of the far one."""
    scene = wt.Scene(placed(np.tile(np.arange(33.0) * 143 * slope, (33, 1)) - 2000 * slope, 9, 50))
    centre = np.array([2300, 3500, scene.terrain.height_at(2300, 3500)])
    normal = scene.terrain.normal_at(2300, 3500)
    with wt.Renderer(scene, (128, 128)) as renderer:
        for distance in 4, 30, 250:
            near, far = (
                renderer.render(wt.Camera(centre + m * normal, centre, up=(0, 1, 0)), gbuffer=True).color
                for m in (distance, 4 * distance)
            )
            near = to_linear(near).reshape(8, 16, 8, 16, 3).mean((1, 3, 4))
            far = to_linear(far[48:80, 48:80]).reshape(8, 4, 8, 4, 3).mean((1, 3, 4))
            assert np.corrcoef(near.ravel(), far.ravel())[0, 1] > 0.9
            assert far.mean() == pytest.approx(near.mean(), rel=0.1)


def test_a_numbered_tier_gives_the_full_tiers_albedo_and_labels():
    scene = wt.Scene(wt.Terrain(hills((65, 65), 2, 3000), 200))
    full, parted = (draw(scene, from_above(scene.terrain), (48, 48), tier=tier) for tier in ("full", 3))
    assert parted.stats.passes == 2 and where(full, "snow").any() and where(full, "grass").any()
    np.testing.assert_array_equal(parted.label, full.label)
    np.testing.assert_allclose(parted.color.astype(int), full.color, atol=1)


def test_the_drainage_follows_an_edit(store):
    scene = wt.Scene(placed(hills((130, 130), 4, 1500), 9, 50))
    camera = from_above(scene.terrain)
    with wt.Renderer(scene, (64, 96)) as renderer:
        renderer.render(camera)
        scene.terrain.edit(20, 10, np.full((6, 9), 900.0))
        assert_same_frame(renderer.render(camera, gbuffer=True), draw(scene, camera, (64, 96)))
