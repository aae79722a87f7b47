"""Where a walk may start."""

from collections.abc import Callable
from typing import Any

import numpy as np

from wgterrain.procedural.noise import blurred
from wgterrain.scene.camera import Camera
from wgterrain.scene.scene import Scene
from wgterrain.scene.terrain import field_of
from wgterrain.viewer.navigation import Point

SURVEY_PX = 96
_ALTITUDE_M, _FOV = 160.0, 28.0  # which give it pixels of under a metre
_STEP_OVER_M = 0.8


def open_ground(scene: Scene, wanted: Any, ahead: Point, survey: Callable[[Camera], Point] | None) -> Point:
    """The x and y nearest to those wanted that are dry, and under no plant or prop."""
    x, y = spot = _dry(scene, np.clip(wanted, 0, field_of(scene.terrain).extent_m))
    z = float(scene.terrain.height_at(x, y))
    if survey is None or not (scene.vegetation or scene.props) or np.isnan(z):
        return spot
    seen = survey(Camera((x, y, z + _ALTITUDE_M), (x, y, z), _FOV, (0, 1, 0))).astype(float)
    above_m = seen[..., 2] - scene.terrain.height_at(seen[..., 0], seen[..., 1])
    in_the_way = np.nan_to_num(above_m - _STEP_OVER_M).clip(0, 30)
    crowding = blurred(np.sqrt(in_the_way), 6)
    down, right = np.rint(5 * ahead[::-1] * (1, -1) / (np.hypot(*ahead) or 1)).astype(int)
    cost = 100 * in_the_way + 60 * crowding + 25 * np.roll(crowding, (down, right), (0, 1))
    cost += np.hypot(seen[..., 0] - x, seen[..., 1] - y)
    cost[~_is_dry(scene, seen[..., 0], seen[..., 1])] = np.inf
    best = np.unravel_index(cost[3:-3, 3:-3].argmin(), (SURVEY_PX - 6,) * 2)
    row, col = best[0] + 3, best[1] + 3
    is_fine = np.isinf(cost[row, col]) or cost[SURVEY_PX // 2, SURVEY_PX // 2] < 1
    return spot if is_fine else seen[row, col, :2]


def _is_dry(scene: Scene, x: Any, y: Any) -> Any:
    level_z = field_of(scene.terrain).drawn_z(x, y, scene.water.level) if scene.water else -np.inf
    return scene.terrain.height_at(x, y) > level_z


def _dry(scene: Scene, spot: Point) -> Point:
    """Looks further and further off. With no dry ground at all, it is the same spot."""
    field = field_of(scene.terrain)
    if _is_dry(scene, *spot):
        return spot
    reach_m = 16 * min(field.cell_size)
    while reach_m < 4 * max(field.extent_m) or reach_m == 16 * min(field.cell_size):
        offsets = np.linspace(-reach_m, reach_m, 129)
        x, y = np.meshgrid(
            *(np.clip(at + offsets, 0, side) for at, side in zip(spot, field.extent_m, strict=True))
        )
        if (is_dry := _is_dry(scene, x, y)).any():
            is_inland = blurred(is_dry.astype(float), 2) > 0.99
            away_m = np.hypot(x - spot[0], y - spot[1]) + reach_m * ~is_inland
            nearest = np.where(is_dry, away_m, np.inf).argmin()
            return np.array([x.flat[nearest], y.flat[nearest]])
        reach_m *= 4
    return spot
