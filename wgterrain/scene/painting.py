"""Paints layers, plants and tiles. Each call gives a new table, which shares what it did not touch."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wgterrain.errors import InputError
from wgterrain.formats.images.pixels import read_mask
from wgterrain.heightfield.sheet import Sheet, rect_of
from wgterrain.scene import blocks, fields
from wgterrain.scene.cutouts import Vegetation, legend_names
from wgterrain.scene.material import USUAL_GRID, Material, is_tiled_map, layer_names

Shape = tuple[int, int]


def paint_of(material: Material, shape: Shape) -> dict[str, Sheet]:
    """How much of each sample each painted layer takes from the rules or the weights, out of 255."""
    sources: Sequence[Any] = material.paint
    return {
        name: one
        if isinstance(one, Sheet) and one.shape == shape
        else Sheet(blocks.resized(read_mask(np.asarray(one) if isinstance(one, Sheet) else one), shape))
        for name, one in zip(material.paint_layers, sources, strict=True)
    }


def with_paint(material: Material, paint: dict[str, Any]) -> Material:
    return fields.altered(material, paint=tuple(paint.values()), paint_layers=tuple(paint))


def painted(
    material: Material,
    shape: Shape,
    layer: str | None,
    row: int,
    col: int,
    block: ArrayLike,
    under: dict[str, Sheet] | None = None,
) -> Material:
    """The block is laid on `under`, if that is given: the paint as it was when a stroke began."""
    names = layer_names(material)
    if not names:
        raise InputError(f'paint: kind = "{material.kind}" has no layers; use rules or a splat map')
    if layer is not None and layer not in names:
        raise InputError(
            f"paint: layer {layer!r} is not one of the ground's; {fields.suggest(str(layer), names)}"
        )
    row, col, opacity = blocks.shares("paint", row, col, block, shape)
    if not opacity.any():
        return material
    paint, blank, rect = paint_of(material, shape), Sheet.blank(shape), rect_of(row, col, opacity)
    if layer is not None:
        paint.setdefault(layer, blank)
    for name, sheet in paint.items():
        before = (sheet if under is None else under.get(name, blank)).read(rect)
        paint[name] = sheet.written(row, col, _mixed(before, 255 * (name == layer), opacity))
    return with_paint(material, paint)


def kind_index(kinds: Sequence[Vegetation], kind: str | int, material: Material) -> int:
    names = legend_names(kinds, (), layer_names(material))
    if not names:
        raise InputError("plant: the scene has no vegetation; add a kind to scene.vegetation first")
    if kind in names:
        return names.index(str(kind))
    if isinstance(kind, int | np.integer) and 0 <= kind < len(kinds):
        return int(kind)
    raise InputError(f"plant: {kind!r} is none of the scene's vegetation; {fields.suggest(str(kind), names)}")


def density_of(kind: Vegetation, shape: Shape) -> Sheet:
    """At least as fine as the samples."""
    density: Any = kind.density
    if isinstance(density, Sheet):
        if density.shape[0] >= shape[0] and density.shape[1] >= shape[1]:
            return density
        density = np.asarray(density)
    mask = np.full((1, 1), 255, np.uint8) if density is None else read_mask(density)
    return Sheet(np.broadcast_to(mask, shape) if mask.size == 1 else blocks.at_least(mask, shape))


def planted(
    kind: Vegetation,
    shape: Shape,
    row: int,
    col: int,
    block: ArrayLike,
    density: float,
    under: Sheet | None = None,
) -> Vegetation:
    try:
        goal = 255 * fields.number(0, 1)(density)
    except InputError as error:
        raise InputError(f"plant density: {error}") from None
    row, col, opacity = blocks.shares("plant", row, col, block, shape)
    if not opacity.any():
        return kind
    sheet = density_of(kind, shape)
    rect, opacity = blocks.on_finer(row, col, opacity, shape, sheet.shape)
    mixed = _mixed((under or sheet).read(rect), goal, opacity)
    return fields.altered(kind, density=sheet.written(rect.y0, rect.x0, mixed))


def with_own_tiles(material: Material) -> Material:
    """With a map that can be written. A Tiled map becomes an atlas of its different stacks of tiles."""
    from wgterrain.formats.tilemaps.indices import read_tile_map
    from wgterrain.formats.tilemaps.stacks import read_stacks

    if material.kind != "tiles":
        raise InputError(f'set_tiles: the material is of kind = "{material.kind}"; give the scene a tile map')
    source: Any = material.map
    if isinstance(source, Sheet):
        return material
    if is_tiled_map(source):
        tiles, index, _ = read_stacks(source)
        columns = math.ceil(math.sqrt(len(tiles)))
        rows, (height, width) = -(-len(tiles) // columns), tiles.shape[1:3]
        grid = np.resize(tiles, (rows, columns, height, width, 3)).swapaxes(1, 2)
        atlas = grid.reshape(rows * height, columns * width, 3)
        material = replace(material, map=index, atlas=atlas, grid=(rows, columns))
    else:
        index = read_tile_map(source, math.prod(material.grid or USUAL_GRID))
    return fields.altered(material, map=Sheet(index))


def tiled(material: Material, row: int, col: int, block: ArrayLike) -> Material:
    from wgterrain.formats.tilemaps.indices import read_tile_map

    material = with_own_tiles(material)
    sheet: Any = material.map
    row, col, numbers = blocks.placed("set_tiles", row, col, block, sheet.shape, "tile map")
    numbers = read_tile_map(numbers, math.prod(material.grid or USUAL_GRID))
    return fields.altered(material, map=sheet.written(row, col, numbers))


def _mixed(before: NDArray[np.uint8], goal: float, opacity: NDArray[np.float32]) -> NDArray[np.uint8]:
    return np.asarray(before + (np.float32(goal) - before) * opacity + 0.5, np.uint8)
