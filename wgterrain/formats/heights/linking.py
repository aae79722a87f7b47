"""Many tiles as one raster: by their georeference, or in rows."""

import math
from dataclasses import replace
from itertools import accumulate

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.heights.raster import Raster, Report
from wgterrain.heightfield.pyramid import overlap, within
from wgterrain.heightfield.samples import check_shape
from wgterrain.heightfield.store import Heights, Rect

ALIGNMENT = 0.05  # of a cell
OPEN_TILES = 64
SEAM_M = 0.01  # shared samples that differ by less are the same
ROWS_REMEDY = "list rows north first and files west first, and check --first-row"

Layout = list[Rect]  # each tile's columns, and its rows from the *north*


def lay_out_by_place(tiles: list[Raster]) -> Layout:
    from rasterio.crs import CRS

    first = tiles[0]
    assert first.transform
    a, _, west, _, e, north = first.transform
    crs = CRS.from_wkt(first.wkt) if first.wkt else None
    turn = math.tau / crs.units_factor[1] if crs and crs.is_geographic else math.inf
    offsets = [tile.transform[2] - west for tile in tiles if tile.transform]
    offsets = min(
        offsets, [math.remainder(offset, turn) for offset in offsets], key=np.ptp
    )  # the antimeridian
    spots: dict[Rect, Raster] = {}
    for tile, offset in zip(tiles, offsets, strict=True):
        assert tile.transform
        rows, cols = tile.shape
        tile_a, _, _, _, tile_e, tile_north = tile.transform
        col, row = offset / a, (tile_north - north) / e
        spot = Rect(round(col), round(row), round(col) + cols, round(row) + rows)
        if tile.wkt != first.wkt and not (tile.wkt and CRS.from_wkt(tile.wkt) == crs):
            raise misfit(first, tile, "their CRSs differ; reproject them to one with gdalwarp")
        if max(abs(tile_a / a - 1) * cols, abs(tile_e / e - 1) * rows) > ALIGNMENT:
            cells = f"{a:g} x {-e:g} and {tile_a:g} x {-tile_e:g}"
            raise misfit(first, tile, f"their cells are {cells}; resample them to one size with gdalwarp")
        if (shift := max(abs(col - spot.x0), abs(row - spot.y0))) > ALIGNMENT:
            raise misfit(
                first, tile, f"their grids are {shift:.2f} of a cell apart; align them with gdalwarp -tap"
            )
        if spots.setdefault(spot, tile) is not tile:
            raise misfit(spots[spot], tile, "they cover the same ground; move one of them away")
    x, y = min(spot.x0 for spot in spots), min(spot.y0 for spot in spots)
    return [Rect(spot.x0 - x, spot.y0 - y, spot.x1 - x, spot.y1 - y) for spot in spots]


def lay_out_in_rows(rows: list[list[Raster | None]], shared: bool) -> tuple[Layout, tuple[int, int]]:
    """The layout of the tiles that are there, row by row, and the shape of the whole."""
    some = next(tile for row in rows for tile in row if tile)

    def starts(lines: list[list[Raster | None]], axis: int) -> list[int]:
        sides = []
        for line in lines:
            first, *others = [tile for tile in line if tile] or [some]
            for tile in others:
                if tile.shape[axis] != first.shape[axis]:
                    sizes = f"{first.shape[axis]} and {tile.shape[axis]} {('rows', 'columns')[axis]}"
                    raise misfit(first, tile, f"they have {sizes}; export them at one size")
            sides.append(first.shape[axis] - shared)
        return [0, *accumulate(sides)]

    y, x = starts(rows, 0), starts([list(column) for column in zip(*rows, strict=True)], 1)
    layout = [
        Rect(x[i], y[j], x[i + 1] + shared, y[j + 1] + shared)
        for j, row in enumerate(rows)
        for i, tile in enumerate(row)
        if tile
    ]
    return layout, (y[-1] + shared, x[-1] + shared)


def check_cells(tiles: list[Raster], cell_sizes: list[tuple[float, float]]) -> None:
    for tile, cell_size in zip(tiles, cell_sizes, strict=True):
        if not np.allclose(cell_size, cell_sizes[0], rtol=1e-6, atol=0):
            raise misfit(tiles[0], tile, "their cell sizes differ; resample them, or give --cell-size")


def extent(tiles: list[Raster], layout: Layout, name: str) -> tuple[int, int]:
    """The shape of the whole, which one stray tile can put past the limit."""
    rows, cols = max(spot.y1 for spot in layout), max(spot.x1 for spot in layout)
    along = [spot.y0 if rows > cols else spot.x0 for spot in layout]
    ends = (tiles[int(np.argmin(along))].name, tiles[int(np.argmax(along))].name)
    return check_shape((rows, cols), "{}, from {} to {}".format(name, *ends))


def link(tiles: list[Raster], layout: Layout, shape: tuple[int, int], report: Report) -> Raster:
    """One raster from tiles of metres. Where they overlap, the first that has a height gives it."""
    first = tiles[0]
    opened: dict[int, Raster] = {}
    coarsest_step_m = max(tile.step_m for tile in tiles)
    x0, y0, x1, y1 = np.array(layout).T

    def read(rows: slice, cols: slice) -> Heights:
        rect = Rect(cols.start, rows.start, cols.stop, rows.stop)
        needed = np.flatnonzero((x0 < rect.x1) & (x1 > rect.x0) & (y0 < rect.y1) & (y1 > rect.y0)).tolist()
        for index in opened.keys() - needed:
            opened.pop(index).close()
        heights = np.full((rect.y1 - rect.y0, rect.x1 - rect.x0), np.nan, np.float32)
        for index in needed:
            part = overlap(rect, layout[index])
            opened[index] = tiles[index]
            new, old = tiles[index].read(*within(part, layout[index])), heights[within(part, rect)]
            if len(opened) > OPEN_TILES:
                opened.pop(index).close()
            free = np.isnan(old)
            if not free.all():
                check_seam(index, part, old, new, free)
            np.copyto(old, new, where=free)
        return heights

    def check_seam(index: int, part: Rect, old: Heights, new: Heights, free: np.ndarray) -> None:
        gaps = np.nan_to_num(np.abs(old[~free] - new[~free]))
        gap = float(gaps.max())
        if gap <= seam_tolerance_m(coarsest_step_m):
            return
        y, x = np.argwhere(~free)[gaps.argmax()] + (part.y0, part.x0)
        other = tiles[np.flatnonzero((x0 <= x) & (x < x1) & (y0 <= y) & (y < y1))[0]]
        if not first.transform:
            raise misfit(other, tiles[index], f"their shared edge differs by {gap:.3g} m; {ROWS_REMEDY}")
        report.notices.setdefault(
            "seams",
            f"{other.name} and {tiles[index].name} differ by {gap:.3g} m where they meet; the first is used",
        )

    def close() -> None:
        while opened:
            opened.popitem()[1].close()

    transform = first.transform
    if transform:
        a, _, west, _, e, north = transform
        transform = (a, 0.0, west - a * layout[0].x0, 0.0, e, north - e * layout[0].y0)
    return replace(
        first,
        name=report.name,
        shape=shape,
        read=read,
        close=close,
        transform=transform,
        cell_size=first.cell_size if all(tile.cell_size == first.cell_size for tile in tiles) else None,
        step_m=min(tile.step_m for tile in tiles),
    )


def seam_tolerance_m(step_m: float) -> float:
    return max(SEAM_M, 1.01 * step_m)


def misfit(a: Raster, b: Raster, why: str) -> InputError:
    return InputError(f"{a.name} and {b.name} do not fit together: {why}")
