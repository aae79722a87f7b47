"""What every reader of heights gives: a header now, and the samples a window at a time."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from wgterrain.errors import InputError
from wgterrain.heightfield.georeference import Transform

SIDECARS = (".aux.xml", ".hdr", ".prj", ".msk")


@dataclass
class Raster:
    """`read(rows, columns)` gives stored values, perhaps masked, with a last axis of 3 for colours."""

    name: str
    format: str
    shape: tuple[int, int]
    dtype: np.dtype
    read: Callable[[slice, slice], np.ndarray]
    close: Callable[[], object] = lambda: None  # frees the file; a later read opens it again
    files: list[Path] = field(default_factory=list)  # others that it is read from
    color: bool = False
    picture: bool = False  # whole numbers in it are levels, unless something says that they are heights
    bits: int | None = None  # where fewer than the type's
    marks_voids: bool = False
    literal: bool = False  # every number that it does not mark as a void is a height
    scale: float = 1.0
    offset: float = 0.0
    unit: str | None = None
    downward: bool | None = None  # whether the values are depths; None leaves that to the CRS
    transform: Transform | None = None
    grid_unit_m: float | None = None  # of the transform, where the file states it apart from any CRS
    in_degrees: bool = False  # the transform is of longitudes and latitudes, whether or not there is a CRS
    wkt: str | None = None
    cell_size: tuple[float, float] | None = None  # in metres, where the file states it outright
    backwards: bool = False  # the southern row comes first in the file, which is best read in that order
    step_m: float = 0.0  # between neighbouring whole values, once they are turned into metres


@dataclass
class Report:
    """What was read and what was assumed. Many tiles give each notice once."""

    name: str
    facts: dict[str, str] = field(default_factory=dict)
    notices: dict[str, str] = field(default_factory=dict)
    untagged: Counter[float] = field(default_factory=Counter)  # samples taken for voids, by value


def world_files(path: Path) -> list[Path]:
    """The world files of `path`, and not those of a picture of the same name in another format."""
    suffix = path.suffix.lower()
    return sidecars(path, (f"{suffix[:2]}{suffix[-1:]}w", f"{suffix}w", ".wld")) if suffix else []


def sidecars(path: Path, suffixes: tuple[str, ...] | None = None) -> list[Path]:
    """The files beside `path` that say more about it: all of them, or those with one of `suffixes`."""
    if suffixes is None:
        return world_files(path) + sidecars(path, SIDECARS)
    names = [
        stem + spelling
        for stem in (path.stem, path.name)
        for suffix in suffixes
        for spelling in (suffix, suffix.upper())
    ]
    return [path.with_name(name) for name in names if os.access(path.with_name(name), os.F_OK)]


@contextmanager
def decoding(name: object, kind: str) -> Iterator[None]:
    """Turns whatever a decoder raises on a bad file into an InputError."""
    try:
        yield
    except (InputError, ImportError):
        raise
    except PermissionError:
        raise InputError(f"{name}: cannot be read (permission denied); check its permissions") from None
    except Exception as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        detail = " ".join(str(cause).split())[-200:].rstrip(".") or type(cause).__name__
        raise InputError(
            f"{name}: is truncated, damaged or not {kind} ({detail}); download or export it again"
        ) from error
