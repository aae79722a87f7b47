"""Where the sun is."""

import math

from wgterrain.scene.camera import Vector
from wgterrain.scene.scene import Sun


def towards_sun(sun: Sun) -> Vector:
    azimuth, elevation = math.radians(sun.azimuth), math.radians(sun.elevation)
    return (
        math.sin(azimuth) * math.cos(elevation),
        math.cos(azimuth) * math.cos(elevation),
        math.sin(elevation),
    )
