"""The window's loop."""

import logging
import math
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from wgterrain.errors import InputError
from wgterrain.gpu.commands import Commands, Target
from wgterrain.render.post.present import Presenter
from wgterrain.render.settings import Settings
from wgterrain.render.view import View
from wgterrain.scene.camera import Camera
from wgterrain.scene.scene import Scene
from wgterrain.viewer import dropping, pacing
from wgterrain.viewer.canvas import CanvasWindow
from wgterrain.viewer.controls import Controls
from wgterrain.viewer.editor import Editor
from wgterrain.viewer.events import Event
from wgterrain.viewer.hud import draw_hud
from wgterrain.viewer.navigation import Point
from wgterrain.viewer.overlay import Overlay
from wgterrain.viewer.pacing import STILL, Pacer, Quality
from wgterrain.viewer.painter import Painter
from wgterrain.viewer.panel import Panel
from wgterrain.viewer.picking import Pixel
from wgterrain.viewer.walking import SURVEY_PX

if TYPE_CHECKING:
    from wgterrain.render.figure.on_screen import SpritePainter
    from wgterrain.viewer.window import Window

log = logging.getLogger(__name__)

_HARDWARE_TARGET_S = 1 / 30
_SOFTWARE_TARGET_S = 1 / 16
_SOFTWARE_PIXELS = 80_000  # a first guess at what software draws in that time
_WATCH_S = 0.25  # how often an idle window looks at the scene file, and lets Ctrl-C through
_HIDDEN_S = 1 / 30  # how often a program is called while there is nothing to draw
_LAYOUTS = 3  # that ImGui may need after a change, to size a window and then to fill it


def _own_window(size: tuple[int, int], backend: str | None, adapter: str | None) -> "Window":
    from wgterrain.viewer.window import Window

    return Window(size, backend, adapter)


class App:
    """`presents` counts what reached the screen. `quality` is that of the picture on it.

    With `before_frame`, it never idles. While `is_patient`, a change is drawn sharp at once.
    """

    def __init__(
        self,
        scene: Scene,
        size: tuple[int, int],
        settings: Settings,
        backend: str | None = None,
        adapter: str | None = None,
        supersample: int = 1,
        canvas: CanvasWindow | None = None,
    ) -> None:
        with ExitStack() as opened:
            self.window = window = canvas or _own_window(size, backend, adapter)
            opened.callback(window.close)
            self.editor = Editor(scene, settings, window.size)
            opened.callback(lambda: self.editor.history.close())
            self.editor.survey = self._survey
            self.controls = Controls(self.editor)
            self.painter = Painter(window.adapter, self.editor, supersample)
            self._gpu = gpu = self.painter.driver.gpu
            self._presenter = Presenter(gpu, window.format)
            self.overlay = Overlay(gpu.device, window.format)
            opened.callback(self.overlay.close)
            self.pacer = Pacer(_HARDWARE_TARGET_S)
            if gpu.capabilities.software:
                self.pacer = Pacer(
                    _SOFTWARE_TARGET_S, math.log2(max(math.prod(window.size) / _SOFTWARE_PIXELS, 1))
                )
            self.panel = Panel(self.overlay, self.editor, self.painter, self.pacer)
            window.set_title(self.editor.title)
            window.show()
            self._opened = opened.pop_all()
        self.presents, self.is_patient = 0, False
        self.before_frame: Callable[[], None] | None = None
        self.quality: Quality | None = None
        self._drawn_look: object = None
        self._is_unfinished = False  # the still picture lacks pages, or the pool has grown since
        self._pointer: Pixel | None = None
        self._shown_overlay: int | None = None  # None if the screen needs presenting in any case
        self._layouts_left = _LAYOUTS
        self._frame_ms = self._drawn_at = 0.0
        self._watched_at = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with self._opened:
            editor = self.editor
            with suppress(InputError):
                editor.put_down()
            with editor.reporting():  # nobody can be asked now
                if path := editor.document.autosave(editor.navigator.camera):
                    log.warning("the next start offers the unsaved changes, which are kept in %s", path)
            if kind and editor.history.is_ground_unsaved:
                with editor.reporting():
                    editor.scene.terrain.save(path := editor.names.heights())
                    log.warning("the window has stopped; its unsaved heights are in %s", path)

    @property
    def is_at_rest(self) -> bool:
        """Whether nothing has been drawn for a moment."""
        return time.monotonic() - self._drawn_at > pacing.SETTLE_S or self.quality == STILL

    @property
    def is_idle(self) -> bool:
        """Whether the screen is up to date, and nothing is under way."""
        return self._wait_s() == math.inf

    def step(self) -> None:
        """Waits for something to do, but not for long, and does it."""
        editor, window = self.editor, self.window
        self.overlay.select()
        events = window.events(min(self._wait_s(), _WATCH_S))
        now = time.monotonic()
        if not (is_hidden := window.is_hidden):
            editor.size, self.overlay.density = window.size, window.density
        editor.navigator.water_level = editor.scene.water.level if editor.scene.water else None
        self.controls.advance(now)
        for event in events:
            self._route(event)
        self.controls.follow(animates=self.before_frame is not None)
        if self.before_frame and not editor.is_done:
            with editor.history.unrecorded():
                self.before_frame()
        self.keep_house()
        window.set_title(editor.title)
        if is_hidden or editor.is_done:
            return
        if quality := self._plan(now):
            self._draw(quality, now)
        elif self._layouts_left or self._shown_overlay is None:
            self._present(self._lay_out(now))
        if not (self.controls.is_dragging or self.overlay.is_sliding) and self._is_drawn:
            editor.history.commit()

    def keep_house(self) -> bool:
        """Follows the scene file, autosaves and lets notices lapse. Returns whether there is more to do."""
        editor, now = self.editor, time.monotonic()
        messages = editor.notice, editor.fault
        if not (self.controls.is_dragging or self.overlay.is_sliding or editor.is_on_trial or editor.is_done):
            editor.autosave(now)
            if now - self._watched_at >= _WATCH_S and not self.window.is_hidden:
                self._watched_at = now
                editor.follow_file()
        if editor.notice and now > editor.notice.until:
            editor.notice = None
        if (editor.notice, editor.fault) != messages:
            self._layouts_left = _LAYOUTS
        return bool(self._layouts_left) or self._is_stale

    def present_again(self) -> None:
        self._shown_overlay = None
        self._present(self._lay_out(time.monotonic()))

    def _survey(self, camera: Camera) -> Point:
        driver, view = self.painter.driver, View.of(camera, (SURVEY_PX, SURVEY_PX), self.editor.time_s)
        driver.scene, driver.settings = (
            self.editor.drawn_scene,
            replace(self.editor.settings, view="textured"),
        )
        self._drawn_look = None
        while (finished := driver.finish(driver.draw(view, read=("position",)))) is None:
            pass
        return np.asarray(finished[0]["position"])

    def _wait_s(self) -> float:
        editor = self.editor
        if self.window.is_hidden:
            return _HIDDEN_S if self.before_frame else math.inf
        if self._layouts_left or self._is_stale:
            return 0.0
        if self._is_unfinished or editor.wants_screenshot:
            return 0.001  # which lets the pages' reader run
        if self.controls.is_active or self._shown_overlay is None:
            return 0.005  # a key has just gone down or meets a limit, or the window takes no picture yet
        return self.pacer.wait_s(time.monotonic())

    @property
    def _is_stale(self) -> bool:
        return bool(self.before_frame) or not self._is_drawn

    @property
    def _is_drawn(self) -> bool:
        return not self.editor.is_on_trial and self._look == self._drawn_look

    @property
    def _look(self) -> object:
        return self.editor.look, self.painter.times_passes

    def _route(self, event: Event) -> None:
        controls, overlay = self.controls, self.overlay
        self._layouts_left = _LAYOUTS
        overlay.feed(event)
        if event.kind == "move":
            self._pointer = event.value
        if controls.is_dragging:
            controls.pointer = self._pointer or controls.pointer
        else:
            controls.pointer = (
                None if self._pointer is None or overlay.covers(self._pointer) else self._pointer
            )
        match event:
            case Event("key", "shift" | "ctrl" as name, down):
                setattr(controls, name, down)
            case Event("key", name, False):
                controls.release(name)
            case Event("key", name) if not overlay.is_typing or (name == "escape" and self.editor.question):
                controls.press(name)
            case Event("button", name, down):
                (controls.button_down if down else controls.button_up)(name)
            case Event("wheel", notches):
                controls.wheel(notches)
            case Event("drop", name):
                with self.editor.reporting():
                    dropping.take(self.editor, Path(name), controls.ground())
            case Event("expose"):
                self._shown_overlay = None
            case Event("close"):
                self.editor.quit()
                if self.editor.question and self.window.is_hidden:
                    self.window.restore()

    def _plan(self, now: float) -> Quality | None:
        is_stale = self._is_stale
        if self._is_unfinished and not is_stale:
            # A frame takes in few pages, so give most of the time to loading.
            if self.painter.is_loading and now - self._drawn_at < 3e-3 * self._frame_ms:
                self.painter.load()
                return None
            return STILL
        if self.editor.wants_screenshot or (is_stale and self.is_patient):
            return STILL
        return self.pacer.plan(is_stale, now, self.editor.size)

    def _draw(self, quality: Quality, now: float) -> None:
        editor, painter = self.editor, self.painter
        editor.navigator.settle()
        try:
            painter.begin(quality)
        except InputError as error:
            is_users = (
                not self.before_frame or editor.history.has_changes
            )  # a program hears of its own faults
            if is_users and editor.refuse(str(error)):
                self._drawn_look = None
                return
            raise
        self._drawn_look, self.quality, self._shown_overlay = self._look, quality, None
        editor.accept()
        overlay = self._lay_out(now)  # while the GPU draws
        self._is_unfinished = not painter.finish() and quality.is_still
        finished_at = time.monotonic()
        self._present(overlay)
        ended_at = time.monotonic()
        # Software presents at a real cost. Hardware only waits for the screen there.
        seconds = (ended_at if self._gpu.capabilities.software else finished_at) - now
        self.pacer.note(quality, seconds, ended_at)
        self._frame_ms, self._drawn_at = 1e3 * seconds, ended_at
        if editor.wants_screenshot and quality.is_still and not self._is_unfinished:
            editor.keep_screenshot(painter.screenshot())

    def _lay_out(self, now: float) -> int:
        overlay = self.overlay.build(self.editor.size, lambda: self._widgets(now))
        is_settling = overlay != self._shown_overlay or self.overlay.has_input
        self._layouts_left = _LAYOUTS if is_settling else max(self._layouts_left - 1, 0)
        return overlay

    def _widgets(self, now: float) -> None:
        editor = self.editor
        self.panel.draw(self._frame_ms)
        is_read = editor.shows_panel or editor.sculptor.brush
        draw_hud(self.overlay, editor, self.controls.reading(now) if is_read else None)

    @cached_property
    def _sprite_painter(self) -> "SpritePainter":
        from wgterrain.render.figure.on_screen import SpritePainter

        return SpritePainter(self._gpu, self.window.format)

    def _present(self, overlay: int) -> None:
        picture, size, device = self.painter.picture, self.editor.size, self._gpu.device
        if overlay == self._shown_overlay or picture is None:
            return
        if (target := self.window.target(size)) is None:
            self._shown_overlay, self._layouts_left = None, 0
            return
        with Commands(device) as commands:
            work = commands.encoder().begin_render_pass(**Target(target, clear=True).descriptor)
            self._presenter.draw(work, picture, size)
            if self.painter.sprites:
                self._sprite_painter.draw(work, self.painter.sprites, size)
            self.overlay.draw(work)
            work.end()
        self.window.present()
        self.presents, self._shown_overlay = self.presents + 1, overlay
