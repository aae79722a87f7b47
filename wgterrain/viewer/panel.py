"""The panel of settings and figures."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from imgui_bundle import ImVec2, ImVec4, imgui

from wgterrain.gpu.adapters import describe
from wgterrain.gpu.capabilities import TIERS
from wgterrain.render.post.debug_views import label_color
from wgterrain.render.settings import VIEWS
from wgterrain.scene.imagery import imagery_of, with_imagery
from wgterrain.scene.material import Layer, Material, recovered
from wgterrain.scene.scene import Water, sun_of
from wgterrain.scene.terrain import field_of
from wgterrain.viewer.editor import Editor
from wgterrain.viewer.hud import MARGIN
from wgterrain.viewer.navigation import MODES
from wgterrain.viewer.overlay import Overlay, printable
from wgterrain.viewer.pacing import Pacer
from wgterrain.viewer.painter import Painter
from wgterrain.viewer.sculpting import BRUSHES
from wgterrain.viewer.widgets import FIELD_WIDTH, Widgets, choice

WIDTH = 264


class Panel(Widgets):
    def __init__(self, overlay: Overlay, editor: Editor, painter: Painter, pacer: Pacer) -> None:
        super().__init__(editor)
        self._overlay, self._painter, self._pacer = overlay, painter, pacer
        self._heights_name = editor.names.heights().name
        self._water: Water | None = None  # while it is switched off
        self._undraped: Material | None = None  # while the imagery is shown
        self._imagery = lru_cache(1)(imagery_of)

    def draw(self, frame_ms: float) -> None:
        self._painter.times_passes = False
        self.places = {}
        if not self._editor.shows_panel:
            return
        sections: dict[str, Callable[[], None]] = {
            "Sun": self._sun,
            "Detail": self._detail,
            "Layers": self._layers,
            "Water and vegetation": self._nature,
            "Sculpt": self._sculpt,
            "Save": self._save,
            "Frame time": self._timing,
        }
        room = max(imgui.get_io().display_size.y - 2 * MARGIN, 40)
        imgui.set_next_window_size_constraints(ImVec2(WIDTH, 0), ImVec2(WIDTH, room))
        with self._overlay.box("panel", (MARGIN, MARGIN)):
            imgui.push_item_width(FIELD_WIDTH)
            self._summary(frame_ms)
            for title, section in sections.items():
                is_open = imgui.collapsing_header(title)
                self.note(title)
                if is_open:
                    section()
            imgui.text_disabled("F1 lists the keys")
            imgui.pop_item_width()

    def _setter(self, part: str, field: str) -> Callable[[Any], None]:
        scene = self._editor.scene
        return lambda value: setattr(scene, part, replace(getattr(scene, part), **{field: value}))

    def _summary(self, frame_ms: float) -> None:
        editor, stats = self._editor, self._painter.stats
        if mode := choice(MODES, editor.navigator.mode):
            editor.set_mode(mode)
        self.menu("View", VIEWS, editor.settings.view, lambda view: editor.configure(view=view))
        self.slider("Exaggeration", editor.scene.terrain.exaggeration, (0.1, 20), "%.2f", editor.exaggerate)
        if self._imagery(editor.scene.terrain):
            self.check("Imagery", editor.scene.material.kind == "drape", self._switch_imagery)
        if stats:
            loading = ", loading" * self._painter.is_loading
            imgui.text_disabled(f"{frame_ms:.0f} ms, {stats.triangles:,} triangles{loading}")

    def _switch_imagery(self, on: bool) -> None:
        scene, before = self._editor.scene, self._editor.scene.material
        undraped = self._undraped or recovered(before, "rules")
        scene.material = with_imagery(before, scene.terrain) if on else undraped
        self._undraped = before if on else None

    def _sun(self) -> None:
        scene = self._editor.scene
        sun = sun_of(scene)

        def move(**angles: Any) -> None:
            scene.sun = replace(sun, **angles)

        self.slider("Azimuth", sun.azimuth % 360, (0, 360), "%.0f°", lambda to: move(azimuth=to))
        self.slider("Elevation", sun.elevation, (-20, 90), "%.0f°", lambda to: move(elevation=to))
        self.check("Shadows", sun.shadows, self._setter("sun", "shadows"))

    def _detail(self) -> None:
        editor, settings, pacer = self._editor, self._editor.settings, self._pacer
        configure = editor.configure
        self.slider(
            "Pixel error", settings.pixel_error, (0.25, 32), "%.2f px", lambda e: configure(pixel_error=e)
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

    def _layers(self) -> None:
        scene, names = self._editor.scene, self._painter.driver.parts.material.names
        material = scene.material
        if material.kind not in ("rules", "splat"):
            imgui.text_disabled(f"{len(names):,} tiles" if material.kind == "tiles" else "One draped image")
            return
        for index, name in enumerate(names):
            imgui.push_id(index)
            imgui.color_button(
                "##key", ImVec4(*label_color(index + 1), 1), imgui.ColorEditFlags_.no_tooltip.value
            )
            imgui.same_line()
            if index >= len(material.layers):
                imgui.text_unformatted(printable(name))
            else:
                is_open = imgui.tree_node("layer", printable(name))
                self.note(name)
                if is_open:
                    self._layer(index, material.layers[index])
                    imgui.tree_pop()
            imgui.pop_id()
        if material.kind == "rules":
            low, high = field_of(scene.terrain).relief
            span = low - (high - low) - 1, high + (high - low) + 1
            relief = material.relief or (low, high)
            self.slider("Relief", relief, span, "%.0f m", self._setter("material", "relief"), live=False)
        blend = self._setter("material", "blend")
        self.check(
            "Blend by height", material.blend == "height", lambda on: blend("height" if on else "linear")
        )
        imgui.same_line()
        self.check("Parallax", material.parallax, self._setter("material", "parallax"))

    def _layer(self, index: int, layer: Layer) -> None:
        scene, cover = self._editor.scene, self._painter.driver.parts.covering

        def setter(field: str) -> Callable[[Any], None]:
            layers = scene.material.layers
            return lambda value: self._setter("material", "layers")(
                [*layers[:index], replace(layer, **{field: value}), *layers[index + 1 :]]
            )

        loaded = getattr(cover, "layers")[index]  # noqa: B009
        self.slider("Repeat", loaded.repeat_m, (0.1, 1000), "%.1f m", setter("repeat"), live=False)
        self.slider("Specular", loaded.specular, (0, 1), "%.2f", setter("specular"), live=False)
        if scene.material.kind == "rules":
            low, high = field_of(scene.terrain).relief
            self.slider("Slope", layer.slope or (0, 90), (0, 90), "%.0f°", setter("slope"), live=False)
            heights = [min(max(end, low), high) for end in layer.elevation or (low, high)]
            self.slider("Height", heights, (low, high), "%.0f m", setter("elevation"), live=False)
        self.check("Cliff projection", layer.cliff_projection, setter("cliff_projection"))
        self.check("Hide repeats", layer.hide_repeats, setter("hide_repeats"))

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
        for index, kind in enumerate(scene.vegetation):
            imgui.push_id(index)
            source = kind.texture if kind.mesh is None else kind.mesh
            name = (
                source.stem if isinstance(source, Path) else source if isinstance(source, str) else "plants"
            )
            label = printable(kind.name or name.removeprefix("builtin:")).replace("##", "# #")
            self.check(label, index not in editor.hidden_plants, self._plant_switch(index))
            if index not in editor.hidden_plants:
                self.slider(
                    "Density", kind.per_m2, (1e-3, 50), "%.3g per m²", self._planter(index), live=False
                )
            imgui.pop_id()
        self.check("Keep wind and waves running", editor.animates, lambda _: editor.toggle("animates"))

    def _plant_switch(self, index: int) -> Callable[[bool], None]:
        return lambda _: self._editor.hidden_plants.symmetric_difference_update({index})

    def _planter(self, index: int) -> Callable[[float], None]:
        scene, kinds = self._editor.scene, self._editor.scene.vegetation
        return lambda per_m2: setattr(
            scene, "vegetation", [*kinds[:index], replace(kinds[index], per_m2=per_m2), *kinds[index + 1 :]]
        )

    def _sculpt(self) -> None:
        editor, sculptor = self._editor, self._editor.sculptor
        if brush := choice(BRUSHES, sculptor.brush):
            editor.set_brush(brush)
        radius = sculptor.radius_m
        self.slider(
            "Radius", radius, sculptor.radius_range_m, "%.4g m", lambda m: sculptor.resize(m / radius)
        )
        self.slider(
            "Strength", sculptor.strength, (0.05, 1), "%.2f", lambda s: setattr(sculptor, "strength", s)
        )
        self.button("Undo", sculptor.undo, sculptor.can_undo)
        imgui.same_line()
        self.button("Redo", sculptor.redo, sculptor.can_redo)

    def _save(self) -> None:
        editor = self._editor
        self.button("Screenshot", editor.want_screenshot)
        imgui.same_line()
        self.button("Scene", editor.save_scene)
        imgui.same_line()
        self.button("Add to poses", editor.keep_pose)
        _, self._heights_name = imgui.input_text("##file", printable(self._heights_name))
        self.note("File")
        imgui.same_line()
        self.button("Save heights", lambda: editor.save_heights_as(self._heights_name))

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
