"""A scene's biome: the one that its material names, or that of the body and the place that its CRS gives."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from wgterrain.heightfield.georeference import Georeference
from wgterrain.scene.climate import climate_at
from wgterrain.scene.scene import Scene
from wgterrain.scene.terrain import field_of

NEVER_M = 1e5  # a line that no ground reaches; its negative is one that all ground is over

_RADII_M = {"moon": 1_737_400, "mars": 3_389_500}
# Northern latitudes, and the limits of trees and of summer snow there on mountains near a sea.
_LATITUDES = (0, 20, 29, 38, 43, 47, 52, 58, 64, 70, 74, 90)
_TREE_LINES_M = (3700, 3900, 3950, 3200, 2500, 1950, 1600, 1050, 800, 300, -200, -1000)
_SNOW_LINES_M = (4900, 5400, 5550, 4100, 3200, 2500, 2150, 1700, 1300, 1000, 700, -300)


class _Usual(NamedTuple):
    latitudes: tuple[float, float, float]  # the least, the usual and the most
    wetness: float
    lift_m: float  # of both lines: they are higher in dry air, far from the sea


_USUAL = {
    "temperate": _Usual((25, 46, 58), 0.7, 0),
    "boreal": _Usual((50, 62, 67), 0.85, 400),
    "tundra": _Usual((66, 70, 90), 0.5, 0),
    "mediterranean": _Usual((32, 40, 43), 0.4, 0),
    "steppe": _Usual((25, 42, 50), 0.2, 400),
    "desert": _Usual((15, 25, 40), 0.0, 600),
    "tropical": _Usual((0, 5, 23), 1.0, 0),
}


class Biome(NamedTuple):
    """The lines are in true metres. `body` is "earth", "moon" or "mars"."""

    name: str
    body: str
    tree_line_m: float
    snow_line_m: float
    wetness: float  # from 0 for desert to 1 for rain forest
    latitude: float | None  # of the terrain's centre, if it has a CRS
    reason: str  # why it was chosen
    is_generic: bool = False  # nothing names or places it, so its lines follow the relief


def biome_of(scene: Scene) -> Biome:
    """Quick enough to ask for in every frame. An edit does not change it."""
    field, material = field_of(scene.terrain), scene.material
    return _resolve(material.biome, field.georeference, material.relief or field.relief)


def describe_biome(biome: Biome) -> str:
    lines = (("trees to", biome.tree_line_m), ("snow from", biome.snow_line_m))
    heights = [f"{name} {round(m, -1):,.0f} m" for name, m in lines if abs(m) < NEVER_M]
    return ", ".join([f"{biome.name} ({biome.reason})", *heights])


def _alpine_share(relief: tuple[float, float]) -> float:
    """Snow and grey rock take a great relief or a great height: the rim of a canyon has neither."""
    low, high = relief
    return float(max(np.interp(high - low, [1900, 2400], [0, 1]), np.interp(high, [2900, 3250], [0, 1])))


@lru_cache(maxsize=16)
def _resolve(asked: str, place: Georeference | None, relief: tuple[float, float]) -> Biome:
    body, lon, lat = _whereabouts(place)
    found, wetness = body, 0.0
    if body == "earth" and lon is not None and lat is not None:
        found, wetness = climate_at(lon, lat)
    name = found if asked == "auto" else asked
    reason = "as asked" if asked != "auto" else "from its CRS" if body != "earth" else "from its climate"
    if name in _RADII_M:
        return Biome(name, name, -NEVER_M, NEVER_M, 0.0, lat, reason)
    if name == "earth" or (name == "temperate" and lat is None):
        return _generic(relief, "as the terrain has no CRS" if asked == "auto" else reason, asked == "auto")
    usual = _USUAL[name]
    # The southern oceans are colder than the northern lands.
    poleward = usual.latitudes[1] if lat is None else max(lat, -lat, -1.2 * lat - 2)
    if name != found:
        poleward, wetness = float(np.clip(poleward, *usual.latitudes[::2])), usual.wetness
    lift_m = usual.lift_m * np.interp(poleward, [45, 65], [1, 0.25])
    tree_m, snow_m = (np.interp(poleward, _LATITUDES, m) + lift_m for m in (_TREE_LINES_M, _SNOW_LINES_M))
    return Biome(
        name, "earth", -NEVER_M if name == "tundra" else float(tree_m), float(snow_m), wetness, lat, reason
    )


def _whereabouts(place: Georeference | None) -> tuple[str, float | None, float | None]:
    """The body, and the centre's longitude and latitude. Airless worlds other than Mars pass for the Moon."""
    if not place or not place.wkt or not (place.crs.is_geographic or place.crs.is_projected):
        return "earth", None, None
    radii = {"earth": 6_371_000, **_RADII_M}
    body = next((name for name, m in radii.items() if abs(place.radius_m / m - 1) < 0.01), "moon")
    (rows, columns), (east_m, north_m) = place.shape, place.cell_size
    lon, lat = map(float, place.to_lonlat((columns - 1) * east_m / 2, (rows - 1) * north_m / 2))
    return (body, lon, lat) if math.isfinite(lon + lat) else (body, None, None)


def _generic(relief: tuple[float, float], reason: str, is_generic: bool) -> Biome:
    """The heights of a made-up terrain say little of its climate, so only a great relief has snow."""
    low, high = relief
    span = high - low
    snowy = _alpine_share(relief) * float(np.interp(span, [300, 1200, 3700, 8500], [0, 0.45, 0.56, 0.56]))
    snow_m = high - snowy * span if snowy > 0.02 else NEVER_M
    tree_m = snow_m - 0.22 * span if snowy > 0.02 else NEVER_M
    return Biome("temperate", "earth", tree_m, snow_m, 0.55, None, reason, is_generic)
