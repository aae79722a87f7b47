"""Chooses a terrain's store."""

from dataclasses import replace

from wgterrain.gpu.device import Gpu
from wgterrain.heightfield.field import HeightField, SubcellRelief
from wgterrain.render.terrain.layout import Layout
from wgterrain.render.terrain.resident import ResidentStore
from wgterrain.render.terrain.store import GroundStore


def open_store(gpu: Gpu, field: HeightField, subcell: SubcellRelief | None, pool_bytes: float) -> GroundStore:
    layout = Layout.of(field.shape, pool_bytes, gpu.capabilities.max_texture_side)
    layout = replace(layout, subcell_levels=subcell.levels if subcell else 0)
    if not layout.level:
        return ResidentStore(gpu, field, layout)
    from wgterrain.render.terrain.paged.store import PagedStore

    return PagedStore(gpu, field, layout)
