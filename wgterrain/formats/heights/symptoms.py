"""Signs, in a sample of a grid, that it needs a key which was not given. They change nothing that is read."""

import numpy as np

from wgterrain.formats.heights.raster import Raster
from wgterrain.heightfield.store import Heights

LINES = 64  # that are sampled along each axis
RUN = 2048
ORDERED_BY_CUSTOM = ("RAW", "SRTMHGT", "EHdr", "ENVI")
TERRACED_SHARE = 0.1  # of all climbs; surveys in whole metres have a hundredth, and 8-bit maps a fifth
WIDENED_STEP = 256


def byte_order_notice(raster: Raster) -> str | None:
    if raster.format not in ORDERED_BY_CUSTOM or raster.dtype.itemsize == 1 or raster.color:
        return None
    rows, cols = raster.shape
    across = slice(max(cols - RUN, 0) // 2, min((cols + RUN) // 2, cols))
    lines = [raster.read(slice(row, row + 1), across) for row in range(0, rows, -(-rows // 16))]
    raster.close()
    values = np.vstack([np.ma.getdata(line) for line in lines])
    if not _is_swapped(values):
        return None
    if raster.format in ("EHdr", "ENVI"):
        return "looks byte-swapped; mend the byte order in its .hdr, or give --shape and --dtype"
    order = "<" if raster.dtype.str[0] == ">" or raster.format == "SRTMHGT" else ">"
    return f'looks byte-swapped; if it shows as noise, give --dtype "{order}{raster.dtype.str[1:]}"'


def _is_swapped(values: np.ndarray) -> bool:
    with np.errstate(invalid="ignore"):
        read, swapped = values.astype(float), values.byteswap().astype(float)
    if values.dtype.kind == "f":
        sane = [np.mean(~((np.abs(it) > 1e9) | (np.abs(it) < 1e-12)) | (it == 0)) for it in (read, swapped)]
        return bool(sane[0] < 0.7 and sane[1] > 0.95)
    if np.mean(values & values.dtype.type(255) == 0) > 0.9:  # 8 bits that were widened are smoother swapped
        return False
    steps = [np.abs(np.diff(it)) for it in (read, swapped)]
    changes = steps[0] > 0
    return bool(changes.sum() >= 32 and np.log2(steps[0][changes] / steps[1][changes]).mean() > 1.5)


class Terraces:
    """Ground is terraced where it climbs by single steps of the stored values, with level treads between."""

    def __init__(self, raster: Raster) -> None:
        self._step_m, self._shape = raster.step_m, raster.shape
        self._may_be_widened = raster.dtype.kind == "u" and raster.dtype.itemsize == 2
        self._counts = np.zeros((2, 2), int)  # climbs and treads: in stored steps, and in widened ones

    def sample(self, strip: Heights) -> None:
        down, across = (-(-side // LINES) for side in self._shape)
        for lines in strip[::down, max(self._shape[1] - RUN, 0) // 2 :][:, :RUN], strip[:, ::across].T:
            with np.errstate(over="ignore"):
                rises = np.rint(np.abs(np.diff(lines)) / self._step_m)
            # Some exporters round a widened value a unit either way.
            self._may_be_widened &= not ((rises > 2) & (rises < WIDENED_STEP - 2)).any()
            for counts, steps in zip(self._counts, (rises, np.rint(rises / WIDENED_STEP)), strict=True):
                counts += np.sum(steps > 0), np.sum((steps[:, :-1] == 1) & (steps[:, 1:] == 0))

    def step_m(self) -> float:
        """The height of a terrace, or 0 if there are few."""
        is_widened = self._may_be_widened and self._counts[1].any()
        climbs, treads = self._counts[int(is_widened)]
        is_terraced = treads >= max(LINES, TERRACED_SHARE * climbs)
        return self._step_m * (WIDENED_STEP if is_widened else 1) if is_terraced else 0.0
