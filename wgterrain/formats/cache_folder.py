"""The folder of prepared heights: where it is, who may write to it, and how large it may grow."""

import logging
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import platformdirs

from wgterrain.errors import InputError
from wgterrain.formats.paths import user_path

DEFAULT_LIMIT_GB = 32.0
OURS = re.compile(r"([0-9a-f]{32})-[0-9a-f]+\.(sqlite|part)")  # nothing else in the folder is ever removed


def cache_folder() -> Path:
    chosen = os.environ.get("WGTERRAIN_CACHE")
    return user_path(chosen).absolute() if chosen else platformdirs.user_cache_path("wgterrain")


def limit_bytes() -> float:
    text = os.environ.get("WGTERRAIN_CACHE_GB") or DEFAULT_LIMIT_GB
    with suppress(ValueError):
        if float(text) >= 0:
            return float(text) * 1e9
    raise InputError(f"WGTERRAIN_CACHE_GB is {text!r}; give a number of gigabytes")


@contextmanager
def preparing(key: str, name: str) -> Iterator[None]:
    """Lets one process at a time prepare `key`."""
    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{key}.lock").touch()
    except OSError as error:
        raise InputError(f"{folder}: cannot hold the cache ({error.strerror}); set WGTERRAIN_CACHE") from None
    with closing(_lock_file(key)) as lock:
        if not _take(lock):
            logging.getLogger(__name__).warning("%s: another process is preparing it; waiting", name)
            while not _take(lock):
                pass
        yield


def remove(path: Path) -> None:
    """A process that has the file open goes on reading it, or on Windows keeps it from being removed."""
    with suppress(OSError):
        path.unlink()
        path.with_name(f"{path.name}-journal").unlink()


def prune(keep: Path | None = None, room: int = 0) -> None:
    """Removes abandoned preparations, then the least recently used caches until `room` more bytes fit."""
    caches = []
    for path in cache_folder().iterdir():
        with suppress(OSError, sqlite3.Error):  # another process may be pruning too
            found = OURS.fullmatch(path.name)
            if found and found[2] == "sqlite":
                caches.append((path.stat().st_mtime_ns, path.stat().st_size, path))
            elif found:
                with closing(_lock_file(found[1])) as lock:
                    if _take(lock):
                        remove(path)
    excess = sum(size for _, size, _ in caches) + room - limit_bytes()
    for _, size, path in sorted(caches):
        if excess > 0 and path != keep:
            remove(path)
            excess -= size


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
