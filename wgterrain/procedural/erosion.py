"""Erosion by running water and by rockfall, on grids of heights in metres.

Every sample drains to one neighbour, so the flow is a forest. Sums up and down its trees are taken by
pointer doubling: k whole-array steps reach 2^k samples along the flow.
"""

import numpy as np

from wgterrain.procedural.noise import Field

_NEIGHBOURS = ((0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1))


def slopes(heights: Field, cell_m: float) -> Field:
    """The tangent of the steepest slope at each sample."""
    down, across = np.gradient(heights, cell_m)
    return np.asarray(np.sqrt(down * down + across * across))


def carved(rng: np.random.Generator, heights: Field, softness: Field, doublings: int) -> Field:
    """The ground after one step of the stream power law, solved implicitly (Braun and Willett 2013).

    A sample sinks towards the one that it drains to, by `softness` times the root of its catchment.
    """
    receiver, length = _receivers(rng, heights)
    jumps = [receiver]
    for _ in range(doublings - 1):
        jumps.append(jumps[-1].take(jumps[-1]))
    area = np.ones(heights.size + 1)
    for jump in jumps:
        area += np.bincount(jump, area)
    power = np.append(softness, np.float32(0)) * np.sqrt(area.astype(np.float32)) / length
    power[receiver == heights.size] = 0
    # A sample sinks by `carry` times the sum of its drop to its receiver and what that one sinks.
    carry = power / (1 + power)
    flat = np.append(heights, np.float32(0))
    sunk = carry * (flat - flat.take(receiver))
    for jump in jumps:
        sunk += carry * sunk.take(jump)
        carry *= carry.take(jump)
    return np.asarray(heights - np.pad(sunk[:-1].reshape(heights.shape)[1:-1, 1:-1], 1, "edge"))


def slumped(heights: Field, steepest_step_m: Field) -> Field:
    """The ground after part of what is steeper than the given step a cell has slid down, as scree does."""
    excess = 0.22 * np.maximum(1 - steepest_step_m / (slopes(heights, 1) + 1e-6), 0)
    result = heights.copy()
    for grid, source, share in ((result, heights, excess), (result.T, heights.T, excess.T)):
        slide = (source[1:] - source[:-1]) * np.maximum(share[1:], share[:-1])
        grid[1:] -= slide
        grid[:-1] += slide
    return result


def _receivers(rng: np.random.Generator, heights: Field) -> tuple[Field, Field]:
    """The flat index that each sample drains to, and its distance in cells.

    The border and pits drain to one extra index past the grid. Each direction's pull is jittered, since
    the steepest of eight would rule every gully along the grid.
    """
    rows, side = heights.shape
    inner = heights[1:-1, 1:-1]
    jitter = 0.45 + rng.random((rows + 8, side + 8), np.float32)
    best, choice = np.zeros_like(inner), np.zeros(heights.shape, np.uint8)
    for k, (row, col) in enumerate(_NEIGHBOURS, 1):
        pull = inner - heights[1 + row : rows - 1 + row, 1 + col : side - 1 + col]
        pull *= jitter[k : k + rows - 2, 3 * k % 8 : 3 * k % 8 + side - 2]
        pull *= (row * row + col * col) ** -0.42
        choice[1:-1, 1:-1] = np.maximum(choice[1:-1, 1:-1], (pull > best) * np.uint8(k))
        np.maximum(best, pull, out=best)
    chosen = np.append(choice, np.uint8(0))
    offsets = np.array([heights.size, *(row * side + col for row, col in _NEIGHBOURS)])
    receiver = np.minimum(np.arange(heights.size + 1) + offsets.take(chosen), heights.size)
    return receiver, 1 + np.float32(0.414) * (chosen > 4)
