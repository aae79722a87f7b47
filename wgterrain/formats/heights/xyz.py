"""Heights as lines of text, a point on each, that lie on a grid. They may come in any order."""

import io
import math
import re
import warnings
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.archives import Content
from wgterrain.formats.heights.gdal import read_prj
from wgterrain.formats.heights.keys import HeightKeys
from wgterrain.formats.heights.names import DEPTH, HEIGHT, axis_of, is_angle, pick
from wgterrain.formats.heights.raster import Raster, Report, decoding
from wgterrain.formats.heights.units import metres_in, with_depths
from wgterrain.heightfield.georeference import Transform
from wgterrain.limits import MAX_SAMPLES_A_SIDE

TEXT = (".xyz", ".csv", ".tsv", ".txt", ".dat", ".asc", ".pts", "")
OTHER_GRID = re.compile(r"(?im)^\s*(n(cols|rows)\s+\d|north:|dsaa|@.*grid)")
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
VOID_WORDS = ("", "na", "n/a", "#n/a", "null", "none", "nodata")
HEAD_BYTES = 1 << 14
CHUNK_BYTES = 1 << 22
ALIGNMENT = 0.25  # of a cell: coordinates are often rounded to a few digits
CELLS_A_POINT = 200
SCATTERED = "its points do not lie on a regular grid; make one of them with gdal_grid"


class _Table(NamedTuple):
    start: int  # the lines before the first point
    separator: str | None  # None is any run of spaces
    names: list[str]  # of the columns, where a header gives them


def holds_points(content: Content) -> bool:
    return content.suffix in TEXT and _table(content) is not None


def open_xyz(contents: list[Content], keys: HeightKeys, report: Report) -> Raster:
    """The points of all of `contents` as one grid."""
    name = str(contents[0].path)

    @cache
    def whole() -> tuple[np.ndarray, Transform]:
        with decoding(name, "XYZ text"):
            return _gridded(name, [part for content in contents for part in _points(content, keys)])

    grid, transform = whole()
    raster = Raster(name, "XYZ", (len(grid), grid.shape[1]), grid.dtype, lambda *at: whole()[0][at])
    raster.close, raster.transform = whole.cache_clear, transform
    raster.wkt, raster.unit = read_prj(contents[0])
    table = _table(contents[0])
    if not (table and table.names):
        return raster
    x, y, z = (table.names[column] for column in _columns(name, table, keys))
    raster.in_degrees = is_angle(x) and is_angle(y) and abs(transform[2]) <= 360 and abs(transform[5]) <= 91
    raster.grid_unit_m, raster.unit = metres_in(_unit(x)), _unit(z) or raster.unit
    return with_depths(raster, report) if DEPTH.search(z) else raster


def _unit(heading: str) -> str:
    """As in "Elevation (ft)" and "z_m"."""
    unit = re.split(r"[(\[_ ]", heading.rstrip(")]"))
    return unit[-1] if len(unit) > 1 and metres_in(unit[-1]) else ""


def _fields(line: str, separator: str | None) -> list[str]:
    return [field.strip() for field in line.replace('"', "").split(separator)]


def _table(content: Content) -> _Table | None:
    text = content.head(HEAD_BYTES).decode("utf-8-sig", "replace")
    if "\0" in text or OTHER_GRID.search(text):
        return None
    lines = list(io.StringIO(text, None))
    for start, line in enumerate(lines):
        for separator in ";", "|", "\t", None, ",":
            fields = _fields(line, separator)
            if separator is None and re.search(r",\s|\s,", line.strip()):
                continue
            numbers = [bool(NUMBER.fullmatch(it)) for it in fields]
            voids = [it.lower() in (*VOID_WORDS, "nan") for it in fields]
            if sum(numbers) >= 3 and not line.lstrip().startswith(("#", "/")) and any(numbers[:2]):
                is_point = sum(numbers) + sum(voids) >= len(fields) - (2 if separator else 1)
            else:
                is_point = numbers[:2] == [True, True] and voids[2:] == [True]
            if is_point:
                while start and _is_flawed_point(_fields(lines[start - 1], separator), len(fields)):
                    start -= 1
                return _Table(start, separator, _header(lines[:start], separator, len(fields)))
    return None


def _is_flawed_point(fields: list[str], count: int) -> bool:
    """Which must be reported, and not passed over as a title."""
    return len(fields) == count and sum(bool(NUMBER.fullmatch(it)) for it in fields) >= 2 and fields[0] != "#"


def _header(above: list[str], separator: str | None, count: int) -> list[str]:
    for line in reversed(above):
        line = re.sub(r" +(?=[(\[])", "", line.lstrip("#/% "))
        for names in _fields(line, separator), _fields(line, ","), _fields(line, None):
            if len(names) == count and any(axis_of(name) or HEIGHT.fullmatch(name) for name in names):
                return names
    return []


def _columns(name: str, table: _Table, keys: HeightKeys) -> tuple[int, int, int]:
    """Of x, y and the heights."""
    names = table.names or ["1", "2", "3"]
    axes = [axis_of(heading) for heading in names]
    x, y = (axes.index("x"), axes.index("y")) if {"x", "y"} <= set(axes) else (0, 1)
    if not table.names and keys.variable and keys.variable.isdecimal() and int(keys.variable) > 2:
        return x, y, int(keys.variable) - 1
    others = [heading for at, heading in enumerate(names) if at not in (x, y) and heading]
    likely = [heading for heading in others if HEIGHT.fullmatch(heading)]
    return x, y, names.index(pick(name, "column", others, keys.variable, likely))


def _points(content: Content, keys: HeightKeys) -> Iterator[np.ndarray]:
    """Rows of x, y and height, some at a time."""
    name, table = str(content.path), _table(content)
    if table is None:
        raise InputError(f"{name}: has no lines of x, y and height; save it as UTF-8 text, a point a line")
    columns, number, marks = _columns(name, table, keys), table.start + 1, set()
    with io.TextIOWrapper(content.open(), "utf-8-sig", "replace") as file:
        for _ in range(table.start):
            file.readline()
        while text := file.read(CHUNK_BYTES) + file.readline():
            if table.separator != ",":
                marks |= {mark for mark in ",." if mark in text and re.search(rf"\{mark}\d", text)}
                if len(marks) > 1:
                    raise InputError(f"{name}: has both points and commas in its numbers; write 1234.5")
                text = text.replace(",", ".")
            elif '"' in text and (quoted := re.search(r'"[-+\d]+,\d[\d,.]*"', text)):
                raise InputError(f"{name}: has commas inside numbers, as in {quoted[0]}; write 1234.5")
            lines = text.replace('"', "").rstrip("\x1a").split("\n")
            try:
                with warnings.catch_warnings(action="ignore"):
                    points = np.loadtxt(lines, delimiter=table.separator, usecols=columns, ndmin=2)
            except ValueError:
                points = np.reshape(list(_untidy(name, lines, number, table, columns)), (-1, 3))
            number += len(lines) - 1
            if not np.isfinite(points[:, :2]).all():
                raise InputError(f"{name}: a point's x or y is not a finite number; remove that line")
            if len(points):
                yield points


def _untidy(
    name: str, lines: list[str], first: int, table: _Table, columns: tuple[int, int, int]
) -> Iterator[list[float]]:
    """The points among empty rows, repeated headers and heights that are left blank."""
    for number, line in enumerate(lines, first):
        fields = _fields(line, table.separator)
        if not any(fields) or fields[0].startswith("#") or _header([line], table.separator, len(fields)):
            continue
        try:
            x, y, z = (fields[column] for column in columns)
            yield [float(x), float(y), math.nan if z.lower() in VOID_WORDS else float(z)]
        except (IndexError, ValueError):
            raise InputError(
                f"{name}: line {number:,}, {line.strip()[:60]!r}, is not an x, a y and a height; mend it"
            ) from None


def _gridded(name: str, parts: list[np.ndarray]) -> tuple[np.ndarray, Transform]:
    """The heights, north first."""
    (west, dx, cols), (south, dy, rows) = (
        _lattice(name, np.unique(np.concatenate([np.unique(part[:, axis]) for part in parts])))
        for axis in (0, 1)
    )
    if rows * cols > CELLS_A_POINT * sum(map(len, parts)):
        raise InputError(f"{name}: {SCATTERED}")
    grid = np.full((rows, cols), np.nan, np.float32)
    listed = np.zeros((rows, cols), bool)
    for x, y, z in (part.T for part in parts):
        at = rows - 1 - np.rint((y - south) / dy).astype(int), np.rint((x - west) / dx).astype(int)
        with np.errstate(over="ignore"):
            before, grid[at], listed[at] = grid[at], z, True
        if (clash := np.fmax(np.abs(grid[at] - z), np.abs(before - z)) > 0.01 + 1e-6 * np.abs(z)).any():
            where = f"{x[clash][0]:.12g}, {y[clash][0]:.12g}"
            raise InputError(f"{name}: gives two heights at {where}; keep one, or grid it with gdal_grid")
    if 4 * ((listed[1:] & listed[:-1]).sum() + (listed[:, 1:] & listed[:, :-1]).sum()) < listed.sum():
        raise InputError(f"{name}: {SCATTERED}")
    return grid, (dx, 0.0, west - dx / 2, 0.0, -dy, south + (rows - 0.5) * dy)


def _lattice(name: str, values: np.ndarray) -> tuple[float, float, int]:
    """The start, the step and the count of the evenly spaced lines that sorted `values` lie on."""
    gaps, span = np.diff(values), float(values[-1] - values[0])
    if not span:
        raise InputError(f"{name}: its points lie on one line; a terrain needs at least 2 x 2")
    wide = gaps[gaps > span / (2 * MAX_SAMPLES_A_SIDE)]
    if len(wide):
        lines = np.append(0, np.cumsum(np.rint(gaps / wide[wide < 1.6 * wide.min()].mean())))
        step = span / lines[-1]
        if np.abs(values - values[0] - lines * step).max() <= ALIGNMENT * step:
            return float(values[0]), float(step), int(lines[-1]) + 1
    raise InputError(f"{name}: {SCATTERED}")
