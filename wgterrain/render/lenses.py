"""How a camera maps rays to pixels, where that may be a distorted lens or a panorama.

Points are in metres from the eye, in the camera's axes, and the top-left pixel's centre is (0.5, 0.5).
wgsl/lib/bent.wgsl has the same two mappings.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from wgterrain.heightfield.field import Floats
from wgterrain.scene.camera import Camera, lens

WIDEST_TANGENT = 3.0  # of a distorted lens: 72 degrees off its axis


@dataclass(frozen=True)
class Lens:
    """A pinhole."""

    size: tuple[int, int]
    focal_px: tuple[float, float]
    centre_px: tuple[float, float]

    @cached_property
    def rays(self) -> Floats:
        """Of each pixel's centre, at a depth of one metre. NaN where the lens has none."""
        return np.dstack([*self._grid(), np.ones(self.size[::-1])])

    def points(self, depth: NDArray[np.float32]) -> Floats:
        return self.rays * depth[..., None]

    def moved_points(self, depth: NDArray[np.float32], turn: Floats, shift: Floats) -> Floats:
        """`points` in other axes. They are in single precision and a plane an axis, which is far faster."""
        moved = np.einsum("ij,jyx->iyx", turn.astype(np.float32), self._planes)
        moved *= depth
        moved += shift.astype(np.float32)[:, None, None]
        return np.asarray(np.moveaxis(moved, 0, -1))

    @cached_property
    def _planes(self) -> NDArray[np.float32]:
        return np.ascontiguousarray(np.moveaxis(self.rays, -1, 0), np.float32)

    def project(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """Columns, rows and depths. A point that the lens has no place for is at NaN."""
        depth = np.where(points[..., 2] > 0, points[..., 2], np.nan)
        return *self._pixels(points[..., 0] / depth, points[..., 1] / depth), depth

    def _pixels(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        return x * self.focal_px[0] + self.centre_px[0], y * self.focal_px[1] + self.centre_px[1]

    def _grid(self) -> list[Floats]:
        """What `_pixels` takes to the pixels' centres."""
        sides = zip(self.size, self.centre_px, self.focal_px, strict=True)
        return list(
            np.meshgrid(*((np.arange(count) + 0.5 - centre) / focal for count, centre, focal in sides))
        )


@dataclass(frozen=True)
class Parallel(Lens):
    """Orthographic. Its focal lengths are in pixels a metre."""

    def points(self, depth: NDArray[np.float32]) -> Floats:
        return np.dstack([*self._grid(), depth])

    def moved_points(self, depth: NDArray[np.float32], turn: Floats, shift: Floats) -> Floats:
        return self.points(depth) @ turn.T + shift  # far from the eye, so in double precision

    def project(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        return *self._pixels(points[..., 0], points[..., 1]), points[..., 2]


@dataclass(frozen=True)
class Equirectangular(Lens):
    """Its focal lengths are in pixels a radian, and its depth is the distance."""

    @cached_property
    def rays(self) -> Floats:
        turn, fall = self._grid()
        return np.dstack([np.sin(turn) * np.cos(fall), np.sin(fall), np.cos(turn) * np.cos(fall)])

    def project(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        x, y, z = np.moveaxis(points, -1, 0)
        level = np.hypot(x, z)
        return *self._pixels(np.arctan2(x, z), np.arctan2(y, level)), np.hypot(level, y)


@dataclass(frozen=True)
class Distorted(Lens):
    """Brown and Conrady's model, with OpenCV's k1, k2, p1, p2, k3, k4, k5 and k6."""

    coefficients: tuple[float, ...]

    def bend(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        p1, p2 = self.coefficients[2:4]
        square = x * x + y * y
        radial = self._radial(square) + 2 * (p1 * y + p2 * x)
        return x * radial + p2 * square, y * radial + p1 * square

    def _radial(self, square: Floats) -> Floats:
        k1, k2, _, _, k3, k4, k5, k6 = self.coefficients
        return (1 + square * (k1 + square * (k2 + square * k3))) / (
            1 + square * (k4 + square * (k5 + square * k6))
        )

    @cached_property
    def _outward(self) -> tuple[Floats, Floats]:
        """Tangents, and what the radial terms make of them, as far out as the polynomial keeps rising."""
        tangents = np.linspace(0, WIDEST_TANGENT, 3001)
        with np.errstate(all="ignore"):
            bent = tangents * self._radial(tangents**2)
        end = int(np.argmin(np.append(np.diff(bent) > 0, False))) + 1
        return tangents[:end], bent[:end]

    @cached_property
    def rays(self) -> Floats:
        """By Newton's method, from where the radial terms alone would put them."""
        (u, v), (tangents, bent), step = self._grid(), self._outward, 1e-7
        radius = np.maximum(np.hypot(u, v), 1e-12)
        shrink = np.interp(radius, bent, tangents) / radius
        x, y = u * shrink, v * shrink
        with np.errstate(all="ignore"):
            for _ in range(8):
                at_u, at_v = self.bend(x, y)
                is_found = np.hypot(u - at_u, v - at_v) * max(self.focal_px) < 1e-4
                if is_found.all():
                    break
                (a, c), (b, d) = (
                    ((to_u - at_u) / step, (to_v - at_v) / step)
                    for to_u, to_v in (self.bend(x + step, y), self.bend(x, y + step))
                )
                x = x + (d * (u - at_u) - b * (v - at_v)) / (a * d - b * c)
                y = y + (a * (v - at_v) - c * (u - at_u)) / (a * d - b * c)
            is_found &= np.hypot(x, y) <= tangents[-1]
        return np.where(is_found[..., None], np.dstack([x, y, np.ones_like(x)]), np.nan)

    def project(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """Past its turning point the polynomial would bring far-off points back into the picture."""
        depth = np.where(points[..., 2] > 0, points[..., 2], np.nan)
        x, y = points[..., 0] / depth, points[..., 1] / depth
        x[np.hypot(x, y) > self._outward[0][-1]] = np.nan
        return *self._pixels(*self.bend(x, y)), depth


def lens_of(camera: Camera, size: tuple[int, int]) -> Lens:
    (fx, _, cx), (_, fy, cy), _ = lens(camera, size)
    common = size, (fx, fy), (cx + 0.5, cy + 0.5)
    if camera.panoramic:
        return _known(
            Equirectangular(size, (size[0] / math.tau, size[1] / math.pi), (size[0] / 2, size[1] / 2))
        )
    if camera.distortion:
        return _known(Distorted(*common, (*camera.distortion, 0.0, 0.0, 0.0)[:8]))
    return _known(Lens(*common) if camera.width is None else Parallel(*common))


@lru_cache(2)
def _known(made: Lens) -> Lens:
    """An equal one from before, whose rays have been worked out."""
    return made
