"""One source, written block by block as a GeoTIFF."""

import errno
import math
import os
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np
import rasterio
from rasterio.windows import Window

from wgterrain.errors import InputError
from wgterrain.formats.images.srgb import to_srgb
from wgterrain.sources.grid import BLOCK, Block, Grid
from wgterrain.sources.parts import is_address
from wgterrain.sources.places import plain
from wgterrain.sources.providers import Provider
from wgterrain.sources.resampling import Values
from wgterrain.sources.source import Source

_AHEAD = 24  # blocks, which keeps every connection busy
_FEWEST_CELLS = 64  # to each side of the place
_GLIMPSE = 129  # samples a side
_BYTES_A_PIXEL = {"heights": 1.5, "cover": 0.1, "imagery": 0.4}  # as they usually travel
_GAIN = 2.5  # land reflects little, and pictures of it are brightened


@dataclass
class Download:
    provider: Provider
    source: Source
    grid: Grid
    voids: float = 0.0  # the share of the samples
    glimpse: Values = field(default_factory=lambda: np.zeros((_GLIMPSE, _GLIMPSE), np.float32))

    def plan(self, may_coarsen: bool) -> None:
        """A grid that is finer than its source would only be larger."""
        self.source.choose_level(self.grid)
        if may_coarsen:
            radius = self.grid.half * self.grid.cell_m
            pixel_m = min(self.source.pixel_m, self.provider.coarsest_m or math.inf)
            half = min(max(math.ceil(radius / pixel_m), _FEWEST_CELLS), self.grid.half)
            self.grid = replace(self.grid, half=half, cell_m=radius / half)

    @property
    def credit(self) -> str:
        """For want of a better, the server's name."""
        server = self.source.name if is_address(str(self.provider.address)) else ""
        return plain(self.provider.credit or self.source.credit or server)

    def megabytes(self) -> float:
        across = self.grid.side * self.grid.cell_m / self.source.pixel_m + self.source.side
        return across**2 * (6 if self.provider.white else _BYTES_A_PIXEL[self.source.layer]) / 1e6

    def write(self, path: Path, stopped: threading.Event, advance: Callable[[], None]) -> None:
        grid, layer = self.grid, self.source.layer
        is_bytes = layer == "cover" or self.provider.white
        dtype = "float32" if layer == "heights" else "uint8" if is_bytes else self.source.dtype
        if layer == "cover" and not self.provider.degrees and self.source.dtype != "uint8":
            dtype = "uint16"  # CORINE's codes have three digits
        blocks = ((block, self.source.begin(grid, block)) for block in grid.blocks())
        begun = deque(islice(blocks, _AHEAD))
        with rasterio.open(
            *(path, "w", "GTiff", grid.side, grid.side, self.source.bands, grid.crs, grid.transform, dtype),
            nodata=np.nan if layer == "heights" else 0,
            **{"tiled": True, "blockxsize": BLOCK, "blockysize": BLOCK, "compress": "deflate", "zlevel": 1},
            predictor=3 if dtype.startswith("float") else 1 if layer == "cover" else 2,
            photometric="rgb" if layer == "imagery" else "minisblack",
            num_threads=2,  # compresses beside the resampling
        ) as file:
            if self.credit:
                file.update_tags(TIFFTAG_COPYRIGHT=self.credit)
            if layer == "heights":
                file.units = ["metre"]
            while begun:
                if stopped.is_set():
                    raise CancelledError
                block, finish = begun.popleft()
                begun.extend(islice(blocks, 1))
                window = Window(block.cols[0], block.rows[0], len(block.cols), len(block.rows))
                file.write(self._stored(block, finish(), dtype), window=window)
                advance()
        if self.voids > 1 - 0.5 / grid.side**2:
            raise InputError(f"{self.source.name}: has nothing at {grid.place}")
        _check_written(path)

    def _stored(self, block: Block, values: Values, dtype: str) -> Values:
        if self.provider.coarsest_m:
            values = np.nan_to_num(values)
        void = np.isnan(values[0])
        self.voids += np.count_nonzero(void) / self.grid.side**2
        marks = np.linspace(0, self.grid.side - 1, _GLIMPSE).round().astype(int)
        rows, cols = (np.flatnonzero((marks >= side.start) & (marks < side.stop)) for side in block)
        self.glimpse[np.ix_(rows, cols)] = values[0][
            np.ix_(marks[rows] - block.rows[0], marks[cols] - block.cols[0])
        ]
        if self.source.layer == "heights":
            return values
        values[:, void] = 0
        if self.provider.white:
            values = to_srgb(-np.expm1(values * np.float32(-_GAIN / self.provider.white))).astype(np.float32)
        if not dtype.startswith("float"):
            values = np.maximum(
                np.rint(values), ~void if self.source.layer == "imagery" else 0
            )  # 0 is a void
        return values.astype(dtype)


def _check_written(path: Path) -> None:
    """GDAL says nothing if the disk fills as it closes a file."""
    try:
        with rasterio.open(path) as file:
            ends = [
                int(file.get_tag_item(f"BLOCK_OFFSET_{x}_{y}", "TIFF", bidx=1)) + file.block_size(1, y, x)
                for (y, x), _ in file.block_windows(1)
            ]
        if max(ends) <= path.stat().st_size:
            return
    except (rasterio.errors.RasterioError, TypeError):
        pass
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path.parent))
