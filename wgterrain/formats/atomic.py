"""Writing a file so that a failure leaves no part of it, and any earlier file as it was."""

import errno
import io
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from wgterrain.errors import InputError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yields an empty file with the suffix of `path`, which takes its place if the block succeeds."""
    target = Path(os.path.realpath(path))  # write through a link, not over it
    temporary = target.parent / f".wgterrain-{secrets.token_hex(6)}{Path(path).suffix}"
    try:
        if target.is_dir():
            raise InputError(f"{path}: is a folder; give the name of a file")
        if target.exists() and not target.is_file():
            raise InputError(f"{path}: is a device or a pipe; give the name of an ordinary file")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"{path}: is read-only; choose another name")
        temporary.touch(exist_ok=False)
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{path}: the folder {Path(path).parent} does not exist; make it first") from None
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise InputError(f"{path}: cannot be written ({error.strerror}); choose another place") from None
    try:
        yield temporary
        if target.exists():
            with temporary.open("r+b") as file:
                os.fsync(file.fileno())  # some file systems only now find that they are full
            with suppress(OSError):  # there may be no modes on this one
                shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


class CheckedFile(io.BufferedRandom):
    """A new file for a library to write into, which raises unless every byte is written.

    It hides its descriptor: given one, Pillow writes to it directly, and takes a short write for a whole one.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(io.FileIO(path, "w+"))

    def fileno(self) -> int:
        raise io.UnsupportedOperation("fileno")
