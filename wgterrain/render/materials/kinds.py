"""Chooses a material's class by what covers the ground, and by the tier."""

from wgterrain.gpu.capabilities import Capabilities
from wgterrain.gpu.device import Gpu
from wgterrain.heightfield.field import HeightField
from wgterrain.render.bindings import Land
from wgterrain.render.materials.assets.covering import Covering, DrapedCovering, TiledCovering, TintedCovering
from wgterrain.render.materials.draped import DrapedMaterial
from wgterrain.render.materials.layered import ArrayMaterial, BuiltInMaterial, ChainMaterial, LayeredMaterial
from wgterrain.render.materials.material import GpuMaterial
from wgterrain.render.materials.tiled import TiledMaterial
from wgterrain.render.materials.tinted import TintedMaterial


def upload_material(
    gpu: Gpu,
    capabilities: Capabilities,
    covering: Covering,
    field: HeightField,
    lightmaps: int,
    pool_bytes: float,
    land: Land | None,
) -> GpuMaterial:
    if isinstance(covering, TiledCovering):
        return TiledMaterial(gpu, capabilities, covering, lightmaps)
    if isinstance(covering, TintedCovering):
        return TintedMaterial(gpu, capabilities, covering, lightmaps)
    if isinstance(covering, DrapedCovering):
        return DrapedMaterial(gpu, capabilities, covering, field, lightmaps, pool_bytes)
    is_full = capabilities.tier == "full"
    kind: type[LayeredMaterial] = ArrayMaterial if is_full else ChainMaterial
    needs_textures = covering.extras or (is_full and (covering.height_blend or covering.parallax))
    if covering.coverage is None and not needs_textures:
        kind = BuiltInMaterial
    return kind(gpu, capabilities, covering, field, lightmaps, pool_bytes, land)
