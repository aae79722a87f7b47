"""Cameras as users give them: in part, by longitude and latitude, or as the rows of a file."""

import logging
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wgterrain.batch.takes import USUAL_CAMERA, Floats, Optics, Size, Takes
from wgterrain.errors import InputError
from wgterrain.formats.cameras.calibration import WEATHER, Intrinsics, Pose
from wgterrain.limits import MAX_FRAMES
from wgterrain.scene.camera import FARTHEST_M, Camera, Vector, axes
from wgterrain.scene.fitting import aimed
from wgterrain.scene.framing import framed
from wgterrain.scene.scene import Scene
from wgterrain.scene.terrain import Terrain, field_of

log = logging.getLogger(__name__)

_ROWS_NAMED = 10


def place_camera(
    scene: Scene,
    size: tuple[int, int],
    eye: Vector | None = None,
    target: Vector | None = None,
    fov: float | None = None,
    lonlat: bool = False,
    **aim: Any,
) -> Camera | None:
    """The scene's camera with the parts that are given. None leaves the framing to the renderer.

    `aim` has the heading, tilt, distance and ortho of `aimed`.
    """
    points = {name: point for name, point in (("eye", eye), ("target", target)) if point is not None}
    if lonlat:
        if not points:
            raise InputError("--lonlat: there is nothing to place; add --eye and --target, or --cameras")
        for name, point in points.items():
            x, y, z = from_lonlat(scene.terrain, [point])[0].tolist()
            if not np.isfinite([x, y, z]).all():
                raise InputError(f"--{name}: {_no_place(point)}")
            points[name] = x, y, z
    aim = {name: value for name, value in aim.items() if value is not None and value is not False}
    if not points and not aim and fov is None:
        return scene.camera
    if aim and eye is None:
        camera = aimed(scene.terrain, size, points.get("target"), fov=fov, **aim)
    elif aim and (target is not None or "distance" in aim or "ortho" in aim):
        raise InputError(f"--eye and --{list(aim)[-1]} each place the camera; remove one")
    elif aim:
        camera = Camera.around((0, 0, 0), 1, **aim, fov=Camera.fov if fov is None else fov)
        camera = replace(camera, eye=points["eye"], target=tuple(np.subtract(points["eye"], camera.eye)))
    else:
        base = Camera(points["eye"], points["target"]) if len(points) == 2 else framed(scene, size)
        fov = (scene.camera or base).fov if fov is None else fov
        camera = replace(
            base, eye=points.get("eye", base.eye), target=points.get("target", base.target), fov=fov
        )
    if camera.width is None and camera.eye[2] < (ground := scene.terrain.height_at(*camera.eye[:2])):
        log.warning("the eye is at z = %g, under the ground, which is at %g there", camera.eye[2], ground)
    return camera


def from_lonlat(terrain: Terrain, places: ArrayLike) -> NDArray[np.float64]:
    """Rows of longitude, latitude and true altitude as points of the drawn world; NaN for no place."""
    lon, lat, altitude = np.asarray(places, np.float64).T
    real = (np.abs(lon) <= 360) & (np.abs(lat) <= 90)
    x, y = np.full((2, len(lon)), np.nan)
    x[real], y[real] = terrain.to_world(lon[real], lat[real])
    return np.stack([x, y, field_of(terrain).drawn_z(x, y, altitude)], axis=1)


def place_poses(
    path: Path, poses: list[Pose], terrain: Terrain, fov: float | None, lonlat: bool
) -> list[Pose]:
    """The file's poses in the drawn world, each with a field of view: its own, `fov`, or the usual one."""
    usual = replace(USUAL_CAMERA, fov=Camera.fov if fov is None else fov).fov
    if not lonlat:
        return [
            pose if pose.fov else Pose(pose.row, pose.eye, pose.target, usual, *pose[4:]) for pose in poses
        ]
    if poses[0].lens:
        raise InputError(f"--lonlat: {path} has its poses in the terrain's metres; remove the flag")
    points = from_lonlat(terrain, [point for pose in poses for point in (pose.eye, pose.target)])
    eyes, targets = points[::2], points[1::2]
    is_finite = (np.abs(np.hstack([eyes, targets])) <= FARTHEST_M).all(axis=1)
    for index in np.flatnonzero(~is_finite | np.isclose(eyes, targets, 0, 1e-9).all(axis=1)):
        pose = poses[index]
        try:
            for typed, point in (pose.eye, eyes[index]), (pose.target, targets[index]):
                if not np.isfinite(point).all():
                    raise InputError(_no_place(typed))
            Camera(eyes[index].tolist(), targets[index].tolist())
        except InputError as error:
            raise InputError(f"{path}: row {pose.row}: {error}") from None
    placed = zip(poses, map(tuple, eyes.tolist()), map(tuple, targets.tolist()), strict=True)
    return [Pose(pose.row, eye, target, pose.fov or usual, *pose[4:]) for pose, eye, target in placed]


def check_count(path: Path | None, poses: int) -> None:
    if poses > MAX_FRAMES:
        raise InputError(f"{path}: {poses:,} poses are over the limit of {MAX_FRAMES:,}; split the file")


def takes_of(path: Path, poses: list[Pose], terrain: Terrain, optics: Sequence[Optics]) -> Takes:
    """A frame for each placed pose, exactly where it is."""
    eyes, targets = np.array([pose.eye for pose in poses]), np.array([pose.target for pose in poses])
    x, y, z = eyes.T
    if rows := [poses[index].row for index in np.flatnonzero(z < terrain.height_at(x, y))]:
        log.warning("%s: the eye is under the ground in %s", path, name_rows(rows))
    fovs, times = np.array([pose.fov for pose in poses]), np.array([pose.time or 0.0 for pose in poses])
    ups = None
    if poses[0].up:
        ups = np.array([pose.up for pose in poses])
    elif any(pose.roll for pose in poses):
        ups = rolled(eyes, targets, np.array([pose.roll or 0.0 for pose in poses]))
    return Takes(eyes, targets, fovs, times, ups, optics, weather_of(poses), [pose.source for pose in poses])


def weather_of(poses: list[Pose]) -> Floats | None:
    """A column for each of WEATHER, with NaN where a pose leaves it to the scene."""
    rows = list(map(attrgetter(*WEATHER), poses))
    return None if set(rows) == {(None,) * len(WEATHER)} else np.array(rows, float)


def rolled(eyes: Floats, targets: Floats, degrees: Floats) -> Floats:
    """The ups of cameras that lean to their right, as a plane does in a right turn."""
    upright = np.array(
        [axes(*pair, USUAL_CAMERA.up) for pair in zip(eyes.tolist(), targets.tolist(), strict=True)]
    )
    turn = np.radians(degrees)[:, None]
    return np.asarray(upright[:, 0] * np.sin(turn) - upright[:, 1] * np.cos(turn))


def size_for(poses: list[Pose], usual: Size) -> Size:
    """The first pose's own, if it has one."""
    return (poses[0].lens and poses[0].lens.size) or usual


def with_lenses(path: Path, poses: list[Pose], size: Size, is_sized: bool) -> tuple[list[Pose], list[Optics]]:
    """The poses with their lenses' fields of view, and the rest of those: one for all, or one each.

    If `is_sized`, every picture is scaled to `size`. Otherwise that is for the lenses that state none.
    """

    @cache
    def optics_of(lens: Intrinsics) -> Optics:
        width, height = drawn = size if is_sized else lens.size or size
        own = None if drawn == size else drawn
        if lens.panoramic:
            return Optics(replace(USUAL_CAMERA, panoramic=True), own)
        if lens.size and abs(height - (fitting := width * lens.size[1] / lens.size[0])) > 2:
            raise InputError(
                f"--size: would stretch the {lens.size[0]} x {lens.size[1]} pictures of {path}; "
                f"give {width}x{round(fitting)}, or leave it out"
            )
        (across, down), (right, below) = lens.focal, lens.centre
        fx, fy = across * width, down * height if down else across * width
        fov, shift = math.degrees(2 * math.atan(height / 2 / fy)), (right - 0.5, below - 0.5)
        return Optics(
            replace(USUAL_CAMERA, fov=fov, pixel_aspect=fx / fy, shift=shift, distortion=lens.distortion), own
        )

    if not (optics := [optics_of(pose.lens) for pose in poses if pose.lens]):
        return poses, [Optics()]
    poses = [pose._replace(fov=one.camera.fov) for pose, one in zip(poses, optics, strict=True)]
    return poses, optics[:1] if len(set(optics)) == 1 else optics


def all_round(takes: Takes) -> Takes:
    """Level panoramas from the same eyes, each with its own heading in the middle."""
    looks = (takes.targets - takes.eyes) * (1, 1, 0)
    is_vertical = np.linalg.norm(looks, axis=1, keepdims=True) < 1e-6
    tops = (
        np.tile((0.0, 1.0, 0.0), (len(takes), 1))
        if takes.ups is None
        else takes.ups * (1, 1, 0) + (0, 1e-3, 0)
    )
    optics = [Optics(replace(USUAL_CAMERA, panoramic=True))]
    return replace(takes, targets=takes.eyes + np.where(is_vertical, tops, looks), ups=None, optics=optics)


def place_panorama(
    scene: Scene, eye: Vector | None, target: Vector | None, heading: float | None, lonlat: bool
) -> Camera:
    """With no eye: from the scene's own camera, or else from a little above the middle of the terrain."""
    field, own = field_of(scene.terrain), scene.camera
    if eye is not None:
        own = place_camera(scene, (2, 1), eye, target, lonlat=lonlat, heading=None if target else 0)
    elif target is not None or lonlat:
        raise InputError("--panorama: is taken from a place; give it as --eye")
    elif own is None or own.width is not None:
        x, y = np.divide(field.extent_m, 2)
        floor = np.nanmax([scene.terrain.height_at(x, y), np.mean(field.drawn_range)])
        if scene.water:
            floor = max(floor, field.drawn_z(x, y, scene.water.level))
        own = Camera.panorama((x, y, floor + 0.03 * min(field.extent_m)))
    assert own
    east, north, _ = np.subtract(own.target, own.eye)
    return Camera.panorama(own.eye, math.degrees(math.atan2(east, north)) if heading is None else heading)


def name_rows(rows: list[int]) -> str:
    more = f" and {len(rows) - _ROWS_NAMED} more" if len(rows) > _ROWS_NAMED else ""
    return ", ".join(f"row {row}" for row in rows[:_ROWS_NAMED]) + more


def _no_place(point: Vector) -> str:
    return f"longitude {point[0]:g}, latitude {point[1]:g} is no place on this map; the longitude comes first"
