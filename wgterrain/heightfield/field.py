"""The ground as it is drawn at full detail: exaggerated, curved, and cut by voids and holes.

Positions are in cells from the south-west sample unless their names end in `_m`, and `z` is in drawn metres.
"""

import hashlib
import math
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from wgterrain.heightfield.changes import Tracked, TrackedMap
from wgterrain.heightfield.disk_store import DiskStore
from wgterrain.heightfield.georeference import EARTH_RADIUS_M, Georeference
from wgterrain.heightfield.memory_store import MemoryStore
from wgterrain.heightfield.samples import widen_range
from wgterrain.heightfield.store import Heights, HeightStore, Rect

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Metres = TypeVar("Metres", float, Floats)

# In cells. A point this near to a triangle is on it, which absorbs the rounding of metres into cells.
TOLERANCE = 1e-9
HALF_OPAQUE = 127.5


class Planes(NamedTuple):
    """The triangles under some points: their height there and their rise over one cell. NaN if none."""

    z: Floats
    rise_x: Floats
    rise_y: Floats


class Invented(Protocol):
    """Relief between the samples: see detail/."""

    @property
    def strength(self) -> float: ...

    def reach_m(self, field: "HeightField") -> float: ...

    def finest(self, field: "HeightField") -> "HeightField": ...


class HeightField(Tracked):
    """Owns a terrain's samples and all that shapes them. Its changes are rectangles of samples.

    `georeference` may have no CRS. `relief` is the range of the heights before any edit. `invented` is the
    relief between the samples, which `gather`, `window` and `planes` leave out.
    """

    def __init__(
        self,
        store: HeightStore,
        cell_size: tuple[float, float],
        exaggeration: float = 1.0,
        curvature: bool = False,
        opacity: NDArray[np.uint8] | None = None,
        georeference: Georeference | None = None,
        invented: Invented | None = None,
    ) -> None:
        super().__init__()
        self.store, self.cell_size, self.georeference = store, cell_size, georeference
        self.shape, self.relief = store.shape, store.range
        self.cells = self.shape[1] - 1, self.shape[0] - 1  # along x and along y
        self.extent_m = self.cells[0] * cell_size[0], self.cells[1] * cell_size[1]
        # The ground falls by this times the square of the distance from the terrain's centre.
        self.drop_per_m2 = curvature / (2 * (georeference.radius_m if georeference else EARTH_RADIUS_M))
        self.opacity = None if opacity is None else TrackedMap(opacity)
        self.invented = invented
        self.measured: dict[str, Any] = {}  # as `derived`, but from the true heights
        self.exaggeration = exaggeration
        # Told of a rectangle before it is written, and whether that is one of the opacity map.
        self.witness: Callable[[Rect, bool], None] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"derived": {}, "measured": {}, "witness": None}

    @property
    def exaggeration(self) -> float:
        return self._exaggeration

    @exaggeration.setter
    def exaggeration(self, factor: float) -> None:
        # What queries derive from the drawn heights and keep. Each entry follows the changes itself.
        self.derived: dict[str, Any] = {}
        self._exaggeration = factor

    @property
    def state(self) -> tuple[int, int, float, float]:
        """Differs from an earlier one if the drawn ground may."""
        return self.revision, self.opacity.revision if self.opacity else 0, self._exaggeration, self.detail

    def write(self, x: int, y: int, block: Heights) -> None:
        """As `HeightStore.write`. The change is noted first, so that an interrupted write is followed too."""
        widen_range(self.store.range, block, "block")
        rect = Rect(x, y, x + block.shape[1], y + block.shape[0])
        if self.witness:
            self.witness(rect, False)
        self._changes.append(rect)
        self.store.write(x, y, block)

    def write_opacity(self, row: int, col: int, block: NDArray[np.uint8]) -> None:
        assert self.opacity
        if self.witness:
            self.witness(Rect(col, row, col + block.shape[1], row + block.shape[0]), True)
        self.opacity.write(row, col, block)

    def fingerprint(self) -> str:
        """Changes with the heights, edits included, and with every setting."""
        place = self.georeference and self.georeference.as_json()
        mask = self.opacity.texels if self.opacity else None
        scale = self.cell_size, self.exaggeration, self.drop_per_m2 > 0, *[self.detail] * bool(self.detail)
        digest = hashlib.sha256(
            repr((self.shape, *scale, self.relief, place, None if mask is None else mask.shape)).encode()
        )
        if isinstance(self.store, DiskStore):
            digest.update(self.store.digest().encode())
        elif isinstance(self.store, MemoryStore):
            digest.update(self.store.north_first.data)
        digest.update(b"" if mask is None else mask.data)
        return digest.hexdigest()

    def drop_m(self, x_m: Metres, y_m: Metres) -> Metres:
        """How far curvature lowers the ground. It is deepest at the corners."""
        east_m, north_m = x_m - self.extent_m[0] / 2, y_m - self.extent_m[1] / 2
        return self.drop_per_m2 * east_m**2 + self.drop_per_m2 * north_m**2

    def drop(self, x: NDArray[Any], y: NDArray[Any]) -> Floats:
        return np.asarray(self.drop_m(x * self.cell_size[0], y * self.cell_size[1]))

    def drop_range_m(self, first_m: Floats, last_m: Floats) -> tuple[Floats, Floats]:
        """The least and the most over rectangles, whose corners have x and y along their last axis."""
        centre = np.divide(self.extent_m, 2)
        farthest = np.where(centre - first_m > last_m - centre, first_m, last_m)
        return self.drop_m(*np.clip(centre, first_m, last_m).T), self.drop_m(*farthest.T)

    def level_slopes(self, x_m: float, y_m: float) -> tuple[float, float]:
        """dz/dx and dz/dy, as drawn, of ground that is truly level."""
        (width, depth), drop = self.extent_m, self.drop_per_m2
        return drop * (width - 2 * x_m), drop * (depth - 2 * y_m)

    @property
    def steepest_level_slope(self) -> float:
        return self.drop_per_m2 * math.hypot(*self.extent_m)

    def drawn_z(self, x_m: Metres, y_m: Metres, height_m: Metres | float) -> Metres:
        return height_m * self._exaggeration - self.drop_m(x_m, y_m)

    def true_height_m(self, x_m: float, y_m: float, z: float) -> float:
        return (z + self.drop_m(x_m, y_m)) / self._exaggeration

    @property
    def drawn_range(self) -> tuple[float, float]:
        """No drawn ground is lower or higher."""
        low, high = self.store.range
        reach_m = self.detail_reach_m
        return self.drawn_z(0.0, 0.0, low) - reach_m, high * self._exaggeration + reach_m

    @property
    def detail_reach_m(self) -> float:
        """How far the relief between the samples can be above or below their own triangles, as drawn."""
        return self.invented.reach_m(self) if self.invented else 0.0

    @property
    def detail(self) -> float:
        return self.invented.strength if self.invented else 0.0

    @property
    def finest(self) -> "HeightField":
        """The field whose `planes` are the drawn ground. With `detail`, its cells are far smaller."""
        return self.invented.finest(self) if self.invented else self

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
        rows, cols = self.opacity.texels.shape
        return (
            np.clip(x * (cols / self.cells[0]) - 0.5, 0, cols - 1),
            np.clip((self.cells[1] - y) * (rows / self.cells[1]) - 0.5, 0, rows - 1),
        )

    def is_opaque(self, x: NDArray[Any], y: NDArray[Any]) -> Mask:
        """Whether the opacity map leaves the ground in place. `x` and `y` broadcast."""
        if self.opacity is None:
            return np.ones(np.broadcast_shapes(x.shape, y.shape), bool)
        u, v = self.texel_position(x, y)
        texels = self.opacity.texels
        left, right = u.astype(np.intp), np.ceil(u).astype(np.intp)
        upper, lower = (
            texels[row, left] * (1 - (u - left)) + texels[row, right] * (u - left)
            for row in (v.astype(np.intp), np.ceil(v).astype(np.intp))
        )
        return np.asarray(upper + (lower - upper) * (v - np.floor(v)) >= HALF_OPAQUE - 1e-6)
