"""The part of a north-up raster of metres that covers a box of longitudes and latitudes."""

import math
from dataclasses import replace

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.heights.gdal import gdal
from wgterrain.formats.heights.raster import Raster
from wgterrain.heightfield.georeference import Georeference

POINTS = 33  # along each side of the box, which a projection bends
ROUNDING = 1e-3  # of a cell


def cropped(raster: Raster, bounds: tuple[float, float, float, float]) -> Raster | None:
    """None if the box misses the raster. It may cross the ends of a grid that goes round the globe."""
    if not (raster.transform and raster.wkt):
        raise InputError(f"{raster.name}: has no CRS to find the bounds in; give --crs, or drop --bounds")
    (west, south, east, north), (rows, cols) = bounds, raster.shape
    a, _, c, _, e, f = raster.transform
    place = Georeference(raster.wkt, raster.transform, raster.shape, (1.0, 1.0))
    lon, lat = np.linspace(west, east + 360 * (east < west), POINTS), np.linspace(south, north, POINTS)
    with gdal():
        x, y = place.to_world(*np.meshgrid(lon, lat))
    if np.isnan(x).all():
        return None
    turn = math.tau / place.crs.units_factor[1] / a if place.crs.is_geographic else math.inf  # in columns
    if turn < math.inf:
        x = np.unwrap(x, period=turn)
        x -= turn * round((x.mean() - cols / 2) / turn)
    (x0, x1), (y0, y1) = (
        (math.floor(np.nanmin(it) + ROUNDING), math.ceil(np.nanmax(it) - ROUNDING) + 1)
        for it in (x, rows - 1 - y)
    )
    wraps = turn < cols + 0.5 and abs(turn - round(turn)) < 0.05
    x0, x1 = (x0, x1) if wraps else (max(x0, 0), min(x1, cols))
    y0, y1, period = max(y0, 0), min(y1, rows), round(turn) if wraps else cols
    if x0 >= x1 or y0 >= y1:
        return None

    def read(down: slice, across: slice) -> np.ndarray:
        down, start, stop = slice(y0 + down.start, y0 + down.stop), x0 + across.start, x0 + across.stop
        laps = range(start - start % period, stop, period)
        parts = [raster.read(down, slice(max(start - lap, 0), min(stop - lap, period))) for lap in laps]
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    transform = (a, 0.0, c + a * x0, 0.0, e, f + e * y0)
    return replace(raster, shape=(y1 - y0, x1 - x0), read=read, transform=transform)
