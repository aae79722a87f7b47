"""Values between pixels. Coordinates count from the corner of the first pixel, whose centre is at a half."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from wgterrain.sources.grid import Points

Layer = Literal["heights", "cover", "imagery"]
Values = NDArray[np.float32]  # (bands, rows, columns), with NaN where there is no data

MARGIN = 3  # the pixels that a window needs beyond its points


class Blend:
    """Sums what each of several windows gives to the same points, so that files join as if they were one.

    Classes take the nearest pixel, and colours are bilinear. Heights are Catmull-Rom, which leaves no creases
    to show in the light, held within the four nearest pixels, which keeps water level.
    """

    def __init__(self, layer: Layer, shape: tuple[int, int, int]) -> None:
        self._layer = layer
        self._sum, self._weight = np.zeros(shape, np.float32), np.zeros(shape[1:], np.float32)
        self._low, self._high = np.full((2, *shape), np.nan, np.float32)

    def add(self, window: Values, at: Points) -> "Blend":
        """`at` has columns, then rows."""
        has_voids = bool(np.isnan(window[0]).any())
        planes = window.reshape(len(window), -1)
        if has_voids:
            planes = np.vstack([np.nan_to_num(planes), ~np.isnan(planes[:1])])
        centred = at if self._layer == "cover" else at - 0.5
        corner = np.floor(centred)
        across, down = (self._taps(share) for share in centred - corner)
        width, back = window.shape[2], int(self._layer == "heights")
        first = corner[1].astype(np.intp) * width + corner[0].astype(np.intp) - back * (width + 1)
        sums = [
            sum(
                sum(plane[row * width + col :].take(first) * weight for col, weight in enumerate(across))
                * share
                for row, share in enumerate(down)
            )
            for plane in planes
        ]
        self._weight += sums.pop() if has_voids else 1
        self._sum += sums
        if self._layer == "heights":
            for step in width + 1, width + 2, 2 * width + 1, 2 * width + 2:
                near = window.ravel()[step:].take(first)
                np.fmin(self._low, near, out=self._low)
                np.fmax(self._high, near, out=self._high)
        return self

    def values(self) -> Values:
        values: Any = self._sum / np.where(self._weight >= 0.5, self._weight, np.float32("nan"))
        return np.asarray(np.clip(values, self._low, self._high) if self._layer == "heights" else values)

    def _taps(self, t: Any) -> list[Any]:
        if self._layer == "cover":
            return [1]
        s = 1 - t
        if self._layer == "imagery":
            return [s, t]
        bend = 0.5 * s * t
        return [-bend * s, s + bend * (2 - 3 * t), t + bend * (3 * t - 1), -bend * t]


def fade_from(absent: NDArray[np.bool_], reach: int) -> Values:
    """0 on and beside the absent pixels, rising smoothly to 1 at `reach` pixels from any."""
    steps = np.where(absent, np.uint8(0), np.uint8(reach))
    for lines in steps, steps.T:
        for _ in range(reach):
            np.minimum(lines[1:], lines[:-1] + 1, out=lines[1:])
            np.minimum(lines[:-1], lines[1:] + 1, out=lines[:-1])
    share = np.clip((steps.astype(np.float32) - 1) / (reach - 1), 0, 1)
    return np.asarray(share * share * (3 - 2 * share), np.float32)[None]
