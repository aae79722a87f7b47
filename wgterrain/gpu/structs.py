"""Uniform structs, each declared once: the declaration gives both the WGSL text and the bytes."""

import re
from typing import Any

import numpy as np

from wgterrain.limits import MAX_LAYERS

_SCALARS = {"f": "<f4", "i": "<i4", "u": "<u4"}
STRUCTS: dict[str, "Struct"] = {}


class Struct:
    """Fields are WGSL types: scalars, vectors such as `vec3f`, `mat4x4f` and `array<vec4f, N>`.

    A shader that names the struct gets its declaration from the loader.
    """

    def __init__(self, name: str, /, **fields: str) -> None:
        formats, offsets, end = [], [], 0
        for kind in fields.values():
            if rows := re.fullmatch(r"array<vec4([fiu]), (\d+)>", kind):
                field, alignment = np.dtype((_SCALARS[rows[1]], (int(rows[2]), 4))), 16
            elif kind == "mat4x4f":  # one row of the array is one column of the matrix
                field, alignment = np.dtype(("<f4", (4, 4))), 16
            elif kind.startswith("vec"):
                field, alignment = np.dtype((_SCALARS[kind[4]], int(kind[3]))), 8 if kind[3] == "2" else 16
            else:
                field, alignment = np.dtype(_SCALARS[kind[0]]), 4
            formats.append(field)
            offsets.append(end + -end % alignment)
            end = offsets[-1] + field.itemsize
        self.dtype = np.dtype(
            {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": end + -end % 16}
        )
        self.wgsl = f"struct {name} {{ {' '.join(f'{key}: {kind},' for key, kind in fields.items())} }}\n"
        STRUCTS[name] = self

    def pack(self, **values: Any) -> bytes:
        """Fields that are not given are zero."""
        record = np.zeros((), self.dtype)
        for key, value in values.items():
            record[key] = value
        return record.tobytes()


# A camera. The GPU works relative to the eye, which is a whole sample plus a remainder.
VIEW = Struct(
    "View",
    right="vec3f",
    time_s="f32",
    down="vec3f",
    eye_z_m="f32",
    forward="vec3f",
    metres_per_pixel="f32",  # at a depth of one metre
    eye_rest_m="vec3f",  # from (eye_sample, eye_z_m) to the eye
    horizon_dip="f32",  # the sine of how far the sky reaches below the level
    eye_sample="vec2i",
    focal_px="vec2f",
    centre_px="vec2f",
    size_px="vec2f",
    origin_px="vec2f",  # of this tile in the whole picture
    map_bias="f32",  # levels by which the ground's maps are coarser than the pixels
)

# The terrain's grid, and where it is kept on the GPU.
GRID = Struct(
    "Grid",
    last="vec2i",  # the north-east sample
    stored_last="vec2i",  # diamonds are stored up to here
    cell_m="vec2f",
    z_range_m="vec2f",  # as drawn
    map_samples="vec2f",  # how many samples the overview's maps span, padding included
    relief_samples="vec2f",  # the same for the relief map
    relief_margin="f32",  # samples from the edge of that map to the centre of its first texel
    exaggeration="f32",
    drop_per_m2="f32",
    root_half_side="i32",  # the side of the power-of-two square that holds the grid
    overview_level="u32",  # 0 where the whole terrain is resident; finer levels are in patches
    patch_bits="u32",  # a patch has 1 << patch_bits cells a side
    table_rows="i32",  # rows of the page table that each level takes
    atlas_top="i32",  # the atlas row at which patches start, past the overview
    atlas_px="vec2f",  # the size of the patches' maps
)

# A rectangle of heights at one level, from which bounds or maps are built.
SHEET = Struct("Sheet", origin="vec2i", size="vec2i", level="u32")

# What the selection of a frame's triangles came to.
SELECTION = Struct(
    "Selection",
    cut_rank="u32",  # diamonds of this rank and below are not split
    triangles="u32",
    nodes="u32",
    out_of_nodes="u32",
    worst_ratio="f32",  # of error to allowed error, among diamonds that wanted no full split
    band_ends="vec2u",
)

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

LAYERS = Struct(
    "Layers",
    placement=f"array<vec4f, {MAX_LAYERS}>",  # the eye in repeats, modulo 256; repeats a metre
    specular=f"array<vec4f, {MAX_LAYERS}>",
    scales=f"array<vec4f, {MAX_LAYERS}>",  # a repeat's share of the array of colours, and of that of normals
    means="array<vec4f, 5>",  # of the built-in layers: colour and specular strength
    elevation_m="vec2f",
    alpine="f32",  # from 0 for warm, low country to 1
    shore_m="f32",
    cliff_bits="u32",
    hide_bits="u32",
    tile_px="vec2f",
    tile_grid="vec2i",
    image_px="vec2f",  # of a paged drape or paged weights
    image_atlas_px="vec2f",
    tile_levels="f32",
    detail_gain="f32",
)
