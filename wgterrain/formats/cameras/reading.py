"""Chooses the reader of a file of poses."""

from collections.abc import Callable
from pathlib import Path

from wgterrain.formats.cameras.calibration import Pose
from wgterrain.formats.cameras.colmap import model_files, read_colmap
from wgterrain.formats.cameras.poses import read_poses
from wgterrain.formats.cameras.transforms import TRANSFORMS, read_transforms


def files_of(path: Path) -> list[Path]:
    """What `--cameras` reads, which may name a folder, or one file of a COLMAP model."""
    if path.name.lower() in ("images.txt", "cameras.txt", "images.bin", "cameras.bin"):
        path = path.parent
    elif (path / TRANSFORMS).is_file():
        return [path / TRANSFORMS]
    return list(model_files(path)) if path.is_dir() else [path]


def read_cameras(path: Path, counted: Callable[[int], None]) -> list[Pose]:
    """`counted` is told how many there are."""
    first, *others = files_of(path)
    if not others and first.suffix.lower() != ".json":
        return read_poses(first, counted)
    poses = read_colmap(first.parent) if others else read_transforms(first)
    counted(len(poses))
    return poses
