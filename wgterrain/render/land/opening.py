"""Brings a scene's land up to date."""

import logging
from functools import partial

from wgterrain.gpu.device import Gpu, Texture
from wgterrain.heightfield.field import HeightField
from wgterrain.render.bindings import Land
from wgterrain.render.kept import Kept
from wgterrain.render.land.maps import LandMaps, upload_grain
from wgterrain.render.watched import Watched
from wgterrain.scene.biome import Biome, biome_of, describe_biome
from wgterrain.scene.cutouts import is_native, is_throughout
from wgterrain.scene.material import Material, is_natural
from wgterrain.scene.scene import Scene
from wgterrain.scene.terrain import field_of


def land_of(gpu: Gpu, keep: Kept, scene: Scene, is_hurried: bool) -> Land | None:
    """None for a scene with neither the built-in rules nor native plants, which pays nothing for it."""
    field, material = field_of(scene.terrain), scene.material
    natives = list(filter(is_native, scene.vegetation))
    if not (natives or is_natural(material)):
        return None
    biome, has_cover = biome_of(scene), material.cover is not None
    if material.biome == "auto" and not biome.is_generic:
        keep(_announce, biome)
    cover = keep(_cover, gpu, field, material).current() if has_cover else None
    maps = keep(LandMaps, gpu, field, biome.body == "earth" and biome.latitude is not None)
    # Nothing says that made-up ground has woods, and its author may plant their own.
    canopy = any(map(is_throughout, natives)) or has_cover or not biome.is_generic
    water = None if scene.water and scene.water.sea == "backdrop" else scene.water  # which changes no array
    if not is_hurried:
        maps.follow_edits()
    maps.update(biome, material.relief or field.relief, water, canopy, bool(natives))
    return maps.record(biome, keep(upload_grain, gpu, biome.name, has_cover), cover)


def _announce(biome: Biome) -> None:
    logging.getLogger(__name__).info("the biome is %s; --biome changes it", describe_biome(biome))


def _cover(gpu: Gpu, field: HeightField, material: Material) -> Watched[Texture]:
    from wgterrain.render.land.cover import upload_cover

    return Watched(material, partial(upload_cover, gpu, field, material))
