"""Fits the pages that a view wants into the pools."""

import math
from collections.abc import Sequence
from typing import Any, Protocol

from wgterrain.errors import InputError
from wgterrain.render.detail import Detail
from wgterrain.render.paging.pool import PagePool, Source
from wgterrain.render.paging.tree import Page
from wgterrain.render.settings import Settings
from wgterrain.render.view import View

Views = tuple[View, View, View]  # of the picture, of the level of detail and of the culling

# Levels by which the maps may be coarser than the pixels, before a picture is drawn in parts instead.
BIASES = (0.0, 0.25, 0.5, 0.75, 1.0)
_BIASES_IN_HASTE = (*BIASES, 1.5, 2.0, 3.0)


class PageSource(Source, Protocol):
    pool: PagePool

    def wanted(self, views: Views, detail: Detail, bias: float) -> list[Page]:
        """Coarsest first, with all that they need."""


class PoolTooSmallError(InputError):
    def __init__(self, pool_bytes: float, share: float) -> None:
        # A larger pool has larger pages, of which a view wastes more.
        super().__init__(
            f"pool_mb: this view's pages do not fit in {pool_bytes / 2**20:g} MB, even in parts; "
            f"give {math.ceil(2 * share * pool_bytes / 2**20)}, or allow a larger error"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return InputError, self.args


def fit(
    parts: Sequence[PageSource], views: Views, detail: Detail, biases: Sequence[float]
) -> tuple[float, list[list[Page]], float]:
    """The first bias that fits, or else the last; its pages; and the share of a pool that they fill."""
    for bias in biases:
        wanted = [part.wanted(views, detail, bias) for part in parts]
        counts = zip(parts, wanted, strict=True)
        share = max((len(pages) / part.pool.size for part, pages in counts), default=0)
        if share <= 1:
            break
    return bias, wanted, share


def show(parts: Sequence[PageSource], views: Views, settings: Settings, wait: bool) -> float:
    """Returns the bias. Without `wait`, the finest pages are left out if they do not fit."""
    if not parts:
        return 0.0
    bias, wanted, share = fit(parts, views, settings.detail, BIASES if wait else _BIASES_IN_HASTE)
    if share > 1 and wait:
        raise PoolTooSmallError(settings.pool_bytes, share)
    for part, pages in zip(parts, wanted, strict=True):
        part.pool.show(pages[: part.pool.size], part, wait)
    return bias
