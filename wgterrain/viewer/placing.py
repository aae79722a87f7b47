"""Places, picks, moves, turns, scales and deletes props."""

import itertools
import math
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from wgterrain.scene import stance
from wgterrain.scene.cutouts import Prop, shape_key
from wgterrain.scene.scene import Scene
from wgterrain.scene.terrain import field_of
from wgterrain.viewer.navigation import Point


class Placer:
    """A new prop is a copy of `pattern`, which follows the last one that was chosen."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.pattern = Prop("builtin:rock", (0, 0))
        self._index: int | None = None
        self._grip: Point | None = None  # from the ground under the pointer to the prop that is dragged
        self._boxes: dict[Hashable, tuple[Point, Prop]] = {}

    @property
    def chosen(self) -> Prop | None:
        props = self._scene.props
        return props[self._index] if self._index is not None and self._index < len(props) else None

    def use(self, mesh: Any) -> None:
        """For the props that are placed from now on."""
        self._box(pattern := Prop(mesh, (0, 0)))
        self.pattern, self._index = pattern, None

    def grab(self, origin: Point, direction: Point, ground: Point | None, places: bool = False) -> None:
        """Picks the prop that a ray meets before the `ground`, and else places one there."""
        self._index = None if places else self._hit(origin, direction, ground)
        if self._index is None and ground is not None:
            self.place(ground)
        if prop := self.chosen:
            self.pattern = prop
            self._grip = None if ground is None else np.subtract(prop.position, ground[: len(prop.position)])

    def place(self, ground: Point) -> None:
        self._scene.props = (*self._scene.props, replace(self.pattern, position=tuple(ground[:2])))
        self._index = len(self._scene.props) - 1

    def drag(self, ground: Point) -> None:
        if self._grip is not None and (prop := self.chosen):
            place = ground[: len(self._grip)] + self._grip
            is_on_ground = len(place) == 3 or np.isfinite(self._scene.terrain.height_at(*place))
            if is_on_ground and math.dist(place, prop.position) > 1e-6:
                self.change(position=tuple(place))

    def let_go(self) -> None:
        self._grip = None

    def change(self, **values: Any) -> None:
        """Of the chosen prop, and of those to come."""
        self.pattern = replace(self.chosen or self.pattern, **values)
        if self.chosen and (index := self._index) is not None:
            props = self._scene.props
            self._scene.props = (*props[:index], self.pattern, *props[index + 1 :])

    def turn(self, degrees: float) -> None:
        self.change(heading=((self.chosen or self.pattern).heading + degrees) % 360)

    def resize(self, factor: float) -> None:
        self.change(scale=float(f"{(self.chosen or self.pattern).scale * factor:.4g}"))

    def delete(self) -> None:
        if self.chosen and (index := self._index) is not None:
            self._scene.props = (*self._scene.props[:index], *self._scene.props[index + 1 :])
        self._index = None

    def corners(self, prop: Prop) -> Point:
        """Of its box. Two whose numbers differ in one bit share an edge."""
        field, poses = field_of(self._scene.terrain), stance.poses_of([prop])
        corners = np.array(list(itertools.product(*self._box(prop).T))) * prop.scale
        return stance.feet_of(field, poses) + stance.rotated(stance.rotations_of(field, poses), corners)

    def _box(self, prop: Prop) -> Point:
        from wgterrain.render.vegetation.shapes import load_shape

        if (key := shape_key(prop)) not in self._boxes:
            points = load_shape(prop).points
            self._boxes[key] = (
                np.array([points.min(0), points.max(0)], float),
                prop,
            )  # which keeps the key valid
        return self._boxes[key][0]

    def _hit(self, origin: Point, direction: Point, ground: Point | None) -> int | None:
        props, field = self._scene.props, field_of(self._scene.terrain)
        if not props:
            return None
        poses, boxes = stance.poses_of(props), np.array([self._box(prop) for prop in props])
        back = stance.rotations_of(field, poses) * (-1, -1, -1, 1)
        start, way = (
            stance.rotated(back, it) / poses[:, 7:]
            for it in (origin - stance.feet_of(field, poses), direction)
        )
        # A prop that is a few pixels wide can be picked from beside it.
        slack = 0.004 * np.linalg.norm(start, axis=1)[:, None, None] * [[-1], [1]]
        times = (boxes + slack - start[:, None]) / np.where(way == 0, 1e-30, way)[:, None]
        enters, leaves = times.min(1).max(1), times.max(1).min(1)
        reach = math.inf if ground is None else math.dist(origin, ground) / np.linalg.norm(direction)
        is_hit = (enters <= leaves) & (enters > 0) & (enters <= reach)
        return int(np.where(is_hit, enters, np.inf).argmin()) if is_hit.any() else None
