"""Where a north-up grid lies in its coordinate system, and how far apart its samples are on the ground."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wgterrain.errors import InputError

EARTH_RADIUS_M = 6_371_008.8
SCALE_TOLERANCE = 0.02  # UTM, state planes and equal-area grids are within this, and keep their round cells

# As GDAL and rasterio order it: east = a col + b row + c, north = d col + e row + f, at the pixels' corners.
Transform = tuple[float, float, float, float, float, float]
Coordinates = NDArray[np.float64]


@dataclass(frozen=True)
class Georeference:
    """Plain data, so that reading it from a cache loads no GDAL. `wkt` is None for a grid with no CRS."""

    wkt: str | None
    transform: Transform
    shape: tuple[int, int]
    cell_size: tuple[float, float]

    @cached_property
    def crs(self) -> Any:
        from rasterio.crs import CRS

        return CRS.from_wkt(self.wkt) if self.wkt else None

    @property
    def grid_transform(self) -> Any:
        from rasterio.transform import Affine

        return Affine(*self.transform)

    @property
    def radius_m(self) -> float:
        """The radius of the body that the grid is on."""
        return EARTH_RADIUS_M if self._on_earth else self._ellipsoid[0]

    def as_json(self) -> dict[str, Any]:
        return {
            "crs": self.wkt,
            "transform": list(self.transform),
            "shape": list(self.shape),
            "cell_size": list(self.cell_size),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Georeference":
        return cls(data["crs"], tuple(data["transform"]), tuple(data["shape"]), tuple(data["cell_size"]))

    def to_world(self, lon: ArrayLike, lat: ArrayLike) -> tuple[Any, Any]:
        if np.any(np.abs(np.asarray(lat, float)) > 90):
            raise InputError("a latitude is beyond 90 degrees; give the longitude first, then the latitude")
        return self.from_crs(self.lonlat_crs, lon, lat)

    def from_crs(self, crs: Any, first: ArrayLike, second: ArrayLike) -> tuple[Any, Any]:
        """The world's x and y of coordinates in any CRS, or with none in the grid's own."""
        east, north = np.asarray(first, float), np.asarray(second, float)
        east, north = _convert(crs, self.crs, east, north) if crs else (east, north)
        a, _, c, _, e, f = self.transform
        if self.crs and self.crs.is_geographic:  # a grid may count from 0 to 360, or cross the antimeridian
            turn = math.tau / self.crs.units_factor[1]
            east = east - turn * np.round((east - c - a * self.shape[1] / 2) / turn)
        x = ((east - c) / a - 0.5) * self.cell_size[0]
        y = (self.shape[0] - 0.5 - (north - f) / e) * self.cell_size[1]
        return x[()], y[()]

    def on_grid(self, x: ArrayLike, y: ArrayLike) -> tuple[Coordinates, Coordinates]:
        """The grid's own coordinates of the world's x and y."""
        a, _, c, _, e, f = self.transform
        east = c + a * (np.asarray(x, float) / self.cell_size[0] + 0.5)
        north = f + e * (self.shape[0] - 0.5 - np.asarray(y, float) / self.cell_size[1])
        return east, north

    def box_in(self, crs: Any) -> Coordinates:
        """The least and the greatest coordinates of the grid's outer edges. Longitudes may pass 180."""
        from rasterio.warp import transform_bounds

        a, _, c, _, e, f = self.transform
        box = c, f + e * self.shape[0], c + a * self.shape[1], f
        west, south, east, north = transform_bounds(self.crs, crs, *box) if crs and crs != self.crs else box
        return np.array([(west, south), (east + 360 * (east < west), north)])

    def to_lonlat(self, x: ArrayLike, y: ArrayLike) -> tuple[Any, Any]:
        lon, lat = _convert(self.crs, self.lonlat_crs, *self.on_grid(x, y))
        return np.where(np.abs(lon) > 180, (lon + 180) % 360 - 180, lon)[()], lat[()]

    def measure_cells(self, name: object) -> tuple[float, float]:
        """The ground distance between neighbouring samples at the grid's centre, east and north."""
        a, _, c, _, e, f = self.transform
        if self.crs is None:
            return a, -e
        unit = self.crs.units_factor[1]  # radians for a geographic grid, else metres
        east, north = c + a * self.shape[1] / 2, f + e * self.shape[0] / 2
        if self.crs.is_geographic:
            if abs(north * unit) >= math.pi / 2 or (self.shape[1] - 2) * a * unit > math.tau * 1.01:
                raise InputError(f"{name}: its CRS is in degrees but its coordinates are not; give --crs")
            parallel_m, meridian_m = self._radii(north * unit)
            return float(a * unit * parallel_m), float(-e * unit * meridian_m)
        stored = (a * unit, -e * unit)
        if not self.crs.is_projected:
            return stored
        easts, norths = east + a * np.array([-0.5, 0.5, 0, 0]), north + e * np.array([0, 0, -0.5, 0.5])
        lon, lat = np.radians(_convert(self.crs, self.lonlat_crs, easts, norths))
        parallel_m = self._radii(lat)[0]
        squash = (1 - self._ellipsoid[1]) ** 2
        points = parallel_m * np.array([np.cos(lon), np.sin(lon), squash * np.tan(lat)])
        ground = np.linalg.norm(points[:, 1::2] - points[:, ::2], axis=0)
        tolerance = 0 if self.crs.to_dict().get("proj") in ("merc", "webmerc", "eqc") else SCALE_TOLERANCE
        stretched = np.abs(ground / stored - 1).max() > tolerance  # False where the projection has no inverse
        return (float(ground[0]), float(ground[1])) if stretched else stored

    def _radii(self, lat: Any) -> tuple[Any, Any]:
        """Metres a radian of longitude and of latitude."""
        radius, flattening = self._ellipsoid
        e2 = flattening * (2 - flattening)
        w2 = 1 - e2 * np.sin(lat) ** 2
        return radius * np.cos(lat) / np.sqrt(w2), radius * (1 - e2) / w2**1.5

    @cached_property
    def _ellipsoid(self) -> tuple[float, float]:
        """The equatorial radius and the flattening."""
        found = re.search(r'(?:SPHEROID|ELLIPSOID)\["[^"]*",\s*([\d.eE+]+),\s*([\d.eE+]+)', self.wkt or "")
        if not found:
            return EARTH_RADIUS_M, 0.0
        return float(found[1]), 1 / float(found[2]) if float(found[2]) else 0.0

    @property
    def _on_earth(self) -> bool:
        return abs(self._ellipsoid[0] / EARTH_RADIUS_M - 1) < 0.01

    @cached_property
    def lonlat_crs(self) -> Any:
        from rasterio.crs import CRS

        if self.crs is None or not (self.crs.is_geographic or self.crs.is_projected):
            raise InputError("the terrain has a local CRS, with no longitude and latitude; give --crs")
        radius, flattening = self._ellipsoid
        if self._on_earth:
            return CRS.from_epsg(4326)
        return CRS.from_dict(proj="longlat", a=radius, b=radius * (1 - flattening))


def _convert(source: Any, target: Any, x: ArrayLike, y: ArrayLike) -> tuple[Coordinates, Coordinates]:
    """NaN for a point that is not finite, or that the projection does not reach."""
    from rasterio._err import CPLE_BaseError
    from rasterio.warp import transform

    def convert(points: Coordinates) -> Coordinates:
        try:
            return np.array(transform(source, target, *points.tolist()))
        except CPLE_BaseError:  # one such point fails the whole call
            if points.shape[1] == 1:
                return np.full_like(points, np.nan)
            return np.hstack([convert(half) for half in np.array_split(points, 2, axis=1)])

    given = np.array(np.broadcast_arrays(x, y), float, order="C")
    points = given.reshape(2, -1)
    finite = np.isfinite(points).all(axis=0)
    if finite.any():
        points[:, finite] = convert(points[:, finite])
    points[:, ~np.isfinite(points).all(axis=0)] = np.nan
    return given[0, ...], given[1, ...]
