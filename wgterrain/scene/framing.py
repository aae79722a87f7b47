"""A good view of a terrain, for when no camera is given."""

import math

import numpy as np

from wgterrain.heightfield.pyramid import level_rect
from wgterrain.scene.camera import Camera
from wgterrain.scene.scene import Scene
from wgterrain.scene.terrain import field_of

_FOV = 42.0
_HEADING_DEG = -38.0  # the usual sun then comes from the side


def framed(scene: Scene, size: tuple[int, int]) -> Camera:
    """The scene's own camera, or one that looks at the terrain from the south-east and is filled by it."""
    if scene.camera is not None:
        return scene.camera
    terrain = scene.terrain
    level = max(max(terrain.shape).bit_length() - 7, 0)
    z = field_of(terrain).store.window(level_rect(terrain.shape, level), level) * np.float64(
        terrain.exaggeration
    )
    y, x = np.indices(z.shape) * np.reshape(terrain.cell_size[::-1], (2, 1, 1)) * (1 << level)
    width, depth = field_of(terrain).extent_m
    z -= field_of(terrain).drop_m(x, y)
    points = np.stack([x, y, z], -1)[np.isfinite(z)]
    if len(points) < 16 or min(z.shape) < 4:
        low, high = np.multiply(field_of(terrain).store.range, terrain.exaggeration)
        points = np.array([(x, y, z) for x in (0, width) for y in (0, depth) for z in (low, high)])

    # Mountains stand against the sky and a plain is seen from higher up. A map or a photograph is seen whole.
    is_map = scene.material.kind in ("tiles", "drape")
    steepness = np.ptp(points[:, 2]) / math.hypot(width, depth)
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
    eye[2] = max(eye[2], _clear_height(points, eye, 0.12 * math.hypot(width, depth)))
    return Camera(tuple(eye), tuple(eye + forward * np.median((points - eye) @ forward)), _FOV)


def _clear_height(points: np.ndarray, eye: np.ndarray, reach_m: float) -> float:
    """Well above the ground within `reach_m`."""
    near = np.hypot(*(points - eye)[:, :2].T) < reach_m
    return float(points[near, 2].max(initial=-np.inf)) + 0.3 * reach_m
