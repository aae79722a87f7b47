"""A scene in front of a user: the camera, the tool in hand, what is hidden and what is being said."""

import copy
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from wgterrain.errors import InputError
from wgterrain.render.kept import Kept
from wgterrain.render.settings import Settings
from wgterrain.render.view import View
from wgterrain.scene.camera import Camera
from wgterrain.scene.framing import framed
from wgterrain.scene.scene import Scene, parts_of
from wgterrain.scene.terrain import field_of
from wgterrain.viewer import keeping, layering
from wgterrain.viewer.document import Document
from wgterrain.viewer.history import History
from wgterrain.viewer.navigation import Navigator
from wgterrain.viewer.picking import centre_of, ground_under
from wgterrain.viewer.placing import Placer
from wgterrain.viewer.sculpting import Sculptor


@dataclass(frozen=True)
class Notice:
    text: str
    is_error: bool
    until: float  # on the monotonic clock


@dataclass
class Question:
    """Each answer is a key, a label and an action. Escape gives none of them."""

    text: str
    answers: tuple[tuple[str, str, Callable[[], object]], ...]
    typed: str | None = None  # the name of a file, if it asks for one
    is_new: bool = True


class Session:
    log = logging.getLogger("wgterrain.viewer.editor")
    document: Document

    def __init__(self, scene: Scene, settings: Settings, size: tuple[int, int]) -> None:
        self.scene, self.settings, self.size = scene, settings, size
        self.navigator = Navigator(scene.terrain, framed(scene, size))
        self.sculptor, self.placer = Sculptor(scene), Placer(scene)
        self.hidden_plants: set[int] = set()
        self.hidden_layers: set[str] = set()
        self.frozen: View | None = None
        self.time_s = 0.0
        self.is_done = False
        self.notice: Notice | None = None
        self.fault: str | None = None  # why the scene file is not what is shown
        self.question: Question | None = None
        self._good: tuple[Scene, float, Settings] | None = None
        self._home, self._keep = self.navigator.camera, Kept()

    @property
    def history(self) -> History:
        return self.document.history

    @property
    def names(self) -> keeping.Names:
        return self.document.names

    @property
    def title(self) -> str:
        name = keeping.name_of(self.scene)
        return "*" * self.history.is_unsaved + (f"{name} - wgterrain" if name else "wgterrain")

    @property
    def view(self) -> View:
        return View.of(self.navigator.camera, self.size, self.time_s)

    @property
    def camera_to_keep(self) -> Camera | None:
        return self.scene.camera if self.navigator.camera is self._home else self.navigator.camera

    @property
    def drawn_scene(self) -> Scene:
        """Round a frozen mesh, plants would stand in the air."""
        scene, kinds = copy.copy(self.scene), () if self.frozen else self.scene.vegetation
        scene.vegetation = [kind for index, kind in enumerate(kinds) if index not in self.hidden_plants]
        if self.hidden_layers:
            scene.material = layering.without(self._keep, scene, self.hidden_layers)
        return scene

    @property
    def look(self) -> object:
        """Unequal to an earlier one if the picture would differ."""
        terrain = self.scene.terrain
        ground = terrain, field_of(terrain).state
        view = self.navigator.camera, self.size, self.time_s, id(self.frozen)
        return ground, view, parts_of(self.scene), self.settings, {*self.hidden_plants, *self.hidden_layers}

    def say(self, text: str, is_error: bool = False) -> None:
        self.log.log(logging.WARNING if is_error else logging.INFO, "%s", text)
        self.show(text, is_error)

    def show(self, text: str, is_error: bool = False) -> None:
        self.notice = Notice(text, is_error, time.monotonic() + (10 if is_error else 3))

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """A refused value or a failed write is shown, and the window goes on."""
        try:
            yield
        except (InputError, OSError) as error:
            if not (self.notice and self.notice.text == str(error)):  # a stroke meets it in every frame
                self.say(str(error), is_error=True)

    def answer(self, key: str) -> None:
        """Any key that is no answer, but for Escape, leaves the question standing."""
        actions = {name: action for name, _, action in self.question.answers} if self.question else {}
        if key in actions or key == "escape":
            self.question = None
            with self.reporting():
                actions.get(key, lambda: None)()

    def put_down(self) -> None:
        """Ends a stroke or a drag, and makes a step of it."""
        self.sculptor.lift()
        self.placer.let_go()
        self.history.commit()

    def go_home(self) -> None:
        self.navigator.set_mode("orbit")
        self.navigator.jump(framed(self.scene, self.size))
        self._home = self.navigator.camera

    def exaggerate(self, factor: float) -> None:
        """The camera rises with the ground that it looks at."""
        terrain, view = self.scene.terrain, self.view
        seen = ground_under(terrain, view, view.centre_px)
        true_m = (centre_of(terrain) if seen is None else seen)[2] / terrain.exaggeration
        before, terrain.exaggeration = terrain.exaggeration, factor
        self.navigator.lift(true_m * (factor - before))

    def accept(self) -> None:
        """The scene and the settings, as they are, have been drawn."""
        terrain, before = self.scene.terrain, self.navigator.terrain
        self._good = copy.copy(self.scene), terrain.exaggeration, self.settings
        if terrain is not before:
            self.navigator.terrain, self.frozen = terrain, None
            self.navigator.settle()
            if field_of(terrain).extent_m != field_of(before).extent_m:
                self.sculptor.fit()
                self.go_home()

    def restore(self) -> bool:
        """Goes back to what was last drawn. False if that is no change."""
        before = self.look
        if self._good:
            scene, exaggeration, self.settings = self._good
            is_elsewhere = scene.terrain is not self.scene.terrain
            kept = {key: it for key, it in vars(scene).items() if is_elsewhere or key != "_path"}
            vars(self.scene).update(kept)
            self.hidden_layers = set()
            if exaggeration != scene.terrain.exaggeration:
                self.exaggerate(exaggeration)
        return self.look != before
