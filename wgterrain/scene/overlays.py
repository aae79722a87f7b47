"""The user's own data on the ground, contours, and what makes a picture a figure."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.embedded import Embedded, embed_array, embed_shapes
from wgterrain.scene import fields
from wgterrain.scene.material import _color, _colormap

_WIDTH = fields.number(0, 64)


@dataclasses.dataclass(frozen=True)
class _Source(fields.File):
    def _one(self, value: Any) -> Any:
        if isinstance(value, Embedded):
            return value
        if isinstance(value, dict | list | tuple) or hasattr(value, "__geo_interface__"):
            return embed_shapes(value)
        if hasattr(value, "coords") and hasattr(value, "dims"):
            return embed_array(value)
        if isinstance(value, np.ma.MaskedArray):
            value = np.where(np.ma.getmaskarray(value), False if value.dtype == bool else np.nan, value.data)
        if not isinstance(value, str | np.ndarray) and not hasattr(value, "__fspath__"):
            raise fields.refuse(value, "the name of a file, an array, or shapes with a __geo_interface__")
        return super()._one(value)


def _crs(value: Any) -> str:
    return f"EPSG:{value}" if isinstance(value, int) else str(value).strip()


@dataclass(frozen=True, eq=False)
class Overlay(fields.Table):
    """Lines, points, polygons or a raster, painted on the ground. Later overlays lie over earlier ones.

    `width` is in pixels of the final picture. `label` and `color_by` name attributes of the features.
    `crs` is for data that state none, and `layer` picks one of a file's several.
    """

    source: Any
    color: str | Sequence[int] | None = None
    width: float | None = None
    fill: str | Sequence[int] | None = None
    opacity: float = 1.0
    label: str | None = None
    color_by: str | None = None
    colormap: Any = None
    range: tuple[float, float] | None = None
    name: str | None = None
    crs: Any = None
    layer: str | None = None

    _CHECKS: ClassVar = {
        "source": _Source(),
        "color": _color,
        "width": _WIDTH,
        "fill": _color,
        "opacity": fields.number(0, 1),
        "label": fields.text,
        "color_by": fields.text,
        "colormap": _colormap,
        "range": fields.span(-1e30, 1e30),
        "name": fields.text,
        "crs": _crs,
        "layer": fields.text,
    }


@dataclass(frozen=True, eq=False)
class Contours(fields.Table):
    """Lines of equal true height, `interval` metres apart. Every fifth is bolder."""

    interval: float | None = None
    color: str | Sequence[int] = "#5a3a20"
    width: float = 1.0

    _CHECKS: ClassVar = {"interval": fields.number(0.01), "color": _color, "width": _WIDTH}


@dataclass(frozen=True, eq=False)
class Figure(fields.Table):
    """What is drawn over the finished picture.

    The legend, the scale bar and the north arrow are on unless set to False. A credit with no title is
    no more than a credit: there they are off unless set to True.
    """

    title: str | None = None
    credit: str | None = None
    legend: bool | None = None
    scale_bar: bool | None = None
    north: bool | None = None

    _CHECKS: ClassVar = {
        "title": fields.text,
        "credit": fields.text,
        "legend": fields.flag,
        "scale_bar": fields.flag,
        "north": fields.flag,
    }

    def __post_init__(self) -> None:
        super().__post_init__()
        for key in "title", "credit":
            if len(getattr(self, key) or "") > 1000:
                raise InputError(f"figure {key}: is over the limit of 1,000 characters; shorten it")
        for key in "legend", "scale_bar", "north":
            if getattr(self, key) is None:
                object.__setattr__(self, key, self.title is not None or self.credit is None)


def titled(figure: Figure | None, title: str) -> Figure:
    """A figure that was only a credit becomes a whole one."""
    if figure is None or figure == Figure(credit=figure.credit):
        return Figure(title, figure.credit if figure else None)
    return dataclasses.replace(figure, title=title)


def overlay_name(overlay: Overlay, number: int) -> str:
    """In the legends. `number` counts from 1, and names an overlay that has no better name."""
    return overlay.name or (overlay.source.stem if isinstance(overlay.source, Path) else f"overlay {number}")
