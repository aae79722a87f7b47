"""The built-in layers as departures from their mean colours; wgsl/materials/built_in.wgsl reads them."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from wgterrain.formats.images.srgb import to_linear
from wgterrain.procedural.noise import Field, fractal, smoothstep
from wgterrain.procedural.textures import SIDE, ground_layer

REPEAT_M = 3.0


def _packed(*channels: Field) -> NDArray[np.uint8]:
    """Tilt along x and y, brightness and warmth, each made 0 on average, in steps of 1/64 from 128."""
    values = np.dstack(channels).clip(-1.9, 1.9)
    return np.asarray((values - values.mean((0, 1))) * 64 + 128.5).clip(0, 255).astype(np.uint8)


@cache
def layer_grain(name: str) -> tuple[NDArray[np.uint8], tuple[float, ...]]:
    """With the layer's mean linear colour."""
    layer = ground_layer(name)
    color, (x, y, z) = to_linear(layer.albedo), np.moveaxis(layer.normal / np.float32(127.5) - 1, -1, 0)
    mean = color.mean((0, 1), np.float64)
    red, green, _ = np.moveaxis(color / mean.astype(np.float32), -1, 0)
    return _packed(x / z, y / z, green - 1, 2 * (red - green)), tuple(mean.tolist())


@cache
def heath_grain() -> NDArray[np.uint8]:
    """Hummocks, dark scrub and dry patches: what grassland shows from further than its blades do."""
    rng = np.random.default_rng([0, 2])
    lumps, specks, dry = (
        fractal(rng, SIDE, 8, 90, 1.1),
        fractal(rng, SIDE, 40, 140, 0.5),
        fractal(rng, SIDE, 6, 70),
    )
    scrub = smoothstep(0.5, 1.3, 0.75 * fractal(rng, SIDE, 6, 50) + 0.65 * specks)
    relief = 0.16 * lumps + 0.3 * scrub
    x, y = np.roll(relief, 1, 1) - np.roll(relief, -1, 1), np.roll(relief, -1, 0) - np.roll(relief, 1, 0)
    return _packed(x, y, 0.08 * lumps + 0.07 * specks + 0.06 * dry - 0.45 * scrub, 0.25 * dry - 0.25 * scrub)
