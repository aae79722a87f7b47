"""poses.csv: a camera a row."""

import codecs
import logging
import math
import os
import re
from collections.abc import Callable, Sequence
from itertools import chain, compress
from pathlib import Path

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.atomic import replacing
from wgterrain.formats.cameras.calibration import LARGEST, WEATHER, Pose
from wgterrain.formats.tables import Table

log = logging.getLogger(__name__)

_REQUIRED = ("eye_x", "eye_y", "eye_z", "target_x", "target_y", "target_z")
_COLUMNS = (*_REQUIRED, "fov", "time", "roll", *WEATHER)
_METRES = "m|metres|meters"
_UNITS = dict.fromkeys(("fov", "roll", "sun_azimuth", "sun_elevation"), "deg|degrees") | {
    "time": "s|sec|seconds"
}
_UNIT_CELL = rf"(?i)\W*({'|'.join([_METRES, *_UNITS.values()])})?\W*"
_HEADER = "(?i)eye.?x"
_FAULTS_SPELLED_OUT = 10


def read_poses(path: str | os.PathLike[str], counted: Callable[[int], None] = lambda _: None) -> list[Pose]:
    """Every pose, in the file's order. One message names all the rows that are wrong.

    `counted` is told how many there are before their numbers are read, which takes most of the time.
    """
    table = Table(Path(path), _HEADER)
    header, rows = _split(table)
    if ignored := [name for name in header if name and name not in _COLUMNS]:
        log.warning("%s: ignoring %s; the columns are %s", path, ", ".join(ignored), ", ".join(_COLUMNS))
    if not rows:
        raise InputError(f"{path}: has a header and no poses; add a row for each camera")
    counted(len(rows))
    return _poses(table, header, rows)


def append_pose(
    path: str | os.PathLike[str], eye: Sequence[float], target: Sequence[float], fov: float
) -> None:
    """Adds a row in the file's own columns, separator and decimal mark, or starts the file."""
    path = Path(path)
    values = dict(zip(_COLUMNS, (*eye, *target, fov), strict=False))
    if path.is_file() and (path.stat().st_size > 64 or path.read_bytes().strip(codecs.BOM_UTF8 + b" \r\n")):
        table = Table(path, _HEADER)
        header, rows = _split(table)
        times = [pose.time for pose in _poses(table, header, rows) if pose.time is not None]
        content, separator, decimal = table.content, table.separator, table.decimal
        if times:
            values["time"] = times[-1] + (times[-1] - times[-2] if len(times) > 1 else 1)
        if "fov" not in header:
            log.warning("%s: has no fov column, so the field of view, %g, is not kept", path, fov)
    else:
        header, separator, decimal = list(values), ",", "."
        content = separator.join(header).encode()
    newline = found.group() if (found := re.search(b"\r\n|\n|\r", content)) else b"\n"
    cells = [repr(float(values[name])).replace(".", decimal) if name in values else "" for name in header]
    row = separator.join(
        f'"{cell}"' if separator in cell or cell + separator == " " else cell for cell in cells
    )
    with replacing(path) as temporary:
        ending = b"" if content.endswith((b"\n", b"\r")) else newline
        temporary.write_bytes(content + ending + row.encode() + newline)


def _column(heading: str) -> str:
    """`Eye X (m)` is `eye_x`. A heading that is none of ours is kept."""
    letters = re.sub(r"[\W_]", "", heading.lower())
    for name in _COLUMNS:
        if re.fullmatch(f"{name.replace('_', '')}({_UNITS.get(name, _METRES)})?", letters):
            return name
    return heading.strip()


def _split(table: Table) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The columns' names, and the rows under them."""
    rows = list(table.rows())
    headers = [[_column(cell) for cell in cells[:256]] for _, cells in rows[:100]]
    header = max(headers, key=lambda names: len(set(names) & set(_REQUIRED)), default=[])
    if missing := [name for name in _REQUIRED if name not in header]:
        raise InputError(
            f"{table.path}: has no column {', '.join(missing)}; "
            f"it needs the header {','.join(_REQUIRED)}, and may have {', '.join(_COLUMNS[6:])}"
        )
    if twice := [name for name in _COLUMNS if header.count(name) > 1]:
        raise InputError(f"{table.path}: has two columns called {twice[0]}; remove one")
    at = headers.index(header)
    body = [row for row in rows[at + 1 :] if row[1] != rows[at][1]]  # joined files repeat their header
    if body and all(re.fullmatch(_UNIT_CELL, cell) for cell in body[0][1]):
        del body[0]
    return header, body


def _poses(table: Table, header: list[str], rows: list[tuple[int, list[str]]]) -> list[Pose]:
    """The columns are read whole. Only a row that may be wrong is gone through cell by cell."""
    places = {name: header.index(name) for name in _COLUMNS if name in header}
    columns = {
        name: [cells[at] if at < len(cells) else "" for _, cells in rows] for name, at in places.items()
    }
    table.learn_decimal(chain(*columns.values()))
    values = np.array(
        [table.numbers(columns[name]) if name in columns else [math.nan] * len(rows) for name in _COLUMNS]
    )
    is_sound = ~np.isnan(values[:6]).any(axis=0) & ~(np.abs(values) > LARGEST).any(axis=0)
    eyes, targets, fovs = (
        values[:3].clip(-LARGEST, LARGEST),
        values[3:6].clip(-LARGEST, LARGEST),
        values[6],
    )
    is_sound &= (np.abs(eyes - targets) >= 1e-9).any(axis=0) & ~((fovs <= 0) | (fovs >= 180))
    is_sound &= np.array([len(cells) <= len(header) for _, cells in rows], bool)
    for name, (low, high) in WEATHER.items():
        is_sound &= ~((values[_COLUMNS.index(name)] < low) | (values[_COLUMNS.index(name)] > high))
    faults = []
    for row, cells in compress(rows, ~is_sound):
        try:
            _check_pose(table, header, cells)
        except ValueError as error:
            faults.append((row, str(error)))
    if faults:
        lines = [f"row {row}: {cause}" for row, cause in faults[:_FAULTS_SPELLED_OUT]]
        if rest := faults[_FAULTS_SPELLED_OUT:]:
            lines.append(f"and rows {_ranges([row for row, _ in rest])}")
        raise InputError(f"{table.path}: correct or remove these rows\n  " + "\n  ".join(lines))
    points = (zip(*part.tolist(), strict=True) for part in (eyes, targets))
    optional = ([None if math.isnan(value) else value for value in part] for part in values[6:].tolist())
    return list(map(Pose, (row for row, _ in rows), *points, *optional))


def _ranges(rows: list[int]) -> str:
    known = set(rows)
    starts, ends = ([row for row in rows if row + step not in known] for step in (-1, 1))
    return ", ".join(str(a) if a == b else f"{a} to {b}" for a, b in zip(starts, ends, strict=True))


def _check_pose(table: Table, header: list[str], cells: list[str]) -> None:
    if len(cells) > len(header):
        hint = "; decimal commas need semicolons between the columns" if table.separator == "," else ""
        raise ValueError(f"has {len(cells)} values for {len(header)} columns{hint}")
    named = dict(zip(header, cells, strict=False))
    values: dict[str, float] = {}
    for name in _COLUMNS:
        cell = named.get(name, "")
        if name in _REQUIRED or cell.strip():
            try:
                values[name] = table.number(cell)
            except ValueError as error:
                raise ValueError(f"{name} {error}") from None
            if abs(values[name]) > LARGEST:
                raise ValueError(f"{name} {cell.strip()} must be within {LARGEST:g}")
    eye = values["eye_x"], values["eye_y"], values["eye_z"]
    target = values["target_x"], values["target_y"], values["target_z"]
    if math.dist(eye, target) < 1e-9:
        raise ValueError("the eye is on its target")
    if "fov" in values and not 0 < values["fov"] < 180:
        raise ValueError(f"fov {values['fov']:g} must be between 0 and 180 degrees")
    for name, (low, high) in WEATHER.items():
        if not low <= values.get(name, low) <= high:
            raise ValueError(f"{name} {values[name]:g} must be from {low:g} to {high:g}")
