"""Frames with no window: whole, or in tiles where they are large, supersampled or beyond the pool."""

import dataclasses
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.gpu.adapters import describe, find_adapter
from wgterrain.render import poster
from wgterrain.render.arrays import Arrays
from wgterrain.render.driver import Driver
from wgterrain.render.frame import Frame, Stats
from wgterrain.render.paging.pager import PoolTooSmallError
from wgterrain.render.settings import Settings, checked, checked_scene, checked_size, checked_supersample
from wgterrain.render.view import View
from wgterrain.scene import fields
from wgterrain.scene.camera import Camera
from wgterrain.scene.framing import framed
from wgterrain.scene.scene import Scene

_COUNTABLE = 6_000_000  # triangles that the pool holds within WebGPU's default limits
_SECONDS = fields.number()


class Stills:
    """Takes the arguments of `Renderer`, which is its public face."""

    def __init__(
        self,
        scene: Scene,
        size: tuple[int, int] = (1280, 720),
        *,
        backend: str | None = None,
        adapter: str | None = None,
        supersample: int = 1,
        **settings: Any,
    ) -> None:
        scene, self.size = checked_scene(scene), checked_size(size)
        self._supersample, chosen = checked_supersample(supersample), Settings(**settings)
        self.driver = Driver(find_adapter(backend, adapter), scene, chosen)
        self.adapter = describe(self.driver.gpu.adapter)
        self._last: View | None = None
        self._last_is_selected = False

    def render(self, camera: Camera | None = None, *, gbuffer: bool = False, time: float = 0.0) -> Frame:
        return self.begin(camera, gbuffer=gbuffer, time=time)()

    def begin(
        self, camera: Camera | None, *, gbuffer: bool = False, time: float = 0.0
    ) -> Callable[[], Frame]:
        """Sets the GPU to work. What it returns waits for the frame; the next may be begun before that."""
        if not isinstance(camera, Camera | None):
            raise InputError(f"camera: is a {type(camera).__name__}; give a Camera(eye, target)")
        driver, time = self.driver, checked("time", _SECONDS, time)
        view = View.of(camera or framed(driver.scene, self.size), self.size, time)
        self._last, self._last_is_selected = view, False
        if self._supersample == 1 and max(self.size) <= poster.whole_side(
            driver.gpu.capabilities.max_texture_side
        ):
            with suppress(PoolTooSmallError):
                finish = self._draw(view, gbuffer)
                self._last_is_selected = True
                return lambda: self._frame(*finish())
        frame = self._frame(*self._in_tiles(view, gbuffer))
        return lambda: frame

    def mesh(self) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """The vertices and faces of the ground that was selected for the last frame."""
        if self._last is None:
            raise InputError("mesh: no frame has been drawn yet; call render first")
        if not self._last_is_selected:
            self._select_whole(self._last)
        pool = self.driver.pool
        steps, z = pool.read()
        _, first, faces = np.unique(
            steps[..., 1] << 32 | steps[..., 0], return_index=True, return_inverse=True
        )
        faces = faces.reshape(-1, 3)
        vertices = np.column_stack([steps.reshape(-1, 2)[first] * pool.step_m, z.flat[first]])
        return vertices, faces[np.lexsort(faces.T)]

    def _draw(
        self, view: View, gbuffer: bool, lod: View | None = None, part: View | None = None
    ) -> Callable[[], tuple[Arrays, Stats]]:
        drawing = self.driver.draw(view, lod, part, "gbuffer" if gbuffer else "scene")
        return lambda: self.driver.finish(drawing) or self._draw(view, gbuffer, lod, part)()

    def _frame(self, arrays: Arrays, stats: Stats) -> Frame:
        return Frame(stats=stats, legend=self.driver.parts.legend, **arrays)

    def _in_tiles(self, view: View, gbuffer: bool) -> tuple[Arrays, Stats]:
        """Every tile draws its part of one mesh. The G-buffer is never supersampled."""
        arrays = Arrays()
        for factor in sorted({self._supersample, 1} if gbuffer else {self._supersample}):
            counts = []
            for tile, seen, part in self._tiles(view, factor):
                drawn, stats = self._draw(seen, gbuffer and factor == 1, view, part)()
                tile.paste(drawn, arrays, self.size)
                counts.append(stats)
        count = max if self.driver.settings.budget else sum
        triangles = count(stats.triangles for stats in counts)
        if len(counts) > 1 and triangles <= _COUNTABLE:
            with suppress(PoolTooSmallError):
                triangles = self._select_whole(view).triangles  # neighbouring tiles share some
        return arrays, dataclasses.replace(
            counts[0],
            triangles=triangles,
            drawn=min(sum(stats.drawn for stats in counts), triangles),
            pixel_error=max(stats.pixel_error for stats in counts),
        )

    def _select_whole(self, view: View) -> Stats:
        while (finished := self.driver.finish(self.driver.select(view))) is None:
            pass
        self._last_is_selected = True
        return finished[1]

    def _tiles(self, view: View, factor: int) -> list[tuple[poster.Tile, View, View | None]]:
        """The largest whose pages fit the pool, each with its view and the part that it selects."""
        driver = self.driver
        driver.update()
        for side in driver.gpu.capabilities.max_texture_side, 1024, 512, 256, 128, 64:
            tiles = poster.tiles(self.size, factor, side)
            views = [view.magnified(factor).tile(tile.origin, tile.size) for tile in tiles]
            parts = [None if driver.settings.budget or len(tiles) == 1 else seen for seen in views]
            if all(driver.pool_share(seen, view, part) <= 1 for seen, part in zip(views, parts, strict=True)):
                return list(zip(tiles, views, parts, strict=True))
        share = max(driver.pool_share(seen, view, part) for seen, part in zip(views, parts, strict=True))
        raise PoolTooSmallError(driver.settings.pool_bytes, share)
