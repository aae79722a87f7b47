"""Edits that shape a terrain: erosion, noise, ramps, stamps and holes."""

import math
import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wgterrain.errors import InputError
from wgterrain.formats.images.pixels import read_picture
from wgterrain.formats.paths import user_path
from wgterrain.heightfield.changes import TrackedMap
from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.store import Rect
from wgterrain.limits import MAX_SHAPED_SAMPLES
from wgterrain.procedural import landforms
from wgterrain.procedural.noise import smoothstep
from wgterrain.scene import blocks, fields

_SEED = fields.number(0, 2**63, whole=True)
_POINT = fields.vector(fields.number(), "(x, y) or (x, y, height)", 2, 3)


def _checked(call: str, **arguments: tuple[Any, fields.Check]) -> list[Any]:
    values = []
    for name, (value, check) in arguments.items():
        try:
            values.append(check(value))
        except InputError as error:
            raise InputError(f"{call} {name}: {error}") from None
    return values


def _check_size(call: str, rows: int, cols: int) -> None:
    if rows * cols > MAX_SHAPED_SAMPLES:
        raise InputError(
            f"{call}: {rows:,} x {cols:,} samples are over the limit of {MAX_SHAPED_SAMPLES:,}; use fewer"
        )


def generated(shape: Any, relief: float, seed: int) -> NDArray[np.float32]:
    sides = fields.vector(fields.number(2, 8193, whole=True), "(rows, columns)", 2)
    shape, relief, seed = _checked(
        "generate", shape=(shape, sides), relief=(relief, fields.number(0, 1e5)), seed=(seed, _SEED)
    )
    _check_size("generate", *shape)
    return landforms.mountains(shape, seed) * np.float32(relief)


def _around(call: str, field: HeightField, low_m: ArrayLike, high_m: ArrayLike) -> tuple[Rect, Any, Any]:
    """The samples in a box, and their x and y."""
    first = np.clip(np.ceil(np.divide(low_m, field.cell_size)), 0, field.shape[::-1])
    end = np.clip(np.floor(np.divide(high_m, field.cell_size)) + 1, first, field.shape[::-1])
    rect = Rect(*map(int, first), *map(int, end))
    x, y = np.arange(rect.x0, rect.x1), np.arange(rect.y0, rect.y1)[:, None]
    _check_size(call, len(y), len(x))
    return rect, x * field.cell_size[0], y * field.cell_size[1]


def _raise(field: HeightField, rect: Rect, change: NDArray[Any]) -> None:
    if np.nan_to_num(change).any():
        field.write(rect.x0, rect.y0, (field.store.window(rect) + change).astype(np.float32))


def erode(field: HeightField, amount: float, seed: int) -> None:
    amount, seed = _checked("erode", amount=(amount, fields.number(0, 100)), seed=(seed, _SEED))
    _check_size("erode", *field.shape)
    rect, cell_m = Rect(0, 0, *field.shape[::-1]), math.sqrt(math.prod(field.cell_size))
    _raise(field, rect, landforms.erosion(field.store.window(rect), cell_m, amount, seed))


def add_noise(field: HeightField, height: float, size: float, seed: int) -> None:
    height, size, seed = _checked(
        "add_noise", height=(height, fields.number()), size=(size, fields.positive), seed=(seed, _SEED)
    )
    rect, x, y = _around("add_noise", field, (0, 0), np.add(field.extent_m, 1))
    _raise(field, rect, height * landforms.bumps(x, y, size, min(field.cell_size), seed))


def ramp(field: HeightField, start: Any, end: Any, width: float, falloff: float) -> None:
    *ends, width, falloff = _checked(
        "ramp",
        start=(start, _POINT),
        end=(end, _POINT),
        width=(width, fields.positive),
        falloff=(falloff, fields.number(0, 1)),
    )
    (a, b), (first_m, last_m) = (np.array(point[:2]) for point in ends), (_level(field, it) for it in ends)
    rect, x, y = _around("ramp", field, np.minimum(a, b) - width / 2, np.maximum(a, b) + width / 2)
    (east, north), x, y = b - a, x - a[0], y - a[1]
    along = np.clip((x * east + y * north) / max(east**2 + north**2, 1e-12), 0, 1)
    share = landforms.footprint(np.hypot(x - along * east, y - along * north) / (width / 2), falloff)
    _raise(field, rect, (first_m + along * (last_m - first_m) - field.store.window(rect)) * share)


def _level(field: HeightField, point: tuple[float, ...]) -> float:
    from wgterrain.heightfield import queries

    x, y, *given = point
    height_m = given[0] if given else field.true_height_m(x, y, float(queries.height_at(field, x, y)))
    if math.isnan(height_m):
        raise InputError(f"ramp: ({x:g}, {y:g}) is off the ground; move it, or give (x, y, height)")
    return height_m


def read_stamp(image: Any) -> NDArray[np.float32]:
    """From 0 where it is lowest to 1 where it is highest, top row first."""
    source = user_path(image) if isinstance(image, str | os.PathLike) else fields.File()(image)
    picture = read_picture(source)
    values = picture.color[..., :3].mean(2, np.float32)
    if picture.alpha is not None:  # a brush is often one colour on a clear canvas
        values = (values if np.ptp(values) else 1) * (picture.alpha / np.float32(picture.opaque()))
    is_known = np.isfinite(values) & (True if picture.valid is None else picture.valid)
    if not is_known.any():
        raise InputError("stamp image: has no values; give a grey picture or an array")
    low, high = values[is_known].min(), values[is_known].max()
    shares = (values - low) / (high - low) if high > low else np.full(values.shape, high > 0)
    return np.where(is_known, shares, 0).astype(np.float32)


def stamp(
    field: HeightField, image: Any, x: float, y: float, size: float, height: float, heading: float
) -> None:
    number = fields.number()
    x, y, size, height, heading = _checked(
        "stamp",
        x=(x, number),
        y=(y, number),
        size=(size, fields.positive),
        height=(height, number),
        heading=(heading, number),
    )
    shares = read_stamp(image)
    (rows, cols), sin, cos = shares.shape, math.sin(math.radians(heading)), math.cos(math.radians(heading))
    reach_m = size / 2 * math.hypot(1, rows / cols)
    rect, east, north = _around("stamp", field, (x - reach_m, y - reach_m), (x + reach_m, y + reach_m))
    east, north = (east - x) / size, (north - y) / size
    u, v = 0.5 + east * cos - north * sin, 0.5 - (east * sin + north * cos) * (cols / rows)
    rim = smoothstep(
        0.5, 0.45, np.maximum(abs(u - 0.5), abs(v - 0.5))
    )  # or the image's edge would be a cliff
    _raise(field, rect, height * rim * landforms.bilinear(shares, v * rows - 0.5, u * cols - 0.5))


def cut(field: HeightField, row: int, col: int, block: ArrayLike, close: bool) -> None:
    cells = field.cells[::-1]
    row, col, chosen = blocks.shares("cut", row, col, block, cells, "grid of cells")
    if not (chosen >= 0.5).any() or (close and not field.opacity):
        return
    texels = field.opacity.texels if field.opacity else np.full(cells, 255, np.uint8)
    finer = blocks.at_least(texels, cells)
    if not field.opacity or finer is not texels:
        field.opacity, field.derived = TrackedMap(finer), {}
    rect, chosen = blocks.on_finer(row, col, chosen, cells, finer.shape)
    before = finer[rect.y0 : rect.y1, rect.x0 : rect.x1]
    after = np.where(chosen >= 0.5, np.uint8(255 * close), before)
    if finer is not texels or (after != before).any():
        field.write_opacity(rect.y0, rect.x0, after)
