"""Plants and props, and the names that they have in the legend."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from wgterrain.errors import InputError
from wgterrain.scene import fields
from wgterrain.scene.material import Image, _color

# A file's name, a built-in name, or a trimesh object.
Mesh = Any

_CARD = fields.File(("builtin:grass", "builtin:flowers"))
_MESHES = "builtin:fir", "builtin:broadleaf", "builtin:bush", "builtin:rock"
NATIVE = "builtin:native"


@dataclass(frozen=True, eq=False)
class Vegetation(fields.Table):
    """Cards of a `texture` or copies of a `mesh`, scattered by a `density` map or by a `layer`'s weight.

    There are `per_m2` plants a square metre at density 1. `height` and `distance`, how far away plants
    are drawn, are metres; the renderer chooses those that are None. They keep to a `slope` in degrees and an
    `elevation` in true metres, and `tint` multiplies their colours. The mesh "builtin:native" stands for the
    biome's own plants and stones, whose densities `per_m2` multiplies.
    """

    texture: Image | None = None
    mesh: Mesh = None
    opacity: Image | None = None
    density: Image | None = None
    layer: str | None = None
    per_m2: float = 1.0
    height: float | None = None
    distance: float | None = None
    seed: int = 0
    name: str | None = None
    slope: Sequence[float] | None = None
    elevation: Sequence[float] | None = None
    tint: Any = None

    _CHECKS: ClassVar = {
        "texture": _CARD,
        "mesh": fields.File((*_MESHES, NATIVE), is_mesh=True),
        "opacity": fields.File(),
        "density": fields.File(),
        "layer": fields.text,
        "per_m2": fields.number(0),
        "height": fields.positive,
        "distance": fields.positive,
        "seed": fields.number(0, 2**32 - 1, whole=True),
        "name": fields.text,
        "slope": fields.span(0, 90),
        "elevation": fields.span(),
        "tint": _color,
    }

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.texture is None) == (self.mesh is None):
            raise InputError("vegetation: give either a texture, for cards, or a mesh")
        if is_native(self) and self.opacity is not None:
            raise InputError(f"vegetation: {NATIVE} has its own opacity; leave the opacity map out")


@dataclass(frozen=True, eq=False)
class Prop(fields.Table):
    """One copy of a mesh, on the ground at `(x, y)` or anywhere at `(x, y, z)`.

    `pitch` raises its north side and `roll` lowers its east side, in degrees, before `heading` turns it.
    With `align`, they start from the slope of the ground.
    """

    mesh: Mesh
    position: Sequence[float]
    heading: float = 0.0
    scale: float = 1.0
    opacity: Image | None = None
    name: str | None = None
    pitch: float = 0.0
    roll: float = 0.0
    align: bool = False

    _CHECKS: ClassVar = {
        "mesh": fields.File(_MESHES, is_mesh=True),
        "position": fields.vector(fields.number(), "[x, y] or [x, y, z]", 2, 3),
        "heading": fields.number(),
        "scale": fields.positive,
        "pitch": fields.number(),
        "roll": fields.number(),
        "align": fields.flag,
        "opacity": fields.File(),
        "name": fields.text,
    }


def is_native(table: Vegetation) -> bool:
    return isinstance(table.mesh, str) and table.mesh == NATIVE


def source_of(table: Vegetation | Prop) -> Any:
    return table.texture if isinstance(table, Vegetation) and table.mesh is None else table.mesh


def shape_key(table: Vegetation | Prop) -> Hashable:
    """The same for tables that have the same shape, for as long as they live."""

    def key(source: Any) -> Hashable:
        if isinstance(source, np.ndarray):
            return source.shape, source.dtype, source.tobytes()
        return source if isinstance(source, str | Path | None) else id(source)

    return table.mesh is None, key(source_of(table)), key(table.opacity)


def name_of(table: Vegetation | Prop) -> str:
    source = source_of(table)
    if table.name or isinstance(source, str):
        return table.name or source.removeprefix(fields.BUILT_IN)
    return source.stem if isinstance(source, Path) else type(table).__name__.lower()


def legend_names(
    vegetation: Sequence[Vegetation], props: Sequence[Prop], ground: Collection[str]
) -> list[str]:
    """Of each kind of vegetation, then of each prop. `ground` has the names of the layers or tiles.

    A name that is chosen here is never another's, but the unnamed props of one shape share theirs.
    """
    tables: list[Vegetation | Prop] = [*vegetation, *props]
    ground = {*ground, "sky", "water"}
    taken = ground | {table.name for table in tables}
    chosen: dict[Hashable, str] = {}

    def choose(table: Vegetation | Prop, number: int) -> str:
        is_prop = isinstance(table, Prop)
        if (key := shape_key(table) if is_prop else number) not in chosen:
            name, copies = name_of(table), 1
            if name in ground:
                name += " prop" if is_prop else " plants"
            while name in taken:
                name, copies = f"{name_of(table)} {copies + 1}", copies + 1
            taken.add(name)
            chosen[key] = name
        return chosen[key]

    return [table.name or choose(table, number) for number, table in enumerate(tables)]


def is_throughout(table: Vegetation) -> bool:
    """Whether nothing keeps it to a part of the terrain."""
    return all(limit is None for limit in (table.density, table.layer, table.slope, table.elevation))
