"""`wgterrain export`."""

from pathlib import Path
from typing import Annotated

from wgterrain.apps.options import DeviceOptions, PoolMb, TerrainOptions, flag, grouped


@grouped
def export(
    output: Annotated[Path, flag("A .glb, .obj, .ply or .stl.", "FILE", "-o", "--output")],
    max_error: Annotated[float, flag("The most that the mesh may be off the ground, vertically.", "METRES")],
    device: DeviceOptions,
    terrain: TerrainOptions,
    texture_size: Annotated[
        int, flag("The side of a GLB's colour; 2048 by default, 0 for none.", "N")
    ] = 2048,
    pool_mb: PoolMb = None,
) -> None:
    """Write the ground as a mesh."""
    from wgterrain.batch import export as exporting
    from wgterrain.batch.outputs import check_file

    exporting.check_export(output, max_error, texture_size)
    check_file(output)
    settings = device.settings() | {"pool_mb": pool_mb}
    scene = terrain.recipe().open_for([output])
    triangles = exporting.export(output, scene, max_error, texture_size, settings)
    print(f"{output}: {triangles:,} triangles, within {max_error:g} m of the ground")
