"""The seamless patterns of the relief, which are 0 wherever a sample can lie.

They are laid in bands. Band 0 has `RATIO` texels to a cell, and gullies and ribs for the four ways
in which ground can fall. Each further band is `RATIO` times finer, and has lumps. Between its texels a
pattern is flat triangles, so a mesh that reaches them follows it exactly.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

SIDE = 512
RATIO_BITS = 4
RATIO = 1 << RATIO_BITS

Pattern = NDArray[np.float32]


class Patterns(NamedTuple):
    """Indexed `[y, x]`, and exact as 16-bit floats."""

    gullies: Pattern  # from -1 to 1; the last axis is for ground that falls along x, y, x + y and x - y
    lumps: Pattern  # in texels; their slopes have a mean square of 1


@cache
def patterns() -> Patterns:
    rng = np.random.default_rng(7)
    straight, slanting = (np.tanh(0.7 * _zero_at_samples(_gullies(rng, turn))) for turn in (0, np.pi / 4))
    gullies = np.stack([straight, straight.T, slanting, np.roll(slanting[::-1], 1, 0)], -1)
    lumps = _lumps(rng)
    lumps /= np.sqrt(sum(np.mean(np.diff(lumps, axis=axis) ** 2) for axis in (0, 1)))
    return Patterns(*(p.astype(np.float16).astype(np.float32) for p in (gullies / abs(gullies).max(), lumps)))


def read(pattern: Pattern, x: NDArray[Any], y: NDArray[Any]) -> NDArray[np.float64]:
    """At places in texels, as 1-D arrays. The points run along the result's last axis."""
    i, j = np.floor(x).astype(np.intp), np.floor(y).astype(np.intp)
    falls, v = (i ^ j) & 1, y - j
    u = np.where(falls, i + 1 - x, x - i)
    start, end, is_low = (i + falls) % SIDE, (i + 1 - falls) % SIDE, u > v
    south, north, flat = j % SIDE * SIDE, (j + 1) % SIDE * SIDE, pattern.reshape(SIDE * SIDE, -1)
    corners = south + start, np.where(is_low, south + end, north + start), north + end
    a, b, c = (flat.take(corner, axis=0).T for corner in corners)
    return np.asarray(a + np.maximum(u, v) * (b - a) + np.minimum(u, v) * (c - b))


def _waves(rng: np.random.Generator, length: float, turn: float, spread: tuple[float, float]) -> Pattern:
    """Phasor noise (Tricard et al. 2019): waves that wander and fork, but keep to about one height.

    `spread` is that of their frequency, along their way and across it.
    """
    along_x, along_y = np.meshgrid(*[np.fft.fftfreq(SIDE, 1 / length).astype(np.float32)] * 2, sparse=True)
    cos, sin = float(np.cos(turn)), float(np.sin(turn))
    off = ((along_x * cos + along_y * sin - 1) / spread[0]) ** 2 + (
        (along_y * cos - along_x * sin) / spread[1]
    ) ** 2
    spectrum, used = np.zeros((SIDE, SIDE), np.complex64), off < 9
    spectrum[used] = np.exp(2j * np.pi * rng.random(used.sum()) - off[used] / 2)
    waves = np.fft.ifft2(spectrum)
    power = waves.real**2 + waves.imag**2
    return np.asarray(waves.real / np.sqrt(power + 0.9 * power.mean()), np.float32)


def _gullies(rng: np.random.Generator, fall: float) -> Pattern:
    """Broad ribs with narrower gullies between them. Anything sharper would multiply the triangles."""
    ribs = _waves(rng, 1.45 * RATIO, fall + np.pi / 2, (0.3, 0.4))
    return np.asarray(ribs - 0.2 * ribs**2, np.float32)


def _lumps(rng: np.random.Generator) -> Pattern:
    """A little longer across the wind, as drifts and hummocks are."""
    along_y, along_x = np.fft.fftfreq(SIDE)[:, None], np.fft.rfftfreq(SIDE)
    frequency = np.maximum(np.hypot(along_x + 0.15 * along_y, 1.2 * along_y), 1e-6)
    gain = frequency**-2.35 / (1 + (frequency * 44) ** -4) / (1 + (frequency * 5) ** 4)
    lumps = np.fft.irfft2(gain * np.exp(2j * np.pi * rng.random(gain.shape))).astype(np.float32)
    apart = RATIO**2
    near = np.exp(-(((np.arange(SIDE)[:, None] - (0, apart) + apart) % SIDE - apart) ** 2) / 200)
    return np.asarray(lumps - near @ lumps[::apart, ::apart] @ near.T, np.float32)


def _zero_at_samples(pattern: Pattern) -> Pattern:
    """Less the Catmull-Rom surface through its values there."""
    away = abs((np.arange(SIDE)[:, None] - np.arange(0, SIDE, RATIO) + SIDE // 2) % SIDE - SIDE // 2) / RATIO
    inner, outer = (1.5 * away - 2.5) * away**2 + 1, (2 - away) ** 2 * (1 - away) / 2
    weights = np.where(away < 1, inner, outer * (away < 2))
    return np.asarray(pattern - weights @ pattern[::RATIO, ::RATIO] @ weights.T, np.float32)
