"""One picture, and its arrays if an .npz is among the paths."""

from pathlib import Path
from typing import Any

from wgterrain.batch.outputs import check_file, save_all
from wgterrain.errors import InputError
from wgterrain.render.frame import Frame, picture_format
from wgterrain.render.stills import Stills
from wgterrain.scene.camera import Camera
from wgterrain.scene.scene import Scene

_WEBP_SIDE = 16_383


def still_paths(path: Path, size: tuple[int, int], gbuffer: bool, transparent: bool = False) -> list[Path]:
    """The files that a still will make, once it is known that they can be made."""
    if picture_format(path, transparent) == "WEBP" and max(size) > _WEBP_SIDE:
        raise InputError(f"{path}: WebP holds {_WEBP_SIDE:,} pixels a side at most; end the name in .png")
    paths = [path, path.with_suffix(".npz")] if gbuffer else [path]
    for file in paths:
        check_file(file)
    return paths


def write_still(
    paths: list[Path],
    scene: Scene,
    settings: dict[str, Any],
    camera: Camera | None,
    time: float,
    arrays: tuple[str, ...],
    transparent: bool,
) -> None:
    save_all(draw_alone(scene, settings, camera, time, arrays), paths, arrays, transparent)


def draw_alone(
    scene: Scene, settings: dict[str, Any], camera: Camera | None, time: float, arrays: tuple[str, ...]
) -> Frame:
    """A picture with none before it or after it, so that no name is half faded."""
    stills = Stills(scene, **settings)
    stills.fades_names = False
    return stills.render(camera, gbuffer=arrays, time=time)
