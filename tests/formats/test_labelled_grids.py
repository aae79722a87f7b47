"""Grids with axes and attributes, as xarray holds them and as it writes them to netCDF."""

import gzip
import struct
import zipfile

import numpy as np
import pytest
import rasterio
import rasterio.shutil
import xarray as xr
from commands import run
from height_files import RAMP, UTM, upright, write_grid

from wgterrain import InputError, Scene, Terrain

X, Y = 500_000 + 30.0 * np.arange(8), 4_100_100 - 20.0 * np.arange(6)
WKT = rasterio.CRS.from_string(UTM).to_wkt()


def grid(values=RAMP, x=X, y=Y, unit=None, dims=("y", "x"), **attrs):
    units = {"units": unit} if unit else {}
    coords = {dims[0]: (dims[0], y, units), dims[1]: (dims[1], x, units)}
    return xr.DataArray(values, coords, dims, "elevation", attrs)


def mapped(array, **attrs):
    return array.assign_coords(place=((), 0, attrs)).assign_attrs(grid_mapping="place")


def write_classic(dataset, path, version):
    """By the published layout. `time` is the unlimited dimension, of one record."""
    wide = ">q" if version == 5 else ">i"

    def padded(data):
        return data + bytes(-len(data) % 4)

    def word(text):
        return struct.pack(wide, len(text.encode())) + padded(text.encode())

    def listed(tag, items):
        return struct.pack(">i", tag * bool(items)) + struct.pack(wide, len(items)) + b"".join(items)

    def typed(values):
        values = np.asarray(values)
        code, dtype = {"i2": (3, ">i2"), "f4": (5, ">f4")}.get(values.dtype.str[1:], (6, ">f8"))
        return struct.pack(">i", code), padded(values.astype(dtype).tobytes())

    def attribute(name, value):
        if isinstance(value, str):
            return word(name) + struct.pack(">i", 2) + word(value)
        return word(name) + struct.pack(wide, np.size(value)).join(typed(value))

    def header(start):
        entries = []
        for name, it in variables:
            code, data = typed(it.values)
            entry = word(name) + b"".join(struct.pack(wide, n) for n in (it.ndim, *map(dims.index, it.dims)))
            entry += listed(12, [attribute(*pair) for pair in it.attrs.items()]) + code
            entries.append(entry + struct.pack(wide, len(data)) + start.to_bytes(4 if version == 1 else 8))
            start += len(data)
        sides = [word(dim) + struct.pack(wide, dataset.sizes[dim] * (dim != "time")) for dim in dims]
        lists = listed(10, sides) + listed(12, []) + listed(11, entries)
        return b"CDF" + bytes([version]) + struct.pack(wide, 1) + lists

    dims = list(dataset.sizes)
    variables = sorted(dataset.variables.items(), key=lambda pair: "time" in pair[1].dims)
    path.write_bytes(header(len(header(0))) + b"".join(typed(it.values)[1] for _, it in variables))


@pytest.fixture(params=["DataArray", "netCDF-4", "classic"])
def load(request, tmp_path):
    def load(array, **keys):
        if request.param == "DataArray":
            return Terrain(array, **keys)
        if request.param == "classic":
            write_classic(array.to_dataset(), tmp_path / "a.nc", 1)
        else:
            array.to_netcdf(tmp_path / "a.nc")
        return Terrain.open(tmp_path / "a.nc", **keys)

    return load


PACKED = {"scale_factor": 0.5, "add_offset": 100.0, "_FillValue": np.int16(-1)}
SAME_GROUND = {
    "north first": lambda: grid(),
    "south and east first": lambda: grid()[::-1, ::-1],
    "transposed": lambda: grid()[::-1].T,
    "transposed, by attributes": lambda: (
        grid(dims=("j", "i")).assign_coords(i=("i", X, {"axis": "X"}), j=("j", Y, {"axis": "Y"})).T
    ),
    "one time": lambda: grid().expand_dims(time=[0.0]),
    "kilometres": lambda: grid(x=X / 1000, y=Y / 1000, unit="km"),
    "feet": lambda: grid(RAMP / 0.3048, X / 0.3048, Y / 0.3048, "ft", units="feet"),
    "positive down": lambda: grid(-RAMP, positive="down"),
    "packed": lambda: grid(((RAMP - 100) * 2).astype("i2"), **PACKED),
}


@pytest.mark.parametrize("name", SAME_GROUND)
def test_the_same_ground_is_read_however_its_axes_are_laid_out(name, load):
    terrain = load(SAME_GROUND[name]())
    np.testing.assert_allclose(terrain.heights, RAMP, rtol=1e-6)
    assert terrain.cell_size == pytest.approx((30, 20))


def test_a_grid_mapping_places_axes_that_are_in_another_unit(load):
    terrain = load(mapped(grid(x=X / 1000, y=Y / 1000, unit="km"), crs_wkt=WKT))
    assert terrain.cell_size == pytest.approx((30, 20))
    assert terrain.to_lonlat(0, 0)[0] == pytest.approx(-123, abs=1e-7)  # the zone's own meridian


@pytest.mark.parametrize(("west", "first"), [(238, 0), (179.97, -180), (359.97, 0)])
def test_degrees_need_no_crs_and_may_count_to_360_or_wrap(west, first, load):
    lon = (west + 0.01 * np.arange(8) - first) % 360 + first
    terrain = load(grid(x=lon, y=45.05 - 0.01 * np.arange(6), dims=("lat", "lon")))
    assert terrain.cell_size == pytest.approx((788, 1111), rel=0.002)
    assert terrain.height_at(*terrain.to_world(west + 0.05 - 360, 45.02)) == pytest.approx(125, abs=1e-3)


@pytest.mark.parametrize("sign", [1, -1])
def test_depths_that_give_no_direction_lie_below_zero_with_either_sign(sign, load):
    np.testing.assert_array_equal(load(grid(sign * RAMP).rename("depth")).heights, -RAMP)


def test_a_fill_value_is_a_void_and_the_end_of_a_packed_range_is_not(load):
    heights = load(grid(np.int16([[-1, -32767], [0, 2]]), X[:2], Y[:2], **PACKED)).heights
    np.testing.assert_array_equal(heights, [[np.nan, 100 - 32767 / 2], [100, 101]])


def test_axes_that_would_be_misread_are_named(load):
    curved = xr.DataArray(RAMP, {"lat": (("j", "i"), RAMP), "lon": (("j", "i"), RAMP)}, ("j", "i"), "z")
    for array, cause in (
        (grid(x=np.arange(8.0) ** 2), "x is not evenly spaced"),
        (grid(unit="furlong"), "'furlong'"),
        (curved, "curvilinear"),
    ):
        with pytest.raises(InputError, match=cause):
            load(array)


def test_a_variable_is_chosen_by_its_name_and_the_choice_is_saved(tmp_path):
    both = xr.Dataset({"bed": grid(), "ice": grid(RAMP + 50)})
    both.assign(z=grid(RAMP + 7)).to_netcdf(tmp_path / "three.nc")
    np.testing.assert_array_equal(Terrain.open(tmp_path / "three.nc").heights, RAMP + 7)
    both.to_netcdf(path := tmp_path / "two.nc")
    for wanted in None, "rock":
        with pytest.raises(InputError, match=r"bed, ice.*--variable"):
            Terrain.open(path, variable=wanted)
    Scene.open(path, variable="ICE").save(tmp_path / "ice.toml")
    np.testing.assert_array_equal(Scene.open(tmp_path / "ice.toml").terrain.heights, RAMP + 50)
    assert "variable 'rock'" in run("render", path, "--variable", "rock", "-o", tmp_path / "a.png").err


def test_each_variable_has_a_cache_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr("wgterrain.formats.heights.opening.MAX_SAMPLES_IN_MEMORY", 0)
    xr.Dataset({"bed": grid(), "ice": grid(RAMP + 50)}).to_netcdf(tmp_path / "a.nc")
    assert [Terrain.open(tmp_path / "a.nc", variable=it).heights[5, 0] for it in ("bed", "ice")] == [100, 150]


@pytest.mark.parametrize("version", [2, 5])
def test_later_classic_layouts_open_packed_and_are_refused_if_cut(version, tmp_path):
    write_classic(grid().expand_dims(time=[0.0]).to_dataset(), path := tmp_path / "a.nc", version)
    (tmp_path / "a.grd.gz").write_bytes(gzip.compress(path.read_bytes()))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(path, "a.nc")
    for name in "a.nc", "a.grd.gz", "a.zip":
        np.testing.assert_array_equal(Terrain.open(tmp_path / name).heights, RAMP)
    path.write_bytes(path.read_bytes()[:-12])
    with pytest.raises(InputError, match="truncated"):
        Terrain.open(path)


@pytest.mark.parametrize("kind", ["NC", "NC4C"])
def test_netcdf_as_gdal_writes_it_keeps_its_place(kind, tmp_path):
    rasterio.shutil.copy(write_grid(tmp_path / "a.tif", RAMP), tmp_path / "a.nc", "netCDF", format=kind)
    terrain = Terrain.open(tmp_path / "a.nc")
    np.testing.assert_array_equal(terrain.heights, RAMP)
    assert terrain.to_lonlat(0, 0) == pytest.approx(Terrain.open(tmp_path / "a.tif").to_lonlat(0, 0))


def test_a_grid_mapping_of_parameters_alone_gives_the_crs(tmp_path):
    array = grid(unit="m")
    for name in "xy":
        array[name].attrs["standard_name"] = f"projection_{name}_coordinate"
    origin = {"longitude_of_central_meridian": 9.0, "latitude_of_projection_origin": 0.0}
    scale = {"false_easting": 5e5, "false_northing": 0.0, "scale_factor_at_central_meridian": 0.9996}
    mapped(array, grid_mapping_name="transverse_mercator", **origin, **scale).to_netcdf(tmp_path / "a.nc")
    assert Terrain.open(tmp_path / "a.nc").to_lonlat(0, 0)[0] == pytest.approx(9)


@pytest.mark.parametrize("south_up", [False, True])
def test_an_array_takes_rasterios_georeference_and_a_saved_scene_keeps_it(south_up, tmp_path):
    place = rasterio.Affine(10, 0, 499_995, 0, 10, 4e6) if south_up else upright(499_995)
    terrain = Terrain(RAMP[::-1] if south_up else RAMP, transform=place, crs=32610)
    Scene(terrain).save(tmp_path / "a.toml")
    for it in terrain, Scene.open(tmp_path / "a.toml").terrain:
        np.testing.assert_array_equal(it.heights, RAMP)
        assert (it.cell_size, it.crs.to_epsg()) == ((10, 10), 32610)
        assert it.to_lonlat(0, 0)[0] == pytest.approx(-123, abs=1e-7)


def test_a_cell_size_that_is_given_overrides_the_georeference_even_at_one_metre():
    assert Terrain(grid(), 1.0).cell_size == Terrain(RAMP, 1.0, transform=upright()).cell_size == (1, 1)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"crs": UTM}, "give transform"),
        ({"transform": upright().to_gdal()}, "GDAL's order"),
        ({"transform": "north"}, "Affine"),
        ({"transform": upright(7, 45, 0.001)}, "degrees.*give crs"),
    ],
)
def test_half_a_georeference_is_named(keys, cause):
    with pytest.raises(InputError, match=cause):
        Terrain(RAMP, **keys)


def test_dimensions_with_no_coordinates_leave_an_array_as_it_is():
    np.testing.assert_array_equal(Terrain(xr.DataArray(RAMP, dims=("x", "y"))).heights, RAMP)
