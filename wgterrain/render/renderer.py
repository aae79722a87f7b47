"""Draws frames with no window."""

import dataclasses
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from wgterrain.engine import poster
from wgterrain.engine.engine import Engine
from wgterrain.engine.mesh_pool import Outcome
from wgterrain.engine.paging.pager import PoolTooSmallError
from wgterrain.engine.readback import Arrays, FrameReadback
from wgterrain.engine.settings import Settings
from wgterrain.errors import InputError
from wgterrain.gpu.adapters import describe, find_adapter
from wgterrain.gpu.shot import Shot
from wgterrain.gpu.timeline import Timeline
from wgterrain.limits import MAX_PICTURE_SIDE, MAX_SUPERSAMPLE
from wgterrain.render.frame import Frame, Stats
from wgterrain.scene import fields
from wgterrain.scene.camera import Camera
from wgterrain.scene.framing import framed
from wgterrain.scene.scene import Scene
from wgterrain.scene.terrain import Terrain

if TYPE_CHECKING:
    import trimesh

_SIZE = fields.vector(fields.number(1, MAX_PICTURE_SIDE, whole=True), "(width, height)", 2)
_COUNTABLE = 6_000_000  # triangles that the pool holds within WebGPU's default limits


def _checked(name: str, check: Callable[[Any], Any], value: object) -> Any:
    try:
        return check(value)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


class Renderer:
    """Draws a scene as it is at each frame, edits and replaced parts included.

    No drawn point is more than `pixel_error` pixels on screen, or `max_error` metres, from the true ground
    above or below it, unless a `budget` of triangles forbids that.
    """

    def __init__(
        self,
        scene: Scene,
        size: tuple[int, int] = (1280, 720),
        *,
        backend: str | None = None,
        adapter: str | None = None,
        tier: int | str | None = None,
        pixel_error: float = 1.0,
        max_error: float | None = None,
        budget: int | None = None,
        antialias: bool = True,
        supersample: int = 1,
        occlusion: bool = True,
        pool_mb: float | None = None,
        view: str = "textured",
    ) -> None:
        if not isinstance(scene, Scene):
            hint = "Scene(terrain)" if isinstance(scene, Terrain) else "Scene.open(path)"
            raise InputError(f"scene: is a {type(scene).__name__}; give a Scene, as from {hint}")
        self._size: tuple[int, int] = _checked("size", _SIZE, size)
        self._supersample: int = _checked(
            "supersample", fields.number(1, MAX_SUPERSAMPLE, whole=True), supersample
        )
        settings = Settings(tier, pixel_error, max_error, budget, antialias, occlusion, pool_mb, view)
        self._open: Engine | None = Engine(find_adapter(backend, adapter), scene, settings)
        self._adapter = describe(self._engine.adapter)
        self._timeline: Callable[[Any], Timeline] = Timeline  # a benchmark puts one that times in its place
        self._readbacks: list[FrameReadback] = []  # those that no frame is using
        self._last: Shot | None = None
        self._last_is_whole = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Frees the GPU's memory. Frames stay valid."""
        self._open, self._readbacks = None, []

    def render(self, camera: Camera | None = None, *, gbuffer: bool = False, time: float = 0.0) -> Frame:
        """With no camera: the scene's own, else a well-framed view. `time` is in seconds."""
        return self._begin(camera, gbuffer=gbuffer, time=time)()

    def mesh(self) -> "trimesh.Trimesh":
        """The ground triangles that were selected for the last frame."""
        import trimesh

        engine = self._engine
        if self._last is None:
            raise InputError("mesh: no frame has been drawn yet; call render first")
        if not self._last_is_whole:
            self._select_whole(self._last)
        samples, z = engine.pool.read()
        _, first, faces = np.unique(
            samples[..., 1] << 20 | samples[..., 0], return_index=True, return_inverse=True
        )
        vertices = np.column_stack(
            [samples.reshape(-1, 2)[first] * engine.ground.terrain.cell_size, z.flat[first]]
        )
        faces = faces.reshape(-1, 3)
        return trimesh.Trimesh(vertices, faces[np.lexsort(faces.T)], process=False)

    @property
    def _engine(self) -> Engine:
        if self._open is None:
            raise InputError("the renderer is closed; make a new one")
        return self._open

    def _camera(self, camera: Camera | None) -> Camera:
        if not isinstance(camera, Camera | None):
            raise InputError(f"camera: is a {type(camera).__name__}; give a Camera(eye, target)")
        return camera or framed(self._engine.scene, self._size)

    def _begin(
        self, camera: Camera | None = None, *, gbuffer: bool = False, time: float = 0.0
    ) -> Callable[[], Frame]:
        """Sets the GPU to work. What it returns waits for the frame; the next may be begun before that."""
        engine = self._engine
        shot = Shot.of(self._camera(camera), self._size, _checked("time", fields.number(), time))
        tiles = poster.tiles(self._size, self._supersample, engine.gpu.capabilities.max_texture_side)
        self._last, self._last_is_whole = shot, True
        if len(tiles) == 1 and self._supersample == 1:
            with suppress(PoolTooSmallError):
                finish = self._submit(shot, gbuffer)
                return lambda: self._frame(*finish())
        frame = self._frame(*self._in_tiles(shot, gbuffer))
        return lambda: frame

    def _submit(
        self, shot: Shot, gbuffer: bool, lod: Shot | None = None, part: Shot | None = None
    ) -> Callable[[], tuple[Arrays, Outcome]]:
        engine = self._engine
        timeline = self._timeline(engine.gpu.device)
        try:
            engine.update(timeline)
            drawing = engine.draw(timeline, shot, lod, part)
            self._readbacks = [
                r for r in self._readbacks if r.canvas is drawing.canvas and r.gbuffer == gbuffer
            ]
            readback = self._readbacks.pop() if self._readbacks else FrameReadback(drawing.canvas, gbuffer)
            readback.encode(timeline.stage("read-back"))
        finally:  # the engine counts on its updates having been made
            timeline.submit()

        def finish() -> tuple[Arrays, Outcome]:
            outcome = engine.outcome(drawing.pool, drawing.detail, drawing.report)
            if outcome is None:
                return self._submit(shot, gbuffer, lod, part)()
            arrays = readback.read(shot)
            self._readbacks.append(readback)
            return arrays, outcome

        return finish

    def _in_tiles(self, shot: Shot, gbuffer: bool) -> tuple[Arrays, Outcome]:
        """Every tile draws its part of one mesh. The G-buffer is never supersampled."""
        engine, arrays = self._engine, Arrays()
        for factor in sorted({self._supersample, 1} if gbuffer else {self._supersample}):
            outcomes = []
            for tile, view, part in self._tiles(shot, factor):
                drawn, outcome = self._submit(view, gbuffer and factor == 1, shot, part)()
                tile.paste(drawn, arrays, self._size)
                outcomes.append(outcome)
                self._last_is_whole = False
        count = max if engine.settings.budget else sum
        triangles = count(outcome.triangles for outcome in outcomes)
        if len(outcomes) > 1 and triangles <= _COUNTABLE and not engine.ground.patches:
            triangles = self._select_whole(shot).triangles  # neighbouring tiles share some
        return arrays, dataclasses.replace(
            outcomes[0],
            triangles=triangles,
            drawn=min(sum(outcome.drawn for outcome in outcomes), triangles),
            pixel_error=max(outcome.pixel_error for outcome in outcomes),
        )

    def _select_whole(self, shot: Shot) -> Outcome:
        engine, outcome = self._engine, None
        while outcome is None:
            timeline = Timeline(engine.gpu.device)
            engine.select(timeline, shot, picture=shot.tile((0, 0), (1, 1)))
            report = engine.pool.encode_report(timeline.encoder)
            timeline.submit()
            outcome = engine.outcome(engine.pool, engine.settings.detail, report)
        self._last_is_whole = True
        return outcome

    def _tiles(self, shot: Shot, factor: int) -> list[tuple[poster.Tile, Shot, Shot | None]]:
        """The largest whose patches fit the pool, each with its shot and the part that it selects."""
        engine = self._engine
        engine.update(timeline := Timeline(engine.gpu.device))
        timeline.submit()
        for side in engine.gpu.capabilities.max_texture_side, 1024, 512, 256, 128, 64:
            tiles = poster.tiles(self._size, factor, side)
            views = [shot.magnified(factor).tile(tile.origin, tile.size) for tile in tiles]
            parts = [None if engine.settings.budget or len(tiles) == 1 else view for view in views]
            shares = (engine.pool_share(view, shot, part) for view, part in zip(views, parts, strict=True))
            if all(share <= 1 for share in shares):
                return list(zip(tiles, views, parts, strict=True))
        share = max(engine.pool_share(view, shot, part) for view, part in zip(views, parts, strict=True))
        raise PoolTooSmallError(engine.settings.pool_bytes, share)

    def _frame(self, arrays: Arrays, outcome: Outcome) -> Frame:
        engine = self._engine
        tier, passes = engine.gpu.capabilities.tier, len(engine.material.passes)
        stats = Stats(outcome.triangles, outcome.drawn, outcome.pixel_error, tier, passes)
        return Frame(stats=stats, legend=engine.legend, **arrays)
