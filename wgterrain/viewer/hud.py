"""What is written and drawn over the picture, but for the panel."""

import itertools
import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from imgui_bundle import ImVec2, ImVec4, imgui

from wgterrain.render.view import View
from wgterrain.scene.cutouts import Prop
from wgterrain.viewer.controls import KEYS
from wgterrain.viewer.editor import Editor
from wgterrain.viewer.navigation import Point
from wgterrain.viewer.overlay import ACCENT, Overlay, printable
from wgterrain.viewer.picking import Reading, centre_of
from wgterrain.viewer.session import Question

MARGIN = 10
_FILES_PX = 440
_ERROR = ImVec4(1.0, 0.55, 0.5, 1.0)


def draw_hud(overlay: Overlay, editor: Editor, reading: Reading | None) -> None:
    width, height = imgui.get_io().display_size
    if editor.frozen:
        _frustum(overlay, editor, editor.frozen)
    if editor.sculptor.brush == "prop":
        if prop := editor.placer.chosen:
            _box(overlay, editor, prop)
    elif reading and editor.sculptor.brush and not editor.question:
        _footprint(overlay, editor, reading.position)
    if reading and editor.shows_panel:
        with overlay.box("reading", (width - MARGIN, height - MARGIN), (1, 1), solid=False):
            imgui.text_unformatted(describe(reading))
    if editor.fault or editor.notice:
        imgui.set_next_window_size_constraints(ImVec2(0, 0), ImVec2(width, height / 2))
        with overlay.box("notices", (width - MARGIN, MARGIN), (1, 0), solid=False):
            if editor.fault:
                _paragraph(f"{editor.fault}\nThe last good scene is shown.", 0.6 * width, is_error=True)
            if editor.notice:
                _paragraph(editor.notice.text, 0.6 * width, editor.notice.is_error)
    if editor.shows_keys:
        imgui.set_next_window_size_constraints(ImVec2(0, 0), ImVec2(width, height))
        imgui.set_next_window_bg_alpha(1)
        with overlay.box("keys", (width / 2, height / 2), (0.5, 0.5)):
            _keys(side_by_side=width > 900)
    if question := editor.question:
        imgui.set_next_window_focus()
        imgui.set_next_window_bg_alpha(1)
        with overlay.box("question", (width / 2, height / 2), (0.5, 0.5)):
            _paragraph(question.text, min(440, width - 4 * MARGIN))
            is_entered = question.typed is not None and _file_field(question)
            imgui.spacing()
            for count, (key, label, _) in enumerate((*question.answers, ("escape", "Cancel", None))):
                if count % 3:
                    imgui.same_line()
                if imgui.button(f"{label} ({key.capitalize()})") or (is_entered and key == "enter"):
                    editor.answer(key)


def _file_field(question: Question) -> bool:
    """A path to type, over the files that it may mean. Returns whether Enter was pressed."""
    if question.is_new:
        imgui.set_keyboard_focus_here()
        question.is_new = False
    imgui.set_next_item_width(_FILES_PX)
    flags = imgui.InputTextFlags_.enter_returns_true.value | imgui.InputTextFlags_.auto_select_all.value
    is_entered, question.typed = imgui.input_text("##path", printable(question.typed or ""), flags)
    imgui.begin_child("files", ImVec2(_FILES_PX, min(170, imgui.get_io().display_size.y / 3)))
    for shown, path in _entries(question.typed):
        if imgui.selectable(printable(shown).replace("##", "# #"), False)[0]:
            question.typed = path
    imgui.end_child()
    return is_entered


@lru_cache(1)
def _entries(typed: str) -> list[tuple[str, str]]:
    """Of the folder that a typed path is in: each one's name, and its path."""
    folder, names = Path(typed + "_").parent, [f"..{os.sep}"]
    with suppress(OSError, ValueError):
        found = (it.name + os.sep * it.is_dir() for it in os.scandir(folder) if not it.name.startswith("."))
        names += sorted(
            itertools.islice(found, 2000), key=lambda name: (not name.endswith(os.sep), name.lower())
        )
    return [(name, os.path.normpath(folder / name) + os.sep * name.endswith(os.sep)) for name in names]


def describe(reading: Reading) -> str:
    x, y, z = reading.position
    parts = [f"x {x:z,.1f}   y {y:z,.1f}   z {z:z,.1f}", f"height {reading.height_m:z,.1f} m"]
    parts.append(f"slope {reading.slope_deg:.0f}°")
    if reading.lonlat:
        parts.append("lon {:.6f}°   lat {:.6f}°".format(*reading.lonlat))
    return "      ".join(parts)


def _paragraph(text: str, width: float, is_error: bool = False) -> None:
    imgui.push_text_wrap_pos(max(width, 100))
    imgui.push_style_color(imgui.Col_.text.value, _ERROR if is_error else ImVec4(1, 1, 1, 1))
    imgui.text_unformatted(printable(text[:2000]))
    imgui.pop_style_color()
    imgui.pop_text_wrap_pos()


def _keys(side_by_side: bool) -> None:
    groups = list(KEYS.items())
    for column in groups[:2], groups[2:]:
        imgui.begin_group()
        for title, bindings in column:
            imgui.text_disabled(title)
            for binding in bindings:
                imgui.text_colored(ImVec4(*ACCENT, 1), binding.keys)
                imgui.same_line(135)
                imgui.text_unformatted(binding.meaning)
            imgui.spacing()
        imgui.end_group()
        if side_by_side:
            imgui.same_line(0, 24)


def _lines(overlay: Overlay, view: View, starts: Point, ends: Point) -> None:
    """Between points of the world. What is behind the eye is cut off."""
    drawing, color = imgui.get_background_draw_list(), imgui.get_color_u32(ImVec4(*ACCENT, 1))
    for pair in np.stack([starts, ends], 1):
        _, depths = view.project(pair)
        (near, far), (near_m, far_m) = pair[depths.argsort()], np.sort(depths)
        if np.isfinite(pair).all() and far_m > 1e-3:
            if near_m < 1e-2 * far_m:
                near = near + (far - near) * (1e-2 * far_m - near_m) / (far_m - near_m)
            a, b = view.project(np.array([near, far]))[0] / overlay.density
            drawing.add_line(ImVec2(*a), ImVec2(*b), color, 1.5)


def _on_ground(overlay: Overlay, editor: Editor, outline: Point, z: float) -> None:
    """A line through those x and y. Over a hole, it is at `z`."""
    line = np.column_stack([outline, np.nan_to_num(editor.scene.terrain.height_at(*outline.T), nan=z)])
    _lines(overlay, editor.view, line[:-1], line[1:])


def _footprint(overlay: Overlay, editor: Editor, centre: Point) -> None:
    """The outer ring is the brush's reach, and the inner one is where it has half its strength."""
    sculptor, angles = editor.sculptor, np.linspace(0, 2 * np.pi, 41)
    ring = np.column_stack([np.sin(angles), np.cos(angles)])
    if sculptor.brush == "stamp":
        angles += np.radians(sculptor.stamp_heading)
        ring = np.column_stack([np.sin(angles), np.cos(angles)]) / np.abs(ring).max(1, keepdims=True)
    _on_ground(overlay, editor, centre[:2] + sculptor.radius_m * ring, centre[2])
    if sculptor.brush not in ("stamp", "hole", "tile") and sculptor.falloff > 0.1:
        half_m = sculptor.radius_m * (1 - 0.46 * sculptor.falloff)
        _on_ground(overlay, editor, centre[:2] + half_m * ring[::2], centre[2])
    if sculptor.brush == "ramp" and sculptor.start:
        _on_ground(overlay, editor, np.linspace(sculptor.start, centre[:2], 24), centre[2])


def _box(overlay: Overlay, editor: Editor, prop: Prop) -> None:
    corners = editor.placer.corners(prop)
    starts, ends = np.array([(i, i | bit) for i in range(8) for bit in (1, 2, 4) if not i & bit]).T
    _lines(overlay, editor.view, corners[starts], corners[ends])


def _frustum(overlay: Overlay, editor: Editor, frozen: View) -> None:
    (width, height), eye = frozen.size, np.array(frozen.eye)
    reach_m = 0.15 * np.linalg.norm(centre_of(editor.scene.terrain)[:2])
    pixels = (0, 0), (width, 0), (width, height), (0, height), (0, 0)
    corners = [eye + reach_m * frozen.ray(pixel)[1] for pixel in pixels]
    edges = np.array([*itertools.pairwise(corners), *((eye, corner) for corner in corners[:4])])
    _lines(overlay, editor.view, edges[:, 0], edges[:, 1])
