"""`terrain.heights` for terrain on disk: it slices like an array, and reads only what is asked for."""

from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from wgterrain.heightfield.pyramid import TILE
from wgterrain.heightfield.store import Heights, HeightStore, Rect

READ_ONLY = "terrain.heights is read-only; use terrain.edit"


class HeightsView(NDArrayOperatorsMixin):
    """Read-only and north first. Anything but slicing reads all of it."""

    dtype = np.dtype(np.float32)
    ndim = 2

    def __init__(self, store: HeightStore) -> None:
        self._store = store
        self.shape = store.shape
        self.size = store.shape[0] * store.shape[1]

    def __getattr__(self, name: str) -> Any:
        """The rest of an array's methods, such as `max` and `copy`."""
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        heights = np.asarray(self)
        heights.flags.writeable = False
        return getattr(heights, name)

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return "<{} x {} float32 heights on disk>".format(*self.shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Heights:
        if copy is False:
            raise ValueError("heights on disk cannot be had without a copy")
        return np.asarray(self._store.window(Rect(0, 0, self.shape[1], self.shape[0]))[::-1], dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method == "at" or any(isinstance(out, HeightsView) for out in options.get("out", ())):
            raise ValueError(READ_ONLY)
        arrays = [np.asarray(value) if isinstance(value, HeightsView) else value for value in inputs]
        return getattr(ufunc, method)(*arrays, **options)

    def __setitem__(self, index: Any, value: Any) -> None:
        raise ValueError(READ_ONLY)

    def __getitem__(self, index: Any) -> Any:
        # Let NumPy apply the index to two grids that take no memory: each sample's x, and its y.
        x = np.broadcast_to(np.arange(self.shape[1]), self.shape)[index]
        y = np.broadcast_to(np.arange(self.shape[0])[::-1, None], self.shape)[index]
        if x.ndim != 2 or x.size == 0 or x.strides[0] or y.strides[1]:
            return self._store.gather(x, y)[()]
        heights = np.empty(x.shape, np.float32)
        for row in range(0, len(x), TILE):
            heights[row : row + TILE] = self._lattice(x[0], y[row : row + TILE, 0])
        return heights

    def _lattice(self, x: np.ndarray, y: np.ndarray) -> Heights:
        x0, y0, x1, y1 = int(x.min()), int(y.min()), int(x.max()) + 1, int(y.max()) + 1
        if (x1 - x0) * (y1 - y0) > 4 * x.size * y.size:
            return self._store.gather(x[None], y[:, None])
        return np.asarray(self._store.window(Rect(x0, y0, x1, y1)).take(y - y0, axis=0).take(x - x0, axis=1))
