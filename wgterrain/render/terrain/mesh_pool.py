"""The buffers that hold a frame's ground mesh, and what is read back from them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.gpu import lists
from wgterrain.gpu.commands import Commands
from wgterrain.gpu.device import Buffer, Gpu
from wgterrain.gpu.structs import Struct
from wgterrain.render.bindings import Mesh
from wgterrain.render.detail import Detail
from wgterrain.render.terrain.depth import NO_DRAWS, list_triangles
from wgterrain.render.terrain.select import LOD, Select, Triangles
from wgterrain.render.terrain.store import GroundStore
from wgterrain.render.view import VIEW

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

FIRST_POOL = 1 << 19  # triangles
_MOST_NODES = 65_535 * 64  # that one dispatch can reach
# Priorities take ground that may reach the eye's plane to be a micrometre away. That orders them, but a
# figure this large bounds nothing.
_UNBOUNDED_PX = 1e5


class Outcome(NamedTuple):
    triangles: int
    drawn: int
    pixel_error: float
    crowded: bool  # the pool, and no budget, made the mesh coarser
    broken: bool  # the pool could not hold even the outline and the voids


class MeshPool:
    """Has room for `size` triangles, or for as many as the terrain and the adapter allow."""

    def __init__(self, gpu: Gpu, store: GroundStore, size: int, orthographic: bool | None = None) -> None:
        self._gpu, self._grid = gpu, store.ground.heights.placing
        levels, (last_x, last_y) = store.layout.subcell_levels, store.layout.last
        self.step_m = np.divide(store.field.cell_size, 1 << levels)
        self._node_words = 16 + (levels > 0)  # see wgsl/terrain/node.wgsl
        binding = gpu.capabilities.max_binding_bytes
        most_nodes = min(lists.most_items(gpu, self._node_words), _MOST_NODES)
        ample = 4 * (last_x + 32) * (last_y + 32) << 2 * levels
        largest = min(binding // 12, 4 * most_nodes, ample)
        self.size, self.is_largest = min(size, largest), size >= largest
        node_room = min(self.size // 2, most_nodes)
        nodes = lists.create(gpu, node_room, self._node_words, "r32uint")
        selection = gpu.buffer(SELECTION.size, "STORAGE")
        self.mesh = Mesh(
            levels, nodes, selection, gpu.uniform(VIEW.size), gpu.uniform(LOD.size), orthographic
        )
        self.triangles = Triangles(
            gpu.buffer(np.array([0, 1, 1], np.uint32).tobytes(), "STORAGE|INDIRECT"),
            gpu.buffer(12 * self.size, "STORAGE|INDEX"),
            gpu.buffer(NO_DRAWS, "STORAGE|INDIRECT"),
            gpu.buffer(16 * node_room, "STORAGE"),
        )
        self.select = Select(store, self.mesh, self.triangles, node_room, self.is_largest and largest < ample)

    def outcome(self, selection: NDArray[np.uint8], draws: NDArray[np.uint8], detail: Detail) -> Outcome:
        """From the bytes of those two buffers."""
        cut, triangles, _, out_of_nodes, worst, _ = selection.view(SELECTION.dtype).item()
        drawn = sum(draws.view("<u4")[::5].tolist()) // 3
        broken = triangles > self.size or out_of_nodes > 1
        crowded = broken or out_of_nodes > 0 or (cut > 0 and (detail.budget or self.size + 1) > self.size)
        bound = max(worst, detail.ratio_of(cut)) * detail.pixel_error
        if cut and bound > _UNBOUNDED_PX:
            bound = math.inf
        return Outcome(triangles, drawn, bound, crowded, broken)

    def read(self) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """The selected triangles' corners, as steps `(n, 3, 2)` and as drawn heights `(n, 3)`."""
        gpu, triangles = self._gpu, self.triangles
        gpu.write(triangles.draws, NO_DRAWS)
        with Commands(gpu.device) as commands:
            commands.compute([list_triangles(gpu, self._grid, self.mesh, triangles)])

        def words(buffer: Buffer, count: int) -> NDArray[np.uint32]:
            return np.frombuffer(gpu.queue.read_buffer(buffer, 0, 4 * max(count, 1)), np.uint32)[:count]

        indices = words(triangles.indices, int(words(triangles.draws, 1)[0]))
        node, vertex = np.divmod(indices.astype(np.int64).reshape(-1, 3), 16)
        width = self.mesh.nodes.width
        rows = int(node.max(initial=0)) * self._node_words // width + 1
        texels = gpu.queue.read_texture(
            {"texture": self.mesh.nodes}, {"bytes_per_row": 4 * width}, (width, rows, 1)
        )
        nodes = np.frombuffer(texels, np.uint32).reshape(-1, self._node_words)
        halves = nodes.view(np.uint16).astype(np.int64)
        centres = (halves[:, :2] + (halves[:, 32:] << 16 if self.mesh.subcell_levels else 0))[node] + 1
        offsets = np.stack([vertex % 3, vertex // 3], -1) - 1
        return centres + offsets * (centres & -centres), nodes.view(np.float32)[
            node, 7 + vertex
        ] + np.float64(self.select.datum_z)
