"""The glfw window: its input, as a list of events, and the surface that it shows.

It uses glfw directly, which can sleep until there is input, refuse a close and let an exception out.
"""

import ctypes
import warnings
from typing import Any

import glfw
import wgpu
from rendercanvas.glfw import get_glfw_present_info

from wgterrain.errors import DeviceError
from wgterrain.gpu import compat
from wgterrain.gpu.adapters import all_adapters, backend_of, describe, device_of, find_adapter
from wgterrain.viewer import wayland
from wgterrain.viewer.events import Event

_INSTEAD = "`wgterrain render`, or Renderer in Python, draws pictures with no window"
_BUTTONS = {
    glfw.MOUSE_BUTTON_LEFT: "left",
    glfw.MOUSE_BUTTON_RIGHT: "right",
    glfw.MOUSE_BUTTON_MIDDLE: "middle",
}
_KEYS = {code: name[4:].lower() for name, code in vars(glfw).items() if name.startswith("KEY_")}
_KEYS |= {glfw.KEY_LEFT_BRACKET: "[", glfw.KEY_RIGHT_BRACKET: "]", glfw.KEY_KP_ENTER: "enter"}
_KEYS |= {glfw.KEY_COMMA: ",", glfw.KEY_PERIOD: ".", glfw.KEY_MINUS: "-", glfw.KEY_EQUAL: "="}
_MODIFIERS = {"shift": "shift", "control": "ctrl", "super": "ctrl"}  # the last is macOS's Command
_SURFACE_EXTENSIONS = {"x11": b"VK_KHR_xlib_surface", "wayland": b"VK_KHR_wayland_surface"}


def _vulkan_extensions() -> bytes:
    """Their names, among other bytes. Only on Linux, and once a Vulkan adapter has been found."""
    count, found = ctypes.c_uint32(256), ctypes.create_string_buffer(256 * 260)
    ctypes.CDLL("libvulkan.so.1").vkEnumerateInstanceExtensionProperties(None, ctypes.byref(count), found)
    return found.raw


class Window:
    """`size` is in a usual screen's pixels, and the window is larger on a dense one."""

    def __init__(self, size: tuple[int, int], backend: str | None, adapter: str | None) -> None:
        self._handle: Any = None
        self._surface: Any = None
        self._events: list[Event] = []
        self._pressed: dict[int, str] = {}
        self._title = ""
        self._is_covered = False  # nothing tells when that ends, so it is forgotten after each wait
        self._pixels_per_unit = 1.0  # of the pointer's position
        try:
            self._open(size, backend, adapter)
        except BaseException:
            self.close()
            raise

    def _open(self, size: tuple[int, int], backend: str | None, adapter: str | None) -> None:
        if wayland.would_crash_glfw():
            raise DeviceError(
                "the Wayland compositor has no keyboard or pointer, which glfw 3.4.0 needs; give it one, or "
                f"set PYGLFW_LIBRARY to another version's library; {_INSTEAD}"
            )
        with warnings.catch_warnings(record=True) as heard:
            warnings.simplefilter("always", glfw.GLFWError)
            if glfw.init():
                self.adapter = find_adapter(backend, adapter)
                self.largest_side = self.adapter.limits["max-texture-dimension-2d"]
                glfw.window_hint(glfw.CLIENT_API, glfw.NO_API)
                glfw.window_hint(glfw.SCALE_TO_MONITOR, True)
                glfw.window_hint(glfw.VISIBLE, False)
                self._handle = glfw.create_window(*size, "wgterrain", None, None)
        if not self._handle:
            cause = str(heard[-1].message).partition("b'")[2].rstrip("'") if heard else ""
            raise DeviceError(f"there is no display for a window{f' ({cause})' * bool(cause)}; {_INSTEAD}")

        # Making or configuring a surface that a driver cannot present to aborts the process, so ask first.
        others = all_adapters() if backend is None and adapter is None else ()
        formats = None
        for candidate in self.adapter, *others:
            if formats := self._formats(candidate):
                self.adapter = candidate
                break
        if not formats:
            raise DeviceError(
                f"{describe(self.adapter)} cannot present to a window, which takes a Vulkan, Metal or DX12 "
                f"driver for this display; {_INSTEAD}"
            )
        self.format = next((name for name in formats if name in ("bgra8unorm", "rgba8unorm")), formats[0])
        self._surface.configure(device=device_of(self.adapter), format=self.format)
        self._listen()

    def _formats(self, adapter: wgpu.GPUAdapter) -> list[str] | None:
        if backend_of(adapter) == "opengl":  # it claims that it can, but was opened with no display
            return None
        window = get_glfw_present_info(self._handle)
        extension = _SURFACE_EXTENSIONS.get(window["platform"])
        if extension and extension not in _vulkan_extensions():
            return None
        self._surface = self._surface or wgpu.gpu.get_canvas_context(window)
        return compat.surface_formats(self._surface, adapter)

    def _listen(self) -> None:
        handle, add = self._handle, self._events.append
        glfw.set_key_callback(handle, lambda _, key, scancode, action, mods: self._on_key(key, action, mods))
        glfw.set_char_callback(handle, lambda _, code: add(Event("char", code)))
        glfw.set_cursor_pos_callback(handle, lambda _, x, y: add(Event("move", self._pixel(x, y))))
        glfw.set_cursor_enter_callback(handle, lambda _, inside: None if inside else add(Event("move")))
        glfw.set_drop_callback(handle, self._on_drop)
        glfw.set_scroll_callback(handle, lambda _, across, up: add(Event("wheel", up)))
        glfw.set_mouse_button_callback(
            handle, lambda _, button, action, mods: self._on_button(button, action)
        )
        for listen in (
            glfw.set_window_refresh_callback,
            glfw.set_window_iconify_callback,
            glfw.set_window_content_scale_callback,
            glfw.set_framebuffer_size_callback,
        ):
            listen(handle, lambda *_: add(Event("expose")))

    def _on_key(self, key: int, action: int, mods: int) -> None:
        """Keys go by their place, so W A S D suit any layout. With Ctrl, they go by their letter."""
        if action == glfw.PRESS:
            name = _KEYS.get(key, "")
            name = _MODIFIERS.get(name.partition("_")[2], name)
            if len(name) == 1 and mods & (glfw.MOD_CONTROL | glfw.MOD_SUPER):
                letter = glfw.get_key_name(key, 0) or name
                name = letter if letter.isascii() else name
            self._pressed[key] = name
            self._events.append(Event("key", name, True))
        elif action == glfw.RELEASE and key in self._pressed:
            name = self._pressed.pop(key)
            if name not in self._pressed.values():
                self._events.append(Event("key", name))

    def _on_drop(self, *arguments: Any) -> None:
        self._events += [Event("drop", name) for name in arguments[-1]]

    def _on_button(self, button: int, action: int) -> None:
        if button in _BUTTONS:
            self._events.append(Event("button", _BUTTONS[button], action == glfw.PRESS))

    def _pixel(self, x: float, y: float) -> tuple[float, float]:
        ratio = self._pixels_per_unit
        return (x + 0.5) * ratio, (y + 0.5) * ratio

    def show(self) -> None:
        glfw.show_window(self._handle)

    def events(self, wait_s: float) -> list[Event]:
        """Returns at the first event, or after that long."""
        self._pixels_per_unit = self.size[0] / max(glfw.get_window_size(self._handle)[0], 1)
        if wait_s > 0:
            glfw.wait_events_timeout(wait_s)
        else:
            glfw.poll_events()
        self._is_covered = False
        if glfw.window_should_close(self._handle):
            glfw.set_window_should_close(self._handle, False)
            self._events.append(Event("close"))
        events = self._events.copy()
        self._events.clear()
        return events

    @property
    def size(self) -> tuple[int, int]:
        """In the screen's own pixels."""
        width, height = glfw.get_framebuffer_size(self._handle)
        return min(width, self.largest_side), min(height, self.largest_side)

    @property
    def density(self) -> float:
        return float(glfw.get_window_content_scale(self._handle)[0]) or 1.0

    @property
    def is_hidden(self) -> bool:
        is_minimised = bool(glfw.get_window_attrib(self._handle, glfw.ICONIFIED))
        return is_minimised or self._is_covered or not all(self.size)

    def restore(self) -> None:
        glfw.restore_window(self._handle)

    def set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            glfw.set_window_title(self._handle, title.encode(errors="replace").decode())

    def target(self, size: tuple[int, int]) -> wgpu.GPUTexture | None:
        """The texture for `present` to show, or None if the window can take none just now."""
        if size != self._surface.physical_size:
            self._surface.set_physical_size(*size)
        try:
            texture: wgpu.GPUTexture = self._surface.get_current_texture()
        except wgpu.DrawCancelled as refusal:
            self._is_covered = "Occluded" in str(refusal)  # only on macOS
            return None
        return texture

    def present(self) -> None:
        self._surface.present()

    def close(self) -> None:
        """The surface goes before its window. glfw stays open: Mesa knows a display's connection by its
        address, and ends the process if a later window's new connection gets the same one.
        """
        if self._surface:
            compat.release(self._surface)
        if self._handle:
            glfw.destroy_window(self._handle)
            glfw.poll_events()  # without which it lingers on some systems
        self._surface = self._handle = None
