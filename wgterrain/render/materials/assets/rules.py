"""The look-up table that places a user's layers by their ranges of slope and elevation."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wgterrain.render.materials.assets.covering import CoverageTable
from wgterrain.scene.material import Layer

_ELEVATIONS = 1024
_SLOPES = 256
_SLOPE_EDGE_DEGREES = 2.0
_ELEVATION_EDGE_SHARE = 0.01  # of the relief
_EVERYWHERE = (-math.inf, math.inf)

Span = tuple[float, float]


def rules_table(layers: Sequence[Layer], relief: Span) -> CoverageTable:
    """Later layers lie over earlier ones, and a layer with no range lies under all that have one.

    Where no layer matches, the first shows. Each border is a short ramp, half-way at the stated value.
    """
    if all(layer.slope is None and layer.elevation is None for layer in layers):
        layers = in_bands(layers, relief)
    elevations = [layer.elevation or _EVERYWHERE for layer in layers]
    # A range that ends at 0 or 90 degrees has no border there.
    slopes = [layer.slope or (0, 90) for layer in layers]
    slopes = [(low or -math.inf, math.inf if high == 90 else high) for low, high in slopes]

    height = max(relief[1] - relief[0], 1.0)
    edge_m = height * _ELEVATION_EDGE_SHARE
    # Likewise a plain that lies at the very start or end of a range is wholly in it.
    elevations = [
        (low - edge_m if low == relief[0] else low, high + edge_m if high == relief[1] > relief[0] else high)
        for low, high in elevations
    ]
    # Borders beyond the relief count too, because edits can reach them, but not at any cost in fineness.
    borders = [
        m for span in elevations for m in span if relief[0] - 2 * height <= m <= relief[1] + 2 * height
    ]
    low, high = min(borders, default=relief[0]) - edge_m, max(borders, default=relief[1]) + edge_m

    bands, in_band = _pieces(elevations, np.linspace(low, high, _ELEVATIONS if borders else 2), edge_m)
    steps, in_step = _pieces(slopes, np.linspace(0, 90, _SLOPES), _SLOPE_EDGE_DEGREES)
    order = sorted(range(len(layers)), key=lambda i: (layers[i].slope or layers[i].elevation) is not None)
    winner = np.zeros((in_band.shape[1], in_step.shape[1]), int)
    for index in order:
        winner[np.ix_(in_band[index], in_step[index])] = index
    shows = np.eye(len(layers), dtype=np.float32)[winner]
    table = np.einsum("eb,bpl,sp->esl", bands, shows, steps, optimize=True)
    return CoverageTable(np.ascontiguousarray(table, np.float32), (low, high))


def in_bands(layers: Sequence[Layer], relief: Span) -> list[Layer]:
    """Equal bands of the relief, with the first layer lowest."""
    starts = np.linspace(relief[0], max(relief[1], relief[0] + 1), len(layers), endpoint=False)
    ranged = (dataclasses.replace(it, elevation=(m, math.inf)) for it, m in zip(layers, starts, strict=True))
    return [layers[0], *list(ranged)[1:]]


def _pieces(
    spans: Sequence[Span], at: NDArray[np.float64], edge: float
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Cuts an axis at every border.

    Gives each piece's share at each of `at`, `(len(at), pieces)`, and which pieces each span holds.
    """
    cuts = np.unique([-math.inf, math.inf, *(border for span in spans for border in span)])
    gaps = np.diff(cuts)
    # A ramp narrows beside a narrow piece, so that the piece still shows in full.
    widths = np.minimum(np.minimum(gaps[:-1], gaps[1:]) / 2, edge).clip(min(edge, 2 * (at[1] - at[0])))
    past = np.clip((at[:, None] - cuts[1:-1]) / widths + 0.5, 0, 1)
    past = np.minimum.accumulate(np.column_stack([np.ones_like(at), past, np.zeros_like(at)]), axis=1)
    holds = np.array([(low <= cuts[:-1]) & (cuts[1:] <= high) for low, high in spans])
    return (past[:, :-1] - past[:, 1:]).astype(np.float32), holds
