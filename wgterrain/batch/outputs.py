"""Checks on where a run will write, made before it draws, and the writing of a frame's files."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.atomic import CheckedFile, replacing
from wgterrain.formats.paths import FileSet
from wgterrain.render.frame import ARRAYS, Frame, arrays_of, encode_picture, picture_format

MANIFEST = "dataset.json"  # describes a folder of frames


class _TrialOver(Exception):
    pass


def check_file(path: Path) -> None:
    """Refuses a file that cannot be written. Changes nothing."""
    with suppress(_TrialOver), naming(path), replacing(path):
        raise _TrialOver


def refuse_inputs(outputs: Iterable[Path], inputs: Iterable[Path | None]) -> None:
    """Refuses to write any of the files that the run reads."""
    read = FileSet(filter(None, inputs))
    for path in outputs:
        if (found := read.find(path)) is not None:
            named = "" if found.name == path.name else f" (as {found})"
            raise InputError(
                f"{path}: is an input of this command{named}, and would be replaced; choose another name"
            )


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failed write names no file, or a temporary one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None


def save_all(
    frame: Frame, paths: list[Path], names: Collection[str] = ARRAYS, picture: bytes | bool = False
) -> None:
    """Writes a picture and an .npz of those `names`, by their suffixes.

    `picture` is its finished file, or says whether its sky is clear. If one fails, neither takes its place.
    """
    with ExitStack() as stack:
        for path in paths:
            with naming(path):
                temporary = stack.enter_context(replacing(path))
                if path.suffix == ".npz":
                    arrays: dict[str, Any] = {
                        name: array for name, array in arrays_of(frame).items() if name in names
                    }
                    np.savez(temporary, **arrays)
                else:
                    with CheckedFile(temporary) as file:
                        if isinstance(picture, bytes):
                            file.write(picture)
                        else:
                            encode_picture(frame, file, picture_format(path), picture)
