"""What each engine's importer asks for: sizes, row order, encodings and axes."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from wgterrain.formats.heights.for_games import as_exr, as_png, as_words, range_of

Shape = tuple[int, int]
Pixels = NDArray[np.uint8]


@dataclass(frozen=True)
class Ground:
    """On the engine's grid, north first. `weights` and `holes` are on its `map_shape`."""

    heights: NDArray[np.float32]  # as drawn, with no voids
    extent_m: tuple[float, float]
    layers: Sequence[str]  # fit for the names of files
    weights: Pixels | None
    holes: NDArray[np.bool_]


@dataclass(frozen=True)
class Written:
    files: dict[str, bytes]  # the heights first
    height_keys: dict[str, Any]  # that read them back
    weights: list[str]  # the files that hold them, in the layers' order
    settings: list[str]


class Engine(ABC):
    """`axes` has the engine's x, y and z as rows, in terms of east, north and up."""

    axes: ClassVar[tuple[tuple[int, int, int], ...]]
    units_per_m: ClassVar[float] = 1
    maps_at_vertices: ClassVar[bool] = True  # else a texel of weights or holes is a cell
    starts_north: ClassVar[bool] = True  # its origin is the north-west corner, and else the south-west one
    sizes: ClassVar[str]
    frame: ClassVar[str]

    @abstractmethod
    def shape_for(self, shape: Shape, cell_size: tuple[float, float]) -> Shape: ...

    @abstractmethod
    def write(self, ground: Ground) -> Written: ...

    def map_shape(self, shape: Shape) -> Shape:
        return shape if self.maps_at_vertices else (shape[0] - 1, shape[1] - 1)


def _square(shape: Shape, sides: Sequence[int]) -> Shape:
    """The smallest that loses next to nothing."""
    side = next((side for side in sides if side >= 0.97 * max(shape)), sides[-1])
    return side, side


def _splat_maps(ground: Ground) -> tuple[dict[str, bytes], list[str]]:
    files, lines = {}, []
    for number, first in enumerate(range(0, len(ground.layers), 4)):
        assert ground.weights is not None
        four = ground.weights[..., first : first + 4]
        files[f"splat-{number}.png"] = as_png(np.pad(four, ((0, 0), (0, 0), (0, 4 - four.shape[2]))))
        channels = (f"{letter} {name}" for letter, name in zip("RGBA", ground.layers[first:], strict=False))
        lines.append(f"splat-{number}.png: {', '.join(channels)}")
    return files, lines


class Unity(Engine):
    axes = (1, 0, 0), (0, 0, 1), (0, 1, 0)
    maps_at_vertices = starts_north = False
    sizes = "a square of 2^n + 1 samples, from 33 to 4097"
    frame = "x east, y up and z north, in metres from the south-west corner"

    def shape_for(self, shape: Shape, cell_size: tuple[float, float]) -> Shape:
        return _square(shape, [2**n + 1 for n in range(5, 13)])

    def write(self, ground: Ground) -> Written:
        (low, high), (width, length), side = range_of(ground.heights), ground.extent_m, len(ground.heights)
        splats, legend = _splat_maps(ground)
        files = {"heights.raw": as_words(ground.heights[::-1], low, high).tobytes(), **splats}
        settings = [
            "heights.raw: Terrain Settings > Import Raw",
            "  Depth: Bit 16",
            f"  Resolution: {side}",
            "  Byte Order: Windows",
            "  Flip Vertically: off",
            f"  Terrain Size: X {width:.9g}, Y {high - low:.9g}, Z {length:.9g}",
            f"  Position: X 0, Y {low:.9g}, Z 0",
            *legend,
        ]
        if splats:
            settings.append(
                f"  Control Texture Resolution: {side - 1}; import them with sRGB off, uncompressed"
            )
        if ground.holes.any():
            files["holes.png"] = as_png(np.where(ground.holes, np.uint8(0), np.uint8(255)))
            settings.append("holes.png: for TerrainData.SetHoles; white is ground, and black a hole")
        return Written(files, {"height_range": (low, high), "first_row": "south"}, list(splats), settings)


class Unreal(Engine):
    axes = (1, 0, 0), (0, -1, 0), (0, 0, 1)
    units_per_m = 100
    sizes = "a square of 127, 253, 505, 1009, 2017, 4033 or 8129 samples"
    frame = "x east, y south and z up, in centimetres from the north-west corner"
    # Each recommended side: quads along a section, and sections along a component.
    _LAYOUTS: ClassVar = {127: (63, 1), 253: (63, 1), 505: (63, 1), 1009: (63, 2), 2017: (63, 2)}
    _LAYOUTS |= {4033: (63, 2), 8129: (127, 2)}

    def shape_for(self, shape: Shape, cell_size: tuple[float, float]) -> Shape:
        return _square(shape, list(self._LAYOUTS))

    def write(self, ground: Ground) -> Written:
        (low, high), side = range_of(ground.heights), len(ground.heights)
        (quads, sections), step_cm = self._LAYOUTS[side], 100 * (high - low) / 65_535
        x, y = (100 * metres / (side - 1) for metres in ground.extent_m)
        weights = {}
        for index, name in enumerate(ground.layers):
            assert ground.weights is not None
            weights[f"layer-{name}.png"] = as_png(ground.weights[..., index])
        files = {"heights.png": as_png(as_words(ground.heights, low, high)), **weights}
        # A stored height h lies (h - 32768) / 128 times the Z scale above the landscape's own place.
        settings = [
            "heights.png: Landscape mode > Manage > Import from File",
            f"  Section Size: {quads}x{quads} Quads",
            f"  Sections Per Component: {sections}x{sections}",
            "  Number of Components: {0} x {0}".format((side - 1) // (quads * sections)),
            f"  Overall Resolution: {side} x {side}",
            f"  Scale: X {x:.9g}, Y {y:.9g}, Z {128 * step_cm:.9g}",
            f"  Location, of the actor once it is made: X 0, Y 0, Z {100 * low + 32_768 * step_cm:.9g}",
            *(f"{name}: a weight-blended layer" for name in weights),
        ]
        if ground.holes.any():
            files["visibility.png"] = as_png(np.where(ground.holes, np.uint8(255), np.uint8(0)))
            settings.append("visibility.png: the Visibility layer; white is a hole")
        return Written(files, {"height_range": (low, high)}, list(weights), settings)


class Godot(Engine):
    """With the Terrain3D add-on, since Godot has no terrain of its own."""

    axes = (1, 0, 0), (0, 0, 1), (0, -1, 0)
    sizes = "square cells"
    frame = "x east, y up and z south, in metres from the north-west corner"

    def shape_for(self, shape: Shape, cell_size: tuple[float, float]) -> Shape:
        (rows, cols), (x, y) = shape, cell_size
        if math.isclose(x, y):
            return shape
        return round((rows - 1) * y / min(x, y)) + 1, round((cols - 1) * x / min(x, y)) + 1

    def write(self, ground: Ground) -> Written:
        control = ground.holes.astype(np.uint32) << 2
        if ground.weights is not None:
            order = np.argsort(255 - ground.weights, 2, kind="stable")[..., :2]
            two = np.take_along_axis(ground.weights, order, 2).astype(np.uint32)
            blend = 255 * two[..., 1:].sum(2, np.uint32) // two.sum(2, np.uint32)
            control |= (
                order[..., 0].astype(np.uint32) << 27 | order[..., -1].astype(np.uint32) << 22 | blend << 14
            )
        splats, legend = _splat_maps(ground)
        files = {
            "heights.exr": as_exr(ground.heights, "RGB"),
            "control.exr": as_exr(control.view(np.float32), "R"),
        }
        settings = [
            "heights.exr and control.exr: Terrain3D's addons/terrain_3d/tools/importer.tscn",
            "  Height File Name: heights.exr",
            "  Control File Name: control.exr, which has the two strongest layers and the holes",
            "  Import Position: 0, 0",
            "  Import Scale: 1",
            "  Height Offset: 0",
            f"  Vertex Spacing: {ground.extent_m[0] / (ground.heights.shape[1] - 1):.9g}",
            *(f"  Texture {number}: {name}" for number, name in enumerate(ground.layers)),
            *legend,
        ]
        return Written(files | splats, {"units": "metres"}, list(splats), settings)


ENGINES: dict[str, Engine] = {"unity": Unity(), "unreal": Unreal(), "godot": Godot()}
