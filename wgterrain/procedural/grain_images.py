"""Paints the images of grain.py. Lengths and reliefs are in texels.

None has much below five waves a tile, because large features are what give repetition away.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from wgterrain.procedural.noise import Field, cells, fractal, smoothstep

SIDE = 512
Channels = tuple[Field, Field, Field, Field]


def _noise(rng: Generator, low: float, high: float, falloff: float = 1.0, stretch: float = 1.0) -> Field:
    return fractal(rng, SIDE, low, high, falloff, stretch)


def _white(rng: Generator) -> Field:
    return rng.standard_normal((SIDE, SIDE), np.float32)


def _blurred(field: Field, *steps: int) -> Field:
    for step in steps:
        for axis in 0, 1:
            field = 0.5 * field + 0.25 * (np.roll(field, step, axis) + np.roll(field, -step, axis))
    return field


def _tilts(relief: Field) -> tuple[Field, Field]:
    return (np.roll(relief, 1, 1) - np.roll(relief, -1, 1)) / 2, (
        np.roll(relief, -1, 0) - np.roll(relief, 1, 0)
    ) / 2


def _brightness(tone: Field) -> Field:
    """From its logarithm."""
    light = np.exp(tone)
    return np.asarray(light / light.mean() - 1)


def _stamp(relief: Field, paint: Field, x: Field, y: Field, top: Field, value: Field) -> None:
    """Draws points into both maps wherever they are the highest thing."""
    x, y, top, value = np.broadcast_arrays(x, y, top.astype(np.float32), value)
    at = (y.astype(np.intp) % SIDE * SIDE + x.astype(np.intp) % SIDE).ravel()
    np.maximum.at(relief.reshape(-1), at, top.ravel())
    seen = np.flatnonzero(relief.reshape(-1)[at] == top.ravel())
    paint.reshape(-1)[at[seen]] = value.ravel()[seen]


def _lumps(rng: Generator, sizes: dict[int, int], angular: bool = False) -> tuple[Field, Field]:
    """The relief of so many domes or stones of each radius, and a number from -0.5 to 0.5 for each."""
    relief, luck = np.zeros((2, SIDE, SIDE), np.float32)
    for radius, count in sizes.items():
        col, row = rng.integers(SIDE, size=(2, count, 1, 1))
        size, squash, turn, lean, value = rng.random((5, count, 1, 1), np.float32)
        dy, dx = np.mgrid[-radius : radius + 1, -radius : radius + 1].astype(np.float32)
        cos, sin = np.cos(6.28 * turn), np.sin(6.28 * turn)
        u, v = dx * cos + dy * sin, (dy * cos - dx * sin) * (1 + (0.2 + 0.5 * angular) * squash)
        reach = radius * (0.6 + 0.4 * size)
        if angular:
            inside = reach - np.maximum(
                np.maximum(abs(u + 0.3 * v), abs(v)) * 1.25, abs(u - v) * (0.6 + 0.4 * lean)
            )
            top = np.minimum(1.5 * inside, 0.45 * reach + (lean - 0.5) * u + (size - 0.5) * 0.6 * v)
        else:
            top = np.sqrt(np.maximum(reach * reach - u * u - v * v, 0)) * (0.7 + 0.6 * lean)
        _stamp(relief, luck, col + dx + SIDE, row + dy + SIDE, np.where(top > 0, top, -1), value - 0.5)
    return relief, luck


def _dots(rng: Generator, wide: bool = False) -> Field:
    """Spread evenly from -1 to 1, so that a threshold picks that share of the ground, as round dots."""
    relief, luck = _lumps(rng, {7: 500, 5: 2200, 3: 7000})
    rank = np.where(relief > 0, luck + 0.6 + 0.07 * relief, 0) + 0.1 * _noise(rng, 12, 220, 0.5)
    rank = _blurred(rank, 1)
    if wide:
        rank = _blurred(rank.T, 1).T
    steps = np.linspace(0, 1, 33)
    return np.asarray(np.interp(rank, np.quantile(rank[::3, ::3], steps), 2 * steps - 1))


def _patches(rng: Generator) -> Channels:
    """No grain, but three noises and dots, which move the borders between layers."""
    first, second, third = (
        0.55 * _noise(rng, low, 140, falloff) for low, falloff in ((4, 1.2), (7, 1.0), (6, 1.05))
    )
    return first, second, third, _dots(rng)


def _grass(rng: Generator) -> Channels:
    """Tufts of curved blades, some of them straw, over dark thatch."""
    tufts, blades = 1500, 14
    vigour, dryness = _noise(rng, 6, 24), _noise(rng, 6, 30)
    relief, straws = np.zeros((2, SIDE, SIDE), np.float32)
    col, row = np.repeat(rng.integers(SIDE, size=(2, tufts, 1)), blades, axis=1)
    reach, turn, bend, straw, dx, dy = rng.random((6, tufts * blades, 1), np.float32)
    along = np.linspace(0.1, 1, 26, dtype=np.float32)
    size = (0.5 + 0.5 * reach) * (1 + 0.18 * vigour[row, col])
    angle = 2 * np.pi * turn + (bend - 0.5) * along
    x = SIDE + col + 7 * dx + 30 * size * along * np.cos(angle)
    y = SIDE + row + 7 * dy + 30 * size * along * np.sin(angle)
    _stamp(relief, straws, x, y, size * np.sqrt(along), straw**5)
    tone = 1.2 * relief + 0.6 * straws + 0.7 * _blurred(relief, 1, 2)
    return *_tilts(1.6 * _blurred(relief, 1) + 0.8 * vigour), _brightness(tone), 0.9 * straws + 0.13 * dryness


def _litter(rng: Generator) -> Channels:
    """Fallen leaves and twigs, between cushions of moss."""
    relief, paint = np.zeros((2, SIDE, SIDE), np.float32)
    for count, length, width, lift in (5000, 9, 4, 0.0), (130, 55, 1.5, 0.7):
        col, row = rng.integers(SIDE, size=(2, count, 1, 1))
        size, turn, bend, depth, value = rng.random((5, count, 1, 1), np.float32)
        along, across = np.linspace(-1, 1, 3 * length)[:, None], np.linspace(-1, 1, int(3 * width))
        u = length * along * (0.4 + 0.6 * size)
        v = width * across * (0.5 + 0.5 * size) * (1 - along**2) + 0.4 * (bend - 0.5) * u * along
        cos, sin = np.cos(6.28 * turn), np.sin(6.28 * turn)
        top = 0.3 + lift + depth + 0.25 * abs(across) + 0.2 * along
        _stamp(relief, paint, SIDE + col + u * cos - v * sin, SIDE + row + u * sin + v * cos, top, value**2)
    moss = smoothstep(0.2, 0.7, _noise(rng, 6, 90, 1.1))
    tone = 0.9 * paint + 0.3 * relief - 1.6 * np.maximum(_blurred(relief, 1, 2) - relief, 0)
    tone += moss * (0.45 + 0.25 * _white(rng) - tone)
    return *_tilts(1.3 * relief * (1 - moss) + 2 * moss), _brightness(tone), (0.5 + 0.4 * paint) * (1 - moss)


def _gravel(rng: Generator) -> Channels:
    """Crumbly soil with grit and half-buried, angular stones."""
    stones, luck = _lumps(rng, {22: 12, 13: 90, 8: 400, 5: 1300, 3: 2500}, angular=True)
    clods, grit = _noise(rng, 7, 110, 1.2), _white(rng)
    hollow = np.maximum(_blurred(stones, 1, 2) - stones, 0)
    tone = 0.08 * clods + 0.1 * grit + 0.8 * luck + 0.2 * (stones > 0) - 0.8 * np.minimum(hollow, 1)
    return (
        *_tilts(0.8 * stones + 0.5 * clods + 0.1 * grit),
        _brightness(tone),
        0.05 * clods - 0.16 * (stones > 0),
    )


def _sand(rng: Generator) -> Channels:
    """Two trains of wandering ripples that take over from each other."""
    y, x = np.mgrid[:SIDE, :SIDE].astype(np.float32) / SIDE
    wander, patch = _noise(rng, 3, 9, 1.6), _noise(rng, 4, 9)
    trains = [2 * np.pi * (a * x + b * y + 0.42 * wander) for a, b in ((6, 19), (10, 21))]
    first, second = (np.sin(phase + 0.5 * np.sin(phase)) for phase in trains)
    ripples, grit = second + (first - second) * smoothstep(-0.8, 0.8, patch), _white(rng)
    return *_tilts(0.8 * ripples + 0.06 * grit), 0.03 * ripples + 0.06 * grit + 0.02 * patch, 0.03 * ripples


def _blocks(rng: Generator, shapes: list[tuple[int, int, float]], shear: int, warp: float) -> Channels:
    """Rock broken into flat facets, so many across and down at each size: tilts, tone and relief."""
    y, x = np.mgrid[:SIDE, :SIDE].astype(np.float32) / SIDE
    bend = _noise(rng, 5, 70, 1.5)
    x, y = x + warp * bend.T, y + warp * bend
    sums = np.zeros((4, SIDE, SIDE), np.float32)
    for number, (across, down, strength) in enumerate(shapes):
        cell, dx, dy, _ = cells(rng, x, y + shear * (-1) ** number * x, across, down)
        lift, tilt_x, tilt_y, shade = (rng.random((4, across * down), np.float32) - 0.5)[:, cell]
        # Each block is a wedge with an edge down its middle, as joints leave them.
        side = np.sign(dx + 0.6 * tilt_y * dy)
        sums[0] += strength * (0.9 * tilt_x + 0.2 * side)
        sums[1] += strength * (tilt_y - 0.45 * dy)
        sums[2] += strength * 0.3 * shade
        sums[3] += strength * SIDE / max(across, down) * (0.5 * lift - tilt_x * dx - 0.3 * abs(dx))
    return sums[0], sums[1], sums[2], sums[3]


def _overhung(relief: Field) -> Field:
    """From 0 to 1: how much of the sky the rock above and beside each texel hides."""
    hidden = np.zeros_like(relief)
    for step in 1, 2, 4, 7:
        hidden += np.clip((np.roll(relief, step, 0) - relief) / step - 0.6, 0, 1) / 4
    return np.asarray(hidden + np.clip(0.12 * (_blurred(relief, 1, 2, 4) - relief), -0.15, 0.5))


def _crag(rng: Generator) -> Channels:
    """Buttresses and ribs, broken by slanting joints and stained downwards."""
    x, y, tone, relief = _blocks(rng, [(11, 7, 0.85), (25, 19, 0.8), (61, 57, 0.6)], 1, 0.0025)
    rough, stains = _noise(rng, 10, 250, 0.9), _noise(rng, 12, 120, stretch=7).T
    rough_x, rough_y = _tilts(0.35 * rough)
    tone += 0.12 * rough + 0.06 * stains - 1.1 * _overhung(relief)
    return x + rough_x, y + rough_y, _brightness(tone), _dots(rng)


def _beds(rng: Generator) -> Channels:
    """Level beds that stand out as ledges, cut by upright joints and streaked with varnish."""
    x, y, tone, relief = _blocks(rng, [(15, 6, 0.95), (35, 17, 0.6), (37, 66, 0.5)], 0, 0.003)
    beds, stains = _noise(rng, 10, 70, 1.1, stretch=8), _noise(rng, 14, 90, 1.0, stretch=7).T
    rough, massive = _noise(rng, 10, 250, 0.9), smoothstep(-0.6, 0.8, _noise(rng, 5, 12, stretch=2))
    ledges = 2.2 * np.tanh(2 * beds) * (1.1 - massive)
    rough_x, rough_y = _tilts(0.35 * rough + 0.5 * ledges)
    varnish = smoothstep(0.2, 1.8, stains) * massive
    tone += 0.09 * rough + 0.04 * beds - 0.5 * varnish - 1.1 * _overhung(relief + ledges)
    return x + rough_x, 0.85 * y + rough_y, _brightness(tone), _dots(rng, wide=True)


def _snow(rng: Generator) -> Channels:
    """Drifts, which the sun has melted into cups with dust on their rims, or the wind has cut into steps."""
    y, x = np.mgrid[:SIDE, :SIDE].astype(np.float32) / SIDE
    drifts, crust, grit = _noise(rng, 5, 16, 1.9), _noise(rng, 8, 50, 1.7), _white(rng)
    _, dx, dy, gap = cells(rng, x + 0.005 * crust, y + 0.005 * crust.T, 19, 19)
    melted, steps = smoothstep(-1.0, 0.6, drifts.T), np.tanh(5 * (crust - 0.5))
    cups = _blurred(dx * dx + dy * dy, 1, 2) - 0.18
    relief = 2.6 * drifts + 9 * melted * cups + (1 - melted) * (1.1 * steps + 0.6 * crust)
    dust = melted * smoothstep(0.2, 0, gap) * smoothstep(-1, 2, crust)
    tone = 0.035 * grit + 0.03 * drifts + 0.25 * melted * cups - 0.16 * dust - 0.5 * dust * (grit > 1.6)
    return *_tilts(relief + 0.06 * grit), tone, 0.06 * dust


def _heath(rng: Generator) -> Channels:
    """Hummocks, tussocks and dry patches: what open ground shows from further off than its blades do."""
    lumps, dry = _noise(rng, 8, 160, 0.9), _noise(rng, 7, 120)
    tufts, luck = _lumps(rng, {4: 900, 2: 9000})
    tufts *= smoothstep(-1.0, 0.8, _noise(rng, 7, 40))
    tone = 0.09 * lumps + 0.08 * dry + 0.08 * _white(rng) - 0.2 * np.minimum(tufts, 2) * (1 + luck)
    return *_tilts(0.3 * lumps + 0.35 * tufts), _brightness(tone), 0.2 * dry - 0.1 * np.minimum(tufts, 2)


def _canopy(rng: Generator) -> Channels:
    """Crowns of many sizes, with dark gaps between them."""
    crowns, luck = _lumps(rng, {6: 350, 4: 5000, 3: 12000, 2: 12000})
    crowns *= 1 + 0.13 * _white(rng)
    stands = _noise(rng, 8, 60, 0.7)
    tone = 0.17 * np.minimum(crowns, 5) + 0.2 * (crowns - _blurred(crowns, 1, 3)) + 0.5 * luck + 0.14 * stands
    return (
        *_tilts(0.45 * crowns + 0.5 * stands),
        _brightness(tone + 0.08 * _white(rng)),
        0.5 * luck + 0.12 * stands,
    )


def _craters(rng: Generator) -> Channels:
    """Bowls with raised rims, four times as many at half the size. Fresh ones are deep and bright."""
    relief, tone = 0.3 * _noise(rng, 7, 200, 1.5), 0.025 * _noise(rng, 6, 200)
    for radius, count in (34, 12), (19, 45), (10, 150), (5, 420), (3, 800):
        col, row = rng.integers(SIDE, size=(2, count, 1, 1))
        size, age = rng.random((2, count, 1, 1), np.float32)
        dy, dx = np.mgrid[-2 * radius : 2 * radius + 1, -2 * radius : 2 * radius + 1]
        rim = radius * (0.55 + 0.45 * size)
        out = np.hypot(dx, dy) / rim
        apron = np.maximum(2 - out, 0) ** 3
        at = ((row + dy) % SIDE * SIDE + (col + dx) % SIDE).ravel()
        shape = np.minimum(out * out - 0.8, 0.2 * apron) * rim * (0.08 + 0.4 * age**2)
        relief += np.bincount(at, shape.ravel(), SIDE * SIDE).reshape(SIDE, SIDE)
        tone += np.bincount(at, (0.3 * age**6 * np.minimum(apron, 1)).ravel(), SIDE * SIDE).reshape(
            SIDE, SIDE
        )
    return *_tilts(_blurred(relief, 1)), _brightness(tone), np.zeros_like(tone)


def _town(rng: Generator) -> Channels:
    """Blocks of roofs and garden trees, between streets."""
    y, x = np.mgrid[:SIDE, :SIDE]
    lot = (y // 12 * 64 + (x + y // 12 * 5) % SIDE // 11).astype(np.intp)
    tone, warmth, use = rng.random((3, 64 * 64), np.float32)[:, lot]
    street = (x % 64 < 7) | (y % 128 % 43 < 6)
    roof = ~street & (use > 0.25) & (y % 12 > 1) & ((x + y // 12 * 5) % SIDE % 11 > 1)
    trees = np.where(street | roof, 0, 1 + 0.3 * _noise(rng, 30, 200))
    pitch = np.where(roof & (use > 0.5), np.sign(y % 12 - 6.5) * 0.45, 0)
    light = np.where(roof, 1.3 * tone * tone - 0.1, np.where(street, -0.45, -0.9 * trees))
    return 0 * pitch, pitch, _brightness(light), np.where(roof, 1.6 * warmth**3, -0.8 * trees)


_GROUNDS = _grass, _litter, _gravel, _sand, _crag, _beds, _snow
PAINTERS: dict[str, Callable[[Generator], Channels]] = {
    painter.__name__[1:]: painter for painter in (*_GROUNDS, _heath, _canopy, _patches, _craters, _town)
}
