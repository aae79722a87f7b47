"""A folder of numbered frames with the JSON that describes them. A run makes only what is missing."""

import errno
import inspect
import json
import logging
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, overload

from wgterrain.batch.drawers import drawer_for
from wgterrain.batch.drawing import Job, Order
from wgterrain.batch.outputs import MANIFEST, check_file, naming, refuse_inputs
from wgterrain.batch.progress import progress
from wgterrain.batch.takes import Takes
from wgterrain.errors import InputError
from wgterrain.formats.atomic import replacing
from wgterrain.render.renderer import Renderer
from wgterrain.scene.scene import fingerprint_of, inputs_of, sun_of
from wgterrain.scene.terrain import field_of

log = logging.getLogger(__name__)

FORMAT = 1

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


def count_pictures(folder: Path) -> int:
    """Whole or not: this is a first guess at how far an earlier run came."""
    return sum(name.endswith(".png") for name in _frame_files(folder))


def write_dataset(folder: Path, job: Job, takes: Takes, gbuffer: bool, poses: Path | None = None) -> None:
    """`poses` is the file that the takes came from."""
    found = _frame_files(folder)
    orders, broken = _missing(folder, found, takes, (".png", ".npz") if gbuffer else (".png",))
    inputs = list(filter(None, [poses, job.recipe.terrain.get("opacity"), *inputs_of(job.scene)]))
    namesakes = filter(_FRAME_FILE.fullmatch, (file.name.lower() for file in inputs))
    refuse_inputs([folder / MANIFEST, *broken, *(folder / name for name in namesakes)], inputs)
    manifest, earlier = _describe(job, gbuffer), _read_manifest(folder, has_frames=bool(found))
    if earlier:
        _refuse_mixing(folder, earlier, manifest, takes)
    is_described = earlier is not None and len(earlier["frames"]) == len(takes)
    if is_described and not orders:
        log.info("%s: all %d frames are there already", folder, len(takes))
    else:
        for path in broken:
            check_file(path)
        with drawer_for(job) as drawer:
            facts = drawer.facts()
            if earlier and earlier.get("tier") != facts["tier"]:
                tiers = f"at tier {earlier.get('tier')}, and this adapter has tier {facts['tier']}"
                raise InputError(f"{folder}: was drawn {tiers}; use the first adapter, or another folder")
            with progress(str(folder), len(takes), len(takes) - len(orders)) as advance:
                if not is_described:
                    _write_manifest(folder, manifest | facts, _frame_lines(takes, job.settings["size"]))
                drawer.save(orders, advance)
    for left in folder.glob(".wgterrain-" + "[0-9a-f]" * 12 + ".*"):  # by a process that was killed
        left.unlink(missing_ok=True)


def _frame_files(folder: Path) -> set[str]:
    return set(filter(_FRAME_FILE.fullmatch, os.listdir(folder))) if folder.is_dir() else set()  # noqa: PTH208


def _describe(job: Job, gbuffer: bool) -> dict[str, Any]:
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
        | {"gbuffer": gbuffer},
    }
    return dict(json.loads(json.dumps(manifest)))


def _read_manifest(folder: Path, has_frames: bool) -> dict[str, Any] | None:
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


def _refuse_mixing(folder: Path, old: dict[str, Any], new: dict[str, Any], takes: Takes) -> None:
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
    elif not all(same := list(map(_same, old["frames"], takes.poses()))):
        cause = f"with other poses (frame {same.index(False):06} is the first to differ)"
    else:
        return
    raise InputError(f"{folder}: was made {cause}; {_ELSEWHERE}")


def _same(old: Any, pose: tuple[Any, ...]) -> bool:
    return isinstance(old, dict) and tuple(map(old.get, ("eye", "target", "fov", "time"))) == pose


def _frame_lines(takes: Takes, size: tuple[int, int]) -> Iterator[str]:
    """Lists of finite floats print as JSON does."""
    lenses, rotations, shifts = takes.to_opencv(size)
    for index, (eye, target, fov, time) in enumerate(takes.poses()):
        pose = f'"eye": {eye}, "target": {target}, "fov": {fov}, "time": {time}'
        matrices = f'"K": {lenses[index]}, "R": {rotations[index].tolist()}, "t": {shifts[index].tolist()}'
        yield f'{"," * (index > 0)}\n  {{"name": "{index:06}", {pose}, {matrices}}}'


def _write_manifest(folder: Path, head: dict[str, Any], frames: Iterator[str]) -> None:
    """A line for each key, and for each frame."""
    lines = [f"{json.dumps(key)}: {json.dumps(value)}," for key, value in head.items()]
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / MANIFEST
    with naming(path), replacing(path) as temporary, temporary.open("w", encoding="ascii") as file:
        file.write("\n ".join(["{", *lines, '"frames": [']))
        file.writelines(frames)
        file.write("\n ]\n}\n")


@dataclass(frozen=True)
class _Orders(Sequence[Order]):
    """Each is made when its turn comes."""

    folder: Path
    takes: Takes
    missing: list[tuple[int, list[str]]]  # a frame's number, and the names of the files that it lacks

    def __len__(self) -> int:
        return len(self.missing)

    @overload
    def __getitem__(self, at: int) -> Order: ...
    @overload
    def __getitem__(self, at: slice) -> "_Orders": ...
    def __getitem__(self, at: int | slice) -> "Order | _Orders":
        if isinstance(at, slice):
            return _Orders(self.folder, self.takes, self.missing[at])
        index, names = self.missing[at]
        return Order(self.takes[index], [self.folder / name for name in names])


def _missing(
    folder: Path, found: set[str], takes: Takes, suffixes: Sequence[str]
) -> tuple[_Orders, list[Path]]:
    """What is left to draw, and the files in its way."""
    missing, broken, prefix = [], [], f"{folder}{os.sep}"
    for index in range(len(takes)):
        names = (f"{index:06}{suffix}" for suffix in suffixes)
        if lacking := [name for name in names if name not in found or not _is_whole(prefix + name)]:
            missing.append((index, lacking))
            broken += [folder / name for name in lacking if name in found]
    return _Orders(folder.absolute(), takes, missing), broken


def _is_whole(path: str) -> bool:
    back, mark = _ENDINGS[path[-4:]]
    try:
        if not os.path.isfile(path):  # noqa: PTH113 (opening a pipe would wait)
            return False
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs as much as the reading)
            file.seek(-back, os.SEEK_END)
            return file.read(len(mark)) == mark
    except OSError as error:
        if error.errno != errno.EINVAL:  # which says that the file is shorter than its ending
            raise
        return False
