"""A rendercanvas in the place of the glfw window: one of Qt, wx, a notebook or no screen at all."""

import sys
from typing import Any

import wgpu

from wgterrain.errors import InputError
from wgterrain.gpu.adapters import device_of, find_adapter
from wgterrain.viewer.events import Event

_BUTTONS = {1: "left", 2: "right", 3: "middle"}
_KEYS = {"control": "ctrl", "meta": "ctrl", "{": "[", "}": "]", "<": ",", ">": ".", "_": "-", "+": "="}
_WHEEL_A_NOTCH = 100


class CanvasWindow:
    """The canvas says when to draw, and presents what was drawn."""

    is_hidden = False

    def __init__(self, canvas: Any, backend: str | None, adapter: str | None) -> None:
        if not hasattr(canvas, "get_wgpu_context"):
            raise InputError(f"canvas: a {type(canvas).__name__} is none; give a rendercanvas.RenderCanvas")
        self.canvas, self.adapter = canvas, find_adapter(backend, adapter)
        self._context = canvas.get_wgpu_context()
        # The picture is sRGB already.
        self.format = self._context.get_preferred_format(self.adapter).removesuffix("-srgb")
        self._context.configure(device=device_of(self.adapter), format=self.format)
        self._events: list[Event] = []
        self._held: set[str] = set()
        kinds = "pointer_down pointer_up pointer_move pointer_leave wheel key_down key_up char"
        canvas.add_event_handler(self._hear, *kinds.split())

    def _hear(self, event: dict[str, Any]) -> None:
        kind, add = event["event_type"], self._events.append
        if "x" in event:
            add(Event("move", (event["x"] * self.density, event["y"] * self.density)))
        if event.get("modifiers") is not None:  # they may have changed while another widget had the keys
            held = {_KEYS.get(name.lower(), name.lower()) for name in event["modifiers"]} & {"shift", "ctrl"}
            self._events += [Event("key", name, name in held) for name in held ^ self._held]
            self._held = held
        if kind in ("pointer_down", "pointer_up") and event["button"] in _BUTTONS:
            add(Event("button", _BUTTONS[event["button"]], kind == "pointer_down"))
        elif kind == "pointer_leave":
            add(Event("move"))
        elif kind == "wheel":
            add(Event("wheel", -event["dy"] / _WHEEL_A_NOTCH))
        elif kind == "char":
            self._events += [Event("char", ord(letter)) for letter in event["data"] if letter.isprintable()]
        elif kind in ("key_down", "key_up"):
            name = event["key"].lower().removeprefix("arrow")
            name = chr(ord(name) + 96) if "\x01" <= name <= "\x1a" else _KEYS.get(name, name)  # Qt's Ctrl+Z
            if name not in ("shift", "ctrl"):
                add(Event("key", name, kind == "key_down"))
        self.canvas.request_draw()

    @property
    def has_input(self) -> bool:
        return bool(self._events)

    def events(self, wait_s: float) -> list[Event]:
        events, self._events = self._events, []
        return events

    @property
    def size(self) -> tuple[int, int]:
        width, height = self.canvas.get_physical_size()
        return max(width, 1), max(height, 1)

    @property
    def density(self) -> float:
        return float(self.canvas.get_pixel_ratio())

    @property
    def loop(self) -> Any:
        """Each of rendercanvas's backends has one."""
        modules = (sys.modules[kind.__module__] for kind in type(self.canvas).__mro__)
        return next(
            it.loop for it in modules if it.__name__.startswith("rendercanvas.") and hasattr(it, "loop")
        )

    def target(self, size: tuple[int, int]) -> wgpu.GPUTexture | None:
        texture: wgpu.GPUTexture = self._context.get_current_texture()
        return texture

    def close(self) -> None:
        self.canvas.close()

    def _nothing(self, *_: object) -> None:
        """The canvas, or the program that owns it, sees to these."""

    present = show = restore = set_title = _nothing
