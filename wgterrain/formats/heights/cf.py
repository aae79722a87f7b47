"""The CF conventions, by which netCDF files and xarray say where a variable lies and what it measures."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.heights.gdal import crs_as_wkt
from wgterrain.formats.heights.keys import HeightKeys
from wgterrain.formats.heights.names import DEPTH, HEIGHT, axis_of, is_angle, pick
from wgterrain.formats.heights.raster import Raster, Report
from wgterrain.formats.heights.units import metres_in, with_depths

EVENNESS = 0.05  # of a cell
HEIGHT_STANDARD_NAME = re.compile(
    r"(surface_|bedrock_|ground_level_)?altitude|height(_above_\w+)?|(sea_floor_)?depth(_below_\w+)?"
)

Index = tuple[int | slice, ...]


@dataclass
class Variable:
    name: str
    dims: tuple[str, ...]
    shape: tuple[int, ...]
    dtype: np.dtype
    attrs: Mapping[str, Any]
    read: Callable[[Index], np.ndarray]
    is_hollow: bool = False

    def says(self, key: str) -> str:
        return text(self.attrs.get(key))

    def numbers(self, key: str) -> np.ndarray:
        found = np.ravel(self.attrs.get(key, []))
        return found if found.dtype.kind in "iuf" else np.empty(0)

    @property
    def packing(self) -> tuple[float, float]:
        """The scale and the offset."""
        return float([*self.numbers("scale_factor"), 1][0]), float([*self.numbers("add_offset"), 0][0])

    @property
    def axis(self) -> str | None:
        """For a coordinate, "x" or "y"."""
        clues = *map(self.says, ("axis", "standard_name", "units")), self.name.rpartition("/")[2]
        return next(filter(None, map(axis_of, (*clues, self.says("long_name")))), None)


class _Axis(NamedTuple):
    edge: float  # before the first sample
    step: float
    unit_m: float | None
    in_degrees: bool


def text(value: Any) -> str:
    """Nothing for an attribute that is absent, or is a number."""
    value = value.item() if isinstance(value, np.ndarray) and value.size == 1 else value
    value = value.decode(errors="replace") if isinstance(value, bytes) else value
    return value.strip() if isinstance(value, str) else ""


def choose(name: str, variables: dict[str, Variable], wanted: str | None) -> Variable:
    """The variable that was asked for, the only grid, or the only one that is called a height."""
    bounds = {variable.says("bounds") for variable in variables.values()}
    grids = {
        key: it
        for key, it in variables.items()
        if it.dtype.kind in "iuf" and sum(side > 1 for side in it.shape) > 1 and all(it.shape)
        if key not in bounds and not axis_of(key) and not is_angle(it.says("standard_name"))
    }
    standard = [key for key, it in grids.items() if HEIGHT_STANDARD_NAME.fullmatch(it.says("standard_name"))]
    named = [key for key in grids if HEIGHT.fullmatch(key.rpartition("/")[2])]
    likely = [key for key in standard if key in named] or standard or named
    return grids[pick(name, "variable", list(grids), wanted, likely)]


def as_raster(
    name: str,
    variable: Variable,
    variables: dict[str, Variable],
    file_attrs: Mapping[str, Any],
    keys: HeightKeys,
    report: Report,
) -> Raster:
    """`variable` with y down its rows and x across them, each in the direction in which it is stored."""
    sides = dict(zip(variable.dims, variable.shape, strict=True))
    coordinates = {dim: _coordinate(dim, variables) for dim in sides}
    y, x = _plane(name, sides, coordinates)
    for dim in sorted(sides.keys() - {x, y}):
        if sides[dim] > 1:
            report.notices["bands"] = f"has {sides[dim]} grids along {dim}, and the first is taken"
    is_transposed = variable.dims.index(x) < variable.dims.index(y)
    unsigned = variable.dtype.kind == "i" and variable.says("_Unsigned").lower() == "true"
    dtype = np.dtype(f"{'u' if unsigned else variable.dtype.kind}{variable.dtype.itemsize}")
    find_voids = _voids(variable, dtype)

    def read(rows: slice, cols: slice) -> np.ndarray:
        index: Index = tuple({y: rows, x: cols}.get(dim, 0) for dim in variable.dims)
        values = np.asarray(variable.read(index)).astype(dtype, copy=False)
        values = values.T if is_transposed else values
        return np.ma.MaskedArray(values, find_voids(values)) if find_voids else values

    raster = Raster(name, "", (sides[y], sides[x]), dtype, read, marks_voids=bool(find_voids))
    raster.unit, (raster.scale, raster.offset) = variable.says("units") or None, variable.packing
    raster.literal = raster.marks_voids and raster.scale != 1  # packing uses the type's whole range
    across, down = coordinates[x], coordinates[y]
    curved = [key for key, it in variables.items() if it.axis and {x, y} <= set(it.dims)]
    if across and down:
        east, north = _measure(name, across), _measure(name, down)
        stretch = north.unit_m / east.unit_m if north.unit_m and east.unit_m else 1
        raster.transform = (east.step, 0.0, east.edge, 0.0, north.step * stretch, north.edge * stretch)
        raster.grid_unit_m = east.unit_m or north.unit_m
        raster.wkt = stated_crs(variable, variables, file_attrs)
        raster.in_degrees = east.in_degrees and north.in_degrees
    elif down and not across:
        raster.backwards = _measure(name, down).step > 0
    elif curved and not (keys.first_row and keys.cell_size):
        raise InputError(
            f"{name}: is a curvilinear grid, placed by {' and '.join(curved)}; "
            "resample it with gdalwarp, or give --cell-size and --first-row"
        )
    if positive := variable.says("positive").lower():
        raster.downward = positive == "down"
    elif DEPTH.search(f"{variable.name} {variable.says('standard_name')}"):
        return with_depths(raster, report)
    return raster


def _coordinate(dim: str, variables: dict[str, Variable]) -> Variable | None:
    """The dimension's own variable or, where that only counts the samples, one such as lon(x)."""
    along = [it for it in variables.values() if it.dims == (dim,) and it.dtype.kind in "iuf"]
    along = [it for it in along if it.name == dim or it.axis]
    return max(along, key=lambda it: (bool(it.says("units")), it.name == dim), default=None)


def _plane(name: str, sides: dict[str, int], coordinates: dict[str, Variable | None]) -> tuple[str, str]:
    """The dimensions along y and along x. Those that do not say are in that order, and last."""
    axes = {dim: it.axis if it else None for dim, it in coordinates.items()}
    found = {axis: dim for dim, axis in axes.items() if axis}
    others = [dim for dim in sides if not axes[dim] and sides[dim] > 1 and dim.lower() != "time"]
    if len(found) + len(others) < 2:
        raise InputError(f"{name}: has the dimensions {', '.join(sides)}; give a grid along y and x")
    x = found.get("x") or others.pop()
    return found.get("y") or others.pop(), x


def _measure(name: str, coordinate: Variable) -> _Axis:
    stored, (scale, offset) = np.asarray(coordinate.read((slice(None),))), coordinate.packing
    values, unit = stored.astype(float) * scale + offset, coordinate.says("units")
    unit_m = metres_in(unit)
    names = unit, coordinate.name.rpartition("/")[2], coordinate.says("standard_name")
    in_degrees = not unit_m and any(map(is_angle, names))
    if unit.lower().startswith("rad") and in_degrees:
        values = np.degrees(values)
    elif unit not in ("", "1") and not (unit_m or is_angle(unit)):
        raise InputError(f"{name}: its axis {coordinate.name} is in {unit!r}; give it in metres or degrees")
    in_degrees &= bool(np.abs(values).max() <= 720)
    values = np.unwrap(values, period=360) if in_degrees else values
    step = (values[-1] - values[0]) / max(len(values) - 1, 1)
    rounding = float(np.spacing(np.abs(stored).max())) if stored.dtype.kind == "f" else 0
    error = np.abs(values - np.linspace(values[0], values[-1], len(values))).max()
    if len(values) > 1 and not (step and error <= EVENNESS * abs(step) + rounding):
        raise InputError(f"{name}: its axis {coordinate.name} is not evenly spaced; sort it, or resample it")
    return _Axis(float(values[0] - step / 2), float(step), unit_m, in_degrees)


def stated_crs(variable: Variable, variables: dict[str, Variable], attrs: Mapping[str, Any]) -> str | None:
    """A CRS that is spelt out, on the grid mapping, the variable or the file."""
    names = variable.says("grid_mapping").partition(":")[0], "spatial_ref", "crs"
    for holder in *(variables[name].attrs for name in names if name in variables), variable.attrs, attrs:
        for key in "crs_wkt", "spatial_ref", "esri_pe_string", "crs", "epsg_code", "proj4":
            if wkt := crs_as_wkt(text(holder.get(key))):
                return wkt
    return None


def _voids(variable: Variable, dtype: np.dtype) -> Callable[[np.ndarray], np.ndarray] | None:
    def stored(key: str) -> list[Any]:
        numbers = variable.numbers(key)
        if dtype.kind == "f" or numbers.dtype.kind != "f":
            with np.errstate(over="ignore"):
                same_width = dtype.kind == "f" or numbers.itemsize == dtype.itemsize
                return list(numbers.astype(dtype) if same_width else numbers)
        return [] if key.startswith("valid") and variable.packing != (1, 0) else list(numbers)

    fills = stored("_FillValue") + stored("missing_value")
    limits = stored("valid_range") or [
        *(stored("valid_min") or [-math.inf]),
        *(stored("valid_max") or [math.inf]),
    ]
    if not fills and np.isinf(limits).all():
        return None
    return lambda values: np.isin(values, fills) | (values < limits[0]) | (values > limits[-1])
