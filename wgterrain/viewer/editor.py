"""All that the keys and the panel change, and the actions that they share."""

import copy
import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from wgterrain.errors import InputError
from wgterrain.formats.cameras.poses import append_pose
from wgterrain.formats.heights.keys import TERRAIN_KEYS
from wgterrain.render.frame import Frame
from wgterrain.render.settings import VIEWS, Settings
from wgterrain.render.view import View
from wgterrain.scene.framing import framed
from wgterrain.scene.scene import Scene, parts_of, path_of
from wgterrain.scene.terrain import field_of, source_of
from wgterrain.viewer import keeping
from wgterrain.viewer.navigation import Navigator
from wgterrain.viewer.picking import centre_of, ground_under
from wgterrain.viewer.reloading import Reloader
from wgterrain.viewer.sculpting import Sculptor

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Notice:
    text: str
    is_error: bool
    until: float  # on the monotonic clock


@dataclass(frozen=True)
class Question:
    """Each answer is a key, a label and an action. Escape gives none of them."""

    text: str
    answers: tuple[tuple[str, str, Callable[[], object]], ...]


class Editor:
    def __init__(self, scene: Scene, settings: Settings, size: tuple[int, int]) -> None:
        self.scene, self.settings, self.size = scene, settings, size
        self.navigator = Navigator(scene.terrain, framed(scene, size))
        self.sculptor = Sculptor(scene.terrain)
        self.names = keeping.Names(scene)
        self.hidden_plants: set[int] = set()
        self.frozen: View | None = None
        self.time_s = 0.0
        self.animates = False
        self.shows_panel, self.shows_keys = True, False
        self.wants_screenshot = self.is_done = False
        self.notice: Notice | None = None
        self.fault: str | None = None  # why the scene file is not what is shown
        self.question: Question | None = None
        self._reloader = Reloader(scene, path) if (path := path_of(scene)) else None
        self._reloading: dict[str, Any] | None = None  # the parts that the next frame puts to the test
        self._put_off: bool | None = None  # the argument of a reload that waits for the edits to be saved
        self._good: tuple[Scene, float, Settings] | None = None

    @property
    def title(self) -> str:
        name = keeping.name_of(self.scene)
        return "*" * self.sculptor.is_unsaved + (f"{name} - wgterrain" if name else "wgterrain")

    @property
    def view(self) -> View:
        return View.of(self.navigator.camera, self.size, self.time_s)

    @property
    def drawn_scene(self) -> Scene:
        """Round a frozen mesh, plants would stand in the air."""
        scene, kinds = copy.copy(self.scene), () if self.frozen else self.scene.vegetation
        scene.vegetation = [kind for index, kind in enumerate(kinds) if index not in self.hidden_plants]
        return scene

    @property
    def look(self) -> object:
        """Unequal to an earlier one if the picture would differ."""
        terrain = self.scene.terrain
        ground = terrain, field_of(terrain).state
        view = self.navigator.camera, self.size, self.time_s, id(self.frozen)
        return ground, view, parts_of(self.scene), self.settings, set(self.hidden_plants)

    def say(self, text: str, is_error: bool = False) -> None:
        log.log(logging.WARNING if is_error else logging.INFO, "%s", text)
        self.show(text, is_error)

    def show(self, text: str, is_error: bool = False) -> None:
        self.notice = Notice(text, is_error, time.monotonic() + (10 if is_error else 3))

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """A refused value or a failed write is shown, and the window goes on."""
        try:
            yield
        except (InputError, OSError) as error:
            self.say(str(error), is_error=True)

    def toggle(self, name: str) -> None:
        setattr(self, name, not getattr(self, name))

    def configure(self, **changes: Any) -> None:
        self.settings = replace(self.settings, **changes)

    def cycle_view(self, step: int) -> None:
        self.configure(view=VIEWS[(VIEWS.index(self.settings.view) + step) % len(VIEWS)])
        self.show(f"View: {self.settings.view}")

    def toggle_frozen(self) -> None:
        self.frozen = None if self.frozen else self.view
        self.show(
            "The mesh is frozen: move to see it from outside" if self.frozen else "The mesh follows again"
        )

    def set_mode(self, mode: str) -> None:
        """A walk that starts in the air starts at the ground in the middle of the picture."""
        navigator, view = self.navigator, self.view
        if mode == "walk" and navigator.mode != "walk" and navigator.height_m > 30:
            spot = ground_under(self.scene.terrain, view, view.centre_px)
            if spot is not None:
                navigator.jump(
                    replace(navigator.camera, eye=tuple(spot), target=tuple(spot + 100 * view.axes[2]))
                )
        navigator.set_mode(mode)
        self.show(f"Mode: {mode}")

    def go_home(self) -> None:
        self.navigator.set_mode("orbit")
        self.navigator.jump(framed(self.scene, self.size))

    def set_brush(self, brush: str | None) -> None:
        """Choosing the brush in hand puts it down."""
        self.sculptor.lift()
        self.sculptor.brush = brush = None if brush == self.sculptor.brush else brush
        self.show(f"Brush: {brush}. Drag to sculpt, Ctrl + drag to turn" if brush else "No brush")

    def exaggerate(self, factor: float) -> None:
        """The camera rises with the ground that it looks at."""
        terrain, view = self.scene.terrain, self.view
        seen = ground_under(terrain, view, view.centre_px)
        true_m = (centre_of(terrain) if seen is None else seen)[2] / terrain.exaggeration
        before, terrain.exaggeration = terrain.exaggeration, factor
        self.navigator.lift(true_m * (factor - before))

    def want_screenshot(self) -> None:
        self.wants_screenshot = True

    def keep_screenshot(self, frame: Frame) -> None:
        self.wants_screenshot = False
        with self.reporting():
            frame.save(path := self.names.screenshot())
            self.say(f"saved the picture as {path}")

    def keep_pose(self) -> None:
        camera = self.navigator.camera
        append_pose(self.names.poses, camera.eye, camera.target, camera.fov)
        self.say(f"added the camera to {self.names.poses}")

    def save_scene(self) -> None:
        scene = copy.copy(self.scene)
        scene.camera = self.navigator.camera
        scene.save(path := self.names.scene())
        self.names.note_written(path)
        self.sculptor.mark_saved()
        self.say(
            f"saved the scene as {path}"
            + ", with its heights beside it" * bool(field_of(scene.terrain).revision)
        )

    def save_heights(self) -> None:
        self._write_heights(path := self.names.heights())
        self.names.note_written(path)

    def save_heights_as(self, name: str) -> None:
        """Asks before it replaces a file."""
        path, terrain = Path(os.path.expanduser(name.strip())), self.scene.terrain  # noqa: PTH111
        if not path.is_file():
            self._write_heights(path)
            return
        text = f"{path} is read by this scene." if keeping.is_input(path, self.scene) else f"{path} exists."
        if (source := source_of(terrain)) and keeping.is_source(path, terrain):
            text = f"{path} is the source of this terrain."
            if keys := [key for key in source.keys if key not in TERRAIN_KEYS]:
                text += f" It will hold plain metres, so open it without {', '.join(keys)}."
        self.question = Question(
            f"{text} Replace it?", (("y", "Replace", lambda: self._write_heights(path)),)
        )

    def _write_heights(self, path: Path) -> None:
        self.scene.terrain.save(path)
        self.sculptor.mark_saved()
        self.say(f"saved the heights as {path}")

    def quit(self) -> None:
        def leave(save: bool) -> None:
            if save:
                self.save_heights()
            self.is_done = True

        if not self.sculptor.is_unsaved:
            leave(False)
            return
        self.question = Question(
            f"The terrain has unsaved edits. Save them as {self.names.heights().name}?",
            (("y", "Save and quit", lambda: leave(True)), ("n", "Quit without saving", lambda: leave(False))),
        )

    def answer(self, key: str) -> None:
        """Any key that is no answer, but for Escape, leaves the question standing."""
        actions = {name: action for name, _, action in self.question.answers} if self.question else {}
        if key in actions or key == "escape":
            self.question = None
            with self.reporting():
                actions.get(key, lambda: None)()

    def follow_file(self) -> None:
        changed = self._reloader is not None and self._reloader.has_changed()
        if changed or (self._put_off is not None and not self.sculptor.is_unsaved):
            self.reload(everything=bool(self._put_off))

    def reload(self, everything: bool = True) -> None:
        if self._reloader is None:
            raise InputError("this scene came from no file, so there is nothing to reload")
        self._put_off = None
        try:
            parts = self._reloader.load(everything)
            if "terrain" in parts and self.sculptor.is_unsaved:
                self._put_off = everything
                raise InputError(f"{self._reloader.path}: reloading would lose your edits; save or undo them")
        except (InputError, OSError) as error:
            self._reloading = {}
            self.refuse(str(error))
            return
        self._reloading = parts
        for name, part in parts.items():
            if name == "exaggeration":
                self.exaggerate(part)
            else:
                setattr(self.scene, name, part)

    @property
    def is_on_trial(self) -> bool:
        """Whether a reloaded scene waits for its first frame."""
        return self._reloading is not None

    def accept(self) -> None:
        """The scene and the settings, as they are, have been drawn."""
        terrain, parts = self.scene.terrain, self._reloading
        self._good = copy.copy(self.scene), terrain.exaggeration, self.settings
        if terrain is not self.sculptor.terrain:
            is_elsewhere = field_of(terrain).extent_m != field_of(self.sculptor.terrain).extent_m
            self.sculptor, self.navigator.terrain, self.frozen = Sculptor(terrain), terrain, None
            self.navigator.settle()
            if is_elsewhere:
                self.go_home()
        if parts is not None and self._reloader:
            self._reloader.conclude(taken=True)
            self._reloading = self.fault = None
            if parts.get("camera"):
                self.go_home()
            if "vegetation" in parts:
                self.hidden_plants = set()
            self.say(f"reloaded {self._reloader.path}")

    def refuse(self, cause: str) -> bool:
        """Goes back to what was last drawn. False if that is no change."""
        before = self.look
        if self._good:
            scene, exaggeration, self.settings = self._good
            vars(self.scene).update(vars(scene))
            if exaggeration != scene.terrain.exaggeration:
                self.exaggerate(exaggeration)
        if self._reloading is not None and self._reloader:
            self._reloader.conclude(taken=False)
            self._reloading, self.fault = None, cause
            log.warning("%s", cause)
        elif self.look != before:
            self.say(cause, is_error=True)
        return self.look != before
