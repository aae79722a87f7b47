"""What covers the ground: layers placed by rules or weights, a tile map, or one draped image."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, TypeGuard

import numpy as np
from numpy.typing import NDArray

from wgterrain import limits
from wgterrain.errors import InputError
from wgterrain.scene import colormaps, fields
from wgterrain.scene.climate import EARTHLY

# A file's name or an array. Once in a table, a file is an absolute Path and a str is a built-in name.
Image = str | Path | NDArray[Any]

BUILT_IN_LAYERS = ("grass", "dirt", "sand", "rock", "snow")
COVER_LAYERS = ("forest", "shrub", "crop", "built", "wetland", "water")  # which land cover adds to them
USUAL_GRID = (8, 8)  # of an atlas
BIOMES = (*EARTHLY, "moon", "mars")
COVER_LEGENDS = ("worldcover", "nlcd", "corine")

# The sky and native plants follow the biome and the land cover, whatever colours the ground.
_SHARED_KEYS = ("kind", "relief", "biome", "cover", "cover_legend")
# The other keys that each kind of material reads.
_KEYS = {
    "rules": ("layers", "extra_layers", "blend", "parallax", "paint", "paint_layers"),
    "splat": ("layers", "blend", "parallax", "weights", "paint", "paint_layers"),
    "tiles": ("map", "atlas", "grid", "margin", "spacing", "filter"),
    "drape": ("image", "detail", "detail_repeat", "stretch", "filter"),
    "tint": ("colormap", "range", "values"),
}


def _color(value: Any) -> str:
    from PIL import ImageColor

    wanted = 'a colour such as "#4a7a30", or three whole numbers from 0 to 255'
    try:
        if isinstance(value, str):
            channels = ImageColor.getrgb(value.strip())[:3]
        else:
            channels = value.tolist() if isinstance(value, np.ndarray) else value
            # (1.0, 0.0, 0.0) would otherwise be a nearly black red.
            if any(isinstance(channel, float) for channel in channels):
                raise ValueError
        red, green, blue = map(fields.number(0, 255, whole=True), channels)
    except (TypeError, ValueError):
        raise fields.refuse(value, wanted) from None
    return f"#{red:02x}{green:02x}{blue:02x}"


def _colormap(value: Any) -> Any:
    """A name, evenly spaced colours, or stops of a value and a colour."""
    if isinstance(value, str):
        return colormaps.known_name(value)
    if not isinstance(value, list | tuple) or len(value) < 2:
        raise fields.refuse(value, 'a name such as "viridis", or stops as in [[0, "green"], [900, "white"]]')
    if not all(isinstance(stop, list | tuple) and len(stop) == 2 for stop in value):
        return tuple(map(_color, value))
    stops = [(fields.number(-1e30, 1e30)(at), _color(color)) for at, color in value]
    stops = sorted(stops[:: 1 if stops[0][0] <= stops[-1][0] else -1], key=lambda stop: stop[0])
    if stops[0][0] == stops[-1][0]:
        raise fields.refuse(value, "stops at two values or more")
    return tuple(stops)


def _names(value: Any) -> tuple[str, ...]:
    return tuple(map(fields.text, value if isinstance(value, list | tuple) else [value]))


def _stretch(value: Any) -> Any:
    return fields.choice("auto")(value) if isinstance(value, str) else fields.span(-1e30, 1e30)(value)


@dataclass(frozen=True)
class _Bands(fields.File):
    """One image, or a red, a green and a blue one."""

    many: bool = True

    def __call__(self, value: Any) -> Any:
        bands = super().__call__(value)
        if len(bands) not in (1, 3):
            raise InputError(f"has {len(bands)} files; give one image, or its red, green and blue bands")
        return bands[0] if len(bands) == 1 else bands


@dataclass(frozen=True, eq=False)
class Layer(fields.Table):
    """One ground texture, from an `albedo` image or a plain `color`.

    `repeat` (metres) and `specular` default to 8 and 0.1, or to a built-in albedo's own. Under rules,
    `slope` (degrees) and `elevation` (true metres) say where the layer lies.
    """

    name: str | None = None
    albedo: Image | None = None
    color: str | Sequence[int] | None = None
    normal: Image | None = None
    normal_convention: str = "opengl"
    height_map: Image | None = None
    repeat: float | None = None
    specular: float | None = None
    cliff_projection: bool = False
    hide_repeats: bool = False
    slope: tuple[float, float] | None = None
    elevation: tuple[float, float] | None = None

    _CHECKS: ClassVar = {
        "name": fields.text,
        "albedo": fields.File(tuple(fields.BUILT_IN + name for name in BUILT_IN_LAYERS)),
        "color": _color,
        "normal": fields.File(),
        "normal_convention": fields.choice("opengl", "directx"),
        "height_map": fields.File(("albedo",)),
        "repeat": fields.positive,
        "specular": fields.number(0, 1),
        "cliff_projection": fields.flag,
        "hide_repeats": fields.flag,
        "slope": fields.span(0, 90),
        "elevation": fields.span(),
    }

    def __post_init__(self) -> None:
        super().__post_init__()
        where = f"layer {self.name!r}" if self.name else "layer"
        if self.albedo is None and self.color is None:
            raise InputError(f"{where}: has nothing to show; give it an albedo image or a color")
        if self.albedo is not None and self.color is not None:
            raise InputError(f"{where}: has both an albedo and a color; keep one")
        if self.albedo is None and isinstance(self.height_map, str):
            raise InputError(f'{where}: height_map = "albedo" needs an albedo image with an alpha channel')


@dataclass(frozen=True, eq=False)
class Material(fields.Table):
    """The ground's covering. `kind` is "rules", "splat", "tiles", "drape" or "tint", each with its keys."""

    kind: str = "rules"
    layers: Sequence[Layer] = ()
    weights: Image | Sequence[Image] = ()
    blend: str = "linear"
    parallax: bool = False
    relief: tuple[float, float] | None = None
    atlas: Image | None = None
    grid: tuple[int, int] | None = None
    margin: int = 0
    spacing: int = 0
    map: Image | None = None
    image: Image | Sequence[Image] | None = None
    detail: Image | None = None
    detail_repeat: float = 4.0
    biome: str = "auto"
    cover: Image | None = None
    cover_legend: str | None = None
    stretch: tuple[float, float] | str | None = None
    colormap: Any = None
    range: tuple[float, float] | None = None
    values: Image | None = None
    filter: str = "linear"
    paint: Sequence[Image] = ()
    paint_layers: Sequence[str] = ()
    extra_layers: Sequence[Layer] = ()  # beside the built-in ones, and only where they are painted

    _CHECKS: ClassVar = {
        "kind": fields.choice(*_KEYS),
        "layers": fields.tables(Layer),
        "extra_layers": fields.tables(Layer),
        "weights": fields.File(many=True),
        "blend": fields.choice("linear", "height"),
        "parallax": fields.flag,
        "relief": fields.span(-1e9, 1e9, may_be_empty=True),
        "atlas": fields.File(),
        "grid": fields.vector(fields.number(1, limits.MAX_TILES, whole=True), "[rows, columns]", 2),
        "margin": fields.number(0, limits.MAX_TEXTURE_SIDE, whole=True),
        "spacing": fields.number(0, limits.MAX_TEXTURE_SIDE, whole=True),
        "map": fields.File(),
        "image": _Bands(),
        "detail": fields.File(),
        "detail_repeat": fields.positive,
        "stretch": _stretch,
        "colormap": _colormap,
        "range": fields.span(-1e30, 1e30),
        "values": fields.File(),
        "filter": fields.choice("linear", "nearest"),
        "paint": fields.File(many=True),
        "paint_layers": _names,
        "biome": fields.choice("auto", *BIOMES),
        "cover": fields.File(),
        "cover_legend": fields.choice(*COVER_LEGENDS),
    }

    def __post_init__(self) -> None:
        super().__post_init__()
        keys = [key for key in fields.given(self) if key not in _SHARED_KEYS]
        for key in keys:
            if key not in _KEYS[self.kind]:
                owners = " or ".join(f'"{kind}"' for kind, known in _KEYS.items() if key in known)
                raise InputError(
                    f'material {key}: is not used by kind = "{self.kind}"; set kind = {owners}, or remove it'
                )
        needed = {"splat": ["weights"], "tiles": ["map", "atlas"], "drape": ["image"]}.get(self.kind, [])
        if is_tiled_map(self.map):
            needed = []
            if extra := [key for key in keys if key not in ("map", "filter")]:
                raise InputError(f"material {extra[0]}: a .tmx map brings its own tilesets; remove it")
        for key in needed:
            if key not in keys:
                raise InputError(f'material: kind = "{self.kind}" needs {key}; name its file')
        if not len(self.paint) == len(self.paint_layers) == len(set(self.paint_layers)):
            raise InputError("material paint_layers: name one layer, once, for each map in paint")
        if self.cover_legend and self.cover is None:
            raise InputError("material cover_legend: there is no cover to read with it; name its file")
        if self.extra_layers and (self.layers or any(it.slope or it.elevation for it in self.extra_layers)):
            raise InputError(
                "material extra_layers: are painted over the built-in layers, and follow no rules; "
                "to place layers by slope or elevation, list them all in layers"
            )
        if (count := len(layer_names(self))) > limits.MAX_LAYERS:
            raise InputError(
                f"material layers: {count} are over the limit of {limits.MAX_LAYERS}; remove some"
            )


def is_natural(material: Material) -> bool:
    """Whether the built-in layers lie where the biome and the land cover put them."""
    return material.kind == "rules" and not material.layers


def recovered(material: Material, kind: str, **keys: Any) -> Material:
    """With these keys, and those of its own that the `kind` has a use for."""
    kept = {key: v for key, v in fields.given(material).items() if key in (*_SHARED_KEYS, *_KEYS[kind])}
    kept |= {**keys, "kind": kind}
    return Material(**kept)


def layer_name(layer: Layer, number: int) -> str:
    """In the legend. `number` counts from 1, and names a layer that has no better name."""
    if layer.name or isinstance(layer.albedo, str):
        return layer.name or str(layer.albedo).removeprefix(fields.BUILT_IN)
    return layer.albedo.stem if isinstance(layer.albedo, Path) else f"layer {number}"


def layer_names(material: Material) -> list[str]:
    """Of the layers that can be painted."""
    if material.kind not in ("rules", "splat"):
        return []
    built_in = BUILT_IN_LAYERS + COVER_LAYERS * (material.cover is not None and material.kind == "rules")
    names = [] if material.layers else list(built_in)
    own = enumerate((*material.layers, *material.extra_layers), len(names) + 1)
    return names + [layer_name(layer, number) for number, layer in own]


def is_tiled_map(source: Image | None) -> TypeGuard[Path]:
    return isinstance(source, Path) and source.suffix.lower() == ".tmx"


def with_own_layers(material: Material, layers: Sequence[Layer]) -> Material:
    """In place of its `layers` or, where the built-in ones lie by nature, of its `extra_layers`."""
    return (
        replace(material, extra_layers=layers) if is_natural(material) else replace(material, layers=layers)
    )
