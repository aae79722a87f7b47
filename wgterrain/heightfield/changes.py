"""Grids that say which rectangles have changed, so that what is derived from them follows at that cost."""

import numpy as np
from numpy.typing import NDArray

from wgterrain.heightfield.store import Rect


class Tracked:
    """A reader remembers the `revision` that it has seen, and asks for the changes since."""

    def __init__(self) -> None:
        self._changes: list[Rect] = []

    @property
    def revision(self) -> int:
        """0 until the first change."""
        return len(self._changes)

    def changes_since(self, revision: int) -> list[Rect]:
        """Oldest first."""
        return self._changes[revision:]


class TrackedMap(Tracked):
    """Weights or a mask, laid over the terrain edge to edge. Its rectangles count rows from the north."""

    def __init__(self, texels: NDArray[np.uint8]) -> None:
        super().__init__()
        self.texels = texels

    def write(self, row: int, col: int, block: NDArray[np.uint8]) -> None:
        """The first write copies the texels, which may be a scene's own frozen array."""
        if not self.revision:
            self.texels = self.texels.copy()
        self._changes.append(Rect(col, row, col + block.shape[1], row + block.shape[0]))
        self.texels[row : row + block.shape[0], col : col + block.shape[1]] = block


def bounding(rects: list[Rect]) -> Rect:
    x0, y0, x1, y1 = zip(*rects, strict=True)
    return Rect(min(x0), min(y0), max(x1), max(y1))


def gathered(rects: list[Rect]) -> list[Rect]:
    """Each run of rectangles that meet, such as a stroke's, as one."""
    runs: list[Rect] = []
    for rect in rects:
        runs.append(bounding([runs.pop(), rect]) if runs and runs[-1].meets(rect) else rect)
    return runs
