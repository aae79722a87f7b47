"""How much of the sky the clouds take, and what they do to its light."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from wgterrain.procedural.sky import Daylight
from wgterrain.procedural.textures import variation

_CLOUDED = np.array([0.92, 1.0, 1.14])  # the colour of light that has come through cloud


@cache
def _sorted_pattern() -> NDArray[np.float64]:
    """The values of `cloud_excess` in wgsl/lighting/clouds.wgsl, whose two terms are independent."""
    noise = variation(0) / 255
    broad = noise[..., 2].reshape(128, 2, 128, 2).mean((1, 3))
    return np.sort(0.8 * broad + 0.2 * noise[::2, ::2, 3].T, axis=None)


def cloud_threshold(cover: float) -> float:
    """The pattern is above it over that share of the ground. A full cover leaves no gap."""
    values = _sorted_pattern()
    return float(values[round((1 - cover) * (len(values) - 1))] - np.interp(cover, [0.9, 1], [0, 0.15]))


def overcast(day: Daylight, cover: float, sun_rise: float) -> Daylight:
    """Clouds grey the sky, and pass on some of the sunlight that they stop."""
    grey = cover**3
    passed = (day.sun + cover * (day.sun.mean() * _CLOUDED - day.sun)) * sun_rise * 0.36 * cover**0.35
    sky = day.sky + grey * (day.sky.mean() * 0.9 - day.sky) + passed
    horizon = 0.2 * day.cloud_sun.mean() + 0.6 * sky
    return day._replace(
        sky_map=day.sky_map + 0.9 * grey * (horizon - day.sky_map),
        sky=sky,
        cloud_sun=day.cloud_sun + grey * (0.6 * day.cloud_sun.mean() - day.cloud_sun),
        sunward_sky=day.sunward_sky * (1 - grey) + 0.25 * grey * sky,
    )
