"""The keys of `[terrain]`, checked and put in one spelling."""

import difflib
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from wgterrain.errors import InputError
from wgterrain.heightfield.samples import MAX_HEIGHT_M

TERRAIN_KEYS = ("exaggeration", "opacity", "curvature", "detail")  # these do not change what is read
CELL_RANGE_M = (1e-6, 1e7)


@dataclass(frozen=True)
class HeightKeys:
    """How to read a source. None leaves the choice to the file."""

    cell_size: tuple[float, float] | None = None
    height_range: tuple[float, float] | None = None
    units: str | None = None
    encoding: str | None = None
    shape: tuple[int, int] | None = None
    dtype: str | None = None
    first_row: str | None = None
    nodata: float | None = None
    voids: str = "keep"
    smooth: bool = False
    crs: str | None = None
    variable: str | None = None
    bounds: tuple[float, float, float, float] | None = None

    @classmethod
    def parse(cls, keys: dict[str, Any]) -> "HeightKeys":
        known = [*(field.name for field in fields(cls)), *TERRAIN_KEYS]
        for key in keys.keys() - known:
            near = difflib.get_close_matches(key.lower(), known, 1)
            remedy = f"did you mean {near[0]!r}?" if near else f"the keys are {', '.join(known)}"
            raise InputError(f"unknown terrain key {key!r}; {remedy}")
        given = {key: value for key, value in keys.items() if value is not None and key in _PARSERS}
        parsed = cls(**{key: _PARSERS[key](key, value) for key, value in given.items()})
        if parsed.height_range and (parsed.units or parsed.encoding):
            other = "units" if parsed.units else "encoding"
            raise InputError(f"height_range and {other} both say what the stored values mean; give only one")
        return parsed


def numbers(key: str, value: Any, shapes: list[tuple[int, ...]], wanted: str) -> np.ndarray:
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.asarray(None)
    if array.dtype.kind not in "iuf" or array.shape not in shapes:
        raise InputError(f"{key} is {value!r}; give {wanted}")
    return array.astype(float)


def parse_cell_size(key: str, value: Any) -> tuple[float, float]:
    x, y = np.broadcast_to(numbers(key, value, [(), (1,), (2,)], "metres, as one number or as (x, y)"), 2)
    if not (x > 0 and y > 0):
        raise InputError(f"{key} is {value!r}; the distance between samples must be above zero")
    if min(x, y) < CELL_RANGE_M[0] or max(x, y) > CELL_RANGE_M[1]:
        raise InputError(f"{key} is {value!r}; give from {CELL_RANGE_M[0]:g} to {CELL_RANGE_M[1]:g} metres")
    return float(x), float(y)


def parse_switch(key: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{key} is {value!r}; give true or false")
    return bool(value)


def _height_range(key: str, value: Any) -> tuple[float, float]:
    low, high = numbers(key, value, [(2,)], "two heights, the metres at 0 and at full scale")
    if not -MAX_HEIGHT_M <= low < high <= MAX_HEIGHT_M:
        raise InputError(f"{key} is {value!r}; give two finite heights in metres, the lower first")
    return float(low), float(high)


def _shape(key: str, value: Any) -> tuple[int, int]:
    rows, cols = numbers(key, value, [(2,)], "two whole numbers, the rows and the columns")
    if not (rows.is_integer() and cols.is_integer()):
        raise InputError(f"{key} is {value!r}; give two whole numbers, the rows and the columns")
    return int(rows), int(cols)


def _dtype(key: str, value: Any) -> str:
    try:
        dtype = np.dtype(value)
    except (TypeError, ValueError, SyntaxError):
        dtype = np.dtype(object)
    if dtype.kind not in "iuf":
        raise InputError(f"{key} is {value!r}; give a number type as NumPy spells it: u1, <u2, >u2, <i2, <f4")
    return str((dtype.newbyteorder("<") if dtype.byteorder == "=" else dtype).str)


def _crs(key: str, value: Any) -> str:
    text = f"EPSG:{value}" if str(value).isdigit() else str(value)
    if text.lower().startswith(("http:", "https:")):  # GDAL would fetch it
        raise InputError(f"{key} is {value!r}; give a code such as EPSG:4326, or WKT")
    return text


def _variable(key: str, value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | np.integer) or not str(value).strip():
        raise InputError(f"{key} is {value!r}; give the name of a variable or a channel, or a band's number")
    return str(value).strip()


def _bounds(key: str, value: Any) -> tuple[float, float, float, float]:
    wanted = "west, south, east and north, in degrees"
    west, south, east, north = numbers(key, value, [(4,)], wanted).tolist()
    if not (
        -90 <= south < north <= 90 and abs(west) <= 360 and abs(east) <= 360 and 0 < abs(east - west) <= 360
    ):
        raise InputError(f"{key} is {value!r}; give {wanted}")
    return west, south, east, north


def _one_of(*choices: str, **spellings: str) -> Callable[[str, Any], str]:
    def parse(key: str, value: Any) -> str:
        word = str(value).strip().lower().replace("_", "-")
        if word not in choices and word not in spellings:
            raise InputError(f"{key} is {value!r}; give {' or '.join(map(repr, choices))}")
        return spellings.get(word, word)

    return parse


_PARSERS: dict[str, Callable[[str, Any], Any]] = {
    "cell_size": parse_cell_size,
    "height_range": _height_range,
    "units": _one_of("metres", "feet", meters="metres", m="metres", ft="feet"),
    "encoding": _one_of("terrain-rgb", "terrarium"),
    "shape": _shape,
    "dtype": _dtype,
    "first_row": _one_of("north", "south"),
    "nodata": lambda key, value: float(numbers(key, value, [()], "the stored number that marks a void")),
    "voids": _one_of("keep", "fill"),
    "smooth": parse_switch,
    "crs": _crs,
    "variable": _variable,
    "bounds": _bounds,
}
