"""Seeded properties of every format: a grid reads back as it was written, and damage is an InputError."""

import gzip
import struct
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import OpenEXR
import pytest
import rasterio
from height_files import UTM, upright, write_grid, write_vrt
from PIL import Image
from rasterio.transform import Affine

from wgterrain.errors import InputError
from wgterrain.formats import height_images, heights
from wgterrain.terrain import Terrain

METRES = {"units": "metres"}


def raw(dtype, named=False, flip=False):
    def write(path, grid):
        grid[:: -1 if flip else 1].astype(dtype).tofile(path)
        return METRES | {
            "shape": grid.shape,
            "dtype": dtype if named else None,
            "first_row": "south" if flip else None,
        }

    return write


def picture(mode, arrange=lambda grid: grid, **options):
    def write(path, grid):
        pixels = arrange(grid).astype("u2" if mode == "I;16" else "u1")
        Image.fromarray(pixels).convert(mode).save(path, **options)
        return METRES

    return write


def palette(path, grid):
    image = Image.fromarray((255 - grid).astype("u1"))
    image.putpalette(np.repeat(np.arange(255, -1, -1), 3).tolist())
    image.save(path)
    return METRES


def encoded(encoding):
    def write(path, grid):
        packed = ((grid + 10_000) * 10 if encoding == "terrain-rgb" else (grid + 32_768) * 256).astype(int)
        Image.fromarray(np.dstack([packed >> 16, packed >> 8, packed]).astype("u1")).save(path)
        return {"encoding": encoding}

    return write


def gdal(dtype, arrange=lambda grid: grid, **options):
    def write(path, grid):
        write_grid(path, arrange(grid).astype(dtype), **options)
        return METRES if options.get("transform") is False else {}

    return write


def exr(*channels):
    def write(path, grid):
        OpenEXR.File({}, {name: grid.astype("f4") for name in channels}).write(str(path))

    return write


def zipped(path, grid):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(write_grid(path.with_name("inner.tif"), grid.astype("f4")), "some folder/inner.tif")
        archive.writestr("readme.txt", "heights")


def gzipped(path, grid):
    text = write_grid(path.with_name("inner.asc"), grid.astype("f4"), driver="AAIGrid").read_bytes()
    path.write_bytes(gzip.compress(text))


def vrt(path, grid):
    write_grid(path.with_name("inner.tif"), grid.astype("f4"))
    write_vrt(path, [("inner.tif", 0, 0, *grid.shape[::-1])], grid.shape)


def npy(arrange):
    def write(path, grid):
        with path.open("wb") as file:
            np.save(file, arrange(grid))

    return write


# Each file's highest stored value, and its writer, which returns the keys that the file needs.
FORMATS = {
    "8.raw": (255, raw("u1")),
    "16.RAW": (60_000, raw("<u2")),
    "unity.raw": (60_000, raw("<u2", flip=True)),
    "mac.raw": (60_000, raw(">u2", named=True)),
    "signed.bin": (9000, raw(">i2", named=True)),
    "a.r8": (255, raw("u1")),
    "a.r16": (60_000, raw("<u2")),
    "a.r32": (9000, raw("<f4")),
    "a.npy": (9000, npy(lambda grid: grid)),
    "big-endian.NPY": (9000, npy(lambda grid: grid.astype(">f8"))),
    "column-major.npy": (9000, npy(np.asfortranarray)),
    "one-band.npy": (9000, npy(lambda grid: grid[None].astype("u2"))),
    "a.npz": (9000, lambda path, grid: np.savez(path, dx=3.0, ground=grid)),
    "named.npz": (9000, lambda path, grid: np.savez_compressed(path, x=grid * 0, z=np.asfortranarray(grid))),
    "8.png": (255, picture("L")),
    "16.PNG": (60_000, picture("I;16")),
    "rgb.png": (255, picture("RGB")),
    "rgba.png": (255, picture("RGBA")),
    "alpha.png": (255, picture("LA")),
    "rgb16.png": (60_000, gdal("u2", lambda grid: np.array([grid] * 3), driver="PNG", transform=False)),
    "palette.png": (255, palette),
    "palette.tif": (255, palette),
    "palette.bmp": (255, palette),
    "rgb.bmp": (255, picture("RGB")),
    "8.tga": (255, picture("L")),
    "rgba.tga": (255, picture("RGBA")),
    "packed.tga": (255, picture("L", compression="tga_rle", orientation=1)),
    "red.png": (255, picture("RGB", lambda grid: np.dstack([grid, grid * 0, grid * 0]))),
    "16.pgm": (60_000, picture("I;16", format="PPM")),
    "8.tif": (255, picture("L")),
    "bottom-up.tif": (60_000, picture("I;16", np.flipud, tiffinfo={0x0112: 4})),
    "unused-alpha.tif": (255, picture("RGBA", lambda grid: np.dstack([grid, grid, grid, grid * 0]))),
    "16.tiff": (60_000, picture("I;16")),
    "rgb.tif": (255, picture("RGB")),
    "terrain-rgb.png": (9000, encoded("terrain-rgb")),
    "terrarium.png": (9000, encoded("terrarium")),
    "y.exr": (9000, exr("Y")),
    "rgba.exr": (9000, exr("R", "G", "B", "A")),
    "한라산 100%.tif": (9000, gdal("f4")),
    "packed.tif": (9000, gdal("i2", compress="deflate", tiled=True)),
    "cog.tif": (9000, gdal("f4", driver="COG")),
    "south-up.tif": (9000, gdal("f4", np.flipud, transform=Affine(10, 0, 5e5, 0, 10, 4e6))),
    "east-first.tif": (9000, gdal("f4", np.fliplr, transform=Affine(-10, 0, 5e5, 0, -10, 4e6))),
    "quarter-turn.tif": (9000, gdal("f4", np.transpose, transform=Affine(0, 10, 5e5, -20, 0, 4e6))),
    "placed.png": (9000, gdal("u2", driver="PNG")),
    "a.asc": (9000, gdal("f4", driver="AAIGrid")),
    "a.bil": (9000, gdal("i2", driver="EHdr")),
    "envi.raw": (9000, gdal("i2", driver="ENVI")),
    "a.zip": (9000, zipped),
    "a.asc.gz": (9000, gzipped),
    "a.vrt": (9000, vrt),
}


def written(folder, name, rng, longest):
    highest, write = FORMATS[name]
    grid = rng.integers(1, highest + 1, rng.permutation([rng.integers(2, 40), longest]))
    return grid, write(folder / name, grid) or {}


@pytest.mark.parametrize("on_disk", [False, True])
@pytest.mark.parametrize("name", FORMATS)
def test_any_grid_reads_back_the_same_and_the_same_way_up(name, on_disk, tmp_path, monkeypatch):
    if on_disk:
        monkeypatch.setattr(heights, "MAX_SAMPLES_IN_MEMORY", 0)
    rng = np.random.default_rng([on_disk, *name.encode()])
    for longest in (300,) if on_disk else (2, 33, 530):
        grid, keys = written(tmp_path, name, rng, longest)
        terrain = Terrain.open(tmp_path / name, **keys)
        np.testing.assert_array_equal(terrain.heights[:], grid)
        assert terrain.heights.dtype == np.float32


@pytest.mark.parametrize("name", FORMATS)
def test_a_truncated_or_empty_copy_is_refused_by_name(name, tmp_path):
    _, keys = written(tmp_path, name, np.random.default_rng(1), 60)
    path = tmp_path / name
    whole = path.read_bytes()
    for size in (0, 7, len(whole) // 3, len(whole) // 3 * 2 + 1):
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match="is empty" if size == 0 else name):
            Terrain.open(path, **keys)


@pytest.mark.parametrize("name", FORMATS)
def test_a_scrambled_copy_is_sound_ground_or_an_input_error(name, tmp_path):
    rng = np.random.default_rng(list(name.encode()))
    _, keys = written(tmp_path, name, rng, 20)
    path = tmp_path / name
    whole = np.frombuffer(path.read_bytes(), np.uint8)
    for reach in (40, 200, 400, len(whole)) * 2:
        damaged = whole.copy()
        damaged[rng.integers(0, min(reach, len(whole)), 3)] = rng.integers(0, 256, 3)
        path.write_bytes(damaged.tobytes())
        try:
            terrain = Terrain.open(path, **keys)
        except InputError as error:
            assert name in str(error)
        else:
            assert np.isfinite([*terrain._store.range, *terrain.cell_size]).all()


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


def claim_png(path, side):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 16, 0, 0, 0, 0))
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(99))) + chunk(b"IEND", b"")
    )


def claim_npy(path, side):
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f4", "fortran_order": False, "shape": (side, side)}
        )


def claim_tif(path, side):
    layout = {"tiled": True, "blockxsize": 2048, "blockysize": 2048, "sparse_ok": True}
    rasterio.open(path, "w", "GTiff", side, side, 1, UTM, upright(), "float32", **layout).close()


def claim_exr(path, side):
    exr("Y")(path, np.ones((4, 4)))
    path.write_bytes(
        path.read_bytes().replace(struct.pack("<4i", 0, 0, 3, 3), struct.pack("<4i", 0, 0, side, side))
    )


def claim_by_patching(layout, **options):
    """A sound 77 x 77 picture, with other numbers in its header."""

    def write(path, side):
        picture("L", **options)(path, np.random.default_rng(0).integers(0, 256, (77, 77)))
        side = min(side, 65_535) if "H" in layout else side
        path.write_bytes(
            path.read_bytes().replace(struct.pack(layout, 77, 77), struct.pack(layout, side, side))
        )

    return write


def claim_bil(path, side):
    path.write_bytes(bytes(500))
    path.with_suffix(".hdr").write_text(f"NROWS {side}\nNCOLS {side}\nNBITS 16\nBYTEORDER I\n")


def claim_npz(path, side):
    claim_npy(path.with_name("heights.npy"), side)
    with zipfile.ZipFile(path, "w") as archive:
        archive.write(path.with_name("heights.npy"), "heights.npy")


CLAIMS = {
    "a.bmp": claim_by_patching("<ii"),
    "a.gif": claim_by_patching("<HH"),
    "a.tga": claim_by_patching("<HH"),
    "packed.tga": claim_by_patching("<HH", compression="tga_rle"),
    "a.jpg": claim_by_patching(">HH"),
    "progressive.jpg": claim_by_patching(">HH", progressive=True),
    "a.bil": claim_bil,
    "a.npz": claim_npz,
    "a.png": claim_png,
    "a.npy": claim_npy,
    "a.tif": claim_tif,
    "a.exr": claim_exr,
    "a.vrt": lambda path, side: write_vrt(path, [], (side, side)),
    "a.asc": lambda path, side: path.write_text(
        f"ncols {side}\nnrows {side}\nxllcorner 0\nyllcorner 0\ncellsize 5\n1 2"
    ),
}


# A failed allocation would be reported as damage too, so the causes of each error are checked.
OPEN_UNDER_A_CAP = """
import re, resource, sys
import OpenEXR, PIL.Image, rasterio
from wgterrain.errors import InputError
from wgterrain.terrain import Terrain

with open("/proc/self/statm") as file:
    cap = int(file.read().split()[0]) * resource.getpagesize() + 200_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[1:]:
    try:
        sys.exit(f"{path} opened as {Terrain.open(path)}")
    except InputError as error:
        assert path in str(error) and not isinstance(error.__cause__, MemoryError), error
        assert not re.search("(?i)memory|alloc", str(error).replace(path, "")), error
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
@pytest.mark.parametrize("side", [16_000, 60_000, 200_000])
def test_small_files_that_claim_to_be_huge_are_refused_under_a_cap(side, tmp_path, cache_folder):
    for name, claim in CLAIMS.items():
        claim(tmp_path / name, side)
    paths = [tmp_path / name for name in CLAIMS]
    subprocess.run([sys.executable, "-c", OPEN_UNDER_A_CAP, *paths], check=True, timeout=120)
    assert not any(path.stat().st_size for path in cache_folder.iterdir())


@pytest.mark.parametrize("name", ["8.tga", "packed.tga", "rgb.bmp", "8.png", "rgba.png"])
def test_a_picture_too_large_to_decode_whole_reads_back_and_is_refused_if_cut(name, tmp_path, monkeypatch):
    monkeypatch.setattr(height_images, "WHOLE_SAMPLES", 0)
    grid, keys = written(tmp_path, name, np.random.default_rng(0), 300)
    path = tmp_path / name
    np.testing.assert_array_equal(Terrain.open(path, **keys).heights, grid)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(InputError, match="truncated"):
        Terrain.open(path, **keys)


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
    with pytest.raises(InputError, match="before, after"):
        Terrain.open(tmp_path / "a.npz")
    np.save(tmp_path / "a.npy", np.full((3, 3), None))
    with pytest.raises(InputError, match="object values"):
        Terrain.open(tmp_path / "a.npy")


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    exr("Y")(tmp_path / "a.exr", np.ones((4, 4)))
    monkeypatch.setitem(sys.modules, "OpenEXR", None)
    with pytest.raises(InputError, match=r"wgterrain\[exr\]"):
        Terrain.open(tmp_path / "a.exr")
