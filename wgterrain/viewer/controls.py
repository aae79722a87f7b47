"""What the keys and the mouse do."""

import math
from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

import numpy as np

from wgterrain.scene.terrain import field_of
from wgterrain.viewer import dropping, picking
from wgterrain.viewer.editor import Editor
from wgterrain.viewer.navigation import Point
from wgterrain.viewer.picking import Pixel

_TAP_S = 0.05  # the least that a press counts for, since it may be over before any frame has seen it
_LONGEST_FRAME_S = 1.0  # a longer stall moves the camera no further
_ORBIT_A_HEIGHT = math.radians(150)  # for a drag as long as the window is high
_MOST_LEGS = 16  # of a stroke in one frame
_READING_EVERY_S = 0.25  # while the camera moves

_WAYS = {"d": (0, 1), "a": (0, -1), "w": (1, 1), "s": (1, -1), "e": (2, 1), "q": (2, -1)}
_WAYS |= {"right": (0, 1), "left": (0, -1), "up": (1, 1), "down": (1, -1)}


class Binding(NamedTuple):
    keys: str  # as F1 lists them
    meaning: str
    action: Callable[[Editor], object] | None = None  # for a single key


def _resize(editor: Editor, factor: float) -> None:
    (editor.placer if editor.sculptor.brush == "prop" else editor.sculptor).resize(factor)


def _turn(editor: Editor, degrees: float) -> None:
    if editor.sculptor.brush == "prop":
        editor.placer.turn(degrees)
    else:
        editor.sculptor.stamp_heading = (editor.sculptor.stamp_heading + degrees) % 360


def _delete(editor: Editor) -> None:
    if editor.sculptor.brush == "prop":
        editor.placer.delete()


_TOOLS = {
    "5": ("raise", "Raise"),
    "6": ("lower", "Lower"),
    "7": ("smooth", "Smooth"),
    "8": ("flatten", "Flatten"),
    "9": ("erode", "Erode"),
    "N": ("noise", "Noise"),
    "R": ("ramp", "Ramp"),
    "M": ("stamp", "Stamp"),
    "B": ("paint", "Paint a layer"),
    "G": ("plant", "Plant"),
    "H": ("hole", "Cut holes"),
    "J": ("tile", "Set tiles"),
    "O": ("prop", "Props"),
    "0": (None, "No tool"),
}
KEYS = {
    "Move": [
        Binding("Drag", "Orbit the point under the cursor; flying or walking, look round"),
        Binding("Right or middle drag", "Pan"),
        Binding("Wheel", "Zoom to the point under the cursor"),
        Binding("W A S D, arrows", "Forward, left, back, right"),
        Binding("Q E", "Down, up"),
        Binding("Shift", "Faster"),
        Binding("1", "Orbit mode", lambda editor: editor.set_mode("orbit")),
        Binding("2", "Fly mode", lambda editor: editor.set_mode("fly")),
        Binding("3", "Walk mode", lambda editor: editor.set_mode("walk")),
        Binding("Home", "Back to the first view", Editor.go_home),
    ],
    "Inspect": [
        Binding("V", "Next view", lambda editor: editor.cycle_view(1)),
        Binding("Shift+V", "Previous view", lambda editor: editor.cycle_view(-1)),
        Binding("F", "Freeze the mesh, or free it", Editor.toggle_frozen),
        Binding("T", "Let wind, waves and clouds run", lambda editor: editor.toggle("animates")),
        Binding("Tab", "Hide or show the panel", lambda editor: editor.toggle("shows_panel")),
        Binding("F1", "These keys", lambda editor: editor.toggle("shows_keys")),
    ],
    "Make": [
        *(
            Binding(key, meaning, partial(Editor.set_brush, brush=tool))
            for key, (tool, meaning) in _TOOLS.items()
        ),
        Binding("Drag", "Use the tool; with Ctrl, turn the camera"),
        Binding("[", "Smaller brush or prop; also Ctrl+wheel", lambda editor: _resize(editor, 0.8)),
        Binding("]", "Larger brush or prop", lambda editor: _resize(editor, 1.25)),
        Binding(",", "Turn the prop or stamp left", lambda editor: _turn(editor, -15)),
        Binding(".", "Turn it right", lambda editor: _turn(editor, 15)),
        Binding("Delete", "Delete the prop", _delete),
    ],
    "Keep": [
        Binding("Ctrl+Z", "Undo", Editor.undo),
        Binding("Ctrl+Y", "Redo; also Ctrl+Shift+Z", Editor.redo),
        Binding("Ctrl+O", "Open a file; or drop it on the window", dropping.ask_to_open),
        Binding("Ctrl+S", "Save", Editor.save_scene),
        Binding("Ctrl+Shift+S", "Save as", Editor.ask_to_save_as),
        Binding("Ctrl+E", "Save the heights alone", Editor.save_heights),
        Binding("F12", "Save a screenshot", Editor.want_screenshot),
        Binding("P", "Add the camera to poses.csv", Editor.keep_pose),
        Binding("F5", "Open the files again", Editor.reload),
        Binding("Escape", "Quit", Editor.quit),
    ],
}
_ACTIONS = {one.keys.lower(): one.action for group in KEYS.values() for one in group if one.action}
_ACTIONS["ctrl+shift+z"] = _ACTIONS["ctrl+y"]
_ACTIONS["backspace"] = _ACTIONS["delete"]  # which is what a Mac's key of that name sends


class Controls:
    """A frame is `advance`, the new input, then `follow`. Keys are named in lower case."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.pointer: Pixel | None = None  # None when it is off the picture
        self.shift = self.ctrl = self._inverts = False
        self._held: dict[str, float] = {}  # and for how many seconds
        self._drag: tuple[str, str, Point | None] | None = None  # the button, what it does, and about where
        self._dragged_to: Pixel = (0, 0)
        self._clock, self._seconds = 0.0, 0.0  # when the last frame began, and how long before this one
        self._camera = editor.navigator.camera
        self._reading: tuple[object, float, picking.Reading | None] = None, -math.inf, None

    @property
    def is_active(self) -> bool:
        """Whether `advance` has something to do, even with no more input."""
        editor = self._editor
        return bool(self._held or self._is_brushing or editor.navigator.is_gliding or editor.animates)

    @property
    def is_dragging(self) -> bool:
        return self._drag is not None

    @property
    def _is_brushing(self) -> bool:
        return self._drag is not None and self._drag[1] == "brush"

    def press(self, key: str) -> None:
        editor = self._editor
        if editor.question:
            editor.answer(key)
        elif key in _WAYS and not self.ctrl:
            self._held[key] = 0.0
        else:
            plain = "ctrl+" * self.ctrl + key
            shifted = "ctrl+" * self.ctrl + "shift+" * self.shift + key
            if action := _ACTIONS.get(shifted, _ACTIONS.get(plain)):
                with editor.reporting():
                    action(editor)

    def release(self, key: str) -> None:
        if (short_s := _TAP_S - self._held.pop(key, _TAP_S)) > 0:
            self._editor.navigator.advance(short_s, _way([key]), self.shift)

    def button_down(self, button: str) -> None:
        editor, pixel = self._editor, self.pointer
        if pixel is None or self._drag or editor.question:
            return
        terrain, shot, mode = editor.scene.terrain, editor.view, editor.navigator.mode
        self._dragged_to = pixel
        if button == "left" and editor.sculptor.brush == "prop" and not self.ctrl:
            self._drag = button, "prop", None
            with editor.reporting():
                editor.put_down()
                editor.placer.grab(*shot.ray(pixel), self.ground(), places=self.shift)
        elif button == "left" and editor.sculptor.brush and not self.ctrl:
            editor.put_down()
            self._drag, self._inverts = (button, "brush", None), self.shift
            self._brush(_TAP_S)
            self._seconds = 0.0
        elif mode != "orbit" and button != "middle":
            self._drag = button, "look", None
        elif button == "left" and not self.shift:
            hits = (picking.ground_under(terrain, shot, at) for at in (pixel, shot.centre_px))
            self._drag = button, "orbit", next((h for h in hits if h is not None), picking.centre_of(terrain))
        else:
            self._drag = button, "pan", picking.anchor_under(terrain, shot, pixel)

    def button_up(self, button: str) -> None:
        if self._drag and self._drag[0] == button:
            self._follow_drag(self._seconds)
            self._drag = None
            with self._editor.reporting():
                self._editor.sculptor.lift()

    def wheel(self, notches: float) -> None:
        editor = self._editor
        if self.pointer is None or editor.question:
            return
        if self.ctrl and editor.sculptor.brush:
            with editor.reporting():
                _resize(editor, 1.12**notches)
        elif editor.navigator.mode == "walk":
            editor.navigator.advance(min(abs(notches), 4) / 2, (0, 1 if notches > 0 else -1, 0), self.shift)
        else:
            editor.navigator.zoom(
                notches, picking.anchor_under(editor.scene.terrain, editor.view, self.pointer)
            )

    def advance(self, now: float) -> None:
        """Carries out the keys that have been down since the last frame."""
        self._clock, self._seconds = now, min(now - self._clock, _LONGEST_FRAME_S)
        self._editor.navigator.advance(self._seconds, _way(self._held), self.shift)
        self._held = {key: seconds + self._seconds for key, seconds in self._held.items()}

    def follow(self, animates: bool = False) -> None:
        """Carries out the drag. Wind and waves run while the camera moves, which is drawn anyway."""
        editor = self._editor
        self._follow_drag(self._seconds)
        is_moved = editor.navigator.camera is not self._camera and not editor.navigator.is_held
        if animates or editor.animates or is_moved:
            editor.time_s += self._seconds
        self._camera = editor.navigator.camera

    def reading(self, now: float) -> picking.Reading | None:
        """Of the ground under the pointer. A ray is cast only when that may have changed."""
        editor = self._editor
        asked, (last_asked, at, reading) = (self.pointer, editor.look), self._reading
        may_lag = (self.is_active or self._drag) and not editor.sculptor.brush
        if asked != last_asked and not (may_lag and now - at < _READING_EVERY_S):
            hit = self.ground()
            reading = None if hit is None else picking.read_ground(editor.scene.terrain, hit)
            self._reading = asked, now, reading
        return reading

    def ground(self, pixel: Pixel | None = None) -> Point | None:
        """By default, under the pointer. The tool for holes finds the ground that was cut away too."""
        editor, field = self._editor, field_of(self._editor.scene.terrain)
        if self.pointer is None:
            return None
        opacity, field.opacity = field.opacity, None if editor.sculptor.brush == "hole" else field.opacity
        try:
            return picking.ground_under(editor.scene.terrain, editor.view, pixel or self.pointer)
        finally:
            field.opacity = opacity

    def _brush(self, seconds: float, start: Pixel | None = None) -> None:
        """A long sweep is followed across the picture, so that it leaves no gaps but behind ridges."""
        editor, sculptor = self._editor, self._editor.sculptor
        assert self.pointer
        if sculptor.brush in (None, "prop") or (end := self.ground()) is None:
            return
        count = min(sculptor.legs_to(end[0], end[1]), _MOST_LEGS) if start else 1
        pixels = np.linspace(start or self.pointer, self.pointer, count + 1)[1:-1]
        with editor.reporting():
            for hit in *(self.ground(tuple(pixel)) for pixel in pixels), end:
                if hit is not None:
                    sculptor.dab(hit[0], hit[1], seconds / count, self._inverts)

    def _follow_drag(self, seconds: float) -> None:
        if self._drag is None or self.pointer is None:
            return
        editor, (_, kind, anchor) = self._editor, self._drag
        right, down = self.pointer[0] - self._dragged_to[0], self.pointer[1] - self._dragged_to[1]
        start, self._dragged_to = self._dragged_to, self.pointer
        if kind == "brush":
            self._brush(seconds, start)
        elif kind == "prop":
            if (right or down) and (hit := self.ground()) is not None:
                editor.placer.drag(hit)
        elif (right or down) and kind == "pan" and anchor is not None:
            editor.navigator.pan(anchor, *editor.view.ray(self.pointer)[::-1])
        elif right or down:
            angle = _ORBIT_A_HEIGHT if kind == "orbit" else 2 * math.radians(editor.navigator.camera.fov)
            editor.navigator.turn(right * angle / editor.size[1], -down * angle / editor.size[1], anchor)


def _way(keys: Collection[str]) -> tuple[int, int, int]:
    right, forward, up = (sum({_WAYS[key][1] for key in keys if _WAYS[key][0] == axis}) for axis in range(3))
    return right, forward, up
