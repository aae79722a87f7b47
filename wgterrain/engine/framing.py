"""A good view of a terrain, for when no camera is given."""

import math

import numpy as np

from wgterrain.camera import Camera
from wgterrain.engine.layout import extent_m
from wgterrain.ground.pyramid import level_rect
from wgterrain.scene import Scene

_FOV = 40.0
_PITCH_DEG = 24.0
_HEADING_DEG = -20.0  # north is about up, and the usual sun comes from the left


def framed(scene: Scene, size: tuple[int, int]) -> Camera:
    """The scene's own camera, or one that looks down on the terrain from the south and is filled by it."""
    if scene.camera is not None:
        return scene.camera
    terrain = scene.terrain
    level = max(max(terrain.shape).bit_length() - 7, 0)
    z = terrain._store.window(level_rect(terrain.shape, level), level) * np.float64(terrain.exaggeration)
    y, x = np.indices(z.shape) * np.reshape(terrain.cell_size[::-1], (2, 1, 1)) * (1 << level)
    width, depth = extent_m(terrain)
    z -= terrain._drop_per_m2 * ((x - width / 2) ** 2 + (y - depth / 2) ** 2)
    points = np.stack([x, y, z], -1)[np.isfinite(z)]
    if len(points) < 16 or min(z.shape) < 4:
        low, high = np.multiply(terrain._store.range, terrain.exaggeration)
        points = np.array([(x, y, z) for x in (0, width) for y in (0, depth) for z in (low, high)])

    heading, pitch = math.radians(_HEADING_DEG), math.radians(_PITCH_DEG)
    forward = np.array(
        [math.sin(heading) * math.cos(pitch), math.cos(heading) * math.cos(pitch), -math.sin(pitch)]
    )
    right = np.array([math.cos(heading), -math.sin(heading), 0])
    up = np.cross(right, forward)
    tall = math.tan(math.radians(_FOV) / 2)
    wide = tall * size[0] / size[1]

    def fit(axis: np.ndarray, before: float, after: float, cut: tuple[float, float]) -> tuple[float, float]:
        """The eye along `forward` and `axis`, with all but a `cut` of the points within the tangents."""
        first = np.quantile(points @ (axis + before * forward), cut[0])
        last = np.quantile(points @ (axis - after * forward), 1 - cut[1])
        ahead = (first - last) / (before + after)
        return ahead, first - before * ahead

    # The near corners may leave the picture, but no summit, and there is room for the sky.
    ahead_x, across = fit(right, wide, wide, (0.02, 0.02))
    ahead_y, above = fit(up, tall, 0.62 * tall, (0.06, 0))
    eye = forward * min(ahead_x, ahead_y) + right * across + up * above
    return Camera(tuple(eye), tuple(eye + forward * np.median((points - eye) @ forward)), _FOV)
