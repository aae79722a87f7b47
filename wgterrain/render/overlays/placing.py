"""From a file's coordinates to the world's."""

import logging
import math
from typing import Any

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.vectors.shapes import LONLAT, RING, Floats, Shapes
from wgterrain.heightfield.field import HeightField

log = logging.getLogger(__name__)

WORLD = "world"
_MARGIN = 0.25  # of the terrain, round it: shapes are cut off there, well out of sight
_STRAIGHT_M = 4000.0  # no projection bends a shorter segment by much more than a metre


def parse_crs(text: Any, name: str) -> Any:
    from rasterio.crs import CRS

    try:
        return CRS.from_user_input(text)
    except ValueError:
        raise InputError(
            f'{name}: {str(text)[:60]!r} is no known CRS; give one such as "EPSG:4326"'
        ) from None


def placed(shapes: Shapes, field: HeightField, name: str) -> Shapes:
    """What is on or near the terrain, in world metres. If nothing is, the error says where both are."""
    crs = _crs_of(shapes, field, name)
    box = box_in(crs, field, name)
    xy = _nearest_turn(shapes, box) if crs != WORLD and crs.is_geographic else shapes.xy
    if not _meets(shapes._replace(xy=xy), box):
        swapped = _meets(shapes._replace(xy=xy[:, ::-1] if crs == WORLD else shapes.xy[:, ::-1]), box)
        raise missing(name, np.array([shapes.xy.min(0), shapes.xy.max(0)]), box, crs, swapped)
    size = box[1] - box[0]
    shapes = _clipped(shapes._replace(xy=xy), box[0] - _MARGIN * size, box[1] + _MARGIN * size)
    if crs == WORLD:
        return shapes
    assert field.georeference
    if crs and crs != field.georeference.crs:  # what is straight in one CRS is a curve in another
        shapes = shapes.divided(_STRAIGHT_M * math.hypot(*size) / math.hypot(*field.extent_m), 64)
    xy = np.column_stack(field.georeference.from_crs(crs, *shapes.xy.T))
    return shapes._replace(xy=xy).only(np.isfinite(xy.sum(1)))


class MissError(InputError):
    """The data lie off the terrain."""


def missing(name: str, extent: Floats, box: Floats, crs: Any, swapped: bool) -> MissError:
    """Both are their least and their greatest x and y."""
    axes = ("longitude", "latitude") if crs != WORLD and crs.is_geographic else ("x", "y")

    def told(corners: Floats) -> str:
        spans = zip(axes, np.round(corners.T, 4 if axes[0] != "x" else 1), strict=True)
        return " and ".join(f"{axis} {low:.10g} to {high:.10g}" for axis, (low, high) in spans)

    hint = f"its axes look swapped: the {axes[0]} comes first" if swapped else "check the CRS of both"
    return MissError(
        f"{name}: misses the terrain. It spans {told(extent)}, and the terrain {told(box)}; {hint}"
    )


def box_in(crs: Any, field: HeightField, name: str) -> Floats:
    """The terrain's least and greatest x and y."""
    if crs == WORLD:
        return np.array([(0, 0), field.extent_m], float)
    assert field.georeference
    try:
        return field.georeference.box_in(crs)
    except Exception as error:  # PROJ's errors have no public base class
        raise InputError(
            f"{name}: its CRS cannot be related to the terrain's ({error}); correct one of them"
        ) from None


def _crs_of(shapes: Shapes, field: HeightField, name: str) -> Any:
    place, stated = field.georeference, shapes.crs
    may_be_degrees = np.abs(shapes.xy).max() <= 360
    if stated and stated.lower() == WORLD:
        return WORLD
    if not (place and place.crs):
        if stated and not (place and not may_be_degrees and _meets(shapes, place.box_in(None))):
            raise InputError(
                f"{name}: has a CRS and the terrain has none; give the terrain's with --crs, "
                'or set crs = "world" if the overlay is in metres from the south-west corner'
            )
        if place and _meets(shapes, place.box_in(None)):
            return _Local()
        if may_be_degrees and 0 < np.ptp(shapes.xy, axis=0).max() < min(1, *field.cell_size):
            log.warning("%s: looks like degrees, but the terrain has no CRS; give it with --crs", name)
        return WORLD
    if stated and stated != LONLAT:
        return parse_crs(stated, name)
    if stated or may_be_degrees:
        return place.lonlat_crs
    if not place.crs.is_geographic and _meets(shapes, place.box_in(None)):
        log.warning("%s: states no CRS, so it is taken to be in the terrain's", name)
        return place.crs
    if _meets(shapes, box_in(WORLD, field, name)):
        log.warning("%s: states no CRS, so it is taken as metres from the south-west corner", name)
        return WORLD
    return place.crs


class _Local:
    """The coordinates of a grid that has no CRS."""

    is_geographic = False

    def __bool__(self) -> bool:
        return False


def _meets(shapes: Shapes, box: Floats) -> bool:
    """Whether the box round any one part does."""
    starts = np.flatnonzero(np.r_[True, ~shapes.joined])
    low, high = np.minimum.reduceat(shapes.xy, starts), np.maximum.reduceat(shapes.xy, starts)
    return bool(((low <= box[1]) & (high >= box[0])).all(1).any())


def _nearest_turn(shapes: Shapes, box: Floats) -> Floats:
    """Longitudes may count from 0 to 360, and a track may cross the antimeridian."""
    lon, middle = shapes.xy[:, 0], box[:, 0].mean()
    if box[1, 0] - box[0, 0] < 180:
        steps = np.diff(lon)
        # Away from that line, a polygon's long side is more likely that of a box round most of the world.
        is_box = (shapes.kinds[shapes.parts[1:]] == RING) & (abs(middle % 360 - 180) > 30)
        is_leap = (np.abs(steps) > np.where(is_box, 350, 270)) & (np.abs(steps) < 359.9999)
        jumps = np.round(steps / 360) * (shapes.joined & is_leap)
        lon = lon - 360 * np.r_[0, np.cumsum(jumps)]
    starts = np.flatnonzero(np.r_[True, ~shapes.joined])
    centres = (np.minimum.reduceat(lon, starts) + np.maximum.reduceat(lon, starts)) / 2
    turns = np.repeat(np.round((centres - middle) / 360), np.diff(np.r_[starts, len(lon)]))
    return np.column_stack([lon - 360 * turns, shapes.xy[:, 1]])


def _clipped(shapes: Shapes, low: Floats, high: Floats) -> Shapes:
    """What is outside the box is pressed on to its sides, so that rings stay closed."""
    for axis, side, sign in (0, low[0], -1), (0, high[0], 1), (1, low[1], -1), (1, high[1], 1):
        xy = shapes.xy
        if not (is_out := sign * (xy[:, axis] - side) > 0).any():
            continue
        at = np.flatnonzero(shapes.joined & (is_out[:-1] != is_out[1:]))
        share = (side - xy[at, axis]) / (xy[at + 1, axis] - xy[at, axis])
        cuts = xy[at] + share[:, None] * (xy[at + 1] - xy[at])
        shapes = shapes._replace(
            xy=np.insert(xy, at + 1, cuts, 0), parts=np.insert(shapes.parts, at + 1, shapes.parts[at])
        )
        is_out = np.insert(is_out, at + 1, False)
        shapes.xy[is_out, axis] = side
        has_inside = np.bincount(shapes.parts, ~is_out, len(shapes.kinds)) > 0
        is_end = np.r_[True, ~shapes.joined] | np.r_[~shapes.joined, True]
        shapes = shapes.only((~is_out | is_end) & has_inside[shapes.parts])
    return shapes
