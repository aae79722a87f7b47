"""Large images, read a window at a time, with their georeference where they have one."""

import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.addresses import announce_addresses
from wgterrain.formats.archives import Content
from wgterrain.formats.images import pixels as images
from wgterrain.formats.images.bands import Bands
from wgterrain.formats.images.files import decoding, is_bottom_up_tiff
from wgterrain.formats.images.picture import Picture, Pixels, full_scale, is_byte_or_short
from wgterrain.formats.images.tones import Tones, tones_of

WINDOWED = (".tif", ".tiff", ".jp2", ".vrt", ".img")
_GDAL_CACHE_BYTES = 128 << 20
_SAMPLE_SIDE = 1024  # an image's tones are chosen from about this many pixels a side
_PATCH_SIDE = 256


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
    if not isinstance(source, np.ndarray) and Path(source).suffix.lower() in WINDOWED:
        imagery = _open_windowed(Path(source))
        with decoding(source):
            if imagery.transform is not None or not is_bottom_up_tiff(Path(source)):
                return imagery
    whole = _open_whole(source)
    if isinstance(source, np.ndarray) or not sidecars(Path(source)):
        return whole
    import rasterio

    with decoding(source), rasterio.open(source) as dataset:
        return georeferenced(whole, dataset, Path(source))


def _open_whole(source: images.Source) -> Imagery:
    name = images.describe(source)
    picture = images.check_channels(images.read_picture(source), name)
    rows, cols = picture.samples.shape[:2]
    sample = picture.window(*(slice(None, None, -(-side // _SAMPLE_SIDE)) for side in (rows, cols)))
    if _is_blank(sample):
        sample = picture
    color = sample.color
    is_settled = is_byte_or_short(color) or (color.dtype.kind != "f" and color.max() <= 255)
    tones = tones_of(sample, name, full_scale(color) if is_settled else None)
    return Imagery((rows, cols), lambda rows, cols, _: tones.shown(picture.window(rows, cols)))


def georeferenced(imagery: Imagery, dataset: Any, path: Path) -> Imagery:
    if dataset.transform.is_identity:
        if dataset.gcps[0] or dataset.rpcs:
            raise InputError(f"{path}: is placed only by control points; rectify it with gdalwarp first")
        return imagery
    if not np.isfinite(dataset.transform.determinant) or dataset.transform.is_degenerate:
        raise InputError(f"{path}: its georeference gives its pixels no size; export it again")
    return imagery._replace(transform=dataset.transform, crs=crs_of(dataset, path))


def crs_of(dataset: Any, path: Path) -> Any:
    """A raster's own, or that of a .prj beside it, or None."""
    from rasterio.crs import CRS

    crs = dataset.crs
    for sidecar in sidecars(path):
        if not crs and sidecar.suffix.lower() == ".prj":
            crs = CRS.from_wkt(sidecar.read_text(encoding="utf-8-sig"))
    return crs or None


def _open_windowed(path: Path) -> Imagery:
    import rasterio

    with decoding(path), rasterio.Env(GDAL_CACHEMAX=_GDAL_CACHE_BYTES):
        announce_addresses(Content(path))
        dataset = rasterio.open(path)
        colors = color_bands(dataset)
        alpha = alpha_band(dataset, colors)
        bands = Bands(dataset, colors + alpha, len(colors))
        is_bytes = bands.palette is not None or dataset.dtypes[0] == "uint8"
        if is_bytes and not alpha:
            tones = Tones(255, 255)
        else:
            tones = tones_of(_sample(dataset, bands), str(path), 255 if is_bytes else None)
    lock = threading.Lock()

    def read(rows: slice, cols: slice, step: int) -> Pixels:
        window = (rows.start, rows.stop), (cols.start, cols.stop)
        height, width = (-((start - stop) // step) for start, stop in window)
        with lock, decoding(path), rasterio.Env(GDAL_CACHEMAX=_GDAL_CACHE_BYTES):
            picture = bands.read(window, (height, width), average=True)
        return tones.shown(picture)

    rows, cols = dataset.shape
    read(slice(rows - 1, rows), slice(cols - 1, cols), 1)  # a file that is cut short fails now
    with decoding(path):
        return georeferenced(Imagery((rows, cols), read, bool(dataset.overviews(1))), dataset, path)


def color_bands(dataset: Any) -> list[int]:
    kinds = [kind.name for kind in dataset.colorinterp]
    if {"red", "green", "blue"} <= set(kinds):
        return [kinds.index(color) + 1 for color in ("red", "green", "blue")]
    return [1, 2, 3] if dataset.count > 2 else [1]


def alpha_band(dataset: Any, colors: list[int]) -> list[int]:
    """The band marked as alpha, if any. A band left unmarked may be infrared, so it must look like one."""
    kinds = [kind.name for kind in dataset.colorinterp]
    if "alpha" in kinds[1:]:
        return [kinds.index("alpha", 1) + 1]
    if dataset.count != len(colors) + 1 or dataset.count in colors:
        return []
    sample = _sample(dataset, Bands(dataset, [*colors, dataset.count]))
    is_opaque = sample.samples[..., -1] == sample.opaque()
    return [dataset.count] if is_opaque.any() and np.mean(is_opaque | (sample.alpha == 0)) > 0.9 else []


def _sample(dataset: Any, bands: Bands) -> Picture:
    """Nine patches, unless they are blank: even a thinned read of the whole would decode all of it."""
    rows, cols = dataset.shape
    height, width = min(rows, _PATCH_SIDE), min(cols, _PATCH_SIDE)
    patches = [
        bands.read(((top, top + height), (left, left + width)))
        for top in np.unique(np.linspace(0, rows - height, 3, dtype=int))
        for left in np.unique(np.linspace(0, cols - width, 3, dtype=int))
    ]
    masks = [patch.valid for patch in patches if patch.valid is not None]
    samples = np.vstack([patch.samples for patch in patches])
    sample = replace(patches[0], samples=samples, valid=np.vstack(masks) if masks else None)
    return (
        bands.read(shape=(min(rows, _SAMPLE_SIDE), min(cols, _SAMPLE_SIDE))) if _is_blank(sample) else sample
    )


def _is_blank(sample: Picture) -> bool:
    """A sample may miss a narrow swath."""
    data = Picture(sample.data())
    return not (data.color > 0).any() or (data.alpha is not None and not (data.alpha > 0).any())
