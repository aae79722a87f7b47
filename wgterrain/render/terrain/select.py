"""Chooses a frame's ground triangles on the GPU: a walk down the diamonds, then the budget's cut."""

from typing import NamedTuple

import numpy as np

from wgterrain.gpu.commands import Commands, Dispatch
from wgterrain.gpu.device import Buffer
from wgterrain.gpu.structs import Struct
from wgterrain.render.bindings import Mesh
from wgterrain.render.detail import Detail
from wgterrain.render.terrain.skyline import NOTHING_HIDDEN, Skyline, find_skyline, hiding_margin
from wgterrain.render.terrain.store import GroundStore
from wgterrain.render.view import View

LOD = Struct(
    "Lod",
    planes="array<vec4f, 4>",
    lean_across="vec2f",  # see View.leans
    lean_down="vec2f",
    pixels_per_slope="f32",
    corner_cosine="f32",
    per_pixel_error="f32",
    per_max_error="f32",
    morph_ratio="f32",
    morphed_rank="u32",
    budget="i32",
    triangle_room="i32",
    node_room="u32",
    hiding_margin="f32",  # see skyline.py
)
_WALK = Struct("Walk", depth="u32")

_TALLY_BYTES = 4 * (6 + 32 + 192 + 4097)  # as in wgsl/terrain/tally.wgsl

# Nine halvings of the 4096 bins of ranks, which is to 9% in the error, and a last walk at what they found.
_FINEST_SEARCH_BINS = 8
_RETRIES = 10


class Triangles(NamedTuple):
    """What turns the selected nodes into indirect draws, one for each band of distance."""

    node_dispatch: Buffer
    indices: Buffer
    draws: Buffer
    footprints: Buffer


class _Walk(NamedTuple):
    tally: Buffer
    walk: Buffer
    next_dispatch: Buffer
    between_samples: bool  # its nodes, or their quadrants, have vertices there


class _Counting(NamedTuple):
    may_cut: bool  # else the splits are only summed, and a pool that overflows is replaced


class _Budget(NamedTuple):
    tally: Buffer
    even_dispatches: Buffer
    odd_dispatches: Buffer
    finest_search_bins: int = _FINEST_SEARCH_BINS


class Select:
    """Fills the mesh's nodes and selection, sizes the triangles' dispatch and empties their draws.

    `may_fill` says that a view may want more than the pool holds, and that there is no larger one.
    """

    def __init__(
        self, store: GroundStore, mesh: Mesh, triangles: Triangles, node_room: int, may_fill: bool
    ) -> None:
        gpu, self._field, self._mesh = store.gpu, store.field, mesh
        self._gpu, self._may_fill = gpu, may_fill
        self._node_room, self._triangle_room = node_room, triangles.indices.size // 12
        self._tally = gpu.buffer(_TALLY_BYTES, "STORAGE")

        # A dispatch cannot write the buffer that sizes it, so two take turns. Depth d is at 12 d bytes.
        depths = store.layout.root_side.bit_length() + mesh.subcell_levels
        on_samples = depths - mesh.subcell_levels - bool(mesh.subcell_levels)
        no_work = np.array([(1, 1, 1)] + [(0, 1, 1)] * depths, np.uint32).tobytes()
        sizes = [gpu.buffer(no_work, "STORAGE|INDIRECT") for _ in range(2)]
        self._steps = [
            _Walk(
                self._tally, gpu.uniform(_WALK.pack(depth=depth)), sizes[1 - depth % 2], depth >= on_samples
            )
            for depth in range(depths)
        ]
        self._sizes, self._heights = sizes, store.ground.heights
        self._budgeting = mesh, triangles, _Budget(self._tally, *sizes)
        self._dispatches: dict[bool, list[Dispatch]] = {}
        self._skyline = [Skyline.create(gpu)] if mesh.subcell_levels else []
        self._finding = [
            step for one in self._skyline for step in find_skyline(gpu, one, self._heights, mesh)
        ]
        self.hides = False  # the last mesh is coarse, and has cracks, where nearer ground hides it

    def encode(
        self, commands: Commands, lod: View, part: View, detail: Detail, hides: bool, packed: bytes | None
    ) -> None:
        """Chooses the mesh for `lod`, or just so much of that mesh as `part` sees.

        `packed` is the uniform of `lod`, if that is at hand.
        """
        self.hides = hides
        self.datum_z = lod.datum_m(self._field) * self._field.exaggeration
        self._gpu.write(self._mesh.lod_view, packed or lod.pack(self._field))
        across, down = lod.leans
        contents = LOD.pack(
            planes=part.planes,
            lean_across=across,
            lean_down=down,
            pixels_per_slope=lod.pixels_per_slope,
            corner_cosine=lod.corner_cosine,
            per_pixel_error=1 / max(detail.pixel_error, 1e-9),
            per_max_error=detail.per_max_error,
            morph_ratio=detail.morph_ratio,
            morphed_rank=detail.morphed_rank,
            budget=min(detail.budget or self._triangle_room, self._triangle_room),
            triangle_room=self._triangle_room,
            node_room=self._node_room,
            hiding_margin=hiding_margin(lod, detail) if hides else NOTHING_HIDDEN,
        )
        self._gpu.write(self._mesh.lod, contents)
        if (prunes := detail.budget is not None) not in self._dispatches:
            self._dispatches[prunes] = self._listed(prunes)
        commands.stage("select")
        commands.clear(self._tally)
        commands.compute(self._finding * hides + self._dispatches[prunes])

    def _listed(self, prunes: bool) -> list[Dispatch]:
        def budget(entry: str) -> Dispatch:
            return Dispatch(self._gpu.compute("terrain/budget", *self._budgeting, entry=entry))

        reads = self._heights, self._mesh, _Counting(may_cut=prunes or self._may_fill)
        walks = [
            Dispatch(
                self._gpu.compute("terrain/select", *reads, *self._skyline, step),
                indirect=self._sizes[n % 2],
                offset=12 * n,
            )
            for n, step in enumerate(self._steps)
        ]
        between = [budget("prune")] if prunes else []
        first = [*walks[:6], *(step for walk in walks[6:] for step in (*between, walk))]
        retries = [budget("retry"), *walks] * _RETRIES if self._may_fill else []
        return [*first, *retries, budget("settle")]
