"""Poses that a seed chooses. A longer run starts with a shorter one's, so a data set can grow."""

import numpy as np

from wgterrain.batch.flight import floor_at
from wgterrain.batch.takes import Takes
from wgterrain.errors import InputError
from wgterrain.scene.camera import Camera
from wgterrain.scene.scene import Scene
from wgterrain.scene.terrain import field_of

_TILTS = 40.0, 85.0
_USUAL_HEIGHTS = 0.01, 0.1  # of the terrain's shorter side
_CHOOSY_TRIES, _TRIES = 16, 2000


def sample(
    scene: Scene,
    count: int,
    seed: int,
    above: tuple[float, float] | None,
    heading: float | None,
    tilt: float | None,
    fov: float | None,
) -> Takes:
    """Eyes between those heights over the ground or the water, that look at the terrain if they can."""
    extent_m = np.array(field_of(scene.terrain).extent_m)
    low, high = above or np.multiply(_USUAL_HEIGHTS, extent_m.min())
    fov = Camera.around((0, 0, 0), 1, heading or 0, tilt or 0, Camera.fov if fov is None else fov).fov
    eyes, looks, ups = np.empty((3, count, 3))
    left = np.arange(count)
    for attempt in range(_TRIES):
        x, y, rise, turn, lean = np.random.default_rng([seed, attempt]).random((left[-1] + 1, 5))[left].T
        turn = np.radians(360 * turn if heading is None else np.full_like(turn, heading))
        lean = np.radians(np.interp(lean, (0, 1), _TILTS if tilt is None else (tilt, tilt)))
        height, places = low + rise * (high - low), np.column_stack([x, y]) * extent_m
        level = np.column_stack([np.sin(turn), np.cos(turn)])
        eyes[left] = np.column_stack([places, floor_at(scene, places) + height])
        looks[left] = np.column_stack([level * np.sin(lean)[:, None], -np.cos(lean)]) * height[:, None]
        ups[left] = np.column_stack([level * np.cos(lean)[:, None], np.sin(lean)])
        is_good = np.isfinite(eyes[left, 2])
        if attempt < _CHOOSY_TRIES:
            reach = height * np.tan(np.minimum(lean, np.radians(_TILTS[1])))
            is_good &= np.isfinite(floor_at(scene, places + level * reach[:, None]))
        if not len(left := left[~is_good]):
            return Takes(eyes, eyes + looks, np.full(count, fov), np.zeros(count), ups)
    raise InputError(
        "--sample: nearly all of the terrain is void; crop it with --bounds, or give --voids fill"
    )
