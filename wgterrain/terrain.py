"""A grid of heights, with its scale, its place on the Earth and the questions that it answers."""

import hashlib
import operator
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wgterrain.errors import InputError
from wgterrain.ground.memory_store import MemoryStore
from wgterrain.ground.samples import as_numbers, check_shape, to_float32
from wgterrain.ground.store import HeightStore

if TYPE_CHECKING:
    import trimesh

    from wgterrain.ground.surface import Surface

EARTH_RADIUS_M = 6_371_008.8
PathLike = str | os.PathLike[str]


class Source(NamedTuple):
    """What `Terrain.open` was given, with absolute paths."""

    heights: Path | list[list[Path]]
    keys: dict[str, Any]


class Terrain:
    """Heights in metres, north first, `cell_size` metres apart. NaN is a void."""

    def __init__(
        self,
        heights: ArrayLike,
        cell_size: float | Sequence[float] = 1.0,
        *,
        exaggeration: float = 1.0,
        opacity: PathLike | ArrayLike | None = None,
        curvature: bool = False,
    ) -> None:
        array = as_numbers(heights, "heights")
        check_shape(array.shape, "heights")
        self._store: HeightStore = MemoryStore(to_float32(array))
        x, y = np.broadcast_to(cell_size, 2)
        self.cell_size = (float(x), float(y))
        self.exaggeration = exaggeration
        self.curvature = curvature
        self.opacity: Any = None if opacity is None else (np.asarray(opacity) * 255).astype(np.uint8)
        self._georeference: Any = None
        self._source: Source | None = None
        self._relief = self._store.range
        self._drop_per_m2 = 1 / (2 * EARTH_RADIUS_M) if curvature else 0.0
        self._kept_surface: tuple[float, Surface] | None = None

    @classmethod
    def open(cls, path: PathLike, **keys: Any) -> "Terrain":
        terrain = cls(np.load(path), **keys)
        terrain._source = Source(Path(path).absolute(), keys)
        return terrain

    @property
    def heights(self) -> Any:
        assert isinstance(self._store, MemoryStore)
        view = self._store.north_first.view()
        view.flags.writeable = False
        return view

    @property
    def shape(self) -> tuple[int, int]:
        return self._store.shape

    @property
    def crs(self) -> Any:
        return None

    def edit(self, row: int, col: int, block: ArrayLike) -> None:
        values = to_float32(as_numbers(block, "block"))
        self._store.write(operator.index(col), self.shape[0] - row - len(values), values[::-1])

    def height_at(self, x: ArrayLike, y: ArrayLike) -> Any:
        from wgterrain.ground import queries

        return queries.height_at(self._surface, x, y)

    def normal_at(self, x: ArrayLike, y: ArrayLike) -> Any:
        from wgterrain.ground import queries

        return queries.normal_at(self._surface, x, y)

    def raycast(self, origins: ArrayLike, directions: ArrayLike) -> NDArray[np.float64]:
        from wgterrain.ground import raycast

        return raycast.raycast(self._surface, origins, directions)

    def to_mesh(self, max_error: float) -> "trimesh.Trimesh":
        import trimesh

        from wgterrain.ground import simplify

        return trimesh.Trimesh(*simplify.simplify(self._surface, max_error), process=False)

    @property
    def _surface(self) -> "Surface":
        from wgterrain.ground.surface import Surface

        if self._kept_surface is None or self._kept_surface[0] != self.exaggeration:
            surface = Surface(self._store, self.cell_size, self.exaggeration, self._drop_per_m2, self.opacity)
            self._kept_surface = (self.exaggeration, surface)
        return self._kept_surface[1]

    def _describe(self) -> dict[str, str]:
        return {"samples": "{} rows x {} columns".format(*self.shape)}

    def _fingerprint(self) -> str:
        settings = repr((self.shape, self.cell_size, self.exaggeration, self.curvature))
        return hashlib.sha256(self.heights.tobytes() + settings.encode()).hexdigest()
