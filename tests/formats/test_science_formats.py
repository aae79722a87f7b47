"""GRIB, PDS, ISIS and MRF: the way up, the sign, the unit and the voids."""

import struct

import numpy as np
import pytest
import rasterio.shutil
from height_files import RAMP, upright, write_grid

from wgterrain import InputError, Terrain
from wgterrain.scene.terrain import source_of

GROUND = np.where(RAMP == 123, np.nan, RAMP - 130)


def converted(path, driver, values=GROUND, band=None, **options):
    stored = np.nan_to_num(values, nan=-9000)
    source = write_grid(path.with_name("s.tif"), stored, upright(7, 46, 0.01), 4326, band=band, nodata=-9000)
    rasterio.shutil.copy(source, path, driver, **options)
    path.with_name(f"{path.name}.aux.xml").unlink(missing_ok=True)
    return path


def assert_is_the_ground(path, **keys):
    terrain = Terrain.open(path, **keys)
    np.testing.assert_allclose(terrain.heights, GROUND, atol=0.01)
    return terrain


def grib(path, values, discipline, category, number, surface="1 0 0"):
    """The numbers are those of the WMO's tables 0.0, 4.1, 4.2 and 4.5."""
    product = f"{category} {number} 2 0 96 0 0 1 0 {surface} 255 0 0"
    options = {"DISCIPLINE": discipline, "PDS_PDTN": 0, "PDS_TEMPLATE_ASSEMBLED_VALUES": product}
    # Without a unit, GDAL's writer takes any category 0 for Celsius.
    return converted(path, "GRIB", values, INPUT_UNIT="K", DECIMAL_SCALE_FACTOR=2, **options)


@pytest.mark.parametrize(
    ("field", "factor"), [((0, 3, 5), 1), ((2, 0, 7), 1), ((0, 3, 4), 9.80665), ((10, 4, 14), -1)]
)
def test_grib_gives_metres_from_heights_geopotential_and_depths(tmp_path, field, factor):
    terrain = assert_is_the_ground(grib(tmp_path / "a.grb2", GROUND * factor, *field))
    assert terrain.to_lonlat(0, 0) == pytest.approx((7.005, 45.945))


def test_grib_may_scan_from_the_north(tmp_path):
    path = grib(tmp_path / "a.grb2", GROUND[::-1], 0, 3, 5)
    data, at = bytearray(path.read_bytes()), 16
    while data[at + 4] != 3:  # the section of the grid, in template 3.0
        at += struct.unpack_from(">I", data, at)[0]
    assert data[at + 71] == 64
    data[at + 46 : at + 50], data[at + 55 : at + 59] = data[at + 55 : at + 59], data[at + 46 : at + 50]
    data[at + 71] = 0
    path.write_bytes(data)
    assert_is_the_ground(path)


def test_grib_gives_the_ground_among_other_fields(tmp_path):
    fields = (RAMP, 0, 0, 0), (RAMP * 30, 0, 3, 5, "100 0 50000"), (GROUND, 0, 3, 5)
    (path := tmp_path / "all.grib").write_bytes(
        b"".join(grib(tmp_path / "a", *it).read_bytes() for it in fields)
    )
    assert_is_the_ground(path)
    np.testing.assert_allclose(Terrain.open(path, variable="hgt:50000-isbl").heights, RAMP * 30, atol=0.01)


def test_pds4_keeps_its_unit_its_scale_and_the_direction_of_its_lines(tmp_path):
    path = converted(tmp_path / "a.xml", "PDS4", GROUND[::-1] / 2000, {"units": "km", "scales": 2})
    path.write_text(path.read_text().replace("Top to Bottom", "Bottom to Top"))
    assert_is_the_ground(path)
    with pytest.raises(InputError, match=r"open its label, a\.xml"):
        Terrain.open(tmp_path / "a.img")


@pytest.mark.parametrize("compression", ["DEFLATE", "NONE"])
def test_an_mrf_is_all_its_files_and_never_a_cache_of_another(tmp_path, compression):
    path = converted(tmp_path / "a.mrf", "MRF", COMPRESS=compression)
    assert set(source_of(assert_is_the_ground(path)).files) == set(tmp_path.glob("a.*"))
    cached = f"<CachedSource><Source>{tmp_path}/s.tif</Source></CachedSource><Raster>"
    path.write_text(path.read_text().replace("<Raster>", cached))
    with pytest.raises(InputError, match="CachedSource"):
        Terrain.open(path)


MOON = """OBJECT = IMAGE_MAP_PROJECTION
MAP_PROJECTION_TYPE = "SIMPLE CYLINDRICAL"
A_AXIS_RADIUS = 1737.4 <km>
B_AXIS_RADIUS = 1737.4 <km>
C_AXIS_RADIUS = 1737.4 <km>
CENTER_LATITUDE = 0 <deg>
CENTER_LONGITUDE = 0 <deg>
MAP_SCALE = 20 <m/pix>
LINE_PROJECTION_OFFSET = 2.5 <pix>
SAMPLE_PROJECTION_OFFSET = 3.5 <pix>
END_OBJECT = IMAGE_MAP_PROJECTION
"""


def pds3(folder, stored, kind, keys="", more=MOON):
    stored.tofile(folder / "a.img")
    (folder / "a.lbl").write_text(
        f"PDS_VERSION_ID = PDS3\nTARGET_NAME = MOON\nRECORD_BYTES = {stored[0].nbytes}\n"
        f'^IMAGE = "a.img"\nOBJECT = IMAGE\nLINES = 6\nLINE_SAMPLES = 8\nSAMPLE_TYPE = {kind}\n'
        f"SAMPLE_BITS = {8 * stored.itemsize}\n{keys}\nEND_OBJECT = IMAGE\n{more}END\n",
        newline="\r\n",
    )
    return folder / "a.lbl"


@pytest.mark.parametrize(
    ("kind", "dtype"), [("LSB_INTEGER", "<i2"), ("MSB_INTEGER", ">i2"), ("PC_REAL", "<f4")]
)
def test_pds3_applies_its_unit_its_scale_and_its_missing_constant(tmp_path, kind, dtype):
    stored = np.nan_to_num((GROUND - 1000) * 2, nan=777).astype(dtype)
    keys = (
        'UNIT = "KILOMETER" /* UNIT = METER */\nSCALING_FACTOR = 0.0005\nOFFSET = 1.\nMISSING_CONSTANT = 777'
    )
    terrain = assert_is_the_ground(pds3(tmp_path, stored, kind, keys))
    assert terrain.cell_size == pytest.approx((20, 20)) and terrain.to_lonlat(70, 50) == pytest.approx((0, 0))


def test_pds3_with_no_map_may_run_from_the_south(tmp_path):
    path = pds3(tmp_path, GROUND[::-1].astype(">f4"), "IEEE_REAL", "LINE_DISPLAY_DIRECTION = UP", "")
    assert_is_the_ground(path, cell_size=10)


@pytest.mark.parametrize(("kind", "dtype"), [("LSB_INTEGER", "<i4"), ("UNSIGNED_INTEGER", ">u2")])
def test_samples_that_gdal_would_misread_are_refused(tmp_path, kind, dtype):
    with pytest.raises(InputError, match=f"{kind}, which GDAL misreads"):
        Terrain.open(pds3(tmp_path, RAMP.astype(dtype), kind))


def test_isis2_has_a_base_a_multiplier_and_saturated_pixels(tmp_path):
    label = (
        "CCSD3ZF0000100000001NJPL3IF0PDS200000001 = SFDU_LABEL\nRECORD_BYTES = 512\n^QUBE = 2\n"
        "OBJECT = QUBE\nAXES = 3\nAXIS_NAME = (SAMPLE,LINE,BAND)\nCORE_ITEMS = (8,6,1)\nCORE_ITEM_BYTES = 2\n"
        "CORE_ITEM_TYPE = SUN_INTEGER\nCORE_BASE = 3\nCORE_MULTIPLIER = 0.5\nSUFFIX_ITEMS = (0,0,0)\n"
        "END_OBJECT = QUBE\nEND\n"
    )
    stored = np.nan_to_num((GROUND - 3) * 2, nan=-32764).astype(">i2")
    (tmp_path / "a.cub").write_bytes(label.encode().ljust(512) + stored.tobytes())
    assert_is_the_ground(tmp_path / "a.cub", cell_size=10)
