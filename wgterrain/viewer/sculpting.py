"""Brushes, and the strokes that they leave to undo and redo."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from wgterrain.scene.terrain import Terrain, field_of

BRUSHES = ("raise", "lower", "smooth", "flatten")
UNDO_BYTES = 512 << 20  # the oldest strokes are forgotten past this
_WIDEST_CELLS = 256
_TILE = 32
_MOST_DABS = 8  # in one frame
_RADII_PER_S = 0.6  # how fast the middle of the brush rises at full strength, as drawn
_BLEND_PER_S = 12.0

Block = NDArray[np.float32]
Stroke = dict[tuple[int, int], Block]  # the heights to swap in, by each tile's first row and column


def _blurred(heights: NDArray[np.float64], reach: int) -> NDArray[np.float64]:
    """The mean of the ground in a square round each sample."""
    sums = np.stack([np.nan_to_num(heights), np.isfinite(heights)])
    for _ in range(2):
        running = np.cumsum(np.pad(sums, ((0, 0), (reach + 1, reach), (0, 0))), axis=1)
        sums = (running[:, 2 * reach + 1 :] - running[:, : -2 * reach - 1]).swapaxes(1, 2)
    return np.asarray(sums[0] / np.maximum(sums[1], 1))


class Sculptor:
    """A stroke is any number of `dab`s and then `lift`. Voids stay voids."""

    def __init__(self, terrain: Terrain) -> None:
        self.terrain = terrain
        self.brush: str | None = None
        self.strength = 0.5
        self.radius_range_m = (
            1.5 * max(terrain.cell_size),
            max(
                min(_WIDEST_CELLS * min(terrain.cell_size), max(field_of(terrain).extent_m)),
                3 * max(terrain.cell_size),
            ),
        )
        self.radius_m = min(max(field_of(terrain).extent_m) / 25, 32 * min(terrain.cell_size))
        self.resize(1)
        self._done: list[Stroke] = []
        self._undone: list[Stroke] = []
        self._stroke: Stroke = {}
        self._last: tuple[float, float] | None = None
        self._level_m = math.nan
        self._saved_at: int | None = 0  # how many of the strokes; None if no undo or redo leads there

    @property
    def is_unsaved(self) -> bool:
        return bool(self._stroke) or self._saved_at != len(self._done)

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def mark_saved(self) -> None:
        self.lift()
        self._saved_at = len(self._done)

    def resize(self, factor: float) -> None:
        self.radius_m = float(np.clip(self.radius_m * factor, *self.radius_range_m))

    def dab(self, x: float, y: float, seconds: float) -> None:
        """Spreads that much brushing along the way from the stroke's last point."""
        start, self._last = self._last or (x, y), (x, y)
        count = math.ceil(3 * math.dist(start, (x, y)) / self.radius_m)
        if count > 3 * _MOST_DABS:  # the pointer has crossed a ridge, and the ground between is hidden
            start, count = (x, y), 1
        count = min(max(count, 1), _MOST_DABS)
        for at in np.linspace(start, (x, y), count + 1)[1:]:
            self._apply(at[0], at[1], seconds / count)

    def lift(self) -> None:
        if self._stroke:
            if self._saved_at is not None and self._saved_at > len(self._done):
                self._saved_at = None
            self._done.append(self._stroke)
            self._undone.clear()
            while len(self._done) > 1 and 4 * _TILE**2 * sum(map(len, self._done)) > UNDO_BYTES:
                del self._done[0]
                self._saved_at = self._saved_at - 1 if self._saved_at else None
        self._stroke, self._last, self._level_m = {}, None, math.nan

    def undo(self) -> None:
        self.lift()
        if self._done:
            self._undone.append(self._swap(self._done.pop()))

    def redo(self) -> None:
        self.lift()
        if self._undone:
            self._done.append(self._swap(self._undone.pop()))

    def _swap(self, stroke: Stroke) -> Stroke:
        replaced = {corner: self._tile(*corner) for corner in stroke}
        for corner, block in stroke.items():
            self.terrain.edit(*corner, block)
        return replaced

    def _tile(self, row: int, col: int) -> Block:
        return np.array(self.terrain.heights[row : row + _TILE, col : col + _TILE])

    def _apply(self, x: float, y: float, seconds: float) -> None:
        terrain, (cell_x, cell_y) = self.terrain, self.terrain.cell_size
        middle = terrain.shape[0] - 1 - y / cell_y, x / cell_x
        radii = self.radius_m / cell_y, self.radius_m / cell_x
        rows, cols = (
            range(max(math.ceil(at - radius), 0), min(math.floor(at + radius) + 1, side))
            for at, radius, side in zip(middle, radii, terrain.shape, strict=True)
        )
        if not (rows and cols and seconds > 0):
            return
        down, across = (np.array(rows) - middle[0]) / radii[0], (np.array(cols) - middle[1]) / radii[1]
        weight = np.maximum(1 - np.add.outer(down**2, across**2), 0) ** 2 * (self.strength * seconds)
        heights = np.array(terrain.heights[rows.start : rows.stop, cols.start : cols.stop], np.float64)
        if self.brush in ("raise", "lower"):
            rate = _RADII_PER_S * self.radius_m / terrain.exaggeration
            change = weight * (rate if self.brush == "raise" else -rate)
        else:
            if math.isnan(self._level_m):
                self._level_m = heights.flat[np.argmax(weight * np.isfinite(heights))]
            goal = self._level_m if self.brush == "flatten" else self._smoothed(rows, cols, min(radii))
            change = (goal - heights) * -np.expm1(-_BLEND_PER_S * weight)
        if not np.nan_to_num(change).any():
            return
        for corner in itertools.product(_tile_starts(rows), _tile_starts(cols)):
            if corner not in self._stroke:
                self._stroke[corner] = self._tile(*corner)
        terrain.edit(rows.start, cols.start, heights + change)

    def _smoothed(self, rows: range, cols: range, radius_cells: float) -> NDArray[np.float64]:
        reach = max(round(radius_cells / 8), 1)
        top, left = max(rows.start - reach, 0), max(cols.start - reach, 0)
        around = np.array(self.terrain.heights[top : rows.stop + reach, left : cols.stop + reach], np.float64)
        return _blurred(around, reach)[rows.start - top :, cols.start - left :][: len(rows), : len(cols)]


def _tile_starts(samples: range) -> range:
    return range(samples.start - samples.start % _TILE, samples.stop, _TILE)
