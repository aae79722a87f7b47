"""A vector overlay's features, with their colours and their names."""

import logging
import math
from typing import Any, NamedTuple

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.images.picture import Pixels
from wgterrain.formats.vectors.reading import read_shapes
from wgterrain.formats.vectors.shapes import LINE, POINT, RING, Floats, Shapes, check_count
from wgterrain.heightfield.field import HeightField
from wgterrain.limits import MAX_NAMES
from wgterrain.render.keys import Key, Names
from wgterrain.render.overlays.placing import MissError, placed
from wgterrain.scene.colormaps import has_values, ramp_of, rgb
from wgterrain.scene.fields import suggest
from wgterrain.scene.overlays import Overlay

log = logging.getLogger(__name__)

_LINE_PX, _OUTLINE_PX = 3.0, 1.5
_MOST_KEYS = 12  # classes in the legend
_MISSING = "none", "null", "na", "n/a", "#n/a", "-"  # among numbers
_NO_VALUE = 160  # grey


class Sheet(NamedTuple):
    """The parts of one kind, which are all drawn alike. Colours are each feature's."""

    shapes: Shapes
    kind: int
    width_px: float
    strokes: Pixels
    fills: Pixels | None


def read_placed(source: Any, crs: str | None, layer: str | None, field: HeightField, name: str) -> Shapes:
    """Every layer that meets the terrain, as one."""
    found, misses = [], []
    for shapes in read_shapes(source, name, layer):
        try:
            if len(shapes.xy):
                found.append(placed(shapes._replace(crs=crs or shapes.crs), field, name))
        except MissError as error:
            misses.append(error)
    if not found:
        raise misses[0] if misses else InputError(f"{name}: has no points, lines or polygons to show")
    parts, features = np.cumsum([(0, 0), *((len(one.kinds), len(one.attributes)) for one in found)], 0).T
    check_count(sum(len(one.xy) for one in found), name)
    return Shapes(
        np.vstack([one.xy for one in found]),
        np.concatenate([one.parts + first for one, first in zip(found, parts, strict=False)]),
        np.concatenate([one.kinds for one in found]),
        np.concatenate([one.owners + first for one, first in zip(found, features, strict=False)]),
        [known for one in found for known in one.attributes],
        None,
    )


def styled(
    overlay: Overlay, shapes: Shapes, title: str, name: str, color: str
) -> tuple[list[Sheet], list[Key]]:
    """From the lowest sheet up, and their rows of the legend. `color` is for an overlay that gives none."""
    count, kinds = len(shapes.attributes), shapes.kinds[shapes.parts]
    if overlay.color_by is None and (overlay.colormap is not None or overlay.range is not None):
        raise InputError(f"{name}: colormap and range need color_by, the attribute that they colour")

    def plain(one: Any) -> Pixels:
        return np.tile(np.array(rgb(one), np.uint8), (count, 1))

    fill = None if overlay.fill is None else str(overlay.fill)
    stroke = str(overlay.color or (_hex(plain(fill)[0] * 0.55) if fill and RING in kinds else color))
    lines = outlines = plain(stroke)
    fills, main = plain(fill) if fill else None, int(kinds.max())
    keys = [Key(title, stroke, (fill or "") if main == RING else None, main == POINT)]
    if overlay.color_by is not None:
        lines, keys = _by_attribute(overlay, shapes, title, name, main)
        if fills is None:
            fills, outlines = lines, outlines if overlay.color else (lines * 0.55).astype(np.uint8)
        else:
            outlines = lines
    width = _LINE_PX if overlay.width is None else overlay.width
    styles: tuple[tuple[int, float, Pixels, Pixels | None], ...] = (
        (RING, _OUTLINE_PX if overlay.width is None else width, outlines, fills),
        (LINE, width, lines, None),
        (POINT, dot_px(width), lines, None),
    )
    sheets = [Sheet(shapes.only(kinds == style[0]), *style) for style in styles if style[0] in kinds]
    return sheets, keys


def dot_px(width_px: float) -> float:
    """A point shows on a line of the same overlay."""
    return min(3 * width_px, width_px + 6)


def _hex(color: Any) -> str:
    return "#" + bytes(np.asarray(color).astype(np.uint8)).hex()


def _attribute(shapes: Shapes, wanted: str, name: str) -> list[Any]:
    """Each feature's value, or None. Letter case matters only where two attributes differ by it alone."""
    known = list(dict.fromkeys(key for attributes in shapes.attributes for key in attributes))
    keys = [wanted] if wanted in known else [key for key in known if key.casefold() == wanted.casefold()]
    if not keys:
        remedy = suggest(wanted, known) if known else "its features have none"
        raise InputError(f"{name}: has no attribute {wanted!r}; {remedy}")
    values = (attributes.get(keys[0]) for attributes in shapes.attributes)
    return [None if value != value or str(value).strip() == "" else value for value in values]


def _by_attribute(
    overlay: Overlay, shapes: Shapes, title: str, name: str, kind: int
) -> tuple[Pixels, list[Key]]:
    """Numbers take a ramp, and anything else a colour for each class."""
    values = _attribute(shapes, str(overlay.color_by), name)
    shown = np.unique(shapes.owners[shapes.parts])
    heading = overlay.name or f"{title}: {overlay.color_by}"
    try:
        numbers = np.array(
            [math.nan if str(value).strip().lower() in _MISSING else float(value) for value in values]
        )
    except (TypeError, ValueError):
        if overlay.range is not None or has_values(overlay.colormap):
            raise InputError(
                f"{name}: {overlay.color_by} holds text, and a range or stops need numbers; remove them"
            ) from None
        classes = sorted({str(values[index]) for index in shown if values[index] is not None})
        ramp = ramp_of(overlay.colormap or "tab10", None, (0, 1))
        distinct = list(dict.fromkeys(map(tuple, ramp.colors)))
        colors = np.resize(distinct, (len(classes), 3)) if len(distinct) <= 20 else ramp.table(len(classes))
        table = dict(zip(classes, colors, strict=True))
        keys = [
            Key(text, None if kind == RING else _hex(c), _hex(c) if kind == RING else None, kind == POINT)
            for text, c in list(table.items())[:_MOST_KEYS]
        ]
        more = [Key(f"and {len(classes) - _MOST_KEYS} more")] * (len(classes) > _MOST_KEYS)
        chosen = [table.get(str(value), (_NO_VALUE,) * 3) for value in values]
        return np.array(chosen, np.uint8), [Key(heading), *keys, *more]
    found = numbers[shown][np.isfinite(numbers[shown])]
    span = (found.min(), found.max()) if len(found) else (0, 1)
    ramp = ramp_of(overlay.colormap or "viridis", overlay.range, span)
    return np.where(np.isnan(numbers)[:, None], np.uint8(_NO_VALUE), ramp(numbers)), [Key(heading, ramp=ramp)]


def names_of(overlay: Overlay, shapes: Shapes, field: HeightField, name: str) -> Names:
    """Points come first, in the file's order; then lines and areas, the largest first and each name once."""
    values = _attribute(shapes, str(overlay.label), name)
    starts = np.flatnonzero(np.r_[True, ~shapes.joined])
    owners, kinds = shapes.owners[shapes.parts[starts]], shapes.kinds[shapes.parts[starts]]
    on = shapes.xy.clip(0, field.extent_m)
    sizes = np.hypot(*(np.maximum.reduceat(on, starts) - np.minimum.reduceat(on, starts)).T)
    stops, width = np.r_[starts[1:], len(on)], _LINE_PX if overlay.width is None else overlay.width
    found: dict[object, tuple[str, Floats, float]] = {}
    for part in np.lexsort([-sizes, kinds]).tolist():
        value, xy = values[owners[part]], shapes.xy[starts[part] : stops[part]]
        text = " ".join((f"{value:.10g}" if isinstance(value, float) else str(value)).split())[:200]
        if value is None or (key := part if kinds[part] == POINT else text) in found:
            continue
        if len(found) == MAX_NAMES:
            log.warning("%s: only its first %s names are written, which is the limit", name, f"{MAX_NAMES:,}")
            break
        if kinds[part] == RING:
            first, last = np.searchsorted(owners, [owners[part], owners[part] + 1])
            rings = shapes.only(slice(starts[first], stops[last - 1]))
            at = _middle_of_area(rings, on[starts[part] : stops[part]])
        else:
            at = _middle_of_line(xy, field.extent_m)
        if at is not None:
            found[key] = text, at, {POINT: dot_px(width) / 2 + 1, LINE: width / 2 + 1, RING: 0}[kinds[part]]
    texts, places, clear = zip(*found.values(), strict=True) if found else ((), (), ())
    return Names(list(texts), np.reshape(places, (-1, 2)), np.array(clear, float))


def _middle_of_line(xy: Floats, extent_m: tuple[float, float]) -> Floats | None:
    """Of the part that is on the terrain."""
    if len(xy) > 1:
        along = np.r_[0, np.cumsum(np.hypot(*np.diff(xy, axis=0).T))]
        xy = np.column_stack([np.interp(np.linspace(0, along[-1], 129), along, axis) for axis in xy.T])
    xy = xy[((xy >= 0) & (xy <= extent_m)).all(1)]
    return xy[len(xy) // 2] if len(xy) else None


def _middle_of_area(rings: Shapes, outline: Floats) -> Floats | None:
    """The middle of the widest of a few cuts from west to east, the nearer its centre the better."""
    (west, south), (east, north) = outline.min(0), outline.max(0)
    (ax, ay), (bx, by) = rings.xy[:-1][rings.joined].T, rings.xy[1:][rings.joined].T
    best, widest = None, 0.0
    for share in 0.5, 0.35, 0.65, 0.2, 0.8:
        y = south + share * (north - south)
        cut = (ay > y) != (by > y)
        x = np.sort(ax[cut] + (y - ay[cut]) * (bx - ax)[cut] / (by - ay)[cut]).clip(west, east)
        widths = (x[1::2] - x[:-1:2]) * (1 - 2 * abs(share - 0.5))
        if len(widths) and widths.max() > widest:
            best, widest = np.array([x[2 * widths.argmax() :][:2].mean(), y]), widths.max()
    return best
