"""A picture from straight above, as a GeoTIFF that lies on the terrain's own grid."""

import logging
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.batch.outputs import save_all
from wgterrain.batch.recipe import Recipe
from wgterrain.batch.still import draw_alone
from wgterrain.errors import InputError
from wgterrain.formats.images.matte import AROUND
from wgterrain.heightfield.field import HeightField
from wgterrain.limits import MAX_PICTURE_SIDE
from wgterrain.render.frame import clear_of
from wgterrain.scene.camera import Camera
from wgterrain.scene.scene import Scene
from wgterrain.scene.terrain import field_of

log = logging.getLogger(__name__)

Pixels = NDArray[np.uint8]

_INSET_PX = 0.004  # of the outermost pixels, whose centres would else lie on the very edge of the ground
_LIGHT = {"azimuth": 315.0, "elevation": 45.0}  # from the south, it would make ridges look like valleys


def lit_as_a_map(recipe: Recipe) -> Recipe:
    """For an input that has no sun or sky of its own. What the flags have set stays."""
    return replace(recipe, sky={"look": "map"} | recipe.sky, sun=_LIGHT | recipe.sun)


def write_map(
    paths: list[Path],
    scene: Scene,
    settings: dict[str, Any],
    time: float,
    arrays: tuple[str, ...],
    transparent: bool,
) -> None:
    """With no size in `settings`, it has a pixel for each sample."""
    field = field_of(scene.terrain)
    size = settings["size"] or _size(field)
    settings = {"antialias": False} | settings | {"size": size}  # it would blur cliffs, and the rims of voids
    frame = draw_alone(scene, settings, _camera(field, size), time, arrays)
    picture, alpha = _covered(frame.scene, clear_of(frame), field)
    is_clear = transparent or not (alpha.min() == 255 or scene.sky.background)
    save_all(frame, paths, arrays, _geotiff(picture, alpha if is_clear else None, field, paths[0]))


def _size(field: HeightField) -> tuple[int, int]:
    rows, cols = field.shape
    if max(rows, cols) > MAX_PICTURE_SIDE:
        raise InputError(
            f"--map: {cols:,} x {rows:,} samples are over the limit of {MAX_PICTURE_SIDE:,} pixels a side; "
            "give --size or --bounds"
        )
    return cols, rows


def _camera(field: HeightField, size: tuple[int, int]) -> Camera:
    """It sees the grid to its outer edges, which are half a cell beyond the outermost samples."""
    across_m = np.multiply(field.shape[::-1], field.cell_size) * (1 - 2 * _INSET_PX / np.array(size))
    camera = Camera.orthographic((*np.divide(field.extent_m, 2), field.drawn_range[1]), across_m[0])
    per_m = size / across_m
    return replace(camera, pixel_aspect=per_m[0] / per_m[1])


def _covered(picture: Pixels, clear: Pixels, field: HeightField) -> tuple[Pixels, Pixels]:
    """The colours, and an alpha that is 0 on voids.

    The ground ends at its last samples, and their cells go on. Those pixels take the nearest ground's colour.
    """
    (height, width), (rows, cols) = clear.shape, field.shape
    picture, alpha = picture.copy(), (clear == 0) * np.uint8(255)
    v, u = np.nonzero(clear)
    x, y = (2 * u + 1) * cols // (2 * width), rows - 1 - (2 * v + 1) * rows // (2 * height)
    has_ground = np.isfinite(field.store.gather(x, y)) & field.is_opaque(x, y)
    v, u = v[has_ground], u[has_ground]
    for reach in range(1, math.ceil(max(width / cols, height / rows)) + 2):
        for down, right in AROUND:
            there = (v + reach * down).clip(0, height - 1), (u + reach * right).clip(0, width - 1)
            found = clear[there] == 0
            picture[v[found], u[found]] = picture[there[0][found], there[1][found]]
            alpha[v[found], u[found]] = 255
            v, u = v[~found], u[~found]
    alpha[v, u] = 255 - clear[v, u]
    return picture, alpha


def _geotiff(picture: Pixels, alpha: Pixels | None, field: HeightField, path: Path) -> bytes:
    from rasterio.io import MemoryFile
    from rasterio.transform import Affine

    (height, width, _), (rows, cols), (east_m, north_m) = picture.shape, field.shape, field.cell_size
    if not (place := field.georeference):
        log.warning("%s: the terrain has no georeference, so the map is placed in the world's metres", path)
    grid = (
        place.grid_transform if place else Affine(east_m, 0, -east_m / 2, 0, -north_m, (rows - 0.5) * north_m)
    )
    bands = [*np.moveaxis(picture, 2, 0), *([] if alpha is None else [alpha])]
    options: dict[str, Any] = {"photometric": "RGB", "compress": "deflate", "predictor": 2, "tiled": True}
    options |= {} if alpha is None else {"alpha": "YES"}
    transform = Affine(grid.a * cols / width, 0, grid.c, 0, grid.e * rows / height, grid.f)
    with MemoryFile() as file:
        with file.open(
            "GTiff", width, height, len(bands), place and place.crs, transform, "uint8", **options
        ) as out:
            for number, band in enumerate(bands, 1):
                out.write(band, number)
        return bytes(file.read())
