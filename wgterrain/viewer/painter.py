"""Draws the editor's view through the engine."""

from dataclasses import replace

import wgpu

from wgterrain.engine.engine import Drawing, Engine
from wgterrain.engine.mesh_pool import Outcome
from wgterrain.engine.poster import Tile
from wgterrain.engine.readback import Arrays, FrameReadback
from wgterrain.gpu.shot import Shot
from wgterrain.gpu.timeline import Timeline
from wgterrain.gpu.timing import timer_for
from wgterrain.render.frame import Frame, Stats
from wgterrain.viewer.editor import Editor
from wgterrain.viewer.pacing import Quality


class Painter:
    """A frame is `begin` and then `finish`. The CPU is free in between."""

    def __init__(self, adapter: wgpu.GPUAdapter, editor: Editor, supersample: int) -> None:
        self._editor, self._supersample = editor, supersample
        self.engine = Engine(adapter, editor.drawn_scene, editor.settings, wait=False)
        self.times_passes = False
        self.passes_ms: dict[str, float] = {}
        self.outcome: Outcome | None = None
        self.frames = 0
        self._drawn: tuple[Drawing, Shot, Shot, Timeline] | None = None

    @property
    def picture(self) -> wgpu.GPUTexture | None:
        return self._drawn[0].canvas.picture if self._drawn else None

    @property
    def is_loading(self) -> bool:
        return self.engine.loading

    def begin(self, quality: Quality) -> None:
        editor, engine, settings = self._editor, self.engine, self._editor.settings
        width, height = (max(round(side * quality.scale), 1) for side in editor.size)
        shot = lod = Shot.of(editor.navigator.camera, (width, height), editor.time_s)
        if quality.is_still:
            shot = shot.magnified(
                min(self._supersample, engine.gpu.capabilities.max_texture_side // max(shot.size))
            )
        if editor.frozen:
            lod = editor.frozen
        elif not quality.is_still:
            settings = replace(
                settings,
                pixel_error=settings.pixel_error * quality.coarseness * quality.scale,
                max_error=settings.max_error if quality.coarseness == 1 else None,
            )
        engine.scene, engine.settings = editor.drawn_scene, settings
        timeline = (timer_for(engine.gpu) if self.times_passes else Timeline)(engine.gpu.device)
        try:
            engine.update(timeline)
            self._drawn = engine.draw(timeline, shot, lod), shot, lod, timeline
        finally:  # the engine counts on its updates having been made
            timeline.submit()

    def finish(self) -> bool:
        """Waits for the frame. False says that drawing it again would give a better one."""
        assert self._drawn
        drawing, _, _, timeline = self._drawn
        outcome = self.engine.outcome(drawing.pool, drawing.detail, drawing.report)
        self.outcome = outcome or self.outcome
        self.passes_ms = getattr(timeline, "ms", {})
        self.frames += 1
        return outcome is not None and not self.is_loading

    def load(self) -> None:
        """Brings in more of the last frame's patches, and draws nothing."""
        assert self._drawn
        _, shot, lod, _ = self._drawn
        self.engine.select(Timeline(self.engine.gpu.device), lod, picture=shot)

    def screenshot(self) -> Frame:
        """The finished still picture, at the window's size."""
        assert self._drawn and self.outcome
        (drawing, shot, _, _), engine, outcome = self._drawn, self.engine, self.outcome
        readback, timeline = FrameReadback(drawing.canvas, gbuffer=False), Timeline(engine.gpu.device)
        readback.encode(timeline.encoder)
        timeline.submit()
        size, arrays = self._editor.size, Arrays()
        whole = Tile((0, 0), shot.size, (slice(0, size[0]), slice(0, size[1])), shot.size[0] // size[0])
        whole.paste(readback.read(shot), arrays, size)
        tier, passes = engine.gpu.capabilities.tier, len(engine.material.passes)
        return Frame(
            arrays["scene"], Stats(outcome.triangles, outcome.drawn, outcome.pixel_error, tier, passes)
        )
