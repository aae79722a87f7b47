"""Dear ImGui over the picture: its input, its look and its drawing."""

import ctypes
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import resources

import wgpu
from imgui_bundle import ImVec2, ImVec4, imgui
from wgpu.utils.imgui import ImguiWgpuBackend

from wgterrain.viewer.events import Event
from wgterrain.viewer.picking import Pixel

ACCENT = (0.93, 0.66, 0.25)
_FONT_PX = 15.0
_BUTTONS = ("left", "right", "middle")
_KEYS = {name: getattr(imgui.Key, name) for name in ("enter", "escape", "backspace", "delete", "home", "end")}
_KEYS |= {letter: getattr(imgui.Key, letter) for letter in "acvxz"}
_KEYS |= {"left": imgui.Key.left_arrow, "right": imgui.Key.right_arrow}
_KEYS |= {"ctrl": imgui.Key.mod_ctrl, "shift": imgui.Key.mod_shift}
_FIXED = (
    imgui.WindowFlags_.no_title_bar.value
    | imgui.WindowFlags_.no_move.value
    | imgui.WindowFlags_.always_auto_resize.value
    | imgui.WindowFlags_.no_nav.value
)


def printable(text: str) -> str:
    """A file's name may hold bytes that are no text."""
    return text.encode(errors="replace").decode()


def _set_style() -> None:
    style, colors = imgui.get_style(), imgui.Col_
    style.window_rounding, style.frame_rounding, style.grab_rounding, style.popup_rounding = 6, 3, 3, 4
    style.window_border_size, style.scrollbar_size = 0, 10
    style.window_padding, style.frame_padding, style.item_spacing = ImVec2(10, 8), ImVec2(6, 2), ImVec2(6, 4)
    shades = {
        (0.09, 0.10, 0.12, 0.92): [colors.window_bg],
        (0.12, 0.13, 0.16, 1.0): [colors.popup_bg],
        (0.19, 0.21, 0.25, 1.0): [colors.frame_bg, colors.button, colors.header],
        (0.28, 0.31, 0.37, 1.0): [colors.frame_bg_hovered, colors.button_hovered, colors.header_hovered],
        (0.35, 0.38, 0.45, 1.0): [colors.frame_bg_active, colors.button_active, colors.header_active],
        (0.62, 0.65, 0.70, 1.0): [colors.text_disabled],
        (*ACCENT, 1.0): [colors.check_mark, colors.slider_grab_active],
        (*ACCENT, 0.55): [colors.slider_grab, colors.plot_histogram],
    }
    for shade, names in shades.items():
        for name in names:
            style.set_color_(name.value, ImVec4(*shade))


class Overlay:
    """Its units are a usual screen's pixels, each `density` of the window's."""

    def __init__(self, device: wgpu.GPUDevice, format: str) -> None:
        self._context = imgui.create_context()
        imgui.set_current_context(self._context)
        self._backend = ImguiWgpuBackend(device, format)
        self._io = imgui.get_io()
        self._io.config_input_text_cursor_blink = False  # or an idle window would draw
        font = resources.files("imgui_bundle") / "assets/fonts/Roboto/Roboto-Regular.ttf"
        self._io.fonts.add_font_from_file_ttf(str(font), _FONT_PX)
        _set_style()
        self.density = 1.0
        self._boxes: list[tuple[ImVec2, ImVec2]] = []
        self._has_popup = False
        self._clock = time.monotonic()

    def select(self) -> None:
        """Each viewer has a context of its own."""
        imgui.set_current_context(self._context)

    def close(self) -> None:
        self.select()
        imgui.destroy_context(self._context)

    @property
    def is_typing(self) -> bool:
        return self._io.want_text_input

    @property
    def is_sliding(self) -> bool:
        return bool(self._context.active_id) and not self.is_typing

    @property
    def has_input(self) -> bool:
        """ImGui takes a quick click over several frames."""
        return len(self._context.input_events_queue) > 0

    def covers(self, pixel: Pixel) -> bool:
        """Unlike ImGui's own answer, this needs no frame between a move and a click."""
        x, y = pixel[0] / self.density, pixel[1] / self.density
        return self._has_popup or any(
            0 <= x - at.x < size.x and 0 <= y - at.y < size.y for at, size in self._boxes
        )

    def feed(self, event: Event) -> None:
        io = self._io
        match event:
            case Event("move", None):
                io.add_mouse_pos_event(-imgui.FLT_MAX, -imgui.FLT_MAX)
            case Event("move", (x, y)):
                io.add_mouse_pos_event(x / self.density, y / self.density)
            case Event("button", name, down):
                io.add_mouse_button_event(_BUTTONS.index(name), down)
            case Event("wheel", notches):
                io.add_mouse_wheel_event(0, notches)
            case Event("char", code):
                io.add_input_character(code)
            case Event("key", "ctrl", down) if io.config_mac_osx_behaviors:
                io.add_key_event(imgui.Key.mod_super, down)  # ImGui wants Command, and makes that its Ctrl
            case Event("key", name, down) if name in _KEYS:
                io.add_key_event(_KEYS[name], down)

    @contextmanager
    def box(
        self, name: str, at: tuple[float, float], pivot: tuple[float, float] = (0, 0), solid: bool = True
    ) -> Iterator[None]:
        """A window that fits its contents. The pointer passes through one that is not `solid`."""
        imgui.set_next_window_pos(ImVec2(*at), 0, ImVec2(*pivot))
        imgui.begin(name, None, _FIXED | (0 if solid else imgui.WindowFlags_.no_inputs.value))
        yield
        if solid:
            self._boxes.append((imgui.get_window_pos(), imgui.get_window_size()))
        imgui.end()

    def build(self, size: tuple[int, int], widgets: Callable[[], None]) -> int:
        """Lays a frame out, and returns a number that changes when its look does."""
        io, before, self._clock = self._io, self._clock, time.monotonic()
        # The backend rounds the product down, so aim a little over.
        io.display_size = ImVec2(*((side + 0.01) / self.density for side in size))
        io.display_framebuffer_scale = ImVec2(self.density, self.density)
        io.delta_time = min(max(self._clock - before, 1e-4), 0.5)
        self._boxes = []
        imgui.new_frame()
        widgets()
        self._has_popup = imgui.is_popup_open("", imgui.PopupFlags_.any_popup.value)
        imgui.render()
        look = 0
        for commands in imgui.get_draw_data().cmd_lists:
            vertices = commands.vtx_buffer
            look = zlib.crc32(
                ctypes.string_at(vertices.data_address(), vertices.size() * imgui.VERTEX_SIZE), look
            )
        return look

    def draw(self, work: wgpu.GPURenderPassEncoder) -> None:
        self._backend.render(imgui.get_draw_data(), work)
