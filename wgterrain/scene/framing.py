"""A good view of a terrain, for when no camera is given."""

import math
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from wgterrain.heightfield.field import Floats
from wgterrain.scene.camera import Camera
from wgterrain.scene.material import USUAL_GRID, Material, is_tiled_map
from wgterrain.scene.scene import Scene
from wgterrain.scene.subject import Ground, is_border, is_torn, subject_of
from wgterrain.scene.terrain import field_of

_FOV = 42.0
_TALL = math.tan(math.radians(_FOV) / 2)
_HEADINGS_DEG = -38.0, 8.0, -80.0, 85.0, 142.0, 185.0  # the best first: the usual sun comes from the side
_SQUARE_HEADINGS_DEG = -2.0, -88.0, 182.0, 88.0  # on a plain, a far corner would pass for a peak
_RIM_SHARE = 0.025  # of the ground, that lies along the outline: an island has less, and a full grid 0.11
_GREAT_RELIEF_M = 3000.0  # such a mountain is the subject, however wide the land round it
_COAST_STEPS = -0.5, -0.35, -0.22, -0.1, 0, 0.15, 0.3  # of the way to the middle; back brings in the sea
_WIDE_M = 10_000.0
_NEAREST_M = 0.2  # well past the near plane


class _Shot(NamedTuple):
    eye: Floats
    axes: Floats  # right, up and forward; the first two give -1 to 1 over the picture at a depth of 1

    def reach(self, points: Floats) -> Floats:
        """From 0 in the middle of the picture to 1 at its sides or its foot."""
        across, up, depth = self.axes @ (points - self.eye).T
        return np.asarray(np.maximum(abs(across), -up) / np.maximum(depth, 1e-9) + 9 * (depth <= 0))


def framed(scene: Scene, size: tuple[int, int]) -> Camera:
    """The scene's own camera, or one that shows an island or a map whole, and is filled by other ground."""
    if scene.camera is not None:
        return scene.camera
    field, material = field_of(scene.terrain), scene.material
    tile_map = _tile_map(material, field.derived) if material.kind == "tiles" else None
    water = scene.water and (scene.water.level, bool(scene.water.sea))
    state = (
        field.state,
        size,
        material.kind,
        water,
        tile_map is not None and (tile_map.shape, (tile_map < 0).tobytes()),
    )
    if field.derived.get("framing", [None])[0] != state:
        field.derived["framing"] = state, _framed(scene, tile_map, size[0] / size[1])
    camera: Camera = field.derived["framing"][1]
    return camera


def _framed(scene: Scene, tile_map: np.ndarray | None, aspect: float) -> Camera:
    field, water = field_of(scene.terrain), scene.water
    sea_m = water.level if water and water.sea and water.level < field.store.range[1] else None
    ground = Ground(field, sea_m, tile_map)
    points, across_m = subject_of(ground)
    is_rim = _is_rim(ground, points, across_m)
    is_whole = is_rim.mean() < _RIM_SHARE
    # Mountains stand against the sky and a plain is seen from higher up. A map or a photograph is seen whole.
    steepness = float(np.ptp(points[:, 2]) / across_m)
    pitch = float(np.interp(steepness, [0.02, 0.1], [19, 12]))
    if scene.material.kind in ("tiles", "drape"):
        shot = _fitted(points, across_m, aspect, -15, 35, cut=0.002, room=0.95, top=0.85)
    elif is_whole and ground.sea_m is not None:
        shot = _fitted(points, across_m, aspect, _HEADINGS_DEG[0], max(pitch, 16), room=0.84)
    elif is_whole:
        shots = [_fitted(points, across_m, aspect, it, 36, room=0.8, top=0.84) for it in _HEADINGS_DEG]
        shot = max(shots, key=lambda it: _shown_share(it, points) * (1 + 20 * _climb(it, points)))
    else:
        rim, has_summit = points[is_rim], steepness > 0.02
        is_plain = not has_summit and across_m > _WIDE_M
        headings = _headings_deg(scene, points, _SQUARE_HEADINGS_DEG if is_plain else _HEADINGS_DEG)
        if (mountain := _great_mountain(ground, points, across_m)) is not None:
            across_m = math.hypot(*np.ptp(mountain[:, :2], axis=0))
            # Where voids have torn it, shreds would float against the sky.
            pitch = 22 if is_torn(field) else 12
            shot = _filled(mountain, rim, across_m, aspect, headings, pitch, has_summit)
        elif sea_m is not None and len(shore := points[is_border(points) & ~is_rim]):
            pitch = float(np.interp(steepness, [0.01, 0.04], [25, 14]))  # a low coast is known by its plan
            shots = [_fitted(points, across_m, aspect, it, pitch, cut=0.1) for it in headings]
            # Land that is still rising at the outline has no summit for which to give up its shore.
            has_summit &= not is_rim[points[:, 2].argmax()]
            shot = _offshore(shots, points, shore, rim, np.array(field.extent_m), has_summit)
        else:
            shot = _filled(points, rim, across_m, aspect, headings, pitch, has_summit, is_plain)

    eye, forward = shot.eye, shot.axes[2]
    depths = (points - eye) @ forward
    distance = np.median(depths[depths > 0])  # most of the land may lie behind a view of one mountain
    target = tuple(eye + forward * distance)
    if distance >= _NEAREST_M:
        return Camera(tuple(eye), target, _FOV)
    fov = math.degrees(2 * math.atan(_TALL * distance / _NEAREST_M))
    return Camera(tuple(target - forward * _NEAREST_M), target, fov)


def _tile_map(material: Material, kept: dict[str, Any]) -> np.ndarray:
    """Read again when its file changes. As in a renderer, what was read outlives a file that is deleted."""
    from wgterrain.formats.tilemaps.indices import read_tile_map
    from wgterrain.formats.tilemaps.stacks import read_stacks
    from wgterrain.scene.files import files_of, stamps

    source, now = material.map, stamps(files_of(material))
    read_for, before, numbers = kept.get("tile map", (None, None, None))
    if read_for is not material or (now != before and all(now)):
        assert source is not None
        count = math.prod(material.grid or USUAL_GRID)
        numbers = read_stacks(source)[1] if is_tiled_map(source) else read_tile_map(source, count)
        kept["tile map"] = material, now, numbers
    return np.asarray(numbers)


def _is_rim(ground: Ground, points: Floats, across_m: float) -> np.ndarray:
    margins = np.minimum(points[:, :2], ground.field.extent_m - points[:, :2])
    return np.asarray(margins.min(1) < across_m / 50)


def _great_mountain(ground: Ground, points: Floats, across_m: float) -> Floats | None:
    """The points round a summit that would be lost in the whole."""
    field, relief_m = ground.field, np.ptp(points[:, 2])
    if relief_m < _GREAT_RELIEF_M * field.exaggeration or across_m < 14 * relief_m:
        return None
    near = points[np.hypot(*(points - points[points[:, 2].argmax()])[:, :2].T) < 5 * relief_m]
    return near if len(near) > 100 else None


def _headings_deg(scene: Scene, points: Floats, choices: tuple[float, ...]) -> list[float]:
    """Those that look at the land across its water come first."""
    field, (x, y, z) = field_of(scene.terrain), points.T
    land = points[z > field.drawn_z(x, y, scene.water.level), :2] if scene.water else points[:, :2]
    east, north = land.mean(0) / field.extent_m - 0.5 if len(land) else (0, 0)

    def landward(heading: float) -> float:
        return float(east * math.sin(math.radians(heading)) + north * math.cos(math.radians(heading)))

    if scene.water and scene.water.sea and math.hypot(east, north) > 0.03:
        return sorted(choices, key=landward, reverse=True)
    return sorted(choices, key=lambda it: bool(scene.water) and landward(it) < -0.02)


def _fitted(
    points: Floats,
    across_m: float,
    aspect: float,
    heading_deg: float,
    pitch_deg: float,
    cut: float = 0.0,
    room: float = 1.0,
    top: float = 0.6,
) -> _Shot:
    """All but `cut` of the points are within `room` of the sides and the foot, and none is above `top`."""
    heading, pitch = math.radians(heading_deg), math.radians(pitch_deg)
    forward = np.array(
        [math.sin(heading) * math.cos(pitch), math.cos(heading) * math.cos(pitch), -math.sin(pitch)]
    )
    right = np.array([math.cos(heading), -math.sin(heading), 0])
    up, wide = np.cross(right, forward), _TALL * aspect

    def fit(axis: Floats, before: float, after: float, cuts: tuple[float, float]) -> tuple[float, float]:
        """The eye along `forward` and `axis`, with all but `cuts` of the points within the tangents."""
        first = np.quantile(points @ (axis + before * forward), cuts[0])
        last = np.quantile(points @ (axis - after * forward), 1 - cuts[1])
        ahead = (first - last) / (before + after)
        return ahead, first - before * ahead

    ahead_x, across = fit(right, room * wide, room * wide, (cut, cut))
    ahead_y, above = fit(up, room * _TALL, top * _TALL, (cut, 0))
    eye = forward * min(ahead_x, ahead_y) + right * across + up * above
    return _Shot(_cleared(eye, points, 0.12 * across_m), np.array([right / wide, up / _TALL, forward]))


def _filled(
    points: Floats,
    rim: Floats,
    across_m: float,
    aspect: float,
    headings_deg: list[float],
    pitch_deg: float,
    has_summit: bool,
    is_plain: bool = False,
) -> _Shot:
    """The first view with the summit and no near edge. Each closes in until the edges have left it.

    Ground that `is_plain` has no hills to hide its corners, so only its far edge stays, as a level horizon.
    """
    middle, summit = points.mean(0), points[points[:, 2].argmax()]
    has_summit |= is_plain and bool(np.ptp(points[:, 2]))  # its low hills are all that there is to see
    tried = []
    for heading in headings_deg:
        eye, axes = _fitted(points, across_m, aspect, heading, pitch_deg, cut=0.1)
        near_rim = rim[(rim - middle)[:, :2] @ axes[2, :2] < (0.31 if is_plain else -0.08) * across_m]
        for share in np.arange(18 if is_plain else 11) * 0.04:
            shot = _Shot(_cleared(eye + share * (middle - eye), points, 0.09 * across_m), axes)
            _, up, depth = axes @ (points - shot.eye).T
            if share and (up > 0.9 * depth)[depth > 0].any():  # a peak would leave the top
                break
            in_view = (shot.reach(near_rim) < 1.02).sum() / max(len(near_rim), 1)
            off_middle = max(float(shot.reach(summit)) - 0.7, 0)
            tried.append((4 * in_view + has_summit * off_middle, shot))
            if not tried[-1][0]:
                return shot
            if not in_view:
                break
    return min(tried, key=lambda it: it[0])[1]


def _offshore(
    shots: list[_Shot], points: Floats, shore: Floats, rim: Floats, extent_m: Floats, has_summit: bool
) -> _Shot:
    """One of `shots`, the best first, moved on or back to show much of the shore, the summit and no wall."""
    middle, summit, places = points.mean(0), points[points[:, 2].argmax()], rim[:, :2] / extent_m
    reach_m, tried = 0.09 * math.hypot(*np.ptp(points[:, :2], axis=0)), []
    for (rank, (eye, axes)), share in product(enumerate(shots), _COAST_STEPS):
        shot = _Shot(_cleared(eye + share * (middle - eye), points, reach_m), axes)
        place = shot.eye[:2] / extent_m
        walls = rim[(((place < 0) & (places < 0.03)) | ((place > 1) & (places > 0.97))).any(1)]
        cost = 8 * (shot.reach(walls) < 1.02).sum() / len(rim) + 0.1 * rank + 0.5 * abs(share + 0.1)
        cost += max((shot.reach(shore) > 0.75).mean() - 0.3, 0)
        tried.append((cost + has_summit * max(float(shot.reach(summit)) - 0.7, 0), shot))
    return min(tried, key=lambda it: it[0])[1]


def _shown_share(shot: _Shot, points: Floats) -> float:
    """How many squares of the picture have ground in them."""
    across, up, depth = shot.axes @ (points - shot.eye).T
    return len(np.unique(np.floor(8 * across / depth) + 99 * np.floor(8 * up / depth)))


def _climb(shot: _Shot, points: Floats) -> float:
    """The ground's mean slope along the view, within what is gentle."""
    ahead = (points - points.mean(0))[:, :2] @ shot.axes[2, :2]
    return float(np.clip(ahead @ points[:, 2] / (ahead @ ahead), -0.04, 0.04))


def _cleared(eye: Floats, points: Floats, reach_m: float) -> Floats:
    """Raised well above the ground within `reach_m`."""
    near = ((points[:, 0] - eye[0]) ** 2 + (points[:, 1] - eye[1]) ** 2) < reach_m**2
    return np.append(eye[:2], max(eye[2], points[near, 2].max(initial=-np.inf) + 0.3 * reach_m))
