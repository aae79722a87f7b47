"""Trees at true size, standing on the origin. See procedural/plants.py for how foliage is built."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from wgterrain.formats.meshes.model import Part
from wgterrain.procedural import foliage
from wgterrain.procedural.natives import pictures
from wgterrain.procedural.noise import Field
from wgterrain.procedural.plant_parts import (
    GOLDEN_ANGLE,
    UP,
    card,
    heading,
    leafy_lobe,
    limb,
    spray,
    textured,
    unit,
)


def spire(rng: Generator) -> Part:
    """A narrow fir or spruce, whose lowest boughs have died."""
    height, boughs = 20.0, 92
    patches = [limb(np.array([[0, 0, -1], [0, 0, 0.7], [0, 0, height - 0.6]]), [0.42, 0.24, 0.01], 6)]
    for index in range(boughs):
        up, angle = (index / (boughs - 1)) ** 0.8, index * GOLDEN_ANGLE + rng.uniform(-0.4, 0.4)
        length = (0.5 + 2.9 * (1 - up) ** 0.8) * rng.uniform(0.68, 1.15) * min(1, 0.7 + 3 * up)
        root, sag = UP * (3.4 + (height - 3.9) * up), rng.uniform(-0.75, -0.45)
        tone = (0.85 + 0.15 * up) * rng.uniform(0.7, 1.15)
        fan = [(0.0, 1.0, 0.0)] if length < 1.7 else [(0.0, 0.75, -0.4), (0.1, 0.7, 0.5), (0.4, 0.6, 0.0)]
        for start, share, turn in fan:
            way = heading(angle + turn, sag + rng.uniform(-0.25, 0.15)) * share * length
            patches.append(spray(rng, root + heading(angle, sag) * start * length, way, length, tone, 0.4))
    for index in range(6):
        root = UP * (1.5 + 0.33 * index)
        patches.append(
            limb(
                np.array([root, root + rng.uniform(0.6, 1.5) * heading(2.4 * index, -0.25)]), [0.03, 0.006], 3
            )
        )
    patches += [spray(rng, height * UP, 1.6 * heading(angle, -40), 0.3, 1, 0.17) for angle in (0, np.pi / 2)]
    return textured(patches, foliage.fir_atlas(), 0.5)


def _crowned(
    rng: Generator,
    spine: Field,
    radii: list[float],
    lobes: list[Field],
    radius: float,
    half: float,
    cards: int,
) -> list[Part]:
    """A trunk, with a bough or a twig to each lobe of its crown."""
    centre = np.mean(lobes, axis=0) - radius * UP
    reach = float(np.linalg.norm(lobes - centre, axis=1).max()) + radius
    patches = [limb(spine, radii, 10)]
    for index, lobe in enumerate(lobes):
        z = np.clip(lobe[2] - 0.75 * np.hypot(*lobe[:2]), spine[2, 2], spine[-1, 2])
        root = np.array([np.interp(z, spine[:, 2], spine[:, axis]) for axis in range(3)])
        thick = 0.3 * float(np.interp(z, spine[:, 2], radii))
        if index % 4 == 0:
            elbow = (root + lobe) / 2 - 0.07 * np.linalg.norm(lobe - root) * UP
            patches.append(limb(np.array([root, elbow, lobe]), [thick, 0.55 * thick, 0.12 * thick], 4))
        else:
            patches.append(limb(np.array([root, lobe]), [0.55 * thick, 0.1 * thick], 3))
        patches += leafy_lobe(rng, lobe, radius, centre, reach, cards, half)
    return patches


def _spiral(rng: Generator, count: int, heights: tuple[float, float], radii: list[float]) -> list[Field]:
    """Lobes from the bottom of a crown to its top, whose outline has those evenly spaced radii."""
    ups = np.linspace(0, 1, count)
    outline = np.interp(ups, np.linspace(0, 1, len(radii)), radii) * rng.uniform(0.55, 1.1, count)
    return [
        radius * heading(index * GOLDEN_ANGLE, 0) + UP * np.interp(up, [0, 1], heights)
        for index, (up, radius) in enumerate(zip(ups, outline, strict=True))
    ]


def pine(rng: Generator) -> Part:
    """A tall, bare, ruddy trunk under an open crown."""
    spine = np.array([[0, 0, -1], [0, 0, 0.6], [0.15, 0, 5], [-0.05, 0.1, 15]])
    patches = _crowned(
        rng,
        spine,
        [0.45, 0.3, 0.24, 0.04],
        _spiral(rng, 36, (5, 15.2), [2.2, 2.4, 1.9, 1.2, 0.2]),
        0.7,
        1.1,
        4,
    )
    return textured(patches, pictures.tufts((0.06, 0.09, 0.036), (0.13, 0.085, 0.05), 0.085, 44), 0.5)


def juniper(rng: Generator) -> Part:
    """Low, crooked and about as wide as it is tall."""
    spine = np.array([[0, 0, -0.6], [0.05, 0, 0.2], [0.22, 0.1, 0.7], [-0.2, 0, 3.2]])
    patches = _crowned(
        rng, spine, [0.3, 0.2, 0.16, 0.03], _spiral(rng, 26, (0.8, 3.9), [1.5, 1.7, 1.2, 0.3]), 0.45, 0.58, 5
    )
    return textured(patches, pictures.tufts((0.07, 0.095, 0.045), (0.1, 0.08, 0.06), 0.045, 120), 0.5)


def leafy(rng: Generator) -> Part:
    """A broadleaf of the woods, which has grown up rather than out."""
    spine = np.array([[0, 0, -1], [0, 0, 0.6], [0.2, 0.1, 4.2], [-0.15, 0.1, 14]])
    patches = _crowned(
        rng,
        spine,
        [0.5, 0.27, 0.21, 0.03],
        _spiral(rng, 22, (5.2, 14.5), [3.2, 4.0, 3.3, 0.9]),
        1.05,
        1.05,
        8,
    )
    return textured(patches, foliage.leaf_atlas((0.085, 0.135, 0.036), 0.055, 96, 3), 0.5)


def birch(rng: Generator) -> Part:
    """Or an aspen: slender, with pale bark."""
    spine = np.array([[0, 0, -0.8], [0, 0, 0.4], [0.12, 0.05, 3.5], [-0.2, 0.1, 11.5]])
    patches = _crowned(
        rng, spine, [0.2, 0.14, 0.11, 0.02], _spiral(rng, 17, (4, 11.8), [1.2, 1.7, 1.3, 0.3]), 0.7, 0.8, 7
    )
    leaves = foliage.leaf_atlas((0.1, 0.15, 0.04), 0.05, 84, 4)[:448, :448]
    return textured(patches, foliage.with_bark(leaves, (0.3, 0.28, 0.2)), 0.5)


def emergent(rng: Generator) -> Part:
    """A giant of the rain forest: buttresses, a long pale bole with vines, and a crown like an umbrella."""
    spine = np.array([[0, 0, -1], [0, 0, 2.2], [0.3, 0.1, 15], [0, 0.4, 27]])
    lobes = _spiral(rng, 24, (21, 29), [7.5, 7.8, 5.5, 1.5])
    patches = _crowned(rng, spine, [0.75, 0.48, 0.38, 0.1], lobes, 1.7, 1.9, 7)
    for index in range(4):
        foot = rng.uniform(1.2, 1.9) * heading(index * GOLDEN_ANGLE, 0)
        patches.append(
            limb(np.array([foot - 0.6 * UP, 0.35 * foot + 0.7 * UP, 3.2 * UP]), [0.14, 0.24, 0.3], 4)
        )
        hung = lobes[2 * index] * [0.45, 0.45, 0.9]
        patches.append(
            limb(np.array([foot * 1.6 - UP, hung * [0.7, 0.7, 0.4], hung]), [0.035, 0.03, 0.03], 3)
        )
        patches += leafy_lobe(
            rng, UP * (6 + 3.4 * index) + 0.3 * foot, 0.5, UP * (5 + 3 * index), 3.0, 3, 0.9
        )
    leaves = foliage.leaf_atlas((0.07, 0.13, 0.032), 0.045, 130, 5)[:448, :448]
    return textured(patches, foliage.with_bark(leaves, (0.15, 0.135, 0.09)), 0.5)


def fronds(
    rng: Generator, top: Field, count: int, length: float, width: float, rises: tuple[float, float]
) -> list[Part]:
    """Feathers that arch out from one point, each folded down along its spine."""
    patches = []
    for index in range(count):
        up, angle = index / (count - 1), index * GOLDEN_ANGLE
        out, side, pitch = heading(angle, 0), heading(angle + np.pi / 2, 0), np.interp(up, [0, 1], rises)
        pitches = pitch - np.array([0.1, 0.6, 1.15]) * rng.uniform(0.8, 1.2)
        steps = np.outer(np.cos(pitches), out) + np.outer(np.sin(pitches), UP)
        spine = top + np.vstack([np.zeros(3), steps.cumsum(0)]) * length / 3 * rng.uniform(0.8, 1.1)
        tone, warmth = 0.6 + 0.4 * up, rng.uniform(0.8, 1)
        for step in range(3):
            for way in -1, 1:
                wing, (near, far) = width * (way * side - 0.45 * UP), spine[step : step + 2]
                uvs = np.array(
                    [
                        [step / 3, 0.5],
                        [(step + 1) / 3, 0.5],
                        [(step + 1) / 3, 0.5 + way / 2],
                        [step / 3, 0.5 + way / 2],
                    ]
                )
                normals = np.tile(unit(UP + 0.5 * way * side + 0.35 * step * out), (4, 1))
                shade = tone * (0.7 + 0.11 * (step + np.array([0, 1, 1, 0])))
                patches.append(
                    card(np.array([near, far, far + wing, near + wing]), normals, uvs, shade, warmth)
                )
    return patches


def palm(rng: Generator) -> Part:
    spine = np.array([[0, 0, -0.6], [0, 0, 0.5], [0.35, 0, 4], [0.45, 0.1, 8]])
    trunk = limb(spine, [0.28, 0.17, 0.13, 0.13], 6)
    patches = [
        replace(trunk, colors=np.ones_like(trunk.colors)),
        *fronds(rng, spine[-1], 19, 3.9, 0.72, (-0.1, 1.45)),
    ]
    return textured(patches, pictures.frond((0.075, 0.135, 0.03), (0.15, 0.125, 0.09), 30, 0.085), 0.5)
