"""The sky and the light, as wgsl/lighting/atmosphere.wgsl binds them."""

import math

import numpy as np

from wgterrain.gpu import textures
from wgterrain.gpu.device import Gpu
from wgterrain.gpu.mipmaps import mipmapped
from wgterrain.gpu.structs import Struct
from wgterrain.heightfield.field import HeightField
from wgterrain.procedural.sky import daylight
from wgterrain.procedural.textures import variation
from wgterrain.render.bindings import Atmosphere, Variation
from wgterrain.render.sun import towards_sun
from wgterrain.scene.camera import Vector
from wgterrain.scene.scene import Sun

LIGHT = Struct(
    "Light",
    to_sun="vec3f",
    haze_per_m="f32",
    sun="vec3f",  # all radiances are exposed already
    haze_height_m="f32",
    sky="vec3f",  # what white level ground returns of the sky's light
    haze_floor_m="f32",
    sunward_sky="vec3f",  # what a wall that faces the sun gets more than one that faces away
    bounce="vec3f",
    cloud_sun="vec3f",
    sun_heading="vec2f",
)

_GROUND_ALBEDO = np.array([0.16, 0.16, 0.11])


class GpuSky:
    def __init__(self, gpu: Gpu) -> None:
        sky_map = textures.create(gpu, daylight(90).sky_map.shape[1::-1], "rgba16float")
        noise = Variation(mipmapped(gpu, variation(0), "rgba8unorm"))
        self._gpu, self.atmosphere = gpu, Atmosphere(gpu.uniform(LIGHT.size), sky_map, noise)
        self._set_for: object = None

    def update(self, sun: Sun, field: HeightField, relief: tuple[float, float] | None) -> None:
        low, high = (m * field.exaggeration for m in relief or field.relief)
        if self._set_for == (state := (sun, low, high, field.extent_m)):
            return
        self._set_for = state
        self._middle_z, self._extent_m = (low + high) / 2, field.extent_m
        day, towards = daylight(sun.elevation), towards_sun(sun)
        textures.write(
            self._gpu,
            self.atmosphere.sky_map,
            np.pad(day.sky_map, ((0, 0), (0, 0), (0, 1))).astype(np.float16),
        )
        size_m = math.hypot(*field.extent_m)
        light = LIGHT.pack(
            to_sun=towards,
            sun_heading=(math.sin(math.radians(sun.azimuth)), math.cos(math.radians(sun.azimuth))),
            sun=day.sun,
            cloud_sun=day.cloud_sun,
            sky=day.sky,
            sunward_sky=day.sunward_sky,
            bounce=_GROUND_ALBEDO * 0.5 * (day.sun * max(towards[2], 0) + day.sky),
            # Clearer air over a larger terrain, so that its far side shows; thicker at dusk.
            haze_per_m=(0.5 + 0.12 * float(np.interp(sun.elevation, [2, 20], [1, 0]))) / (size_m + 12e3),
            haze_floor_m=low,
            haze_height_m=max(1.5 * (high - low), 0.15 * size_m),
        )
        self._gpu.write(self.atmosphere.light, light)

    def horizon_dip(self, eye: Vector) -> float:
        """As from a height on the Earth, the horizon sinks as the eye rises: to the terrain's far side."""
        (x, y, z), (width, depth) = eye, self._extent_m
        return min(max((z - self._middle_z) / math.hypot(max(x, width - x), max(y, depth - y)), 0), 0.25)
