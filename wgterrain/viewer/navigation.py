"""Moves a camera over a terrain, and keeps it above the ground."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from wgterrain.scene.camera import Camera
from wgterrain.scene.terrain import Terrain, field_of

Point = NDArray[np.float64]

MODES = ("orbit", "fly", "walk")
EYE_HEIGHT_M = 1.7
SHIFT_FACTOR = 4.0
HEIGHTS_PER_S = 1.0  # the speed, in heights above the ground
_SLOWEST_CLEARANCES = 4.0  # nearer the ground than this, the speed falls no further
_PACE_S = 1 / 30  # the speed is set on this clock and not once a frame, so every frame rate takes one path
_LOOK_AHEAD_M = 20.0  # a walk starts level or, facing uphill, looking at the ground this far on
_AFLOAT_M = 0.5
_ZOOM_A_NOTCH = 0.2
_ZOOM_EASE_S = 0.06
_STEEPEST = math.radians(89.5)
_RANGE_SIZES = 20.0  # how far the camera may stray, in sizes of the terrain


def _axes(heading: float, pitch: float) -> Point:
    """Rows: right, forward and up."""
    east, north, level, rise = math.sin(heading), math.cos(heading), math.cos(pitch), math.sin(pitch)
    return np.array(
        [(north, -east, 0), (east * level, north * level, rise), (-east * rise, -north * rise, level)]
    )


def _across(offset: Point, direction: Point) -> Point:
    return np.asarray(offset - direction * (offset @ direction))


class Navigator:
    """`camera` is the one that was given, roll included, until it is first moved."""

    def __init__(self, terrain: Terrain, camera: Camera) -> None:
        self.terrain, self.mode = terrain, "orbit"
        self._stature_m = EYE_HEIGHT_M
        self._held: Camera | None = None
        self.water_level: float | None = None
        self.jump(camera)

    def jump(self, camera: Camera) -> None:
        right, _, forward = camera.to_opencv((1, 1))[1]
        is_level = math.hypot(*forward[:2]) > 1e-6
        self._heading = math.atan2(*forward[:2]) if is_level else math.atan2(-right[1], right[0])
        self._pitch = float(np.clip(math.asin(np.clip(forward[2], -1, 1)), -_STEEPEST, _STEEPEST))
        self._eye, self._reach_m = np.array(camera.eye), math.dist(camera.eye, camera.target)
        self._speed, self._pace_left_s, self._width_m = 0.0, 0.0, camera.width
        self._zoom_left, self._zoom_to = 0.0, self._eye
        self.camera = camera
        self.settle()

    def hold(self, camera: Camera) -> None:
        """Exactly that camera, wherever it is, until the user moves it."""
        self.mode = "fly" if self.mode == "walk" else self.mode
        self.jump(camera)
        self.camera, self._eye, self._held = camera, np.array(camera.eye), camera

    def step_to(self, spot: Point) -> None:
        self._eye = np.array([*spot, self._floor(spot)])

    @property
    def is_held(self) -> bool:
        return self.camera is self._held

    @property
    def is_gliding(self) -> bool:
        return self._zoom_left != 0

    @property
    def clearance_m(self) -> float:
        """The eye is always this far above the ground, or more."""
        return min(max(min(self.terrain.cell_size) / 4, 0.1), 1.0)

    @property
    def height_m(self) -> float:
        """Of the eye above the ground."""
        return float(self._eye[2]) - self._floor(self._eye)

    def set_mode(self, mode: str) -> None:
        """A walk from outside the terrain starts at its nearest edge."""
        if mode == "walk" and self.mode != "walk":
            self.mode, self._stature_m, self._zoom_left = mode, EYE_HEIGHT_M, 0.0
            self._eye, self._width_m = self._allowed(self._eye), None
            ahead = self._eye + _LOOK_AHEAD_M * _axes(self._heading, 0)[1]
            self._pitch = math.atan2(max(self._floor(ahead) - self._eye[2], 0), _LOOK_AHEAD_M)
            self._aim()
        self.mode = mode

    def settle(self) -> None:
        """Follows ground that has changed."""
        is_free = not self._width_m and not self.is_held
        if is_free and not np.array_equal(self._allowed(self._eye), self._eye):
            self._place(self._eye)

    def lift(self, metres: float) -> None:
        self._place(self._eye + np.array([0, 0, metres]))

    def turn(self, right: float, up: float, pivot: Point | None = None) -> None:
        """By radians: on the spot, or round a `pivot`, which keeps its place in the picture."""
        before = _axes(self._heading, self._pitch)
        self._heading += right
        for pitch in min(max(self._pitch + up, -_STEEPEST), _STEEPEST), self._pitch:
            eye = self._eye
            if pivot is not None:
                eye = pivot + (before @ (eye - pivot)) @ _axes(self._heading, pitch)
            if pivot is None or eye[2] >= self._floor(eye) + self.clearance_m:
                break  # else the tilt is what meets the ground, so leave it out
        self._pitch = pitch
        self._place(eye)

    def pan(self, grabbed: Point, ray: Point, origin: Point | None = None) -> None:
        """Moves the eye so that `grabbed` lies along `ray`: level, unless the point is near the horizon."""
        if self._width_m and origin is not None:
            self._place(self._eye + _across(grabbed - origin, ray))
            return
        offset = grabbed - self._eye
        distance = float(np.linalg.norm(offset))
        if max(offset[2] / distance, ray[2]) < -0.1:
            self._place(grabbed - ray * (offset[2] / ray[2]))
        else:
            self._place(grabbed - ray * distance)

    def zoom(self, notches: float, towards: Point) -> None:
        """Starts a glide along the line to a point, which `advance` carries out."""
        self._zoom_left += notches * _ZOOM_A_NOTCH
        self._zoom_to = towards

    def advance(self, seconds: float, way: tuple[int, int, int] = (0, 0, 0), fast: bool = False) -> None:
        """`way` is right, forward and up."""
        if self._zoom_left:
            self._glide(seconds)
        if not any(way):
            self._pace_left_s = 0.0
            return
        axes = _axes(self._heading, self._pitch if self.mode == "fly" else 0.0)
        direction = way[0] * axes[0] + way[1] * axes[1] + (0, 0, way[2])
        direction *= (SHIFT_FACTOR if fast else 1) / math.hypot(*way)
        while seconds > 1e-9:
            if self._pace_left_s <= 1e-9:
                self._speed = HEIGHTS_PER_S * max(self.height_m, _SLOWEST_CLEARANCES * self.clearance_m)
                self._speed, self._pace_left_s = 0.5 * (self._width_m or 0) or self._speed, _PACE_S
            part = min(seconds, self._pace_left_s)
            seconds, self._pace_left_s = seconds - part, self._pace_left_s - part
            step = direction * (self._speed * part)
            if self.mode == "walk":
                self._stature_m = min(max(self._stature_m + step[2], self.clearance_m), self._range_m)
                step[2] = 0
            self._eye = self._allowed(self._eye + step)
        self._aim()

    def _glide(self, seconds: float) -> None:
        left = self._zoom_left * math.exp(-seconds / _ZOOM_EASE_S)
        left = left if abs(left) > 0.004 else 0.0
        share, self._zoom_left = math.exp(min(left - self._zoom_left, 20)), left
        offset = self._eye - self._zoom_to
        if self._width_m:
            width_m = min(max(self._width_m * share, 3 * self.clearance_m), max(self._range_m, self._width_m))
            aside = _across(offset, _axes(self._heading, self._pitch)[1]) * (width_m / self._width_m - 1)
            self._width_m = width_m
            self._place(self._eye + aside)
            return
        distance = max(float(np.linalg.norm(offset)), 1e-9)
        share = min(max(share, min(3 * self.clearance_m / distance, 1)), max(self._range_m / distance, 1))
        self._reach_m = max(self._reach_m * share, self.clearance_m)
        self._place(self._zoom_to + offset * share)

    @property
    def _range_m(self) -> float:
        tallest = max(map(abs, field_of(self.terrain).store.range)) * self.terrain.exaggeration
        return min(_RANGE_SIZES * max(*field_of(self.terrain).extent_m, tallest, 10), 2e8)

    def _ground(self, point: Point) -> tuple[float, float]:
        """The height of the terrain's nearest point, NaN in a void, and how far aside that point is."""
        width, depth = field_of(self.terrain).extent_m
        x, y = min(max(point[0], 0), width), min(max(point[1], 0), depth)
        return float(self.terrain.height_at(x, y)), math.hypot(point[0] - x, point[1] - y)

    def _floor(self, point: Point) -> float:
        """Beyond the edge it slopes away, so a camera that comes in from below is raised with no jump."""
        z, aside_m = self._ground(point)
        if math.isnan(z):
            z = field_of(self.terrain).drawn_range[0]
        return z - aside_m

    def _allowed(self, eye: Point) -> Point:
        if self.mode == "walk":
            eye = np.array([*np.clip(eye[:2], 0, field_of(self.terrain).extent_m), eye[2]])
            z, _ = self._ground(eye)
            if self.water_level is not None and not math.isnan(z):  # a walker wades, and then swims
                level_z = field_of(self.terrain).drawn_z(eye[0], eye[1], self.water_level)
                z = max(z, level_z + _AFLOAT_M - min(self._stature_m, EYE_HEIGHT_M))
            return eye if math.isnan(z) else np.array([*eye[:2], z + self._stature_m])
        if self._width_m:
            return eye
        limit = np.maximum(self._range_m, np.abs(self._eye))
        eye = np.clip(eye, -limit, limit)
        eye[2] = max(eye[2], self._floor(eye) + self.clearance_m)
        return eye

    def _place(self, eye: Point) -> None:
        self._eye = self._allowed(eye)
        self._aim()

    def _aim(self) -> None:
        target = self._eye + _axes(self._heading, self._pitch)[1] * min(self._reach_m, self._range_m)
        self.camera = replace(
            self.camera, eye=tuple(self._eye), target=tuple(target), up=(0, 0, 1), width=self._width_m
        )
