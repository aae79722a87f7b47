"""What one feature offers to the shaders of another. gpu/device.py says how a record's fields are read."""

from typing import NamedTuple

import wgpu

from wgterrain.gpu.device import Buffer, Texture


class Eye(NamedTuple):
    """For lib/projection.wgsl."""

    view: Buffer
    orthographic: bool | None = None
    bent: bool | None = None


class Grid(NamedTuple):
    """For terrain/grid.wgsl."""

    grid: Buffer


class Detailing(NamedTuple):
    """For terrain/detail/."""

    finest_band: bool
    sample_slopes: Texture
    detail_patterns: Texture
    roughness_map: Texture
    detail_looks: Texture


class Heights(NamedTuple):
    """For terrain/heights.wgsl. `store` names a file of terrain/stores/."""

    placing: Grid
    store: str
    ground_heights: Texture
    ground_bounds: Texture
    detail: bool
    detailing: Detailing | None
    page_table: Texture | None = None


class Ground(NamedTuple):
    """For terrain/maps.wgsl too."""

    heights: Heights
    slope_map: Texture
    lightmap: Texture
    relief_map: Texture
    slope_pages: Texture | None = None
    light_pages: Texture | None = None


class Holes(NamedTuple):
    """For terrain/holes.wgsl."""

    holes: bool
    opacity: bool
    tile_holes: bool
    opacity_map: Texture | None
    hole_tiles: Texture | None

    @classmethod
    def of(cls, opacity_map: Texture | None, hole_tiles: Texture | None) -> "Holes":
        return cls(
            bool(opacity_map or hole_tiles), bool(opacity_map), bool(hole_tiles), opacity_map, hole_tiles
        )


class Mesh(NamedTuple):
    """For terrain/mesh.wgsl and terrain/priority.wgsl: the frame's selection, and what it was made for."""

    subcell_levels: int
    nodes: Texture
    selection: Buffer
    lod_view: Buffer
    lod: Buffer
    orthographic: bool | None = None


class ImagePaging(NamedTuple):
    """For materials/image_pages.wgsl."""

    image_paged: bool = False
    image_levels: int | None = None
    image_page_px: int | None = None
    image_table: Texture | None = None
    image_pages: Texture | None = None


class Land(NamedTuple):
    """For land/growth.wgsl, along with `Eye` and `Ground`. `biome` names a file of land/biomes/."""

    biome: str
    land: Buffer
    land_map: Texture
    grain_images: Texture
    has_cover: bool
    cover_maps: Texture | None


class Paint(NamedTuple):
    """For materials/paint.wgsl."""

    painted: bool = False
    paint_over_4: bool | None = None
    paint_over_8: bool | None = None
    paint_over_12: bool | None = None
    paint_maps: Texture | None = None


class Weights(NamedTuple):
    """For materials/coverage.wgsl."""

    layers: Buffer
    coverage_maps: Texture | None
    rules: bool
    natural: bool
    over_4_layers: bool
    over_8_layers: bool
    over_12_layers: bool
    paging: ImagePaging
    growing: Land | None = None
    paint: Paint = Paint()


class Coverage(NamedTuple):
    """For a shader that asks how much of a place each layer covers, if the material has layers."""

    layered: bool = False
    weights: Weights | None = None


class Variation(NamedTuple):
    """For lib/variation.wgsl."""

    variation_map: Texture


class Atmosphere(NamedTuple):
    """For lighting/atmosphere.wgsl."""

    light: Buffer
    sky_map: Texture
    variation: Variation
    map_look: bool = False
    clouds: bool = False
    fog: bool = False
    edge_haze: bool = False
    hinterland: bool | None = None  # the edge's haze keeps to the land beside a sea
    on_plain: bool = False  # the terrain is a whole block, which shades the plain round it
    stars: bool = False
    background: bool = False
    linear: bool = False  # the picture holds radiance
    cloud_sea: bool = False  # in place of the plain


class CastShadows(NamedTuple):
    """For lighting/cast_shadows.wgsl. By default, nothing casts any."""

    cast_shadows: bool = False
    woods: bool | None = None
    reflected: bool | None = None  # the pass draws the water's reflection
    cascades: Buffer | None = None
    cascade_maps: Texture | None = None
    comparing: wgpu.GPUSampler | None = None
    canopy_map: Texture | None = None
    blends_cascades: bool | None = None  # so that no seam sweeps over a film's shadows


class WaterPlane(NamedTuple):
    """For water/plane.wgsl, in a shader that does without water if there is none."""

    has_water: bool = False
    water: Buffer | None = None
    sea: bool | None = None


class Overlays(NamedTuple):
    """For overlays/paint.wgsl. By default, nothing is painted."""

    overlays: bool = False
    contours: bool | None = None
    rasters: int | None = None
    more_rasters: bool | None = None
    sheets: int | None = None
    second_sheet: bool | None = None
    third_sheet: bool | None = None
    more_sheets: bool | None = None
    traits: int | None = None  # two bits for each of the first three sheets, and two for the rest
    painting: Buffer | None = None
    overlay_entries: Texture | None = None
    overlay_words: Texture | None = None
    overlay_images: Texture | None = None


class World(NamedTuple):
    """What a pass may choose from. It gives its shader only the records that the shader has a use for."""

    eye: Eye
    ground: Ground
    holes: Holes
    mesh: Mesh
    coverage: Coverage
    atmosphere: Atmosphere
    shadows: CastShadows
    land: Land | None = None  # under the built-in rules and native plants
    overlays: Overlays = Overlays()
