"""Pictures that GDAL reads: TIFF, 16-bit colour PNG, and the windows of large imagery."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.images.files import check_size, check_unpacked
from wgterrain.formats.images.picture import Picture, Pixels, scaled, without_equal_colors


class Bands:
    """Some bands of a rasterio dataset, counted from 1, with its palette, nodata and mask applied."""

    def __init__(self, dataset: Any, numbers: Sequence[int], colors: int | None = None) -> None:
        """A pixel is nodata where the first `colors` of these bands all are; by default, where all are."""
        if any(dataset.dtypes[number - 1].startswith("complex") for number in numbers):
            raise InputError(f"{dataset.name}: holds complex numbers; export their magnitude")
        self._dataset, self._numbers, self._colors = dataset, list(numbers), colors
        self.palette = _palette_of(dataset)
        last = dataset.tags(self._numbers[-1], ns="IMAGE_STRUCTURE")
        self._bits = int(last.get("NBITS", 8))
        self._is_premultiplied = "PREMULTIPLIED" in (
            last.get("ALPHA"),
            dataset.tags(ns="IMAGE_STRUCTURE").get("ALPHA"),
        )
        # GDAL's mask may be no more than the alpha band, which is read as a channel.
        flags = {flag.name for flag in dataset.mask_flag_enums[0]}
        self._is_masked = not flags & {"all_valid", "alpha"}

    def read(
        self, window: Any = None, shape: tuple[int, int] | None = None, average: bool = False
    ) -> Picture:
        """The window, or all, reduced to `shape`."""
        from rasterio.enums import Resampling

        resampling = Resampling.average if average and self.palette is None else Resampling.nearest
        options = {"window": window, "out_shape": shape, "resampling": resampling}
        samples = np.moveaxis(self._dataset.read(self._numbers, **options), 0, 2)
        picture = Picture(samples, is_premultiplied=self._is_premultiplied)
        if self._is_masked:
            masks = self._dataset.read_masks(self._numbers[: self._colors], **options)
            picture = replace(picture, valid=masks.max(0) >= 128)
        if self.palette is not None:
            colors = self.palette.take(samples[..., 0], 0, mode="clip")
            if picture.alpha is not None:
                colors = np.dstack([colors[..., :3], scaled(picture.alpha, picture.opaque())])
            return replace(picture, samples=colors)
        if self._bits < 8:
            return replace(picture, samples=scaled(samples, 2**self._bits - 1))
        return picture


def _palette_of(dataset: Any) -> Pixels | None:
    """The colours of a first band of indices, with an alpha if more than its nodata is clear."""
    if dataset.colorinterp[0].name != "palette":
        return None
    entries = dataset.colormap(1)
    colors = np.array([entries[index] for index in range(len(entries))], np.uint8)
    is_opaque = (colors[:, 3] == 255) | (np.arange(len(colors)) == dataset.nodata)
    return colors[:, :3] if is_opaque.all() else colors


def read_bands(path: Path, driver: str) -> Picture:
    """Every band, in the stored order."""
    import rasterio

    with rasterio.open(path, driver=driver) as dataset:
        check_size(str(path), dataset.height, dataset.width, dataset.count)
        depth = dataset.count * np.dtype(dataset.dtypes[0]).itemsize
        check_unpacked(str(path), dataset.height * dataset.width * depth)
        bands = Bands(dataset, dataset.indexes)
        picture = bands.read()
        samples = np.ascontiguousarray(picture.samples)
        if dataset.nodata is not None and samples.dtype.kind != "u":
            samples[samples == dataset.nodata] = 0  # also where the pixel's other bands have data
    return replace(picture, samples=samples if bands.palette is None else without_equal_colors(samples))
