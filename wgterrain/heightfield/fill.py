"""Closing voids with a membrane: Laplace's equation, relaxed from the coarsest level to the finest."""

import numpy as np

from wgterrain.heightfield.ocean import level_ocean
from wgterrain.heightfield.pyramid import Levels, derive_levels, level_rect, overlap, tiles, top_level, within
from wgterrain.heightfield.store import Heights, Rect

SWEEPS = 48
MARGIN = 32  # even, and further than the sweeps carry anything that shows


def fill_voids(
    levels: Levels, span: tuple[float, float], cell_size: tuple[float, float]
) -> tuple[float, float]:
    """Fills level 0 and changes no other sample of it. The levels above no longer match it afterwards.

    An ocean's voids become 0, and the result is the span with that in it.
    """
    if level_ocean(levels, cell_size):
        derive_levels(levels)
        span = min(span[0], 0), span[1]
    top = top_level(levels.shape)
    for level in range(top, -1, -1):
        for tile, held in tiles(levels.shape, level):
            if not np.isnan(levels.window(held, level)).any():
                continue
            grown = Rect(held.x0 - MARGIN, held.y0 - MARGIN, held.x1 + MARGIN, held.y1 + MARGIN)
            rect = overlap(grown, level_rect(levels.shape, level))
            heights = levels.window(rect, level)
            guess = np.float32(sum(span) / 2) if level == top else _from_above(levels, rect, level)
            void = np.isnan(heights)
            filled = _relax(np.where(void, guess, heights), void)
            levels.put(tile, np.clip(filled[within(held, rect)], *span))
    return span


def _from_above(levels: Levels, rect: Rect, level: int) -> Heights:
    """`rect`, which starts at even samples, interpolated from the next coarser level."""
    above = Rect(rect.x0 // 2, rect.y0 // 2, rect.x1 // 2 + 1, rect.y1 // 2 + 1)
    coarse = levels.window(overlap(above, level_rect(levels.shape, level + 1)), level + 1)
    doubled = np.pad(coarse, (0, 1), "edge").repeat(2, axis=0).repeat(2, axis=1)
    fine = (doubled[:-1, :-1] + doubled[1:, :-1] + doubled[:-1, 1:] + doubled[1:, 1:]) / 4
    return np.asarray(fine[: rect.y1 - rect.y0, : rect.x1 - rect.x0], np.float32)


def _relax(heights: Heights, void: np.ndarray) -> Heights:
    """Damped Jacobi sweeps; the grid's edge is free."""
    grid = np.pad(heights, 1)
    inner = grid[1:-1, 1:-1]
    for _ in range(SWEEPS):
        grid[0], grid[-1] = grid[1], grid[-2]
        grid[:, 0], grid[:, -1] = grid[:, 1], grid[:, -2]
        mean = (inner + grid[:-2, 1:-1] + grid[2:, 1:-1] + grid[1:-1, :-2] + grid[1:-1, 2:]) / 5
        np.copyto(inner, mean, where=void)
    return inner
