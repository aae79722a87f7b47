"""Small random grounds, and their triangles listed one by one from the conventions."""

import numpy as np

from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.memory_store import MemoryStore


def field_with(heights, cell_size=(1.0, 1.0), exaggeration=1.0, drop=0.0, opacity=None):
    field = HeightField(MemoryStore(np.array(heights, np.float32)), cell_size, exaggeration, opacity=opacity)
    field.drop_per_m2 = drop
    return field


def random_surface(seed, largest=40):
    """By seed: plain, with voids, with holes or with both; every third one is exaggerated and curved."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(2, largest, 2) if seed % 5 else (33, 33)
    heights = 900 + rng.normal(size=shape).cumsum(axis=0).cumsum(axis=1) * 0.3
    if seed & 1 and min(shape) > 4:
        heights[rng.random(shape) < 0.02] = np.nan
        heights[: shape[0] // 2, shape[1] // 3 : shape[1] // 2] = np.nan
    opacity = rng.integers(60, 256, rng.integers(3, 12, 2), np.uint8) if seed & 2 else None
    drawn = (1.7, 2e-4) if seed % 3 == 0 else (1.0, 0.0)
    return field_with(heights, tuple(rng.uniform(0.5, 4, 2)), *drawn, opacity)


def extent(surface):
    return (np.array(surface.store.shape[::-1]) - 1) * surface.cell_size


def samples(surface):
    """`[y, x]` is that sample's drawn position."""
    heights = surface.store.north_first[::-1].astype(float)
    y, x = np.indices(heights.shape) * np.array(surface.cell_size[::-1])[:, None, None]
    width, depth = extent(surface)
    drop = surface.drop_per_m2 * ((x - width / 2) ** 2 + (y - depth / 2) ** 2)
    return np.stack([x, y, heights * surface.exaggeration - drop], axis=-1)


def triangles(surface):
    """`(n, 3, 3)`: every triangle without a void, anticlockwise. Holes are not cut."""
    grid = samples(surface)
    found = []
    for y, x in np.ndindex(grid.shape[0] - 1, grid.shape[1] - 1):
        sw, se, nw, ne = grid[y, x], grid[y, x + 1], grid[y + 1, x], grid[y + 1, x + 1]
        found += [(sw, se, ne), (sw, ne, nw)] if (x + y) % 2 == 0 else [(sw, se, nw), (se, ne, nw)]
    found = np.array(found)
    return found[np.isfinite(found).all(axis=(1, 2))]


def is_opaque(surface, points):
    """Bilinear filtering, as one linear interpolation along each axis."""
    if surface.opacity is None:
        return np.ones(len(points), bool)
    rows, cols = surface.opacity.texels.shape
    width, depth = extent(surface)
    along = np.array(
        [
            np.interp(points[:, 0], (np.arange(cols) + 0.5) * width / cols, row)
            for row in surface.opacity.texels
        ]
    )
    centres = (np.arange(rows) + 0.5) * depth / rows
    values = [np.interp(depth - y, centres, column) for y, column in zip(points[:, 1], along.T, strict=True)]
    return np.array(values) / 255 >= 0.5 - 1e-9


def heights_on(corners, points):
    """`[point, triangle]`: the triangle's height at the point, or NaN if the point is outside it."""
    edges = corners[:, 1:] - corners[:, :1]
    weights = np.einsum(
        "ptk,tkw->ptw", points[:, None, :2] - corners[:, 0, :2], np.linalg.inv(edges[..., :2])
    )
    inside = (weights.min(axis=2) >= -1e-10) & (weights.sum(axis=2) <= 1 + 1e-10)
    return np.where(inside, corners[:, 0, 2] + (weights * edges[..., 2]).sum(axis=2), np.nan)
