"""The built-in plants: cards of grass and flowers, and meshes of trees, a bush and a boulder.

Foliage is a few large cut-out cards. Their normals point out of the crown, not off the card, so that a
crown lights as one soft volume, and their vertex colours stand in for the shade inside it.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.meshes.model import Model, Part, joined
from wgterrain.procedural import foliage
from wgterrain.procedural.noise import Field

PLANT_TEXTURES = ("grass", "flowers")
PLANT_MODELS = ("fir", "broadleaf", "bush", "rock")

_UP = np.array([0.0, 0.0, 1.0])
_BARK_REPEAT_M = 9.0
_GOLDEN_ANGLE = np.pi * (3 - 5**0.5)


@cache
def plant_texture(name: str) -> NDArray[np.uint8]:
    """The card of "grass" or "flowers": (512, 512, 4), sRGB with straight alpha, read-only."""
    if name not in PLANT_TEXTURES:
        raise InputError(f"{name!r} is no built-in plant texture; choose from {', '.join(PLANT_TEXTURES)}")
    image = foliage.tuft(flowers=name == "flowers")
    image.flags.writeable = False
    return image


@cache
def plant_model(name: str) -> Model:
    """The "fir", "broadleaf", "bush" or "rock", at true size and standing on the origin.

    Trunks and the rock reach a little below it, so that they leave no gap on a slope.
    """
    if name not in PLANT_MODELS:
        raise InputError(f"{name!r} is no built-in plant mesh; choose from {', '.join(PLANT_MODELS)}")
    builders: tuple[Callable[[np.random.Generator], Part], ...] = (_fir, _broadleaf, _bush, _rock)
    return Model((builders[PLANT_MODELS.index(name)](np.random.default_rng(4)),))


def _fir(rng: np.random.Generator) -> Part:
    """A spiral of boughs that sag more the lower they are. The long ones are a fan of sprays."""
    height, boughs = 18.0, 108
    patches = [_limb(np.array([[0, 0, -0.5], [0, 0, 0.6], [0, 0, height - 0.6]]), [0.4, 0.25, 0.01], 6)]
    for index in range(boughs):
        up = (index / (boughs - 1)) ** 0.76
        angle = index * _GOLDEN_ANGLE + rng.uniform(-0.35, 0.35)
        length = (0.55 + 3.5 * (1 - up) ** 0.85) * rng.uniform(0.72, 1.15) * min(1, 0.75 + 3 * up)
        root, sag = _UP * (2.3 + (height - 2.85) * up), -0.45 - 0.15 * up + rng.uniform(-0.12, 0.12)
        along, tone = _heading(angle, sag), (0.85 + 0.15 * up) * rng.uniform(0.7, 1.15)
        # Where a spray starts and how long it is, as shares of the bough; its turn; its extra sag.
        fan = [(0.0, 1.0, 0.0, 0.0)]
        if length > 1.3:
            fan = [(0.0, 0.7, 0.0, -0.25), (0.38, 0.62, 0.0, 0.12)]
        if length > 2.0:
            fan += [(0.3, 0.55, -0.65, -0.3), (0.3, 0.55, 0.65, -0.3)]
        for start, share, turn, extra in fan:
            way = _heading(angle + turn + rng.uniform(-0.15, 0.15), sag + extra + rng.uniform(-0.15, 0.15))
            patches.append(
                _spray(
                    rng, root + along * start * length, way * share * length, length, tone, 0.36 + 0.1 * up**3
                )
            )
    for angle in (0, np.pi / 2):
        patches.append(_spray(rng, height * _UP, 1.6 * _heading(angle, -40), 0.3, 1, 0.17))
    return _part(patches, foliage.fir_atlas(), 0.5)


def _heading(angle: float, rise: float) -> Field:
    return _unit(np.array([np.cos(angle), np.sin(angle), rise]))


def _spray(
    rng: np.random.Generator, root: Field, reach: Field, crown_radius: float, tone: float, width: float = 0.36
) -> Part:
    """A kite that is folded down along its spine, and darker towards the trunk."""
    uvs = np.array([[0, 0.5], [foliage.BOUGH_WIDEST_U, 0], [1, 0.5], [foliage.BOUGH_WIDEST_U, 1]])
    side, length = _unit(reach[[1, 0, 2]] * [-1, 1, 0]), np.linalg.norm(reach)
    droops = width * rng.uniform(0.35, 1.15, 2)
    wings = [
        root + 0.56 * reach + length * (width * s * side - d * _UP)
        for s, d in zip((-1, 1), droops, strict=True)
    ]
    positions = np.array([root, wings[0], root + reach, wings[1]])
    out = positions * [1, 1, 0] / crown_radius
    normals = _unit(out + 0.3 * reach / length + 0.7 * _UP + 0.4 * np.outer([0, -1, 0, 1], side))
    shade = tone * (0.5 + 0.55 * np.hypot(out[:, 0], out[:, 1])) * [0.6, 0.8, 1.15, 0.8]
    return _card(positions, normals, uvs, shade, rng.uniform(0.82, 1))


def _broadleaf(rng: np.random.Generator) -> Part:
    """A forked trunk that carries a spiral of leafy lobes."""
    fork, centre, lobes = np.array([0.12, 0.05, 2.4]), np.array([0, 0, 6.2]), 22
    spine = np.array([[0, 0, -0.5], [0, 0, 0.6], fork, [-0.1, 0.1, 10]])
    patches = [_limb(spine, [0.5, 0.3, 0.25, 0.03], 6)]
    for index in range(lobes):
        up = index / (lobes - 1)
        radius = 3.4 * np.sqrt(1.01 - (1.55 * up - 0.55) ** 2) * rng.uniform(0.62, 1.1)
        lobe = radius * _heading(index * _GOLDEN_ANGLE, 0) + _UP * (3.7 + 6.9 * up)
        if index < 14 and index % 3 < 2:
            patches.append(_limb(np.array([fork + _UP * (5 * up - 0.3), lobe]), [0.12, 0.03], 3))
        patches += _lobe(rng, lobe, 1.0, centre, 5.0, 11, 0.85)
    return _part(patches, foliage.leaf_atlas((0.085, 0.135, 0.034), 0.062, 79, 1), 0.5)


def _bush(rng: np.random.Generator) -> Part:
    patches = []
    for index, (radius, z) in enumerate(
        [(0.6, 0.3), (0.55, 0.35), (0.6, 0.4), (0.45, 0.5), (0.4, 0.7), (0.1, 0.9)]
    ):
        lobe = radius * _heading(index * _GOLDEN_ANGLE, 0) + _UP * z
        patches += _lobe(rng, lobe, 0.3, 0.25 * _UP, 0.95, 10, 0.3)
    return _part(patches, foliage.leaf_atlas((0.085, 0.13, 0.036), 0.085, 100, 2), 0.5)


def _rock(rng: np.random.Generator) -> Part:
    """A cube's six grids, pushed onto a solid that random planes have chipped."""
    planes = _unit(rng.normal(size=(22, 3))) / rng.uniform(0.52, 0.92, (22, 1))

    def solid(directions: Field) -> tuple[Field, Field]:
        nearness = np.maximum(directions @ planes.T, 0)
        scale = np.array([1.25, 0.95, 0.85])
        surface = directions / ((nearness**24).sum(1, keepdims=True) + 1) ** (1 / 24)
        return surface * scale + 0.25 * _UP, _unit(_unit(nearness**24 @ planes) / scale)

    uvs = np.array(list(product(np.linspace(0, 1, 5), repeat=2)))
    patches = []
    for axis, sign in product(range(3), (-1, 1)):
        cube = np.roll(np.column_stack([2 * uvs - 1, np.full(len(uvs), sign)]), axis, 1)
        positions, normals = solid(_unit(cube))
        shade = np.clip(0.62 + 0.6 * positions[:, 2:], 0.5, 1).repeat(3, 1)
        patches.append(
            _patch(positions, normals, 0.6 * uvs + rng.uniform(0, 0.4, 2), shade, _grid_faces(5, 5))
        )
    return _part(patches, foliage.boulder_atlas(), 0.0)


def _lobe(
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
        z, angle = 1 - 1.7 * (index + 0.5) / cards, index * _GOLDEN_ANGLE + 9 * warmth
        out = np.array([np.cos(angle), np.sin(angle), 0]) * np.sqrt(1 - z * z) + z * _UP
        out = _unit(out + 0.5 * (at - crown) / crown_radius)
        facing = _unit(out + 0.45 * rng.normal(size=3))
        across = _unit(np.cross(facing, rng.normal(size=3)))
        axes = np.array([across, np.cross(facing, across)]) * half * rng.uniform(0.8, 1.1)
        positions = at + radius * out * rng.uniform(0.55, 1.15) * [1, 1, 0.7] + (2 * uvs - 1) @ axes
        offsets = (positions - crown) / crown_radius
        normals = _unit(offsets + 0.55 * _unit(positions - at) + 0.45 * _UP)
        shade = (
            0.25
            + 0.55 * np.linalg.norm(offsets, axis=1)
            + 0.22 * (positions[:, 2] - at[2]) / (radius + half) * 2
        )
        patches.append(_card(positions, normals, uvs, np.clip(shade, 0.3, 1), warmth))
    return patches


def _card(positions: Field, normals: Field, uvs: Field, shade: Field, warmth: float) -> Part:
    colors = np.minimum(shade, 1)[:, None] * [warmth, 1, 1]
    return _patch(positions, normals, uvs * foliage.FOLIAGE_SHARE, colors, np.array([[0, 1, 2], [0, 2, 3]]))


def _limb(spine: Field, radii: list[float], sides: int) -> Part:
    """A tapering tube of bark, darker as it climbs into the crown."""
    along = _unit(spine[-1] - spine[0])
    across = _unit(np.cross(along, [0.1, 1, 0]))
    turns = np.linspace(0, 1, sides + 1)[:, None]
    ring = np.cos(2 * np.pi * turns) * across + np.sin(2 * np.pi * turns) * np.cross(along, across)
    positions = (spine[:, None] + np.array(radii)[:, None, None] * ring).reshape(-1, 3)
    us = np.interp(turns[:, 0], [0, 0.5, 1], [*foliage.BARK_U, foliage.BARK_U[0]])
    uvs = np.array([(u, -z / _BARK_REPEAT_M) for z in spine[:, 2] for u in us])
    shade = np.clip(1 - 0.09 * positions[:, 2:], 0.4, 1).repeat(3, 1)
    return _patch(positions, np.tile(ring, (len(spine), 1)), uvs, shade, _grid_faces(len(spine), sides + 1))


def _grid_faces(rows: int, cols: int) -> Field:
    corners = np.arange(rows * cols).reshape(rows, cols)[:-1, :-1].reshape(-1, 1, 1)
    return np.asarray(corners + np.array([[0, 1, cols + 1], [0, cols + 1, cols]])).reshape(-1, 3)


def _patch(positions: Field, normals: Field, uvs: Field, colors: Field, faces: Field) -> Part:
    """A piece of a plant, with every triangle's front on the side of its normals."""
    a, b, c = positions[faces.T]
    backwards = np.linalg.det(np.stack([b - a, c - a, normals[faces].sum(1)], axis=1)) < 0
    faces = np.where(backwards[:, None], faces[:, ::-1], faces).astype(np.uint32)
    colors = np.column_stack([colors, np.ones(len(colors))])
    positions, normals, uvs, colors = (v.astype(np.float32) for v in (positions, normals, uvs, colors))
    return Part(positions, normals, uvs, colors, faces, None, 0.0)


def _part(patches: list[Part], texture: NDArray[np.uint8], cutoff: float) -> Part:
    return replace(joined(patches), texture=texture, cutoff=cutoff)


def _unit(vectors: Field) -> Field:
    return np.asarray(vectors / np.sqrt((vectors * vectors).sum(-1, keepdims=True)))
