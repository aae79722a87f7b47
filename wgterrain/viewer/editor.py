"""All that the keys and the panel change, and the actions that they share."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from wgterrain.formats.cameras.poses import append_pose
from wgterrain.render.frame import Frame
from wgterrain.render.settings import VIEWS, Settings
from wgterrain.scene.camera import Camera
from wgterrain.scene.scene import Scene
from wgterrain.viewer import walking
from wgterrain.viewer.filing import Filing
from wgterrain.viewer.navigation import Point
from wgterrain.viewer.picking import ground_under
from wgterrain.viewer.sculpting import HINTS


class Editor(Filing):
    """`survey` draws a small picture, and gives its pixels' positions."""

    def __init__(self, scene: Scene, settings: Settings, size: tuple[int, int]) -> None:
        super().__init__(scene, settings, size)
        self.animates = self.wants_screenshot = False
        self.shows_panel, self.shows_keys = True, False
        self.survey: Callable[[Camera], Point] | None = None
        self._begin()
        self._offer_untitled()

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
        """From the air, a walk starts on the open, dry ground nearest the middle of the picture."""
        navigator, view = self.navigator, self.view
        navigator.water_level = self.scene.water.level if self.scene.water else None
        if mode == "walk" and navigator.mode != "walk":
            seen = ground_under(self.scene.terrain, view, view.centre_px) if navigator.height_m > 30 else None
            wanted = (navigator.camera.eye if seen is None else seen)[:2]
            navigator.step_to(walking.open_ground(self.scene, wanted, view.axes[2, :2], self.survey))
        navigator.set_mode(mode)
        self.show(f"Mode: {mode}")

    def set_brush(self, brush: str | None) -> None:
        """Choosing the tool in hand puts it down."""
        self.put_down()
        self.sculptor.brush = None if brush == self.sculptor.brush else brush
        self.sculptor.resize(1)
        self.show_hint()

    def show_hint(self) -> None:
        brush = self.sculptor.brush
        self.show(f"{HINTS[brush]}. Ctrl + drag turns the camera" if brush else "No tool")

    def undo(self) -> None:
        self.put_down()
        self.history.undo()

    def redo(self) -> None:
        self.put_down()
        self.history.redo()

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
