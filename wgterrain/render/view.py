"""A camera and a picture size. Only this and wgsl/lib/projection.wgsl know that it is a perspective."""

import math
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from wgterrain.gpu.structs import Struct
from wgterrain.heightfield.field import Floats, HeightField
from wgterrain.scene.camera import Camera, Vector

# The GPU works relative to the eye, which is a whole sample plus a remainder.
VIEW = Struct(
    "View",
    right="vec3f",
    time_s="f32",
    down="vec3f",
    eye_z_m="f32",
    forward="vec3f",
    metres_per_pixel="f32",  # at a depth of one metre
    eye_rest_m="vec3f",  # from (eye_sample, eye_z_m) to the eye
    horizon_dip="f32",  # the sine of how far the sky reaches below the level
    eye_sample="vec2i",
    focal_px="vec2f",
    centre_px="vec2f",
    size_px="vec2f",
    origin_px="vec2f",  # of this tile in the whole picture
    datum_m="f32",  # a true height near the eye, over which the mesh keeps its heights
    datum_from_eye_m="f32",  # the same as drawn
    map_bias="f32",  # levels by which the ground's maps are coarser than the pixels
)

_NEAREST_M = 1e-6


@dataclass(frozen=True)
class View:
    """The top-left pixel's centre is (0.5, 0.5)."""

    eye: Vector
    axes: NDArray[np.float64]  # rows: right, down, forward
    focal_px: tuple[float, float]
    centre_px: tuple[float, float]
    size: tuple[int, int]
    time_s: float = 0.0
    origin_px: tuple[int, int] = (0, 0)  # of a tile, in the whole picture

    @classmethod
    def of(cls, camera: Camera, size: tuple[int, int], time_s: float = 0.0) -> "View":
        lens, axes, _ = camera.to_opencv(size)
        (fx, _, cx), (_, fy, cy), _ = lens.tolist()
        return cls(camera.eye, axes, (fx, fy), (cx + 0.5, cy + 0.5), size, time_s)

    def magnified(self, factor: int) -> "View":
        (fx, fy), (cx, cy), (width, height) = self.focal_px, self.centre_px, self.size
        size = width * factor, height * factor
        return replace(
            self, focal_px=(fx * factor, fy * factor), centre_px=(cx * factor, cy * factor), size=size
        )

    def tile(self, origin: tuple[int, int], size: tuple[int, int]) -> "View":
        centre = self.centre_px[0] - origin[0], self.centre_px[1] - origin[1]
        return replace(self, centre_px=centre, size=size, origin_px=origin)

    @property
    def tangents(self) -> tuple[float, float, float, float]:
        """Of the picture's left, right, top and bottom edges, from the view axis."""
        (fx, fy), (cx, cy), (width, height) = self.focal_px, self.centre_px, self.size
        return -cx / fx, (width - cx) / fx, -cy / fy, (height - cy) / fy

    @property
    def planes(self) -> Floats:
        """The frustum's four sides. With a point from the eye and a 1, each gives a product that is positive
        inside. Their normals are not of unit length.
        """
        left, right, top, bottom = self.tangents
        planes = np.zeros((4, 4))
        planes[:, :3] = ((1, 0, -left), (-1, 0, right), (0, 1, -top), (0, -1, bottom)) @ self.axes
        return planes

    @property
    def corner_rays(self) -> Floats:
        """The directions of the frustum's four edges."""
        left, right, top, bottom = self.tangents
        return np.asarray([(x, y, 1) for x, y in product((left, right), (top, bottom))] @ self.axes)

    def ray(self, pixel: tuple[float, float]) -> tuple[Floats, Floats]:
        """Its origin, and its direction of unit length."""
        across, down = np.subtract(pixel, self.centre_px) / self.focal_px
        return np.array(self.eye), np.array([across, down, 1]) @ self.axes / math.hypot(across, down, 1)

    def project(self, points: Floats) -> tuple[Floats, Floats]:
        """Pixels and depths. A point that is not ahead of the eye lands far outside the picture."""
        seen = (points - self.eye) @ self.axes.T
        return seen[..., :2] / np.maximum(seen[..., 2:], _NEAREST_M) * self.focal_px + self.centre_px, seen[
            ..., 2
        ]

    def bounds_px(self, corners: Floats) -> tuple[float, float, float, float] | None:
        """Left, top, right and bottom of what is ahead of a convex body. They may lie off the picture."""
        depths = (corners - self.eye) @ self.axes[2]
        is_ahead = depths > _NEAREST_M
        if not is_ahead.any():
            return None
        if not is_ahead.all():  # cut the body where it passes the eye
            ahead, depth = corners[is_ahead, None], depths[is_ahead, None]
            share = (depth - _NEAREST_M) / (depth - depths[~is_ahead])
            cuts = ahead + (corners[~is_ahead] - ahead) * share[..., None]
            corners = np.concatenate([ahead[:, 0], cuts.reshape(-1, 3)])
        pixels, _ = self.project(corners)
        (left, top), (right, bottom) = pixels.min(axis=0).tolist(), pixels.max(axis=0).tolist()
        return left, top, right, bottom

    def positions(self, depth: NDArray[np.float32]) -> NDArray[np.float32]:
        """The world position of every pixel's centre, at its depth."""
        sides = zip(self.size, self.centre_px, self.focal_px, strict=True)
        across, down = ((np.arange(count) + 0.5 - centre) / focal for count, centre, focal in sides)
        position = np.empty((*depth.shape, 3), np.float32)
        for axis, (right, below, forward) in enumerate(self.axes.T):
            position[..., axis] = (
                np.add.outer(down * below + forward, across * right) * depth + self.eye[axis]
            )
        return position

    def shrinking(self, depth_m: Floats) -> Floats:
        """How many times smaller things look at a depth than at one metre."""
        return depth_m

    def pixel_size_m(self, depth_m: Floats) -> Floats:
        return self.shrinking(depth_m) / min(self.focal_px)

    @property
    def corner_cosine(self) -> float:
        """A point in view has at least this share of its distance as depth."""
        left, right, top, bottom = self.tangents
        return 1 / math.hypot(1, max(-left, right), max(-top, bottom))

    @property
    def pixels_per_slope(self) -> float:
        """The most pixels that a vertical metre, one metre deep, covers anywhere in the picture.

        A point at tangents q that rises by e moves by e F (up.xy - q up.z) / its new depth, in the camera's
        axes and with focal lengths F. That is convex in q, so a corner has the maximum.
        """
        left, right, top, bottom = self.tangents
        x, y, z = self.axes[:, 2].tolist()
        across = max(abs(x - left * z), abs(x - right * z))
        along = max(abs(y - top * z), abs(y - bottom * z))
        return math.hypot(across * self.focal_px[0], along * self.focal_px[1])

    @property
    def leans(self) -> Floats:
        """Two level vectors. Their products with a point, over its depth, are F (up.xy - q up.z) there."""
        sideways, forward = self.axes[:2], self.axes[2]
        leans = sideways[:, 2:] * forward[:2] - forward[2] * sideways[:, :2]
        return np.asarray(leans * np.array(self.focal_px)[:, None])

    def datum_m(self, field: HeightField) -> float:
        """Heights over it keep their precision near the eye, however high the ground lies."""
        low, high = field.store.range
        return float(np.float32(min(max(self.eye[2] / field.exaggeration, low), high)))

    def pack(
        self, field: HeightField, lod: "View | None" = None, map_bias: float = 0.0, horizon_dip: float = 0.0
    ) -> bytes:
        """As its uniform. `lod` is the view that the mesh was chosen for, if that is another."""
        (rows, cols), (cell_x, cell_y), (x, y, z) = field.shape, field.cell_size, self.eye
        sample = min(max(round(x / cell_x), 0), cols - 1), min(max(round(y / cell_y), 0), rows - 1)
        coarse_z, datum_m = float(np.float32(z)), (lod or self).datum_m(field)
        return VIEW.pack(
            horizon_dip=horizon_dip,
            right=self.axes[0],
            down=self.axes[1],
            forward=self.axes[2],
            time_s=self.time_s,
            eye_sample=sample,
            eye_z_m=coarse_z,
            eye_rest_m=(x - sample[0] * cell_x, y - sample[1] * cell_y, z - coarse_z),
            metres_per_pixel=1 / min(self.focal_px),
            focal_px=self.focal_px,
            centre_px=self.centre_px,
            size_px=self.size,
            origin_px=self.origin_px,
            datum_m=datum_m,
            datum_from_eye_m=datum_m * field.exaggeration - z,
            map_bias=map_bias,
        )
