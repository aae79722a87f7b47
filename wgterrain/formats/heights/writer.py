"""Saving heights without loss, a strip at a time."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.atomic import replacing
from wgterrain.formats.heights.gdal import OWN_TAG, gdal
from wgterrain.heightfield.georeference import Georeference
from wgterrain.heightfield.pyramid import TILE
from wgterrain.heightfield.store import Heights, HeightStore, Rect


def save_heights(
    path: Path, store: HeightStore, cell_size: tuple[float, float], georeference: Georeference | None
) -> None:
    if path.suffix.lower() not in (".tif", ".tiff", ".npy"):
        raise InputError(f"{path}: heights are saved without loss as .tif or .npy; use one of those")
    with replacing(path) as temporary:
        if path.suffix.lower() == ".npy":
            _write_npy(temporary, store)
        else:
            _write_tiff(temporary, store, cell_size, georeference)
    if georeference and georeference.wkt and path.suffix.lower() == ".npy":
        logging.getLogger(__name__).warning("%s: .npy holds no georeference; save as .tif to keep it", path)


def _strips(store: HeightStore) -> Iterator[tuple[int, Heights]]:
    """Each strip's first row and its heights, north first."""
    rows, cols = store.shape
    for row in range(0, rows, TILE):
        yield row, store.window(Rect(0, max(rows - row - TILE, 0), cols, rows - row))[::-1]


def _write_npy(path: Path, store: HeightStore) -> None:
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f4", "fortran_order": False, "shape": store.shape}
        )
        for _, heights in _strips(store):
            file.write(heights.astype("<f4", copy=False).tobytes())


def _write_tiff(
    path: Path, store: HeightStore, cell_size: tuple[float, float], georeference: Georeference | None
) -> None:
    (rows, cols), (x, y) = store.shape, cell_size
    transform = georeference.transform if georeference else (x, 0.0, -x / 2, 0.0, -y, (rows - 0.5) * y)
    layout = {"tiled": True, "compress": "deflate", "zlevel": 1, "predictor": 3, "bigtiff": "if_safer"}
    with gdal() as rasterio, rasterio.Env(GDAL_PAM_ENABLED="NO"):  # everything goes in the one file
        place = {"crs": georeference and georeference.crs, "transform": rasterio.Affine(*transform)}
        with rasterio.open(
            path, "w", "GTiff", cols, rows, 1, dtype="float32", nodata=np.nan, **place, **layout
        ) as file:
            file.units = ["metre"]
            file.update_tags(
                **{OWN_TAG: json.dumps({"format": 1, "transform": transform, "cell_size": cell_size})}
            )
            for row, heights in _strips(store):
                file.write(heights, 1, window=((row, row + len(heights)), (0, cols)))
        # GDAL writes its last blocks on closing, where a full disk raises nothing.
        with rasterio.open(path) as file:
            for row, heights in _strips(store):
                saved = file.read(1, window=((row, row + len(heights)), (0, cols)))
                if not np.array_equal(saved, heights, equal_nan=True):
                    raise OSError(f"{path.parent}: the heights were not written in full; free some space")
