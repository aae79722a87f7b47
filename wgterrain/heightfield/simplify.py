"""The coarsest crack-free bintree mesh that stays within a vertical error of the ground.

Triangles are split from the top down until each one fits. Splits then spread to the neighbours that would
otherwise crack, and the halves that this makes are judged in their turn, since half of a triangle that fits
need not fit. Heights are read a tile at a time, so memory follows the size of the mesh and not the terrain's.
"""

from collections import defaultdict
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from wgterrain import limits
from wgterrain.errors import InputError
from wgterrain.heightfield import simplify_tree as tree
from wgterrain.heightfield.detail.mesh import SteppedFitter
from wgterrain.heightfield.field import Floats, HeightField, Mask
from wgterrain.heightfield.simplify_fit import Fitter, lattice
from wgterrain.heightfield.simplify_tree import EMPTY, Packed

TILE_LEVEL = 10
# Triangles or diamonds, in several arrays for each rank.
ByRank = defaultdict[int, list[Packed]]


def simplify(field: HeightField, max_error: float) -> tuple[Floats, NDArray[np.int64]]:
    """Vertices in drawn metres, all of them on the ground, and faces that are wound upwards."""
    if not isinstance(max_error, Real) or not max_error >= 0:
        raise InputError(f"max_error is {max_error!r}; give the vertical error allowed, in metres, 0 or more")
    mesh = _Refinement(field, float(max_error))
    while mesh.pending:
        mesh.fit()
        mesh.mend_cracks()
    return mesh.indexed()


class _Refinement:
    def __init__(self, field: HeightField, max_error: float) -> None:
        self._field, self._max_error, self._has_detail = field.finest, max_error, bool(field.detail)
        self._level = (max(self._field.cells) - 1).bit_length()
        tile_level = min(TILE_LEVEL, (max(field.cells) - 1).bit_length())
        self._fitter = (SteppedFitter if field.detail else Fitter)(field, max_error, tile_level)
        self.pending: ByRank = defaultdict(list, {2 * self._level: [tree.roots(self._level)]})
        self._fitting: ByRank = defaultdict(list)
        self._fitting_count = 0
        self._fresh: ByRank = defaultdict(list)  # diamonds split since the cracks were last mended
        self._split: defaultdict[int, Packed] = defaultdict(lambda: EMPTY)  # all the earlier ones, sorted

    def fit(self) -> None:
        """Splits the pending triangles until every part fits the ground or is over none."""
        largest = 2 * self._fitter.level
        for rank in range(2 * self._level, largest, -1):
            triangles = _joined(self.pending.pop(rank, []))
            verdicts = np.array([self._judge_large(triangle, rank) for triangle in triangles[:, None]], bool)
            self.pending[rank - 1].append(self._settle(triangles, rank, *verdicts.reshape(-1, 2).T))
        tiles: defaultdict[int, dict[int, Packed]] = defaultdict(dict)
        while self.pending:
            rank, parts = self.pending.popitem()
            triangles = _joined(parts)
            owners = tree.blocks(triangles, rank, self._fitter.level)
            order = np.argsort(owners, kind="stable")
            names, starts = np.unique(owners[order], return_index=True)
            for tile, group in zip(names.tolist(), np.split(triangles[order], starts)[1:], strict=True):
                tiles[tile][rank] = group
        for tile, groups in sorted(tiles.items()):
            self._fitter.load(tile)
            triangles = EMPTY
            for rank in range(largest, -1, -1):
                triangles = np.concatenate([triangles, groups.get(rank, EMPTY)])
                if len(triangles):
                    triangles = self._settle(triangles, rank, *self._fitter.judge(triangles, rank))

    def mend_cracks(self) -> None:
        """Splits every diamond that a split one depends on, and makes the new halves pending."""
        fresh: dict[int, Packed] = {}
        needed = EMPTY
        for rank in range(1, 2 * self._level + 1):
            diamonds = _distinct(_joined([needed, *self._fresh.pop(rank, [])]))
            fresh[rank] = diamonds[~_among(diamonds, self._split[rank])]
            self._split[rank] = np.sort(np.concatenate([self._split[rank], fresh[rank]]), kind="stable")
            needed = tree.parents(fresh[rank], rank, self._level)
        halves = EMPTY
        for rank in range(2 * self._level, 0, -1):
            fitting = _joined(self._fitting[rank])
            broken = _among(tree.centres(fitting, rank), fresh[rank])
            self._fitting[rank] = [fitting[~broken]]
            self._fitting_count -= int(broken.sum())
            again = _among(tree.centres(halves, rank), self._split[rank])
            if not again.all():
                self.pending[rank].append(halves[~again])
            halves = tree.children(np.concatenate([fitting[broken], halves[again]]), rank)
        self._keep(halves, 0)

    def indexed(self) -> tuple[Floats, NDArray[np.int64]]:
        """The vertices and faces of the triangles that fit."""
        if not self._fitting_count:
            raise InputError("the terrain has no ground to make a mesh of: all of it is voids or holes")
        outer = tree.corners(tree.roots(self._level), 2 * self._level).ravel()
        points = _distinct(_joined([outer, *self._split.values()]))
        faces = np.empty((self._fitting_count, 3), np.int64)
        done = 0
        for rank in sorted(self._fitting, reverse=True):
            triangles = np.sort(_joined(self._fitting.pop(rank)))
            faces[done : done + len(triangles)] = np.searchsorted(points, tree.corners(triangles, rank).T).T
            done += len(triangles)
        used = np.zeros(len(points), bool)
        used[faces] = True
        if not used.all():
            points, faces = points[used], (np.cumsum(used) - 1)[faces]
        x, y = tree.unpack(points)
        cell_x, cell_y = self._field.cell_size
        return np.stack([x * cell_x, y * cell_y, self._field.gather(x, y)], axis=1), faces

    def _settle(self, triangles: Packed, rank: int, fits: Mask, bare: Mask) -> Packed:
        """Keeps the triangles that fit, and returns the halves of those that must be split."""
        self._keep(triangles[fits], rank)
        if rank == 0:
            return EMPTY
        failed = triangles[~(fits | bare)]
        self._fresh[rank].append(tree.centres(failed, rank))
        return tree.children(failed, rank)

    def _keep(self, triangles: Packed, rank: int) -> None:
        self._fitting[rank].append(triangles)
        self._fitting_count += len(triangles)
        if self._fitting_count > limits.MAX_MESH_TRIANGLES:
            raise InputError(
                f"a mesh within {self._max_error:g} m of this ground needs more than "
                f"{limits.MAX_MESH_TRIANGLES:,} triangles; give a larger max_error (--max-error)"
            )

    def _judge_large(self, triangle: Packed, rank: int) -> tuple[bool, bool]:
        """`Fitter.judge` for one triangle that spans several tiles."""
        if self._has_detail:
            return False, False
        weights = lattice(min(rank, 8 + rank % 2))
        x, y = ((axis @ weights)[0].astype(np.intp) for axis in tree.unpack(tree.corners(triangle, rank)))
        on_grid = (x <= self._field.cells[0]) & (y <= self._field.cells[1])
        z = np.full(len(x), np.nan)
        z[on_grid] = self._field.gather(x[on_grid], y[on_grid])
        if (np.abs(z - z[:3] @ weights) > self._max_error).any():
            return False, False

        pieces, heights = triangle, z[None, :3]
        while rank > 2 * self._fitter.level:
            apex, first, second = heights.T
            middle = (first + second) / 2
            heights = np.stack([middle, apex, first, middle, second, apex], axis=1).reshape(-1, 3)
            pieces, rank = tree.children(pieces, rank), rank - 1
        fits, bare = not np.isnan(z).any(), True
        for n, tile in enumerate(tree.blocks(pieces, rank, self._fitter.level).tolist()):
            self._fitter.load(tile)
            piece_fits, piece_bare = self._fitter.judge(pieces[n : n + 1], rank, heights[n : n + 1])
            fits, bare = fits and bool(piece_fits[0]), bare and bool(piece_bare[0])
            if not (fits or bare):
                break
        return fits, bare


def _joined(parts: list[Packed]) -> Packed:
    return np.concatenate([EMPTY, *parts])


def _distinct(points: Packed) -> Packed:
    """`np.unique` by a plain sort, which is several times faster than its hash table."""
    points = np.sort(points)
    return points.compress(np.diff(points, prepend=-1))


def _among(points: Packed, ordered: Packed) -> Mask:
    if not len(ordered):
        return np.zeros(len(points), bool)
    return np.asarray(ordered.take(np.searchsorted(ordered, points), mode="clip") == points)
