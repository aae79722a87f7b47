"""Each native plant by its name."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.formats.derived import derived_arrays
from wgterrain.formats.meshes.model import Model, Part
from wgterrain.procedural.natives import pictures, trees, undergrowth

_MESHES: dict[str, Callable[[np.random.Generator], Part]] = {
    build.__name__: build
    for build in (
        *(trees.spire, trees.pine, trees.juniper, trees.leafy, trees.birch, trees.emergent, trees.palm),
        *(undergrowth.shrub, undergrowth.sage, undergrowth.fern, undergrowth.agave, undergrowth.log),
        *(undergrowth.cobble, undergrowth.boulder, undergrowth.crag, undergrowth.tower),
    )
}
# How far the blades lean, how many there are, and how wide.
CARDS = {
    "meadow": partial(pictures.turf, 0.3, 150, 0.014),
    "bunch": partial(pictures.sward, 0.55, 130, 0.011),
}


@cache
def native_model(name: str) -> Model:
    positions, normals, uvs, colors, faces, texture, cutoff = _native(name)
    return Model((Part(positions, normals, uvs, colors, faces, texture, float(cutoff)),))


def native_card(name: str) -> NDArray[np.uint8]:
    return _native(name)[0]


@derived_arrays
def _native(name: str) -> tuple[NDArray[Any], ...]:
    if name in CARDS:
        return (CARDS[name](),)
    part = _MESHES[name](np.random.default_rng(4))
    return (
        part.positions,
        part.normals,
        part.uvs,
        part.colors,
        part.faces,
        np.asarray(part.texture),
        np.array(part.cutoff),
    )
