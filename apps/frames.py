"""The part of `wgterrain render` that makes many frames: where their cameras come from, and where they go."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from wgterrain.apps.options import CameraOptions, Pair
from wgterrain.apps.parsing import flag
from wgterrain.batch.recipe import Recipe
from wgterrain.errors import InputError
from wgterrain.limits import FILM_SUPERSAMPLE, MAX_FRAMES

if TYPE_CHECKING:
    from wgterrain.batch.takes import Takes
    from wgterrain.formats.cameras.calibration import Pose
    from wgterrain.scene.scene import Scene

_DEFAULT_FPS = 30.0
_DEFAULT_TRACK_S = 20.0
_FPS_RANGE = (0.1, 1000)


@dataclass(frozen=True)
class FrameOptions:
    cameras: Annotated[
        Path | None, flag("Poses: a CSV, a transforms.json, a COLMAP folder, or a GPX to follow.", "PATH")
    ] = None
    orbit: Annotated[float | None, flag("Go once round the camera's target.", "SECONDS")] = None
    sample: Annotated[int | None, flag("Choose this many poses at random.", "N")] = None
    seed: Annotated[int | None, flag("Of the sampled poses; 0 by default.", "N")] = None
    above: Annotated[Pair | None, flag("The sampled eyes' metres over the ground.", "LOW HIGH")] = None
    fps: Annotated[
        float | None, flag("Frames a second, 30 by default; into a folder, flies the poses.", "N")
    ] = None
    duration: Annotated[float | None, flag("Of the flight along a GPX track; 20 by default.", "SECONDS")] = (
        None
    )
    until: Annotated[str | None, flag("Move the sun from --when to this time.", "TIME")] = None
    motion_blur: Annotated[float | None, flag("The share of a frame that the shutter is open.", "SHARE")] = (
        None
    )
    scheduler: Annotated[str | None, flag("Spread the frames over this Dask cluster.", "ADDRESS")] = None

    @property
    def paths(self) -> list[str]:
        """The flags that were given, of those that each ask for many frames."""
        return [f"--{name}" for name in ("cameras", "orbit", "sample") if getattr(self, name) is not None]

    @property
    def is_track(self) -> bool:
        return self.cameras is not None and self.cameras.suffix.lower() == ".gpx"

    def is_film(self, kind: str) -> bool:
        """Whether the camera moves along a path, and does not jump from pose to pose."""
        flies = self.cameras is not None and (self.fps is not None or self.is_track)
        return kind == "video" or self.orbit is not None or flies


def check_flags(frames: FrameOptions, camera: CameraOptions, kind: str) -> None:
    """A flag that would do nothing is refused, since the user expects something of it."""
    is_film, samples = frames.is_film(kind), frames.sample is not None
    aims = camera.ortho if frames.is_track else camera.is_aimed
    low, high = frames.above or (1, 1)
    faults = {
        f"{' and '.join(frames.paths)} each give the path; keep one": len(frames.paths) > 1,
        "--eye and --target: the poses of --cameras take their place; remove them": (
            frames.cameras and (camera.eye or camera.target)
        ),
        "--heading, --tilt, --distance and --ortho: the poses of --cameras take their place; remove them": (
            frames.cameras and aims
        ),
        "--sample places the cameras; remove --eye, --target, --distance, --ortho and --lonlat": (
            samples and (camera.eye or camera.target or camera.distance or camera.ortho or camera.lonlat)
        ),
        "--sample: its poses make no path; give a folder as -o": samples and kind == "video",
        f"--sample: must be from 1 to {MAX_FRAMES:,}": samples and not 0 < (frames.sample or 0) <= MAX_FRAMES,
        "--seed and --above: are for --sample; add it": not samples
        and (frames.seed is not None or frames.above),
        "--seed: must be 0 or more": (frames.seed or 0) < 0,
        "--above: must be two heights over 0, the lower first": not 0 < low <= high < 1e8,
        "--duration: is for a GPX track as --cameras; remove it": frames.duration is not None
        and not frames.is_track,
        "--scheduler: one picture cannot be spread; add --cameras or --orbit": (
            kind == "picture" and frames.scheduler is not None
        ),
        "--until: one picture has one sun; add --cameras or --orbit": kind == "picture"
        and frames.until is not None,
        "--fps: is for --cameras or --orbit; remove it": frames.fps is not None and not is_film,
        "--fps: must be from {:g} to {:g}".format(*_FPS_RANGE): (
            frames.fps is not None and not _FPS_RANGE[0] <= frames.fps <= _FPS_RANGE[1]
        ),
        "--motion-blur: needs a moving camera; write a video, or add --fps": (
            frames.motion_blur is not None and not is_film
        ),
        "--motion-blur: must be from 0 to 1; a shutter of 180 degrees is 0.5": not 0
        <= (frames.motion_blur or 0)
        <= 1,
    }
    for message, found in faults.items():
        if found:
            raise InputError(message)


@dataclass(frozen=True)
class Run:
    """`kind` is "video" or "folder". `is_sized` says that --size was typed."""

    output: Path
    kind: str
    arrays: tuple[str, ...]
    time: float
    panorama: bool
    is_sized: bool
    frames: FrameOptions
    camera: CameraOptions
    transparent: bool

    def draw(self, recipe: Recipe, settings: dict[str, Any]) -> None:
        from wgterrain.batch import dataset, flight, video
        from wgterrain.batch.cameras import size_for
        from wgterrain.batch.drawing import Job
        from wgterrain.batch.outputs import check_file
        from wgterrain.formats.cameras.reading import files_of, read_cameras
        from wgterrain.render.settings import DATA_VIEWS

        frames, is_video, poses = self.frames, self.kind == "video", []
        (check_file if is_video else dataset.check_folder)(self.output)
        inputs = files_of(frames.cameras) if frames.cameras else []
        if frames.cameras and not frames.is_track:
            poses = read_cameras(frames.cameras, self._counted)
            if not (self.is_sized or self.panorama):
                settings = settings | {"size": size_for(poses, settings["size"])}
        elif frames.orbit is not None:
            self._counted(flight.count_orbit(frames.orbit, frames.fps or _DEFAULT_FPS))
        if is_video:
            video.check_video(self.output, settings["size"])
        if (
            frames.is_film(self.kind)
            and settings.get("antialias", True)
            and settings.get("view") not in DATA_VIEWS
        ):
            settings = {"supersample": FILM_SUPERSAMPLE} | settings
        scene = recipe.open_for([self.output] if is_video else [], inputs)
        if recipe.path is None and not (self.camera.eye or self.camera.target) and frames.orbit is not None:
            scene.camera = None  # the demo's own would swing out past the edge, and look at its back
        takes = replace(self._takes(scene, poses, settings["size"]), shutter=frames.motion_blur or 0.0)
        if frames.until is not None:
            takes = flight.time_lapse(takes, scene, frames.until)
        job = Job(scene, recipe, settings, frames.scheduler, self.transparent)
        if is_video:
            video.write_video(self.output, job, takes.delayed(self.time), frames.fps or _DEFAULT_FPS)
        else:
            dataset.write_dataset(self.output, job, takes.delayed(self.time), self.arrays, inputs)

    def _counted(self, total: int) -> None:
        from wgterrain.batch import cameras, dataset
        from wgterrain.batch.progress import announce

        if self.kind == "video":
            announce(self.output.name, total, unit="poses" if self.frames.cameras else "frames")
        else:
            cameras.check_count(self.frames.cameras, total)
            announce(str(self.output), total, dataset.count_pictures(self.output))

    def _takes(self, scene: "Scene", poses: "list[Pose]", size: tuple[int, int]) -> "Takes":
        from wgterrain.batch import cameras, flight
        from wgterrain.scene.framing import framed

        frames, camera, fps = self.frames, self.camera, self.frames.fps or _DEFAULT_FPS
        if frames.sample is not None:
            from wgterrain.batch.sampling import sample

            takes = sample(
                scene, frames.sample, frames.seed or 0, frames.above, camera.heading, camera.tilt, camera.fov
            )
        elif frames.cameras is None:
            start = cameras.place_camera(scene, size, **vars(camera)) or framed(scene, size)
            takes = flight.orbit(start, scene, frames.orbit or 0, fps)
        else:
            if frames.is_track:
                from wgterrain.batch.tracks import follow

                seconds = _DEFAULT_TRACK_S if frames.duration is None else frames.duration
                flight.frame_count("--duration", seconds, fps)
                poses = follow(frames.cameras, scene, seconds, camera.distance, camera.heading, camera.tilt)
            lonlat = camera.lonlat and not frames.is_track
            poses = cameras.place_poses(frames.cameras, poses, scene.terrain, camera.fov, lonlat)
            poses, optics = cameras.with_lenses(
                frames.cameras, poses, size, self.is_sized and not self.panorama
            )
            if frames.is_film(self.kind):
                takes = flight.fly(frames.cameras, poses, scene, fps, optics)
            else:
                takes = cameras.takes_of(frames.cameras, poses, scene.terrain, optics)
        return cameras.all_round(takes) if self.panorama else takes
