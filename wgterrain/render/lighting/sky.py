"""The sky and the light, as wgsl/lighting/atmosphere.wgsl binds them."""

import math
from dataclasses import replace

import numpy as np

from wgterrain.gpu import textures
from wgterrain.gpu.device import Gpu
from wgterrain.gpu.mipmaps import mipmapped
from wgterrain.gpu.structs import Struct
from wgterrain.heightfield.field import HeightField
from wgterrain.procedural.sky import SKY_MAP_SIZE, Daylight, daylight
from wgterrain.procedural.textures import variation
from wgterrain.render.bindings import Atmosphere, Variation
from wgterrain.render.kept import Kept
from wgterrain.render.lighting.hinterland import dry_outline, hinterland
from wgterrain.render.lighting.weather import cloud_threshold, overcast
from wgterrain.render.sun import towards_sun
from wgterrain.scene.biome import Biome, biome_of
from wgterrain.scene.camera import Vector
from wgterrain.scene.scene import Scene, sun_of
from wgterrain.scene.subject import is_torn
from wgterrain.scene.terrain import field_of

LIGHT = Struct(
    "Light",
    to_sun="vec3f",
    haze_per_m="f32",
    sun="vec3f",  # all radiances are as the eye has adapted to them
    haze_height_m="f32",
    sky="vec3f",  # what white level ground returns of the sky's light
    haze_floor_m="f32",
    sunward_sky="vec3f",  # what a wall that faces the sun gets more than one that faces away
    exposure="f32",  # a factor
    bounce="vec3f",
    edge_haze_per_m="f32",  # how soon the terrain's far edge melts into the plain
    plain="vec3f",  # the radiance of what lies under the horizon, round the terrain
    high_clouds="f32",
    cloud_sun="vec3f",
    stars="f32",
    hinterland="vec3f",  # the plain's, beside a sea
    background="vec3f",  # display values
    sun_heading="vec2f",
    cirrus_start="vec2f",  # in their pattern, so that each place has its own
    ranges="f32",  # how much far ranges show in the mist
    clouds_per_m="f32",  # repeats of their pattern
    cloud_threshold="f32",
    edge_haze_top_m="f32",  # as drawn; it thins out above
    plain_haze="f32",  # the sine under the horizon at which half of the plain shows
    most_haze="f32",  # an optical depth, which leaves a sea its horizon
    cloud_shadows="f32",
    fog_top_m="f32",  # true
    fog_soft_m="f32",  # the depth at which it is at its thickest
)

_MAP_SKY_ELEVATION = 45.0  # a map's sky is always that of the day
_COUNTRY_M = 3000.0  # across; a smaller terrain is a site, which is seen to its edge
_GROUND_ALBEDOS = {"earth": (0.16, 0.16, 0.11), "moon": (0.2, 0.2, 0.2), "mars": (0.3, 0.17, 0.09)}
_CLOUD_SEA = 0.5, 0.53, 0.58
_REGOLITH = 0.112, 0.11, 0.107
_DRY_PLAIN, _WET_PLAIN = np.array([0.15, 0.12, 0.085]), np.array([0.02, 0.045, 0.025])


class GpuSky:
    def __init__(self, gpu: Gpu) -> None:
        self._keep = Kept()
        sky_map = textures.create(gpu, SKY_MAP_SIZE, "rgba16float")
        noise = Variation(mipmapped(gpu, variation(0), "rgba8unorm"))
        self._gpu, self.atmosphere = gpu, Atmosphere(gpu.uniform(LIGHT.size), sky_map, noise)
        self._set_for: object = None

    def update(self, scene: Scene) -> None:
        sun, sky, field, biome = sun_of(scene), scene.sky, field_of(scene.terrain), biome_of(scene)
        low, high = (m * field.exaggeration for m in scene.material.relief or field.relief)
        self._field, self._middle_z = field, (low + high) / 2
        self._sea_m = scene.water.level if scene.water and scene.water.sea else None
        is_whole = field.opacity is None and self._keep(_has_its_corners, field, field.revision)
        is_block = self._sea_m is None and is_whole
        is_country = scene.material.kind == "rules" and math.hypot(*field.extent_m) > _COUNTRY_M
        coast = None if self._sea_m is None else self._keep(dry_outline, field, field.state, self._sea_m)
        is_clouded = is_block and is_country and self._keep(is_torn, field, field.revision)
        edge = is_block, is_country, is_clouded, coast is not None and (coast.shape, coast.tobytes())
        state = sun, sky, biome, low, high, field.extent_m, bool(field.georeference), self._sea_m, edge
        if self._set_for == state:
            return
        self._set_for = state
        if biome.body == "moon":
            sky = replace(sky, haze=0, clouds=0, fog=None)
        is_map, towards, size_m = sky.look == "map", towards_sun(sun), math.hypot(*field.extent_m)
        elevation = _MAP_SKY_ELEVATION if is_map else sun.elevation
        day, sun_rise = daylight(elevation, biome.body), max(math.sin(math.radians(elevation)), 0)
        day = overcast(day, sky.clouds, sun_rise) if sky.clouds else day
        on_level = day.sun * sun_rise * (1 - sky.clouds) + day.sky
        haze = 0 if is_map else sky.haze
        melts = is_country and haze > 0 and not sky.background and (self._sea_m is None or coast is not None)
        # The Moon's plain has no mist to end in, so it goes on past the terrain's far edge.
        self._dip_share = 0.7 if biome.body == "moon" else 0.8 if melts else 1
        stars = float(np.interp(elevation, [-14, -5], [1, 0]))
        texels = np.pad(day.sky_map, ((0, 0), (0, 0), (0, 1))).astype(np.float16)
        if coast is not None:
            texels[..., 3] = hinterland(coast, SKY_MAP_SIZE)
        textures.write(self._gpu, self.atmosphere.sky_map, texels)
        cloud_sea = is_clouded and melts and biome.body == "earth"
        plain = _CLOUD_SEA * on_level if cloud_sea else _plain(day, on_level, biome)
        light = LIGHT.pack(
            to_sun=towards,
            sun_heading=(math.sin(math.radians(sun.azimuth)), math.cos(math.radians(sun.azimuth))),
            sun=day.sun,
            cloud_sun=day.cloud_sun,
            sky=day.sky,
            sunward_sky=day.sunward_sky,
            bounce=0.5 * on_level * _GROUND_ALBEDOS[biome.body],
            exposure=2**sky.exposure,
            # Clearer air over a larger terrain, so that its far side shows; thicker at dusk.
            haze_per_m=haze
            * float(np.interp(elevation, [-3, 2, 20], [0.25, 0.6, 0.5]))
            / max(size_m + 12e3, 1.8 * size_m - 20e3),
            haze_floor_m=low,
            haze_height_m=max(1.5 * (high - low), 0.15 * size_m),
            edge_haze_per_m=min(haze, 1) / size_m,
            # A sea leaves only what is seen under the rims of voids, which passes for their banks.
            plain=plain if self._sea_m is None else _DRY_PLAIN * on_level,
            hinterland=plain,
            plain_haze=1e-4
            if biome.body == "moon"
            else 0.002
            if self._sea_m is not None
            else 0.04
            if melts
            else 0.07,
            most_haze=1e9 if self._sea_m is None else 0.9 * haze,
            edge_haze_top_m=low + 0.4 * (high - low),
            high_clouds=0.8 * (biome.body == "earth") * (1 - sky.clouds) ** 2,
            cirrus_start=np.mod(field.extent_m, 97) / 97 if field.georeference else (0, 0),
            ranges=float(np.interp((high - low) / size_m, [0.008, 0.03], [0, 0.8])),
            stars=stars,
            background=[channel / 255 for channel in bytes.fromhex((sky.background or "#000000")[1:])],
            # Clouds grow with the terrain, so that several of their shadows cross it.
            clouds_per_m=1 / (0.55 * size_m + 600),
            cloud_threshold=sky.clouds and cloud_threshold(sky.clouds),
            cloud_shadows=sun.shadows,
            fog_top_m=sky.fog or 0,
            fog_soft_m=min(0.02 * (high - low) + 1e-3 * size_m, 100 * field.exaggeration) + 1,
        )
        self._gpu.write(self.atmosphere.light, light)
        self.atmosphere = self.atmosphere._replace(
            map_look=is_map,
            clouds=sky.clouds > 0,
            fog=sky.fog is not None,
            edge_haze=melts,
            hinterland=coast is not None if melts else None,
            on_plain=is_block and not melts and biome.body != "moon",
            cloud_sea=cloud_sea,
            stars=stars > 0,
            background=sky.background is not None,
        )

    def horizon_dip(self, eye: Vector) -> float:
        """As from a height on the Earth, the horizon sinks as the eye rises: to the terrain's far side, or
        to where the sea ends.
        """
        field, (x, y, z) = self._field, eye
        if self._sea_m is not None:
            height_m = max(z - field.drawn_z(x, y, self._sea_m), 0)
            slope = 2 * math.sqrt(field.drop_per_m2 * height_m) + math.hypot(*field.level_slopes(x, y))
            return slope / math.hypot(1, slope)
        width, depth = field.extent_m
        to_far_side = (z - self._middle_z) / math.hypot(max(x, width - x), max(y, depth - y))
        return min(max(to_far_side * self._dip_share, 0), 0.25)


def _has_its_corners(field: HeightField, revision: int) -> bool:
    x, y = np.array([[0, 0, 1, 1], [0, 1, 0, 1]]) * np.array(field.cells)[:, None]
    return not np.isnan(field.store.gather(x, y)).any()


def _plain(day: Daylight, on_level: np.ndarray, biome: Biome) -> np.ndarray:
    """Land of the same kind, under much air."""
    if biome.body == "moon":
        return np.asarray(on_level * _REGOLITH)
    if biome.body == "mars":
        return np.asarray(0.4 * on_level * _GROUND_ALBEDOS["mars"] + 0.3 * day.sky)
    albedo = _DRY_PLAIN + (_WET_PLAIN - _DRY_PLAIN) * min(1.5 * biome.wetness, 1)
    return np.asarray(0.65 * albedo * on_level + 0.12 * day.sky)
