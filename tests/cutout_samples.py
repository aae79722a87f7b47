"""Small cards and meshes whose looks are known exactly."""

import numpy as np
import trimesh
from PIL import Image

RED = np.full((8, 8, 4), (200, 30, 30, 255), np.uint8)


def post(width=0.3, height=1.0):
    """A white box that stands on the origin."""
    return trimesh.creation.box(bounds=[[-width / 2, -width / 2, 0], [width / 2, width / 2, height]])


def panel(corners, texture, cutoff=0.5):
    """A masked quad. Its corners are those of the texture: bottom left, and on anticlockwise."""
    material = trimesh.visual.material.PBRMaterial(
        baseColorTexture=Image.fromarray(texture), alphaMode="MASK", alphaCutoff=cutoff
    )
    visual = trimesh.visual.TextureVisuals([[0, 0], [1, 0], [1, 1], [0, 1]], material)
    return trimesh.Trimesh(corners, [[0, 1, 2], [0, 2, 3]], visual=visual, process=False)


def disc(side=64, radius=0.4):
    """Red, and black where it is clear."""
    y, x = (np.indices((side, side)) + 0.5) / side - 0.5
    return RED[0, 0] * (np.hypot(x, y) < radius)[..., None].astype(np.uint8)


def pixels_of(frame, name):
    (label,) = (label for label, known in frame.legend.items() if known == name)
    return frame.label == label


def feet(species):
    """From the eye to each plant that the last frame drew, read from the GPU's own lists."""
    queue, counts, capacity = species._gpu.queue, species.counts(), species.capacity
    lists = np.frombuffer(queue.read_buffer(species.lists.lists, 0, 4 * capacity), np.uint32)
    drawn = np.concatenate([lists[: counts["meshes"]], lists[capacity - counts["quads"] :]])
    texture = species.lists.instances
    texels = queue.read_texture({"texture": texture}, {"bytes_per_row": 16 * texture.width}, texture.size)
    records = np.frombuffer(texels, np.float32).reshape(-1, 12)
    return records[drawn, :3].astype(float)


def gaps(points, others):
    """From each point to the nearest of the others."""
    return np.linalg.norm(points[:, None] - others, axis=2).min(1)
