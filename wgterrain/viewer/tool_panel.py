"""The panel's sections for making a level: the tools, and the files."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from imgui_bundle import imgui

from wgterrain.scene.cutouts import name_of
from wgterrain.scene.fields import BUILT_IN
from wgterrain.scene.material import USUAL_GRID, layer_names
from wgterrain.scene.terrain import field_of
from wgterrain.viewer import dropping, layering
from wgterrain.viewer.editor import Editor
from wgterrain.viewer.overlay import printable
from wgterrain.viewer.sculpting import TOOLS
from wgterrain.viewer.widgets import Widgets

FROM_FILE = "a file..."
_PROPS = ("rock", "bush", "fir", "broadleaf")


class ToolPanel(Widgets):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._heights_name = editor.names.heights().name
        self._side, self._relief_m, self._seed = 513, 300.0, 0

    def _tools(self) -> None:
        editor, sculptor = self._editor, self._editor.sculptor
        for row in TOOLS[:4], TOOLS[4:8], TOOLS[8:]:
            self.choice(row, sculptor.brush, editor.set_brush)
        tool, radius, setter = sculptor.brush, sculptor.radius_m, partial(partial, setattr, sculptor)
        if tool != "prop":
            self.slider(
                "Radius", radius, sculptor.radius_range_m, "%.4g m", lambda m: sculptor.resize(m / radius)
            )
        if tool not in ("prop", "hole", "tile", "ramp"):
            self.slider("Strength", sculptor.strength, (0.05, 1), "%.2f", setter("strength"))
        if tool not in ("prop", "hole", "tile", "stamp"):
            self.slider("Falloff", sculptor.falloff, (0, 1), "%.2f", setter("falloff"))
        getattr(self, f"_for_{tool}", lambda: None)()
        self.button("Undo", editor.undo, editor.history.can_undo)
        imgui.same_line()
        self.button("Redo", editor.redo, editor.history.can_redo)

    def _for_erode(self) -> None:
        editor = self._editor
        amount, seed = 2 * editor.sculptor.strength, editor.history.revision
        self.button("Erode it all", lambda: editor.scene.terrain.erode(amount, seed=seed))

    def _for_noise(self) -> None:
        editor, sculptor = self._editor, self._editor.sculptor
        height_m, seed = sculptor.strength * sculptor.radius_m / 4, editor.history.revision
        self.button(
            "Roughen it all",
            lambda: editor.scene.terrain.add_noise(height_m, 2 * sculptor.radius_m, seed=seed),
        )

    def _for_stamp(self) -> None:
        editor, sculptor = self._editor, self._editor.sculptor
        self.slider(
            "Heading", sculptor.stamp_heading, (0, 360), "%.0f°", partial(setattr, sculptor, "stamp_heading")
        )
        self.file_button("Choose an image", partial(dropping.use_stamp, editor))

    def _for_paint(self) -> None:
        sculptor = self._editor.sculptor
        if names := layer_names(self._editor.scene.material):
            self.menu("Layer", names, sculptor.painted_layer, partial(setattr, sculptor, "layer"))
        else:
            imgui.text_disabled("This material has no layers")

    def _for_plant(self) -> None:
        editor, sculptor = self._editor, self._editor.sculptor
        if names := layering.plant_names(editor.scene):
            chosen = names[min(sculptor.kind, len(names) - 1)]
            self.menu("Kind", names, chosen, lambda name: setattr(sculptor, "kind", names.index(name)))
        self._source_menu("Add a kind", [*layering.PLANTS], None, partial(dropping.add_plants, editor))

    def _for_tile(self) -> None:
        sculptor, material = self._editor.sculptor, self._editor.scene.material
        if material.kind != "tiles":
            imgui.text_disabled("This material has no tiles")
            return
        changed, number = imgui.input_int("Tile number", sculptor.tile)
        if changed:
            most = math.prod(material.grid or USUAL_GRID) if material.atlas is not None else math.inf
            sculptor.tile = int(min(max(number, -1), most - 1))

    def _for_prop(self) -> None:
        placer = self._editor.placer
        prop = placer.chosen or placer.pattern

        def setter(key: str) -> Callable[[Any], None]:
            return lambda value: placer.change(**{key: value})

        self._source_menu(
            "Mesh", [*_PROPS], name_of(prop), lambda it: placer.use(BUILT_IN + it if it in _PROPS else it)
        )
        self.slider("Heading", prop.heading % 360, (0, 360), "%.0f°", setter("heading"))
        self.slider("Pitch", prop.pitch, (-90, 90), "%.0f°", setter("pitch"))
        self.slider("Roll", prop.roll, (-180, 180), "%.0f°", setter("roll"))
        self.slider("Scale", prop.scale, (0.02, 50), "%.3g", setter("scale"))
        self.check("Stand on the slope", prop.align, setter("align"))
        imgui.same_line()
        self.button("Delete", placer.delete, placer.chosen is not None)

    def _source_menu(
        self, label: str, names: list[str], shown: str | None, use: Callable[[Any], object]
    ) -> None:
        """Of built-in things, or a file."""

        def choose(name: str) -> None:
            if name == FROM_FILE:
                self._editor.ask_for_file(label, "Open", use)
            else:
                use(name)

        self.menu(label, [*names, FROM_FILE], shown, choose)

    def _open(self) -> None:
        editor = self._editor

        def generate() -> None:
            editor.start_anew(self._side, self._relief_m, self._seed)
            self._seed += 1

        self.button("Open a file", partial(dropping.ask_to_open, editor))
        imgui.same_line()
        self.button("New landscape", generate)
        self.menu("Samples", (129, 257, 513, 1025, 2049, 4097), self._side, partial(setattr, self, "_side"))
        self.slider("Peaks", self._relief_m, (0, 3000), "%.0f m", partial(setattr, self, "_relief_m"))
        imgui.text_disabled("This one: {:,.0f} x {:,.0f} m".format(*field_of(editor.scene.terrain).extent_m))

    def _save(self) -> None:
        editor = self._editor
        self.button("Save scene", editor.save_scene)
        imgui.same_line()
        self.button("Save as", editor.ask_to_save_as)
        self.button("Screenshot", editor.want_screenshot)
        imgui.same_line()
        self.button("Add to poses", editor.keep_pose)
        _, self._heights_name = imgui.input_text("##file", printable(self._heights_name))
        self.note("File")
        imgui.same_line()
        self.button("Save heights", lambda: editor.save_heights_as(self._heights_name))
