"""Paths for a camera that stay above the ground: a spline through timed poses, and an orbit."""

import logging
from itertools import pairwise
from pathlib import Path

import numpy as np

from wgterrain.batch.cameras import name_rows
from wgterrain.batch.takes import Floats, Takes
from wgterrain.errors import InputError
from wgterrain.formats.cameras.poses import Pose
from wgterrain.limits import MAX_FRAMES
from wgterrain.scene.camera import Camera
from wgterrain.scene.scene import Scene
from wgterrain.scene.terrain import field_of

log = logging.getLogger(__name__)

CLEARANCE_CELLS = 3
_CHECKS_A_FRAME = 4  # so that the eye does not pass through a ridge between two frames


def fly(path: Path, poses: list[Pose], scene: Scene, fps: float) -> Takes:
    """A frame at the first pose, one at the last, and `fps` a second between."""
    keys = _key_times(path, poses)
    count = _frame_count(f"{path}: the time column", keys[-1] - keys[0], fps, extra=1)
    if poses[0].time is None:
        log.warning("%s: has no times, so the poses are a second apart; add a time column to set them", path)
    times = np.linspace(keys[0], keys[-1], (count - 1) * _CHECKS_A_FRAME + 1)
    key_eyes = np.array([pose.eye for pose in poses])
    eyes = spline(keys, key_eyes, times)

    # The path keeps the height that its poses keep, where that is less than the usual clearance.
    usual = CLEARANCE_CELLS * max(scene.terrain.cell_size)
    above = key_eyes[:, 2] - _floor(scene, key_eyes)
    buried = above <= 0
    if buried.any():
        rows = name_rows([pose.row for pose, under in zip(poses, buried, strict=True) if under])
        log.warning("%s: the eye is under the ground or the water in %s, and is lifted", path, rows)
    clearance = np.interp(times, keys, np.where(above > 0, np.minimum(above, usual), usual))
    short = _floor(scene, eyes) + clearance - eyes[:, 2]
    eyes[:, 2] += _lift(keys, np.where(buried, usual - above, 0), times, short, clearance / 2)

    times, eyes = times[::_CHECKS_A_FRAME], eyes[::_CHECKS_A_FRAME]
    targets = spline(keys, np.array([pose.target for pose in poses]), times)
    fovs = spline(keys, np.array([[pose.fov] for pose in poses]), times)[:, 0]
    looks = np.vstack([np.subtract(poses[0].target, poses[0].eye), targets - eyes])
    # Where the two paths cross, the last direction holds.
    last = np.maximum.accumulate(np.arange(len(looks)) * (np.linalg.norm(looks, axis=1) > 1e-6))
    return Takes(eyes, eyes + looks[last[1:]], fovs, times)


def count_orbit(seconds: float, fps: float) -> int:
    return _frame_count("--orbit", seconds, fps)


def orbit(camera: Camera, scene: Scene, seconds: float, fps: float) -> Takes:
    """One level turn, anticlockwise, round the camera's target. The last frame leads on to the first."""
    count = count_orbit(seconds, fps)
    turns = np.exp(2j * np.pi * np.arange(count * _CHECKS_A_FRAME) / (count * _CHECKS_A_FRAME))
    centre = complex(*camera.target[:2])
    arm = complex(*camera.eye[:2]) - centre
    circle = centre + arm * turns
    eyes = np.stack([circle.real, circle.imag, np.full(len(turns), camera.eye[2])], axis=1)
    highest = np.nan_to_num(_floor(scene, eyes), nan=-np.inf).max()
    if highest >= camera.eye[2]:
        eyes[:, 2] = highest + CLEARANCE_CELLS * max(scene.terrain.cell_size)
        log.warning("--orbit: the eye is lifted to z = %g, to clear the ground all the way round", eyes[0, 2])
    # Looking straight down, only the picture's top shows the turn.
    up = camera.up if abs(arm) > 1e-9 or any(camera.up[:2]) else (0.0, 1.0, 0.0)
    tops = complex(*up[:2]) * turns[::_CHECKS_A_FRAME]
    ups = np.stack([tops.real, tops.imag, np.full(count, up[2])], axis=1)
    targets, fovs = np.tile(camera.target, (count, 1)), np.full(count, camera.fov)
    return Takes(eyes[::_CHECKS_A_FRAME], targets, fovs, np.arange(count) / fps, ups, camera)


def spline(keys: Floats, points: Floats, times: Floats) -> Floats:
    """A cubic through `points`, one row for each of `keys`, whose velocity never jumps.

    The tangents are Catmull and Rom's, cut down as Fritsch and Carlson do, so that the path rests between
    equal points and does not swing past a point where the pace changes or where it turns straight back.
    """
    spans = np.diff(keys)[:, None]
    pace = np.diff(points, axis=0) / spans
    before, after = pace[:-1], pace[1:]
    inner = (before * spans[1:] + after * spans[:-1]) / (spans[1:] + spans[:-1])
    speeds = np.linalg.norm([before, after, inner], axis=2)
    tiny = np.finfo(float).eps
    cosine = (before * after).sum(axis=1) / np.maximum(speeds[0] * speeds[1], tiny)
    most = 3 * speeds[:2].min(axis=0) * np.clip(1 + cosine, 0, 1)
    inner *= np.minimum(1, most / np.maximum(speeds[2], tiny))[:, None]
    return _hermite(keys, points, np.vstack([pace[:1], inner, pace[-1:]]), times)


def _hermite(keys: Floats, points: Floats, tangents: Floats, times: Floats) -> Floats:
    at = np.clip(np.searchsorted(keys, times, "right") - 1, 0, len(keys) - 2)
    span = (keys[at + 1] - keys[at])[:, None]
    u = (times - keys[at])[:, None] / span
    bend = u * (1 - u) * span * ((1 - u) * tangents[at] - u * tangents[at + 1])
    return np.asarray(points[at] + (points[at + 1] - points[at]) * u * u * (3 - 2 * u) + bend)


def _lift(keys: Floats, lifts: Floats, times: Floats, short: Floats, slack: Floats) -> Floats:
    """A smooth rise that is `lifts` at `keys`, and at each of `times` within `slack` of `short`, or more.

    Between each two knots, the place that is furthest short becomes a knot, until none is left.
    """
    while True:
        lift = spline(keys, lifts[:, None], times)[:, 0]
        lack = short - lift
        low = np.flatnonzero((lack > slack) & ~np.isin(times, keys))
        if not len(low):
            return lift
        low = low[np.argsort(-lack[low])]
        worst = low[np.unique(np.searchsorted(keys, times[low]), return_index=True)[1]]
        order = np.argsort(np.append(keys, times[worst]))
        keys, lifts = np.append(keys, times[worst])[order], np.append(lifts, short[worst])[order]


def _floor(scene: Scene, points: Floats) -> Floats:
    """The drawn height of the ground, or of the water over it. NaN off the ground."""
    terrain, x, y = scene.terrain, points[:, 0], points[:, 1]
    ground: Floats = terrain.height_at(x, y)
    if scene.water is None:
        return ground
    return np.maximum(ground, field_of(terrain).drawn_z(x, y, scene.water.level))


def _key_times(path: Path, poses: list[Pose]) -> Floats:
    if len(poses) < 2:
        raise InputError(f"{path}: has one pose, and a video needs two or more; add a row, or use --orbit")
    untimed = [pose.row for pose in poses if pose.time is None]
    if len(untimed) == len(poses):
        return np.arange(len(poses), dtype=np.float64)
    if untimed:
        raise InputError(f"{path}: there is no time in {name_rows(untimed)}; give every row one, or none")
    if late := [b.row for a, b in pairwise(poses) if not (b.time or 0) - (a.time or 0) >= 1e-6]:
        raise InputError(
            f"{path}: the time in {name_rows(late)} is not after the row above; put them in order"
        )
    return np.array([pose.time for pose in poses])


def _frame_count(name: str, seconds: float, fps: float, extra: int = 0) -> int:
    if not 0 < seconds * fps <= MAX_FRAMES - extra:
        raise InputError(
            f"{name}: {seconds:g} s at {fps:g} frames a second is not from 1 to {MAX_FRAMES:,} frames; "
            "give the time in seconds"
        )
    return max(round(seconds * fps), 1) + extra
