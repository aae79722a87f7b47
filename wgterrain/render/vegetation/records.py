"""What a species gives to the shaders that scatter and draw it."""

from typing import NamedTuple

from wgterrain.gpu.device import Buffer, Texture
from wgterrain.gpu.structs import Struct
from wgterrain.render.bindings import Land
from wgterrain.render.vegetation.lattices import LATTICES
from wgterrain.render.vegetation.models import Finish

SPECIES = Struct(
    "Species",
    plot_ends="array<vec4u, 3>",  # the plots of each lattice follow those of the one before
    spans=f"array<vec4i, {LATTICES}>",  # the cell nearest the eye; plots a row; the first plot
    eye_cells=f"array<vec4i, {LATTICES}>",  # and the first number; a column's bits, plus 256 times a row's
    eye_rests=f"array<vec4f, {LATTICES}>",  # metres from that cell's corner to the eye; the cell's side
    row_steps="vec4i",  # along a row, and from row to row
    crown="vec4f",  # what the canopy map gains at density 1
    hues="vec3f",  # how red, green and blue vary from plant to plant
    seed="u32",
    tint="vec3f",
    label="u32",
    layer="i32",  # -1 for none
    follows_tint="f32",
    scale="f32",
    dense_m="f32",
    distance_m="f32",
    water_level_m="f32",
    overshoot="f32",  # of an impostor's quad, past the mesh
    sway="f32",
    lean="f32",
    longest_m="f32",  # that a plant reaches from its foot, or that its capsule is long
    ground_from_eye_m="vec2f",  # the lowest and highest within reach
    most_growth="vec2f",  # in width and in height, of the plants that outlast their neighbours
    slopes="vec2f",  # the least and the most, as tangents
    elevation_m="vec2f",
    mesh_error="f32",  # a metre away
    speck_m="f32",  # from here on, a tuft is too small to show its blades
    sward="f32",  # the tufts' upright area on each square metre, at density 1
    # Of a native kind: see natives.py.
    niches="array<vec4f, 2>",
    colors="vec4f",
    variety="f32",
    sinks="f32",  # the share of its radius by which it is in the ground on a slope of 1
)


class Habitat(NamedTuple):
    species: Buffer
    density_map: Texture
    reads_layers: bool = True
    native: bool = False
    growing: Land | None = None
    blends: bool = False


class Card(NamedTuple):
    shown: Finish
    upright: bool
    crossing: bool
    blends: bool
    unblended: bool  # draws the colours alone


class Scattering(NamedTuple):
    habitat: Habitat
    plot_dispatch: Buffer
    survivors: Buffer
    sown: Buffer
    on_mesh: bool
    dissolves: bool
