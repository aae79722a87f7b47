"""What plants and props look like: a card or a mesh, with its measures."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.images.pixels import describe, read_mask, read_rgba
from wgterrain.formats.images.srgb import to_linear
from wgterrain.formats.meshes.model import Model, Part, with_alpha
from wgterrain.scene.cutouts import NATIVE, Prop, Vegetation, source_of
from wgterrain.scene.fields import BUILT_IN

_CARD_HEIGHT_M = 0.6


@dataclass(frozen=True, eq=False)
class Shape:
    """Stands on the origin, in metres. A card is one part, upright in the plane y = 0."""

    parts: tuple[Part, ...]
    is_card: bool = False
    is_built_in: bool = False  # so its normals follow the crown, whichever side of a leaf shows

    @cached_property
    def points(self) -> NDArray[np.float32]:
        return np.concatenate([part.positions[np.unique(part.faces)] for part in self.parts])

    @cached_property
    def z_range_m(self) -> tuple[float, float]:
        return float(self.points[:, 2].min()), float(self.points[:, 2].max())

    @cached_property
    def radius_m(self) -> float:
        """From the vertical through the origin."""
        return float(np.hypot(*self.points[:, :2].T).max())

    @cached_property
    def triangles(self) -> int:
        return sum(len(part.faces) for part in self.parts)

    @cached_property
    def card_color(self) -> NDArray[np.float32]:
        """The mean of a card's solid texels, in linear light."""
        texels = np.asarray(self.parts[0].texture)
        return np.asarray(to_linear(texels[texels[..., 3] >= 128, :3]).mean(0))

    @property
    def is_rigid(self) -> bool:
        """A solid that is wider than it is tall is a stone or a log, which no wind moves."""
        return (
            not self.is_card
            and all(part.cutoff == 0 for part in self.parts)
            and (self.z_range_m[1] < 1.2 * self.radius_m)
        )


def load_shape(table: Vegetation | Prop) -> Shape:
    source = source_of(table)
    opacity = None if table.opacity is None else read_mask(table.opacity)
    if table.mesh is None:
        return Shape((_card(source, opacity),), is_card=True, is_built_in=isinstance(source, str))
    return Shape(_model(source, opacity).parts, is_built_in=isinstance(source, str))


def _model(source: Any, opacity: NDArray[np.uint8] | None) -> Model:
    if not isinstance(source, str):
        from wgterrain.formats.meshes.reading import read_model

        return read_model(source, opacity)
    if source.startswith(NATIVE):
        from wgterrain.procedural.natives.models import native_model

        return native_model(source.rpartition("/")[2])
    from wgterrain.procedural.plants import plant_model

    if opacity is not None:
        raise InputError(f"{source} has its own opacity; leave the opacity map out")
    return plant_model(source.removeprefix(BUILT_IN))


def _card(source: Any, opacity: NDArray[np.uint8] | None) -> Part:
    if isinstance(source, str) and source.startswith(NATIVE):
        from wgterrain.procedural.natives.models import native_card

        image, name = native_card(source.rpartition("/")[2]), source
    elif isinstance(source, str):
        from wgterrain.procedural.plants import plant_texture

        image, name = plant_texture(source.removeprefix(BUILT_IN)), source
    else:
        image, name = read_rgba(source), describe(source)
    half_width = 0.5 * _CARD_HEIGHT_M * image.shape[1] / image.shape[0]
    if opacity is not None:
        image = with_alpha(image, opacity)
    if image[..., 3].max() < 128:
        cause = "its alpha" if opacity is None else "the opacity map"
        raise InputError(f"{name}: {cause} is below one half everywhere, so nothing would show; raise it")
    uvs = np.array([[0, 1], [1, 1], [0, 0], [1, 0]], np.float32)
    positions = np.array(
        [[(2 * u - 1) * half_width, 0, (1 - v) * _CARD_HEIGHT_M] for u, v in uvs], np.float32
    )
    normals = np.tile(np.array([0, -1, 0], np.float32), (4, 1))
    faces = np.array([[0, 1, 2], [2, 1, 3]], np.uint32)
    return Part(positions, normals, uvs, np.ones((4, 4), np.float32), faces, image, 0.5)
