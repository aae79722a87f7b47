"""ImGui's controls, each with the change that it makes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from imgui_bundle import ImVec2, ImVec4, imgui

from wgterrain.viewer.editor import Editor
from wgterrain.viewer.overlay import ACCENT, printable

FIELD_WIDTH = 150
_CLAMPED = imgui.SliderFlags_.clamp_on_input.value
_LOGARITHMIC = imgui.SliderFlags_.logarithmic.value


class Widgets:
    """`places` has the middle of each control, by its label, as it was last laid out."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.places: dict[str, tuple[float, float]] = {}
        self._sliding: tuple[int, Any] | None = None

    def note(self, label: str) -> None:
        low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        self.places[label] = low.x + min(high.x - low.x, FIELD_WIDTH) / 2, (low.y + high.y) / 2

    def slider(
        self,
        label: str,
        value: Any,
        span: tuple[float, float],
        format: str,
        change: Callable[[Any], object],
        live: bool = True,
    ) -> None:
        """Of one number or a pair. A wide span is logarithmic. Unless `live`, it acts on release."""
        key = imgui.get_id(label)
        if self._sliding and self._sliding[0] == key:
            value = self._sliding[1]
        flags = _CLAMPED | (_LOGARITHMIC if 0 < 20 * span[0] < span[1] else 0)
        if isinstance(value, int | float):
            changed, value = imgui.slider_float(label, value, *span, format, flags)
            value = float(f"{value:.6g}")
        else:
            changed, value = imgui.slider_float2(label, list(value), *span, format, flags)
        self.note(label)
        if not live:
            if imgui.is_item_active():
                self._sliding = key, value
            elif self._sliding and self._sliding[0] == key:
                self._sliding = None
            changed = imgui.is_item_deactivated_after_edit()
        if changed:
            with self._editor.reporting():
                change(value)

    def check(self, label: str, value: bool, change: Callable[[bool], object]) -> None:
        changed, value = imgui.checkbox(label, value)
        self.note(label)
        if changed:
            with self._editor.reporting():
                change(value)

    def button(self, label: str, action: Callable[[], object], enabled: bool = True) -> None:
        imgui.begin_disabled(not enabled)
        if imgui.button(label):
            with self._editor.reporting():
                action()
        self.note(label)
        imgui.end_disabled()

    def file_button(self, label: str, action: Callable[[Path], object]) -> None:
        self.button(label, lambda: self._editor.ask_for_file(label, "Open", action))

    def menu(self, label: str, options: Sequence[Any], chosen: Any, change: Callable[[Any], object]) -> None:
        """With nothing chosen, it is a list of things to do."""
        flags = imgui.ComboFlags_.height_large.value
        is_open = imgui.begin_combo(label, _shown("" if chosen is None else chosen), flags)
        if not is_open:
            self.note(label)
            return
        for index, option in enumerate(options):
            if imgui.selectable(f"{_shown(option)}##{index}", option == chosen)[0]:
                with self._editor.reporting():
                    change(option)
            self.note(str(option))
        imgui.end_combo()

    def choice(self, options: Sequence[str], chosen: str | None, change: Callable[[str], object]) -> None:
        """A row of buttons."""
        width = (imgui.get_content_region_avail().x - 3 * (len(options) - 1)) / len(options)
        for index, option in enumerate(options):
            if index:
                imgui.same_line(0, 3)
            lit = (imgui.Col_.button, imgui.Col_.button_hovered) if option == chosen else ()
            for part in lit:
                imgui.push_style_color(part.value, ImVec4(*ACCENT, 0.6))
            if imgui.button(option.capitalize(), ImVec2(width, 0)):
                with self._editor.reporting():
                    change(option)
            self.note(option.capitalize())
            imgui.pop_style_color(len(lit))

    def color(self, label: str, value: str, change: Callable[[str], object]) -> None:
        """As "#rrggbb"."""
        changed, channels = imgui.color_edit3(label, [part / 255 for part in bytes.fromhex(value[1:])])
        self.note(label)
        if changed:
            with self._editor.reporting():
                change("#" + bytes(round(255 * part) for part in channels).hex())

    def _setter(self, part: str, field: str) -> Callable[[Any], None]:
        scene = self._editor.scene
        return lambda value: setattr(scene, part, replace(getattr(scene, part), **{field: value}))

    def _item_setter(self, part: str, index: int, field: str) -> Callable[[Any], None]:
        scene, items = self._editor.scene, getattr(self._editor.scene, part)
        return lambda value: setattr(
            scene, part, [*items[:index], replace(items[index], **{field: value}), *items[index + 1 :]]
        )


def _shown(option: object) -> str:
    return printable(str(option)).replace("##", "# #")
