"""The part of a picture that can hold water, so that the rest of it costs nothing."""

from itertools import product

import numpy as np

from wgterrain.engine.layout import extent_m
from wgterrain.gpu.shot import Shot
from wgterrain.scene.terrain import Terrain, field_of

Bounds = tuple[
    float, float, float, float
]  # in pixels: left, top, right, bottom; they may lie off the picture

_NEAREST_M = 1e-6


class Shoreline:
    """Keeps the lowest height of each row and column. Heights on disk are taken to be low everywhere."""

    def __init__(self, terrain: Terrain) -> None:
        self._terrain = terrain
        self._lows = [np.full(count, -np.inf) for count in terrain.shape[::-1]]  # from the west and the south
        self._edits_seen: int | None = None
        self._box_for: object = None
        self._box = np.zeros((0, 3))

    def bounds(self, shot: Shot, level_m: float) -> Bounds | None:
        """None if all the water is behind the camera, or there is none."""
        terrain = self._terrain
        if (state := (level_m, terrain.exaggeration, field_of(terrain).revision)) != self._box_for:
            self._follow_edits()
            self._box, self._box_for = self._box_at(level_m), state
        seen = (self._box - shot.eye) @ shot.axes.T
        is_ahead = seen[:, 2] > _NEAREST_M
        if not is_ahead.any():
            return None
        if not is_ahead.all():  # cut the box where it passes the eye
            ahead, behind = seen[is_ahead, None], seen[~is_ahead]
            share = (ahead[..., 2:] - _NEAREST_M) / (ahead[..., 2:] - behind[:, 2:])
            seen = np.concatenate([ahead[:, 0], (ahead + (behind - ahead) * share).reshape(-1, 3)])
        pixels = seen[:, :2] / np.maximum(seen[:, 2:], _NEAREST_M) * shot.focal_px + shot.centre_px
        (left, top), (right, bottom) = pixels.min(axis=0).tolist(), pixels.max(axis=0).tolist()
        return left, top, right, bottom

    def _follow_edits(self) -> None:
        heights, edits = self._terrain.heights, field_of(self._terrain).changes_since(0)
        if isinstance(heights, np.ndarray):
            south_first = heights[::-1]
            changed = [(0, 0, None, None)] if self._edits_seen is None else edits[self._edits_seen :]
            for x0, y0, x1, y1 in changed:
                self._lows[0][x0:x1] = np.fmin.reduce(south_first[:, x0:x1], axis=0)
                self._lows[1][y0:y1] = np.fmin.reduce(south_first[y0:y1], axis=1)
        self._edits_seen = len(edits)

    def _box_at(self, level_m: float) -> np.ndarray:
        """The corners of a box round the drawn surface."""
        terrain = self._terrain
        wet = [np.flatnonzero(lows < level_m) for lows in self._lows]
        if level_m <= field_of(terrain).store.range[0] or not len(wet[0]):
            return np.zeros((0, 3))
        spans = [
            ((at[0] - 1) * cell, (at[-1] + 1) * cell) for at, cell in zip(wet, terrain.cell_size, strict=True)
        ]
        reach_m = abs(np.array(spans) - np.array(extent_m(terrain))[:, None] / 2).max(axis=1)
        z = level_m * terrain.exaggeration
        return np.array(list(product(*spans, {z, z - field_of(terrain).drop_per_m2 * (reach_m @ reach_m)})))
