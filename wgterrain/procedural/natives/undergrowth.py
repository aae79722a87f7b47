"""Shrubs, ferns, succulents and stones, at true size."""

from itertools import product

import numpy as np
from numpy.random import Generator

from wgterrain.formats.meshes.model import Part
from wgterrain.procedural import foliage
from wgterrain.procedural.natives import pictures
from wgterrain.procedural.natives.trees import fronds
from wgterrain.procedural.plant_parts import (
    GOLDEN_ANGLE,
    UP,
    grid_faces,
    heading,
    leafy_lobe,
    limb,
    patch,
    textured,
    unit,
)


def _mound(rng: Generator, lobes: int, stems: float, spread: float = 0.55) -> list[Part]:
    """About a metre tall, on stems of that radius."""
    patches = []
    for index in range(lobes):
        up = index / (lobes - 1)
        lobe = spread * np.sqrt(1.02 - up) * rng.uniform(0.55, 1.25) * heading(index * GOLDEN_ANGLE, 0)
        lobe += UP * (0.3 + 0.42 * up)
        patches += [limb(np.array([-0.2 * UP, lobe]), [stems, stems / 3], 3)] * (index % 2)
        patches += leafy_lobe(rng, lobe, 0.17, 0.15 * UP, 0.8, 5, 0.27)
    return patches


def shrub(rng: Generator) -> Part:
    return textured(_mound(rng, 10, 0.015, 0.95), foliage.leaf_atlas((0.085, 0.125, 0.04), 0.06, 110, 6), 0.5)


def sage(rng: Generator) -> Part:
    return textured(
        _mound(rng, 8, 0.025), pictures.tufts((0.13, 0.15, 0.1), (0.1, 0.09, 0.07), 0.05, 76), 0.5
    )


def fern(rng: Generator) -> Part:
    leaves = pictures.frond((0.075, 0.135, 0.034), (0.06, 0.05, 0.03), 17, 0.17)
    return textured(fronds(rng, 0.05 * UP, 9, 1.2, 0.2, (0.8, 1.5)), leaves, 0.5)


def agave(rng: Generator) -> Part:
    """A rosette of stiff, pointed leaves, as of a yucca or an aloe."""
    patches, count = [], 34
    for index in range(count):
        up, angle = index / (count - 1), index * GOLDEN_ANGLE
        way, side = heading(angle, np.tan(0.25 + 1.25 * up)), heading(angle + np.pi / 2, 0)
        face, length = np.cross(way, side), rng.uniform(0.65, 0.9)
        middle = 0.4 * length * way + 0.02 * face
        positions = np.array([-0.08 * UP, middle - 0.045 * side, length * way, middle + 0.045 * side])
        colors = np.outer([0.3, 0.8, 1, 0.8], [0.42 + 0.25 * (up < 0.15), 0.6, 0.36]) * rng.uniform(0.75, 1)
        normals = unit(face + 0.4 * UP + np.outer([0, 0.5, 0, -0.5], side))
        patches.append(patch(positions, normals, np.zeros((4, 2)), colors, np.array([[0, 1, 2], [0, 2, 3]])))
    return textured(patches, np.full((1, 1, 4), (128, 128, 128, 255), np.uint8), 0.0)


def log(rng: Generator) -> Part:
    """A fallen trunk, with a few broken boughs."""
    spine = np.array([[-3.3, 0, 0], [-3.1, 0, 0.14], [0, 0.15, 0.1], [3.4, -0.1, -0.1]])
    patches = [limb(spine, [0.02, 0.3, 0.24, 0.1], 7)]
    for x in -1.6, -0.2, 0.9, 1.9:
        root, way = np.array([x, 0.08, 0.1]), heading(rng.uniform(0, 6), 0.9)
        patches.append(limb(np.array([root, root + 0.75 * way]), [0.05, 0.015], 3))
    return textured(patches, foliage.with_bark(np.zeros((448, 448, 4), np.uint8), (0.1, 0.09, 0.05)), 0.0)


def _broken(
    rng: Generator, side: int, planes: int, scale: tuple[float, float, float], repeats: float
) -> Part:
    """A cube's six grids, pushed onto a solid that random planes have split, and half buried."""
    cuts = unit(np.vstack([np.eye(3), -np.eye(3)]) + rng.normal(0, 0.25, (6, 3))) / rng.uniform(
        0.7, 0.9, (6, 1)
    )
    cuts = np.vstack([cuts, unit(rng.normal(size=(planes, 3))) / rng.uniform(0.68, 0.95, (planes, 1))])
    uvs, patches = np.array(list(product(np.linspace(0, 1, side), repeat=2))), []
    for axis, sign in product(range(3), (-1, 1)):
        ways = unit(np.roll(np.column_stack([2 * uvs - 1, np.full(len(uvs), sign)]), axis, 1))
        points = ways / (ways @ cuts.T).max(1, keepdims=True) * scale + 0.05 * UP
        # Each triangle has corners of its own, so that edges stay sharp.
        faces = grid_faces(side, side)
        a, b, c = points[faces.T]
        flat = unit(np.cross(b - a, c - a))
        flat *= np.sign((flat * ways[faces[:, 0]]).sum(1, keepdims=True))
        corners = faces.ravel()
        cut = unit(cuts[(ways @ cuts.T).argmax(1)] / scale)
        normals = unit(cut[corners] + 0.6 * flat.repeat(3, 0) + 0.1 * ways[corners])
        shade = np.clip(0.7 + 0.6 * points[corners, 2:], 0.6, 1).repeat(3, 1)
        places = repeats * np.delete(points[corners], (axis + 2) % 3, 1) + rng.random(2)
        patches.append(patch(points[corners], normals, places, shade, np.arange(len(corners)).reshape(-1, 3)))
    return textured(patches, pictures.stone(), 0.0)


def cobble(rng: Generator) -> Part:
    return _broken(rng, 3, 3, (1.25, 0.9, 0.7), 0.3)


def boulder(rng: Generator) -> Part:
    return _broken(rng, 5, 6, (1.2, 0.95, 0.85), 0.7)


def crag(rng: Generator) -> Part:
    return _broken(rng, 5, 8, (1.15, 0.7, 1.0), 1.8)


def tower(rng: Generator) -> Part:
    """What is left of a bed between its joints: flat on top, with sheer sides."""
    return _broken(rng, 5, 3, (2.1, 1.3, 1.0), 2.0)
