"""The benchmark's path, which depends on the terrain and its water alone."""

import math

import numpy as np

from wgterrain.scene.camera import Camera
from wgterrain.scene.scene import Scene
from wgterrain.scene.terrain import field_of


def camera_at(scene: Scene, share: float) -> Camera:
    """From high in the south at a `share` of 0, half a turn round the centre, to near the ground at 1."""
    terrain = scene.terrain
    extent = (np.array(terrain.shape[::-1]) - 1) * terrain.cell_size
    size, bearing = float(extent.mean()), math.radians(200 - 170 * share)
    eye = extent * (0.5 + (0.46 - 0.2 * share) * np.array([math.sin(bearing), math.cos(bearing)]))

    # Clear of the ground round the eye too, so that no slope fills the picture.
    around = eye + extent * 0.01 * np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)])
    low, high = np.multiply(field_of(terrain).store.range, terrain.exaggeration)
    floor = float(np.fmax.reduce(terrain.height_at(*around.T)))
    floor = high if math.isnan(floor) else floor
    if scene.water:
        floor = max(floor, scene.water.level * terrain.exaggeration)
    z = floor + (0.15 * size + 0.3 * (high - low)) * 0.04**share
    ahead = extent / 2 - eye
    pitch = math.radians(24 - 18 * share)
    return Camera((*eye, z), (*(eye + ahead), z - math.hypot(*ahead) * math.tan(pitch)))


def flight(scene: Scene, frames: int) -> list[Camera]:
    """The whole path, in that many even steps."""
    return [camera_at(scene, (frame + 0.5) / frames) for frame in range(frames)]


def checkpoints(scene: Scene) -> list[Camera]:
    """Where the renderer is warmed up and its pictures are compared."""
    return [camera_at(scene, share) for share in (0, 0.5, 1)]
