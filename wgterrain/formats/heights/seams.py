"""Whether plain tiles in rows repeat their edge samples, as engines export them, or were cut apart."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import numpy as np

from wgterrain.formats.heights.linking import ROWS_REMEDY, misfit, seam_tolerance_m
from wgterrain.formats.heights.raster import Raster
from wgterrain.heightfield.pyramid import TILE

DEPTH = 5  # the samples on each side of a seam that give its slope
STEEPEST = 3  # a seam between tiles that abut is no steeper than this times the ground beside it


def share_edges(rows: list[list[Raster | None]]) -> bool:
    """From tiles of metres. Where the ground does not settle it, an odd side such as 513 means shared."""
    tiles = [tile for row in rows for tile in row if tile]
    step_m = max(tile.step_m for tile in tiles)
    is_odd = any(side % 2 for side in tiles[0].shape)
    apart, misfits, faint = False, [], []
    for first, second, before, after in _seams(rows):
        gap = after[0] - before[0]
        slope = ((before[0] - before[-1]) + (after[-1] - after[0])) / (len(before) + len(after) - 2)
        roughness = (np.abs(before[0] - before[1]) + np.abs(after[1] - after[0])).mean() / 2
        if not gap.any() and slope.any() and (np.ptp(before[0]) or np.abs(slope).max() >= step_m):
            return True
        if (widest := np.abs(gap).max()) <= seam_tolerance_m(step_m):
            slope = np.where(slope, slope, slope.mean())
            faint.append((np.abs(gap).mean(), roughness, gap @ slope, np.abs(gap) @ np.abs(slope)))
        elif (
            np.abs(gap - slope).mean() < np.abs(gap).mean() / 2
            if is_odd
            else np.abs(gap).mean() <= STEEPEST * roughness + step_m
        ):
            apart = True
        else:
            misfits.append(
                misfit(first, second, f"their shared edge differs by {widest:.3g} m; {ROWS_REMEDY}")
            )
    if misfits:
        raise misfits[0]
    gaps, roughness, uphill, either_way = np.reshape(faint, (-1, 4)).sum(axis=0)
    if apart or not gaps:
        return is_odd and not apart
    # Gaps of one step are rounding, unless the ground is as gentle as that and they follow its slope.
    return bool(gaps < roughness / STEEPEST or (is_odd and uphill <= 0.8 * either_way))


def _seams(rows: list[list[Raster | None]]) -> Iterator[tuple[Raster, Raster, np.ndarray, np.ndarray]]:
    """Neighbours, and the lines of each from their seam inwards, without the places that have a void."""

    @cache
    def rims(row: int, col: int) -> list[np.ndarray]:
        """North, south, west and east."""
        tile = rows[row][col]
        assert tile
        (down, across), west, east = tile.shape, [], []
        try:
            north = tile.read(slice(0, min(DEPTH, down)), slice(0, across))
            for y in range(0, down, TILE):
                strip = tile.read(slice(y, min(y + TILE, down)), slice(0, across))
                west.append(strip[:, :DEPTH].copy())
                east.append(strip[:, ::-1][:, :DEPTH].copy())
            south = tile.read(slice(max(down - DEPTH, 0), down), slice(0, across))[::-1]
        finally:
            tile.close()
        return [north, south, np.vstack(west).T, np.vstack(east).T]

    places = [[(row, col) for col in range(len(rows[0]))] for row in range(len(rows))]
    for lines, side in (places, 2), (list(map(list, zip(*places, strict=True))), 0):
        for a, b in (pair for line in lines for pair in pairwise(line)):
            if (first := rows[a[0]][a[1]]) and (second := rows[b[0]][b[1]]):
                before, after = rims(*a)[side + 1], rims(*b)[side]
                if (known := np.isfinite(np.vstack([before, after])).all(axis=0)).any():
                    yield first, second, before[:, known].astype(float), after[:, known].astype(float)
