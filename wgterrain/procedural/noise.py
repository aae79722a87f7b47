"""Seamless random fields and the small array helpers that the generators share."""

from __future__ import annotations  # so that numpy.random is not loaded at start-up

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Field = NDArray[Any]


def fractal(
    rng: np.random.Generator, side: int, low: float, high: float, falloff: float = 1.0, stretch: float = 1.0
) -> Field:
    """Seamless noise of mean 0 and deviation 1, with `low` to `high` waves across it.

    A `falloff` of 1 gives every octave the same strength. `stretch` lengthens features along the rows.
    """
    down = np.fft.fftfreq(side, 1 / side).astype(np.float32)[:, None]
    across = np.arange(side // 2 + 1, dtype=np.float32) * stretch
    waves = np.maximum(np.hypot(down, across), 1e-3)
    gain = waves**-falloff * smoothstep(0.5 * low, low, waves) / (1 + np.square(np.square(waves / high)))
    spectrum = rng.standard_normal((*gain.shape, 2), np.float32).view(np.complex64)[..., 0]
    field = np.fft.irfft2(spectrum * gain, (side, side))
    return np.asarray(field / field.std(), np.float32)


def cells(
    rng: np.random.Generator, x: Field, y: Field, across: int, down: int
) -> tuple[Field, Field, Field, Field]:
    """Voronoi cells that repeat over the unit square.

    Gives each point's cell, its x and y from the cell's seed, and its gap to the border, in cell widths.
    """
    seeds = rng.random((2, down * across), np.float32)
    x, y = x * across, y * down
    # With seeds kept near their squares' centres, the four squares round a point hold its nearest.
    left, top = np.floor(x - 0.5), np.floor(y - 0.5)
    nearest = second = np.full(x.shape, 9, np.float32)
    cell, cell_x, cell_y = np.zeros(x.shape, np.intp), x, y
    for col, row in ((left, top), (left + 1, top), (left, top + 1), (left + 1, top + 1)):
        index = (row.astype(np.intp) % down) * across + col.astype(np.intp) % across
        dx, dy = x - col - 0.1 - 0.8 * seeds[0][index], y - row - 0.1 - 0.8 * seeds[1][index]
        distance = np.sqrt(dx * dx + dy * dy)
        wins = distance < nearest
        second = np.minimum(second, np.maximum(nearest, distance))
        nearest = np.minimum(nearest, distance)
        cell, cell_x, cell_y = (
            np.where(wins, index, cell),
            np.where(wins, dx, cell_x),
            np.where(wins, dy, cell_y),
        )
    return cell, cell_x, cell_y, second - nearest


def smoothstep(start: float | Field, end: float | Field, x: Field) -> Field:
    """0 at `start` and 1 at `end`, which may be the lower of the two, with level ends."""
    t = np.clip((x - start) / (end - start), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def mix(first: Any, second: Any, share: Field) -> Field:
    """Colours from `first` at a `share` of 0 to `second` at 1."""
    first, second = np.asarray(first, np.float32), np.asarray(second, np.float32)
    return np.asarray(first + (second - first) * np.clip(share, 0, 1)[..., None])


def to_bytes(unit: Field) -> NDArray[np.uint8]:
    """0 to 1 as 0 to 255."""
    return np.asarray(np.clip(unit, 0, 1) * 255 + 0.5, np.uint8)


def resized(field: Field, side: int) -> Field:
    """A square field at another resolution, filtered with a cubic."""
    image = Image.fromarray(np.asarray(field, np.float32))
    return np.array(image.resize((side, side), Image.Resampling.BICUBIC))


def warped(field: Field, down: Field, across: Field) -> Field:
    """A square field read at offsets given in cells, which fade out towards its border."""
    side = len(field)
    steps = np.arange(side, dtype=np.float32)
    fade = smoothstep(0, side / 16, np.minimum(steps, steps[::-1]))
    y = np.clip(steps[:, None] + down * fade[:, None], 0, side - 1.001)
    x = np.clip(steps + across * fade, 0, side - 1.001)
    at = y.astype(np.intp) * side + x.astype(np.intp)
    x, y = x - np.floor(x), y - np.floor(y)
    upper, lower = (field.take(row) * (1 - x) + field.take(row + 1) * x for row in (at, at + side))
    return np.asarray(upper + (lower - upper) * y)


def blurred(field: Field, passes: int = 1) -> Field:
    """A field under a 3 x 3 binomial filter, its border held."""
    field = field.copy()
    for _ in range(passes):
        field[1:-1] = 0.5 * field[1:-1] + 0.25 * (field[:-2] + field[2:])
        field[:, 1:-1] = 0.5 * field[:, 1:-1] + 0.25 * (field[:, :-2] + field[:, 2:])
    return field
