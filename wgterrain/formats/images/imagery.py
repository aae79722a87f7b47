"""Large images, read a window at a time, with their georeference where they have one."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.images import pixels as images
from wgterrain.formats.images.pixels import Pixels

log = logging.getLogger(__name__)

NO_IMAGE = 128  # the grey of ground that the image does not cover

_WINDOWED = (".tif", ".tiff", ".jp2", ".vrt", ".img")
_GDAL_CACHE_BYTES = 128 << 20


class Imagery(NamedTuple):
    shape: tuple[int, int]
    # read(rows, cols, step) is that window as (h, w, 3) sRGB. A step above 1 needs `has_overviews`.
    read: Callable[[slice, slice, int], Pixels]
    has_overviews: bool = False
    transform: Any = None  # an Affine, from pixel corners to map coordinates
    crs: Any = None


def sidecars(path: Path) -> list[Path]:
    """The files beside an image that hold its georeference."""
    suffix = path.suffix.lower()
    endings = (f"{suffix[:2]}{suffix[-1:]}w", f"{suffix}w", ".wld", ".prj", f"{suffix}.aux.xml")
    names = {(path.stem + ending).lower() for ending in endings}
    return sorted(entry for entry in path.parent.glob("*") if entry.name.lower() in names)


def open_imagery(source: images.Source) -> Imagery:
    if not isinstance(source, np.ndarray) and Path(source).suffix.lower() in _WINDOWED:
        imagery = _open_windowed(Path(source))
        with images.decoding(source):
            if imagery.transform is not None or not images.is_bottom_up_tiff(Path(source)):
                return imagery
    pixels = images.read_rgb(source)
    whole = Imagery((pixels.shape[0], pixels.shape[1]), lambda rows, cols, _: pixels[rows, cols])
    if isinstance(source, np.ndarray) or not sidecars(Path(source)):
        return whole
    import rasterio

    with images.decoding(source), rasterio.open(source) as dataset:
        return _placed(whole, dataset, Path(source))


def _placed(imagery: Imagery, dataset: Any, path: Path) -> Imagery:
    from rasterio.crs import CRS

    if dataset.transform.is_identity:
        if dataset.gcps[0] or dataset.rpcs:
            raise InputError(f"{path}: is placed only by control points; rectify it with gdalwarp first")
        return imagery
    if not np.isfinite(dataset.transform.determinant) or dataset.transform.is_degenerate:
        raise InputError(f"{path}: its georeference gives its pixels no size; export it again")
    crs = dataset.crs
    for sidecar in sidecars(path):
        if not crs and sidecar.suffix.lower() == ".prj":
            crs = CRS.from_wkt(sidecar.read_text(encoding="utf-8-sig"))
    return imagery._replace(transform=dataset.transform, crs=crs or None)


def _open_windowed(path: Path) -> Imagery:
    import rasterio
    from rasterio.enums import MaskFlags, Resampling

    with images.decoding(path):
        dataset = rasterio.open(path)
        kinds = [kind.name for kind in dataset.colorinterp]
        bands = [kinds.index(colour) + 1 for colour in ("red", "green", "blue") if colour in kinds]
        if len(bands) < 3:
            bands = [1, 2, 3] if dataset.count > 2 else [1]
        palette = images.palette_of(dataset)
        white = 255 if palette is not None else _white(dataset, bands, path)
        is_masked = MaskFlags.all_valid not in dataset.mask_flag_enums[0]
    lock = threading.Lock()

    def read(rows: slice, cols: slice, step: int) -> Pixels:
        window = (rows.start, rows.stop), (cols.start, cols.stop)
        shape = (len(bands), *(-((start - stop) // step) for start, stop in window))
        with lock, images.decoding(path), rasterio.Env(GDAL_CACHEMAX=_GDAL_CACHE_BYTES):
            resampling = Resampling.average if palette is None else Resampling.nearest
            samples = dataset.read(bands, window=window, out_shape=shape, resampling=resampling)
            masks = dataset.read_masks(bands, window=window, out_shape=shape) if is_masked else None
        if palette is not None:
            pixels = palette[samples[0], :3]
        else:
            if samples.dtype != np.uint8:
                samples = np.rint(np.nan_to_num(samples * np.float32(255 / white)).clip(0, 255)).astype("u1")
            pixels = images.colour_of(np.dstack(list(samples)))
        if masks is not None:
            pixels[~masks.any(0)] = NO_IMAGE
        return pixels

    rows, cols = dataset.shape
    read(slice(rows - 1, rows), slice(cols - 1, cols), 1)  # a file that is cut short fails now
    with images.decoding(path):
        return _placed(Imagery((rows, cols), read, bool(dataset.overviews(1))), dataset, path)


def _white(dataset: Any, bands: list[int], path: Path) -> float:
    """The stored value that is white. Satellite images use only a small part of their type's range."""
    if dataset.dtypes[0] == "uint8":
        return 255
    # Nine patches, because even a thinned read of the whole would decode all of it.
    tops, lefts = (np.unique(np.linspace(0, max(side - 256, 0), 3, dtype=int)) for side in dataset.shape)
    windows = (((top, top + 256), (left, left + 256)) for top in tops for left in lefts)
    values = np.concatenate([dataset.read(bands, window=it, masked=True).compressed() for it in windows])
    values = values[np.isfinite(values)]
    bright = float(np.percentile(values, 99.5)) if values.size else 0.0
    if bright <= 1.5 and values.dtype.kind == "f":
        return 1
    if bright <= 255:
        return 255
    if bright > 20_000 and values.dtype == np.uint16:
        return 65_535
    log.warning("%s: showing %g as white; convert the image to 8 bits to choose its brightness", path, bright)
    return bright
