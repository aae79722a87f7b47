"""When to draw, and how finely.

Turner's engine moves its split threshold each frame by how far the last frame missed its aim. Here the aim
is a frame time, and the one number that it moves sets both the resolution and the threshold.
"""

import math
from dataclasses import dataclass

SETTLE_S = 0.2  # stillness before the sharp picture
_SIDES_PX = 240, 144  # the shorter side rests at the first while only the mesh coarsens, and ends at the last
_GAIN = 0.4
_STEP = 0.5  # halvings between the drawn sizes, each of which needs a new G-buffer
_REST = 1.5  # halvings


@dataclass(frozen=True)
class Quality:
    scale: float = 1.0  # of the window's sides
    coarseness: float = 1.0  # multiplies the errors allowed, as measured in the window's pixels
    is_still: bool = False


STILL = Quality(is_still=True)


class Pacer:
    """`halvings` is how many times over a moving frame's work is halved."""

    def __init__(self, target_s: float, halvings: float = 0.0) -> None:
        self.target_s, self.halvings = target_s, halvings
        self._stepped = _STEP * round(halvings / _STEP)
        self._smallest = math.inf  # the halvings that give the smallest picture
        self._last: Quality | None = None
        self._still_at = 0.0

    def plan(self, changed: bool, now: float, size: tuple[int, int]) -> Quality | None:
        """How to draw a window of that size now, or None if its picture can stay."""
        if not changed:
            return STILL if self.wait_s(now) == 0 else None
        legible, self._smallest = (2 * math.log2(max(min(size) / side, 1)) for side in _SIDES_PX)
        shrunk = min(self._stepped, max(legible, self._stepped - _REST), self._smallest)
        return Quality(2 ** (-shrunk / 2), 2 ** (0.75 * min(self.halvings, shrunk + _REST)))

    def wait_s(self, now: float) -> float:
        """Until a picture is due even if nothing changes."""
        return math.inf if self._last == STILL else max(self._still_at - now, 0)

    def note(self, quality: Quality, seconds: float, now: float) -> None:
        """A frame has been drawn, and took that long."""
        # The first frame at a size also makes its G-buffer, which says nothing about the next one.
        is_typical = self._last is not None and self._last.scale == quality.scale
        self._last, self._still_at = quality, now + SETTLE_S
        if quality.is_still or not is_typical:
            return
        miss = min(max(math.log2(max(seconds, 1e-6) / self.target_s), -1), 1.5)
        self.halvings = min(max(self.halvings + _GAIN * miss, 0), self._smallest + _REST + _STEP)
        if abs(self.halvings - self._stepped) >= 0.9 * _STEP:
            self._stepped = _STEP * round(self.halvings / _STEP)
