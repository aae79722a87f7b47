"""Rasters as measurements and not as colours: read a window at a time, with NaN where there is none."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.addresses import announce_addresses
from wgterrain.formats.archives import Content
from wgterrain.formats.images import pixels as images
from wgterrain.formats.images.clear import NO_IMAGE
from wgterrain.formats.images.files import decoding
from wgterrain.formats.images.imagery import (
    WINDOWED,
    Imagery,
    alpha_band,
    color_bands,
    georeferenced,
    open_imagery,
    sidecars,
)
from wgterrain.formats.images.picture import Pixels

Numbers = NDArray[np.float32]

_SAMPLE_SIDE = 1024
_LIFT = 0.75  # the power that lightens a sensor's dark tones
_LARGEST = 1e30  # beyond it, a value is a nodata that lost its tag


class Values(NamedTuple):
    grid: Imagery  # its shape and its place
    read: Callable[[slice, slice, int], Numbers]  # as an `Imagery` does, with one band or three
    is_bytes: bool

    def sample(self) -> Numbers:
        """`(n, bands)`: all of a small raster, and an even share of a large one."""
        rows, cols = self.grid.shape
        values = self.read(slice(0, rows), slice(0, cols), -(-max(rows, cols) // _SAMPLE_SIDE))
        values = values.reshape(-1, values.shape[2])
        return np.asarray(values[np.isfinite(values).all(1)])

    def colored(self, color: Callable[[Numbers], Pixels]) -> Imagery:
        """Grey where there is no value."""

        def read(rows: slice, cols: slice, step: int) -> Pixels:
            pixels = color(values := self.read(rows, cols, step))
            pixels[np.isnan(values).any(2)] = NO_IMAGE
            return pixels

        return self.grid._replace(read=read)


def measured(samples: NDArray[Any], valid: NDArray[Any] | None) -> Numbers:
    """`valid` is `(h, w)`."""
    with np.errstate(over="ignore"):
        values = samples.astype(np.float32)
    values[~(np.abs(values) < _LARGEST)] = np.nan
    if valid is not None:
        values[~valid] = np.nan
    return values


def open_values(source: images.Source) -> Values:
    import rasterio

    if isinstance(source, np.ndarray) or Path(source).suffix.lower() not in WINDOWED:
        picture = images.check_channels(images.read_picture(source), images.describe(source))
        valid = picture.valid if picture.alpha is None else picture.alpha > 0
        whole = measured(picture.color, valid)
        grid = Imagery((len(whole), whole.shape[1]), _no_colors)
        if not isinstance(source, np.ndarray) and sidecars(Path(source)):
            with decoding(source), rasterio.open(source) as dataset:
                grid = georeferenced(grid, dataset, Path(source))
        is_bytes = picture.samples.dtype == np.uint8
        return Values(grid, lambda rows, cols, step: whole[rows, cols][::step, ::step], is_bytes)
    path, lock = Path(source), threading.Lock()
    with decoding(path):
        announce_addresses(Content(path))
        dataset = rasterio.open(path)
        bands = color_bands(dataset)
        alpha = alpha_band(dataset, bands)
        grid = georeferenced(Imagery(dataset.shape, _no_colors, bool(dataset.overviews(1))), dataset, path)

    def read(rows: slice, cols: slice, step: int) -> Numbers:
        window = (rows.start, rows.stop), (cols.start, cols.stop)
        shape = tuple(-((start - stop) // step) for start, stop in window)
        with lock, decoding(path):
            stored = dataset.read(bands + alpha, window=window, out_shape=shape, masked=True)
        valid = ~np.ma.getmaskarray(stored).all(0) & (stored.data[-1] > 0 if alpha else True)
        values = measured(np.moveaxis(stored.data[: len(bands)], 0, 2), np.asarray(valid))
        return values * np.float32(dataset.scales[0]) + np.float32(dataset.offsets[0])

    return Values(grid, read, dataset.dtypes[0] == "uint8")


def _no_colors(*_: object) -> Pixels:
    raise TypeError("values have no colours until they are given some")


def open_stretched(sources: Sequence[images.Source], stretch: tuple[float, float] | str | None) -> Imagery:
    """One image, or its red, green and blue bands, with black and white at the ends of `stretch`."""
    if len(sources) == 1 and stretch is None:
        return open_imagery(sources[0])
    values = _stacked(sources) if len(sources) > 1 else open_values(sources[0])
    power = 1.0
    if isinstance(stretch, tuple):
        black, span = np.array([stretch[0], stretch[1] - stretch[0]])
    elif not values.is_bytes:
        (black, span), power = _percentiles(values.sample()), _LIFT
    elif len(sources) == 1:
        return open_imagery(sources[0])
    else:
        black, span = 0, 255

    def color(found: Numbers) -> Pixels:
        shades = np.rint(255 * np.nan_to_num((found - black) / span).clip(0, 1) ** power).astype(np.uint8)
        return np.repeat(shades, 3 // shades.shape[2], 2)

    return values.colored(color)


def _percentiles(sample: Numbers) -> tuple[Any, Any]:
    """Each band has a black of its own, which takes out the haze. Gains of their own would grey the hues."""
    sample = sample[(sample != 0).any(1) & (sample > -9999).all(1)]  # a scene's collar
    if not len(sample):
        return np.array(0), 1.0
    low, high = np.percentile(sample, [1, 99], axis=0)
    span = (0.75 * (high - low) + 0.25 * (high - low).max()) if (high > low).any() else 1.0
    return low - 0.05 * span, 1.1 * span  # the darkest ground is not black, and has yet to be shaded


def _stacked(sources: Sequence[images.Source]) -> Values:
    bands = [open_values(source) for source in sources]
    first = bands[0].grid
    for source, band in zip(sources, bands, strict=True):
        name, grid = images.describe(source), band.grid
        if band.read(slice(0, 1), slice(0, 1), 1).shape[2] != 1:
            raise InputError(f"{name}: has several bands; give it alone, or give three files of one band")
        if (grid.shape, grid.transform, grid.crs) != (first.shape, first.transform, first.crs):
            raise InputError(
                f"{name}: is not on the grid of {images.describe(sources[0])}; resample it with gdalwarp"
            )
    return Values(
        first._replace(has_overviews=all(band.grid.has_overviews for band in bands)),
        lambda *window: np.dstack([band.read(*window) for band in bands]),
        all(band.is_bytes for band in bands),
    )
