"""Bounds on how far the relief is from a triangle, in true metres: wgsl/terrain/detail/bounds.wgsl.

A bound is the roughness round the triangle, times factors for its size. Both only shrink from a diamond to
its children, so the bounds nest. A `rank` counts diamonds from the smallest up: 2 n is the one on a
corner whose half-size is 2**n steps, and 2 n + 1 is the square one.
"""

import threading
import zlib
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.heightfield.changes import Tracked
from wgterrain.heightfield.detail.patterns import RATIO, RATIO_BITS, SIDE, Pattern, patterns
from wgterrain.heightfield.detail.surface import Scales, sample_slopes, strengths
from wgterrain.heightfield.field import Floats, HeightField, Indices, Mask
from wgterrain.heightfield.pyramid import overlap
from wgterrain.heightfield.store import Rect

Cells = NDArray[np.float32]
_MOST_BITS = 10  # the finest level has at most 1024 blocks a side
_TILE_CELLS = 256
_CACHE_KEY = "roughness-1"
_LOCK = threading.Lock()
# A code stands for a share of a cell's width, rounded up to one of eleven steps to a doubling.
_CODES_A_DOUBLING, _CODE_OF_ONE = 11, 132
_VALUES = np.append(0, 2.0 ** ((np.arange(1, 256) - _CODE_OF_ONE) / _CODES_A_DOUBLING))


class Roughness(Tracked):
    """A pyramid of the most, in each block of cells, of four things. Its changes are in its finest blocks.

    They are the slope at a sample; the gap between the smooth surface and the triangles; that gap under a
    smaller square, over its half-size in cells squared; and the surface's rise along x plus that along y.
    """

    def __init__(self, field: HeightField) -> None:
        super().__init__()
        root_bits = (max(field.cells) - 1).bit_length()
        self.block_bits = max(root_bits - _MOST_BITS, 0)
        self._units = np.array([1, *[max(field.cell_size)] * 3])
        side = 1 << root_bits - self.block_bits
        self.levels = [np.zeros((4, side >> n, side >> n), np.uint8) for n in range(side.bit_length())]
        self._seen, cache = field.revision, None if field.revision else field.store.derived_cache
        key = f"{_CACHE_KEY}-{field.cell_size}"
        if cache and (stored := cache.get(key)):
            self.levels[0][:] = np.frombuffer(zlib.decompress(stored), np.uint8).reshape(4, side, side)
        else:
            self._measure(field, Rect(0, 0, *field.cells))
            if cache:
                cache.put({key: zlib.compress(self.levels[0].data, 1)})
        self._merge(Rect(0, 0, side, side))

    @staticmethod
    def of(field: HeightField) -> "Roughness":
        """The field's own, which has followed its edits."""
        with _LOCK:
            if "roughness" not in field.measured:
                field.measured["roughness"] = Roughness(field)
            found: Roughness = field.measured["roughness"]
            for edit in field.changes_since(found._seen):
                blocks = found._measure(field, overlap(edit.grown(2), Rect(0, 0, *field.cells)))
                found._merge(blocks)
                found._changes.append(blocks)
                found._seen += 1
        return found

    @property
    def most(self) -> Floats:
        return np.asarray(_VALUES[self.levels[-1][:, 0, 0]] * self._units)

    def over(self, bits: int, x: Indices, y: Indices) -> Floats:
        """Along a last axis: over the squares of `2**bits` cells that hold these cells."""
        level = min(max(bits - self.block_bits, 0), len(self.levels) - 1)
        blocks, shift = self.levels[level], self.block_bits + level
        column, row = (np.minimum(at >> shift, blocks.shape[1] - 1) for at in (x, y))
        return np.asarray(_VALUES[np.moveaxis(blocks[:, row, column], 0, -1)] * self._units)

    def _measure(self, field: HeightField, cells: Rect) -> Rect:
        bits, side = self.block_bits, max(_TILE_CELLS >> self.block_bits, 1)
        blocks = Rect(cells.x0 >> bits, cells.y0 >> bits, -(-cells.x1 >> bits), -(-cells.y1 >> bits))
        for y in range(blocks.y0, blocks.y1, side):
            for x in range(blocks.x0, blocks.x1, side):
                x1, y1 = min(x + side, blocks.x1), min(y + side, blocks.y1)
                found = _of_cells(field, Rect(x << bits, y << bits, x1 << bits, y1 << bits))
                for _ in range(bits):
                    found = _halved(found)
                shares = found / self._units.astype(np.float32)[:, None, None]
                codes = np.log2(np.maximum(shares, 1e-9)) * _CODES_A_DOUBLING + (_CODE_OF_ONE + 1.01)
                self.levels[0][:, y:y1, x:x1] = np.clip(codes, shares > 0, 255)
        return blocks

    def _merge(self, blocks: Rect) -> None:
        x0, y0, x1, y1 = blocks
        for finer, level in pairwise(self.levels):
            x0, y0, x1, y1 = x0 >> 1, y0 >> 1, -(-x1 >> 1), -(-y1 >> 1)
            level[:, y0:y1, x0:x1] = _halved(finer[:, 2 * y0 : 2 * y1, 2 * x0 : 2 * x1])


def _halved(blocks: NDArray[Any]) -> NDArray[Any]:
    blocks = np.maximum(blocks[:, ::2], blocks[:, 1::2])
    return np.asarray(np.maximum(blocks[:, :, ::2], blocks[:, :, 1::2]))


def _of_cells(field: HeightField, cells: Rect) -> Cells:
    around = field.store.window(Rect(cells.x0 - 1, cells.y0 - 1, cells.x1 + 2, cells.y1 + 2))
    slopes, heights = sample_slopes(around, field.cell_size).astype(np.float32), around[1:-1, 1:-1]
    steep = np.sqrt(slopes[0] ** 2 + slopes[1] ** 2)
    steep = np.maximum(steep[1:], steep[:-1])
    twist = np.fmax(abs(np.diff(np.diff(heights, axis=0), axis=1)), 0)
    along_x = _of_edges(
        heights,
        slopes[0] * np.float32(field.cell_size[0]),
        np.isin(np.arange(cells.y0, cells.y1), (0, field.cells[1] - 1)),
    )
    along_y = _of_edges(
        heights.T,
        slopes[1].T * np.float32(field.cell_size[1]),
        np.isin(np.arange(cells.x0, cells.x1), (0, field.cells[0] - 1)),
    )
    swell, bend, rise = (x + y.T for x, y in zip(along_x, along_y, strict=True))
    return np.stack([np.maximum(steep[:, 1:], steep[:, :-1]), swell + twist / 4, bend + twist, rise])


def _of_edges(heights: Cells, rises: Cells, on_outline: Mask) -> tuple[Cells, Cells, Cells]:
    """What each cell's two cubic edges along the rows add to the last three measures of `Roughness`."""
    chords = np.diff(heights, axis=1)
    start, end = rises[:, :-1] - chords, rises[:, 1:] - chords
    odd, even, chords = (np.fmax(abs(part), 0) for part in (start + end, start - end, chords))
    lean = (odd + even) / 2  # the cubic's steepest, less the chord
    swell, bend, rise = (
        np.maximum(part[1:], part[:-1])
        for part in (even / 8 + 0.0963 * odd, 1.5 * odd + even / 2, chords + lean)
    )
    # An edge on the outline or beside a void is straight, so the two may differ by either.
    is_cut = np.isnan(start[1:] + start[:-1]) | on_outline[:, None]
    apart = np.where(is_cut, np.maximum(lean[1:], lean[:-1]), 0)
    apart = np.fmax(apart, np.maximum(abs(np.diff(start, axis=0)), abs(np.diff(end, axis=0))))
    return swell, bend + apart, rise + 2 * swell


class _Measures(NamedTuple):
    gaps: list[float]  # between a pattern and a diamond's triangles, by rank in texels
    peak: float
    rise: float  # along either axis, a texel


@cache
def _measures() -> tuple[_Measures, _Measures]:
    """Of the gullies and of the lumps."""

    def measured(layers: list[Pattern], sizes: int) -> _Measures:
        wrapped = [np.pad(layer, (0, 1), "wrap") for layer in layers]
        gaps = np.max([[gap for n in range(sizes) for gap in _gaps(w, 1 << n)] for w in wrapped], axis=0)
        rise = max(abs(np.diff(w, axis=axis)).max() for w in wrapped for axis in (0, 1))
        return _Measures(gaps.tolist(), float(max(abs(w).max() for w in wrapped)), float(rise))

    # The other two ways of falling are mirror images of these.
    gullies, lumps = patterns()
    return measured([gullies[..., 0], gullies[..., 2]], RATIO_BITS), measured([lumps], RATIO_BITS + 1)


def _gaps(wrapped: Pattern, s: int) -> tuple[float, float]:
    """The largest under a diamond of that half-size that stands on a corner, and under a square one."""
    windows = np.lib.stride_tricks.sliding_window_view(wrapped, (2 * s + 1, 2 * s + 1))[:: 2 * s, :: 2 * s]
    squares = windows.reshape((SIDE // (2 * s)) ** 2, -1)
    v, u = np.indices((2 * s + 1, 2 * s + 1), np.float32).reshape(2, -1) / (2 * s)
    rising, falling = (
        np.stack([1 - u - v + last, u - last, v - last, last])
        for last in (np.minimum(u, v), np.maximum(u + v - 1, 0))
    )
    corners, middle = squares[:, [0, 2 * s, -2 * s - 1, -1]], squares[:, len(u) // 2]
    off_rising = squares - corners @ rising
    tent = 1 - 2 * np.maximum(abs(u - 0.5), abs(v - 0.5))
    off_split = off_rising - (middle - (corners[:, 0] + corners[:, 3]) / 2)[:, None] * tent
    return abs(off_split).max(), max(abs(off_rising).max(), abs(squares - corners @ falling).max())


@cache
def factors(scales: Scales) -> Floats:
    """For `gap_m`: a row for each rank up to a cell's, which serves for all larger ones."""
    rows = np.zeros((2 * scales.levels, 4))
    for rank, row in enumerate(rows):
        s, is_square = 2.0 ** (rank // 2 - scales.levels), rank % 2
        for band, scale in enumerate([scales.gullies, *scales.lumps]):
            kind, in_texels = min(band, 1), rank - 2 * (scales.levels - RATIO_BITS * (band + 1))
            gaps, peak, rise = _measures()[kind]
            own = 0 if in_texels < 0 else gaps[in_texels] if in_texels < len(gaps) else 2 * peak
            # Across a cell, the strength may go from none to all, or from one way of falling to another.
            span = 2 * s * (1 + is_square)
            varying = min(span, 1) * min(2 * peak, rise * span * RATIO ** (band + 1)) / 4 + 2 * s * s * peak
            whole = peak if rank == len(rows) - 1 else 2 * peak  # a cell's corners are on the pattern's zeros
            row[kind] += scale * min(own + (2 - kind) * varying, whole)
        row[2:] = s * s, 2
    rows[-2:, 2] = rows[-3, 2]  # the largest two have the swell itself
    return np.asarray(np.maximum.accumulate(rows) * 1.001)


def steepening(scales: Scales) -> Floats:
    """The most that the gullies and the lumps add to the rise along x plus that along y, in metres a cell."""
    gullies, lumps = _measures()
    of_lumps = (scale * (lumps.rise * RATIO**band + lumps.peak) for band, scale in enumerate(scales.lumps, 2))
    of_gullies = scales.gullies * (gullies.rise * RATIO + 2 * gullies.peak)
    return np.array([2.002 * of_gullies, 2.002 * sum(of_lumps)])


def gap_m(scales: Scales, rank: int, roughness: Floats) -> Floats:
    """The relief's share in the largest gap between the ground and a triangle of a diamond of that rank."""
    row = factors(scales)[min(rank, 2 * scales.levels - 1)]
    slope, swell, bend, _ = roughness.T
    gullies, lumps = strengths(slope)
    smooth = np.maximum(np.minimum(row[2] * bend, row[3] * swell), swell * (rank >= 2 * scales.levels - 2))
    return np.asarray(row[0] * gullies + row[1] * lumps + smooth)


def rise_m(field: HeightField) -> float:
    """No ground rises by more across a cell's diagonal, as drawn and leaving out curvature."""
    slope, _, _, rise = Roughness.of(field).most
    return float(rise + steepening(Scales.of(field)) @ strengths(slope)) * field.exaggeration
