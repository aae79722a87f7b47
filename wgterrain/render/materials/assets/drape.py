"""One image over the terrain: edge to edge, or where its georeference puts it."""

import logging
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.images import pixels as images
from wgterrain.formats.images.clear import NO_IMAGE, filled, is_cut_out
from wgterrain.formats.images.imagery import Imagery
from wgterrain.formats.images.srgb import to_linear, to_srgb
from wgterrain.formats.images.values import open_stretched, open_values
from wgterrain.limits import MAX_TEXTURE_SIDE
from wgterrain.render.materials.assets.covering import DrapedCovering, Pixels, TintedCovering
from wgterrain.render.materials.assets.pyramid import Pyramid
from wgterrain.scene.colormaps import ramp_of
from wgterrain.scene.material import Material
from wgterrain.scene.terrain import Terrain, field_of

log = logging.getLogger(__name__)

Floats = NDArray[np.float64]
Bounds = tuple[float, float, float, float]
# From shares of the terrain's sides, down and across, to the image's rows and columns at their grid.
# There is a grid for each turn of the globe that may meet the image.
Placement = Callable[[Floats, Floats], Floats]

_MOST_PIXELS_A_SIDE = 1 << 20
_MOST_PIXELS_WITHOUT_OVERVIEWS = 32_768**2
_BLOCK = 512
_SEA_DEPTH_M = 100  # ground that goes lower is taken for the floor of a sea
_KNOTS = 17  # a block's pixels are placed by interpolating between this many projected points a side


def load_drape(material: Material, terrain: Terrain) -> DrapedCovering:
    bands: Any = material.image if isinstance(material.image, tuple) else (material.image,)
    name, imagery = images.describe(bands[0]), open_stretched(bands, material.stretch)
    return _draped(material, imagery, _placement(imagery, terrain, name), name)


def load_tint(material: Material, terrain: Terrain) -> DrapedCovering | TintedCovering:
    if material.values is None:
        relief = material.relief or field_of(terrain).relief
        usual = "bathymetric" if relief[1] <= 0 else "atlas" if relief[0] < -_SEA_DEPTH_M else "hypsometric"
        return TintedCovering(ramp_of(material.colormap or usual, material.range, relief))
    name, values = images.describe(material.values), open_values(material.values)
    sample = values.sample()
    if sample.shape[1] != 1:
        raise InputError(f'{name}: is in colour, and a tint needs one band of values; use kind = "drape"')
    span = (float(sample.min()), float(sample.max())) if len(sample) else (0, 1)
    ramp = ramp_of(material.colormap or "viridis", material.range, span)
    imagery = values.colored(lambda found: ramp(found[..., 0]))
    place = _placement(imagery, terrain, name)
    if place is None and imagery.shape == terrain.shape:
        place = partial(_on_samples, terrain.shape)
    return replace(
        _draped(material, imagery, place, name), ramp=ramp, title=getattr(material.values, "stem", "Value")
    )


def _on_samples(shape: tuple[int, int], down: Floats, across: Floats) -> Floats:
    return np.array([np.meshgrid(down * (shape[0] - 1) + 0.5, across * (shape[1] - 1) + 0.5, indexing="ij")])


def _draped(material: Material, imagery: Imagery, place: Placement | None, name: str) -> DrapedCovering:
    shape = imagery.shape if place is None else _footprint(place, imagery, name)
    if max(shape) > _MOST_PIXELS_A_SIDE:
        raise InputError(
            f"{name}: {max(shape):,} pixels across the terrain is over the limit of {_MOST_PIXELS_A_SIDE:,}; "
            "shrink the image, or crop the terrain"
        )
    pixels = min(math.prod(shape), math.prod(imagery.shape))
    if pixels > _MOST_PIXELS_WITHOUT_OVERVIEWS and not imagery.has_overviews:
        raise InputError(f"{name}: {pixels:,} pixels are too many without overviews; add them with gdaladdo")
    pyramid = Pyramid(imagery, 2 if imagery.has_overviews and pixels > MAX_TEXTURE_SIDE**2 / 4 else None)
    block = partial(_stretched, pyramid) if place is None else partial(_warped, pyramid, place)
    detail = None if material.detail is None else _read_detail(material.detail)
    return DrapedCovering(shape, partial(_read, block), detail, material.detail_repeat)


def _read_detail(source: images.Source) -> Pixels:
    from PIL import Image

    rgba = images.read_rgba(source)
    return np.array(Image.fromarray(filled(rgba) if is_cut_out(rgba) else rgba).convert("L"))


def _placement(imagery: Imagery, terrain: Terrain, name: str) -> Placement | None:
    if imagery.transform is None:
        return None
    georeference = field_of(terrain).georeference
    if georeference is None:
        log.warning("%s: the terrain has no georeference, so the image covers it edge to edge", name)
        return None
    from rasterio.warp import transform

    rows, cols = terrain.shape

    def place(down: Floats, across: Floats) -> Floats:
        # The terrain's edges run through its outermost samples, which are pixel centres.
        grid = np.meshgrid(across * (cols - 1) + 0.5, down * (rows - 1) + 0.5)
        x, y = _applied(georeference.grid_transform, *grid)
        if imagery.crs and georeference.crs and imagery.crs != georeference.crs:
            try:
                projected = transform(georeference.crs, imagery.crs, x.ravel(), y.ravel())
            except Exception as error:  # PROJ's errors have no public base class
                raise InputError(
                    f"{name}: its CRS cannot be related to the terrain's ({error}); correct one of them"
                ) from None
            x, y = np.reshape(projected, (2, *x.shape))
        return np.nan_to_num(np.array(_applied(~imagery.transform, x, y))[::-1], nan=-1e9).clip(-1e9, 1e9)

    if not ((crs := imagery.crs or georeference.crs) and crs.is_geographic and imagery.transform.a):
        return lambda down, across: place(down, across)[None]
    turn = math.tau / crs.units_factor[1] / abs(imagery.transform.a)
    return lambda down, across: _turned(place(down, across), turn, imagery.shape[1])


def _turned(at: Floats, turn: float, width: int) -> Floats:
    """The terrain and the image may each count longitudes from 0 to 360, or lie across the date line."""
    for axis in 0, 1:
        at[1] = np.unwrap(at[1], axis=axis, period=turn)
    turns = np.unique(np.round((at[1] - width / 2) / turn))
    return np.asarray(at - np.multiply.outer(turns, [0, turn])[..., None, None])


def _applied(affine: Any, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    return affine.a * x + affine.b * y + affine.c, affine.d * x + affine.e * y + affine.f


def _footprint(place: Placement, imagery: Imagery, name: str) -> tuple[int, int]:
    """How many of the image's pixels the terrain's sides span."""
    shares = np.linspace(0, 1, 65)
    at = place(shares, shares)
    size = np.reshape(imagery.shape, (2, 1, 1))
    if ((at.max((2, 3)) < 0) | (at.min((2, 3)) > imagery.shape)).any(1).all():
        raise InputError(
            f"{name}: by its georeference, the image is not on the terrain; check both files' CRS"
        )
    if (covered := _is_on_image(at, size).any(0).mean()) < 0.95:
        log.warning("%s: covers only %.0f%% of the terrain; the rest is grey", name, covered * 100)
    rows, cols = (math.ceil(64 * np.median(np.hypot(*np.diff(at[0], axis=axis))) - 1e-6) for axis in (1, 2))
    return max(rows, 2), max(cols, 2)


def _is_on_image(at: NDArray[Any], size: NDArray[Any]) -> NDArray[np.bool_]:
    inside: NDArray[np.bool_] = ((at >= -0.5) & (at <= size + 0.5)).all(-3)
    return inside


def _read(block: Callable[..., Pixels], bounds: Bounds, shape: tuple[int, int]) -> Pixels:
    west, south, east, north = bounds
    steps = (north - south) / shape[0], (east - west) / shape[1]
    down = 1 - north + steps[0] * (np.arange(shape[0]) + 0.5)
    across = west + steps[1] * (np.arange(shape[1]) + 0.5)
    picture = np.empty((*shape, 3), np.uint8)
    for top in range(0, shape[0], _BLOCK):
        for left in range(0, shape[1], _BLOCK):
            rows, cols = slice(top, top + _BLOCK), slice(left, left + _BLOCK)
            picture[rows, cols] = block(down[rows].clip(0, 1), across[cols].clip(0, 1), steps)
    return picture


def _stretched(pyramid: Pyramid, down: Floats, across: Floats, steps: tuple[float, float]) -> Pixels:
    """The mean of the image over each pixel's own area, which is bilinear where that is under a texel."""
    size = np.array(pyramid.shape(0))
    # Where no level fits the pixels exactly, a finer one keeps the box's edges sharp.
    fit = math.log2(max(min(steps * size), 1))
    level = round(fit) if abs(fit - round(fit)) < 1e-9 else max(int(fit) - 1, 0)
    height, width = size / 2**level
    rows, row_weights = _taps(down * height, min(steps[0], 2) * height)
    cols, col_weights = _taps(across * width, min(steps[1], 2) * width)
    window, rows, cols = pyramid.around(level, rows, cols)
    if len(rows) == len(cols) == 1 and level == 0:
        return np.asarray(window.take(rows[0], 0).take(cols[0], 1))
    light: Any = to_linear(window)
    for axis, taps, weights in (0, rows, row_weights[..., None, None]), (1, cols, col_weights[..., None]):
        light = sum(light.take(tap, axis) * weight for tap, weight in zip(taps, weights, strict=True))
    return to_srgb(light)


def _taps(centres: Floats, width: float) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """The texels under a box about each centre, and the share of the box on each: `(taps, centres)`."""
    width = max(width, 1)
    starts = centres - width / 2
    taps = np.floor(starts + 1e-6) + np.arange(math.ceil(width) + 1)[:, None]
    weights = (np.minimum(taps + 1, starts + width) - np.maximum(taps, starts)).clip(0) / width
    used = weights.max(1) > 1e-5
    return taps[used].astype(np.intp), weights[used].astype(np.float32)


def _warped(
    pyramid: Pyramid, place: Placement, down: Floats, across: Floats, steps: tuple[float, float]
) -> Pixels:
    """Bilinear, from the level whose texels are nearest in size to the pixels."""
    knots = [np.linspace(shares[0], shares[-1] + 1e-12, _KNOTS) for shares in (down, across)]
    to_rows, to_cols = (
        np.column_stack([np.interp(shares, at, unit) for unit in np.eye(_KNOTS)])
        for shares, at in zip((down, across), knots, strict=True)
    )
    pixel = place(*(shares[len(shares) // 2] + np.array([0, 1e-6]) for shares in (down, across)))[0]
    spans = [math.dist(pixel[:, 0, 0], end) * 1e6 for end in (pixel[:, 1, 0], pixel[:, 0, 1])]
    level = round(math.log2(max(spans[0] * steps[0], spans[1] * steps[1], 1)))
    picture = np.full((len(down), len(across), 3), NO_IMAGE, np.uint8)
    for at in to_rows @ place(*knots) @ to_cols.T:
        if (inside := _is_on_image(at, np.reshape(pyramid.shape(0), (2, 1, 1)))).any():
            np.copyto(picture, _bilinear(pyramid, level, at), where=inside[..., None])
    return picture


def _bilinear(pyramid: Pyramid, level: int, at: Floats) -> Pixels:
    at = at / 2**level - 0.5
    corner = np.floor(at)
    lower, right = (at - corner).astype(np.float32)[..., None]
    window, rows, cols = pyramid.around(level, *(np.array([it, it + 1], np.intp) for it in corner))
    texels, rows = window.reshape(-1, 3), rows * window.shape[1]
    (a, b), (c, d) = ([to_linear(texels.take(row + col, 0)) for col in cols] for row in rows)
    a += (b - a) * right
    c += (d - c) * right
    return to_srgb(a + (c - a) * lower)
