"""The ground as it is drawn at full detail: exaggerated, curved, and cut by voids and holes.

Positions here are in cells from the south-west sample, and `z` is in drawn metres.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.ground.store import HeightStore, Rect

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

# In cells. A point this near to a triangle is on it, which absorbs the rounding of metres into cells.
TOLERANCE = 1e-9
HALF_OPAQUE = 127.5


class Planes(NamedTuple):
    """The triangles under some points: their height there and their rise over one cell. NaN if none."""

    z: Floats
    rise_x: Floats
    rise_y: Floats


@dataclass(eq=False)
class Surface:
    """`opacity` is north first and covers the ground edge to edge."""

    store: HeightStore
    cell_size: tuple[float, float]
    exaggeration: float = 1.0
    drop_per_m2: float = 0.0
    opacity: NDArray[np.uint8] | None = None
    # What queries derive from the heights and keep. Each entry follows `store.edits` itself.
    derived: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def cells(self) -> tuple[int, int]:
        """How many cells there are along x and along y."""
        rows, cols = self.store.shape
        return cols - 1, rows - 1

    def drop(self, x: NDArray[Any], y: NDArray[Any]) -> Floats:
        """How far curvature lowers the ground."""
        east_m = (x - self.cells[0] / 2) * self.cell_size[0]
        north_m = (y - self.cells[1] / 2) * self.cell_size[1]
        return np.asarray(self.drop_per_m2 * east_m**2 + self.drop_per_m2 * north_m**2)

    def gather(self, x: Indices, y: Indices) -> Floats:
        """`z` at scattered samples, all on the grid."""
        z = np.multiply(self.store.gather(x, y), self.exaggeration, dtype=np.float64)
        return z - self.drop(x, y) if self.drop_per_m2 else z

    def window(self, rect: Rect, level: int = 0) -> Floats:
        """`z` at the samples of `HeightStore.window`."""
        z: Floats = np.multiply(self.store.window(rect, level), self.exaggeration, dtype=np.float64)
        if self.drop_per_m2:
            z -= self.drop(
                np.arange(rect.x0, rect.x1) << level, np.arange(rect.y0, rect.y1)[:, None] << level
            )
        return z

    def planes(self, x: Floats, y: Floats) -> Planes:
        """The ground at points, as 1-D arrays. A point on the border of a triangle is on the ground."""
        planes = Planes(*np.full((3, len(x)), np.nan))
        inside = (x >= -TOLERANCE) & (x <= self.cells[0] + TOLERANCE)
        inside &= (y >= -TOLERANCE) & (y <= self.cells[1] + TOLERANCE)
        todo = np.flatnonzero(inside)
        if self.opacity is not None:
            todo = todo[self.is_opaque(x[todo], y[todo])]
        # Up to eight triangles meet at a point. Where the first is void, a nudge reaches each other one.
        for east, north in (0, 0), (4, 2), (2, 4), (-2, 4), (-4, 2), (-4, -2), (-2, -4), (2, -4), (4, -2):
            if not len(todo):
                break
            found = self._planes(x[todo], y[todo], east * TOLERANCE, north * TOLERANCE)
            void = np.isnan(found.z)
            for whole, part in zip(planes, found, strict=True):
                whole[todo] = np.where(void, np.nan, part)
            todo = todo[void]
            u, v = x[todo], y[todo]
            lines = np.stack([u, v, (u + v) / 2, (u - v) / 2])
            todo = todo[(np.abs(lines - np.rint(lines)) <= TOLERANCE).any(axis=0)]
        return planes

    def _planes(self, x: Floats, y: Floats, nudge_x: float, nudge_y: float) -> Planes:
        i = np.clip((x + nudge_x).astype(np.intp), 0, self.cells[0] - 1)
        j = np.clip((y + nudge_y).astype(np.intp), 0, self.cells[1] - 1)
        u, v = x + nudge_x - i, y + nudge_y - j
        # Every triangle has its right angle at a sample whose x + y is odd.
        falling = ((i + j) & 1).astype(bool)
        east = np.where(falling, u + v > 1, u > v)
        north = east == falling
        corner_x, corner_y = i + east, j + north
        z = self.gather(
            np.concatenate([corner_x, i + ~east, corner_x]), np.concatenate([corner_y, corner_y, j + ~north])
        ).reshape(3, -1)
        rise_x = (z[1] - z[0]) * (1 - 2 * east)
        rise_y = (z[2] - z[0]) * (1 - 2 * north)
        return Planes(z[0] + rise_x * (x - corner_x) + rise_y * (y - corner_y), rise_x, rise_y)

    def texel_position(self, x: NDArray[Any], y: NDArray[Any]) -> tuple[Floats, Floats]:
        """The column and row of the opacity map, whole at texel centres and clamped to the outer ones."""
        assert self.opacity is not None
        rows, cols = self.opacity.shape
        return (
            np.clip(x * (cols / self.cells[0]) - 0.5, 0, cols - 1),
            np.clip((self.cells[1] - y) * (rows / self.cells[1]) - 0.5, 0, rows - 1),
        )

    def is_opaque(self, x: NDArray[Any], y: NDArray[Any]) -> Mask:
        """Whether the opacity map leaves the ground in place. `x` and `y` broadcast."""
        if self.opacity is None:
            return np.ones(np.broadcast_shapes(x.shape, y.shape), bool)
        u, v = self.texel_position(x, y)
        left, right = u.astype(np.intp), np.ceil(u).astype(np.intp)
        upper, lower = (
            self.opacity[row, left] * (1 - (u - left)) + self.opacity[row, right] * (u - left)
            for row in (v.astype(np.intp), np.ceil(v).astype(np.intp))
        )
        return np.asarray(upper + (lower - upper) * (v - np.floor(v)) >= HALF_OPAQUE - 1e-6)
