"""A good view of a terrain, for when no camera is given."""

import math

import numpy as np

from wgterrain.scene.camera import Camera
from wgterrain.scene.scene import Scene
from wgterrain.scene.subject import subject_of
from wgterrain.scene.terrain import field_of

_FOV = 42.0
_HEADING_DEG = -38.0  # the usual sun then comes from the side
_NEAREST_M = 0.2  # well past the near plane


def framed(scene: Scene, size: tuple[int, int]) -> Camera:
    """The scene's own camera, or one that looks at the ground from the south-east and is filled by it."""
    if scene.camera is not None:
        return scene.camera
    points, across_m = subject_of(field_of(scene.terrain))

    # Mountains stand against the sky and a plain is seen from higher up. A map or a photograph is seen whole.
    is_map = scene.material.kind in ("tiles", "drape")
    steepness = np.ptp(points[:, 2]) / across_m
    heading = math.radians(-15 if is_map else _HEADING_DEG)
    pitch = math.radians(35 if is_map else np.interp(steepness, [0.02, 0.1], [19, 12]))
    cut = 0.002 if is_map else 0.1
    forward = np.array(
        [math.sin(heading) * math.cos(pitch), math.cos(heading) * math.cos(pitch), -math.sin(pitch)]
    )
    right = np.array([math.cos(heading), -math.sin(heading), 0])
    up = np.cross(right, forward)
    tall = math.tan(math.radians(_FOV) / 2)
    wide = tall * size[0] / size[1]

    def fit(axis: np.ndarray, before: float, after: float, cuts: tuple[float, float]) -> tuple[float, float]:
        """The eye along `forward` and `axis`, with all but `cuts` of the points within the tangents."""
        first = np.quantile(points @ (axis + before * forward), cuts[0])
        last = np.quantile(points @ (axis - after * forward), 1 - cuts[1])
        ahead = (first - last) / (before + after)
        return ahead, first - before * ahead

    # The near corners may leave the picture, but no summit, and there is room for the sky.
    ahead_x, across = fit(right, wide, wide, (cut, cut))
    ahead_y, above = fit(up, tall, (0.85 if is_map else 0.6) * tall, (cut, 0))
    eye = forward * min(ahead_x, ahead_y) + right * across + up * above
    eye[2] = max(eye[2], _clear_height(points, eye, 0.12 * across_m))
    distance = np.median((points - eye) @ forward)
    target = tuple(eye + forward * distance)
    if distance >= _NEAREST_M:
        return Camera(tuple(eye), target, _FOV)
    fov = math.degrees(2 * math.atan(tall * distance / _NEAREST_M))
    return Camera(tuple(target - forward * _NEAREST_M), target, fov)


def _clear_height(points: np.ndarray, eye: np.ndarray, reach_m: float) -> float:
    """Well above the ground within `reach_m`."""
    near = np.hypot(*(points - eye)[:, :2].T) < reach_m
    return float(points[near, 2].max(initial=-np.inf)) + 0.3 * reach_m
