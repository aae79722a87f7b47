"""Finding a file whose name was typed into another file, perhaps on Windows."""

import os
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from wgterrain.errors import InputError

# TOML reads the "\t" of "data\terrain.raw" as a tab; these put such letters back.
_SLASHES = str.maketrans({"\\": "/", "\t": "/t", "\n": "/n", "\r": "/r", "\b": "/b", "\f": "/f"})


def user_path(name: str | os.PathLike[str]) -> Path:
    """A caller's path, with "~" expanded where it names a home folder."""
    if not os.fspath(name) or "\0" in os.fspath(name):
        raise InputError(f"{os.fspath(name)!r} is not the name of a file; give a path")
    return Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises on "~draft.png")


def find_file(name: str, folder: Path) -> Path:
    """The name as typed if that exists; otherwise as Windows reads it, with backslashes and in any case."""
    if not name:
        raise InputError("the name of the file is empty; fill it in")
    if os.path.exists(folder / name):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        return folder / name
    path = folder
    typed = user_path(name.translate(_SLASHES))
    for part in typed.parts:
        try:
            matches = [part] if (path / part).exists() else _same_but_for_case(part, path)
        except (OSError, ValueError):
            matches = []
        if len(matches) > 1:
            raise InputError(f"{folder / typed}: could be {' or '.join(matches)}; spell it as one of them")
        if not matches:
            raise InputError(f"{folder / typed}: no such file; paths are relative to the file that has them")
        path /= matches[0]
    return path


def _same_but_for_case(name: str, folder: Path) -> list[str]:
    return sorted(entry.name for entry in folder.iterdir() if _folded(entry.name) == _folded(name))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


class FileSet:
    """Knows the files that exist among `files` by any other path to them.

    A name in another letter case counts on every system, since `find_file` would take it for the file.
    """

    def __init__(self, files: Iterable[Path]) -> None:
        self._files = {mark: file for file in files if os.path.isfile(file) for mark in _marks(file)}  # noqa: PTH113

    def find(self, path: Path) -> Path | None:
        return next((self._files[mark] for mark in _marks(path) if mark in self._files), None)


def _marks(path: Path) -> list[object]:
    marks: list[object] = []
    with suppress(OSError, ValueError):
        real = Path(os.path.realpath(path))
        marks += [
            (Path(os.path.realpath(path.parent)), _folded(path.name)),
            (real.parent, _folded(real.name)),
        ]
        if (status := path.stat()).st_ino:  # some network drives number no files
            marks.append((status.st_dev, status.st_ino))
    return marks


def read_bytes(path: Path, most: int) -> bytes:
    """The whole of a typed file that is not empty and has at most `most` bytes."""
    if not os.path.isfile(path):  # noqa: PTH113
        raise InputError(f"{path}: no such file; check its name and folder")
    try:
        if (size := path.stat().st_size) > most:
            raise InputError(f"{path}: {size:,} bytes is over the limit of {most:,} for this kind of file")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check its permissions") from None
    if not content.strip():
        raise InputError(f"{path}: the file is empty; save it again")
    return content
