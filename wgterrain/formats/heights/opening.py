"""Opening heights: into memory if they are small, else through the cache."""

import logging
from functools import partial
from typing import NamedTuple

import numpy as np

from wgterrain.formats.heights import cache as height_cache
from wgterrain.formats.heights.keys import HeightKeys
from wgterrain.formats.heights.source import HeightSource, Paths, absolute, source_name
from wgterrain.formats.heights.stamps import Stamps
from wgterrain.heightfield.disk_store import DiskLevels, DiskStore
from wgterrain.heightfield.fill import fill_voids
from wgterrain.heightfield.georeference import Georeference
from wgterrain.heightfield.memory_store import MemoryStore
from wgterrain.heightfield.pyramid import MemoryLevels
from wgterrain.heightfield.store import HeightStore

MAX_SAMPLES_IN_MEMORY = 4200 * 4200
MAX_SIDE_IN_MEMORY = 8192


class Opened(NamedTuple):
    store: HeightStore
    cell_size: tuple[float, float]
    georeference: Georeference | None
    facts: dict[str, str]
    named: list[str]  # the files that the source's own name in turn
    stamps: Stamps


def open_heights(paths: Paths, keys: HeightKeys) -> Opened:
    """Logs what was assumed, on every opening."""
    store: HeightStore
    prepared = height_cache.find(paths, keys)
    if not prepared:
        source = HeightSource(paths, keys)
        if (
            max(source.shape) > MAX_SIDE_IN_MEMORY
            or source.shape[0] * source.shape[1] > MAX_SAMPLES_IN_MEMORY
        ):
            prepared = height_cache.prepare(paths, keys, source)
    if prepared:
        summary = prepared.summary
        levels = DiskLevels(prepared.entries, tuple(summary["shape"]))
        reopen = partial(height_cache.reopen, absolute(paths), keys, prepared.identity)
        store = DiskStore(levels, tuple(summary["range"]), prepared.identity, reopen)
    else:
        store = _load(source)
        summary = source.summary()
    for notice in summary["notices"].values():
        logging.getLogger(__name__).warning("%s: %s", source_name(paths), notice)
    facts = summary["facts"] | {f"note on {topic}": notice for topic, notice in summary["notices"].items()}
    georeference = Georeference.from_json(summary["georeference"]) if summary["georeference"] else None
    return Opened(
        store, tuple(summary["cell_size"]), georeference, facts, summary["files"], summary["stamps"]
    )


def _load(source: HeightSource) -> MemoryStore:
    heights = np.empty(source.shape, np.float32)
    for y, strip in source.strips():
        heights[::-1][y : y + len(strip)] = strip
    if source.voids and source.keys.voids == "fill":
        source.span = fill_voids(MemoryLevels(heights[::-1]), source.span, source.cell_size)
    return MemoryStore(heights)
