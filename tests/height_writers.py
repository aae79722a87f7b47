"""A writer for every format of heights."""

import gzip
import zipfile

import numpy as np
import OpenEXR
from height_files import write_grid, write_vrt
from PIL import Image
from rasterio.transform import Affine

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
