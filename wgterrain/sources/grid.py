"""The square of samples round a place, and its blocks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rasterio import Affine, warp
from rasterio.crs import CRS

from wgterrain.sources.places import Place

BLOCK = 256
LONLAT = CRS.from_proj4("+proj=longlat +datum=WGS84")
_KNOTS = 9  # a block's samples are placed by interpolating between this many projected points a side
_BAND = 10  # blocks go row by row within bands this wide, so that few chunks are in use at once

Points = NDArray[np.floating]  # (2, rows, columns)


class Block(NamedTuple):
    rows: range
    cols: range

    def spread(self, knots: Points) -> Points:
        """From values at the knots to values at the samples, in single precision."""
        down, across = (np.linspace(0, _KNOTS - 1, len(side)) for side in self)
        # Not by matrices, whose library keeps threads spinning on the cores that decode.
        lines = np.array([[np.interp(across, range(_KNOTS), row) for row in plane] for plane in knots], "f4")
        above = np.minimum(down.astype(int), _KNOTS - 2)
        values: Points = np.diff(lines, axis=1)[:, above]
        values *= (down - above).astype("f4")[:, None]
        values += lines[:, above]
        return values


@dataclass(frozen=True)
class Grid:
    """A transverse Mercator whose middle sample is the place, with `half` cells to each side of it."""

    place: Place
    half: int
    cell_m: float

    @property
    def side(self) -> int:
        return 2 * self.half + 1

    @cached_property
    def crs(self) -> Any:
        crs = CRS.from_proj4(f"+proj=tmerc +lat_0={self.place.lat} +lon_0={self.place.lon} +datum=WGS84")
        name = f"Transverse Mercator at {self.place._replace(name='')}"  # or a GIS calls it "unknown"
        return CRS.from_wkt(crs.to_wkt().replace("unknown", name, 1).replace("unknown", "WGS 84", 1))

    @property
    def transform(self) -> Any:
        edge = (self.half + 0.5) * self.cell_m
        return Affine(self.cell_m, 0, -edge, 0, -self.cell_m, edge)

    @property
    def whole(self) -> Block:
        return Block(range(self.side), range(self.side))

    def blocks(self) -> Iterator[Block]:
        spans = [range(start, min(start + BLOCK, self.side)) for start in range(0, self.side, BLOCK)]
        for band in range(0, len(spans), _BAND):
            yield from (Block(rows, cols) for rows in spans for cols in spans[band : band + _BAND])

    def knots(self, block: Block, crs: Any = LONLAT) -> Points:
        """x and y. Longitudes run on across the date line."""
        down, across = ((np.linspace(side[0], side[-1], _KNOTS) - self.half) * self.cell_m for side in block)
        x, y = np.meshgrid(across, -down)
        knots = np.reshape(warp.transform(self.crs, crs, x.ravel(), y.ravel()), (2, _KNOTS, _KNOTS))
        if crs.is_geographic:
            knots[0] = (knots[0] - self.place.lon + 180) % 360 - 180 + self.place.lon
        return knots

    def farthest_latitude(self) -> float:
        """From the equator; over 90 if the square holds a pole."""
        reach = abs(self.place.lat) + math.degrees(self.half * self.cell_m / 6.4e6)
        return max(reach, float(abs(self.knots(self.whole)[1]).max()))
