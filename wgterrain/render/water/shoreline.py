"""The part of a picture that can hold water, so that the rest of it costs nothing."""

from itertools import product

import numpy as np

from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.memory_store import MemoryStore
from wgterrain.render.view import View

Bounds = tuple[float, float, float, float]  # pixels, perhaps off the picture: left, top, right and bottom


class Shoreline:
    """Keeps the lowest height of each row and column. Heights on disk are taken to be low everywhere."""

    def __init__(self, field: HeightField) -> None:
        self._field = field
        self._lows = [np.full(count, -np.inf) for count in field.shape[::-1]]  # from the west and the south
        self._revision: int | None = None
        self._box_for: object = None
        self._box = np.zeros((0, 3))

    def bounds(self, view: View, level_m: float) -> Bounds | None:
        """None if all the water is behind the camera, or there is none."""
        if (state := (level_m, self._field.state)) != self._box_for:
            self._follow_edits()
            self._box, self._box_for = self._box_at(level_m), state
        return view.bounds_px(self._box)

    def _follow_edits(self) -> None:
        field = self._field
        if isinstance(field.store, MemoryStore):
            south_first = field.store.north_first[::-1]
            changed = [(0, 0, None, None)] if self._revision is None else field.changes_since(self._revision)
            for x0, y0, x1, y1 in changed:
                self._lows[0][x0:x1] = np.fmin.reduce(south_first[:, x0:x1], axis=0)
                self._lows[1][y0:y1] = np.fmin.reduce(south_first[y0:y1], axis=1)
        self._revision = field.revision

    def _box_at(self, level_m: float) -> np.ndarray:
        """The corners of a box round the drawn surface."""
        field = self._field
        wet = [np.flatnonzero(lows <= np.float32(np.clip(level_m, -1e15, 1e15))) for lows in self._lows]
        if level_m < np.nextafter(np.float32(field.store.range[0]), -np.inf) or not len(wet[0]):
            return np.zeros((0, 3))
        spans = np.array([(at[0] - 1, at[-1] + 1) for at in wet]) * np.array(field.cell_size)[:, None]
        z = level_m * field.exaggeration
        return np.array(list(product(*spans, {z, z - float(field.drop_range_m(*spans.T)[1])})))
