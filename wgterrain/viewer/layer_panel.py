"""The panel's section for the ground's layers."""

from collections.abc import Callable
from functools import partial
from typing import Any

from imgui_bundle import ImVec4, imgui

from wgterrain.render.post.debug_views import label_color
from wgterrain.scene.fields import BUILT_IN
from wgterrain.scene.material import BIOMES, BUILT_IN_LAYERS, Layer, is_natural, layer_names
from wgterrain.scene.terrain import field_of
from wgterrain.viewer import dropping, layering
from wgterrain.viewer.overlay import printable
from wgterrain.viewer.painter import Painter
from wgterrain.viewer.tool_panel import ToolPanel

_PLAIN = "a colour"


class LayerPanel(ToolPanel):
    _painter: Painter

    def _layers(self) -> None:
        scene = self._editor.scene
        material, setter = scene.material, partial(self._setter, "material")
        self.menu("Biome", ("auto", *BIOMES), material.biome, setter("biome"))
        if material.kind in ("tiles", "drape"):
            crisp = setter("filter")
            self.check("Crisp", material.filter == "nearest", lambda on: crisp("nearest" if on else "linear"))
        for index, name in enumerate(layer_names(material)):
            imgui.push_id(name)
            self._row(index, name)
            imgui.pop_id()
        self._source_menu("Add a layer", [*BUILT_IN_LAYERS, _PLAIN], None, self._add_layer)
        if material.kind == "rules":
            low, high = field_of(scene.terrain).relief
            span = low - (high - low) - 1, high + (high - low) + 1
            self.slider(
                "Relief", material.relief or (low, high), span, "%.0f m", setter("relief"), live=False
            )
        if material.layers or material.kind == "splat":
            blend = setter("blend")
            self.check(
                "Blend by height", material.blend == "height", lambda on: blend("height" if on else "linear")
            )
            imgui.same_line()
            self.check("Parallax", material.parallax, setter("parallax"))

    def _add_layer(self, source: Any) -> None:
        editor = self._editor
        if not isinstance(source, str):
            dropping.add_layer(editor, source)
        elif source == _PLAIN:
            editor.sculptor.layer = layering.add_layer(editor.scene, "colour", color="#8a7a5a")
        else:
            editor.sculptor.layer = layering.add_layer(editor.scene, source, albedo=BUILT_IN + source)

    def _row(self, index: int, name: str) -> None:
        editor, scene = self._editor, self._editor.scene
        hidden = editor.hidden_layers
        self.check(
            f"##show {index}", name not in hidden, lambda _: hidden.symmetric_difference_update({name})
        )
        imgui.same_line()
        imgui.color_button(
            "##key", ImVec4(*label_color(index + 1), 1), imgui.ColorEditFlags_.no_tooltip.value
        )
        imgui.same_line()
        is_open = imgui.tree_node("layer", printable(name))
        self.note(name)
        if not is_open:
            return
        for label, action in ("Up", -1), ("Down", 1):
            self.button(label, partial(layering.move_layer, scene, index, action))
            imgui.same_line()
        self.button("Remove", partial(layering.remove_layer, scene, index))
        self._source_menu("Texture", [*BUILT_IN_LAYERS, _PLAIN], None, partial(self._retexture, index))
        loaded = getattr(self._painter.driver.parts.covering, "layers", ())
        if index < len(loaded) and (layer := layering.own_layers(scene.material).get(index)):
            self._layer(index, layer, loaded[index])
        elif is_natural(scene.material):
            imgui.text_disabled("A change here puts plain rules\nin place of the biome's.")
        imgui.tree_pop()

    def _retexture(self, index: int, source: Any) -> None:
        if source == _PLAIN:
            layering.retexture(self._editor.scene, index, color="#8a7a5a")
        else:
            layering.retexture(
                self._editor.scene, index, BUILT_IN + source if isinstance(source, str) else source
            )

    def _layer(self, index: int, layer: Layer, loaded: Any) -> None:
        scene = self._editor.scene

        def setter(field: str) -> Callable[[Any], None]:
            return lambda value: layering.change_layer(scene, index, **{field: value})

        if layer.color:
            self.color("Colour", str(layer.color), setter("color"))
        self.slider("Repeat", loaded.repeat_m, (0.1, 1000), "%.1f m", setter("repeat"), live=False)
        self.slider("Specular", loaded.specular, (0, 1), "%.2f", setter("specular"), live=False)
        if scene.material.kind == "rules" and scene.material.layers:
            low, high = field_of(scene.terrain).relief
            self.slider("Slope", layer.slope or (0, 90), (0, 90), "%.0f°", setter("slope"), live=False)
            heights = [min(max(end, low), high) for end in layer.elevation or (low, high)]
            self.slider("Height", heights, (low, high), "%.0f m", setter("elevation"), live=False)
        self.check("Cliff projection", layer.cliff_projection, setter("cliff_projection"))
        self.check("Hide repeats", layer.hide_repeats, setter("hide_repeats"))
