"""Whether a backend draws the right picture: against the heights themselves, and against another backend."""

import numpy as np
from numpy.typing import NDArray

from wgterrain.render.frame import Frame
from wgterrain.scene.camera import Camera
from wgterrain.scene.scene import Scene

_RAYS = 16  # a side of the grid of pixels that are checked
_MOST_ASTRAY = 0.15  # of those rays; the rest allows for ridges, which an error of a pixel moves
_BLOCK_PX = 4  # adapters filter textures differently, which averaging over a block takes out
_FAR_LEVELS = 32
MOST_DIFFERENCE = 4.0
MOST_FAR_SHARE = 0.01


def fault_in(frame: Frame, camera: Camera, scene: Scene, ground_labels: int) -> str | None:
    """What shows `frame` to be wrong with no other picture to go by. It needs the G-buffer."""
    height, width, _ = frame.scene.shape
    if min(width, height) < _RAYS:
        return None
    if (frame.scene == frame.scene[0, 0]).all():
        return "the picture is one flat colour"
    lens, rotation, _ = camera.to_opencv((width, height))
    steps = (np.arange(_RAYS) + 0.5) / _RAYS
    columns, rows = (grid.astype(int).ravel() for grid in np.meshgrid(steps * width, steps * height))
    pixels = np.column_stack([columns, rows, np.ones_like(rows)])
    rays = pixels @ np.linalg.inv(lens).T @ rotation
    labels, terrain = frame.label[rows, columns], scene.terrain

    hits = terrain.raycast(np.broadcast_to(camera.eye, rays.shape), rays)
    # Sky is right in a tile map's holes, which a ray cast does not know, and over a very coarse ridge.
    expects_ground = scene.material.kind != "tiles" and frame.stats.pixel_error < _MOST_ASTRAY * height
    missing = np.isfinite(hits[:, 2]) & (labels == 0) & expects_ground

    drawn = (labels > 0) & (labels <= ground_labels)
    true = frame.position[rows, columns][drawn].astype(float)
    true[:, 2] = terrain.height_at(true[:, 0], true[:, 1])
    seen = (true - camera.eye) @ rotation.T @ lens.T
    error_px = np.linalg.norm(seen[:, :2] / seen[:, 2:] - pixels[drawn, :2], axis=1)
    misplaced = ~(error_px <= frame.stats.pixel_error + 1)

    astray = (missing.sum() + misplaced.sum()) / len(rays)
    return (
        f"the ground is missing or misplaced in {astray:.0%} of a picture" if astray > _MOST_ASTRAY else None
    )


def thumbnail(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    from PIL import Image

    return np.asarray(Image.fromarray(picture).reduce(_BLOCK_PX))


def difference(pictures: NDArray[np.uint8], reference: NDArray[np.uint8]) -> tuple[float, float]:
    """Of stacks of thumbnails, at their worst: the mean in levels of 255, and the share that is far off."""
    gaps = abs(pictures.astype(np.int16) - reference)
    far = gaps.max(axis=3) > _FAR_LEVELS
    return float(gaps.mean(axis=(1, 2, 3)).max()), float(far.mean(axis=(1, 2)).max())
