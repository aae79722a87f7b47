"""Props and plants as rows of a table, in an engine's axes."""

import csv
import io
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.batch.engines.rules import Engine, Pixels
from wgterrain.heightfield import queries
from wgterrain.heightfield.field import HeightField
from wgterrain.procedural.landforms import bilinear
from wgterrain.render.vegetation.plants import Species
from wgterrain.scene.stance import Floats, about

MOST_PLANTS = 1_000_000  # of one kind; more are left to its density map


class Copies(NamedTuple):
    name: str
    mesh: str  # its file
    feet: Floats
    rotations: Floats
    scales: Floats


def scattered(species: Species, density: Pixels, field: HeightField) -> tuple[Floats, Floats, Floats] | None:
    """Feet, rotations and scales of plants that follow the density, or None if they would be too many."""
    (rows, cols), (width, depth), seed = density.shape, field.extent_m, species.table.seed
    expected = density.ravel() * np.float32(species.table.per_m2 * width * depth / (255 * density.size))
    if expected.sum() > MOST_PLANTS:
        return None
    rng = np.random.default_rng([seed, species.label])
    row, col = np.divmod(np.repeat(np.arange(density.size), rng.poisson(expected)), cols)
    row, col = row + rng.random(len(row)), col + rng.random(len(col))
    x, y = col * (width / cols), depth - row * (depth / rows)
    feet = np.column_stack([x, y, queries.height_at(field, x, y)])
    scales = species.scale * rng.uniform(0.75, 1.2, len(x))
    scales *= 0.85 + 0.15 / 255 * bilinear(density.astype(np.float32), row - 0.5, col - 0.5)
    stands: NDArray[np.bool_] = np.isfinite(feet[:, 2])
    return feet[stands], about(2, rng.uniform(0, 2 * np.pi, len(x)))[stands], scales[stands]


def as_csv(groups: Iterable[Copies], engine: Engine, depth_m: float) -> bytes:
    axes, text = np.array(engine.axes, float), io.StringIO()
    table = csv.writer(text)
    table.writerow(["name", "mesh", "x", "y", "z", "qx", "qy", "qz", "qw", "scale"])
    for name, mesh, feet, rotations, scales in groups:
        places = (feet - (0, depth_m * engine.starts_north, 0)) @ axes.T * engine.units_per_m
        # The axis of a rotation is mirrored the other way in a left-handed frame.
        turned = rotations[:, :3] @ axes.T * round(np.linalg.det(axes))
        numbers = np.column_stack([places.round(4), turned, rotations[:, 3], scales]).round(6) + 0.0
        shown = "'" * name.startswith(("=", "+", "-", "@")) + name  # or a spreadsheet would run it
        table.writerows([shown, mesh, *row] for row in numbers.tolist())
    return text.getvalue().encode(errors="replace")
