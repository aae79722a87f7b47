"""Checks on where a run will write, made before it draws, and the writing of a frame's files."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.atomic import replacing
from wgterrain.render.frame import Frame, arrays_of, encode_picture, picture_format


class _TrialOver(Exception):
    pass


def check_file(path: Path, inputs: Iterable[Path | None] = ()) -> None:
    """Refuses a file that cannot be written, or that the run reads. Changes nothing."""
    with suppress(_TrialOver), naming(path), replacing(path):
        raise _TrialOver
    if path.exists() and any(read and read.exists() and path.samefile(read) for read in inputs):
        raise InputError(f"{path}: is an input of this command, and would be replaced; choose another name")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failed write names no file, or a temporary one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None


def save_all(frame: Frame, paths: list[Path]) -> None:
    """Writes a picture and an .npz, by their suffixes. If one fails, neither takes its place."""
    with ExitStack() as stack:
        for path in paths:
            with naming(path):
                temporary = stack.enter_context(replacing(path))
                if path.suffix == ".npz":
                    arrays: dict[str, Any] = arrays_of(frame)
                    np.savez(temporary, **arrays)
                else:
                    with temporary.open("w+b") as file:
                        encode_picture(frame, file, picture_format(path))
