"""Draws the editor's view through the driver."""

from dataclasses import replace
from typing import TYPE_CHECKING

import wgpu

from wgterrain.gpu.commands import Commands
from wgterrain.gpu.timing import timer_for
from wgterrain.render.arrays import Arrays
from wgterrain.render.driver import Drawing, Driver
from wgterrain.render.frame import Frame, Stats
from wgterrain.render.view import View
from wgterrain.viewer.editor import Editor
from wgterrain.viewer.pacing import Quality

if TYPE_CHECKING:
    from wgterrain.render.figure.annotations import Sprite

_RELIGHT_EVERY = 8  # moving frames


class Painter:
    """A frame is `begin` and then `finish`. The CPU is free in between."""

    def __init__(self, adapter: wgpu.GPUAdapter, editor: Editor, supersample: int) -> None:
        self._editor, self._supersample = editor, supersample
        self.driver = Driver(adapter, editor.drawn_scene, editor.settings, wait=False)
        self.times_passes = False
        self.passes_ms: dict[str, float] = {}
        self.stats: Stats | None = None
        self.frames = 0
        self._drawn: tuple[Drawing, View] | None = None
        self._arrays = Arrays()
        self.sprites: list[Sprite] = []  # to go over the picture, at the window's size

    @property
    def picture(self) -> wgpu.GPUTexture | None:
        return self._drawn[0].picture if self._drawn else None

    @property
    def is_loading(self) -> bool:
        return self.driver.is_loading

    def begin(self, quality: Quality) -> None:
        editor, driver, settings = self._editor, self.driver, self._editor.settings
        width, height = (max(round(side * quality.scale), 1) for side in editor.size)
        view = lod = View.of(editor.navigator.camera, (width, height), editor.time_s)
        view = replace(view, final_px=quality.scale)
        if quality.is_still:
            view = view.magnified(
                min(self._supersample, driver.gpu.capabilities.max_texture_side // max(view.size))
            )
        if editor.frozen:
            lod = editor.frozen
        elif not quality.is_still:
            settings = replace(
                settings,
                pixel_error=settings.pixel_error * quality.coarseness * quality.scale,
                max_error=settings.max_error if quality.coarseness == 1 else None,
            )
        driver.scene, driver.settings = editor.drawn_scene, settings
        driver.is_hurried = not quality.is_still and self.frames % _RELIGHT_EVERY > 0
        driver.commands = timer_for(driver.gpu) if self.times_passes else Commands
        read, resolve = (("scene",), view.size[0] // width) if editor.wants_screenshot else ((), 1)
        self._drawn = driver.draw(view, lod, read=read, resolve=resolve), lod
        self.sprites = driver.sprites(View.of(editor.navigator.camera, editor.size))

    def finish(self) -> bool:
        """Waits for the frame. False says that drawing it again would give a better one."""
        assert self._drawn
        drawing, _ = self._drawn
        finished = self.driver.finish(drawing)
        self._arrays, self.stats = finished or (Arrays(), self.stats)
        self.passes_ms = drawing.commands.ms
        self.frames += 1
        return finished is not None and not self.is_loading

    def load(self) -> None:
        """Brings in more of the last frame's pages, and draws nothing."""
        assert self._drawn
        drawing, lod = self._drawn
        self.driver.load(drawing.view, lod)

    def screenshot(self) -> Frame:
        """The still picture that was finished while the editor wanted one, at the window's size."""
        assert self._drawn and self.stats
        arrays = {name: array.copy() for name, array in self._arrays.items()}
        for sprite in self.sprites:
            sprite.lay_over(arrays["scene"], arrays["clear"])
        return Frame(arrays["scene"], self.stats)
