"""A terrain's biome, lie and land cover on the GPU, kept in step with its edits."""

import math

import numpy as np

from wgterrain.gpu import textures
from wgterrain.gpu.device import Gpu, Texture
from wgterrain.gpu.structs import Struct
from wgterrain.heightfield.changes import gathered
from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.pyramid import level_rect, overlap
from wgterrain.heightfield.store import Rect
from wgterrain.procedural import drainage, grain, rivers
from wgterrain.procedural.noise import to_bytes
from wgterrain.render.bindings import Land
from wgterrain.scene.biome import NEVER_M, Biome
from wgterrain.scene.scene import Water

_LAND = Struct(
    "Land",
    per_sample="vec2f",  # of the land map's sides
    relief_fits="vec2f",  # the strength of the vast and of the broad grain's relief
    margin="f32",  # samples from the edge of the land map to the centre of its first texel
    per_cliff="f32",  # a right angle over the slope of a cliff
    fine_cells="f32",
    tree_line_m="f32",
    snow_line_m="f32",
    per_band="f32",  # a band is the rise over which woods give way to rock
    glaciers="f32",  # 1 where enough ground is over the snow line to feed them
    shore_m="f32",  # the top of the beach
    wetness="f32",
    poleward="f32",  # about 1 where north faces are the shaded ones, and -1 where south faces are
    canopy="f32",  # 1 to paint woods and shrubs
    planted="f32",  # 1 where native plants take their place near the eye
)

_LEAST_CELLS, _MOST_CELLS = 64, 640  # along the land map's longer side
_FINEST_M = 24.0  # narrower gullies gather too little water to show
_BANDS_M = 400.0, 600.0


def _cliff_degrees(cell_m: float) -> float:
    """Wide cells average a cliff with the ledges round it."""
    return float(np.interp(math.log2(cell_m), np.log2([4, 30, 90, 1000]), [41, 38, 33, 14]))


def upload_grain(gpu: Gpu, biome: str, has_towns: bool) -> Texture:
    """In the order that wgsl/materials/kinds/built_in.wgsl counts on."""
    rock = "beds" if biome in ("steppe", "desert", "mars") else "crag"
    names = ["grass", "gravel", "sand", rock, "snow", "heath", "canopy", "patches", "litter"]
    names += ["town"] * has_towns
    if biome in ("moon", "mars"):
        names[5] = "craters"
    images = [grain.grain_levels(name) for name in names]
    array = textures.create(
        gpu, images[0][0].shape[:2], "rgba8unorm", levels=len(images[0]), layers=len(names)
    )
    for layer, levels in enumerate(images):
        for level, texels in enumerate(levels):
            textures.write(gpu, array, texels, (0, 0, layer), level)
    return array


class LandMaps:
    """The lie of the land, on a grid that is the same whether or not the terrain is paged."""

    def __init__(self, gpu: Gpu, field: HeightField, has_rivers: bool) -> None:
        self._gpu, self._field, self._revision = gpu, field, field.revision
        cells = max(field.cells)
        coarsest = int(min(_FINEST_M / max(field.cell_size), cells / _LEAST_CELLS)).bit_length() - 1
        self._level = max(((cells - 1) // _MOST_CELLS).bit_length(), coarsest)
        self._whole = level_rect(field.shape, self._level)
        self._map = textures.create(gpu, self._whole[2:], "rgba8unorm")
        self._uniform = gpu.uniform(_LAND.size)
        self._written: object = None
        self._cell_m = field.cell_size[0] * (1 << self._level), field.cell_size[1] * (1 << self._level)
        self._lie = np.zeros((self._whole.y1, self._whole.x1, 4), np.uint8)
        self._heights = np.zeros(self._lie.shape[:2], np.float32) if has_rivers else None
        self._rebuild(self._whole)
        self._upload()

    def record(self, biome: Biome, grain_images: Texture, cover_maps: Texture | None) -> Land:
        return Land(biome.name, self._uniform, self._map, grain_images, cover_maps is not None, cover_maps)

    def follow_edits(self) -> None:
        changes = self._field.changes_since(self._revision)
        for x0, y0, x1, y1 in ([side >> self._level for side in rect] for rect in gathered(changes)):
            self._rebuild(overlap(Rect(x0, y0, x1 + 1, y1 + 1).grown(drainage.REACH), self._whole))
        if changes:
            self._upload()
        self._revision += len(changes)

    def update(
        self, biome: Biome, relief: tuple[float, float], water: Water | None, canopy: bool, planted: bool
    ) -> None:
        if self._written != (wanted := (biome, relief, water, canopy, planted)):
            self._gpu.write(self._uniform, self._packed(*wanted))
            self._written = wanted

    def _rebuild(self, texels: Rect) -> None:
        field, read = self._field, overlap(texels.grown(drainage.REACH), self._whole)
        cliff = math.tan(math.radians(_cliff_degrees(max(self._cell_m))))
        heights = field.store.window(read, self._level)
        lie = drainage.lie_of(heights, self._cell_m, cliff, (read.y0, read.x0))
        inside = lie[texels.y0 - read.y0 : texels.y1 - read.y0, texels.x0 - read.x0 : texels.x1 - read.x0]
        self._lie[texels.y0 : texels.y1, texels.x0 : texels.x1] = inside
        if self._heights is not None:
            self._heights[read.y0 : read.y1, read.x0 : read.x1] = heights

    def _upload(self) -> None:
        """The first channel has the flow in its lower half, and rises over that towards a river."""
        texels = self._lie.copy()
        texels[..., 0] >>= 1
        if self._heights is not None:
            texels[..., 0] = np.maximum(
                texels[..., 0], to_bytes(rivers.rivers_of(self._heights, self._cell_m))
            )
        textures.write(self._gpu, self._map, texels)

    def _packed(
        self, biome: Biome, relief: tuple[float, float], water: Water | None, canopy: bool, planted: bool
    ) -> bytes:
        cell_m, (low, high) = max(self._field.cell_size), relief
        is_placed = biome.latitude is not None or biome.name != "temperate"
        band_m = np.clip((biome.snow_line_m - biome.tree_line_m) / 2, *_BANDS_M)
        if not is_placed or biome.tree_line_m <= -NEVER_M:
            band_m = _BANDS_M[0] if is_placed else max(0.11 * (high - low), 1)
        shore_m = water.level + 0.9 if water else -1e9
        if not is_placed and not water and high - low > 1:  # a made-up terrain has sand in its deepest dips
            shore_m = low + 0.006 * (high - low) - 0.9
        return _LAND.pack(
            per_sample=[1 / (side << self._level) for side in self._whole[2:]],
            relief_fits=np.interp([cell_m / 16, cell_m], [0.5, 2, 12], [0.1, 0.45, 1]),
            margin=(1 << self._level) / 2,
            per_cliff=90 / _cliff_degrees(cell_m),
            fine_cells=np.interp(cell_m, [4, 30], [1, 0]),
            tree_line_m=biome.tree_line_m,
            snow_line_m=biome.snow_line_m,
            per_band=1 / band_m,
            glaciers=np.clip((high - biome.snow_line_m) / band_m - 0.5, 0, 1),
            shore_m=shore_m,
            wetness=biome.wetness,
            poleward=1 if biome.latitude is None else np.clip(biome.latitude / 36, -1.15, 1.15),
            canopy=canopy,
            planted=planted,
        )
