"""Brushes: for the ground, its layers, its plants, its holes and its tiles."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.heightfield.sheet import Sheet, rect_of
from wgterrain.procedural import landforms
from wgterrain.scene import painting, shaping, stance
from wgterrain.scene.material import layer_names
from wgterrain.scene.scene import Scene
from wgterrain.scene.terrain import Terrain, field_of

BRUSHES = ("raise", "lower", "smooth", "flatten", "erode", "noise")
HINTS = {brush: f"Drag to {brush}" for brush in BRUSHES} | {
    "noise": "Drag to roughen",
    "ramp": "Drag from one end of a ramp to the other",
    "stamp": "Click to stamp; with Shift, to dig",
    "paint": "Drag to paint; with Shift, to wipe off",
    "plant": "Drag to plant; with Shift, to clear",
    "hole": "Drag to cut holes; with Shift, to close them",
    "tile": "Drag to set tiles; Shift + click picks one up",
    "prop": "Click to place a prop or to pick one, and drag to move it",
}
TOOLS = tuple(HINTS)
_WIDEST_CELLS = 256
_MOST_DABS = 8  # in one call
_RADII_PER_S = 0.6  # how fast the middle of the brush rises at full strength, as drawn
_BLEND_PER_S = 12.0
_EROSION_PER_S = 6.0

Floats = NDArray[np.float64]
Spot = tuple[float, float]


def _blurred(heights: Floats, reach: int) -> Floats:
    """The mean of the ground in a square round each sample."""
    sums = np.stack([np.nan_to_num(heights), np.isfinite(heights)])
    for _ in range(2):
        running = np.cumsum(np.pad(sums, ((0, 0), (reach + 1, reach), (0, 0))), axis=1)
        sums = (running[:, 2 * reach + 1 :] - running[:, : -2 * reach - 1]).swapaxes(1, 2)
    return np.asarray(sums[0] / np.maximum(sums[1], 1))


class Sculptor:
    """A stroke is any number of `dab`s and then `lift`. Voids stay voids.

    `falloff` is the outer share of the radius over which the brush fades.
    """

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.brush: str | None = None
        self.strength, self.falloff = 0.5, 1.0
        self.layer: str | None = None
        self.kind = self.tile = 0
        self.stamp: NDArray[np.float32] | None = None
        self.stamp_heading = 0.0
        self.start: Spot | None = None  # of the stroke
        self._last: Spot | None = None
        self._dabs = 0
        self.fit()
        self.lift()

    @property
    def terrain(self) -> Terrain:
        return self._scene.terrain

    @property
    def radius_range_m(self) -> tuple[float, float]:
        cell, extent_m = self.terrain.cell_size, field_of(self.terrain).extent_m
        least_m = (0.2 if self.brush == "tile" else 1.5) * max(cell)
        return least_m, max(min(_WIDEST_CELLS * min(cell), max(extent_m)), 3 * max(cell))

    @property
    def painted_layer(self) -> str:
        """The one that was chosen, or else the second, since the first is mostly there already."""
        names = layer_names(self._scene.material) or [""]
        return self.layer if self.layer in names else names[min(1, len(names) - 1)]

    def fit(self) -> None:
        """Gives the brush a size that suits the terrain."""
        self.radius_m = min(max(field_of(self.terrain).extent_m) / 25, 32 * min(self.terrain.cell_size))
        self.resize(1)

    def resize(self, factor: float) -> None:
        self.radius_m = float(np.clip(self.radius_m * factor, *self.radius_range_m))

    def legs_to(self, x: float, y: float) -> int:
        """How many calls of `dab` take the stroke there evenly."""
        return max(math.ceil(3 * math.dist(self._last or (x, y), (x, y)) / self.radius_m / _MOST_DABS), 1)

    def dab(self, x: float, y: float, seconds: float, inverts: bool = False) -> None:
        """Spreads that much brushing along the way from the stroke's last point, as one edit."""
        is_first, self.start = self.start is None, self.start or (x, y)
        last, self._last = self._last or (x, y), (x, y)
        if self.brush == "stamp" and is_first:
            self._stamp(x, y, -1 if inverts else 1)
        if self.brush in ("ramp", "stamp") or seconds <= 0:
            return
        count = math.ceil(3 * math.dist(last, (x, y)) / self.radius_m)
        if count > 3 * _MOST_DABS:  # the pointer has crossed a ridge, and the ground between is hidden
            last, count = (x, y), 1
        spots = np.linspace(last, (x, y), min(max(count, 1), _MOST_DABS) + 1)[1:]
        if self.brush == "tile":
            self._set_tiles(spots, inverts)
        elif self.brush == "hole":
            self._cut(spots, inverts)
        elif (found := self._footprint(spots, self.terrain.shape, self.falloff))[2].any():
            row, col, weight = found
            if self.brush in BRUSHES:
                self._sculpt(row, col, weight * (self.strength * seconds / len(spots)), inverts)
            else:  # a quick sweep lays as much as a slow one
                self._lay(
                    row,
                    col,
                    weight * (self.strength * max(seconds / len(spots), 0.08 * (count > 1))),
                    inverts,
                )

    def lift(self) -> None:
        start, end, self.start, self._last = self.start, self._last, None, None
        self._level_m = math.nan
        self._laid: Sheet | None = None  # how long each sample has been under this stroke
        self._under: Any = None  # and what was there before
        if self.brush == "ramp" and start and end and start != end:
            self.terrain.ramp(start, end, 2 * self.radius_m, falloff=self.falloff)

    def _footprint(
        self, spots: Floats, shape: tuple[int, ...], falloff: float, of_cells: bool = False
    ) -> tuple[int, int, Floats]:
        """The first row and column that it meets on a grid over the terrain, and its summed weights."""
        (width, depth), half = field_of(self.terrain).extent_m, 0.5 * of_cells
        steps = depth / (shape[0] - (not of_cells)), width / (shape[1] - (not of_cells))
        middles = np.column_stack([depth - spots[:, 1], spots[:, 0]]) / steps - half
        radii = self.radius_m / np.array(steps)
        first = np.clip(np.floor(middles.min(0) - radii), 0, shape).astype(int)
        end = np.clip(np.ceil(middles.max(0) + radii) + 1, first, shape).astype(int)
        weight = np.zeros(end - first)
        for middle in middles:
            down, across = ((np.arange(first[i], end[i]) - middle[i]) / radii[i] for i in range(2))
            weight += landforms.footprint(np.sqrt(np.add.outer(down**2, across**2)), falloff)
            if of_cells and weight.size:  # however small the brush, it has the cell under its middle
                weight[tuple(np.clip(np.rint(middle).astype(int), first, end - 1) - first)] = 1
        return int(first[0]), int(first[1]), weight

    def _sculpt(self, row: int, col: int, weight: Floats, inverts: bool) -> None:
        terrain, (rows, cols) = self.terrain, weight.shape
        heights = np.array(terrain.heights[row : row + rows, col : col + cols], np.float64)
        rate = _RADII_PER_S * self.radius_m / terrain.exaggeration * (-1 if inverts else 1)
        (cell_x, cell_y), self._dabs = terrain.cell_size, self._dabs + 1
        if self.brush in ("raise", "lower"):
            change = weight * (rate if self.brush == "raise" else -rate)
        elif self.brush == "noise":
            x, y = (col + np.arange(cols)) * cell_x, (row + np.arange(rows))[:, None] * cell_y
            change = weight * rate * 0.6 * landforms.bumps(x, y, self.radius_m / 3, min(cell_x, cell_y), 0)
        elif self.brush == "erode":
            worn = landforms.erosion(heights.astype(np.float32), math.sqrt(cell_x * cell_y), 0.25, self._dabs)
            change = worn * np.minimum(4 * _EROSION_PER_S * weight, 1)
        else:
            if math.isnan(self._level_m):
                self._level_m = heights.flat[np.argmax(weight * np.isfinite(heights))]
            goal = self._level_m if self.brush == "flatten" else self._smoothed(row, col, rows, cols)
            change = (goal - heights) * -np.expm1(-_BLEND_PER_S * weight)
        if np.nan_to_num(change).any():
            terrain.edit(row, col, heights + change)

    def _smoothed(self, row: int, col: int, rows: int, cols: int) -> Floats:
        reach = max(round(self.radius_m / max(self.terrain.cell_size) / 8), 1)
        top, left = max(row - reach, 0), max(col - reach, 0)
        around = self.terrain.heights[top : row + rows + reach, left : col + cols + reach]
        return _blurred(np.array(around, np.float64), reach)[row - top :, col - left :][:rows, :cols]

    def _lay(self, row: int, col: int, weight: Floats, inverts: bool) -> None:
        """The whole stroke is laid on what it found, since eight bits would lose a frame's faint share."""
        scene, shape, kinds = self._scene, self.terrain.shape, list(self._scene.vegetation)
        laid = self._laid or Sheet.blank(shape, np.float32)
        exposure = laid.read(rect_of(row, col, weight)) + weight.astype(np.float32)
        self._laid, opacity = laid.written(row, col, exposure), -np.expm1(-_BLEND_PER_S * exposure)
        if self.brush == "paint":
            self._under = painting.paint_of(scene.material, shape) if self._under is None else self._under
            layer = None if inverts else self.painted_layer
            scene.material = painting.painted(scene.material, shape, layer, row, col, opacity, self._under)
            return
        if not kinds:
            raise InputError("there is nothing to plant yet; add a kind of plant under Tools in the panel")
        index = min(self.kind, len(kinds) - 1)
        self._under = self._under or painting.density_of(kinds[index], shape)
        kinds[index] = painting.planted(
            kinds[index], shape, row, col, opacity, float(not inverts), self._under
        )
        scene.vegetation = kinds

    def _cut(self, spots: Floats, closes: bool) -> None:
        """A prop that loses its ground stays where it is."""
        scene, field = self._scene, field_of(self.terrain)
        row, col, weight = self._footprint(spots, field.cells[::-1], 0, of_cells=True)
        poses = stance.poses_of(scene.props)
        feet = stance.feet_of(field, poses)
        self.terrain.cut(row, col, weight > 0, close=closes)
        if (is_lost := np.isnan(stance.feet_of(field, poses)[:, 2]) & np.isfinite(feet[:, 2])).any():
            scene.props = [
                replace(prop, position=tuple(foot)) if lost else prop
                for prop, foot, lost in zip(scene.props, feet, is_lost, strict=True)
            ]

    def _set_tiles(self, spots: Floats, picks: bool) -> None:
        material = painting.with_own_tiles(self._scene.material)
        sheet: Any = material.map
        row, col, weight = self._footprint(spots[-1:] if picks else spots, sheet.shape, 1, of_cells=True)
        numbers = sheet.read(rect_of(row, col, weight))
        if picks and weight.size:
            self.tile = int(numbers.flat[weight.argmax()])
        elif (numbers[weight > 0] != self.tile).any():
            self._scene.material = painting.tiled(
                material, row, col, np.where(weight > 0, self.tile, numbers)
            )

    def _stamp(self, x: float, y: float, sign: int) -> None:
        if self.stamp is None:
            raise InputError(
                "there is no stamp yet; drop a grey image on the window, or choose one in the panel"
            )
        height_m = sign * self.strength * self.radius_m / self.terrain.exaggeration
        shaping.stamp(
            field_of(self.terrain), self.stamp, x, y, 2 * self.radius_m, height_m, self.stamp_heading
        )
