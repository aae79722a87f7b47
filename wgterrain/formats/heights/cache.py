"""Preparing a large source once, into a pyramid in the cache folder, and finding it again."""

import hashlib
import json
import logging
import os
import secrets
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from wgterrain.errors import InputError
from wgterrain.formats.cache_folder import cache_folder, preparing, prune, remove
from wgterrain.formats.heights.keys import HeightKeys
from wgterrain.formats.heights.source import HeightSource, Paths, absolute, source_name, source_stamps
from wgterrain.heightfield.disk_store import DiskLevels
from wgterrain.heightfield.entries import Entries
from wgterrain.heightfield.fill import fill_voids
from wgterrain.heightfield.pyramid import TILE, derive_levels

FORMAT = 4  # raise it when the layout changes, or when a source would be read differently
CACHE_BYTES_A_SAMPLE = 10  # the pyramid, and about as much again of derived data


class Prepared(NamedTuple):
    entries: Entries
    summary: dict[str, Any]

    @property
    def identity(self) -> str:
        """The same for every preparation of the same files with the same keys."""
        return hashlib.sha256(json.dumps([self.summary["key"], self.summary["stamps"]]).encode()).hexdigest()


def find(paths: Paths, keys: HeightKeys, damaged: Path | None = None) -> Prepared | None:
    """The cache of this source, if there is a whole one and no file of the source has changed since."""
    key = _key(paths, keys)
    for path in _caches(key):
        if path == damaged:  # on Windows it stays while another process has it open
            continue
        with suppress(OSError, sqlite3.Error):
            entries = Entries(path)
            summary = json.loads(entries.get("summary") or "{}")
            if summary.get("key") == key and summary["stamps"] == source_stamps(paths, summary["files"]):
                with suppress(OSError):
                    os.utime(path)  # recently used
                return Prepared(entries, summary)
            entries.close()
    return None


def prepare(
    paths: Paths, keys: HeightKeys, source: HeightSource | None = None, damaged: Path | None = None
) -> Prepared:
    """A cache takes its name only when it is whole, and no two ever take the same one."""
    key = _key(paths, keys)
    with preparing(key, source_name(paths)):
        if found := find(paths, keys, damaged):
            return found
        source = source or HeightSource(paths, keys)
        for outdated in _caches(key):
            remove(outdated)
        part = cache_folder() / f"{key}-{secrets.token_hex(4)}.part"
        whole = part.with_suffix(".sqlite")
        try:
            summary = _build(part, paths, source)
            part.rename(whole)
            prepared = Prepared(Entries(whole), summary)
        except sqlite3.Error as error:
            raise OSError(
                f"{part.parent}: the cache failed ({error}); free space or set WGTERRAIN_CACHE"
            ) from None
        finally:
            remove(part)
    prune(
        keep=whole,
        room=max(0, CACHE_BYTES_A_SAMPLE * source.shape[0] * source.shape[1] - whole.stat().st_size),
    )
    return prepared


def reopen(paths: Paths, keys: HeightKeys, identity: str, damaged: Path | None) -> Entries:
    """For a terrain that is already open: its cache again, made afresh if the file `damaged` held it."""
    if damaged:
        logging.getLogger(__name__).warning("%s: is damaged, and is being prepared again", damaged)
        remove(damaged)
    prepared = find(paths, keys, damaged) or prepare(paths, keys, damaged=damaged)
    if prepared.identity != identity:
        raise InputError(f"{source_name(paths)}: has changed since it was opened; open it again")
    return prepared.entries


def _build(part: Path, paths: Paths, source: HeightSource) -> dict[str, Any]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    levels = DiskLevels(Entries(part, new=True), source.shape)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    bar = Progress(*columns, TimeRemainingColumn(), console=Console(stderr=True), redirect_stdout=False)
    try:
        with bar:
            task = bar.add_task(f"Preparing {Path(source.report.name).name}", total=source.shape[0] * 1.2)
            for y, heights in source.strips():
                for x in range(0, source.shape[1], TILE):
                    levels.put((0, x // TILE, y // TILE), heights[:, x : x + TILE])
                bar.advance(task, len(heights))
            derive_levels(levels)
            if source.voids and source.keys.voids == "fill":
                source.span = fill_voids(levels, source.span, source.cell_size)
                derive_levels(levels)
            bar.advance(task, source.shape[0])
        if source.stamps != source_stamps(paths, source.files):
            raise InputError(f"{source.report.name}: changed while it was being read; open it again")
        summary = {**source.summary(), "key": _key(paths, source.keys)}
        levels.entries.put({"summary": json.dumps(summary).encode()})
    finally:
        levels.entries.close()
    return summary


def _key(paths: Paths, keys: HeightKeys) -> str:
    where = os.path.realpath(paths) if isinstance(paths, Path) else absolute(paths)
    return hashlib.sha256(ascii((FORMAT, TILE, where, keys)).encode()).hexdigest()[:32]


def _caches(key: str) -> list[Path]:
    """The most recently used first."""
    with suppress(OSError):
        return sorted(cache_folder().glob(f"{key}-*.sqlite"), key=os.path.getmtime, reverse=True)
    return []
