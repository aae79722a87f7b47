"""Other people's files, against what their publishers' tools report."""

import numpy as np
import pytest

from wgterrain.errors import InputError
from wgterrain.scene.terrain import Terrain, field_of


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("dem/rainier_ned_30m.tif", {"shape": (824, 884), "cell": (30, 30), "range": (679, 4375)}),
        ("dem/colorado_10m.tif", {"cell": (8.02, 10.28)}),
        ("dem/zion_srtm.tif", {"cell": (73.9, 92.5), "range": (1024, 2892)}),
        ("dem/dem_portrait.tif", {"shape": (200, 125), "cell": (710, 557)}),
        ("dem/sf_webmercator.tif", {"cell": (5.32, 4.77)}),
        ("dem/mt_everest_90m.tif", {"voids": 130_953, "range": (192, 8642)}),
        ("dem/N00E011.hgt.zip", {"range": (105, 1023)}),
        ("dem/dem_unfinished.tif", {"voids": 282}),
        ("dem/dem_moon.tif", {"cell": (2.427, 2.427), "range": (-212, -205)}),
        ("dem/TM1_564_146.tif", {"cell": (1, 1)}),
        ("dem/west_bijou_gully.asc", {"voids": 2739}),
        ("dem/terrarium.png", {"keys": {"encoding": "terrarium"}, "range": (715, 2489)}),
        ("dem/coastal_flat_nodata.npy", {"voids": 5093}),
        ("dem/brush_mountain1.exr", {"range": (0, 1)}),
        ("dem/brush_peak1.exr", {"range": (0, 1)}),
        ("raw/Height1024.raw", {"shape": (1024, 1024)}),
        ("textures/grass_depth.png", {"keys": {"units": "metres"}, "range": (5, 205)}),
    ],
)
def test_a_real_file_gives_its_known_result(name, facts, data):
    terrain = Terrain.open(data / name, **facts.get("keys", {}))
    found = {
        "keys": facts.get("keys"),
        "shape": terrain.shape,
        "cell": pytest.approx(terrain.cell_size, rel=1e-3),
        "range": (round(np.nanmin(terrain.heights)), round(np.nanmax(terrain.heights))),
        "voids": np.isnan(terrain.heights).sum(),
    }
    assert {key: found[key] for key in facts} == facts


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("colorado_srtm_degrees.asc", "no CRS.*degrees"),
        ("sba_elev32_wgs84_512x512.tif", "no CRS.*degrees"),
        ("all-nodata.tif", "nothing to draw"),
        ("terrarium.png", "terrain-rgb.*terrarium"),
    ],
)
def test_a_real_file_that_would_be_misread_is_refused(name, message, data):
    with pytest.raises(InputError, match=message):
        Terrain.open(data / "dem" / name)


def test_unitys_two_depths_are_the_same_ground(data):
    low, high = (
        Terrain.open(data / f"raw/unity_513_{bits}bit.raw", height_range=(0, 255)) for bits in (8, 16)
    )
    np.testing.assert_allclose(low.heights, high.heights, atol=1)


def test_byte_order_is_never_guessed(data):
    stored = np.fromfile(data / "raw/hm.raw", "<u2").reshape(1024, 1024)
    np.testing.assert_array_equal(Terrain.open(data / "raw/hm.raw", units="metres").heights, stored)


def test_the_summit_of_rainier_is_where_the_map_has_it(data):
    terrain = Terrain.open(data / "dem/rainier_ned_30m.tif")
    assert terrain.height_at(*terrain.to_world(-121.7604, 46.8529)) > 4330


def test_the_moon_has_its_own_latitudes_and_curvature(data):
    terrain = Terrain.open(data / "dem/dem_moon.tif", curvature=True)
    from_pole_m = np.hypot(53_749, 51_129)
    assert terrain.to_lonlat(0, 0)[1] == pytest.approx(90 - np.degrees(from_pole_m / 1_737_400), abs=1e-3)
    assert field_of(terrain).drop_per_m2 == 1 / (2 * 1_737_400)


def test_only_ground_of_eight_bits_is_called_terraced_and_none_byte_swapped(data, caplog):
    for path in *(data / "raw").iterdir(), data / "dem/zion_srtm.tif", data / "dem/N00E011.hgt.zip":
        caplog.clear()
        Terrain.open(path)
        is_terraced = path.name.startswith(("unity", "Height1024"))
        assert ("--smooth" in caplog.text, "--dtype" in caplog.text) == (is_terraced, False), path
