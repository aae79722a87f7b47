"""A camera and a picture size. Only this and wgsl/lib/projection.wgsl know how it projects."""

import math
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.gpu.structs import Struct
from wgterrain.heightfield.field import Floats, HeightField
from wgterrain.scene.camera import Camera, Vector, lens
from wgterrain.scene.camera import axes as axes_of
from wgterrain.scene.scene import Water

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
    range_m="f32",  # these two are an OrthographicView's
    far_m="f32",
    lens_px="vec4f",  # the rest is for lib/bent.wgsl: the final picture's focal lengths and centre,
    lens_over="vec4f",  # k1, k2, k3 and p1,
    lens_under="vec4f",  # k4, k5, k6 and p2,
    lens_right="vec3f",  # and a panorama's axes, in this view's
    lens_down="vec3f",
    lens_forward="vec3f",
)

_NEAREST_M = 1e-6
_HEADROOM_M = 100.0, 1000.0  # over the ground, for what stands on it: on a tiny terrain, and on any other
_USUAL_HEIGHTS = 0.5 / math.tan(math.radians(25))  # the focal length of a lens of 50 degrees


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
    final_px: float = 1.0  # the size of the final picture's pixels, unless it is magnified too
    magnification: int = 1  # of a picture that will be averaged down
    bent: dict[str, Any] | None = None  # the uniform's `lens_*`, if a distorted picture is gathered from this

    @classmethod
    def of(cls, camera: Camera, size: tuple[int, int], time_s: float = 0.0) -> "View":
        (fx, _, cx), (_, fy, cy), _ = lens(camera, size)
        axes = np.array(axes_of(camera.eye, camera.target, camera.up))
        centre = cx + 0.5, cy + 0.5
        if camera.width is None:
            return cls(camera.eye, axes, (fx, fy), centre, size, time_s)
        range_m = _USUAL_HEIGHTS * size[1] / fy
        focal = fx * range_m, fy * range_m
        return OrthographicView(camera.eye, axes, focal, centre, size, time_s, range_m=range_m)

    @property
    def is_orthographic(self) -> bool:
        return bool(self.projection)

    @property
    def projection(self) -> dict[str, float]:
        """What the uniform holds for other projections than a perspective."""
        return {}

    def facing(self, field: HeightField, water: Water | None, whole: "View") -> "View":
        """The same picture, from an eye that has all of the scene ahead, if the projection lets it move."""
        return self

    def camera_depths(self, depth: NDArray[np.float32]) -> NDArray[np.float32]:
        """From the camera's own eye, where `facing` has moved this one."""
        return depth

    def sides_in_view(self, field: HeightField) -> tuple[bool, ...]:
        """Whether the block's south, east, north and west sides face the camera."""
        x, y, _ = self.eye
        return y < 0, x > field.extent_m[0], y > field.extent_m[1], x < 0

    def magnified(self, factor: int) -> "View":
        (fx, fy), (cx, cy), (width, height) = self.focal_px, self.centre_px, self.size
        size = width * factor, height * factor
        return replace(
            self,
            focal_px=(fx * factor, fy * factor),
            centre_px=(cx * factor, cy * factor),
            size=size,
            magnification=factor,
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
        across, down, (x, y, z) = self.axes.tolist()
        sides = (across, 1, left), (across, -1, right), (down, 1, top), (down, -1, bottom)
        return np.array(
            [(s * (a - at * x), s * (b - at * y), s * (c - at * z), 0.0) for (a, b, c), s, at in sides]
        )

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

    @property
    def pixel_tangents(self) -> list[Floats]:
        """Of each column's centre, and of each row's."""
        sides = zip(self.size, self.centre_px, self.focal_px, strict=True)
        return [(np.arange(count) + 0.5 - centre) / focal for count, centre, focal in sides]

    def positions(self, depth: NDArray[np.float32]) -> NDArray[np.float32]:
        """The world position of every pixel's centre, at its depth."""
        across, down = self.pixel_tangents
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
    def leans(self) -> list[tuple[float, float]]:
        """Two level vectors. Their products with a point, over its depth, are F (up.xy - q up.z) there."""
        *sideways, (x, y, z) = self.axes.tolist()
        sides = zip(sideways, self.focal_px, strict=True)
        return [(focal * (c * x - z * a), focal * (c * y - z * b)) for (a, b, c), focal in sides]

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
            **self.projection,
            **self.bent or {},
        )


@dataclass(frozen=True, kw_only=True)
class OrthographicView(View):
    """Everything looks as it would from `range_m` away: its size, its detail and its haze."""

    range_m: float
    far_m: float = 1.0  # the depth at which the z-buffer ends
    camera_depth_m: float = 0.0  # of this eye, for the camera

    def facing(self, field: HeightField, water: Water | None, whole: View) -> View:
        low, high = field.drawn_range
        across_m = math.hypot(*field.extent_m)
        room_m = min(_HEADROOM_M[0] + across_m, _HEADROOM_M[1])
        top = max(high, high if water is None else water.level * field.exaggeration) + room_m
        sides = [(-room_m, side + room_m) for side in field.extent_m]
        corners = np.array(list(product(*sides, (low - room_m - 0.02 * across_m, top))))
        depths, forward = (corners - self.eye) @ self.axes[2], self.axes[2]
        near, far = depths.min(), depths.max()
        if forward[2] < -1e-6:
            whole = whole if whole.eye == self.eye else self  # tiles share an eye
            lowest = min(whole.ray(at)[0][2] for at in product((0, whole.size[0]), (0, whole.size[1])))
            behind_m = 30 * across_m if water and water.sea else 0  # a sea goes on past the corners
            near = np.clip((top - lowest) / forward[2], near - behind_m, far)
        return replace(
            self,
            eye=tuple((self.eye + near * forward).tolist()),
            far_m=float(far - near + 0.1 * self.range_m),
            camera_depth_m=self.camera_depth_m + float(near),
        )

    def camera_depths(self, depth: NDArray[np.float32]) -> NDArray[np.float32]:
        return depth + np.float32(self.camera_depth_m)

    def sides_in_view(self, field: HeightField) -> tuple[bool, ...]:
        east, north, _ = self.axes[2].tolist()
        return north > 1e-9, east < -1e-9, north < -1e-9, east > 1e-9

    @property
    def planes(self) -> Floats:
        left, right, top, bottom = np.multiply(self.tangents, self.range_m)
        across, down, _ = self.axes
        return np.array([(*across, -left), (*-across, right), (*down, -top), (*-down, bottom)])

    def ray(self, pixel: tuple[float, float]) -> tuple[Floats, Floats]:
        aside = np.subtract(pixel, self.centre_px) / self.focal_px * self.range_m
        return self.eye + aside @ self.axes[:2], self.axes[2]

    def project(self, points: Floats) -> tuple[Floats, Floats]:
        seen = (points - self.eye) @ self.axes.T
        return seen[..., :2] / self.range_m * self.focal_px + self.centre_px, seen[..., 2]

    def positions(self, depth: NDArray[np.float32]) -> NDArray[np.float32]:
        across, down = (tangents * self.range_m for tangents in self.pixel_tangents)
        position = np.empty((*depth.shape, 3), np.float32)
        for axis, (right, below, forward) in enumerate(self.axes.T):
            position[..., axis] = (
                np.add.outer(down * below + self.eye[axis], across * right) + forward * depth
            )
        return position

    def shrinking(self, depth_m: Floats) -> Floats:
        return np.full_like(depth_m, self.range_m, np.float64)

    @property
    def pixels_per_slope(self) -> float:
        """Looking down it would be none, and the floor keeps the heights about as true as the places."""
        return max(math.hypot(*self.axes[:2, 2] * self.focal_px), 0.7 * min(self.focal_px))

    @property
    def projection(self) -> dict[str, float]:
        return {"range_m": self.range_m, "far_m": self.far_m}
