"""The panel of settings and figures."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from imgui_bundle import ImVec2, imgui

from wgterrain.gpu.adapters import describe
from wgterrain.gpu.capabilities import TIERS
from wgterrain.render.settings import VIEWS
from wgterrain.scene.imagery import imagery_of, with_imagery
from wgterrain.scene.material import Material, recovered
from wgterrain.scene.overlays import Contours, overlay_name
from wgterrain.scene.overlays import Overlay as Drawn
from wgterrain.scene.scene import Water, sun_of
from wgterrain.scene.terrain import field_of
from wgterrain.viewer.editor import Editor
from wgterrain.viewer.hud import MARGIN
from wgterrain.viewer.layer_panel import LayerPanel
from wgterrain.viewer.layering import plant_names
from wgterrain.viewer.navigation import MODES
from wgterrain.viewer.overlay import Overlay, printable
from wgterrain.viewer.pacing import Pacer
from wgterrain.viewer.painter import Painter
from wgterrain.viewer.widgets import FIELD_WIDTH

WIDTH = 264


class Panel(LayerPanel):
    def __init__(self, overlay: Overlay, editor: Editor, painter: Painter, pacer: Pacer) -> None:
        super().__init__(editor)
        self._overlay, self._painter, self._pacer = overlay, painter, pacer
        self._tool: str | None = None
        self._water: Water | None = None  # while it is switched off
        self._undraped: dict[Path | None, Material] = {}  # by the imagery that took its place
        self._imagery = lru_cache(1)(imagery_of)

    def draw(self, frame_ms: float) -> None:
        self._painter.times_passes = False
        self.places = {}
        if not self._editor.shows_panel:
            return
        sections: dict[str, Callable[[], None]] = {
            "Tools": self._tools,
            "Layers": self._layers,
            "Water and vegetation": self._nature,
            "Sun": self._sun,
            "Sky": self._sky,
            "Overlays": self._overlays,
            "Detail": self._detail,
            "Open": self._open,
            "Save": self._save,
            "Frame time": self._timing,
        }
        room = max(imgui.get_io().display_size.y - 2 * MARGIN, 40)
        imgui.set_next_window_size_constraints(ImVec2(WIDTH, 0), ImVec2(WIDTH, room))
        with self._overlay.box("panel", (MARGIN, MARGIN)):
            imgui.push_item_width(FIELD_WIDTH)
            self._summary(frame_ms)
            for title, section in sections.items():
                if title == "Tools" and self._tool != (tool := self._editor.sculptor.brush):
                    self._tool = tool
                    imgui.set_next_item_open(True)
                is_open = imgui.collapsing_header(title)
                self.note(title)
                if is_open:
                    section()
            imgui.text_disabled("F1 lists the keys")
            imgui.pop_item_width()

    def _summary(self, frame_ms: float) -> None:
        editor, stats = self._editor, self._painter.stats
        self.choice(MODES, editor.navigator.mode, editor.set_mode)
        self.menu("View", VIEWS, editor.settings.view, lambda view: editor.configure(view=view))
        self.slider("Exaggeration", editor.scene.terrain.exaggeration, (0.1, 20), "%.2f", editor.exaggerate)
        if self._imagery(editor.scene.terrain):
            self.check("Imagery", editor.scene.material.kind == "drape", self._switch_imagery)
        if stats:
            loading = ", loading" * self._painter.is_loading
            imgui.text_disabled(f"{frame_ms:.0f} ms, {stats.triangles:,} triangles{loading}")

    def _switch_imagery(self, on: bool) -> None:
        scene, before = self._editor.scene, self._editor.scene.material
        image = self._imagery(scene.terrain)
        if on:
            scene.material, self._undraped[image] = with_imagery(before, scene.terrain), before
        else:
            scene.material = self._undraped.get(image) or recovered(before, "rules")

    def _sun(self) -> None:
        scene = self._editor.scene
        sun = sun_of(scene)

        def move(**angles: Any) -> None:
            scene.sun = replace(sun, **angles)

        self.slider("Azimuth", sun.azimuth % 360, (0, 360), "%.0f°", lambda to: move(azimuth=to))
        self.slider("Elevation", sun.elevation, (-20, 90), "%.0f°", lambda to: move(elevation=to))
        self.check("Shadows", sun.shadows, self._setter("sun", "shadows"))

    def _sky(self) -> None:
        scene, setter = self._editor.scene, partial(self._setter, "sky")
        sky, (low, high) = scene.sky, field_of(scene.terrain).store.range
        self.menu("Look", ("natural", "map"), sky.look, setter("look"))
        self.slider("Haze", sky.haze, (0, 5), "%.2f", setter("haze"))
        self.slider("Clouds", sky.clouds, (0, 1), "%.2f", setter("clouds"))
        self.slider("Exposure", sky.exposure, (-4, 4), "%.1f stops", setter("exposure"))
        self.check(
            "Fog", sky.fog is not None, lambda on: setter("fog")(low + (high - low) / 4 if on else None)
        )
        if sky.fog is not None:
            self.slider("Fog's top", sky.fog, (low - 1, high + 1), "%.0f m", setter("fog"))

    def _overlays(self) -> None:
        scene = self._editor.scene
        self.check(
            "Contours",
            bool(scene.contours),
            lambda on: setattr(scene, "contours", Contours() if on else None),
        )
        for index, overlay in enumerate(scene.overlays):
            setter = partial(self._item_setter, "overlays", index)
            imgui.push_id(index)
            imgui.text_unformatted(printable(overlay_name(overlay, index + 1))[:24])
            self.color("Colour", str(overlay.color or "#e4002b"), setter("color"))
            self.slider("Width", overlay.width or 2.0, (0.5, 9), "%.1f px", setter("width"), live=False)
            self.slider("Opacity", overlay.opacity, (0, 1), "%.2f", setter("opacity"), live=False)
            self.button("Remove", partial(self._remove, "overlays", index))
            imgui.pop_id()
            if index >= len(scene.overlays) - 1:
                break
        self.file_button(
            "Add an overlay", lambda path: setattr(scene, "overlays", (*scene.overlays, Drawn(path)))
        )

    def _remove(self, part: str, index: int) -> None:
        items = getattr(self._editor.scene, part)
        setattr(self._editor.scene, part, (*items[:index], *items[index + 1 :]))
        self._editor.hidden_plants = set()

    def _detail(self) -> None:
        editor, settings, pacer = self._editor, self._editor.settings, self._pacer
        configure = editor.configure
        self.slider(
            "Pixel error", settings.pixel_error, (0.25, 32), "%.2f px", lambda e: configure(pixel_error=e)
        )
        terrain = editor.scene.terrain
        self.slider(
            "Fine relief", terrain.detail, (0, 2), "%.2f", partial(setattr, terrain, "detail"), live=False
        )
        self.check(
            "Limit triangles", bool(settings.budget), lambda on: configure(budget=50_000 if on else None)
        )
        if settings.budget:
            self.slider("Budget", settings.budget, (100, 4e6), "%.0f", lambda n: configure(budget=round(n)))
        tier = self._painter.driver.parts.material.tier
        self.menu("Tier", TIERS, tier, lambda tier: configure(tier=tier))
        self.slider(
            "Hold", 1 / pacer.target_s, (5, 90), "%.0f frames/s", lambda n: setattr(pacer, "target_s", 1 / n)
        )
        self.check("Antialias", settings.antialias, lambda on: configure(antialias=on))
        self.check("Freeze the mesh", bool(editor.frozen), lambda _: editor.toggle_frozen())

    def _nature(self) -> None:
        editor, scene = self._editor, self._editor.scene
        low, high = field_of(scene.terrain).store.range

        def switch_water(on: bool) -> None:
            scene.water, self._water = (
                (self._water or Water(low + 0.15 * (high - low)) if on else None),
                scene.water,
            )

        self.check("Water", scene.water is not None, switch_water)
        if scene.water:
            self.slider(
                "Level", scene.water.level, (low - 1, high + 1), "%.1f m", self._setter("water", "level")
            )
        names = plant_names(scene)
        for index, kind in enumerate(scene.vegetation):
            imgui.push_id(index)
            label = printable(names[index]).replace("##", "# #")
            self.check(label, index not in editor.hidden_plants, self._plant_switch(index))
            imgui.same_line(WIDTH - 80)
            self.button("Remove", partial(self._remove, "vegetation", index))
            if index not in editor.hidden_plants and index < len(scene.vegetation):
                self.slider(
                    "Density",
                    kind.per_m2,
                    (1e-3, 50),
                    "%.3g per m²",
                    self._item_setter("vegetation", index, "per_m2"),
                    live=False,
                )
            imgui.pop_id()
        self.check("Keep wind and waves running", editor.animates, lambda _: editor.toggle("animates"))

    def _plant_switch(self, index: int) -> Callable[[bool], None]:
        return lambda _: self._editor.hidden_plants.symmetric_difference_update({index})

    def _timing(self) -> None:
        painter = self._painter
        painter.times_passes = True
        total = sum(painter.passes_ms.values())
        for name, ms in painter.passes_ms.items():
            imgui.progress_bar(ms / (total or 1), ImVec2(FIELD_WIDTH, 0), f"{ms:.1f} ms")
            imgui.same_line()
            imgui.text_unformatted(name)
        imgui.push_text_wrap_pos(0)
        if (stats := painter.stats) and (picture := painter.picture):
            bound = f"within {stats.pixel_error:.2f} px" if math.isfinite(stats.pixel_error) else "unbounded"
            imgui.text_unformatted(
                f"{stats.drawn:,} triangles drawn, {bound}, at {picture.width} x {picture.height}"
            )
        imgui.text_unformatted(describe(painter.driver.gpu.adapter))
        imgui.pop_text_wrap_pos()
