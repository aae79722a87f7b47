"""Each format that GDAL reads for us lies as its own documents say, or is refused by name."""

import gzip
import struct
import zipfile

import numpy as np
import OpenEXR
import pytest
import rasterio
import rasterio.shutil
from height_files import RAMP, hills, upright, write_grid, write_vrt
from PIL import Image

from wgterrain import InputError, Scene, Terrain

WRITTEN = {
    **{"HFA": "img", "GSAG": "grd", "GSBG": "grd", "GS7BG": "grd", "SAGA": "sdat", "RST": "rst", "BT": "bt"},
    **{"HF2": "hf2", "ZMap": "dat", "SIGDEM": "sigdem", "RRASTER": "grd", "ERS": "ers", "PCRaster": "map"},
    **{"ILWIS": "mpr", "ISIS3": "cub", "GPKG": "gpkg", "BAG": "bag", "NITF": "ntf"},
}


def converted(folder, driver, suffix):
    source, path = write_grid(folder / "source.tif", RAMP), folder / f"a.{suffix}"
    if driver == "GS7BG":  # which GDAL 3.12 cannot copy to, unless the grid is square
        with rasterio.open(source) as grid, rasterio.open(path, "w", **grid.meta | {"driver": driver}) as new:
            new.write(grid.read())
    else:
        rasterio.shutil.copy(source, path, driver)
    path.with_name(f"{path.name}.aux.xml").unlink(missing_ok=True)
    return path


def assert_is_the_ramp(terrain, cell=10):
    np.testing.assert_allclose(terrain.heights, RAMP, atol=0.01)
    assert terrain.cell_size == pytest.approx((cell, cell))


@pytest.mark.parametrize("driver", WRITTEN)
def test_a_grid_keeps_its_way_up_its_sign_and_its_cells(driver, tmp_path):
    assert_is_the_ramp(Terrain.open(converted(tmp_path, driver, WRITTEN[driver])))


def test_a_driver_that_is_unchecked_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match=r"KRO \(KOLOR Raw\).*gdal_translate"):
        Terrain.open(converted(tmp_path, "KRO", "kro"))


def test_terragen_runs_from_the_south_in_units_of_its_spacing(tmp_path):
    """Metres are the spacing times (base + stored x scale / 65536)."""
    head = b"TERRAGENTERRAIN " + struct.pack("<4sh2x4sh2x4sh2x", b"SIZE", 5, b"XPTS", 8, b"YPTS", 6)
    head += struct.pack("<4s3f4s2h", b"SCAL", 4, 4, 4, b"ALTW", 64, 57)
    stored = ((RAMP[::-1] / 4 - 57) * 1024).astype("<i2")
    assert stored.min() == -32768
    (tmp_path / "a.ter").write_bytes(head + stored.tobytes() + b"EOF ")
    assert_is_the_ramp(Terrain.open(tmp_path / "a.ter"), 4)


def test_leveller_runs_from_the_north_in_units_of_its_spacing(tmp_path):
    tags = {b"hf_w": struct.pack("<i", 8), b"hf_b": struct.pack("<i", 6), b"hf_data": (RAMP / 4).tobytes()}
    tags[b"hf_worldspacing"] = struct.pack("<d", 4)
    body = b"".join(bytes([len(tag)]) + tag + struct.pack("<I", len(it)) + it for tag, it in tags.items())
    (tmp_path / "a.ter").write_bytes(b"trrn\x06" + body)
    assert_is_the_ramp(Terrain.open(tmp_path / "a.ter"), 4)


@pytest.mark.parametrize("cell", [1, 4])
def test_an_hf2_with_no_extents_runs_from_the_south(cell, tmp_path):
    head = struct.pack("<4sHiiHffI", b"HF2", 0, 8, 6, 8, 1, cell, 0) + struct.pack("<2f", 1, 0)
    rows = b"".join(struct.pack("<Bi7b", 1, int(row[0]), *[1] * 7) for row in RAMP[::-1])
    (tmp_path / "a.hfz").write_bytes(gzip.compress(head + rows))
    assert_is_the_ramp(Terrain.open(tmp_path / "a.hfz"), cell)


def test_scales_that_gdal_passes_over_are_applied(tmp_path):
    bt, saga = converted(tmp_path, "BT", "bt"), converted(tmp_path, "SAGA", "sdat")
    bt.write_bytes(bt.read_bytes()[:62] + struct.pack("<f", 0.5) + bt.read_bytes()[66:])
    header = saga.with_suffix(".sgrd")
    header.write_text(header.read_text().replace("Z_FACTOR\t= 1.000000", "Z_FACTOR\t= 0.5"))
    head = "north: 60\nsouth: 0\neast: 80\nwest: 0\nrows: 6\ncols: 8\nmultiplier: 0.5"
    np.savetxt(grass := tmp_path / "grass.txt", RAMP, "%g", header=head, comments="")
    for path in bt, saga, grass:
        np.testing.assert_array_equal(Terrain.open(path).heights, RAMP / 2, path.name)
    grass.write_text(grass.read_text().replace("123", "*"))
    with pytest.raises(InputError, match="voids with"):
        Terrain.open(grass)


def test_dted_runs_in_columns_from_the_south_west(tmp_path):
    ground, place = hills(121, 121).astype("i2"), upright(7 - 1 / 240, 46 + 1 / 240, 1 / 120)
    terrain = Terrain.open(write_grid(tmp_path / "a.dt0", ground, place, "EPSG:4326", "DTED"))
    np.testing.assert_array_equal(terrain.heights, ground)
    assert terrain.to_lonlat(0, 0) == pytest.approx((7, 45))


def test_depths_that_were_edited_and_saved_are_not_turned_over_again(tmp_path):
    terrain = Terrain.open(write_grid(tmp_path / "a.tif", RAMP, crs="EPSG:32610+5715"))
    terrain.save(tmp_path / "b.tif")
    np.testing.assert_array_equal(Terrain.open(tmp_path / "b.tif").heights, -RAMP)


def test_variable_picks_a_band_a_channel_a_layer_or_an_array(tmp_path):
    planes = np.stack([RAMP * 0, RAMP, RAMP + 1])
    with rasterio.open(write_grid(tmp_path / "a.tif", planes), "r+") as file:
        file.descriptions = "slope", "bed", "ice"
    Image.fromarray(np.dstack(planes).astype("u1")).save(tmp_path / "a.png")
    np.savez(tmp_path / "a.npz", bed=RAMP, ice=RAMP + 1)
    channels = {f"{layer}.{it}": RAMP + n for n, layer in enumerate(["View.Combined", "ice"]) for it in "RGB"}
    OpenEXR.File({}, channels | {"View.Depth.Z": RAMP * 0}).write(str(tmp_path / "a.exr"))
    chosen = {"a.tif": ["bed", 2], "a.png": ["G"], "a.npz": ["bed"], "a.exr": [None, "View.Combined.G"]}
    for name, variables in chosen.items():
        for variable in variables:
            heights = Terrain.open(tmp_path / name, variable=variable, units="metres").heights
            np.testing.assert_array_equal(heights, RAMP)
        with pytest.raises(InputError, match=r"'rock'.*--variable"):
            Terrain.open(tmp_path / name, variable="rock")
    np.testing.assert_array_equal(Terrain.open(tmp_path / "a.exr", variable="ice").heights, RAMP + 1)


@pytest.mark.parametrize("name", ["a.zip", "a.tif.gz", "a.npz", "a.vrt"])
def test_one_flipped_bit_in_an_archive_is_refused(name, tmp_path):
    ground = hills(40, 40)
    plain = write_grid(tmp_path / "a.tif", ground).read_bytes() + bytes(1 << 17)  # an end that is never read
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.tif", plain)
    (tmp_path / "a.tif.gz").write_bytes(gzip.compress(plain, 0))
    np.savez(tmp_path / "a.npz", ground)
    vrt = write_vrt(tmp_path / "a.vrt", [(f"/vsizip/{tmp_path}/a.zip/a.tif", 0, 0, 40, 40)], (40, 40))
    vrt.write_text(vrt.read_text().replace('VRT="1"', 'VRT="0"'))
    np.testing.assert_array_equal(Terrain.open(tmp_path / name).heights, ground)
    packed = tmp_path / name.replace(".vrt", ".zip")
    data = bytearray(packed.read_bytes())
    data[data.index(ground[20].tobytes())] ^= 1
    packed.write_bytes(data)
    with pytest.raises(InputError, match="damaged"):
        Terrain.open(tmp_path / name)


GLOBE = hills(180, 360)


@pytest.mark.parametrize("first", [-180, 0])
@pytest.mark.parametrize(("west", "east"), [(-10, 10), (170, -170), (230, 250)])
def test_bounds_read_the_samples_that_cover_them_across_any_meridian(first, west, east, tmp_path):
    path = write_grid(tmp_path / "a.tif", GLOBE, upright(first, 90, 1), "EPSG:4326")
    Scene.open(path, bounds=(west, 40, east, 50)).save(tmp_path / "a.toml")
    terrain = Scene.open(tmp_path / "a.toml").terrain
    np.testing.assert_array_equal(terrain.heights, GLOBE[39:51, (np.arange(-1, 21) + west - first) % 360])
    assert terrain.to_lonlat(0, 0) == pytest.approx(((west + 179.5) % 360 - 180, 39.5))


def test_bounds_take_a_part_of_tiles_that_are_too_far_apart_to_link(tmp_path):
    for name, west in ("a", 500_000), ("b", 500_080), ("c", 1_500_000):
        write_grid(tmp_path / f"{name}.tif", RAMP, upright(west))
    lon, lat = Terrain.open(tmp_path / "a.tif").to_lonlat([55, 95], [15, 35])
    terrain = Terrain.open(tmp_path, bounds=(lon[0], lat[0], lon[1], lat[1]))
    np.testing.assert_array_equal(terrain.heights, np.tile(RAMP, 2)[1:5, 5:11])
    for bounds, cause in ((0, 0, 1, 1), "outside the bounds"), ((45, -122, 46, -121), "west, south"):
        with pytest.raises(InputError, match=cause):
            Terrain.open(tmp_path, bounds=bounds)
