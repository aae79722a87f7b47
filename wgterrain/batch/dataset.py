"""A folder of numbered frames with the JSON that describes them. A run makes only what is missing."""

import inspect
import json
import logging
import os
import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from wgterrain.batch.drawing import Job, Order, Take, drawer_for
from wgterrain.batch.outputs import check_file, naming
from wgterrain.batch.progress import progress
from wgterrain.errors import InputError
from wgterrain.formats.atomic import replacing
from wgterrain.render.renderer import Renderer
from wgterrain.scene.scene import fingerprint_of
from wgterrain.scene.terrain import field_of

log = logging.getLogger(__name__)

FORMAT = 1
MANIFEST = "dataset.json"

_FRAME_FILE = re.compile(r"[0-9]{6}\.(png|npz)")
# A whole file has this mark so many bytes from its end. A power cut can leave one that has not.
_ENDINGS = {".png": (8, b"IEND"), ".npz": (22, b"PK\x05\x06")}
_ELSEWHERE = "repeat the command that made it, or choose another folder"


def check_folder(folder: Path) -> None:
    """Refuses a folder that cannot be made or written to. Changes nothing."""
    nearest = next(place for place in (folder, *folder.absolute().parents) if os.path.lexists(place))
    if not nearest.is_dir():
        raise InputError(f"{nearest}: is not a folder, and the frames need one; choose another name")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"{nearest}: cannot be written to; choose another place")


def write_dataset(folder: Path, job: Job, takes: Sequence[Take], gbuffer: bool) -> None:
    manifest = _describe(job, takes, gbuffer)
    earlier = _read_manifest(folder)
    if earlier:
        _refuse_mixing(folder, earlier, manifest)
    orders = _missing(folder.absolute(), takes, (".png", ".npz") if gbuffer else (".png",))
    if not orders and earlier and earlier["frames"] == manifest["frames"]:
        log.info("%s: all %d frames are there already", folder, len(takes))
    else:
        with drawer_for(job) as drawer:
            facts = drawer.facts()
            if earlier and earlier.get("tier") != facts["tier"]:
                tiers = f"at tier {earlier.get('tier')}, and this adapter has tier {facts['tier']}"
                raise InputError(f"{folder}: was drawn {tiers}; use the first adapter, or another folder")
            if not earlier or earlier["frames"] != manifest["frames"]:
                _write_manifest(folder, facts, manifest)
            with progress(str(folder), len(takes), len(takes) - len(orders)) as advance:
                drawer.save(orders, advance)
    for left in folder.glob(".wgterrain-" + "[0-9a-f]" * 12 + ".*"):  # by a process that was killed
        left.unlink(missing_ok=True)


def _describe(job: Job, takes: Sequence[Take], gbuffer: bool) -> dict[str, Any]:
    scene, terrain = job.scene, job.scene.terrain
    settings = inspect.signature(Renderer).bind(scene, **job.settings)
    settings.apply_defaults()
    frames = []
    for index, (camera, time) in enumerate(takes):
        matrices = (matrix.tolist() for matrix in camera.to_opencv(job.settings["size"]))
        pose = {"eye": camera.eye, "target": camera.target, "fov": camera.fov, "time": time}
        frames.append({"name": f"{index:06}", **pose, **dict(zip("KRt", matrices, strict=True))})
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
            "sun": vars(scene.sun),
        },
        "georeference": (place := field_of(terrain).georeference) and place.as_json(),
        # The pool's size changes no picture, and a run that ran out of memory needs another.
        "settings": {
            key: value for key, value in settings.arguments.items() if key not in ("scene", "pool_mb")
        }
        | {"gbuffer": gbuffer},
        "frames": frames,
    }
    return dict(json.loads(json.dumps(manifest)))


def _read_manifest(folder: Path) -> dict[str, Any] | None:
    """None if no frame has been made, so that a run that failed at once does not bind the next."""
    path = folder / MANIFEST
    has_frames = folder.is_dir() and any(_FRAME_FILE.fullmatch(file.name) for file in folder.iterdir())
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


def _refuse_mixing(folder: Path, old: dict[str, Any], new: dict[str, Any]) -> None:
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
    elif len(old["frames"]) > len(new["frames"]):
        cause = f"with {len(old['frames'])} poses, and there are now {len(new['frames'])}"
    elif moved := [b["name"] for a, b in zip(old["frames"], new["frames"], strict=False) if not _same(a, b)]:
        cause = f"with other poses (frame {moved[0]} is the first to differ)"
    else:
        return
    raise InputError(f"{folder}: was made {cause}; {_ELSEWHERE}")


def _same(old: Any, new: dict[str, Any]) -> bool:
    return isinstance(old, dict) and all(old.get(key) == new[key] for key in ("eye", "target", "fov", "time"))


def _write_manifest(folder: Path, facts: dict[str, Any], manifest: dict[str, Any]) -> None:
    """A line for each key, and for each frame."""
    head = {key: value for key, value in manifest.items() if key != "frames"} | facts
    lines = [f"{json.dumps(key)}: {json.dumps(value)}," for key, value in head.items()]
    frames = ",\n  ".join(map(json.dumps, manifest["frames"]))
    folder.mkdir(parents=True, exist_ok=True)
    with naming(folder / MANIFEST), replacing(folder / MANIFEST) as temporary:
        temporary.write_text("\n ".join(["{", *lines, f'"frames": [\n  {frames}\n ]\n}}\n']), "ascii")


def _missing(folder: Path, takes: Sequence[Take], suffixes: Sequence[str]) -> list[Order]:
    orders = []
    for index, take in enumerate(takes):
        paths = [path for suffix in suffixes if not _is_whole(path := folder / f"{index:06}{suffix}")]
        if paths:
            orders.append(Order(take, paths))
    return orders


def _is_whole(path: Path) -> bool:
    if not path.exists():
        return False
    back, mark = _ENDINGS[path.suffix]
    if path.is_file() and path.stat().st_size >= back:
        with path.open("rb") as file:
            file.seek(-back, os.SEEK_END)
            if file.read(len(mark)) == mark:
                return True
    check_file(path)
    return False
