"""A scene's overlays and contours on the GPU."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.images.srgb import to_linear, to_srgb
from wgterrain.formats.vectors.reading import VECTOR_SUFFIXES
from wgterrain.formats.vectors.shapes import Shapes
from wgterrain.gpu import lists, mipmaps
from wgterrain.gpu.device import Gpu, Texture
from wgterrain.gpu.structs import Struct
from wgterrain.heightfield.field import HeightField
from wgterrain.limits import MAX_OVERLAYS
from wgterrain.render.bindings import Overlays
from wgterrain.render.keys import Key, Names
from wgterrain.render.overlays.bins import Bins, bin_shapes
from wgterrain.render.overlays.rasters import Raster, load_raster, refuse_vector_keys
from wgterrain.render.overlays.vectors import Sheet, names_of, read_placed, styled
from wgterrain.render.view import View
from wgterrain.render.watched import Watched
from wgterrain.scene.colormaps import rgb
from wgterrain.scene.files import files_of, stamps
from wgterrain.scene.overlays import Contours, Overlay, overlay_name

_COLORS = "#e4002b", "#0b62c4", "#7a2ea8", "#f07800", "#00857c", "#222222"
_PAINTING = Struct(
    "Painting",
    contour_style="vec3f",  # the interval, the width, and the size of a final pixel
    contour_color="vec3f",
    rasters=f"array<vec4f, {2 * MAX_OVERLAYS}>",
    placings=f"array<vec4f, {3 * MAX_OVERLAYS}>",  # these three make a Sheet of wgsl/overlays/vectors.wgsl
    styles=f"array<vec4f, {3 * MAX_OVERLAYS}>",
    words=f"array<vec4u, {3 * MAX_OVERLAYS}>",
)
_FILLED, _VARIED = 1, 2


class Layer(NamedTuple):
    """One overlay, ready to draw."""

    overlay: Overlay
    title: str
    keys: list[Key]
    raster: Raster | None = None
    sheets: Sequence[tuple[Sheet, Bins]] = ()
    names: Names | None = None


class Library:
    """Keeps what the last overlays were made from, so that a new colour reads and bins nothing again."""

    def __init__(self, gpu: Gpu, field: HeightField) -> None:
        self.gpu, self.field = gpu, field
        self._old: dict[object, Any] = {}
        self._new: dict[object, Any] = {}

    def load(self, overlays: Sequence[Overlay]) -> list[Layer]:
        if len(overlays) > MAX_OVERLAYS:
            raise InputError(f"overlays: {len(overlays)} are over the limit of {MAX_OVERLAYS}; merge some")
        self._old, self._new = self._old | self._new, {}
        layers = [self._layer(overlay, number) for number, overlay in enumerate(overlays, 1)]
        self._old = {}
        return layers

    def _kept(self, key: object, make: Any) -> Any:
        self._new[key] = self._old[key] if key in self._old else make()
        return self._new[key]

    def _layer(self, overlay: Overlay, number: int) -> Layer:
        source, title, color = overlay.source, overlay_name(overlay, number), _COLORS[(number - 1) % 6]
        name, stamp = str(source) if isinstance(source, Path) else title, stamps(files_of(overlay))
        caption = overlay.name or title[:1].upper() + title[1:].replace("_", " ")
        if isinstance(source, np.ndarray) or source.suffix.lower() not in VECTOR_SUFFIXES:
            refuse_vector_keys(overlay, name)
            load = partial(load_raster, overlay, self.field, caption, name, color)
            raster: Raster = self._kept((overlay, stamp, number), load)
            return Layer(overlay, title, [raster.key], raster)
        origin = source, overlay.crs, overlay.layer
        shapes: Shapes = self._kept((origin, stamp), partial(read_placed, *origin, self.field, name))
        sheets, keys = styled(overlay, shapes, caption, name, color) if len(shapes.xy) else ([], [])
        binned = []
        for sheet in sheets:
            style = sheet.fills is not None, 2 ** math.ceil(math.log2(sheet.width_px / 2 + 0.5))
            make = partial(bin_shapes, sheet.shapes, *style)
            binned.append((sheet, self._kept((origin, stamp, sheet.kind, style), make)))
        names = names_of(overlay, shapes, self.field, name) if overlay.label and sheets else None
        return Layer(overlay, title, keys, None, binned, names)


def watched_overlays(library: Library, overlays: Sequence[Overlay]) -> "Watched[GpuOverlays]":
    return Watched(overlays, lambda: GpuOverlays(library.gpu, library.load(overlays)))


def contour_interval(contours: Contours, field: HeightField) -> float:
    """By default, the round number that gives some 20 to 50 lines from the lowest ground to the highest."""
    rough = max(field.relief[1] - field.relief[0], 1.0) / 50
    power = 10.0 ** math.floor(math.log10(rough))
    return contours.interval or next(step * power for step in (1, 2, 5, 10) if step * power >= rough)


class GpuOverlays:
    def __init__(self, gpu: Gpu, layers: list[Layer]) -> None:
        self._gpu, self.layers = gpu, layers
        self.contours: Contours | None = None
        shown = [(index, layer) for index, layer in enumerate(layers) if layer.overlay.opacity]
        self._rasters = [(index, layer.raster) for index, layer in shown if layer.raster]
        self._sheets = [(index, *sheet) for index, layer in shown for sheet in layer.sheets]
        self._uniform, self._traits = gpu.uniform(_PAINTING.size), 0
        styled_sheets = []
        for row, (index, sheet, bins) in enumerate(self._sheets):
            is_varied = row > 2 or layers[index].overlay.color_by is not None
            styled_sheets.append((sheet, bins, is_varied))
            self._traits |= (_FILLED * (sheet.fills is not None) | _VARIED * is_varied) << 2 * min(row, 3)
        self._images = _upload(gpu, [raster for _, raster in self._rasters]) if self._rasters else None
        entries, words, self._first_words = _packed(styled_sheets)
        pairs = entries.view(np.uint32).reshape(-1, 4)
        if max(len(pairs), len(words)) > lists.most_items(gpu):
            raise InputError("overlays: together they are too intricate for this adapter; simplify them")
        self._entries = lists.upload(gpu, pairs, "rgba32uint")
        self._words = lists.upload(gpu, words[:, None], "r32uint")

    @property
    def record(self) -> Overlays:
        rasters, sheets = len(self._rasters), len(self._sheets)
        counts = rasters, rasters > 1, sheets, sheets > 1, sheets > 2, sheets > 3
        data = self._uniform, self._entries, self._words, self._images
        return Overlays(True, bool(self.contours), *counts, self._traits, *data)

    def keys(self, field: HeightField) -> list[Key]:
        keys = [key for layer in self.layers[::-1] if layer.overlay.opacity for key in layer.keys]
        if not self.contours:
            return keys
        title = f"Contours every {contour_interval(self.contours, field):,.5g} m"
        return [*keys, Key(title, str(self.contours.color), width=1.2)]

    def follow(self, view: View, field: HeightField, first_label: int) -> None:
        """Places are given from the eye, so that those near it stay exact."""
        eye, scale, lines = (
            np.array(view.eye[:2]),
            view.final_px * view.magnification,
            self.contours or Contours(),
        )
        values: Any = np.zeros((), _PAINTING.dtype)
        values["contour_style"] = contour_interval(lines, field), lines.width * scale, scale
        values["contour_color"] = to_linear(np.array(rgb(str(lines.color)), np.uint8))
        for row, (index, raster) in enumerate(self._rasters):
            assert self._images
            (west, south), (east, north) = raster.box_m
            share = np.divide(raster.rgba.shape[1::-1], self._images.size[:2])
            per_m = 1 / np.array([east - west, south - north])
            values["rasters"][2 * row] = *(eye - (west, north)) * per_m, *per_m
            values["rasters"][2 * row + 1] = *share, self.layers[index].overlay.opacity, first_label + index
        for row, (index, sheet, bins) in enumerate(self._sheets):
            opacity, is_filled = self.layers[index].overlay.opacity, sheet.fills is not None
            at = (eye - bins.origin_m) / bins.side_m
            values["placings"][row] = *at, 1 / bins.side_m, sheet.width_px * scale / 2
            values["styles"][row] = len(bins.levels) - 1, is_filled, opacity, first_label + index
            values["words"][row] = self._first_words[row]
        self._gpu.write(self._uniform, values.tobytes())


def _colors(sheet: Sheet) -> NDArray[np.uint32]:
    """Each feature's stroke and fill, as wgsl/lib/surface.wgsl packs their roots."""
    both = np.stack([sheet.strokes, sheet.strokes if sheet.fills is None else sheet.fills], 1)
    steps = np.rint(np.sqrt(to_linear(both)) * (2047, 2047, 1023)).astype(np.uint32)
    return np.asarray(steps @ np.array([1, 1 << 11, 1 << 22], np.uint32))


def _packed(sheets: list[tuple[Sheet, Bins, bool]]) -> tuple[Any, Any, list[tuple[int, ...]]]:
    """All the entries; all the words; and the `words` of each Sheet of wgsl/overlays/vectors.wgsl.

    A sheet's words give the first pair of entries of every bin, from the coarsest level to the finest. That
    is 0 for an empty bin. If its colours vary, each feature's stroke and fill follow, and then where
    each entry's are.
    """
    entries, words, sheet_words = [np.zeros(2, np.uint64)], [np.zeros(1, np.uint32)], []
    for sheet, bins, is_varied in sheets:
        first_bin, first_entry, colors = sum(map(len, words)), sum(map(len, entries)), _colors(sheet)
        words.append(np.zeros(bins.first_bin(len(bins.levels) - 1) + bins.levels[-1].side ** 2, np.uint32))
        for number, level in enumerate(bins.levels):
            words[-1][bins.first_bin(number) + level.used] = (level.starts + sum(map(len, entries))) >> 1
            entries.append(level.entries)
        paint = colors[0].tolist()
        if is_varied:
            first_color = sum(map(len, words))
            paint = first_color + colors.size, first_entry
            words += [colors.ravel(), *(2 * level.owners + first_color for level in bins.levels)]
        sheet_words.append((first_bin, *paint, bins.finer_until))
    return np.concatenate(entries), np.concatenate(words), sheet_words


def _upload(gpu: Gpu, rasters: list[Raster]) -> Texture:
    """Premultiplied, each in the corner of a layer, with its edge repeated over the rest."""
    height, width = np.max([raster.rgba.shape[:2] for raster in rasters], axis=0).tolist()
    array = mipmaps.create(gpu, (width, height), "rgba8unorm-srgb", len(rasters))
    for layer, raster in enumerate(rasters):
        texels = raster.rgba.copy()
        partly = texels[is_partly := texels[..., 3] < 255]
        partly[:, :3] = to_srgb(to_linear(partly[:, :3]) * (partly[:, 3:] / np.float32(255)))
        texels[is_partly] = partly
        rest = (0, height - texels.shape[0]), (0, width - texels.shape[1]), (0, 0)
        mipmaps.fill_layer(gpu, array, layer, np.pad(texels, rest, "edge"))
    return array
