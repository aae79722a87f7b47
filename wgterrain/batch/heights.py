"""The heights alone, as a file that an engine or a GIS reads."""

import logging
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wgterrain.batch.outputs import naming
from wgterrain.errors import InputError
from wgterrain.formats.atomic import replacing
from wgterrain.formats.heights.for_games import as_exr, as_png, as_words, range_of
from wgterrain.limits import MAX_TEXTURE_SIDE
from wgterrain.procedural.landforms import filled
from wgterrain.scene.terrain import Terrain

log = logging.getLogger(__name__)

_LOSSLESS = (".tif", ".tiff", ".npy")
SUFFIXES = (".r16", ".raw", ".png", ".exr", *_LOSSLESS)


def whole_heights(terrain: Terrain) -> NDArray[np.float32]:
    if max(terrain.shape) > MAX_TEXTURE_SIDE + 1:
        raise InputError(
            f"the terrain is over the limit of {MAX_TEXTURE_SIDE + 1:,} samples a side for this export; "
            "choose a part with --bounds, or write a .tif"
        )
    return np.asarray(terrain.heights[:, :])


def write_file(path: Path, content: bytes) -> None:
    with naming(path), replacing(path) as temporary:
        temporary.write_bytes(content)


def export_heights(path: Path, terrain: Terrain) -> str:
    """In true metres, north first. Returns what was written, with the flags that read it back."""
    (rows, cols), suffix = terrain.shape, path.suffix.lower()
    if terrain.exaggeration != 1:
        log.warning("%s: holds the true heights, without the exaggeration of %g", path, terrain.exaggeration)
    flags = [] if suffix.startswith(".tif") else ["--cell-size {:.9g} {:.9g}".format(*terrain.cell_size)]
    form = "32-bit floats in metres"
    if suffix in _LOSSLESS:
        with naming(path):
            terrain.save(path)
    elif suffix == ".exr":
        write_file(path, as_exr(whole_heights(terrain), "RGB"))
        flags.append("--units metres")
    else:
        heights = whole_heights(terrain)
        if voids := int(np.isnan(heights).sum()):
            log.warning(
                "%s: 16 bits cannot mark voids, so %s are filled; a .tif keeps them", path, f"{voids:,}"
            )
        low, high = range_of(heights)
        words = as_words(filled(heights).clip(low, high), low, high)
        write_file(path, as_png(words) if suffix == ".png" else words.tobytes())
        form = "16 bits" + ", little-endian" * (suffix != ".png")
        flags.append(f"--height-range {low:.12g} {high:.12g}")
        flags += [f"--shape {rows} {cols}"] * (suffix != ".png" and rows != cols)
    text = f"{path}: {rows} rows x {cols} columns, north first, {form}"
    return f"{text}; read it with {' '.join(flags)}" if flags else text
