"""What single formats of heights do in their own way: read rightly, or refused with the cause."""

import sys
import zipfile

import numpy as np
import pytest
import rasterio
from height_files import UTM, upright, write_grid, write_vrt
from height_writers import METRES, exr, picture
from PIL import Image

from wgterrain.errors import InputError
from wgterrain.scene.terrain import Terrain


def test_a_jpeg_reads_as_it_is_shown_and_a_truncated_one_is_refused(tmp_path):
    ramp = np.add.outer(np.arange(48) * 3, np.arange(64)).astype("u1")
    exif = Image.Exif()
    exif[0x0112] = 6  # shown turned a quarter clockwise
    path = tmp_path / "a.jpg"
    Image.fromarray(np.rot90(ramp)).convert("RGB").save(path, quality=95, exif=exif)
    np.testing.assert_allclose(Terrain.open(path, **METRES).heights, ramp, atol=2)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match="truncated"):
        Terrain.open(path)


def test_a_usgs_dem_and_a_zipped_srtm_tile_read_back(tmp_path):
    grid = np.random.default_rng(0).integers(0, 3000, (1201, 1201), "i2")
    with zipfile.ZipFile(tmp_path / "N46W122.SRTMGL3.hgt.zip", "w") as archive:
        archive.writestr("N46W122.hgt", grid.astype(">i2").tobytes())
    terrain = Terrain.open(tmp_path / "N46W122.SRTMGL3.hgt.zip")
    np.testing.assert_array_equal(terrain.heights, grid)
    np.testing.assert_allclose(terrain.to_lonlat(0, 0), (-122, 46), rtol=0, atol=1e-9)
    with rasterio.Env() as env:
        writable = "USGSDEM" in env.drivers() and rasterio.__gdal_version__.startswith(("3.9", "3.10"))
    if writable:  # later GDALs only read it
        write_grid(tmp_path / "a.dem", grid[:20, :30], upright(500_015, 4_000_005, 30), driver="USGSDEM")
        np.testing.assert_array_equal(Terrain.open(tmp_path / "a.dem").heights, grid[:20, :30])


@pytest.mark.parametrize(
    ("name", "dtype"), [("a.raw", "u1"), ("a.raw", "<u2"), ("a.r16", "<u2"), ("a.r32", "<f4")]
)
def test_a_square_is_inferred_from_the_size_of_a_raw_file(name, dtype, tmp_path):
    grid = np.arange(144).reshape(12, 12)
    grid.astype(dtype).tofile(tmp_path / name)
    np.testing.assert_array_equal(Terrain.open(tmp_path / name, **METRES).heights, grid)
    grid[1:].astype(dtype).tofile(tmp_path / name)
    with pytest.raises(InputError, match=r"no square.*--shape ROWS COLS and --dtype"):
        Terrain.open(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("N46W122 (1).hgt", "its name back"),
        ("a.bil", r"needs a\.hdr"),
        ("a.bin", "--shape ROWS COLS and --dtype"),
        ("scene.toml.txt", r"must end in \.toml"),
    ],
)
def test_a_sound_file_that_lacks_its_name_or_its_header_is_not_called_damaged(name, remedy, tmp_path):
    np.ones((1201, 1201), ">i2").tofile(tmp_path / name)
    with pytest.raises(InputError, match=remedy):
        Terrain.open(tmp_path / name)


def test_a_picture_is_placed_by_its_own_world_file_and_prj(tmp_path):
    path, world = tmp_path / "a.png", "2.5\r\n0\r\n0\r\n-2.5\r\n500000\r\n4000000\r\n"
    picture("I;16")(path, np.ones((3, 3)))
    (tmp_path / "a.prj").write_text(rasterio.crs.CRS.from_string(UTM).to_wkt(version="WKT1_ESRI"))
    (tmp_path / "a.tfw").write_bytes(world.encode())
    assert Terrain.open(path).crs is None
    (tmp_path / "a.PGW").write_bytes(world.encode())
    terrain = Terrain.open(path)
    assert (terrain.cell_size, terrain.crs.to_epsg()) == ((2.5, 2.5), 32610)
    (tmp_path / "a.PGW").write_bytes(world.encode("utf-8-sig"))
    with pytest.raises(InputError, match="byte-order mark"):
        Terrain.open(path)


def test_heights_in_the_alpha_or_in_a_turned_tiff_are_refused_and_not_misread(tmp_path):
    grid = np.arange(30).reshape(5, 6)
    picture("RGBA", lambda grid: np.dstack([grid * 0 + 255] * 3 + [grid]))(tmp_path / "a.png", grid)
    picture("L", tiffinfo={0x0112: 3})(tmp_path / "a.tif", grid)
    for name, cause in ("a.png", "only its alpha varies"), ("a.tif", "turned or mirrored"):
        with pytest.raises(InputError, match=cause):
            Terrain.open(tmp_path / name)


ASCII = (
    "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 4000000\ncellsize 2.5\nNODATA_value -1\n1.5 2 3\n4 -1 6\n"
)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + ASCII.replace("\n", "\r\n"),
        "Survey of the gully\n\n" + ASCII.upper(),
        ASCII.replace(".", ",").replace(" ", "\t"),
        ASCII.replace("\n", "\n\n").replace("4 -1", "4 NaN"),
    ],
)
def test_an_ascii_grid_reads_the_same_however_it_was_saved(text, tmp_path):
    (tmp_path / "a.asc").write_bytes(text.encode())
    (tmp_path / "a.prj").write_text(rasterio.crs.CRS.from_string(UTM).to_wkt(version="WKT1_ESRI"))
    terrain = Terrain.open(tmp_path / "a.asc")
    np.testing.assert_array_equal(terrain.heights, [[1.5, 2, 3], [4, np.nan, 6]])
    assert (terrain.cell_size, terrain.crs.to_epsg()) == ((2.5, 2.5), 32610)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("4 -1", "4 NA", "'NA' is not a number"),
        ("1.5", "1,001.5", "'1,001.5' is not a number"),
        ("ncols 3", "ncols 2", "has 6 values"),
        ("\nc", "\n c", "indented"),
        ("2.5", "0", "cell size of zero"),
    ],
)
def test_an_ascii_grid_that_would_be_misread_names_the_cause(old, new, cause, tmp_path):
    (tmp_path / "a.asc").write_text(ASCII.replace(old, new))
    with pytest.raises(InputError, match=cause):
        Terrain.open(tmp_path / "a.asc")


def test_a_vrt_whose_source_is_gone_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"gone\.tif"):
        Terrain.open(write_vrt(tmp_path / "a.vrt", [("gone.tif", 0, 0, 4, 4)], (4, 4)))


def test_an_archive_of_several_grids_names_them_and_a_pickle_is_never_loaded(tmp_path):
    np.savez(tmp_path / "a.npz", before=np.ones((3, 3)), after=np.ones((3, 3)))
    with pytest.raises(InputError, match=r"before, after.*--variable"):
        Terrain.open(tmp_path / "a.npz")
    np.save(tmp_path / "a.npy", np.full((3, 3), None))
    with pytest.raises(InputError, match="object values"):
        Terrain.open(tmp_path / "a.npy")


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    exr("Y")(tmp_path / "a.exr", np.ones((4, 4)))
    monkeypatch.setitem(sys.modules, "OpenEXR", None)
    with pytest.raises(InputError, match=r"wgterrain\[exr\]"):
        Terrain.open(tmp_path / "a.exr")
