"""Scales, units, voids and places, on files made for each fault."""

import numpy as np
import pytest
import rasterio
from height_files import UTM, hills, upright, write_grid
from PIL import Image
from rasterio.transform import Affine
from rasterio.warp import transform

from wgterrain.errors import InputError
from wgterrain.heightfield.terraces import smooth_terraces
from wgterrain.scene.terrain import Terrain

GRID = np.arange(1, 31).reshape(5, 6)
US_FOOT = 1200 / 3937


def test_an_integer_picture_with_no_scale_spans_an_eighth_of_its_longer_side(tmp_path, caplog):
    Image.fromarray(np.tile(np.array([0, 65535, 13107], "u2"), (81, 1))).save(tmp_path / "a.png")
    terrain = Terrain.open(tmp_path / "a.png")
    assert terrain.cell_size == (1, 1)
    np.testing.assert_allclose(terrain.heights[0], [0, 10, 2])
    assert "--height-range" in caplog.text and "--cell-size" in caplog.text
    np.testing.assert_allclose(Terrain.open(tmp_path / "a.png", cell_size=3).heights[0], [0, 30, 6])
    caplog.clear()
    scaled = Terrain.open(tmp_path / "a.png", cell_size=(2, 3), height_range=(-100, 400))
    np.testing.assert_allclose(scaled.heights[0], [-100, 400, 0], atol=1e-5)
    assert not caplog.text


def test_floats_are_metres_and_their_full_scale_is_one(tmp_path):
    path = write_grid(tmp_path / "a.tif", np.float32(GRID / 32), transform=False)
    np.testing.assert_array_equal(Terrain.open(path).heights, GRID / 32)
    np.testing.assert_array_equal(Terrain.open(path, height_range=[10, 42]).heights, GRID + 10)


@pytest.mark.parametrize(
    ("options", "keys", "heights", "cell"),
    [
        ({"band": {"scales": 0.1, "offsets": -50}}, {}, GRID * 0.1 - 50, 10),
        ({"band": {"units": "ft"}}, {}, GRID * 0.3048, 10),
        ({"band": {"units": "cm", "scales": 2}}, {}, GRID * 0.02, 10),
        ({"band": {"units": "ft"}}, {"units": "Meters"}, GRID, 10),
        ({}, {"units": "feet"}, GRID * 0.3048, 10),
        ({"crs": "EPSG:26910+6360"}, {}, GRID * US_FOOT, 10),
        ({"crs": "EPSG:2227+5703"}, {}, GRID, 10 * US_FOOT),
        ({"crs": "EPSG:2227", "band": {"units": "metre"}}, {}, GRID, 10 * US_FOOT),
        ({"crs": "EPSG:2227"}, {}, GRID * US_FOOT, 10 * US_FOOT),
    ],
)
def test_scales_and_feet_are_honoured_across_and_up(options, keys, heights, cell, tmp_path):
    terrain = Terrain.open(
        write_grid(tmp_path / "a.tif", GRID.astype("i2"), upright(6e5, 2e6), **options), **keys
    )
    np.testing.assert_allclose(terrain.heights, heights, rtol=1e-7)
    np.testing.assert_allclose(terrain.cell_size, cell, rtol=1e-9)


@pytest.mark.parametrize(
    ("dtype", "value", "tag", "keys", "guessed"),
    [
        ("i2", 0, 0, {}, False),
        ("f4", -1.1, None, {"nodata": -1.1}, False),
        ("f4", -np.inf, -np.inf, {}, False),
        ("i2", -32768, None, {}, True),
        ("f4", -9999, None, {}, True),
        ("u2", 65535, None, {}, True),
        ("f4", -3.4e38, -9999, {}, True),
        ("f8", -1.7e308, None, {}, True),
        ("i4", -(2**31), None, {}, True),
        ("f4", -9999, -32768, {}, True),
        ("f4", 32767, None, {}, True),
    ],
)
def test_nodata_is_a_void_and_never_a_spike(dtype, value, tag, keys, guessed, tmp_path, caplog):
    path = write_grid(tmp_path / "a.tif", np.where(GRID == 9, value, GRID).astype(dtype), nodata=tag)
    np.testing.assert_array_equal(Terrain.open(path, **keys).heights, np.where(GRID == 9, np.nan, GRID))
    assert "--voids fill" in caplog.text
    assert ("--nodata" in caplog.text) == guessed


def test_a_trench_keeps_its_depth_when_the_file_or_the_user_names_another_nodata(tmp_path):
    trench = (GRID - 10_010).astype("i2")
    for tag, keys in (-32767, {}), (None, {"nodata": np.nan}):
        terrain = Terrain.open(write_grid(tmp_path / "a.tif", trench, nodata=tag), **keys)
        np.testing.assert_array_equal(terrain.heights, trench)


def test_a_summit_keeps_a_height_that_marks_voids_elsewhere(tmp_path):
    summit = (GRID + 9980).astype("f4")
    np.testing.assert_array_equal(Terrain.open(write_grid(tmp_path / "a.tif", summit)).heights, summit)


def test_depths_lie_below_zero(tmp_path):
    path = write_grid(tmp_path / "a.tif", GRID.astype("f4"), crs="EPSG:32610+5715")
    np.testing.assert_array_equal(Terrain.open(path).heights, -GRID)


@pytest.mark.parametrize(
    ("shape", "place", "crs"),
    [((180, 360), upright(-180, 90, 1), None), ((5, 6), upright(-120, 50, 0.001), UTM)],
)
def test_degrees_round_the_globe_or_under_a_wrong_crs_are_not_metres(shape, place, crs, tmp_path):
    with pytest.raises(InputError, match="look like degrees"):
        Terrain.open(write_grid(tmp_path / "a.tif", hills(*shape), place, crs))


@pytest.mark.parametrize(("top", "notice"), [(1, "from 0 to 1"), (30, None), (3000, "needles")])
def test_ground_that_is_flat_or_steep_for_want_of_a_scale_gets_a_notice(top, notice, tmp_path, caplog):
    np.save(tmp_path / "a.npy", GRID / 30 * top)
    assert Terrain.open(tmp_path / "a.npy", cell_size=10).heights.max() == top
    assert [notice in text and "--height-range" in text for text in caplog.messages] == [True] * bool(notice)


def test_masks_and_transparency_are_voids_but_an_unused_alpha_is_not(tmp_path):
    holed, alpha = np.where(GRID == 9, np.nan, GRID), np.where(GRID == 9, 0, 255).astype("u1")
    with rasterio.open(write_grid(tmp_path / "a.tif", GRID.astype("f4")), "r+") as file:
        file.write_mask(alpha)
    np.testing.assert_array_equal(Terrain.open(tmp_path / "a.tif").heights, holed)
    for channel, expected in (alpha, holed), (alpha * 0, GRID):
        Image.fromarray(np.dstack([GRID, GRID, GRID, channel]).astype("u1")).save(tmp_path / "a.png")
        np.testing.assert_array_equal(Terrain.open(tmp_path / "a.png", units="metres").heights, expected)


def test_degrees_become_metres_on_the_ellipsoid(tmp_path):
    path = write_grid(tmp_path / "a.tif", hills(4, 4), upright(10, 60.002, 0.001), "EPSG:4326")
    np.testing.assert_allclose(Terrain.open(path).cell_size, (55.800, 111.412), atol=1e-3)  # tables for 60 N


def test_web_mercator_cells_are_their_size_on_the_ground(tmp_path):
    north = 6_378_137 * np.log(np.tan(np.radians(45 + 60 / 2))) + 20
    path = write_grid(tmp_path / "a.tif", hills(4, 4), upright(0, north), "EPSG:3857")
    degrees = np.degrees(10 / 6_378_137)
    np.testing.assert_allclose(
        Terrain.open(path).cell_size, (55_800 * degrees, 111_412 * degrees / 2), rtol=1e-4
    )


def test_degrees_with_no_crs_are_refused_until_a_crs_or_a_cell_size_is_given(tmp_path):
    path = write_grid(tmp_path / "a.tif", hills(4, 4), upright(10, 60.002, 0.001), None)
    with pytest.raises(InputError, match=r"degrees.*--crs.*--cell-size"):
        Terrain.open(path)
    assert Terrain.open(path, crs="EPSG:4326").cell_size == pytest.approx((55.800, 111.412), abs=1e-3)
    assert Terrain.open(path, cell_size=90).cell_size == (90, 90)
    survey = write_grid(tmp_path / "b.tif", hills(4, 4), upright(0, 0.4, 0.1), None)
    assert Terrain.open(survey).cell_size == (0.1, 0.1)


@pytest.mark.parametrize("keys", [{}, {"cell_size": (2, 3)}])
@pytest.mark.parametrize(
    ("crs", "place"),
    [
        (UTM, upright()),
        (UTM, Affine(10, 0, 5e5, 0, 20, 4e6)),
        ("EPSG:3857", upright(-1.3e7, 4.5e6)),
        ("EPSG:2227", upright(6e6, 2e6)),
        ("EPSG:4326", upright(179.9, -20, 0.05)),
    ],
)
def test_a_longitude_and_latitude_land_on_their_own_sample(crs, place, keys, tmp_path):
    terrain = Terrain.open(
        write_grid(tmp_path / "a.tif", GRID.astype("f4"), place, crs), units="metres", **keys
    )
    row, col = np.indices(GRID.shape).reshape(2, -1)
    lon, lat = np.array(transform(crs, "EPSG:4326", *rasterio.transform.xy(place, row, col)))
    lon = (lon + 180) % 360 - 180
    x, y = terrain.to_world(lon, lat)
    at = np.array([4 - y / terrain.cell_size[1], x / terrain.cell_size[0]])
    np.testing.assert_allclose(at, at.round(), atol=1e-6)
    np.testing.assert_array_equal(terrain.heights[*at.round().astype(int)], GRID.ravel())
    np.testing.assert_allclose(terrain.to_lonlat(x, y), (lon, lat), rtol=0, atol=1e-9)
    assert all(isinstance(value, float) for value in terrain.to_world(lon[0], lat[0]))


def test_points_that_have_no_place_are_nan_or_named(tmp_path):
    terrain = Terrain.open(write_grid(tmp_path / "a.tif", hills(4, 4)))
    assert np.isnan(terrain.to_lonlat([0, np.nan, 1e12], 0)[0]).tolist() == [False, True, True]
    with pytest.raises(InputError, match="longitude first"):
        terrain.to_world(36, -123)
    with pytest.raises(InputError, match="no CRS"):
        Terrain(GRID).to_world(0, 0)


def test_a_rotated_plane_is_the_same_plane_north_up(tmp_path):
    place = Affine.translation(5e5, 4e6) @ Affine.rotation(30) @ Affine.scale(20, -10)
    east, north = rasterio.transform.xy(place, *np.indices((40, 30)).reshape(2, -1))
    plane = (0.5 * (east - 5e5) - 0.2 * (north - 4e6)).reshape(40, 30)
    terrain = Terrain.open(write_grid(tmp_path / "a.tif", plane, place))
    row, col = np.nonzero(~np.isnan(terrain.heights))
    lonlat = terrain.to_lonlat(
        col * terrain.cell_size[0], (terrain.shape[0] - 1 - row) * terrain.cell_size[1]
    )
    east, north = np.array(transform("EPSG:4326", UTM, *lonlat))
    np.testing.assert_allclose(terrain.heights[row, col], 0.5 * (east - 5e5) - 0.2 * (north - 4e6), atol=1e-3)
    assert len(row) * np.prod(terrain.cell_size) == pytest.approx(29 * 20 * 39 * 10, rel=0.02)


def test_filled_voids_continue_the_slope_and_leave_the_rest_alone(tmp_path):
    y, x = np.mgrid[:330, :400]
    plane = (0.5 * x + 0.25 * y).astype("f4")
    void = (np.hypot(x - 250, y - 90) < 60) | ((x == 128) & (y == 201))
    np.save(tmp_path / "a.npy", np.where(void, np.nan, plane))
    filled = Terrain.open(tmp_path / "a.npy", voids="fill").heights
    np.testing.assert_array_equal(filled[~void], plane[~void])
    np.testing.assert_allclose(filled, plane, atol=0.5)
    np.testing.assert_allclose(np.diff(filled), 0.5, atol=0.05)


def test_one_height_is_enough_to_fill_from(tmp_path):
    np.save(tmp_path / "a.npy", np.where(GRID == 8, 7.3, np.nan))
    np.testing.assert_array_equal(Terrain.open(tmp_path / "a.npy", voids="fill").heights, np.float32(7.3))


@pytest.mark.parametrize("widening", [1, 256, 257])
def test_smoothing_removes_terraces_and_moves_no_sample_over_half_a_step(widening, tmp_path):
    y, x = np.mgrid[:600, :150]
    truth = 100 + y / 12 + 4 * np.sin(x / 30)
    (truth.round() * widening).astype("u1" if widening == 1 else "<u2").tofile(tmp_path / "a.raw")
    keys = {"shape": truth.shape, "units": "metres"}
    stepped = Terrain.open(tmp_path / "a.raw", **keys).heights / widening
    smooth = Terrain.open(tmp_path / "a.raw", smooth=True, **keys).heights.astype(float) / widening
    assert np.abs(smooth - stepped).max() <= 0.5
    assert np.abs(np.diff(smooth, axis=0)[20:-20] - 1 / 12).max() < 0.04  # a terrace's riser is 1
    assert np.std(smooth - truth) < np.std(stepped - truth) / 4


def test_smoothing_leaves_no_seam_between_strips_and_keeps_the_voids(tmp_path):
    stored = (hills(530, 9) / 100).astype("u1")
    stored[250:260, 3] = 0
    Image.fromarray(stored).save(tmp_path / "a.png")
    whole = smooth_terraces(np.where(stored, stored, np.nan).astype("f4")[::-1], 1)[::-1]
    smooth = Terrain.open(tmp_path / "a.png", units="metres", nodata=0, smooth=True).heights
    np.testing.assert_array_equal(smooth, whole)
    np.testing.assert_array_equal(np.isnan(smooth), stored == 0)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"cellsize": 2}, "did you mean 'cell_size'"),
        ({"cell_size": 0}, "above zero"),
        ({"cell_size": (1, np.inf)}, "cell_size"),
        ({"height_range": (5, 5)}, "lower first"),
        ({"height_range": (0, 5), "units": "feet"}, "only one"),
        ({"units": "yards"}, "'metres' or 'feet'"),
        ({"encoding": "terrarium"}, "not 8-bit RGB"),
        ({"shape": (5, 6)}, "has a header"),
        ({"dtype": "text"}, "number type"),
        ({"nodata": "none"}, "nodata"),
        ({"smooth": "no"}, "true or false"),
        ({"crs": "EPSG:0"}, "unknown"),
        ({"crs": "EPSG:4326"}, "coordinates are not"),
    ],
)
def test_a_bad_key_is_named(keys, message, tmp_path):
    with pytest.raises(InputError, match=message):
        Terrain.open(write_grid(tmp_path / "a.tif", GRID.astype("f4")), **keys)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (np.where(GRID == 9, np.inf, GRID), "infinite heights"),
        (GRID * np.nan, "nothing to draw"),
        (GRID[:1] * 1.0, "at least 2 x 2"),
        (np.array([GRID, GRID * 0, GRID * 8], "u1"), r"terrain-rgb.*terrarium"),
    ],
)
def test_a_file_that_holds_no_ground_says_why(values, message, tmp_path):
    with pytest.raises(InputError, match=message):
        Terrain.open(write_grid(tmp_path / "a.tif", values))
