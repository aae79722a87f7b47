"""Putting a raster the right way up, and finding its cell size in metres."""

import math
from dataclasses import replace

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.heights.gdal import crs_as_wkt, gdal
from wgterrain.formats.heights.keys import HeightKeys, parse_cell_size
from wgterrain.formats.heights.raster import Raster, Report
from wgterrain.heightfield.georeference import Georeference, Transform
from wgterrain.heightfield.samples import check_shape
from wgterrain.heightfield.store import Heights

DEGREE_CELL = 0.3  # a smaller cell with no CRS, at a place that is a longitude and latitude, is in degrees
FINE_DEGREE_CELL = 0.01  # and one smaller than this, even where it might be a local survey
RESAMPLED_COLUMNS = 1024


def with_crs(raster: Raster, keys: HeightKeys) -> Raster:
    """`raster` with the CRS that the user gave, its transform in that CRS's unit, and no CRS if no place."""
    if raster.transform:
        a, b, _, d, e, _ = raster.transform
        if not (all(map(math.isfinite, raster.transform)) and 1e-24 < abs(a * e - b * d) < 1e24):
            raise InputError(
                f"{raster.name}: its georeference has a cell size of zero or out of range; export it again"
            )
    elif keys.crs:
        raise InputError(
            f"{raster.name}: has no coordinates for a CRS to apply to; drop --crs, and give --cell-size"
        )
    else:
        return replace(raster, wkt=None)
    wkt = raster.wkt
    if keys.crs:
        with gdal() as rasterio:
            try:
                wkt = rasterio.crs.CRS.from_user_input(keys.crs).to_wkt()
            except (TypeError, ValueError):
                raise InputError(
                    f"crs {keys.crs!r} is unknown; give a code such as EPSG:4326, or WKT"
                ) from None
    if not (raster.in_degrees or raster.grid_unit_m):
        return replace(raster, wkt=wkt)
    crs = Georeference(wkt, raster.transform, raster.shape, (1.0, 1.0)).crs
    is_geographic = bool(crs and crs.is_geographic)
    if not raster.grid_unit_m:
        return replace(raster, wkt=wkt if is_geographic or keys.crs else crs_as_wkt("EPSG:4326"))
    if is_geographic:  # it can only be the datum of the axes
        return replace(raster, wkt=wkt) if keys.crs else with_crs(replace(raster, wkt=None), keys)
    factor = raster.grid_unit_m / (crs.units_factor[1] if crs else 1)
    factor = 1 if math.isclose(factor, 1, rel_tol=1e-5) else factor  # "feet" are whichever the CRS has
    a, b, c, d, e, f = (factor * term for term in raster.transform)
    return replace(raster, wkt=wkt, transform=(a, b, c, d, e, f))


def is_rotated(raster: Raster) -> bool:
    """Whether any sample is a thousandth of a cell from where an upright grid has it."""
    a, b, _, d, e, _ = raster.transform or (1, 0, 0, 0, 1, 0)
    return abs(b) * raster.shape[0] > 1e-3 * abs(a) or abs(d) * raster.shape[1] > 1e-3 * abs(e)


def flipped_north_up(raster: Raster, keys: HeightKeys, report: Report) -> Raster:
    """`raster` with its first row north and its first column west. A rotated one is left as it is."""
    if is_rotated(raster):
        return raster
    rows, cols = raster.shape
    a, _, c, _, e, f = raster.transform or (1, 0, 0, 0, -1, 0)
    south_first, east_first = (
        keys.first_row == "south" if keys.first_row else e > 0 or raster.backwards,
        a < 0,
    )
    assumed = "" if raster.transform or keys.first_row or south_first else " (assumed)"
    report.facts["first row"] = ("south" if south_first else "north") + assumed

    def read(down: slice, across: slice) -> np.ndarray:
        down = slice(rows - down.stop, rows - down.start) if south_first else down
        across = slice(cols - across.stop, cols - across.start) if east_first else across
        return raster.read(down, across)[:: -1 if south_first else 1, :: -1 if east_first else 1]

    upright = (abs(a), 0.0, min(c, c + a * cols), 0.0, -abs(e), max(f, f + e * rows))
    return replace(raster, read=read, transform=upright if raster.transform else None, backwards=south_first)


def turned_north_up(raster: Raster, report: Report) -> Raster:
    """A rotated raster of metres, resampled bilinearly at about its own spacing; a quarter turn is exact."""
    assert raster.transform
    a, b, c, d, e, f = raster.transform
    last = np.array(raster.shape[::-1]) - 1  # column, row
    map_from_grid = np.array([[a, b], [d, e]])
    grid_from_map = np.linalg.inv(map_from_grid)
    corners = np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * last @ map_from_grid.T
    cell = 1 / np.hypot(*grid_from_map)
    west, north = corners[:, 0].min(), corners[:, 1].max()
    cols, rows = (int(side + 1e-6) + 1 for side in np.ptp(corners, axis=0) / cell)
    report.notices["rotation"] = "its grid is rotated, and was resampled north-up"

    def resample(row: np.ndarray, col: np.ndarray) -> Heights:
        points = np.stack(np.meshgrid(west + col * cell[0], north - row * cell[1]), axis=-1)
        at = np.round(points @ grid_from_map.T, 6)
        inside = ((at >= 0) & (at <= last)).all(axis=-1)
        heights = np.full(inside.shape, np.nan, np.float32)
        if inside.any():
            at = at[inside]
            first, end = np.floor(at.min(axis=0)).astype(int), np.ceil(at.max(axis=0)).astype(int) + 1
            source = raster.read(slice(int(first[1]), int(end[1])), slice(int(first[0]), int(end[0])))
            (x0, y0), (x1, y1) = np.floor(at - first).astype(int).T, np.ceil(at - first).astype(int).T
            u, v = (at % 1).T
            with np.errstate(invalid="ignore"):
                near, far = (source[y, x0] * (1 - u) + source[y, x1] * u for y in (y0, y1))
                heights[inside] = near * (1 - v) + far * v
        return heights

    def read(down: slice, across: slice) -> Heights:
        row, col = np.arange(rows)[down], np.arange(cols)[across]
        parts = range(0, len(col), RESAMPLED_COLUMNS)
        return np.hstack([resample(row, col[start : start + RESAMPLED_COLUMNS]) for start in parts])

    x, y = cell.tolist()
    transform = (x, 0.0, float(c + (a + b - x) / 2 + west), 0.0, -y, float(f + (d + e + y) / 2 + north))
    return replace(
        raster, shape=check_shape((rows, cols), raster.name), read=read, transform=transform, step_m=0.0
    )


def place(
    raster: Raster, keys: HeightKeys, report: Report
) -> tuple[tuple[float, float], Georeference | None]:
    """The cell size in metres and the georeference of an upright raster."""
    cell_size = keys.cell_size or (None if keys.crs else raster.cell_size)
    if not raster.transform:
        if not cell_size:
            report.notices["cells"] = "gives no cell size, so cells are taken as 1 m; set it with --cell-size"
        return cell_size or (1.0, 1.0), None
    georeference = Georeference(raster.wkt, raster.transform, raster.shape, (1.0, 1.0))
    if not cell_size:
        suspect = not raster.wkt or (raster.transform[0] < FINE_DEGREE_CELL and georeference.crs.is_projected)
        if suspect and not raster.grid_unit_m and _looks_like_degrees(raster.transform, raster.shape):
            raise InputError(
                f"{report.name}: has {'a projected CRS, but' if raster.wkt else 'no CRS, and'} "
                f"its cells of {raster.transform[0]:.6g} look like degrees, "
                "not metres; give --crs EPSG:4326 if they are, or --cell-size in metres"
            )
        if not (raster.wkt or raster.grid_unit_m):
            report.notices["cells"] = "has no CRS, so its coordinates are taken as metres; see --crs"
        try:
            with gdal():
                measured = georeference.measure_cells(report.name)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(
                f"{report.name}: its CRS is unusable ({error}); give --crs or --cell-size"
            ) from None
        cell_size = parse_cell_size(f"{report.name}: the cell size", measured)
    return cell_size, replace(georeference, cell_size=cell_size)


def _looks_like_degrees(transform: Transform, shape: tuple[int, int]) -> bool:
    a, _, west, _, e, north = transform
    east, south = west + a * shape[1], north + e * shape[0]
    on_globe = west >= -180 - a and east <= 360 + a and south >= -90 + e and north <= 90 - e
    at_origin = abs(west) <= a and min(abs(south), abs(north)) <= -e  # as a local survey or a model is
    round_the_globe = abs(west + 180) <= a and abs(east - 180) <= a
    return on_globe and (round_the_globe or a < (FINE_DEGREE_CELL if at_origin else DEGREE_CELL))
