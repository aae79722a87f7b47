"""Adds, hides, reorders, retextures and removes layers, and adds kinds of plant."""

import itertools
import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from wgterrain.render.kept import Kept
from wgterrain.render.materials.assets.rules import in_bands
from wgterrain.render.materials.assets.weights import load_weights
from wgterrain.scene import fields
from wgterrain.scene.cutouts import Vegetation, legend_names
from wgterrain.scene.material import (
    BUILT_IN_LAYERS,
    Layer,
    Material,
    is_natural,
    layer_names,
    recovered,
    with_own_layers,
)
from wgterrain.scene.painting import with_paint
from wgterrain.scene.scene import Scene
from wgterrain.scene.terrain import field_of

NOWHERE = (89.9, 90.0)  # the slopes of a layer that lies only where it is painted
# Plants a square metre and height, for the built-in meshes and then the cards.
PLANTS = {
    "fir": (0.015, 20),
    "broadleaf": (0.008, 15),
    "bush": (0.04, 1.8),
    "rock": (0.01, 0.8),
}
PLANTS |= {"grass": (10, 0.5), "flowers": (2, 0.6)}
_CARDS = ("grass", "flowers")


def _spelled_out(material: Material, relief: tuple[float, float]) -> Material:
    """With layers of its own, each with a name and with its own rule or map, so that they can be moved."""
    if material.kind not in ("rules", "splat"):
        material = recovered(material, "rules")
    layers, (low, high) = list(material.layers), material.relief or relief
    names = layer_names(material)
    if not layers:
        rules: dict[str, Any] = {
            "dirt": {"slope": (28, 38)},
            "rock": {"slope": (38, 90)},
            "snow": {"slope": NOWHERE},
        }
        rules["sand"] = {"slope": (0, 8), "elevation": (-math.inf, low - 1 + 0.008 * (high - low))}
        rules = rules if material.kind == "rules" else {}
        layers = [
            Layer(
                name, fields.BUILT_IN + name, cliff_projection=True, hide_repeats=True, **rules.get(name, {})
            )
            for name in BUILT_IN_LAYERS
        ]
        names = [*BUILT_IN_LAYERS, *layer_names(material)[_first_own(material) :]]
        layers += [replace(layer, slope=NOWHERE) for layer in material.extra_layers]
        material = replace(material, extra_layers=())
    elif material.kind == "rules" and not any(layer.slope or layer.elevation for layer in layers):
        layers = in_bands(layers, (low, high))
    layers = [replace(it, name=name) for it, name in zip(layers, names, strict=False)]
    if material.kind == "splat":
        sources: Any = material.weights
        weights = load_weights(sources, len(layers), fewer_will_do=not material.layers)
        material, layers = (
            replace(material, weights=list(np.moveaxis(weights, 2, 0))),
            layers[: weights.shape[2]],
        )
    return _painted_only(replace(material, layers=layers), {layer.name for layer in layers})


def own_layers(material: Material) -> dict[int, Layer]:
    """Those that are not built in, by their places in the legend."""
    return dict(enumerate(material.layers or material.extra_layers, _first_own(material)))


def _first_own(material: Material) -> int:
    return len(layer_names(material)) - len(material.layers or material.extra_layers)


def change_layer(scene: Scene, index: int, **changes: Any) -> None:
    """A built-in one cannot change alone, so they all become layers of the scene's own."""
    material = scene.material if index in own_layers(scene.material) else _own(scene)
    layers, changes = own_layers(material), {"name": layer_names(scene.material)[index], **changes}
    scene.material = with_own_layers(
        material, [replace(it, **changes) if place == index else it for place, it in layers.items()]
    )


def _painted_only(material: Material, names: Collection[str | None]) -> Material:
    paint = zip(material.paint_layers, material.paint, strict=True)
    return with_paint(material, {name: one for name, one in paint if name in names})


def _own(scene: Scene) -> Material:
    return _spelled_out(scene.material, field_of(scene.terrain).relief)


def _maps(material: Material) -> list[Any]:
    weights: Any = material.weights
    return list(weights)


def _in_order(material: Material, order: Sequence[int]) -> Material:
    layers, weights = (
        [material.layers[i] for i in order],
        [_maps(material)[i] for i in order if material.weights],
    )
    return _painted_only(replace(material, layers=layers, weights=weights), {layer.name for layer in layers})


def add_layer(scene: Scene, name: str, **look: Any) -> str:
    """It lies nowhere until it is painted or given a rule. Returns the name that it got."""
    material = scene.material if is_natural(scene.material) else _own(scene)
    names = (f"{name} {number}" if number > 1 else name for number in itertools.count(1))
    name = next(it for it in names if it not in layer_names(material))
    if is_natural(material):
        scene.material = replace(material, extra_layers=[*material.extra_layers, Layer(name, **look)])
        return name
    layer = Layer(name, **look, slope=NOWHERE if material.kind == "rules" else None)
    weights = [*_maps(material), np.zeros((1, 1), np.uint8)] if material.kind == "splat" else ()
    scene.material = replace(material, layers=[*material.layers, layer], weights=weights)
    return name


def move_layer(scene: Scene, index: int, step: int) -> None:
    order = list(range(len((material := _own(scene)).layers)))
    if 0 <= index + step < len(order) > index:
        order[index], order[index + step] = order[index + step], order[index]
        scene.material = _in_order(material, order)


def remove_layer(scene: Scene, index: int) -> None:
    if is_natural(scene.material) and index in (extras := own_layers(scene.material)):
        material = replace(scene.material, extra_layers=[it for at, it in extras.items() if at != index])
        scene.material = _painted_only(material, layer_names(material))
    elif len((material := _own(scene)).layers) > 1:
        scene.material = _in_order(material, [i for i in range(len(material.layers)) if i != index])


def retexture(scene: Scene, index: int, albedo: Any = None, color: Any = None) -> None:
    """The old image's relief goes with it."""
    change_layer(scene, index, albedo=albedo, color=color, normal=None, height_map=None)


def without(keep: Kept, scene: Scene, hidden: Collection[str]) -> Material:
    """As it is drawn with these layers hidden. Where nothing else lies, the ground is grey."""
    material = scene.material
    if not (hidden := frozenset(hidden) & {*layer_names(material)}):
        return material
    bare = material
    if not (is_natural(material) and hidden <= {*layer_names(material)[_first_own(material) :]}):
        bare = keep(_hiding, fields.unpainted(material), field_of(scene.terrain).relief, hidden)
    shown = _painted_only(material, {*layer_names(bare)} - hidden)
    return fields.altered(bare, paint=shown.paint, paint_layers=shown.paint_layers)


def _hiding(material: Material, relief: tuple[float, float], hidden: frozenset[str]) -> Material:
    material = _spelled_out(material, relief)
    slope = NOWHERE if material.kind == "rules" else None
    layers = [
        Layer(it.name, color="grey", slope=slope) if it.name in hidden else it for it in material.layers
    ]
    weights = [one * (it.name not in hidden) for one, it in zip(_maps(material), layers, strict=False)]
    return replace(material, layers=layers, weights=weights)


def add_plants(scene: Scene, source: str | Path, is_card: bool = False) -> int:
    """A built-in kind or a file's, with none planted yet. Returns its index."""
    keys: dict[str, Any] = {"per_m2": 2.0 if is_card else 0.01}
    if isinstance(source, str):
        keys, is_card = dict(zip(("per_m2", "height"), PLANTS[source], strict=True)), source in _CARDS
        source = fields.BUILT_IN + source
    keys["texture" if is_card else "mesh"] = source
    scene.vegetation = (*scene.vegetation, Vegetation(density=np.zeros((1, 1), np.uint8), **keys))
    return len(scene.vegetation) - 1


def plant_names(scene: Scene) -> list[str]:
    return legend_names(scene.vegetation, (), layer_names(scene.material))
