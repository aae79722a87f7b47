"""The sky and the light, as shared/atmosphere.wgsl binds them."""

import math

import numpy as np

from wgterrain.engine.layout import extent_m
from wgterrain.gpu import textures
from wgterrain.gpu.context import Context
from wgterrain.gpu.structs import LIGHT
from wgterrain.procedural.sky import daylight
from wgterrain.procedural.textures import variation
from wgterrain.scene.camera import Vector
from wgterrain.scene.scene import Scene
from wgterrain.scene.terrain import field_of

_GROUND_ALBEDO = np.array([0.16, 0.16, 0.11])


def to_sun(scene: Scene) -> tuple[float, float, float]:
    azimuth, elevation = math.radians(scene.sun.azimuth), math.radians(scene.sun.elevation)
    return (
        math.sin(azimuth) * math.cos(elevation),
        math.cos(azimuth) * math.cos(elevation),
        math.sin(elevation),
    )


class GpuLight:
    def __init__(self, gpu: Context) -> None:
        self._sky_map = textures.create(gpu, daylight(90).sky_map.shape[1::-1], "rgba16float")
        self.gpu = gpu.having(
            light=gpu.uniform(LIGHT.dtype.itemsize),
            sky_map=self._sky_map,
            variation_map=textures.mipmapped(gpu, variation(0), "rgba8unorm"),
        )
        self._set_for: object = None

    def update(self, scene: Scene) -> None:
        terrain, sun = scene.terrain, scene.sun
        low, high = (m * terrain.exaggeration for m in scene.material.relief or field_of(terrain).relief)
        if self._set_for == (state := (sun, low, high, extent_m(terrain))):
            return
        self._set_for = state
        self._middle_z, self._extent_m = (low + high) / 2, extent_m(terrain)
        day, towards = daylight(sun.elevation), to_sun(scene)
        textures.write(
            self.gpu, self._sky_map, np.pad(day.sky_map, ((0, 0), (0, 0), (0, 1))).astype(np.float16)
        )
        size_m = math.hypot(*extent_m(terrain))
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
        self.gpu.device.queue.write_buffer(self.gpu.resources["light"], 0, light)

    def horizon_dip(self, eye: Vector) -> float:
        """As from a height on the Earth, the horizon sinks as the eye rises: to the terrain's far side."""
        (x, y, z), (width, depth) = eye, self._extent_m
        return min(max((z - self._middle_z) / math.hypot(max(x, width - x), max(y, depth - y)), 0), 0.25)
