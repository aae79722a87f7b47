"""`wgterrain render`."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from wgterrain.apps.fetch import PlaceOptions
from wgterrain.apps.map_options import MapOptions
from wgterrain.apps.options import CameraOptions, RendererOptions, SunOptions, TerrainOptions, flag, grouped
from wgterrain.errors import InputError

_DEFAULT_FPS = 30.0
_FPS_RANGE = (0.1, 1000)
_VIDEO = (".mp4", ".mov", ".mkv")
_NO_FOLDER = "avi bmp csv gif jpeg jpg json m4v mpeg mpg npz ogv png tif tiff webm webp wmv"


@dataclass(frozen=True)
class RunOptions:
    output: Annotated[Path, flag("A picture, a folder or a video (.mp4).", "PATH", "-o", "--output")]
    gbuffer: Annotated[bool, flag("Write an .npz of arrays beside each picture.", None, "--gbuffer")] = False
    cameras: Annotated[Path | None, flag("The poses of a data set or a flight.", "CSV")] = None
    orbit: Annotated[float | None, flag("Go once round the camera's target.", "SECONDS")] = None
    fps: Annotated[float | None, flag("Frames a second of a video or an orbit; 30 by default.", "N")] = None
    time: Annotated[float, flag("The scene's clock at the start, for wind and waves.", "SECONDS")] = 0.0
    scheduler: Annotated[str | None, flag("Spread the frames over this Dask cluster.", "ADDRESS")] = None


@grouped
def render(
    run: RunOptions,
    camera: CameraOptions,
    sun: SunOptions,
    maps: MapOptions,
    renderer: RendererOptions,
    terrain: TerrainOptions,
    place: PlaceOptions,
) -> None:
    """Draw a picture, a folder of frames or a video."""
    from wgterrain.batch import cameras

    settings, kind = renderer.settings(), _kind(run)
    _check_flags(run, camera, kind)
    recipe = maps.added_to(place.recipe(terrain, sun))
    size, fps = settings["size"], run.fps or _DEFAULT_FPS

    if kind == "picture":
        from wgterrain.batch.still import still_paths, write_still

        paths = still_paths(run.output, size, run.gbuffer)
        scene = recipe.open_for(paths)
        write_still(paths, scene, settings, cameras.place_camera(scene, size, **vars(camera)), run.time)
        return

    from wgterrain.batch import dataset, flight, video
    from wgterrain.batch.drawing import Job
    from wgterrain.batch.outputs import check_file
    from wgterrain.batch.progress import announce
    from wgterrain.formats.cameras.poses import read_poses
    from wgterrain.scene.framing import framed

    if kind == "video":
        video.check_video(run.output, size)
        check_file(run.output)
    else:
        dataset.check_folder(run.output)

    def counted(total: int) -> None:
        if kind == "video":
            announce(run.output.name, total, unit="poses" if run.cameras else "frames")
        else:
            cameras.check_count(run.cameras, total)
            announce(str(run.output), total, dataset.count_pictures(run.output))

    if run.cameras:
        poses = read_poses(run.cameras, counted)
    else:
        counted(flight.count_orbit(run.orbit or 0, fps))
    scene = recipe.open_for([run.output] if kind == "video" else [], [run.cameras])
    if run.cameras:
        poses = cameras.place_poses(run.cameras, poses, scene.terrain, camera.fov, camera.lonlat)
        if kind == "video":
            takes = flight.fly(run.cameras, poses, scene, fps)
        else:
            takes = cameras.takes_of(run.cameras, poses, scene.terrain)
    else:
        if recipe.path is None and not (camera.eye or camera.target):
            scene.camera = None  # the demo's own would swing out past the edge, and look at its back
        start = cameras.place_camera(scene, size, **vars(camera)) or framed(scene, size)
        takes = flight.orbit(start, scene, run.orbit or 0, fps)
    takes = takes.delayed(run.time)
    job = Job(scene, recipe, settings, run.scheduler)
    if kind == "video":
        video.write_video(run.output, job, takes, fps)
    else:
        dataset.write_dataset(run.output, job, takes, run.gbuffer, run.cameras)


def _kind(run: RunOptions) -> str:
    """What the flags and the output's name ask for: a picture, a video or a folder."""
    path, suffix = run.output, run.output.suffix.lower()
    if run.cameras is None and run.orbit is None:
        if suffix in _VIDEO:
            raise InputError(f"{path}: a video needs a path; add --cameras poses.csv or --orbit SECONDS")
        return "picture"
    if suffix in _VIDEO:
        return "video"
    if suffix[1:] in _NO_FOLDER.split() and not path.is_dir():
        raise InputError(f"{path}: many frames need a folder, or a video: {', '.join(_VIDEO)}")
    return "folder"


def _check_flags(run: RunOptions, camera: CameraOptions, kind: str) -> None:
    """A flag that would do nothing is refused, since the user expects something of it."""
    timed = kind == "video" or run.orbit is not None
    faults = {
        "--cameras and --orbit each give the path; keep one": run.cameras and run.orbit is not None,
        "--eye and --target: the poses of --cameras take their place; remove them": (
            run.cameras and (camera.eye or camera.target)
        ),
        "--heading, --tilt, --distance and --ortho: the poses of --cameras take their place; remove them": (
            run.cameras and camera.is_aimed
        ),
        "--gbuffer: a video has no place for arrays; give a folder as -o": kind == "video" and run.gbuffer,
        "--scheduler: one picture cannot be spread; add --cameras or --orbit": (
            kind == "picture" and run.scheduler is not None
        ),
        "--fps: is for a video or --orbit; remove it": run.fps is not None and not timed,
        "--fps: must be from {:g} to {:g}".format(*_FPS_RANGE): (
            run.fps is not None and not _FPS_RANGE[0] <= run.fps <= _FPS_RANGE[1]
        ),
        "--time: must be a finite number of seconds": not math.isfinite(run.time),
    }
    for message, found in faults.items():
        if found:
            raise InputError(message)
