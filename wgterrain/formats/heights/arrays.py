"""Heights as bare arrays: headerless RAW, .npy and .npz."""

import math
import zipfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import IO

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.archives import Content, verify
from wgterrain.formats.heights.keys import HeightKeys
from wgterrain.formats.heights.names import pick
from wgterrain.formats.heights.raster import Raster, decoding
from wgterrain.heightfield.samples import check_shape

RAW_TYPES = {".raw": ("u1", "<u2"), ".r8": ("u1",), ".r16": ("<u2",), ".r32": ("<f4",)}
ARRAY_NAMES = ("heights", "height", "heightmap", "elevation", "dem", "z")
WHOLE_BYTES = 1 << 27  # a column-major array up to this size is read in one piece


def open_raw(path: Path, keys: HeightKeys) -> Raster:
    size = path.stat().st_size
    types = [keys.dtype] if keys.dtype else RAW_TYPES.get(path.suffix.lower(), RAW_TYPES[".raw"])
    dtypes = [np.dtype(name) for name in types]
    if keys.shape:
        check_shape(keys.shape, path)
    for dtype in dtypes:  # no size is a square of both 8- and 16-bit samples
        shape = keys.shape or (math.isqrt(size // dtype.itemsize),) * 2
        if math.prod(shape) * dtype.itemsize == size:
            raster = _raster(str(path), "RAW", lambda: path.open("rb"), 0, check_shape(shape, path), dtype)
            raster.picture = True
            return raster
    bits = "- or ".join(str(8 * dtype.itemsize) for dtype in dtypes)
    grid = "not {} x {}".format(*keys.shape) if keys.shape else "no square of"
    raise InputError(
        f"{path}: {size:,} bytes is {grid} {bits}-bit samples; give --shape ROWS COLS and --dtype"
        + (" that match it, or export it again if it was cut short" if keys.shape else "")
    )


def open_npy(path: Path) -> Raster:
    with decoding(path, "a NumPy array"):
        return _array(str(path), "NumPy", lambda: path.open("rb"), path.stat().st_size)


def open_npz(path: Path, variable: str | None) -> Raster:
    def is_grid(name: str) -> bool:
        with Content(path, name).open() as file:
            return len(_squeezed(_header(file)[0])) == 2

    with decoding(path, "a NumPy archive"), zipfile.ZipFile(path) as archive:
        grids = [name[:-4] for name in archive.namelist() if name.endswith(".npy") and is_grid(name)]
        name = pick(path, "array", grids, variable, [name for name in grids if name.lower() in ARRAY_NAMES])
        member, size = Content(path, f"{name}.npy"), archive.getinfo(f"{name}.npy").file_size
        raster = _array(str(path), f"NumPy archive, array {name!r}", member.open, size)
        verify(path)
    return raster


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    if np.lib.format.read_magic(file) == (1, 0):
        return np.lib.format.read_array_header_1_0(file)
    return np.lib.format.read_array_header_2_0(file)


def _squeezed(shape: tuple[int, ...]) -> tuple[int, ...]:
    """Without an axis of one band, as rasterio and image libraries leave it."""
    return shape if len(shape) <= 2 else tuple(side for side in shape if side != 1)


def _array(name: str, kind: str, opener: Callable[[], IO[bytes]], size: int) -> Raster:
    with opener() as file:
        stored_shape, column_major, dtype = _header(file)
        start = file.tell()
    if dtype.kind not in "biuf":
        raise InputError(f"{name}: holds {dtype} values; save an array of real numbers")
    shape = check_shape(_squeezed(stored_shape), name)
    needed = start + math.prod(shape) * dtype.itemsize
    if size < needed:
        raise InputError(f"{name}: is truncated, with {size:,} of {needed:,} bytes; copy or save it again")
    return _raster(name, kind, opener, start, shape, dtype, column_major)


def _raster(
    name: str,
    kind: str,
    opener: Callable[[], IO[bytes]],
    start: int,
    shape: tuple[int, int],
    dtype: np.dtype,
    column_major: bool = False,
) -> Raster:
    """Reads, and never maps: mapped pages would count as the process's memory."""
    file = cache(opener)

    def run(first: int, count: int) -> np.ndarray:
        file().seek(start + first * dtype.itemsize)
        return np.frombuffer(file().read(count * dtype.itemsize), dtype, count)

    @cache
    def whole() -> np.ndarray:
        return run(0, math.prod(shape)).reshape(shape, order="F")

    def read(rows: slice, cols: slice) -> np.ndarray:
        count = rows.stop - rows.start
        with decoding(name, "an array"):
            if not column_major:
                return run(rows.start * shape[1], count * shape[1]).reshape(count, -1)[:, cols]
            if math.prod(shape) * dtype.itemsize <= WHOLE_BYTES or isinstance(file(), zipfile.ZipExtFile):
                return whole()[rows, cols]
            return np.array([run(col * shape[0] + rows.start, count) for col in range(shape[1])[cols]]).T

    def close() -> None:
        if file.cache_info().currsize:
            file().close()
        file.cache_clear()
        whole.cache_clear()

    return Raster(name, kind, shape, dtype, read, close)
