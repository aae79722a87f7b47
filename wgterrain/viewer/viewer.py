"""The window as a program sees it."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Self

from wgterrain.errors import InputError
from wgterrain.render.settings import Settings, checked_scene, checked_size, checked_supersample
from wgterrain.scene.camera import Camera
from wgterrain.scene.scene import Scene
from wgterrain.viewer.app import App
from wgterrain.viewer.canvas import CanvasWindow

OnFrame = Callable[["Viewer", float], object]

_LOOK_EVERY_S = 0.25  # for what a program has changed in the scene


class Viewer:
    """The window's controls, in a window of their own or on a `canvas` of rendercanvas.

    `on_frame(viewer, seconds)` is called before each frame, with the time since the first. The other
    arguments are those of `Renderer`. A canvas has its own size, and starts without the panel.
    """

    # So that assigning a setting raises, and is not ignored.
    __slots__ = (
        *("__weakref__", "_app", "_canvas", "_error", "_is_busy"),
        *("_is_open", "_on_frame", "_programs_turn", "_started_at"),
    )

    def __init__(
        self,
        scene: Scene,
        canvas: Any = None,
        *,
        on_frame: OnFrame | None = None,
        size: tuple[int, int] = (1280, 720),
        backend: str | None = None,
        adapter: str | None = None,
        supersample: int = 1,
        **settings: Any,
    ) -> None:
        if on_frame is not None and not callable(on_frame):
            raise InputError(f"on_frame: {on_frame!r} must be a function of the viewer and the seconds")
        scene, size, chosen = checked_scene(scene), checked_size(size), Settings(**settings)
        supersample = checked_supersample(supersample)
        self._canvas = None if canvas is None else CanvasWindow(canvas, backend, adapter)
        self._app = app = App(scene, size, chosen, backend, adapter, supersample, self._canvas)
        self._is_open, self._is_busy = True, False
        self._on_frame, self._started_at = on_frame, 0.0
        self._error: BaseException | None = None
        self._programs_turn = ExitStack()
        self._hand_back()
        if on_frame:
            app.before_frame = self._before_frame
        if canvas is not None:
            app.editor.shows_panel = False
            canvas.add_event_handler(lambda _: self.close(), "close")
            canvas.set_update_mode("ondemand", min_fps=0, max_fps=60)
            canvas.request_draw(self._draw)
            self._look_again()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def scene(self) -> Scene:
        """The one that was given. Change its parts or edit its terrain, and the picture follows."""
        return self._app.editor.scene

    @property
    def camera(self) -> Camera:
        return self._app.editor.navigator.camera

    @camera.setter
    def camera(self, camera: Camera) -> None:
        if not isinstance(camera, Camera):
            raise InputError(f"viewer camera: {camera!r} must be a Camera object")
        self._app.editor.navigator.hold(camera)
        if self._canvas and self._is_open:
            self._canvas.canvas.request_draw()

    def run(self) -> None:
        """Returns when it is closed. An application with a loop of its own, or a notebook, needs no call."""
        if not self._canvas:
            while self._is_open:
                self._step()
        elif self._is_open:
            self._canvas.loop.run()
        if error := self._error:
            self._error = None
            raise error

    def close(self) -> None:
        """Asks nothing. What the user has left unsaved is offered at the next start."""
        self._app.editor.is_done = True
        if not self._is_busy:
            self._shut()

    def _shut(self, kind: type[BaseException] | None = None) -> None:
        if self._is_open:
            self._is_open = False
            self._programs_turn.close()
            self._app.__exit__(kind)

    def _step(self) -> None:
        self._is_busy = True
        self._programs_turn.close()
        try:
            self._app.step()
        except BaseException as error:
            self._shut(type(error))
            raise
        finally:
            self._is_busy = False
        if self._app.editor.is_done:
            self._shut()
        else:
            self._hand_back()

    def _hand_back(self) -> None:
        """What changes between frames is the program's doing, and nothing for the user to undo or save."""
        self._programs_turn.enter_context(self._app.editor.history.unrecorded())

    def _before_frame(self) -> None:
        assert self._on_frame
        self._started_at = self._started_at or time.monotonic()
        self._on_frame(self, time.monotonic() - self._started_at)

    def _draw(self) -> None:
        app, presents = self._app, self._app.presents
        assert self._canvas
        app.is_patient = (
            not (self._canvas.has_input or app.controls.is_active or self._on_frame) and app.is_at_rest
        )
        try:
            self._step()
        except Exception as error:  # the canvas would only log it
            self._error = error
            raise
        if self._is_open and app.presents == presents:
            app.present_again()
        if self._is_open and not app.is_idle:
            self._canvas.canvas.request_draw()

    def _look_again(self) -> None:
        """An idle canvas draws nothing, and costs a notebook no traffic."""
        if self._is_open and self._canvas:
            if not self._is_busy and self._app.keep_house():
                self._canvas.canvas.request_draw()
            self._canvas.loop.call_later(_LOOK_EVERY_S, self._look_again)


def view(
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
    on_frame: OnFrame | None = None,
) -> None:
    """Opens the window, and returns when it is closed. The arguments are those of `Viewer` and `Renderer`.

    The tools and the panel change `scene` itself.
    """
    Viewer(**locals()).run()
