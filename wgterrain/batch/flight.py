"""Paths for a camera that stay above the ground: a spline through timed poses, and an orbit."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from pathlib import Path

import numpy as np

from wgterrain.batch.cameras import name_rows, rolled, weather_of
from wgterrain.batch.takes import Floats, Optics, Takes
from wgterrain.errors import InputError
from wgterrain.formats.cameras.calibration import WEATHER, Pose
from wgterrain.limits import MAX_FRAMES
from wgterrain.scene.camera import Camera
from wgterrain.scene.scene import Scene
from wgterrain.scene.sky import Sun, true_sun
from wgterrain.scene.terrain import field_of

log = logging.getLogger(__name__)

CLEARANCE_CELLS = 3
_CHECKS_A_FRAME = 4  # so that the eye does not pass through a ridge between two frames


def fly(
    path: Path, poses: list[Pose], scene: Scene, fps: float, optics: Sequence[Optics] = (Optics(),)
) -> Takes:
    """A frame at the first pose, one at the last, and `fps` a second between, all with the first lens."""
    keys = _key_times(path, poses)
    count = frame_count(f"{path}: the time column", keys[-1] - keys[0], fps, extra=1)
    if poses[0].time is None:
        log.warning("%s: has no times, so the poses are a second apart; add a time column to set them", path)
    times = np.linspace(keys[0], keys[-1], (count - 1) * _CHECKS_A_FRAME + 1)
    key_eyes = np.array([pose.eye for pose in poses])
    eyes = spline(keys, key_eyes, times)

    # The path keeps the height that its poses keep, where that is less than the usual clearance.
    usual = CLEARANCE_CELLS * max(scene.terrain.cell_size)
    above = key_eyes[:, 2] - floor_at(scene, key_eyes)
    buried = above <= 0
    if buried.any():
        rows = name_rows([pose.row for pose, under in zip(poses, buried, strict=True) if under])
        log.warning("%s: the eye is under the ground or the water in %s, and is lifted", path, rows)
    clearance = np.interp(times, keys, np.where(above > 0, np.minimum(above, usual), usual))
    short = floor_at(scene, eyes) + clearance - eyes[:, 2]
    eyes[:, 2] += _lift(keys, np.where(buried, usual - above, 0), times, short, clearance / 2)

    times, eyes = times[::_CHECKS_A_FRAME], eyes[::_CHECKS_A_FRAME]
    key_targets = np.array([pose.target for pose in poses])
    # A calibrated pose has a direction, and no point that it looks at.
    targets = (
        eyes + spline(keys, key_targets - key_eyes, times)
        if poses[0].up
        else spline(keys, key_targets, times)
    )
    fovs = spline(keys, np.array([[pose.fov] for pose in poses]), times)[:, 0]
    looks = np.vstack([np.subtract(poses[0].target, poses[0].eye), targets - eyes])
    # Where the two paths cross, the last direction holds.
    last = np.maximum.accumulate(np.arange(len(looks)) * (np.linalg.norm(looks, axis=1) > 1e-6))
    targets, ups = eyes + looks[last[1:]], None
    if poses[0].up:
        ups = spline(keys, np.array([pose.up for pose in poses]), times) + np.array([0, 0, 1e-12])
    elif any(pose.roll for pose in poses):
        ups = rolled(
            eyes, targets, _through(keys, np.array([pose.roll for pose in poses], float), times, True)
        )
    if (weather := weather_of(poses)) is not None:
        columns = zip(WEATHER.items(), weather.T, strict=True)
        weather = np.column_stack(
            [
                _through(keys, values, times, name == "sun_azimuth").clip(*limits)
                for (name, limits), values in columns
            ]
        )
    return Takes(eyes, targets, fovs, times, ups, [Optics(optics[0].camera)], weather)


def _through(keys: Floats, values: Floats, times: Floats, is_angle: bool) -> Floats:
    """A spline through those of `values` that are not NaN, which holds still before and after them.

    Angles go as they are typed, but that a step of over three quarters of a turn goes the short way round.
    """
    keys, values = keys[~np.isnan(values)], values[~np.isnan(values)]
    if len(values) < 2:
        return np.full(len(times), values[0] if len(values) else np.nan)
    if is_angle:
        steps = np.diff(values, prepend=values[0])
        values = values - 360 * np.cumsum(np.sign(steps) * (abs(abs(steps) - 315) < 45))
    return spline(keys, values[:, None], times.clip(keys[0], keys[-1]))[:, 0]


def time_lapse(takes: Takes, scene: Scene, until: str) -> Takes:
    """With the true sun, from the scene's time in the first frame to `until` in the last."""
    start, weather = scene.sun.when, np.full((len(takes), len(WEATHER)), np.nan)
    if not isinstance(start, datetime):
        raise InputError("--until: needs a time to start from; give it as --when")
    try:
        end = Sun(when=until).when
    except InputError as error:
        raise InputError(f"--until: {str(error).partition('when')[2].lstrip(': ')}") from None
    assert isinstance(end, datetime)
    if takes.weather is not None:
        weather = takes.weather.copy()
    if not np.isnan(weather[:, :2]).all():
        raise InputError("--until and the poses both move the sun; remove it, or their sun's columns")
    for row, share in zip(weather, np.linspace(0, 1, len(takes)).tolist(), strict=True):
        sun = true_sun(start + (end - start) * share, True, field_of(scene.terrain).georeference)
        row[:2] = sun.azimuth, sun.elevation
    return replace(takes, weather=weather)


def count_orbit(seconds: float, fps: float) -> int:
    return frame_count("--orbit", seconds, fps)


def orbit(camera: Camera, scene: Scene, seconds: float, fps: float) -> Takes:
    """One level turn, anticlockwise, round the camera's target. The last frame leads on to the first."""
    count = count_orbit(seconds, fps)
    turns = np.exp(2j * np.pi * np.arange(count * _CHECKS_A_FRAME) / (count * _CHECKS_A_FRAME))
    centre = complex(*camera.target[:2])
    arm = complex(*camera.eye[:2]) - centre
    circle = centre + arm * turns
    eyes = np.stack([circle.real, circle.imag, np.full(len(turns), camera.eye[2])], axis=1)
    highest = np.nan_to_num(floor_at(scene, eyes), nan=-np.inf).max()
    if highest >= camera.eye[2]:
        eyes[:, 2] = highest + CLEARANCE_CELLS * max(scene.terrain.cell_size)
        log.warning("--orbit: the eye is lifted to z = %g, to clear the ground all the way round", eyes[0, 2])
    # Looking straight down, only the picture's top shows the turn.
    up = camera.up if abs(arm) > 1e-9 or any(camera.up[:2]) else (0.0, 1.0, 0.0)
    tops = complex(*up[:2]) * turns[::_CHECKS_A_FRAME]
    ups = np.stack([tops.real, tops.imag, np.full(count, up[2])], axis=1)
    targets, fovs = np.tile(camera.target, (count, 1)), np.full(count, camera.fov)
    return Takes(
        eyes[::_CHECKS_A_FRAME], targets, fovs, np.arange(count) / fps, ups, [Optics(camera)], loops=True
    )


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


def floor_at(scene: Scene, points: Floats) -> Floats:
    """The drawn height of the ground, or of the water over it. NaN off the ground."""
    terrain, x, y = scene.terrain, points[:, 0], points[:, 1]
    ground: Floats = terrain.height_at(x, y)
    if scene.water is None:
        return ground
    return np.maximum(ground, field_of(terrain).drawn_z(x, y, scene.water.level))


def _key_times(path: Path, poses: list[Pose]) -> Floats:
    if len(poses) < 2:
        raise InputError(f"{path}: has one pose, and a flight needs two or more; add a row, or use --orbit")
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


def frame_count(name: str, seconds: float, fps: float, extra: int = 0) -> int:
    if not 0 < seconds * fps <= MAX_FRAMES - extra:
        raise InputError(
            f"{name}: {seconds:g} s at {fps:g} frames a second is not from 1 to {MAX_FRAMES:,} frames; "
            "give the time in seconds"
        )
    return max(round(seconds * fps), 1) + extra
