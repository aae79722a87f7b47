"""The sky and the light for a sun's elevation, on the Earth, the Moon or Mars.

The Earth's is single scattering. The coefficients are those of Hillaire, "A Scalable and Production Ready
Sky and Atmosphere Rendering Technique" (2020), with more aerosol. Lengths are kilometres.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

_RADIUS = 6360.0
_ALTITUDE = 1.0
_AIR_HEIGHT, _DUST_HEIGHT = 8.0, 1.2
_AIR = np.array([5.8e-3, 13.6e-3, 33.1e-3])
_DUST = 8e-3
_OZONE = np.array([0.65e-3, 1.88e-3, 0.085e-3]) * 15 / _AIR_HEIGHT  # spread like the air
_BEARINGS, _RISES, _STEPS = 48, 48, 16
SKY_MAP_SIZE = _BEARINGS, _RISES
_RISE = (((np.arange(_RISES) + 0.5) / _RISES) ** 2)[:, None, None]
_BEARING = (1 - 2 * ((np.arange(_BEARINGS) + 0.5) / _BEARINGS) ** 2)[None, :, None]  # its cosine
_NIGHT = np.array([0.5, 0.68, 1.0])  # the colour that the dark-adapted eye gives to dim light


class Daylight(NamedTuple):
    """Exposed radiances in linear RGB. Light is given as what a white, matt surface returns of it."""

    sky_map: Values  # (rises, bearings, 3), by the roots of sin(elevation) and of (1 - cos(bearing)) / 2
    sun: Values  # facing it
    cloud_sun: Values  # the same, high up
    sky: Values  # level
    sunward_sky: Values  # half of what a wall facing the sun gets over one facing away


def _column(height: Values, rise: Values, scale: float) -> Values:
    """The length of sea-level air on the way out, from `height` and with sin(elevation) `rise`."""
    grazing = math.sqrt(math.pi * _RADIUS / (2 * scale))
    upward = grazing / ((grazing - 1) * np.abs(rise) + 1) * np.exp(-height / scale)
    lowest = (_RADIUS + height) * np.sqrt(1 - np.minimum(rise, 0) ** 2) - _RADIUS
    return scale * np.where(rise >= 0, upward, 2 * grazing * np.exp(np.minimum(-lowest / scale, 9)) - upward)


def _sunlight(height: Values, rise: Values) -> Values:
    air, dust = (_column(height, rise, scale)[..., None] for scale in (_AIR_HEIGHT, _DUST_HEIGHT))
    return np.asarray(np.exp(-air * (_AIR + _OZONE) - dust * _DUST))


@lru_cache(4)
def daylight(elevation_deg: float, body: str = "earth") -> Daylight:
    day = {"earth": _on_earth, "moon": _on_the_moon, "mars": _on_mars}[body](elevation_deg)
    # Night is as under a moon behind a veil, opposite the sun: it casts no shadows, and models the ground.
    night = _NIGHT * np.interp(elevation_deg, [-7, 1], [1, 0])
    glow = (body != "moon") * night * (0.008 + 0.028 / (1 + 9 * _RISE)) * (0.75, 0.85, 1.1)
    return day._replace(
        sky_map=day.sky_map + glow,
        sky=day.sky + 0.34 * night,
        sunward_sky=day.sunward_sky - 0.34 * night * np.interp(elevation_deg, [-12, -5], [1, 0]),
        cloud_sun=day.cloud_sun - 0.06 * night * np.interp(elevation_deg, [-12, -5], [1, 0]),
    )


def _set_share(elevation_deg: float) -> float:
    """Of the sun's disc, above the horizon."""
    return min(max(elevation_deg + 0.5, 0), 1)


def _on_the_moon(elevation_deg: float) -> Daylight:
    """Shadows get their light from the ground round them."""
    rise = max(math.sin(math.radians(elevation_deg)), 0)
    sun = np.full(3, 1.55 / (0.25 + 0.75 * rise) ** 0.7 * _set_share(elevation_deg))
    return Daylight(np.zeros((_RISES, _BEARINGS, 3)), sun, 0 * sun, 0.012 * sun, -0.008 * sun)


def _on_mars(elevation_deg: float) -> Daylight:
    """Dust makes the sky butterscotch, and blue round a low sun. The colours follow the rovers' pictures."""
    rise, level = math.sin(math.radians(elevation_deg)), math.cos(math.radians(elevation_deg))
    off_sun = 1 - np.sqrt(1 - _RISE**2) * _BEARING * level - _RISE * rise
    bright = np.interp(elevation_deg, [-10, -4, 0, 8, 30], [0, 0.12, 0.35, 0.7, 1])
    halo = np.interp(elevation_deg, [-10, 0, 20], [0, 0.9, 0.25]) / (1 + 14 * off_sun) ** 2
    dust = bright * np.array([0.62, 0.36, 0.19]) * (0.32 + 0.68 / (1 + 5 * _RISE)) * (1.15 - 0.15 * off_sun)
    sky_map = dust * (1 - halo) + halo * np.array([0.5, 0.66, 0.9])
    sun = (
        np.array([2.3, 2.05, 1.75]) * np.interp(elevation_deg, [0, 15], [0.45, 1]) * _set_share(elevation_deg)
    )
    sky = bright * np.array([0.5, 0.35, 0.24])
    return Daylight(sky_map, sun, 0.4 * sun, sky, 0.3 * sky)


def _on_earth(elevation_deg: float) -> Daylight:
    # A low sun takes the colours of one that is lower still, so that dusk comes while the land is lit.
    angle_deg = elevation_deg * float(
        np.interp(elevation_deg, [0, 8, 30], [0.5, 0.55, 1]) if elevation_deg > 0 else 1
    )
    sun_rise, sun_level = math.sin(math.radians(angle_deg)), math.cos(math.radians(angle_deg))
    rise, bearing = _RISE, _BEARING
    toward = np.sqrt(1 - rise**2) * bearing * sun_level + rise * sun_rise

    # The lowest rays are lifted a little: in full they would redden the noon horizon.
    lifted = np.hypot(rise, 0.035)
    length = np.sqrt((_RADIUS * lifted) ** 2 + 2 * _RADIUS * 50) - _RADIUS * lifted
    edges = length * np.linspace(0, 1, _STEPS + 1) ** 2
    way, step = (edges[..., 1:] + edges[..., :-1]) / 2, np.diff(edges)[..., None]
    height = _ALTITUDE + way * lifted + way**2 / (2 * _RADIUS)
    air = np.exp(-height / _AIR_HEIGHT)[..., None] * step
    dust = np.exp(-height / _DUST_HEIGHT)[..., None] * step * _DUST
    depth = air * (_AIR + _OZONE) + dust
    seen = np.exp(depth - np.cumsum(depth, 2)) * -np.expm1(-depth) / depth

    direct = _sunlight(height, np.clip(sun_rise + way * toward / _RADIUS, -1, 1))
    angle = toward[..., None]
    air_phase = 3 / (16 * math.pi) * (1 + angle**2)
    dust_phase = (1 - 0.7**2) / (4 * math.pi * (1 + 0.7**2 - 1.4 * angle) ** 1.5)
    # Light that was scattered before arrives from all round, in the colour of the sky higher up.
    glow = _sunlight(np.array(18.0), np.array(sun_rise)) * np.array([0.55, 0.75, 1.0])
    again = glow * (0.012 + 0.05 * math.sqrt(max(sun_rise, 0)))
    scattered = direct * (air * _AIR * air_phase + dust * dust_phase) + again * (air * _AIR + dust)
    radiance = (seen * scattered).sum(2) + np.array([0.6e-5, 1e-5, 2.2e-5])

    rises = np.diff(np.linspace(0, 1, _RISES + 1) ** 2)[:, None, None]
    bearings = np.diff(2 * np.arcsin(np.linspace(0, 1, _BEARINGS + 1)))[None, :, None]
    arriving = radiance * rises * bearings * 2 / math.pi
    sky = (arriving * rise).sum((0, 1))
    sunward = (arriving * np.sqrt(1 - rise**2) * bearing).sum((0, 1)) / 2
    sun = _sunlight(np.array(_ALTITUDE), np.array(sun_rise)) / math.pi * _set_share(elevation_deg)
    cloud_sun = _sunlight(np.array(2.0), np.array(sun_rise)) / math.pi

    # The eye adapts to dusk, but not fully. Shadows are lifted, and a glaring sky is held back without losing
    # its colour, as a photographer would.
    level = float((sun * (0.25 + 0.75 * max(sun_rise, 0)) + 2 * sky).mean())
    exposure = 4.9 * (0.24 / (level + 4e-4)) ** 0.76
    radiance = radiance * exposure * 1.7
    radiance /= np.hypot(1, radiance.max(-1, keepdims=True) / 1.25)
    shade = exposure * float(np.interp(elevation_deg, [-6, 3, 20], [2.3, 3.4, 2.3]))
    return Daylight(radiance, sun * exposure, cloud_sun * exposure * 0.6, sky * shade, sunward * shade)
