"""Lays out the names and the figure's parts for a view, as small pictures to go over the finished one."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from wgterrain.heightfield.field import Floats, HeightField
from wgterrain.heightfield.queries import height_at
from wgterrain.render.figure import names as placing
from wgterrain.render.figure import panels, text
from wgterrain.render.kept import Kept
from wgterrain.render.keys import Key, Names
from wgterrain.render.view import View
from wgterrain.scene.overlays import Figure
from wgterrain.scene.scene import Scene
from wgterrain.scene.terrain import field_of

_UNITS_ACROSS = 960  # of the side of a square as large as the picture: a unit is a pixel at 1280 x 720
_LEAST_UNIT = 0.3
_NAME_SIZE, _LEAST_NAME_PX = 16, 12

Pixels = NDArray[np.uint8]
Projection = Callable[[Floats], Floats]


class Sprite(NamedTuple):
    """It lies within the picture. While its `rgba` is the same object, so are its pixels."""

    rgba: Pixels
    x: int
    y: int
    opacity: float = 1.0

    @property
    def box(self) -> tuple[int, int, int, int]:
        return self.x, self.y, self.x + self.rgba.shape[1], self.y + self.rgba.shape[0]

    def lay_over(self, picture: Pixels, clear: Pixels) -> None:
        """`clear` is how much of each pixel is sky, out of 255."""
        left, top, right, bottom = self.box
        alpha, at = self.rgba[..., 3] * np.float32(self.opacity / 255), np.s_[top:bottom, left:right]
        under = picture[at].astype(np.float32)
        picture[at] = under + (self.rgba[..., :3] - under) * alpha[..., None] + 0.5
        clear[at] = clear[at] * (1 - alpha) + 0.5


class Annotator:
    def __init__(self) -> None:
        self._keep = Kept()
        self._name = lru_cache(1024)(_name)

    def sprites(
        self,
        scene: Scene,
        view: View,
        keys: Sequence[Key],
        names: Sequence[Names],
        project: Projection | None = None,
        fades: bool = True,
    ) -> list[Sprite]:
        """`project` gives the pixels of points, or NaN, for a lens that `view` does not describe."""
        field, unit = (
            field_of(scene.terrain),
            max(math.sqrt(math.prod(view.size)) / _UNITS_ACROSS, _LEAST_UNIT),
        )
        parts = self._parts(scene.figure, field, view, keys, unit) if scene.figure else []
        if not any(one.texts for one in names):
            return parts
        size_px = max(round(_NAME_SIZE * unit), _LEAST_NAME_PX)
        texts, xy, offsets = self._keep(_laid_out, _Same(names), size_px)
        points = np.column_stack([xy, height_at(field, xy[:, 0], xy[:, 1])])
        if scene.water:
            points[:, 2] = np.maximum(points[:, 2], field.drawn_z(xy[:, 0], xy[:, 1], scene.water.level))
        boxes = np.tile(project(points) if project else view.project(points)[0], 2) + offsets
        strengths = placing.within(boxes, view.size, size_px)
        for part in parts:
            strengths *= placing.clearance(boxes, np.array(part.box), size_px)
        shown = np.flatnonzero(strengths > 0)
        in_sight = placing.unhidden(field, view, points[shown], size_px)
        if fades:
            opacities = placing.apart(boxes[shown], strengths[shown] * in_sight, size_px)
        else:
            opacities = placing.whole(boxes[shown].round(), in_sight)
        return parts + [
            Sprite(self._name(texts[index], size_px), round(boxes[index, 0]), round(boxes[index, 1]), opacity)
            for index, opacity in zip(shown.tolist(), opacities.tolist(), strict=True)
            if opacity > 0
        ]

    def _parts(
        self, figure: Figure, field: HeightField, view: View, keys: Sequence[Key], unit: float
    ) -> list[Sprite]:
        (width, height), margin, keep = view.size, round(16 * unit), self._keep
        parts: list[Sprite] = []

        def add(rgba: Pixels, x: int, y: int) -> Sprite:
            """From the right or the bottom, where a coordinate is not above 0."""
            rows, cols, _ = rgba.shape
            sprite = Sprite(rgba, x if x > 0 else width - cols + x, y if y > 0 else height - rows + y)
            if min(sprite.box) >= 0 and sprite.box[2] <= width and sprite.box[3] <= height:
                parts.append(sprite)
            return sprite

        free, floor = width - margin, 0
        if figure.credit and figure.credit.strip():
            credit = add(keep(_credit, figure.credit.strip(), unit, width), 0, 0)
            floor = height - credit.y if credit.x < 420 * unit else 0
        if figure.legend and keys:
            room = 0.3 * width, height - 4 * margin - floor
            free = add(keep(_legend, _Same(keys), unit, room), -margin, margin).x - margin
        if figure.title and figure.title.strip():
            add(keep(_title, figure.title.strip(), unit, free - margin), margin, margin)
        left = margin
        if figure.north:
            arrow = keep(_north, _north_on_screen(view, keep(_true_north, field)), unit)
            left = add(arrow, left, -margin - floor).box[2] + margin // 2
        # Only parallel rays have one scale, and only along the level.
        if figure.scale_bar and view.is_orthographic and abs(view.axes[0, 2]) < 1e-6:
            metres_per_px = round(float(np.linalg.norm(view.ray((1, 0))[0] - view.ray((0, 0))[0])), 9)
            add(keep(_scale, metres_per_px, unit), left, -margin - floor)
        return parts


class _Same:
    """Equal to another that holds the very same objects, or equal ones that have no arrays."""

    def __init__(self, items: Sequence[Any]) -> None:
        self.items = tuple(items)
        self._marks = [[id(v) if isinstance(v, tuple | list | np.ndarray) else v for v in it] for it in items]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and self._marks == other._marks


def _pixels(image: Image.Image) -> Pixels:
    return np.asarray(image)


def _name(words: str, size_px: int) -> Pixels:
    return _pixels(text.haloed(words, size_px))


def _title(words: str, unit: float, most_px: int) -> Pixels:
    return _pixels(panels.words(words, (30 if len(words) < 120 else 18) * unit, most_px, True))


def _credit(words: str, unit: float, most_px: int) -> Pixels:
    return _pixels(panels.words(words, max(12 * unit, 8), most_px - 1, False))


def _legend(keys: _Same, unit: float, most_px: tuple[float, float]) -> Pixels:
    return _pixels(panels.legend(keys.items, unit, most_px))


def _scale(metres_per_px: float, unit: float) -> Pixels:
    return _pixels(panels.scale_bar(metres_per_px, unit))


def _north(degrees: float, unit: float) -> Pixels:
    return _pixels(panels.north_arrow(degrees, unit))


def _laid_out(names: _Same, size_px: int) -> tuple[list[str], Floats, Floats]:
    """The texts, their places, and the box of each from its place's pixel. Later overlays come first."""
    texts = [words for one in names.items[::-1] for words in one.texts]
    xy, clear = (np.concatenate([one[key] for one in names.items[::-1]]) for key in (1, 2))
    width, height = np.array([text.haloed_size(words, size_px) for words in texts]).T
    bottom = np.where(clear > 0, -clear, height / 2)
    return texts, xy, np.column_stack([-width / 2, bottom - height, width / 2, bottom])


def _true_north(field: HeightField) -> Floats:
    """Its direction at the terrain's centre. With no CRS, or at a pole, it is the grid's."""
    place, centre = field.georeference, np.divide(field.extent_m, 2)
    if place and place.crs and (place.crs.is_projected or place.crs.is_geographic):
        lon, lat = place.to_lonlat(*centre)
        if abs(lat) < 89.9:
            return np.subtract(place.to_world(lon, lat + 1e-4), centre)
    return np.array([0.0, 1.0])


def _north_on_screen(view: View, north: Floats) -> float:
    """Degrees clockwise from the top. A low view flattens the ground no more than to a half."""
    right, _, forward = view.axes
    ahead = np.array([-right[1], right[0]]) * max(abs(forward[2]), 0.5)
    return round(math.degrees(math.atan2(north @ right[:2], north @ ahead)), 1)
