"""Times opening each format at a usual size and at ten times its samples: loading.py [FORMAT...] [--side N].

Each opening runs in a fresh process with an empty cache. Its time leaves out the imports, and its memory
is how far the peak resident size rises. Growth is linear if the ratios are near 10, or below. Above 4200 a
side, heights are prepared into the cache, which costs more a sample than loading them: `--side 4225`
measures that alone, and gives the cache's size and the time to open it again. Needs Linux or macOS.
"""

import argparse
import multiprocessing
import os
import resource
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np


def ground(side, rows=slice(None), cols=slice(None)):
    """Hills with enough noise that they pack no better than a survey does."""
    y, x = np.arange(side, dtype="f4")[rows, None], np.arange(side, dtype="f4")[cols]
    noise = np.random.default_rng(rows.start or 0).random((len(y), len(x)), "f4")
    return 1500 + 700 * np.sin(x / 311) * np.cos(y / 207) + 4 * noise


def strips(side):
    return (ground(side, slice(row, row + 256)) for row in range(0, side, 256))


def write_gdal(path, side, dtype="f4", driver="GTiff", cols=slice(0, None), **options):
    import rasterio

    place = {"crs": "EPSG:32610", "transform": rasterio.Affine(10, 0, 5e5 + 10 * cols.start, 0, -10, 4e6)}
    with rasterio.open(
        path, "w", driver, len(range(side)[cols]), side, 1, dtype=np.dtype(dtype), **place, **options
    ) as file:
        for number, strip in enumerate(strips(side)):
            window = (256 * number, 256 * number + len(strip)), (0, file.width)
            file.write(strip[:, cols].astype(dtype), 1, window=window)


def write_tiles(path, side):
    path.mkdir()
    for start in range(0, side, -(-side // 4)):
        write_gdal(path / f"{start}.tif", side, "i2", cols=slice(start, start - (-side // 4)))


def write_one_strip(path, side, **options):
    import rasterio

    with rasterio.open(
        path, "w", "GTiff", side, side, 1, dtype="float32", blockysize=side, **options
    ) as file:
        file.write(ground(side), 1)


def write_raw(path, side, dtype):
    with path.open("wb") as file:
        for strip in strips(side):
            strip.astype(dtype).tofile(file)


def write_picture(path, side, pixels, **options):
    from PIL import Image

    Image.fromarray(np.concatenate([pixels(strip) for strip in strips(side)])).save(path, **options)


def write_exr(path, side):
    import OpenEXR

    OpenEXR.File({"compression": OpenEXR.ZIP_COMPRESSION}, {"Y": ground(side)}).write(str(path))


def grey(heights):
    return (heights / 10).astype("u1")


def terrarium(heights):
    packed = ((heights + 32_768) * 256).astype("i4")
    return np.dstack([packed >> 16, packed >> 8, packed]).astype("u1")


WRITERS = {
    "plain.tif": write_gdal,
    "packed.tif": partial(write_gdal, tiled=True, compress="deflate", zlevel=1, predictor=3),
    "one-strip.tif": partial(write_one_strip, nodata=-32768, compress="deflate", zlevel=1),
    "tiles": write_tiles,
    "grid.bil": partial(write_gdal, dtype="i2", driver="EHdr"),
    "grid.asc": partial(write_gdal, dtype="i2", driver="AAIGrid"),
    "unity.raw": partial(write_raw, dtype="<u2"),
    "float.r32": partial(write_raw, dtype="<f4"),
    "array.npy": lambda path, side: np.save(path, ground(side)),
    "array.npz": lambda path, side: np.savez(path, ground(side)),
    "16-bit.png": partial(write_picture, pixels=lambda strip: (strip * 20).astype("u2"), compress_level=1),
    "terrarium.png": partial(write_picture, pixels=terrarium, compress_level=1),
    "grey.jpg": partial(write_picture, pixels=grey),
    "grey.bmp": partial(write_picture, pixels=grey),
    "grey.tga": partial(write_picture, pixels=grey),
    "float.exr": write_exr,
}


def write(path, side):
    with warnings.catch_warnings(action="ignore"):
        WRITERS[path.name](path, side)


def peak_mb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1024
    )


def measure(path):
    """Seconds and megabytes."""
    import PIL.Image  # noqa: F401
    import rasterio  # noqa: F401
    import rich.progress  # noqa: F401

    import wgterrain.formats.heights.opening  # noqa: F401
    from wgterrain.scene.terrain import Terrain

    os.environ["WGTERRAIN_CACHE"] = str(path.with_name("cache"))
    with Path(os.devnull).open("w") as sys.stderr:  # notices and the progress bar
        before, start = peak_mb(), time.perf_counter()
        Terrain.open(path, encoding="terrarium" if "terrarium" in path.name else None)
        taken = time.perf_counter() - start
    sys.stderr = sys.__stderr__
    return taken, peak_mb() - before


def afresh(function, *arguments):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def run(name, side):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        afresh(write, path, side)
        seconds, megabytes = afresh(measure, path)
        cache_mb = sum(file.stat().st_size for file in Path(folder).glob("cache/*")) / 1e6
        cached = f"{cache_mb:6.0f} MB {afresh(measure, path)[0]:7.3f} s" if cache_mb else ""
    return seconds, megabytes, cached


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", help=f"some of {', '.join(WRITERS)}; all by default")
    parser.add_argument("--side", type=int, default=1025, help="the usual size")
    options = parser.parse_args()
    if unknown := set(options.formats) - set(WRITERS):
        parser.error(f"unknown format {', '.join(unknown)}; choose from {', '.join(WRITERS)}")
    sides = options.side, round(options.side * 10**0.5)
    print(f"{'':14}{sides[0]:>12} a side{sides[1]:>12} a side{'ratios':>15}{'cache':>11}{'again':>10}")
    for name in options.formats or WRITERS:
        (usual_s, usual_mb, _), (large_s, large_mb, cached) = (run(name, side) for side in sides)
        print(
            f"{name:14}{usual_s:8.3f} s {usual_mb:5.0f} MB{large_s:8.3f} s {large_mb:5.0f} MB"
            f"{large_s / usual_s:8.1f} {large_mb / max(usual_mb, 1):6.1f}  {cached}",
            flush=True,
        )


if __name__ == "__main__":
    main()
