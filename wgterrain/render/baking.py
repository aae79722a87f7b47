"""Maps of what the shaders work out as they draw: the layers' weights and the plants' densities."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.gpu import textures
from wgterrain.gpu.commands import Commands, Draw, Target
from wgterrain.gpu.device import Buffer, Record
from wgterrain.gpu.structs import Struct
from wgterrain.render.bindings import CastShadows, Coverage, Eye
from wgterrain.render.driver import Driver
from wgterrain.render.vegetation.plants import Species
from wgterrain.render.view import VIEW
from wgterrain.scene.terrain import field_of

_WEIGHT_MAP = Struct("WeightMap", stretch="vec2f", shift="vec2f", texel_m="vec2f", first="u32")


class _Placing(NamedTuple):
    weight_map: Buffer


class Baker:
    """Its maps are north first, and cover the terrain edge to edge."""

    def __init__(self, driver: Driver) -> None:
        self._gpu, parts = driver.gpu, driver.parts
        self._extent_m = field_of(driver.scene.terrain).extent_m
        parts.material.follow((0, 0, 0))
        _, self._world = parts.worlds(Eye(self._gpu.uniform(VIEW.size)), driver.pool.mesh, CastShadows())
        self._weights: Any = self._world.coverage.weights
        self.layers = parts.material.names if self._weights else ()

    def weights(self, shape: tuple[int, int], at_vertices: bool) -> NDArray[np.uint8]:
        """A channel for each layer, summing to 255. `at_vertices` centres the outer texels on the edge."""
        size, fours = np.array(shape[::-1]), []
        spans = size - at_vertices
        for first in range(0, len(self.layers), 4):
            placing = _WEIGHT_MAP.pack(
                stretch=size / spans,
                shift=-0.5 * at_vertices / spans,
                texel_m=self._extent_m / spans,
                first=first,
            )
            own = _Placing(self._gpu.uniform(placing))
            fours.append(self._drawn("materials/weights", shape, self._weights, own))
        weights = np.dstack(fours)[..., : len(self.layers)]
        strongest, short = weights.argmax(2)[..., None], 255 - weights.sum(2, np.int16, keepdims=True)
        np.put_along_axis(weights, strongest, np.take_along_axis(weights, strongest, 2) + short, 2)
        return weights

    def density(self, species: Species, shape: tuple[int, int]) -> NDArray[np.uint8]:
        coverage = self._world.coverage if species.layer >= 0 else Coverage()
        return self._drawn("vegetation/canopy", shape, self._world.holes, coverage, species.as_density())[
            ..., 0
        ]

    def _drawn(self, shader: str, shape: tuple[int, int], *records: Record) -> NDArray[np.uint8]:
        gpu, world, (rows, cols) = self._gpu, self._world, shape
        texture = textures.create(gpu, (cols, rows), "rgba8unorm", textures.TARGET)
        target = Target(texture, clear=True)
        program = gpu.render(shader, world.eye, world.ground, *records, target=target)
        with Commands(gpu.device) as commands:
            commands.render(target, [Draw(program)])
        texels, band = np.empty((rows, cols, 4), np.uint8), 1024
        for top in range(0, rows, band):
            part, source = texels[top : top + band], {"texture": texture, "origin": (0, top, 0)}
            content = gpu.queue.read_texture(source, {"bytes_per_row": 4 * cols}, (cols, len(part), 1))
            part[:] = np.frombuffer(content, np.uint8).reshape(part.shape)
        return texels
