"""Frames with no window: whole, or in tiles where they are large, supersampled or beyond the pool."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.gpu.adapters import describe, find_adapter
from wgterrain.render import poster
from wgterrain.render.arrays import Arrays
from wgterrain.render.driver import Driver
from wgterrain.render.frame import MOTION, Frame, Stats, array_names
from wgterrain.render.paging.pager import PoolTooSmallError
from wgterrain.render.settings import Settings, checked, checked_scene, checked_size, checked_supersample
from wgterrain.render.view import View
from wgterrain.scene import fields
from wgterrain.scene.camera import Camera
from wgterrain.scene.framing import framed
from wgterrain.scene.scene import Scene

if TYPE_CHECKING:
    from wgterrain.render.figure.annotations import Sprite

Names = tuple[str, ...]
Begun = Callable[[], tuple[Arrays, Stats]]  # waits for a picture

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
        self.fades_names = True  # as a film needs

    def render(self, camera: Camera | None = None, **asked: Any) -> Frame:
        return self.begin(camera, **asked)()

    def begin(
        self,
        camera: Camera | None,
        *,
        gbuffer: bool | Sequence[str] = False,
        time: float = 0.0,
        flow_to: Camera | None = None,
    ) -> Callable[[], Frame]:
        """Sets the GPU to work. What it returns waits for the frame; the next may be begun before that."""
        for name, given in ("camera", camera), ("flow_to", flow_to):
            if not isinstance(given, Camera | None):
                raise InputError(f"{name}: is a {type(given).__name__}; give a Camera(eye, target)")
        time, names = checked("time", _SECONDS, time), ("scene", *array_names(gbuffer))
        if flow_to and not isinstance(gbuffer, Iterable):
            names += MOTION
        moves = not set(MOTION).isdisjoint(names)
        if moves and not flow_to:
            raise InputError("gbuffer: flow and occluded lead to a second camera; give it as flow_to")
        seen = camera or framed(self.driver.scene, self.size)
        other = self._seeing(flow_to, time, ("depth",)) if flow_to and "occluded" in names else None
        drawn = dict.fromkeys("depth" if name in MOTION else name for name in names)
        own = self._seeing(seen, time, tuple(drawn))
        sprites = self._sprites(seen)

        def finish() -> Frame:
            other_depth = other()[0]["depth"] if other else None
            arrays, stats = own()
            if flow_to and moves:
                from wgterrain.render.flow import Sighting, flow_between

                arrays |= flow_between(
                    seen, arrays["depth"], Sighting(flow_to, other_depth), stats.pixel_error
                )
            for sprite in sprites:
                sprite.lay_over(arrays["scene"], arrays["clear"])
            return Frame(
                _clear=arrays["clear"],
                stats=stats,
                legend=self.driver.parts.legend,
                **{name: arrays[name] for name in names},
            )

        return finish

    def mesh(self) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """The vertices and faces of the ground that was selected for the last frame."""
        if self._last is None:
            raise InputError("mesh: no frame has been drawn yet; call render first")
        if not self._last_is_selected or self.driver.pool.select.hides:
            self._select_whole(self._last, may_hide=False)
        pool = self.driver.pool
        steps, z = pool.read()
        _, first, faces = np.unique(
            steps[..., 1] << 32 | steps[..., 0], return_index=True, return_inverse=True
        )
        faces = faces.reshape(-1, 3)
        vertices = np.column_stack([steps.reshape(-1, 2)[first] * pool.step_m, z.flat[first]])
        return vertices, faces[np.lexsort(faces.T)]

    def _sprites(self, camera: Camera) -> "list[Sprite]":
        if not self.driver.is_annotated:
            return []
        if not (camera.distortion or camera.panoramic):
            return self.driver.sprites(View.of(camera, self.size), None, self.fades_names)
        from wgterrain.render.lenses import lens_of

        view, lens = View.of(camera, self.size), lens_of(camera, self.size)
        return self.driver.sprites(
            dataclasses.replace(view, focal_px=lens.focal_px),
            lambda points: np.column_stack(lens.project((points - view.eye) @ view.axes.T)[:2]),
            self.fades_names,
        )

    def _seeing(self, camera: Camera, time: float, names: Names) -> Begun:
        view = View.of(camera, self.size, time)
        if camera.distortion or camera.panoramic:
            done = self._warped(camera, view, names)
            return lambda: done
        return self._picture(view, view, names)

    def _warped(self, camera: Camera, straight: View, names: Names) -> tuple[Arrays, Stats]:
        from wgterrain.render.lenses import lens_of
        from wgterrain.render.warp import faces_of

        lens, arrays, counts = lens_of(camera, self.size), Arrays(), []
        for face in faces_of(lens):
            drawn = dict.fromkeys("depth" if name == "position" else name for name in names)
            found, stats = self._picture(*face.views(straight), tuple(drawn))()
            face.paste(found, arrays)
            counts.append(stats)
        if "position" in names:
            arrays["position"] = (lens.points(arrays["depth"]) @ straight.axes + camera.eye).astype(
                np.float32
            )
        return arrays, dataclasses.replace(
            counts[0],
            triangles=sum(stats.triangles for stats in counts),
            drawn=sum(stats.drawn for stats in counts),
            pixel_error=max(stats.pixel_error for stats in counts),
        )

    def _drawings(self, view: View, names: Names) -> list[tuple[View, int, Names]]:
        """What it takes to make those arrays: views, their magnifications, and what is read of each.

        Only the lit picture is supersampled, and its rays are never bent.
        """
        apart = self._supersample > 1 or bool(view.bent)
        lit = tuple(name for name in names if name == "scene" and apart)
        light = tuple(name for name in names if name == "radiance")
        rest = tuple(name for name in names if name not in lit + light)
        straight = dataclasses.replace(view, bent=None) if view.bent else view
        drawings = (view, 1, rest), (view, 1, light), (straight, self._supersample, lit)
        return [drawing for drawing in drawings if drawing[2]]

    def _picture(self, view: View, lod: View, names: Names) -> Begun:
        self._last, self._last_is_selected = lod, False
        drawings = self._drawings(view, names)
        if max(view.size) * drawings[-1][1] <= poster.whole_side(
            self.driver.gpu.capabilities.max_texture_side
        ):
            with suppress(PoolTooSmallError):
                begun = [
                    self._draw(seen.magnified(factor) if factor > 1 else seen, lod, None, read, factor)
                    for seen, factor, read in drawings
                ]
                self._last_is_selected = True

                def finish() -> tuple[Arrays, Stats]:
                    parts = [one() for one in begun]
                    return {name: array for found, _ in parts for name, array in found.items()}, parts[-1][1]

                return finish
        done = self._in_tiles(lod, drawings)
        return lambda: done

    def _draw(self, view: View, lod: View, part: View | None, read: Names, resolve: int = 1) -> Begun:
        drawing = self.driver.draw(view, lod, part, read, resolve)
        return lambda: self.driver.finish(drawing) or self._draw(view, lod, part, read, resolve)()

    def _in_tiles(self, lod: View, drawings: list[tuple[View, int, Names]]) -> tuple[Arrays, Stats]:
        """Every tile draws its part of one mesh."""
        arrays = Arrays()
        for view, factor, read in drawings:
            counts = []
            for tile, seen, part in self._tiles(view, lod, factor):
                drawn, stats = self._draw(seen, lod, part, read)()
                tile.paste(drawn, arrays, view.size)
                counts.append(stats)
        count = max if self.driver.settings.budget else sum
        triangles = count(stats.triangles for stats in counts)
        if len(counts) > 1 and triangles <= _COUNTABLE:
            with suppress(PoolTooSmallError):
                triangles = self._select_whole(lod).triangles  # neighbouring tiles share some
        return arrays, dataclasses.replace(
            counts[0],
            triangles=triangles,
            drawn=min(sum(stats.drawn for stats in counts), triangles),
            pixel_error=max(stats.pixel_error for stats in counts),
        )

    def _select_whole(self, view: View, may_hide: bool = True) -> Stats:
        while (finished := self.driver.finish(self.driver.select(view, may_hide))) is None:
            pass
        self._last_is_selected = True
        return finished[1]

    def _tiles(self, view: View, lod: View, factor: int) -> list[tuple[poster.Tile, View, View | None]]:
        """The largest whose pages fit the pool, each with its view and the part that it selects."""
        driver = self.driver
        driver.update()
        for side in driver.gpu.capabilities.max_texture_side, 1024, 512, 256, 128, 64:
            tiles = poster.tiles(view.size, factor, side)
            views = [view.magnified(factor).tile(tile.origin, tile.size) for tile in tiles]
            parts = [None if driver.settings.budget or len(tiles) == 1 else seen for seen in views]
            if all(driver.pool_share(seen, lod, part) <= 1 for seen, part in zip(views, parts, strict=True)):
                return list(zip(tiles, views, parts, strict=True))
        share = max(driver.pool_share(seen, lod, part) for seen, part in zip(views, parts, strict=True))
        raise PoolTooSmallError(driver.settings.pool_bytes, share)
