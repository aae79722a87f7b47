"""A camera and a picture size, in the terms that the shaders and the culling use."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from wgterrain.gpu.structs import VIEW
from wgterrain.scene.camera import Camera, Vector
from wgterrain.scene.terrain import Terrain


@dataclass(frozen=True)
class Shot:
    """The top-left pixel's centre is (0.5, 0.5)."""

    eye: Vector
    axes: NDArray[np.float64]  # rows: right, down, forward
    focal_px: tuple[float, float]
    centre_px: tuple[float, float]
    size: tuple[int, int]
    time_s: float = 0.0
    origin_px: tuple[int, int] = (0, 0)  # of a tile, in the whole picture

    @classmethod
    def of(cls, camera: Camera, size: tuple[int, int], time_s: float = 0.0) -> "Shot":
        lens, axes, _ = camera.to_opencv(size)
        (fx, _, cx), (_, fy, cy), _ = lens.tolist()
        return cls(camera.eye, axes, (fx, fy), (cx + 0.5, cy + 0.5), size, time_s)

    def magnified(self, factor: int) -> "Shot":
        (fx, fy), (cx, cy), (width, height) = self.focal_px, self.centre_px, self.size
        size = width * factor, height * factor
        return replace(
            self, focal_px=(fx * factor, fy * factor), centre_px=(cx * factor, cy * factor), size=size
        )

    def tile(self, origin: tuple[int, int], size: tuple[int, int]) -> "Shot":
        centre = self.centre_px[0] - origin[0], self.centre_px[1] - origin[1]
        return replace(self, centre_px=centre, size=size, origin_px=origin)

    @property
    def tangents(self) -> tuple[float, float, float, float]:
        """Of the picture's left, right, top and bottom edges, from the view axis."""
        (fx, fy), (cx, cy), (width, height) = self.focal_px, self.centre_px, self.size
        return -cx / fx, (width - cx) / fx, -cy / fy, (height - cy) / fy

    @property
    def planes(self) -> NDArray[np.float64]:
        """The inward normals of the frustum's four sides, which pass through the eye. Not of unit length."""
        left, right, top, bottom = self.tangents
        in_camera: NDArray[np.float64] = np.array(
            [[1, 0, -left], [-1, 0, right], [0, 1, -top], [0, -1, bottom]]
        )
        return in_camera @ self.axes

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

    def pack(self, terrain: Terrain, map_bias: float = 0.0, horizon_dip: float = 0.0) -> bytes:
        """As a `View`."""
        (rows, cols), (cell_x, cell_y), (x, y, z) = terrain.shape, terrain.cell_size, self.eye
        sample = min(max(round(x / cell_x), 0), cols - 1), min(max(round(y / cell_y), 0), rows - 1)
        coarse_z = float(np.float32(z))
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
            map_bias=map_bias,
        )
