"""Tells which bintree triangles can stand for the ground under them, by looking at every sample.

A bintree triangle is a union of the ground's own, so the largest gap between the two is at a sample.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.heightfield import simplify_tree as tree
from wgterrain.heightfield.field import Floats, HeightField, Mask
from wgterrain.heightfield.simplify_tree import Packed
from wgterrain.heightfield.store import Rect

SAMPLES_AT_ONCE = 1 << 15
# A large triangle is first tried on the 15 or 25 samples that one of this rank, or the next, would have.
PROBE_RANK = 4


class Stencil(NamedTuple):
    """Some samples of a triangle, its corners first."""

    offsets: Packed  # [heading // 2, sample], from the apex, in a tile's flat array
    weights: Floats  # [corner, sample]


class Fitter:
    """Holds one tile of `2**level` cells a side at a time, and judges the triangles inside it."""

    def __init__(self, field: HeightField, max_error: float, level: int) -> None:
        self._field, self._max_error, self.level = field, max_error, level
        self._side = 1 << level
        self._stencils: dict[tuple[int, int], Stencil] = {}
        self._rows: dict[int, Packed] = {}
        self._tile = -1

    def load(self, tile: int) -> None:
        """`tile` is one of `simplify_tree.blocks`."""
        if tile == self._tile:
            return
        self._tile = tile
        self._x, self._y = x, y = [int(n) << self.level for n in tree.unpack(np.array(tile))]
        self._running: NDArray[np.int32] | None = None
        self._bare = x >= self._field.cells[0] or y >= self._field.cells[1]
        if self._bare:
            return
        self._z = self._field.window(Rect(x, y, x + self._side + 1, y + self._side + 1))
        if self._field.opacity is not None or np.isnan(self._z.max()):
            self._running = np.zeros(2 * self._side**2 + 1, np.int32)
            np.cumsum(self._ground(), dtype=np.int32, out=self._running[1:])

    def judge(
        self, triangles: Packed, rank: int, heights: Floats | None = None, spare: Floats | None = None
    ) -> tuple[Mask, Mask]:
        """Which triangles fit the ground, and which have none under them. The others must be split.

        `heights` are the `(n, 3)` heights of their corners, if not the ground's. `spare` is the part of the
        error that each must leave unused.
        """
        if self._bare:
            return np.zeros(len(triangles), bool), np.ones(len(triangles), bool)
        x, y = tree.unpack(triangles >> 3)
        x, y, turn = x - self._x, y - self._y, (triangles & 7) >> 1
        fits, bare = np.ones(len(x), bool), np.zeros(len(x), bool)
        if self._running is not None:
            runs = self._row_ends(rank)[turn] + 2 * (y * self._side + x)[:, None, None]
            ends = self._running.take(runs, mode="clip")
            covered = (ends[:, 1] - ends[:, 0]).sum(axis=1)
            fits, bare = covered == 1 << rank, covered == 0
        apex = y * (self._side + 1) + x
        probe = PROBE_RANK + rank % 2
        for density in [probe] * (rank > probe + 1) + [rank] * (rank > 0 or heights is not None):
            left = np.flatnonzero(fits)
            if not len(left):
                break
            offsets, weights = self._stencil(rank, density)
            count = offsets.shape[1]
            batch = SAMPLES_AT_ONCE // count + 1
            for part in (left[start : start + batch] for start in range(0, len(left), batch)):
                index = offsets.take(turn[part], axis=0)
                index += apex[part, None]
                gaps = self._z.take(index, mode="wrap")
                gaps -= (gaps[:, :3] if heights is None else heights[part]) @ weights
                allowed = self._max_error if spare is None else self._max_error - spare[part, None]
                fits[part[np.flatnonzero(np.abs(gaps, out=gaps) > allowed) // count]] = False
        return fits, bare

    def _ground(self) -> Mask:
        """`[y, x, 0 or 1]`: whether the western or the eastern triangle of each cell is there."""
        known = ~np.isnan(self._z)
        sw, se, nw, ne = known[:-1, :-1], known[:-1, 1:], known[1:, :-1], known[1:, 1:]
        cells = np.arange(self._side)
        falling = (cells % 2 == 1) ^ (cells[:, None] % 2 == 1)
        west = sw & nw & (falling & se | ~falling & ne)
        east = se & ne & (falling & nw | ~falling & sw)
        if self._field.opacity is not None:
            # A hole takes the triangles whose centroids it covers.
            x, y = self._x + cells, self._y + cells[:, None]
            for row, col in (0, 0), (0, 1), (1, 0), (1, 1):
                lower = (row + col) % 2
                west[row::2, col::2] &= self._field.is_opaque(x[col::2] + 1 / 3, y[row::2] + (2 - lower) / 3)
                east[row::2, col::2] &= self._field.is_opaque(x[col::2] + 2 / 3, y[row::2] + (1 + lower) / 3)
        return np.stack([west, east], axis=-1)

    def _stencil(self, rank: int, density: int) -> Stencil:
        """The samples of a triangle of rank `density`, stretched over one of `rank`."""
        if (rank, density) not in self._stencils:
            weights = lattice(density)
            steps = tree.legs(rank)[:, rank % 2 :: 2] @ np.array([1, self._side + 1])
            self._stencils[rank, density] = Stencil((steps.T @ weights[1:]).astype(np.int64), weights)
        return self._stencils[rank, density]

    def _row_ends(self, rank: int) -> Packed:
        """`[heading // 2, first or last, row]`: the run of `_ground` that a triangle covers in each row."""
        if rank not in self._rows:
            reach = 1 << rank // 2
            turns = []
            for first, second in tree.legs(rank)[:, rank % 2 :: 2].transpose(1, 0, 2):
                # Halfway up a row, each of the ground's triangles is half a cell wide.
                y = np.arange(-reach, reach) + 0.5
                crossings = [
                    np.where(
                        (y > min(ay, by)) & (y < max(ay, by)), ax + (y - ay) * (bx - ax) / (by - ay), np.nan
                    )
                    for (ax, ay), (bx, by) in (((0, 0), first), (first, second), (second, (0, 0)))
                    if ay != by
                ]
                x = np.stack([np.fmin.reduce(crossings), np.fmax.reduce(crossings)])
                turns.append(np.nan_to_num(2 * (x + (y - 0.5) * self._side), nan=0))
            self._rows[rank] = np.array(turns).astype(np.int64)
        return self._rows[rank]


def lattice(rank: int) -> Floats:
    """`[corner, sample]`: the barycentric coordinates of every sample in a triangle, the corners first."""
    n = 1 << (rank + 1) // 2
    p, q = np.triu_indices(n + 1)
    q = q - p
    wanted = (np.maximum(p, q) < n) & (p + q > 0) & ((p + q) & rank % 2 == 0)
    return np.concatenate([np.eye(3), np.stack([n - p - q, p, q]).compress(wanted, axis=1) / n], axis=1)
