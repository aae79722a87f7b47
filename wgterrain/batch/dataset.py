"""A folder of numbered frames with the JSON that describes them. A run makes only what is missing."""

import errno
import logging
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import overload

from wgterrain.batch import manifest
from wgterrain.batch.drawers import drawer_for
from wgterrain.batch.drawing import Job, Order
from wgterrain.batch.outputs import MANIFEST, check_file, refuse_inputs
from wgterrain.batch.progress import progress
from wgterrain.batch.takes import Takes
from wgterrain.errors import InputError
from wgterrain.formats.cameras.transforms import TRANSFORMS
from wgterrain.render.frame import MOTION
from wgterrain.scene.scene import inputs_of

log = logging.getLogger(__name__)

_FRAME_FILE = re.compile(r"[0-9]{6}\.(png|npz)")
# A whole file has this mark so many bytes from its end. A power cut can leave one that has not.
_ENDINGS = {".png": (8, b"IEND"), ".npz": (22, b"PK\x05\x06")}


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


def write_dataset(
    folder: Path, job: Job, takes: Takes, arrays: tuple[str, ...], poses: Sequence[Path]
) -> None:
    """`poses` are the files that the takes came from."""
    moves = not set(MOTION).isdisjoint(arrays)
    if moves and any(optics.size for optics in takes.optics):
        raise InputError(
            "--arrays: flow and occluded need pictures of one size; give --size, or split the poses"
        )
    found, transforms = _frame_files(folder), folder / TRANSFORMS
    inputs = list(filter(None, [*poses, job.recipe.terrain.get("opacity"), *inputs_of(job.scene)]))
    namesakes = filter(_FRAME_FILE.fullmatch, (file.name.lower() for file in inputs))
    refuse_inputs([folder / MANIFEST, transforms, *(folder / name for name in namesakes)], inputs)
    if not found and transforms.exists() and not (folder / MANIFEST).exists():
        raise InputError(f"{folder}: has another program's {TRANSFORMS}; choose an empty folder")
    head, earlier = manifest.describe(job, arrays, takes.shutter), manifest.read_manifest(folder, bool(found))
    if earlier:
        manifest.refuse_mixing(folder, earlier, head, takes)
    is_described = earlier is not None and len(earlier["frames"]) == len(takes)
    # The frame that was the last has a pose to lead to now.
    stale = {f"{len(earlier['frames']) - 1:06}.npz"} if earlier and moves and not is_described else set()
    orders, broken = _missing(folder, found - stale, takes, arrays)
    refuse_inputs([*broken, *(folder / name for name in stale)], inputs)
    is_described &= transforms.exists() or not manifest.has_transforms(takes)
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
                for name in stale:
                    (folder / name).unlink(missing_ok=True)
                if not is_described:
                    manifest.write_manifest(folder, head | facts, takes, job.settings["size"])
                drawer.save(replace(orders, transparent=job.transparent), advance)
    for left in folder.glob(".wgterrain-" + "[0-9a-f]" * 12 + ".*"):  # by a process that was killed
        left.unlink(missing_ok=True)


def _frame_files(folder: Path) -> set[str]:
    return set(filter(_FRAME_FILE.fullmatch, os.listdir(folder))) if folder.is_dir() else set()  # noqa: PTH208


@dataclass(frozen=True)
class _Orders(Sequence[Order]):
    """Each is made when its turn comes."""

    folder: Path
    takes: Takes
    missing: list[tuple[int, list[str]]]  # a frame's number, and the names of the files that it lacks
    arrays: tuple[str, ...]
    transparent: bool = False

    def __len__(self) -> int:
        return len(self.missing)

    @overload
    def __getitem__(self, at: int) -> Order: ...
    @overload
    def __getitem__(self, at: slice) -> "_Orders": ...
    def __getitem__(self, at: int | slice) -> "Order | _Orders":
        if isinstance(at, slice):
            return replace(self, missing=self.missing[at])
        index, names = self.missing[at]
        take, arrays = self.takes[index], self.arrays if names[-1].endswith(".npz") else ()
        if not set(MOTION).isdisjoint(arrays):
            take = take._replace(flow_to=self.takes.camera_after(index))
        return Order(take, [self.folder / name for name in names], arrays, self.transparent)


def _missing(
    folder: Path, found: set[str], takes: Takes, arrays: tuple[str, ...]
) -> tuple[_Orders, list[Path]]:
    """What is left to draw, and the files in its way."""
    missing, broken, prefix = [], [], f"{folder}{os.sep}"
    suffixes = (".png", ".npz") if arrays else (".png",)
    for index in range(len(takes)):
        names = (f"{index:06}{suffix}" for suffix in suffixes)
        if lacking := [name for name in names if name not in found or not _is_whole(prefix + name)]:
            missing.append((index, lacking))
            broken += [folder / name for name in lacking if name in found]
    return _Orders(folder.absolute(), takes, missing, arrays), broken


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
