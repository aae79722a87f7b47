"""The pieces that built-in plants are made of: limbs, sprays, lobes of leaves and patches."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from wgterrain.formats.meshes.model import Part, joined
from wgterrain.procedural import foliage
from wgterrain.procedural.noise import Field

UP = np.array([0.0, 0.0, 1.0])
GOLDEN_ANGLE = np.pi * (3 - 5**0.5)
_BARK_REPEAT_M = 9.0


def heading(angle: float, rise: float) -> Field:
    return unit(np.array([np.cos(angle), np.sin(angle), rise]))


def spray(
    rng: np.random.Generator, root: Field, reach: Field, crown_radius: float, tone: float, width: float = 0.36
) -> Part:
    """A kite that is folded down along its spine, and darker towards the trunk."""
    uvs = np.array([[0, 0.5], [foliage.BOUGH_WIDEST_U, 0], [1, 0.5], [foliage.BOUGH_WIDEST_U, 1]])
    side, length = unit(reach[[1, 0, 2]] * [-1, 1, 0]), np.linalg.norm(reach)
    droops = width * rng.uniform(0.35, 1.15, 2)
    wings = [
        root + 0.56 * reach + length * (width * s * side - d * UP)
        for s, d in zip((-1, 1), droops, strict=True)
    ]
    positions = np.array([root, wings[0], root + reach, wings[1]])
    out = positions * [1, 1, 0] / crown_radius
    normals = unit(out + 0.3 * reach / length + 0.7 * UP + 0.4 * np.outer([0, -1, 0, 1], side))
    shade = tone * (0.5 + 0.55 * np.hypot(out[:, 0], out[:, 1])) * [0.6, 0.8, 1.15, 0.8]
    return card(positions, normals, uvs, shade, rng.uniform(0.82, 1))


def leafy_lobe(
    rng: np.random.Generator,
    at: Field,
    radius: float,
    crown: Field,
    crown_radius: float,
    cards: int,
    half: float,
) -> list[Part]:
    """Square cards, `half` a side from centre to edge, spread over a ball of leaves within a crown."""
    uvs = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    warmth, patches = rng.uniform(0.8, 1), []
    for index in range(cards):
        z, angle = 1 - 1.7 * (index + 0.5) / cards, index * GOLDEN_ANGLE + 9 * warmth
        out = np.array([np.cos(angle), np.sin(angle), 0]) * np.sqrt(1 - z * z) + z * UP
        out = unit(out + 0.5 * (at - crown) / crown_radius)
        facing = unit(out + 0.45 * rng.normal(size=3))
        across = unit(np.cross(facing, rng.normal(size=3)))
        axes = np.array([across, np.cross(facing, across)]) * half * rng.uniform(0.8, 1.1)
        positions = at + radius * out * rng.uniform(0.55, 1.15) * [1, 1, 0.7] + (2 * uvs - 1) @ axes
        offsets = (positions - crown) / crown_radius
        normals = unit(offsets + 0.55 * unit(positions - at) + 0.45 * UP)
        shade = (
            0.25
            + 0.55 * np.linalg.norm(offsets, axis=1)
            + 0.22 * (positions[:, 2] - at[2]) / (radius + half) * 2
        )
        patches.append(card(positions, normals, uvs, np.clip(shade, 0.3, 1), warmth))
    return patches


def card(positions: Field, normals: Field, uvs: Field, shade: Field, warmth: float) -> Part:
    colors = np.minimum(shade, 1)[:, None] * [warmth, 1, 1]
    return patch(positions, normals, uvs * foliage.FOLIAGE_SHARE, colors, np.array([[0, 1, 2], [0, 2, 3]]))


def limb(spine: Field, radii: list[float], sides: int) -> Part:
    """A tapering tube of bark, darker as it climbs into the crown."""
    along = unit(spine[-1] - spine[0])
    across = unit(np.cross(along, [0.1, 1, 0]))
    turns = np.linspace(0, 1, sides + 1)[:, None]
    ring = np.cos(2 * np.pi * turns) * across + np.sin(2 * np.pi * turns) * np.cross(along, across)
    positions = (spine[:, None] + np.array(radii)[:, None, None] * ring).reshape(-1, 3)
    us = np.interp(turns[:, 0], [0, 0.5, 1], [*foliage.BARK_U, foliage.BARK_U[0]])
    lengths = np.append(0, np.linalg.norm(np.diff(spine, axis=0), axis=1).cumsum()) + spine[0, 2]
    repeat_m = _BARK_REPEAT_M * min(max(radii) / 0.22 + 0.2, 1.6)
    uvs = np.array([(u, -length / repeat_m) for length in lengths for u in us])
    shade = np.clip(1 - 0.09 * positions[:, 2:], 0.4, 1).repeat(3, 1)
    return patch(positions, np.tile(ring, (len(spine), 1)), uvs, shade, grid_faces(len(spine), sides + 1))


def grid_faces(rows: int, cols: int) -> Field:
    corners = np.arange(rows * cols).reshape(rows, cols)[:-1, :-1].reshape(-1, 1, 1)
    return np.asarray(corners + np.array([[0, 1, cols + 1], [0, cols + 1, cols]])).reshape(-1, 3)


def patch(positions: Field, normals: Field, uvs: Field, colors: Field, faces: Field) -> Part:
    """A piece of a plant, with every triangle's front on the side of its normals."""
    a, b, c = positions[faces.T]
    backwards = np.linalg.det(np.stack([b - a, c - a, normals[faces].sum(1)], axis=1)) < 0
    faces = np.where(backwards[:, None], faces[:, ::-1], faces).astype(np.uint32)
    colors = np.column_stack([colors, np.ones(len(colors))])
    positions, normals, uvs, colors = (v.astype(np.float32) for v in (positions, normals, uvs, colors))
    return Part(positions, normals, uvs, colors, faces, None, 0.0)


def textured(patches: list[Part], texture: NDArray[np.uint8], cutoff: float) -> Part:
    return replace(joined(patches), texture=texture, cutoff=cutoff)


def unit(vectors: Field) -> Field:
    return np.asarray(vectors / np.sqrt((vectors * vectors).sum(-1, keepdims=True)))
