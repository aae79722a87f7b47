"""The one way to the heights, whether they are in memory or on disk.

Here a sample is `(x, y)`: columns from the west and rows from the *south*, as in the world and on the GPU.
Heights are true metres, and NaN is a void.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Heights = NDArray[np.float32]


class Rect(NamedTuple):
    """The samples with `x0 <= x < x1` and `y0 <= y < y1`."""

    x0: int
    y0: int
    x1: int
    y1: int

    def meets(self, other: "Rect") -> bool:
        return self.x0 < other.x1 and other.x0 < self.x1 and self.y0 < other.y1 and other.y0 < self.y1

    def grown(self, margin: int) -> "Rect":
        return Rect(self.x0 - margin, self.y0 - margin, self.x1 + margin, self.y1 + margin)


class DerivedCache(Protocol):
    """Keeps data that is derived from the unedited heights from one run to the next. Thread-safe."""

    def get(self, key: str) -> bytes | None:
        """None if the entry is absent or damaged."""

    def put(self, entries: dict[str, bytes]) -> None:
        """Stores all of the entries or none."""


class HeightStore(ABC):
    """Reading is thread-safe."""

    shape: tuple[int, int]  # rows, columns
    range: tuple[float, float]  # lowest and highest; on a vast grid, never narrower than before any edit
    derived_cache: DerivedCache | None  # None for heights in memory

    @abstractmethod
    def window(self, rect: Rect, level: int = 0) -> Heights:
        """A new array whose `[j, i]` is sample `((x0 + i) << level, (y0 + j) << level)`; NaN off the grid."""

    @abstractmethod
    def gather(self, x: NDArray[np.intp], y: NDArray[np.intp]) -> Heights:
        """The heights at scattered samples, all on the grid."""

    @abstractmethod
    def write(self, x: int, y: int, block: Heights) -> None:
        """Replaces the samples from `(x, y)` on with `block`, whose row 0 is its southernmost."""
