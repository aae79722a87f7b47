"""The sun and the air."""

import math
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, ClassVar

from wgterrain.errors import InputError
from wgterrain.heightfield.georeference import EARTH_RADIUS_M, Georeference
from wgterrain.scene import fields
from wgterrain.scene.material import _color


def _moment(value: Any) -> datetime:
    wanted = "a date and a time with its offset from UTC, such as 2026-06-21T06:30-07:00 or 2026-06-21T13:30Z"
    try:
        if isinstance(value, str):
            value = datetime.fromisoformat(re.sub(r" *(UTC|GMT) *(?=[-+])| +(?=[-+Z])", "", _zulu(value)))
        if isinstance(value, datetime) and value.utcoffset() is not None:
            value.astimezone(UTC)  # overflows at the calendar's ends
            return value
    except (ValueError, OverflowError):
        pass
    raise InputError(f"{str(value)[:40]!r} must be {wanted}")


def _zulu(text: str) -> str:
    return re.sub(r"(UTC|GMT)$", "Z", text.strip().upper().replace("\u2212", "-"))


@dataclass(frozen=True, eq=False)
class Sun(fields.Table):
    """Degrees clockwise from north, and above the horizon; or `when`, for the true sun of the place."""

    azimuth: float = 225.0
    elevation: float = 30.0
    shadows: bool = True
    when: datetime | str | None = None

    _CHECKS: ClassVar = {
        "azimuth": fields.number(),
        "elevation": fields.number(-90, 90),
        "shadows": fields.flag,
        "when": _moment,
    }

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.when and (self.azimuth, self.elevation) != (Sun.azimuth, Sun.elevation):
            raise InputError("sun: when gives the azimuth and the elevation; give it or them, not both")


@dataclass(frozen=True, eq=False)
class Sky(fields.Table):
    """The air, and how light becomes a picture. `fog` is the top of a valley fog, in true metres."""

    haze: float = 1.0
    clouds: float = 0.0
    fog: float | None = None
    exposure: float = 0.0
    look: str = "natural"
    background: Any = None

    _CHECKS: ClassVar = {
        "haze": fields.number(0, 100),
        "clouds": fields.number(0, 1),
        "fog": fields.number(),
        "exposure": fields.number(-16, 16),
        "look": fields.choice("natural", "map"),
        "background": _color,
    }


@lru_cache(16)
def true_sun(when: datetime, shadows: bool, place: Georeference | None) -> Sun:
    """As it is seen from the terrain's centre, with its azimuth from the grid's north."""
    from astral import Observer
    from astral.sun import zenith_and_azimuth

    if not (place and place.wkt):
        raise InputError("sun when: the terrain has no CRS, so no place; give --crs, or --sun in place of it")
    if place.radius_m != EARTH_RADIUS_M:
        raise InputError("sun when: the terrain is not on the Earth; give an azimuth and an elevation")
    (rows, columns), (east_m, north_m) = place.shape, place.cell_size
    x, y = (columns - 1) * east_m / 2, (rows - 1) * north_m / 2
    lon, lat = map(float, place.to_lonlat(x, y))
    if not math.isfinite(lon + lat):
        raise InputError("sun when: the terrain's centre lies outside its CRS; give the right one with --crs")
    lat = min(max(lat, -89.8), 89.8)  # a pole has no north
    zenith, bearing = zenith_and_azimuth(Observer(lat, lon), when.astimezone(UTC))
    # A short step towards the sun shows its bearing on the grid, whatever the projection turns or shears.
    east, north = (
        math.sin(math.radians(bearing)) / math.cos(math.radians(lat)),
        math.cos(math.radians(bearing)),
    )
    xs, ys = place.to_world([lon, lon + 1e-4 * east], [lat, lat + 1e-4 * north])
    return Sun(math.degrees(math.atan2(xs[1] - xs[0], ys[1] - ys[0])) % 360, 90 - zenith, shadows)
