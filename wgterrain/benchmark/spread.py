"""Medians with 95% intervals that assume nothing about the shape of the noise."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

FEWEST = 6  # values, for any interval to reach 95%


class Median(NamedTuple):
    value: float
    interval: tuple[float, float] | None  # None for too few values


def median_of(values: Sequence[float]) -> Median:
    """The sign test's interval: each independent value falls below the true median by a coin's toss."""
    ordered, count = sorted(values), len(values)
    below, chance = 0, 0.0  # that no more than `below` of them do
    while True:
        ways = math.lgamma(count + 1) - math.lgamma(below + 1) - math.lgamma(count - below + 1)
        chance += math.exp(ways - count * math.log(2))
        if chance > 0.025:
            return Median(
                statistics.median(ordered), (ordered[below - 1], ordered[-below]) if below else None
            )
        below += 1


def ratio_of(new: Sequence[float], old: Sequence[float]) -> Median:
    """Of pairs that did the same work, so that the work's own variation is not taken for noise."""
    return median_of([now / before for now, before in zip(new, old, strict=True)])
