"""Poses that follow a GPX track from behind and above, at one pace, with its wiggles smoothed away."""

import logging
from pathlib import Path

import numpy as np

from wgterrain.batch.flight import floor_at
from wgterrain.batch.takes import Floats
from wgterrain.errors import InputError
from wgterrain.formats.cameras.calibration import Pose
from wgterrain.formats.vectors.reading import read_shapes
from wgterrain.scene.camera import Camera
from wgterrain.scene.scene import Scene

log = logging.getLogger(__name__)

_STEPS = 2048  # along the track
_KEYS = 257
_TILT = 74.0  # so that the horizon is in the picture


def follow(
    path: Path,
    scene: Scene,
    seconds: float,
    distance: float | None,
    heading: float | None,
    tilt: float | None,
) -> list[Pose]:
    """With a `heading`, the camera keeps it. The track's own heights and times are not used."""
    points = _on_ground(path, scene)
    along = np.append(0, np.hypot(*np.diff(points[:, :2], axis=0).T).cumsum())
    cell_m, step_m = max(scene.terrain.cell_size), along[-1] / _STEPS
    distance = max(along[-1] / 6, 20 * cell_m) if distance is None else distance
    looks_uphill, tilt = tilt is None and heading is None, _TILT if tilt is None else tilt
    back = np.array(Camera.around((0, 0, 0), distance, 0, tilt).eye)
    if not 1 <= tilt <= 90:
        raise InputError(f"--tilt: {tilt:g} must be from 1 to 90 degrees, to follow a track")
    track = np.column_stack([np.interp(np.arange(_STEPS + 1) * step_m, along, part) for part in points.T])
    track[:, 2] = np.where(np.isnan(z := floor_at(scene, track)), track[:, 2], z)
    calm = min(distance / step_m, _STEPS / 4)
    targets = np.column_stack([_smoothed(part, calm / 8) for part in track.T])
    if heading is None:
        ways = np.unwrap(np.arctan2(*(np.gradient(_smoothed(part, calm / 2)) for part in track.T[:2])))
        turns = _smoothed(ways, calm / 2)
    else:
        turns = np.full(len(track), np.radians(heading))
    arms = np.column_stack([np.sin(turns) * back[1], np.cos(turns) * back[1], np.zeros(len(track))])
    grades = np.gradient(_smoothed(track[:, 2], calm / 2), step_m).clip(0) * looks_uphill
    eyes = targets + arms
    eyes[:, 2] += back[2] + back[1] * grades
    # High enough to see the track over the ground between, and never sooner down than that allows.
    for share in np.linspace(0.3, 1, 8):
        over = floor_at(scene, targets + share * arms) + 0.1 * share * distance - targets[:, 2]
        eyes[:, 2] = np.fmax(eyes[:, 2], targets[:, 2] + over / share)
    reach = max(round(calm / 2), 1)
    highest = np.lib.stride_tricks.sliding_window_view(np.pad(eyes[:, 2], reach, "edge"), 2 * reach + 1).max(
        1
    )
    eyes[:, 2] = _smoothed(highest, reach / 3)
    keys = np.linspace(0, _STEPS, _KEYS).astype(int)
    rows = zip(eyes[keys].tolist(), targets[keys].tolist(), (keys * seconds / _STEPS).tolist(), strict=True)
    return [
        Pose(row, tuple(eye), tuple(target), None, time) for row, (eye, target, time) in enumerate(rows, 1)
    ]


def _on_ground(path: Path, scene: Scene) -> Floats:
    """The points of the file's tracks, or else of its routes, that lie on the terrain."""
    layers = (read_shapes(path, str(path), layer)[0].xy for layer in ("tracks", "routes"))
    if (places := next((found for found in layers if len(found) > 1), None)) is None:
        raise InputError(f"{path}: has no track or route to follow; export one")
    points = np.column_stack(scene.terrain.to_world(*places.T))
    points = np.column_stack([points, floor_at(scene, points)])
    kept = points[np.isfinite(points).all(1)]
    if len(np.unique(kept, axis=0)) < 2:
        lon, lat = places[0]
        raise InputError(
            f"{path}: starts at longitude {lon:g}, latitude {lat:g}, and misses the terrain; check both"
        )
    if len(kept) < len(points):
        log.warning(
            "%s: %d of its %d points are off the terrain, and left out",
            path,
            len(points) - len(kept),
            len(points),
        )
    return np.asarray(kept)


def _smoothed(values: Floats, sigma: float) -> Floats:
    """By a Gaussian. The ends stay where they are."""
    reach = int(3 * sigma) + 1
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / max(sigma, 1e-3)) ** 2)
    padded = np.pad(values, reach, "reflect", reflect_type="odd")
    return np.convolve(padded, weights / weights.sum(), "valid").astype(np.float64)
