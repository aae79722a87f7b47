"""One species of a scene: how far it shows, and the passes that scatter it for a frame."""

import math
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.images.pixels import read_mask
from wgterrain.formats.images.srgb import to_linear
from wgterrain.gpu.commands import Dispatch, Program
from wgterrain.gpu.device import Record
from wgterrain.heightfield.changes import TrackedMap
from wgterrain.heightfield.field import HeightField
from wgterrain.limits import MAX_INSTANCES, MAX_PLANT_OVERLAP
from wgterrain.render.masks import GpuMask
from wgterrain.render.settings import Settings
from wgterrain.render.vegetation import lattices
from wgterrain.render.vegetation.cascades import REACHES_M
from wgterrain.render.vegetation.impostors import ROWS_PX, Impostor
from wgterrain.render.vegetation.instance_batch import MOST_COPIES, InstanceBatch, Lists, Sight, Surroundings
from wgterrain.render.vegetation.lattices import PLOT, WORKGROUP
from wgterrain.render.vegetation.library import ModelLibrary
from wgterrain.render.vegetation.prism import ground_box
from wgterrain.render.vegetation.records import SPECIES, Card, Habitat, Scattering
from wgterrain.render.view import View
from wgterrain.scene import fields
from wgterrain.scene.colormaps import rgb
from wgterrain.scene.cutouts import Vegetation, source_of

_NO_SURVIVORS = np.array([0, 1, 1, 0], np.uint32).tobytes()
USUAL_FOCAL_PX = 772.0  # a field of view of 50 degrees over 720 rows
_TREE_M = 3.0  # a mesh this tall shades the ground under it
_UPRIGHT_M = 0.9, 2.0  # between these heights, cards stop leaning
_SWARD_M, _LEAST_SWARD = 1.0, 0.1  # cards are grass under this height, and over this density in heights
_MIRRORED_M, _MIRRORED_PX = 1.0, 24  # water mirrors plants that are at least this tall
_MESH_CAST_SHARE = 0.4  # of the distance to which a tree is a mesh: so far its shadow and reflection are too
_MESH_TRIANGLES = 30_000, 3_000_000  # in view, that meshes may always have, and may never pass


def detail_px(lod: View, settings: Settings) -> float:
    """The focal length that plants are thinned for.

    A small picture has the plants of one of the usual size, unless a coarser `pixel_error` asks for speed.
    """
    # In steps, or the plants would shimmer as a window's pacing moves the error.
    coarseness = 2 ** (round(2 * math.log2(max(settings.pixel_error, 1))) / 2)
    return float(max(*lod.focal_px, USUAL_FOCAL_PX / coarseness**3) / max(coarseness / 2, 1) ** 0.5)


class Species(InstanceBatch):
    is_painted = False  # the ground's own colour stands for it far away

    def __init__(self, library: ModelLibrary, table: Vegetation, layer: int, twins: int) -> None:
        """`twins` counts the earlier species that would otherwise grow on the very same spots."""
        gpu, model, self._library = library.gpu, library.model(table), library
        shape = model.shape
        top_m = shape.z_range_m[1]
        if top_m <= 0:
            raise InputError("the mesh has nothing above z = 0, which is the ground; stand it on its origin")
        super().__init__(gpu, model)
        self.table, self.layer, self.label = table, layer, 0
        self._seed = (table.seed + twins * 0x9E3779B9) % 2**32
        self.height_m = table.height or top_m
        self.scale = self.height_m / top_m
        self.size_m = max(self.height_m, shape.radius_m * self.scale)
        self._room_m = 2.0 * self.size_m + 4 * shape.radius_m * self.scale
        self.is_tree = not shape.is_card and self.height_m >= _TREE_M
        density = np.full((1, 1), 255, np.uint8) if table.density is None else read_mask(table.density)
        self.density = GpuMask(gpu, TrackedMap(density))
        is_sward = self.height_m < _SWARD_M and table.per_m2 * self.height_m**2 > _LEAST_SWARD
        self.blends = is_sward and shape.is_card and not shape.is_built_in
        self._habitat = Habitat(gpu.uniform(SPECIES.size), self.density.texture, blends=self.blends)
        self._plots, self._survivors = (gpu.buffer(_NO_SURVIVORS, "STORAGE|INDIRECT") for _ in range(2))
        self.plots, self._dissolves = 0, False

    def number_from(self, rows: NDArray[np.int64]) -> None:
        """`rows` are from `number_lattices`."""
        self._numbering = np.column_stack([rows[:, 0], rows[:, 1] + 256 * rows[:, 2]]).astype(np.int32)

    def distance_m(self, focal_px: float) -> float:
        """Unless it is given, where a plant is two pixels tall, and a tree one."""
        return self.table.distance or self.size_m * focal_px / (1 if self.is_tree else 2)

    def cast_reach_m(self, focal_px: float) -> float:
        return min(
            self.size_m * focal_px / (18 if self.model.shape.is_card else 11),
            self.distance_m(focal_px),
            REACHES_M[-1],
        )

    def dense_m(self, focal_px: float) -> float:
        """Plants thin out once they are both small and close together on screen."""
        size_px, spacing_px = (14, 8) if self.model.shape.is_card else (8, 3)
        return focal_px * max(self.size_m / size_px, self.table.per_m2**-0.5 / spacing_px)

    def _mesh_reach_m(self, focal_px: float) -> float:
        """Impostors take over before they are magnified, or later where meshes are cheap."""
        if self.model.shape.is_card:
            return 0.0
        detail = focal_px / USUAL_FOCAL_PX
        cheap, dear = (
            math.sqrt(triangles / (0.7 * self.table.per_m2 * self.model.shape.triangles))
            for triangles in _MESH_TRIANGLES
        )
        near, far = (self.size_m * focal_px / px for px in (ROWS_PX, 12))
        return min(max(near, min(cheap * detail, far)), dear * max(detail, 1))

    def settle_on(self, field: HeightField, water_level_m: float | None) -> None:
        self._ground, self._extent_m = lattices.GroundRange(field), np.array(field.extent_m)
        self.density.follow()
        self._peak_per_m2 = self.table.per_m2 * int(self.density.mask.texels.max()) / 255
        self._water_level_m = -1e30 if water_level_m is None else water_level_m
        if not self._peak_per_m2:
            return
        near_m = min(self.dense_m(USUAL_FOCAL_PX), self.distance_m(USUAL_FOCAL_PX))
        count = self.table.per_m2 * min(math.pi * near_m**2, self._extent_m.prod())
        if count > MAX_INSTANCES:
            raise InputError(
                f"a density of per_m2 = {self.table.per_m2:g} puts {count:,.0f} plants within {near_m:.3g} m "
                f"of the camera, and the limit is {MAX_INSTANCES:,}; lower per_m2 or distance"
            )
        overlap = self._peak_per_m2 * min(self.size_m**2, self._extent_m.prod())
        if overlap > MAX_PLANT_OVERLAP:
            raise InputError(
                f"plants of {self.size_m:.3g} m at a density of per_m2 = {self.table.per_m2:g} stand "
                f"{overlap:,.0f} deep, and the limit is {MAX_PLANT_OVERLAP:,}; lower per_m2 or height"
            )

    def prepare(self, sight: Sight, cells: int) -> bool:
        if not self._peak_per_m2:
            return False
        focal_px, eye = sight.focal_px, np.array(sight.lod.eye)
        dense_m, distance_m = self.dense_m(focal_px), self.distance_m(focal_px)
        cast_reach_m = self.cast_reach_m(focal_px) * sight.casts
        cast_length = min(1.5 / max(sight.to_sun[2], 1e-3), 16.0)
        mirror_reach_m = min(self.size_m * focal_px / _MIRRORED_PX, distance_m)
        mirror = self._mirror(sight, mirror_reach_m * (self.height_m >= _MIRRORED_M))
        sides_m = lattices.cell_sides_m(self.table.per_m2)
        low, high = (z - eye[2] for z in self._ground.within(eye, distance_m))
        if sight.lod.is_orthographic:  # every plant is as far away as any other
            range_m = sight.lod.projection["range_m"]
            room_m = self._room_m + (range_m < cast_reach_m) * cast_length * self.height_m
            if range_m >= distance_m or (ground := ground_box(sight.lod, self._ground.field, room_m)) is None:
                return False
            (low, high), in_view = ground[:, 2], (ground[:, :2] * [[-1], [1]]).ravel()
        elif not max(low, -high, 0) < distance_m:
            return False
        while True:
            reaches_m = lattices.reaches_m(dense_m, distance_m)
            if sight.lod.is_orthographic:
                box = np.where(reaches_m > range_m, in_view, np.nan)
            else:
                box = self._box(sight, reaches_m, (low, high), cast_reach_m, cast_length)
                if self.is_mirrored:
                    box = np.fmax(box, self._mirrored_box(sight, reaches_m, (low, high), mirror))
            first, shape = lattices.cells_in(box, eye[:2], sides_m, self._extent_m)
            shape = -(-shape // PLOT)
            if shape.prod(1, float).sum() * PLOT**2 <= MOST_COPIES:
                break
            dense_m *= 0.9  # a very large picture thins its plants sooner
        plots = shape.prod(1)
        self.plots = int(plots.sum())
        if not self.plots:
            return False
        self._dissolves = sight.dissolves and not self.model.shape.is_card
        self._reserve(
            self.plots * PLOT**2,
            cells,
            self._dissolves,
            mesh_reach_m=self._mesh_reach_m(focal_px) / self.scale,
            cast_reach_m=cast_reach_m,
            cast_length=cast_length,
            mesh_cast_share=_MESH_CAST_SHARE if self.is_tree else 1,
            layering=1e-4 * self._dissolves,
            **mirror,
        )

        # Rows run away from the eye, so that nearer plants tend to be drawn first and hide the others.
        forward = sight.lod.axes[2, :2]
        signs, major = np.where(forward < 0, -1, 1), int(abs(forward[1]) > abs(forward[0]))
        eye_cells = (np.clip(eye[:2], 0, self._extent_m) // sides_m).astype(np.int64)
        start = np.where(signs < 0, first + PLOT * shape - 1, first)
        contents = self._pack(
            plot_ends=plots.cumsum().reshape(3, 4),
            spans=np.column_stack([start, shape[:, 1 - major], plots.cumsum() - plots]),
            eye_cells=np.hstack([eye_cells, self._numbering]),
            ground_from_eye_m=(low, high),
            eye_rests=np.hstack([eye[:2] - eye_cells * sides_m, sides_m, sides_m]),
            row_steps=(np.eye(2)[[1 - major, major]] * signs).ravel(),
            mesh_error=sight.mesh_error,
            speck_m=self.size_m * focal_px / 14,
            dense_m=dense_m,
            distance_m=distance_m,
        )
        self._gpu.write(self._habitat.species, contents)
        return True

    def _box(
        self,
        sight: Sight,
        reaches_m: lattices.Array,
        heights_m: tuple[float, float],
        cast_reach_m: float,
        cast_length: float,
    ) -> lattices.Array:
        """Round the feet of the plants that may show, or may shade what does."""
        room_m, (low, high) = self._room_m, heights_m
        box = sight.cone.box(reaches_m + room_m, (low - room_m, high + room_m)) + room_m
        if cast_reach_m:
            sunward = sight.to_sun * cast_length * 1.3 * self.height_m
            near = np.minimum(reaches_m, cast_reach_m)
            heights = low - room_m - sunward[2], high + room_m
            shaded = sight.cone.box(near + room_m + np.linalg.norm(sunward), heights)
            casters = shaded + room_m + np.maximum([*-sunward[:2], *sunward[:2]], 0)
            box = np.fmax(box, np.minimum(casters, near))
        return np.minimum(box, reaches_m)

    def _mirrored_box(
        self,
        sight: Sight,
        reaches_m: lattices.Array,
        heights_m: tuple[float, float],
        mirror: dict[str, float],
    ) -> lattices.Array:
        """Round the feet of the plants whose images in the water may show."""
        near = np.minimum(reaches_m, mirror["mirror_reach_m"])
        room_m = self._room_m + mirror["mirror_margin"] * mirror["mirror_reach_m"]
        high, low = (-2 * mirror["over_water_m"] - z for z in heights_m)
        reach_m = near + room_m + 2 * mirror["over_water_m"]
        return np.minimum(sight.cone.box(reach_m, (low - room_m, high + room_m)) + room_m, near)

    def _pack(self, **frame: object) -> bytes:
        return SPECIES.pack(label=self.label, water_level_m=self._water_level_m, **self._traits, **frame)

    @cached_property
    def _traits(self) -> dict[str, Any]:
        shape, table = self.model.shape, self.table
        gentlest, steepest = table.slope or (0, 90)
        # Blades lean every way, and the taller a card is, the more it is a stem or a trunk.
        lean = np.interp(self.height_m, _UPRIGHT_M, (0.4, 0.02)) if shape.is_card else 0.05
        return {
            "seed": self._seed,
            "hues": (0.1, 0.03, -0.05) if shape.is_rigid else (0.42, 0.12, -0.12),
            "tint": to_linear(np.array(rgb(table.tint or "#ffffff"), np.uint8)),
            "slopes": (math.tan(math.radians(gentlest)), math.tan(math.radians(steepest))),
            "elevation_m": np.clip(table.elevation or (-math.inf, math.inf), -1e29, 1e29),
            "layer": self.layer,
            "follows_tint": shape.is_card and shape.is_built_in and source_of(table).endswith("grass"),
            "scale": self.scale,
            "longest_m": self._room_m,
            "overshoot": 1 if shape.is_card else 1.42,
            "sway": 0 if shape.is_rigid else 0.16 / math.sqrt(1 + 2 * self.height_m),
            "lean": lean,
            "sward": 0.5 * table.per_m2 * self.height_m * shape.radius_m * self.scale,
            "most_growth": (2.5, 1.0) if shape.is_card and not self._is_upright else (1.35, 1.05),
        }

    @property
    def _is_upright(self) -> bool:
        """Of a card that shows a tree or a bush. It is two crossed quads, with level bottom edges."""
        return self.model.shape.is_card and self.height_m >= _UPRIGHT_M[1]

    def _filling(self, around: Surroundings) -> list[Dispatch]:
        clear, survey, sow, grow = self._keep(self._scattering, around, self.lists, self._dissolves)
        return [
            Dispatch(clear),
            Dispatch(survey, -(-self.plots // WORKGROUP)),
            Dispatch(sow, indirect=self._plots),
            Dispatch(grow, indirect=self._survivors),
        ]

    def _scattering(self, around: Surroundings, lists: Lists, dissolves: bool) -> list[Program]:
        world, own = (
            around.world,
            Scattering(
                self._habitat, self._plots, self._survivors, self._survivors, around.on_mesh, dissolves
            ),
        )
        ground = world.ground, world.holes, world.mesh, world.coverage, world.atmosphere.variation
        reads = world.eye, *ground, world.shadows, around.gbuffer, around.culling, lists, own
        program = partial(self._gpu.compute, "vegetation/scatter", *reads)
        return [program(entry=entry) for entry in ("clear", "survey", "sow", "grow")]

    def _quads(self, unblended: bool = False) -> list[tuple[str, Record]]:
        if self.model.shape.is_card:
            finish, upright = self.model.parts[0].finish, self._is_upright
            return [
                ("vegetation/cards", Card(finish, upright, turn, self.blends, unblended))
                for turn in (False, True)[: 1 + upright]
            ]
        return [("vegetation/impostors", self.impostor.baked)]

    @property
    def impostor(self) -> Impostor:
        return self._library.impostor(self.model)

    @property
    def crowns(self) -> float:
        """How many of a mesh's crowns a vertical line meets on average, at density 1."""
        return self.table.per_m2 * self.impostor.top_m2 * self.scale**2

    def as_density(self) -> Habitat:
        return self._habitat._replace(species=self._gpu.uniform(self._pack(crown=np.ones(4))))

    def as_canopy(self) -> Habitat:
        crown = np.append(2 * self.impostor.color, 0.25) * self.crowns
        return self._habitat._replace(species=self._gpu.uniform(self._pack(crown=crown)))


def layer_index(name: str | None, names: Sequence[str] | None) -> int:
    """`names` are the ground's layers, or None if it has no weights."""
    if name is None:
        return -1
    if names is None:
        raise InputError(f"layer {name!r}: tiles and drapes have no layers to follow; give a density map")
    if name not in names:
        raise InputError(f"layer {name!r} is not one of the ground's; {fields.suggest(name, names)}")
    return names.index(name)
