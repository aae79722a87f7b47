"""The relief between a terrain's samples, on the GPU: wgsl/terrain/detail/."""

import math
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.gpu import textures
from wgterrain.gpu.device import Gpu
from wgterrain.heightfield.detail.bounds import Roughness, factors, gap_m, rise_m, steepening
from wgterrain.heightfield.detail.patterns import RATIO, SIDE, Pattern, patterns
from wgterrain.heightfield.detail.surface import Scales, slopes_in
from wgterrain.heightfield.field import Floats, HeightField
from wgterrain.heightfield.store import Rect
from wgterrain.render.bindings import Detailing
from wgterrain.scene.scene import Sun

_LEVELS = 7  # of the looks; at the last, a texel is wider than anything in them
_HORIZON_TEXELS = 2, 3, 5, 8, 12, 18
_AROUND = np.indices((3, 3)).reshape(2, -1) - 1
_NO_SHADOWS = 1e6  # the tangent of a sun that nothing hides


class GpuRelief:
    """`store_size` is that of the heights' texture."""

    def __init__(self, gpu: Gpu, field: HeightField, store_size: tuple[int, int]) -> None:
        self._gpu, self._field, self._scales = gpu, field, Scales.of(field)
        self._roughness = roughness = Roughness.of(field)
        both = np.zeros((2 * SIDE, SIDE, 4), np.float16)
        both[:SIDE], both[SIDE:, :, 0] = patterns()
        side = roughness.levels[0].shape[1]
        self.record = Detailing(
            finest_band=len(self._scales.lumps) > 1,
            sample_slopes=textures.create(gpu, store_size, "r32uint"),
            detail_patterns=textures.upload(gpu, both, "rgba16float"),
            roughness_map=textures.create(gpu, (side, 3 * side), "rgba8uint"),
            detail_looks=textures.create(gpu, (SIDE, SIDE), "rgba8unorm", levels=_LEVELS, layers=5),
        )
        self._upload_roughness(Rect(0, 0, side, side))
        self._revision, self._sun = roughness.revision, Sun()
        self._heading: tuple[float, float] | None = None

    def upload_slopes(self, samples: Rect, texel: tuple[int, int]) -> None:
        slopes = np.stack(list(slopes_in(self._field, samples)), -1)
        textures.write(self._gpu, self.record.sample_slopes, slopes, (*texel, 0))

    def follow(self, sun: Sun) -> None:
        for blocks in Roughness.of(self._field).changes_since(self._revision):
            self._upload_roughness(blocks)
        self._revision, self._sun = self._roughness.revision, sun
        # The horizons are found again for every few degrees.
        azimuth, (width, depth) = math.radians(5 * round(sun.azimuth / 5)), self._field.cell_size
        cell_m = math.sqrt(width * depth)
        if (
            heading := (math.sin(azimuth) * cell_m / width, math.cos(azimuth) * cell_m / depth)
        ) != self._heading:
            for layer, levels in enumerate(_looks(heading, math.sqrt(depth / width))):
                for level, texels in enumerate(levels):
                    textures.write(self._gpu, self.record.detail_looks, texels, (0, 0, layer), level)
            self._heading = heading

    def in_grid(self) -> dict[str, Any]:
        """Its fields of the `Grid`."""
        field, scales, sun = self._field, self._scales, self._sun
        metres = np.array([scales.gullies, *scales.lumps, 0][:3])
        texel_m = math.sqrt(math.prod(field.cell_size)) / RATIO ** np.arange(1, 4)
        azimuth, rise = math.radians(sun.azimuth), math.tan(math.radians(min(sun.elevation, 89.9)))
        return {
            "detail_m": metres,
            "looks_gains": metres / texel_m * field.exaggeration * np.take(_ranges(), [0, 4, 4]),
            "to_sun": (math.sin(azimuth), math.cos(azimuth), rise if sun.shadows else _NO_SHADOWS),
            "detail_factors": np.resize(factors(scales), (24, 4)),
            "detail_steepening": steepening(scales),
            "detail_spread_m": self._spread_m,
            "roughness_bits": self._roughness.block_bits,
            "roughness_top": len(self._roughness.levels) - 1,
        }

    def most_m(self, bits: int, places: NDArray[Any]) -> tuple[Floats, float]:
        """What it can add to the error and to the spread of diamonds in those squares of `2**bits` cells."""
        x, y = (np.maximum(at[:, None] + ways, 0) << bits for at, ways in zip(places.T, _AROUND, strict=True))
        roughness = self._roughness.over(bits, x, y).max(axis=1)
        return gap_m(self._scales, 64, roughness) * self._field.exaggeration, self._spread_m

    @property
    def _spread_m(self) -> float:
        field = self._field
        return 2 * (rise_m(field) + 4 * field.steepest_level_slope * max(field.cell_size))

    def _upload_roughness(self, blocks: Rect) -> None:
        levels, texture = self._roughness.levels, self.record.roughness_map
        side, (x0, y0, x1, y1) = levels[0].shape[1], blocks
        textures.write(self._gpu, texture, np.stack(list(levels[0][:, y0:y1, x0:x1]), -1), (x0, y0, 0))
        for level, codes in enumerate(levels):
            west, south, east, north = (
                max((x0 >> level) - 1, 0),
                max((y0 >> level) - 1, 0),
                -(-x1 >> level),
                -(-y1 >> level),
            )
            near = np.pad(codes[:, south : north + 1, west : east + 1], ((0, 0), (0, 1), (0, 1)))
            near = np.maximum(near[:, 1:], near[:, :-1])
            pairs = np.maximum(near[:, :, 1:], near[:, :, :-1])[:, : north - south, : east - west]
            textures.write(
                self._gpu,
                texture,
                np.stack(list(pairs), -1),
                (west, south + 3 * side - (2 * side >> level), 0),
            )


@cache
def _layers() -> list[Pattern]:
    return [*(np.ascontiguousarray(patterns().gullies[..., way]) for way in range(4)), patterns().lumps]


@cache
def _ranges() -> list[float]:
    """For each layer, the rise a texel that is stored as 1."""
    gullies, lumps = (3.5 * float(np.diff(_layers()[n], axis=0).std()) for n in (0, 4))
    return [gullies] * 4 + [lumps]


@lru_cache(maxsize=1)
def _looks(heading: tuple[float, float], aspect: float) -> list[list[NDArray[np.uint8]]]:
    """Each layer's mip levels. `heading` is texels a texel's mean width towards the sun."""
    found, pad = [], math.ceil(_HORIZON_TEXELS[-1] * max(map(abs, heading))) + 1
    for heights, most in zip(_layers(), _ranges(), strict=True):
        wrapped = np.pad(heights, pad, "wrap")

        def moved(x: int, y: int, wrapped: Pattern = wrapped) -> Pattern:
            return wrapped[pad + y : pad + y + SIDE, pad + x : pad + x + SIDE]

        east, north = (moved(1, 0) - moved(-1, 0)) / 2, (moved(0, 1) - moved(0, -1)) / 2
        horizon = east * heading[0] + north * heading[1]
        for reach in _HORIZON_TEXELS:
            ahead = moved(round(reach * heading[0]), round(reach * heading[1]))
            np.maximum(horizon, (ahead - heights) / reach, out=horizon)
        around = (moved(4, 0) + moved(-4, 0) + moved(0, 4) + moved(0, -4)) / 4
        channels = [east * aspect, north / aspect, horizon, (heights - around) / 2]
        levels = []
        for _ in range(_LEVELS):
            levels.append(
                np.stack([np.clip(c * (127 / most) + 128.5, 0, 255).astype(np.uint8) for c in channels], -1)
            )
            channels = [(c[::2] + c[1::2]) / 4 for c in channels]
            channels = [c[:, ::2] + c[:, 1::2] for c in channels]
        found.append(levels)
    return found
