"""`wgterrain export`."""

from pathlib import Path
from typing import Annotated

from wgterrain.apps.options import DeviceOptions, PoolMb, TerrainOptions
from wgterrain.apps.parsing import Command, flag
from wgterrain.errors import InputError


@Command
def export(
    output: Annotated[
        Path,
        flag(
            "A mesh (.glb, .obj, .ply, .stl), heights (.r16, .png, .exr, .tif) or a folder.",
            "PATH",
            "-o",
            "--output",
        ),
    ],
    device: DeviceOptions,
    terrain: TerrainOptions,
    max_error: Annotated[
        float | None, flag("The most that a mesh may be off the ground, vertically.", "METRES")
    ] = None,
    engine: Annotated[str | None, flag("Write a whole level into a folder.", "unity|unreal|godot")] = None,
    texture_size: Annotated[
        int, flag("The side of a GLB's colour; 2048 by default, 0 for none.", "N")
    ] = 2048,
    pool_mb: PoolMb = None,
) -> None:
    """Write the ground as a mesh, as heights, or as a level for a game engine.

    wgterrain export dem.tif --max-error 5 -o ground.glb
    wgterrain export level.toml --engine unity -o for_unity
    """
    from wgterrain.batch import export as exporting
    from wgterrain.batch import heights
    from wgterrain.batch.outputs import check_file
    from wgterrain.formats.meshes.export import SUFFIXES

    settings = device.settings() | {"pool_mb": pool_mb}
    is_heights = output.suffix.lower() in heights.SUFFIXES
    if max_error is not None and (engine is not None or is_heights):
        raise InputError("--max-error: is for a mesh, and heights keep every sample; leave it out")
    if engine is not None:
        from wgterrain.batch.engines.level import engine_named, export_level

        rules = engine_named(engine)
        print(export_level(output, terrain.recipe().open(), rules, settings))
        return
    if is_heights:
        check_file(output)
        print(heights.export_heights(output, terrain.recipe().open_for([output]).terrain))
        return
    if output.suffix.lower() not in SUFFIXES:
        raise InputError(
            f"{output}: end the name in {', '.join(SUFFIXES)} for a mesh or in .r16, .png, .exr or .tif "
            "for heights, or give --engine for a folder"
        )
    if max_error is None:
        raise InputError("--max-error is missing; give the metres by which the mesh may be off the ground")
    exporting.check_export(output, max_error, texture_size)
    check_file(output)
    scene = terrain.recipe().open_for([output])
    triangles = exporting.export(output, scene, max_error, texture_size, settings)
    print(f"{output}: {triangles:,} triangles, within {max_error:g} m of the ground")
