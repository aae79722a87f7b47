"""Tiny files that bear the names of those in the manual's examples, and lie where the real ones do."""

import re
import shutil
from functools import partial

import numpy as np
import pyogrio.raw
import shapely
import trimesh
from commands import mounds, write_poses
from height_files import write_grid
from manual.pages import ROOT
from PIL import Image
from rasterio.transform import Affine

RAINIER = -121.935, 46.74, -121.585, 46.965
ZION = -113.24, 37.13, -112.85, 37.51

_PEAK = 700 + 3600 * np.exp(-np.hypot(*np.mgrid[-16:17, -16:17]) / 5).astype("f4")
_GREY = (mounds(33, 33) * 4).astype("u1")


def grid(values, bounds, **options):
    (west, south, east, north), (rows, columns) = bounds, values.shape[-2:]
    transform = Affine((east - west) / columns, 0, west, 0, (south - north) / rows, north)
    return partial(write_grid, values=values, transform=transform, crs="EPSG:4326", **options)


def text(contents):
    return lambda path: path.write_text(contents)


def image(*channels):
    return lambda path: Image.fromarray(np.dstack(channels)).save(path)


def srtm(path):
    np.full((1201, 1201), 500, ">i2").tofile(path.with_name(path.stem))
    shutil.make_archive(path.with_suffix(""), "zip", path.parent, path.stem)


def two_tiles(path):
    path.mkdir()
    for west in 7, 8:
        grid(_PEAK, (west, 45, west + 1, 46))(path / f"{west}.tif")


def glaciers(path):
    shapes = shapely.to_wkb([shapely.box(west, 46.83, west + 0.03, 46.87) for west in (-121.8, -121.75)])
    columns = [np.array([4.5, 11.0]), np.array(["Tahoma", "Emmons"], object)]
    pyogrio.raw.write(path, shapes, columns, ["Area", "Name"], crs="EPSG:4326", geometry_type="Polygon")


def colmap(path):
    path.mkdir(parents=True)
    (path / "cameras.txt").write_text("1 PINHOLE 64 32 50 50 32 16\n")
    (path / "images.txt").write_text("1 0 1 0 0 -13000 12000 9000 1 above.jpg\n\n")


def tiled_map(path):
    image(_GREY, _GREY, _GREY)(path.with_suffix(".png"))
    path.write_text(
        '<map orientation="orthogonal" width="2" height="2" tilewidth="16" tileheight="16">'
        '<tileset firstgid="1" name="sand" tilewidth="16" tileheight="16" tilecount="4" columns="2">'
        f'<image source="{path.stem}.png" width="33" height="33"/></tileset>'
        '<layer name="ground" width="2" height="2"><data encoding="csv">1,2,3,4</data></layer></map>'
    )


def copy_of(name):
    return partial(shutil.copytree if (ROOT / name).is_dir() else shutil.copy, ROOT / name)


_POSES = [(2000, 1000, 4000, 13000, 12000, 3000), (20000, 4000, 3500, 13000, 12000, 3000)]
_MAKERS = {
    r"(rainier|valley|colorado)\.tif": grid(_PEAK, RAINIER),
    r"zion_srtm\.tif": grid(mounds() * 40 + 800, ZION),
    r"zion_nlcd2011\.tif": grid(np.where(_GREY > 120, 42, 52).astype("u1"), ZION),
    r"worldcover\.tif": grid(np.where(_GREY > 120, 10, 30).astype("u1"), RAINIER),
    r"ortho\.tif": grid(np.stack([_GREY, _GREY.T, _GREY // 2]), RAINIER),
    r"B\d\.tif": grid(_GREY.astype("u2") * 70, RAINIER),
    r"N\d\dW\d+\.hgt\.zip": srtm,
    r"srtm": two_tiles,
    r"\w+\.raw": np.full((33, 33), 9000, "<u2").tofile,
    r"splat0\.png": image(_GREY, 255 - _GREY, 0 * _GREY, 0 * _GREY),
    r"(grass|rock)\.png": image(_GREY, _GREY.T, _GREY),
    r"rock_normal\.png": image(_GREY, _GREY.T, _GREY | 240),
    r"glaciers\.shp": glaciers,
    r"climb\.gpx": copy_of("examples/maps/summit_route.gpx"),
    r"poses\.csv": partial(write_poses, rows=_POSES),
    r"sparse/0": colmap,
    r"desert\.tmx": tiled_map,
    r"truck\.glb": lambda path: trimesh.creation.box((2, 2, 5)).export(path),
    r"(?<=--compare )before\.json": partial(shutil.copy, "now.json"),
    r"examples(?=/)": copy_of("examples"),
    r"[\w./]+icd[\w.]*\.json": text('{"ICD": {"library_path": "none"}}'),
}


def provide(example, folder):
    """Makes the files that an example names, and that the page's earlier ones have not left."""
    for pattern, make in _MAKERS.items():
        for name in re.finditer(rf"(?<![\w./-]){pattern}(?![\w.-])", example):
            if not (path := folder / name[0]).exists():
                if path.suffix:
                    path.parent.mkdir(parents=True, exist_ok=True)
                make(path)
