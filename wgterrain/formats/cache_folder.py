"""The folder of prepared heights and downloads: where it is, who may write to it, and its size."""

import logging
import os
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import platformdirs

from wgterrain.errors import InputError
from wgterrain.formats.paths import user_path

DEFAULT_LIMIT_GB = 32.0
DOWNLOADS, PLACES = "downloads", "places"  # a file for each answer of a server; a folder for each place
# Nothing with another name is ever removed.
OURS = re.compile(r"([0-9a-f]{32})-[0-9a-f]+\.(sqlite|part)")
_OURS_BELOW = re.compile(r"[0-9a-f]{32}")


def cache_folder() -> Path:
    chosen = os.environ.get("WGTERRAIN_CACHE")
    return user_path(chosen).absolute() if chosen else platformdirs.user_cache_path("wgterrain")


def autosave_folder() -> Path:
    return cache_folder() / "autosave"


def limit_bytes() -> float:
    text = os.environ.get("WGTERRAIN_CACHE_GB") or DEFAULT_LIMIT_GB
    with suppress(ValueError):
        if float(text) >= 0:
            return float(text) * 1e9
    raise InputError(f"WGTERRAIN_CACHE_GB is {text!r}; give a number of gigabytes")


def used_bytes() -> int:
    return sum(size for _, size, _ in _entries())


def is_cached(path: Path) -> bool:
    """Whether this is a file of a fetched place that may be removed to make room."""
    return path.resolve().parent.parent == (cache_folder() / PLACES).resolve()


def subfolder(name: str) -> Path:
    with _writing() as folder:
        (folder / name).mkdir(exist_ok=True)
    return folder / name


@contextmanager
def _writing() -> Iterator[Path]:
    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield folder
    except OSError as error:
        raise InputError(f"{folder}: cannot hold the cache ({error.strerror}); set WGTERRAIN_CACHE") from None


@contextmanager
def preparing(key: str, name: str | None) -> Iterator[None]:
    """Lets one process at a time prepare `key`. With no name, it waits in silence."""
    with _writing() as folder:
        (folder / f"{key}.lock").touch()
    with closing(_lock_file(key)) as lock:
        if not _take(lock):
            if name:
                logging.getLogger(__name__).warning("%s: another process is preparing it; waiting", name)
            while not _take(lock):
                pass
        yield


def remove(path: Path) -> None:
    """A process that has the file open goes on reading it, or on Windows keeps it from being removed."""
    with suppress(OSError):
        if path.is_dir():
            shutil.rmtree(path)
        path.unlink()
        path.with_name(f"{path.name}-journal").unlink()


def prune(keep: Path | None = None, room: int = 0) -> None:
    """Removes abandoned preparations, then the least recently used caches until `room` more bytes fit."""
    for path in cache_folder().iterdir():
        with suppress(OSError, sqlite3.Error):  # another process may be pruning too
            if (found := OURS.fullmatch(path.name)) and found[2] == "part":
                with closing(_lock_file(found[1])) as lock:
                    if _take(lock):
                        remove(path)
    caches = _entries()
    excess = sum(size for _, size, _ in caches) + room - limit_bytes()
    for _, size, path in sorted(caches):
        if excess > 0 and path != keep:
            remove(path)
            excess -= size


def _entries() -> list[tuple[int, int, Path]]:
    """When each was last used, its size and its path."""
    folder, entries = cache_folder(), []
    paths = [path for path in folder.glob("*.sqlite") if OURS.fullmatch(path.name)]
    for name in DOWNLOADS, PLACES:
        paths += [path for path in (folder / name).glob("*") if _OURS_BELOW.fullmatch(path.name)]
    for path in paths:
        with suppress(OSError):
            files = path.iterdir() if path.is_dir() else [path]
            entries.append((path.stat().st_mtime_ns, sum(file.stat().st_size for file in files), path))
    return entries


def _lock_file(key: str) -> sqlite3.Connection:
    """SQLite's lock works on every system, and ends with the process that holds it."""
    return sqlite3.connect(cache_folder() / f"{key}.lock", timeout=0.1, isolation_level=None)


def _take(lock: sqlite3.Connection) -> bool:
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode != sqlite3.SQLITE_BUSY  # with no working lock, both prepare, safely
    return True
