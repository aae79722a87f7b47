"""The built-in plants: cards of grass and flowers, and meshes of trees, a bush and a boulder.

Foliage is a few large cut-out cards. Their normals point out of the crown, not off the card, so that a
crown lights as one soft volume, and their vertex colours stand in for the shade inside it.
"""

from collections.abc import Callable
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.meshes.model import Model, Part
from wgterrain.procedural import foliage
from wgterrain.procedural.noise import Field
from wgterrain.procedural.plant_parts import (
    GOLDEN_ANGLE,
    UP,
    grid_faces,
    heading,
    leafy_lobe,
    limb,
    patch,
    spray,
    textured,
    unit,
)

PLANT_TEXTURES = ("grass", "flowers")
PLANT_MODELS = ("fir", "broadleaf", "bush", "rock")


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
    patches = [limb(np.array([[0, 0, -0.5], [0, 0, 0.6], [0, 0, height - 0.6]]), [0.4, 0.25, 0.01], 6)]
    for index in range(boughs):
        up = (index / (boughs - 1)) ** 0.76
        angle = index * GOLDEN_ANGLE + rng.uniform(-0.35, 0.35)
        length = (0.55 + 3.5 * (1 - up) ** 0.85) * rng.uniform(0.72, 1.15) * min(1, 0.75 + 3 * up)
        root, sag = UP * (2.3 + (height - 2.85) * up), -0.45 - 0.15 * up + rng.uniform(-0.12, 0.12)
        along, tone = heading(angle, sag), (0.85 + 0.15 * up) * rng.uniform(0.7, 1.15)
        # Where a spray starts and how long it is, as shares of the bough; its turn; its extra sag.
        fan = [(0.0, 1.0, 0.0, 0.0)]
        if length > 1.3:
            fan = [(0.0, 0.7, 0.0, -0.25), (0.38, 0.62, 0.0, 0.12)]
        if length > 2.0:
            fan += [(0.3, 0.55, -0.65, -0.3), (0.3, 0.55, 0.65, -0.3)]
        for start, share, turn, extra in fan:
            way = heading(angle + turn + rng.uniform(-0.15, 0.15), sag + extra + rng.uniform(-0.15, 0.15))
            patches.append(
                spray(
                    rng, root + along * start * length, way * share * length, length, tone, 0.36 + 0.1 * up**3
                )
            )
    for angle in (0, np.pi / 2):
        patches.append(spray(rng, height * UP, 1.6 * heading(angle, -40), 0.3, 1, 0.17))
    return textured(patches, foliage.fir_atlas(), 0.5)


def _broadleaf(rng: np.random.Generator) -> Part:
    """A forked trunk that carries a spiral of leafy lobes."""
    fork, centre, lobes = np.array([0.12, 0.05, 2.4]), np.array([0, 0, 6.2]), 22
    spine = np.array([[0, 0, -0.5], [0, 0, 0.6], fork, [-0.1, 0.1, 10]])
    patches = [limb(spine, [0.5, 0.3, 0.25, 0.03], 6)]
    for index in range(lobes):
        up = index / (lobes - 1)
        radius = 3.4 * np.sqrt(1.01 - (1.55 * up - 0.55) ** 2) * rng.uniform(0.62, 1.1)
        lobe = radius * heading(index * GOLDEN_ANGLE, 0) + UP * (3.7 + 6.9 * up)
        if index < 14 and index % 3 < 2:
            patches.append(limb(np.array([fork + UP * (5 * up - 0.3), lobe]), [0.12, 0.03], 3))
        patches += leafy_lobe(rng, lobe, 1.0, centre, 5.0, 11, 0.85)
    return textured(patches, foliage.leaf_atlas((0.085, 0.135, 0.034), 0.062, 79, 1), 0.5)


def _bush(rng: np.random.Generator) -> Part:
    patches = []
    for index, (radius, z) in enumerate(
        [(0.6, 0.3), (0.55, 0.35), (0.6, 0.4), (0.45, 0.5), (0.4, 0.7), (0.1, 0.9)]
    ):
        lobe = radius * heading(index * GOLDEN_ANGLE, 0) + UP * z
        patches += leafy_lobe(rng, lobe, 0.3, 0.25 * UP, 0.95, 10, 0.3)
    return textured(patches, foliage.leaf_atlas((0.085, 0.13, 0.036), 0.085, 100, 2), 0.5)


def _rock(rng: np.random.Generator) -> Part:
    """A cube's six grids, pushed onto a solid that random planes have chipped."""
    planes = unit(rng.normal(size=(22, 3))) / rng.uniform(0.52, 0.92, (22, 1))

    def solid(directions: Field) -> tuple[Field, Field]:
        nearness = np.maximum(directions @ planes.T, 0)
        scale = np.array([1.25, 0.95, 0.85])
        surface = directions / ((nearness**24).sum(1, keepdims=True) + 1) ** (1 / 24)
        return surface * scale + 0.25 * UP, unit(unit(nearness**24 @ planes) / scale)

    uvs = np.array(list(product(np.linspace(0, 1, 5), repeat=2)))
    patches = []
    for axis, sign in product(range(3), (-1, 1)):
        cube = np.roll(np.column_stack([2 * uvs - 1, np.full(len(uvs), sign)]), axis, 1)
        positions, normals = solid(unit(cube))
        shade = np.clip(0.62 + 0.6 * positions[:, 2:], 0.5, 1).repeat(3, 1)
        patches.append(patch(positions, normals, 0.6 * uvs + rng.uniform(0, 0.4, 2), shade, grid_faces(5, 5)))
    return textured(patches, foliage.boulder_atlas(), 0.0)
