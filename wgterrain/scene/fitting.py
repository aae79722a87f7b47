"""Cameras by heading and tilt, which fit the whole terrain where no distance is given."""

import math
from dataclasses import replace

import numpy as np

from wgterrain.errors import InputError
from wgterrain.heightfield.field import Floats, HeightField
from wgterrain.heightfield.pyramid import level_rect
from wgterrain.scene.camera import Camera, Vector
from wgterrain.scene.terrain import Terrain, field_of

_FILL = 0.94  # of the picture's side
_FOV = 30.0  # for a view of the whole, in which a wider lens would swell the near edge
_SURVEY_BITS = 8


def aimed(
    terrain: Terrain,
    size: tuple[int, int],
    target: Vector | None = None,
    heading: float = 0.0,
    tilt: float | None = None,
    distance: float | None = None,
    fov: float | None = None,
    ortho: bool = False,
    width: float | None = None,
) -> Camera:
    """An orthographic camera with a `distance` shows as much of the target as a perspective one would."""
    field, ortho = field_of(terrain), ortho or width is not None
    if width is not None and distance is not None:
        raise InputError("camera: width and distance each set how much is seen; keep one")
    points = _outline(field)
    middle = (points.min(0) + points.max(0)) / 2
    if np.isfinite(ground := terrain.height_at(*middle[:2])):
        middle[2] = ground
    at = tuple(middle) if target is None else target
    tilt = (0.0 if ortho else 60.0) if tilt is None else tilt
    fov = (_FOV if distance is None else Camera.fov) if fov is None else fov
    if width is not None:
        return Camera.orthographic(at, width, heading, tilt)
    camera = Camera.around(at, 1.0 if distance is None else distance, heading, tilt, fov)
    tangents = math.tan(math.radians(camera.fov) / 2) * np.array([size[0] / size[1], 1])
    if distance is not None:
        return Camera.orthographic(at, 2 * distance * tangents[0], heading, tilt) if ortho else camera

    axes = camera.to_opencv(size)[1]
    seen = (points - camera.target) @ axes.T
    # The eye is as near as it can be with every point inside the picture's four sides.
    spread = seen[:, 2:] * (0 if ortho else _FILL * tangents)
    first, last = (seen[:, :2] + spread).min(0), (seen[:, :2] - spread).max(0)
    aside = (first + last) / 2 if target is None else np.zeros(2)
    back = float((np.maximum(last - aside, aside - first) / (_FILL * tangents)).max())
    at = tuple(camera.target + aside @ axes[:2])
    if ortho:
        return Camera.orthographic(at, 2 * back * tangents[0], heading, tilt)
    camera = Camera.around(at, max(back, 0.2 - seen[:, 2].min()), heading, tilt, fov)
    if target is None:  # the shorter way has room to spare, which perspective leaves to one side
        ahead = (points - camera.eye) @ axes.T
        shares = ahead[:, :2] / ahead[:, 2:] / tangents
        move = (shares.min(0) + shares.max(0)) / 2 * tangents * ahead[:, 2].min() @ axes[:2]
        camera = replace(camera, eye=tuple(camera.eye + move), target=tuple(camera.target + move))
    return camera


def _outline(field: HeightField) -> Floats:
    """Points of the drawn ground, and of the foot of the block under them."""
    level = max(max(field.shape).bit_length() - _SURVEY_BITS, 0)
    z = field.window(level_rect(field.shape, level), level)
    rows, cols = np.nonzero(np.isfinite(z))
    if not len(rows):
        rows, cols, z = *np.indices(z.shape).reshape(2, -1), np.full(z.shape, field.drawn_range[1])
    places = np.column_stack([cols, rows]) << level
    places = np.where(places + (1 << level) > field.cells, field.cells, places)  # the last reach the edge
    points = np.column_stack([places * field.cell_size, z[rows, cols]])
    feet = points[((places == 0) | (places == field.cells)).any(1)]
    feet[:, 2] = field.drawn_range[0] - 0.015 * math.hypot(*field.extent_m)
    return np.vstack([points, feet])
