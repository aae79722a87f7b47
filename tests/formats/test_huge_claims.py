"""A small file whose header claims a huge grid is refused before anything is allocated."""

import struct
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import pytest
import rasterio
from height_files import UTM, upright, write_vrt
from height_writers import exr, picture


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
from wgterrain.scene.terrain import Terrain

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
