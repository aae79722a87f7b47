"""What covers the ground, as plain arrays. Row 0 of every image is its top, which is north."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wgterrain.scene.colormaps import Ramp

Pixels = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class LayerImages:
    """One layer. Its images keep their own sizes; a plain colour is a 1 x 1 albedo."""

    name: str
    albedo: Pixels  # (h, w, 3), sRGB
    normal: Pixels | None  # (h, w, 3), unit length, green pointing to the top of the image
    height: Pixels | None  # (h, w)
    repeat_m: float
    specular: float
    cliff_projection: bool
    hide_repeats: bool


@dataclass(frozen=True, eq=False)
class CoverageTable:
    """Coverage by true slope and elevation, to be read with linear filtering and clamping.

    The first and last columns are at 0 and 90 degrees, the first and last rows at `elevation_m`.
    """

    table: NDArray[np.float32]  # (elevations, slopes, layers); sums to 1 over the layers
    elevation_m: tuple[float, float]


@dataclass(frozen=True, eq=False)
class LayeredCovering:
    """Layers that are placed by painted weights, `(h, w, layers)` and not yet normalised, or by rules."""

    layers: tuple[LayerImages, ...]
    coverage: Pixels | CoverageTable | None  # None for the built-in rules
    height_blend: bool
    parallax: bool
    extras: int = 0  # the last layers, which the built-in rules neither place nor colour


@dataclass(frozen=True, eq=False)
class TiledCovering:
    """Opaque tiles with no gutters. Flips and stacked map layers are already baked into extra tiles."""

    tiles: Pixels  # (count, h, w, 3), sRGB
    index: NDArray[np.int16]  # (rows, cols); -1 is a hole
    names: tuple[str, ...]  # one a tile, for the legend


@dataclass(frozen=True, eq=False)
class DrapedCovering:
    """One image, already placed so that it covers the terrain edge to edge."""

    shape: tuple[int, int]  # (rows, cols) that keep the image's own resolution
    # read((west, south, east, north), (rows, cols)) gives that part of the terrain, in shares of its
    # sides from the south-west corner, as (rows, cols, 3) sRGB. Beyond 0 and 1 the edge repeats.
    read: Callable[[tuple[float, float, float, float], tuple[int, int]], Pixels]
    detail: Pixels | None  # (h, w), grey
    detail_repeat_m: float
    ramp: Ramp | None = None  # by which a raster of values was made into the image
    title: str = ""  # of those values


@dataclass(frozen=True, eq=False)
class TintedCovering:
    """A colour for each true height."""

    ramp: Ramp


Covering = LayeredCovering | TiledCovering | DrapedCovering | TintedCovering
