"""Writes a level for an engine, with the numbers for its importer and a scene file that reads it back."""

import copy
import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.batch.engines.instances import MOST_PLANTS, Copies, as_csv, scattered
from wgterrain.batch.engines.rules import ENGINES, Engine, Ground, Shape, Written
from wgterrain.batch.export import bake_color
from wgterrain.batch.heights import whole_heights, write_file
from wgterrain.batch.outputs import refuse_inputs
from wgterrain.errors import InputError
from wgterrain.formats.heights.for_games import as_png
from wgterrain.formats.meshes.glb_writer import as_glb
from wgterrain.formats.meshes.model import Model
from wgterrain.gpu.adapters import find_adapter
from wgterrain.heightfield.field import HeightField
from wgterrain.procedural.landforms import filled
from wgterrain.render.baking import Baker
from wgterrain.render.driver import Driver
from wgterrain.render.settings import Settings
from wgterrain.render.vegetation.instance_batch import InstanceBatch
from wgterrain.scene import stance
from wgterrain.scene.cutouts import legend_names
from wgterrain.scene.fields import BUILT_IN
from wgterrain.scene.material import BUILT_IN_LAYERS, Layer, Material, recovered
from wgterrain.scene.scene import Scene, inputs_of, sun_of
from wgterrain.scene.terrain import Terrain, field_of

log = logging.getLogger(__name__)

_COLOR_SIDE = 2048


def engine_named(name: str) -> Engine:
    if (engine := ENGINES.get(name.strip().lower())) is None:
        raise InputError(f"--engine: {name!r} is unknown; use one of {', '.join(ENGINES)}")
    return engine


class _Names:
    """Parts of files' names, which differ on any system."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def __call__(self, name: str) -> str:
        first = word = re.sub(r"\W+", "_", name.lower())[:40] or "_"
        while word in self._taken:
            word = f"{first}_{len(self._taken)}" if word == first else word + "_"
        self._taken.add(word)
        return word


def export_level(folder: Path, scene: Scene, engine: Engine, settings: dict[str, Any]) -> str:
    """Returns the text of its import.txt."""
    terrain, field = scene.terrain, field_of(scene.terrain)
    heights, shape = whole_heights(terrain), engine.shape_for(terrain.shape, terrain.cell_size)
    notes, maps = [], engine.map_shape(shape)
    if shape != terrain.shape:
        notes.append(
            "The heights are resampled from {} x {} to {} x {}, ".format(*terrain.shape, *shape)
            + f"because the engine asks for {engine.sizes}. The ground keeps its size in metres."
        )
        log.warning("%s", notes[0])
    if terrain.curvature:
        raise InputError(
            "--engine: an engine's terrain is flat, and this one has curvature; add --no-curvature"
        )
    adapter = find_adapter(settings.get("backend"), settings.get("adapter"))
    driver = Driver(adapter, scene, Settings(settings.get("tier"), pool_mb=settings.get("pool_mb")))
    baker = Baker(driver)
    ground = Ground(
        _resampled(filled(heights), shape) * np.float32(terrain.exaggeration),
        field.extent_m,
        list(map(_Names(), baker.layers)),
        baker.weights(maps, engine.maps_at_vertices) if baker.layers else None,
        _holes(field, np.isnan(heights), getattr(driver.parts.covering, "index", None), scene, maps, engine),
    )
    written = engine.write(ground)
    files, lines = dict(written.files), list(written.settings)
    if not baker.layers:
        files["color.png"] = as_png(bake_color(scene, _COLOR_SIDE, settings)[0])
        lines.append("color.png: the ground's colour, north at the top")
    if copies := list(_copies(scene, driver, baker, maps, files, lines)):
        files["instances.csv"] = as_csv(copies, engine, field.extent_m[1])
        lines.append(
            f"instances.csv: {sum(len(it.feet) for it in copies):,} props and plants; {engine.frame}"
        )
    if scene.water:
        lines.append(
            f"Water: at a height of {scene.water.level * terrain.exaggeration * engine.units_per_m:.9g}"
        )
    text = "\n".join([*notes, *lines, "scene.toml: opens these files in wgterrain"])
    files["import.txt"] = f"{text}\n".encode()
    refuse_inputs([folder / name for name in (*files, "scene.toml")], inputs_of(scene))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{folder}: cannot be made a folder ({error.strerror}); choose another name"
        ) from None
    for name, content in files.items():
        write_file(folder / name, content)
    _read_back(folder, scene, ground, written, baker, copies).save(folder / "scene.toml")
    return text


def _resampled(heights: NDArray[np.float32], shape: Shape) -> NDArray[np.float32]:
    """Corner to corner, linearly."""
    for side in shape:
        if side != len(heights):
            at = np.linspace(0, len(heights) - 1, side)
            first = np.minimum(at.astype(int), len(heights) - 2)
            heights = (
                heights[first] + (heights[first + 1] - heights[first]) * (at - first).astype("f4")[:, None]
            )
        heights = heights.T
    return np.ascontiguousarray(heights)


def _holes(
    field: HeightField, voids: NDArray[np.bool_], tiles: Any, scene: Scene, shape: Shape, engine: Engine
) -> NDArray[np.bool_]:
    """Voids, cuts and missing tiles."""
    down, across = (
        np.linspace(0, 1, side) if engine.maps_at_vertices else (np.arange(side) + 0.5) / side
        for side in shape
    )

    def in_cells(grid: NDArray[np.bool_]) -> NDArray[np.bool_]:
        rows, cols = (
            np.minimum(at * side, side - 1).astype(int)
            for at, side in zip((down, across), grid.shape, strict=True)
        )
        return np.asarray(grid[np.ix_(rows, cols)])

    if engine.maps_at_vertices:
        holes = voids[
            np.ix_(
                *(
                    np.rint(at * cells).astype(int)
                    for at, cells in ((down, field.cells[1]), (across, field.cells[0]))
                )
            )
        ]
    else:
        holes = in_cells(voids[1:, 1:] | voids[:-1, 1:] | voids[1:, :-1] | voids[:-1, :-1])
    if tiles is not None:
        is_edited = hasattr(scene.material.map, "written")
        holes |= in_cells(np.asarray(scene.material.map if is_edited else tiles) < 0)
    for top in range(0, shape[0] if field.opacity else 0, 256):
        north = (1 - down[top : top + 256, None]) * field.cells[1]
        holes[top : top + 256] |= ~field.is_opaque(across * field.cells[0], north)
    return np.asarray(holes)


def _copies(
    scene: Scene, driver: Driver, baker: Baker, shape: Shape, files: dict[str, bytes], lines: list[str]
) -> Iterator[Copies]:
    """The props in their order, and then the plants. Adds their meshes and density maps to `files`."""
    if not (cutouts := driver.parts.cutouts):
        return
    field, unique, meshes = field_of(scene.terrain), _Names(), dict[object, str]()

    def mesh_of(batch: InstanceBatch, name: str) -> str:
        if batch.model not in meshes:
            meshes[batch.model] = f"mesh-{unique(name)}.glb"
            files[meshes[batch.model]] = as_glb(Model(batch.model.shape.parts))
        return meshes[batch.model]

    names = legend_names(scene.vegetation, scene.props, driver.parts.material.names)[len(scene.vegetation) :]
    batches = {number - 1: batch for batch in cutouts.props for number in batch.numbers}
    poses = stance.poses_of(scene.props)
    feet, rotations = stance.feet_of(field, poses), stance.rotations_of(field, poses)
    for index, name in enumerate(names):
        one = slice(index, index + 1)
        yield Copies(name, mesh_of(batches[index], name), feet[one], rotations[one], poses[one, 7])
    unique_map = _Names()
    for species in cutouts.species:
        name, density = cutouts.legend[species.label], baker.density(species, shape)
        files[file := f"plants-{unique_map(name)}.png"] = as_png(density)
        lines.append(
            f"{file}: white is {species.table.per_m2:g} plants a square metre, {species.height_m:.3g} m tall"
        )
        if not species.model.shape.is_card:
            if plants := scattered(species, density, field):
                yield Copies(name, mesh_of(species, name), *plants)
            else:
                lines.append(f"  They are over {MOST_PLANTS:,}, so instances.csv leaves them out")


def _read_back(
    folder: Path, scene: Scene, ground: Ground, written: Written, baker: Baker, copies: list[Copies]
) -> Scene:
    """What needs the place on the Earth is left out, since the engine's files do not hold it."""
    (rows, cols), (width, depth) = ground.heights.shape, ground.extent_m
    factor, material = scene.terrain.exaggeration, scene.material
    terrain = Terrain.open(
        folder / next(iter(written.files)),
        cell_size=(width / (cols - 1), depth / (rows - 1)),
        opacity=~ground.holes if ground.holes.any() else None,
        **written.height_keys,
    )
    if baker.layers:
        own = material.layers or material.extra_layers
        looks = [*map(_built_in, baker.layers[: len(baker.layers) - len(own)]), *own]
        layers = [
            replace(layer, name=name, slope=None, elevation=None)
            for layer, name in zip(looks, baker.layers, strict=True)
        ]
        material = Material(
            "splat", layers, [folder / name for name in written.weights], material.blend, material.parallax
        )
    elif material.kind != "tiles":
        material = recovered(Material(), "drape", image=folder / "color.png")
    back = Scene(terrain, material, sun_of(scene), camera=scene.camera, sky=copy.copy(scene.sky))
    back.water = scene.water and replace(scene.water, level=scene.water.level * factor)
    back.vegetation = scene.vegetation
    back.props = (
        [
            prop
            if np.isfinite(terrain.height_at(*prop.position[:2]))
            else replace(prop, position=tuple(one.feet[0]))
            for prop, one in zip(scene.props, copies, strict=False)
        ]
        if ground.holes.any()
        else scene.props
    )
    return back


def _built_in(name: str) -> Layer:
    like = name if name in BUILT_IN_LAYERS else "rock" if name in ("built", "water") else "grass"
    return Layer(name, BUILT_IN + like, cliff_projection=True, hide_repeats=True)
