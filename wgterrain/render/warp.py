"""A distorted picture or a panorama, gathered from larger perspective pictures, its faces.

The lit picture is interpolated. Every other array takes the one nearest pixel, so nothing is blended across
an edge, and wgsl/lib/bent.wgsl has turned that pixel's ray onto the very ray that is wanted.
"""

import logging
import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.heightfield.field import Floats
from wgterrain.limits import MAX_PICTURE_SIDE
from wgterrain.render.arrays import ON_SKY, Arrays
from wgterrain.render.lenses import Distorted, Lens
from wgterrain.render.view import View

log = logging.getLogger(__name__)

_FINER = 1.5  # over the square root of 2, so that no two pixels of a lens share one of its face
_MARGIN_PX = 6  # for the antialiasing
_CUBE = np.array(
    [
        [(1, 0, 0), (0, 0, -1), (0, 1, 0)],
        [(1, 0, 0), (0, 0, 1), (0, -1, 0)],
        [(-1, 0, 0), (0, 1, 0), (0, 0, -1)],
        [(0, 0, -1), (0, 1, 0), (1, 0, 0)],
        [(0, 0, 1), (0, 1, 0), (-1, 0, 0)],
        [(1, 0, 0), (0, 1, 0), (0, 0, 1)],
    ],
    float,
)


@dataclass(frozen=True, eq=False)
class Face:
    lens: Lens
    turn: Floats  # its axes, in the camera's
    focal_px: tuple[float, float]
    centre_px: tuple[float, float]
    size: tuple[int, int]
    pixels: NDArray[np.intp]  # that it fills, counted along the rows
    places: NDArray[np.float32]  # the column and the row of each, in the face
    depths: NDArray[np.float32]  # along the face's axis, of each one's ray

    @classmethod
    def covering(cls, lens: Lens, turn: Floats, pixels: NDArray[np.intp], focal_px: Floats) -> "Face":
        rays = lens.rays.reshape(-1, 3)[pixels] @ turn.T
        tangents = rays[:, :2] / rays[:, 2:]
        low, span = tangents.min(0), np.ptp(tangents, axis=0)
        focal = np.minimum(focal_px * _FINER, (MAX_PICTURE_SIDE - 4 * _MARGIN_PX) / np.maximum(span, 1e-9))
        centre, size = _MARGIN_PX - low * focal, np.ceil(span * focal).astype(int) + 2 * _MARGIN_PX
        places = (tangents * focal + centre).T.astype(np.float32, order="C")
        pairs = (tuple(pair.tolist()) for pair in (focal, centre, size))
        return cls(lens, turn, *pairs, pixels, places, rays[:, 2].astype(np.float32))  # type: ignore[call-arg,arg-type]

    def views(self, camera: View) -> tuple[View, View]:
        """What to draw, and what to choose the mesh and the plants for."""
        lens = self.lens
        bent: dict[str, Any] = {"lens_px": (*lens.focal_px, *lens.centre_px)}
        if isinstance(lens, Distorted):
            k1, k2, p1, p2, k3, k4, k5, k6 = lens.coefficients
            bent |= {"lens_over": (k1, k2, k3, p1), "lens_under": (k4, k5, k6, p2)}
        else:
            bent |= dict(zip(("lens_right", "lens_down", "lens_forward"), self.turn.T, strict=True))
        view = View(
            camera.eye, self.turn @ camera.axes, self.focal_px, self.centre_px, self.size, camera.time_s
        )
        (fx, fy), (cx, cy), (width, height) = np.divide(
            [self.focal_px, self.centre_px, self.size], _FINER
        ).tolist()
        lod = replace(view, focal_px=(fx, fy), centre_px=(cx, cy), size=(math.ceil(width), math.ceil(height)))
        return replace(view, bent=bent, final_px=_FINER), lod

    def paste(self, drawn: Arrays, whole: Arrays) -> None:
        """Adds the arrays that `whole` lacks."""
        columns, rows = self.places.astype(np.intp)
        for name, array in drawn.items():
            flat = array.reshape(-1, *array.shape[2:])
            values = self._between(flat) if name == "scene" else flat.take(rows * self.size[0] + columns, 0)
            if name not in whole:
                whole[name] = np.full((*self.lens.size[::-1], *array.shape[2:]), ON_SKY[name], array.dtype)
            part = values / self.depths if name == "depth" else values
            whole[name].reshape(-1, *array.shape[2:])[self.pixels] = part

    def _between(self, flat: NDArray[np.uint8]) -> NDArray[np.uint8]:
        (columns, rows), (right, down) = np.divmod(self.places[..., None] - 0.5, 1)
        first = rows[:, 0].astype(np.intp) * self.size[0] + columns[:, 0].astype(np.intp)
        above, below = (
            flat.take(at, 0) * (1 - right) + flat.take(at + 1, 0) * right
            for at in (first, first + self.size[0])
        )
        return np.asarray(above + (below - above) * down + 0.5, np.uint8)


@lru_cache(2)
def faces_of(lens: Lens) -> list[Face]:
    rays, focal = lens.rays, np.array(lens.focal_px)
    if not isinstance(lens, Distorted):
        nearest = (rays.reshape(-1, 3) @ _CUBE[:, 2].T).argmax(1)
        return [
            Face.covering(lens, _CUBE[side], np.flatnonzero(nearest == side), np.full(2, focal.max()))
            for side in np.unique(nearest)
        ]
    pixels = np.flatnonzero(np.isfinite(rays[..., 0]))
    if (blind := 1 - len(pixels) / rays[..., 0].size) > 0.5:
        raise InputError(
            f"camera distortion: {list(lens.coefficients[:5])} gives {blind:.0%} of the picture no ray; "
            "check that the order is k1, k2, p1, p2, k3, and that K is for this size"
        )
    if blind:
        log.warning("the lens's distortion gives %.2g%% of the picture no ray; it is left black", 100 * blind)
    steps = [np.linalg.norm(np.diff(rays[..., :2] * focal, axis=axis), axis=-1) for axis in (0, 1)]
    closest = min(np.fmin.reduce(step, None, initial=1.0) for step in steps)
    return [Face.covering(lens, np.eye(3), pixels, focal / max(closest, 0.4))]
