"""The two JSON files that describe a folder of frames."""

import inspect
import json
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from wgterrain.batch.drawing import Job
from wgterrain.batch.outputs import MANIFEST, naming
from wgterrain.batch.takes import DETAILS, Size, Takes
from wgterrain.errors import InputError
from wgterrain.formats.atomic import replacing
from wgterrain.formats.cameras import transforms
from wgterrain.formats.cameras.calibration import WEATHER
from wgterrain.render.frame import GBUFFER
from wgterrain.render.renderer import Renderer
from wgterrain.scene.scene import fingerprint_of, sun_of
from wgterrain.scene.terrain import field_of

FORMAT = 1

_POSE_KEYS = "eye", "target", "fov", "time"
_ELSEWHERE = "repeat the command that made it, or choose another folder"


def describe(job: Job, arrays: tuple[str, ...], shutter: float) -> dict[str, Any]:
    scene, terrain = job.scene, job.scene.terrain
    settings = inspect.signature(Renderer).bind(scene, **job.settings)
    settings.apply_defaults()
    manifest = {
        "format": FORMAT,
        "wgterrain": version("wgterrain"),
        "scene": {
            "input": job.recipe.path and job.recipe.path.name,
            "fingerprint": fingerprint_of(scene),
            "shape": terrain.shape,
            "cell_size": terrain.cell_size,
            "exaggeration": terrain.exaggeration,
            "curvature": terrain.curvature,
            "sun": {key: getattr(sun_of(scene), key) for key in ("azimuth", "elevation", "shadows")},
        },
        "georeference": (place := field_of(terrain).georeference) and place.as_json(),
        # The pool's size changes no picture, and a run that ran out of memory needs another.
        "settings": {
            key: value for key, value in settings.arguments.items() if key not in ("scene", "pool_mb")
        }
        | {"gbuffer": bool(arrays) if arrays in ((), GBUFFER) else arrays, "motion_blur": shutter}
        | {"transparent": job.transparent or None},  # as it reads where the key is absent
    }
    return dict(json.loads(json.dumps(manifest)))


def read_manifest(folder: Path, has_frames: bool) -> dict[str, Any] | None:
    """None if no frame has been made, so that a run that failed at once does not bind the next."""
    path = folder / MANIFEST
    if not path.exists():
        if has_frames:
            raise InputError(f"{folder}: has numbered frames and no {MANIFEST}; choose an empty folder")
        return None
    try:
        manifest = dict(json.loads(path.read_bytes()))
        parts = [type(manifest.get(key)) for key in ("scene", "settings", "frames")]
    except (OSError, ValueError, TypeError, RecursionError):
        parts = []
    if parts != [dict, dict, list] or manifest.get("format") != FORMAT:
        raise InputError(
            f"{path}: is damaged, or is not in wgterrain's format {FORMAT}; choose another folder"
        )
    return manifest if has_frames else None


def refuse_mixing(folder: Path, old: dict[str, Any], new: dict[str, Any], takes: Takes) -> None:
    """Poses may be added at the end. Any other change would leave frames that the JSON does not describe."""

    def changes(before: dict[str, Any], after: dict[str, Any], *ignored: str) -> str:
        changed = [key for key in after if key not in ignored and before.get(key) != after[key]]
        return ", ".join(f"{key} was {before.get(key)} and is now {after[key]}" for key in changed)

    if old.get("wgterrain") != new["wgterrain"]:
        cause = f"by wgterrain {old.get('wgterrain')}, and this is {new['wgterrain']}"
    elif old["scene"].get("fingerprint") != new["scene"]["fingerprint"]:
        detail = changes(old["scene"], new["scene"], "fingerprint") or "its files or keys have changed"
        cause = f"from another scene ({detail})"
    elif detail := changes(old["settings"], new["settings"]):
        cause = f"with other settings ({detail})"
    elif len(old["frames"]) > len(takes):
        cause = f"with {len(old['frames'])} poses, and there are now {len(takes)}"
    elif not all(same := list(map(_same, old["frames"], takes.poses(), takes.details()))):
        cause = f"with other poses (frame {same.index(False):06} is the first to differ)"
    else:
        return
    raise InputError(f"{folder}: was made {cause}; {_ELSEWHERE}")


def _same(old: Any, pose: tuple[Any, ...], details: dict[str, Any]) -> bool:
    if not isinstance(old, dict) or tuple(map(old.get, _POSE_KEYS)) != pose:
        return False
    return {key: old[key] for key in old.keys() & DETAILS} == details


def write_manifest(folder: Path, head: dict[str, Any], takes: Takes, size: Size) -> None:
    """dataset.json, and transforms.json if that can describe the lens."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / transforms.TRANSFORMS).unlink(missing_ok=True)  # so that a stop leaves none that is out of date
    lenses, rotations, shifts = takes.to_opencv(size)

    def lens_keys(index: int) -> dict[str, Any]:
        camera, own_size = takes.optics_of(index)
        return transforms.lens_keys(lenses[index], own_size or size, camera.distortion)

    is_one_lens = len(takes.optics) == 1 and np.ptp(takes.fovs) == 0

    def transform_frames() -> Iterator[dict[str, Any]]:
        for index, ((eye, _, _, time), details) in enumerate(
            zip(takes.poses(), takes.details(), strict=True)
        ):
            keys = transforms.frame_keys(f"{index:06}.png", rotations[index].tolist(), eye) | {"time": time}
            yield (
                keys
                | {key: details[key] for key in WEATHER if key in details}
                | ({} if is_one_lens else lens_keys(index))
            )

    def own_frames() -> Iterator[dict[str, Any]]:
        for index, (pose, details) in enumerate(zip(takes.poses(), takes.details(), strict=True)):
            matrices = {"K": lenses[index], "R": rotations[index].tolist(), "t": shifts[index].tolist()}
            yield {"name": f"{index:06}", **dict(zip(_POSE_KEYS, pose, strict=True)), **matrices, **details}

    _write_json(folder / MANIFEST, head, own_frames())
    if has_transforms(takes):
        # Nerfstudio prefers the file's keys to a frame's, so they are in one place or the other.
        shared = lens_keys(0) if is_one_lens else {"camera_model": lens_keys(0)["camera_model"]}
        _write_json(folder / transforms.TRANSFORMS, shared, transform_frames())


def has_transforms(takes: Takes) -> bool:
    return takes.optics[0].camera.width is None


def _write_json(path: Path, head: dict[str, Any], frames: Iterator[dict[str, Any]]) -> None:
    """A line for each key, and for each frame."""
    lines = [f"{json.dumps(key)}: {json.dumps(value)}," for key, value in head.items()]
    with naming(path), replacing(path) as temporary, temporary.open("w", encoding="ascii") as file:
        file.write("\n ".join(["{", *lines, '"frames": [']))
        file.writelines(f"{',' * (index > 0)}\n  {json.dumps(frame)}" for index, frame in enumerate(frames))
        file.write("\n ]\n}\n")
