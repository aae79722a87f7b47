"""Fits the patches that a view wants into the pools."""

import math
from collections.abc import Sequence
from typing import Any, Protocol

from wgterrain.engine.paging.pool import PatchPool, Source
from wgterrain.engine.paging.tree import Patch
from wgterrain.engine.settings import Settings
from wgterrain.errors import InputError
from wgterrain.gpu.shot import Shot
from wgterrain.passes.select import Detail

Shots = tuple[Shot, Shot, Shot]  # of the picture, of the level of detail and of the culling

# Levels by which the maps may be coarser than the pixels, before a picture is drawn in parts instead.
BIASES = (0.0, 0.25, 0.5, 0.75, 1.0)
_BIASES_IN_HASTE = (*BIASES, 1.5, 2.0, 3.0)


class Patches(Source, Protocol):
    pool: PatchPool

    def wanted(self, shots: Shots, detail: Detail, bias: float) -> list[Patch]:
        """Coarsest first, with all that they need."""


class PoolTooSmallError(InputError):
    def __init__(self, pool_bytes: float, share: float) -> None:
        # A larger pool has larger patches, of which a view wastes more.
        super().__init__(
            f"pool_mb: this view's patches do not fit in {pool_bytes / 2**20:g} MB, even in parts; "
            f"give {math.ceil(2 * share * pool_bytes / 2**20)}, or allow a larger error"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return InputError, self.args


def fit(
    parts: Sequence[Patches], shots: Shots, detail: Detail, biases: Sequence[float]
) -> tuple[float, list[list[Patch]], float]:
    """The first bias that fits, or else the last; its patches; and the share of a pool that they fill."""
    for bias in biases:
        wanted = [part.wanted(shots, detail, bias) for part in parts]
        share = max(len(patches) / part.pool.size for part, patches in zip(parts, wanted, strict=True))
        if share <= 1:
            break
    return bias, wanted, share


def show(parts: Sequence[Patches], shots: Shots, settings: Settings, wait: bool) -> float:
    """Returns the bias. Without `wait`, the finest patches are left out if they do not fit."""
    bias, wanted, share = fit(parts, shots, settings.detail, BIASES if wait else _BIASES_IN_HASTE)
    if share > 1 and wait:
        raise PoolTooSmallError(settings.pool_bytes, share)
    for part, patches in zip(parts, wanted, strict=True):
        part.pool.show(patches[: part.pool.size], part, wait)
    return bias
