"""What lies under a pixel."""

import math
from dataclasses import dataclass

import numpy as np

from wgterrain.errors import InputError
from wgterrain.render.view import View
from wgterrain.scene.terrain import Terrain, field_of
from wgterrain.viewer.navigation import Point

Pixel = tuple[float, float]


@dataclass(frozen=True)
class Reading:
    """`position` is in the drawn world. The height and the slope are the true ones."""

    position: Point
    height_m: float
    slope_deg: float
    lonlat: tuple[float, float] | None


def ground_under(terrain: Terrain, view: View, pixel: Pixel) -> Point | None:
    hit: Point = terrain.raycast(*view.ray(pixel))[0]
    return None if np.isnan(hit[0]) else hit


def anchor_under(terrain: Terrain, view: View, pixel: Pixel) -> Point:
    """The ground at a pixel or, in the sky, a point as far away as the ground in the picture's middle."""
    hit = ground_under(terrain, view, pixel)
    if hit is not None:
        return hit
    middle = ground_under(terrain, view, view.centre_px)
    reach_m = math.dist(view.eye, centre_of(terrain) if middle is None else middle)
    origin, direction = view.ray(pixel)
    return origin + direction * max(reach_m, 1.0)


def centre_of(terrain: Terrain) -> Point:
    width, depth = field_of(terrain).extent_m
    return np.array([width / 2, depth / 2, sum(field_of(terrain).store.range) / 2 * terrain.exaggeration])


def read_ground(terrain: Terrain, point: Point) -> Reading:
    x, y, z = point
    field, normal = field_of(terrain), terrain.normal_at(x, y)
    rise = (normal[:2] / normal[2] + field.level_slopes(x, y)) / field.exaggeration
    try:
        lon, lat = terrain.to_lonlat(x, y)
        lonlat = float(lon), float(lat)
    except InputError:
        lonlat = None
    height_m = field.true_height_m(x, y, z)
    return Reading(point, float(height_m), math.degrees(math.atan(math.hypot(*rise))), lonlat)
