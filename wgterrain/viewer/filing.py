"""Saving, opening and quitting, with the questions that keep work from being lost."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from wgterrain.errors import InputError
from wgterrain.formats.heights.keys import TERRAIN_KEYS
from wgterrain.formats.paths import user_path
from wgterrain.scene.scene import Scene, path_of
from wgterrain.scene.terrain import Terrain, source_of
from wgterrain.viewer import keeping
from wgterrain.viewer.document import Document, discard, recovered, untitled_left_behind
from wgterrain.viewer.reloading import Reloader
from wgterrain.viewer.session import Question, Session


class Filing(Session):
    """A scene that is opened or reloaded is on trial until a frame of it has been drawn."""

    def _begin(self, is_untitled: bool = False) -> None:
        """With the scene as a new document."""
        self.document = Document(self.scene, is_untitled)
        self._reloader = Reloader(self.scene, path) if (path := path_of(self.scene)) else None
        self._reloading: dict[str, Any] | None = None  # the parts that the next frame puts to the test
        self._opening: Callable[[], object] | None = None  # what follows, once another scene has been drawn
        self._put_off: bool | None = None  # the argument of a reload that waits for the edits to be saved
        self.fault = None
        if not is_untitled and (autosave := self.document.left_behind()):
            self._offer(autosave, "changes to this scene", self._recover)

    def _offer_untitled(self) -> None:
        if not self.question and (autosave := untitled_left_behind()):
            self._offer(autosave, "work on a new landscape", self._recover_untitled)

    def _offer(self, autosave: Path, what: str, recover: Callable[[Path], None]) -> None:
        when = time.strftime("%d %B at %H:%M", time.localtime(autosave.stat().st_mtime))
        answers = ("y", "Recover", lambda: recover(autosave)), ("n", "Discard", lambda: discard(autosave))
        self.question = Question(f"On {when}, a window left unsaved {what}.", answers)

    @property
    def is_on_trial(self) -> bool:
        return self._reloading is not None or self._opening is not None

    def save_scene(self, path: Path | None = None, then: Callable[[], object] = lambda: None) -> None:
        def write() -> None:
            self.put_down()
            saved = self.document.save(self.camera_to_keep, path)
            self._reloader, self._put_off, self.fault = Reloader(self.scene, saved, is_saved=True), None, None
            self.say(f"saved the scene as {saved}")
            then()

        own = self.document.path
        if path and path.is_file() and not (own and own.exists() and path.samefile(own)):
            self.question = Question(f"{path} exists. Replace it?", (("y", "Replace", write),))
        elif (
            not path and own and own.is_file() and self._reloader and (self.fault or self._reloader.is_behind)
        ):
            text = f"{own} has changes of its own that are not shown. Replace them?"
            self.question = Question(text, (("y", "Replace", write), ("a", "Save as", self.ask_to_save_as)))
        else:
            write()

    def ask_to_save_as(self) -> None:
        def save(path: Path) -> None:
            self.save_scene(path if path.suffix.lower() == ".toml" else path.with_name(f"{path.name}.toml"))

        self.ask_for_file("Save the scene as", "Save", save, self.names.copy_of(self.document.path))

    def ask_for_file(
        self, text: str, label: str, action: Callable[[Path], object], start: Path | None = None
    ) -> None:
        def act() -> object:
            name = question.typed.strip().strip('"') if question.typed else ""
            path = user_path(name)
            return action(path if path.is_absolute() else folder / path)

        folder = (self.document.path or Path.cwd() / "_").parent
        self.question = question = Question(text, (("enter", label, act),), str(start or f"{folder}{os.sep}"))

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
        """That is all there is to save of a bare height file that has only been sculpted."""
        self.put_down()
        self.scene.terrain.save(path)
        if not self.document.path and self.history.is_only_heights_unsaved:
            self.history.mark_saved()
            self.document.drop_autosave()
        self.say(f"saved the heights as {path}")

    def quit(self) -> None:
        self._leaving("quit", lambda: setattr(self, "is_done", True))

    def open(self, path: Path) -> None:
        self._leaving("open", lambda: self._replace(Scene.open(path)))

    def start_anew(self, side: int, relief: float, seed: int) -> None:
        def generate() -> None:
            self._replace(Scene(Terrain.generate((side, side), relief=relief, seed=seed)), is_untitled=True)

        self._leaving("go on", generate)

    def _leaving(self, verb: str, action: Callable[[], object]) -> None:
        def abandon() -> None:
            action()
            if self.is_done:
                self.history.mark_saved()

        if not self.history.is_unsaved:
            action()
            return
        name = (self.document.path or self.names.scene()).name
        answers = (
            ("y", f"Save and {verb}", lambda: self.save_scene(then=action)),
            ("n", f"{verb.capitalize()} without saving", abandon),
        )
        self.question = Question(f"The scene has unsaved changes. Save them as {name}?", answers)

    def _replace(self, scene: Scene, is_untitled: bool = False, autosave: Path | None = None) -> None:
        def begin() -> None:
            self.document.drop_autosave()
            self.history.close()
            self._begin(is_untitled)
            if autosave:
                self._take_over(autosave)

        self.put_down()
        vars(self.scene).update(vars(scene))
        self._opening = begin

    def _recover(self, autosave: Path) -> None:
        vars(self.scene).update(vars(recovered(autosave, path_of(self.scene))))
        self._opening = lambda: self._take_over(autosave)

    def _recover_untitled(self, autosave: Path) -> None:
        self._replace(recovered(autosave, None), True, autosave)

    def _take_over(self, autosave: Path) -> None:
        self.document.take_over(autosave)
        self.say("recovered the unsaved changes")

    def autosave(self, now: float) -> None:
        try:
            self.document.autosave(self.navigator.camera, now)
        except (InputError, OSError) as error:
            self.say(f"the autosave failed, so save soon: {error}", is_error=True)

    def follow_file(self) -> None:
        changed = self._reloader is not None and self._reloader.has_changed()
        if changed or (self._put_off is not None and not self.history.is_ground_unsaved):
            self.reload(everything=bool(self._put_off))

    def reload(self, everything: bool = True) -> None:
        if self._reloader is None:
            raise InputError("this scene came from no file, so there is nothing to reload")
        self._put_off = None
        self.put_down()
        try:
            parts = self._reloader.load(everything)
            if "terrain" in parts and self.history.is_ground_unsaved:
                self._put_off = everything
                raise InputError(f"{self._reloader.path}: reloading would lose your edits; save or undo them")
        except (InputError, OSError) as error:
            self._reloading = {}
            self.refuse(str(error))
            return
        self._reloading, self._was_saved = parts, not self.history.is_unsaved
        self.document.keep_files()
        for name, part in parts.items():
            if name == "exaggeration":
                self.exaggerate(part)
            else:
                setattr(self.scene, name, part)

    def accept(self) -> None:
        super().accept()
        if opening := self._opening:
            self._opening, self.hidden_plants, self.hidden_layers = None, set(), set()
            opening()
            self.go_home()
        if (parts := self._reloading) is not None and self._reloader:
            self._reloader.conclude(taken=True)
            self._reloading = self.fault = None
            (self.history.mark_saved if self._was_saved else self.history.commit)()
            if parts.get("camera"):
                self.go_home()
            if "vegetation" in parts:
                self.hidden_plants = set()
            self.say(f"reloaded {self._reloader.path}")

    def refuse(self, cause: str) -> bool:
        """Goes back to what was last drawn. False if that is no change."""
        is_changed = self.restore()
        self._opening = None
        if self._reloading is not None and self._reloader:
            self._reloader.conclude(taken=False)
            self._reloading, self.fault = None, cause
            self.log.warning("%s", cause)
        elif is_changed:
            self.say(cause, is_error=True)
        return is_changed
