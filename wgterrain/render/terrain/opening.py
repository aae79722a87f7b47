"""Chooses a terrain's store."""

from dataclasses import replace

from wgterrain.gpu.device import Gpu
from wgterrain.heightfield.field import HeightField
from wgterrain.render.terrain.layout import Layout
from wgterrain.render.terrain.resident import ResidentStore
from wgterrain.render.terrain.store import GroundStore


def open_store(gpu: Gpu, field: HeightField, detail: float, pool_bytes: float) -> GroundStore:
    layout = Layout.of(field.shape, pool_bytes, gpu.capabilities.max_texture_side)
    if detail:
        from wgterrain.heightfield.detail.surface import Scales

        layout = replace(layout, subcell_levels=Scales.of(field).levels)
    if not layout.level:
        return ResidentStore(gpu, field, layout)
    from wgterrain.render.terrain.paged.store import PagedStore

    return PagedStore(gpu, field, layout)
