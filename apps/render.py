"""`wgterrain render`."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from wgterrain.apps.fetch import PlaceOptions
from wgterrain.apps.frames import FrameOptions, Run, check_flags
from wgterrain.apps.map_options import MapOptions
from wgterrain.apps.options import CameraOptions, RendererOptions, SunOptions, TerrainOptions
from wgterrain.apps.parsing import Command, flag
from wgterrain.errors import InputError
from wgterrain.render.frame import MOTION, array_names
from wgterrain.scene.camera import Camera

_PANORAMA_SIZE = 2048, 1024
_VIDEO = (".mp4", ".mov", ".mkv")
_NO_FOLDER = "avi bmp csv gif jpeg jpg json m4v mpeg mpg npz ogv png tif tiff webm webp wmv"


@dataclass(frozen=True)
class RunOptions:
    HEADING = "Output"
    output: Annotated[Path, flag("A picture, a folder or a video (.mp4).", "PATH", "-o", "--output")]
    gbuffer: Annotated[bool, flag("Write an .npz of arrays beside each picture.", None, "--gbuffer")] = False
    arrays: Annotated[str | None, flag("Write an .npz of just these, as depth,flow,instance.", "NAMES")] = (
        None
    )
    panorama: Annotated[bool, flag("See all round the eye, at 2048x1024 by default.", None, "--panorama")] = (
        False
    )
    map: Annotated[bool, flag("A GeoTIFF from above, with a pixel for each sample.", None, "--map")] = False
    transparent: Annotated[bool, flag("Leave the sky clear.", None, "--transparent")] = False
    time: Annotated[float, flag("The scene's clock at the start, for wind and waves.", "SECONDS")] = 0.0


@Command
def render(
    run: RunOptions,
    frames: FrameOptions,
    camera: CameraOptions,
    sun: SunOptions,
    maps: MapOptions,
    renderer: RendererOptions,
    terrain: TerrainOptions,
    place: PlaceOptions,
) -> None:
    """Draw a picture, a folder of frames or a video.

    wgterrain render dem.tif -o picture.png
    wgterrain render dem.tif --overlay route.gpx --contours --title "The route" -o figure.png
    wgterrain render dem.tif --orbit 10 -o orbit.mp4
    wgterrain render dem.tif --cameras poses.csv --gbuffer -o data_set
    """
    from wgterrain.batch import cameras

    settings, kind = renderer.settings(), _kind(run, frames)
    _check_flags(run, frames, camera, kind)
    arrays = array_names(array_names(run.gbuffer) + array_names(run.arrays or (), "--arrays"))
    is_sized = renderer.size is not None
    recipe = maps.added_to(place.recipe(terrain, sun))
    if run.panorama and not is_sized:
        settings["size"] = _PANORAMA_SIZE
    if kind != "picture":
        many = Run(
            run.output, kind, arrays, run.time, run.panorama, is_sized, frames, camera, run.transparent
        )
        many.draw(recipe, settings)
        return

    from wgterrain.batch.still import still_paths, write_still

    if not set(MOTION).isdisjoint(arrays):
        raise InputError("--arrays: flow and occluded lead to the next pose; add --cameras or --orbit")
    size = settings["size"]
    paths = still_paths(run.output, size, bool(arrays), run.transparent)
    if run.map:
        from wgterrain.batch.geotiff_map import lit_as_a_map, write_map

        is_scene = terrain.input is not None and terrain.input.suffix.lower() == ".toml"
        scene = (recipe if is_scene else lit_as_a_map(recipe)).open_for(paths)
        settings["size"] = size if is_sized else None
        write_map(paths, scene, settings, run.time, arrays, run.transparent)
        return
    scene = recipe.open_for(paths)
    if run.panorama:
        seen: Camera | None = cameras.place_panorama(
            scene, camera.eye, camera.target, camera.heading, camera.lonlat
        )
    else:
        seen = cameras.place_camera(scene, size, **vars(camera))
    write_still(paths, scene, settings, seen, run.time, arrays, run.transparent)


def _kind(run: RunOptions, frames: FrameOptions) -> str:
    """What the flags and the output's name ask for: a picture, a video or a folder."""
    path, suffix = run.output, run.output.suffix.lower()
    if not frames.paths:
        if suffix in _VIDEO:
            raise InputError(f"{path}: a video needs a path; add --cameras poses.csv or --orbit SECONDS")
        return "picture"
    if suffix in _VIDEO:
        return "video"
    if suffix[1:] in _NO_FOLDER.split() and not path.is_dir():
        raise InputError(f"{path}: many frames need a folder, or a video: {', '.join(_VIDEO)}")
    return "folder"


def _check_flags(run: RunOptions, frames: FrameOptions, camera: CameraOptions, kind: str) -> None:
    """A flag that would do nothing is refused, since the user expects something of it."""
    check_flags(frames, camera, kind)
    lenses = camera.ortho or camera.fov is not None or (camera.tilt is not None and not frames.is_track)
    faults = {
        "--gbuffer and --arrays: a video has no place for arrays; give a folder as -o, and --fps": (
            kind == "video" and (run.gbuffer or run.arrays is not None)
        ),
        "--arrays: is empty; name some, as depth,normal": run.arrays is not None
        and not run.arrays.strip(" ,;"),
        "--panorama is level and sees all round; remove --fov, --tilt and --ortho": run.panorama and lenses,
        "--panorama has no target to be a --distance from; give --eye": (
            run.panorama and kind == "picture" and camera.distance is not None
        ),
        "--map: is one picture from straight above; remove the flags that place cameras": run.map
        and (kind != "picture" or run.panorama or replace(camera, ortho=False) != CameraOptions()),
        f"{run.output}: --map writes a GeoTIFF; end the name in .tif": run.map
        and run.output.suffix.lower() not in (".tif", ".tiff"),
        "--transparent: a video has no clear pixels; give a folder as -o, and --fps": run.transparent
        and kind == "video",
        "--time: must be a finite number of seconds": not math.isfinite(run.time),
    }
    for message, found in faults.items():
        if found:
            raise InputError(message)
