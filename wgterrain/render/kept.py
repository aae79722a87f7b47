"""Makes a thing again only when what it is made from has changed."""

from collections.abc import Callable
from typing import Any, TypeVar, TypeVarTuple

Made = TypeVar("Made")
Sources = TypeVarTuple("Sources")


class Kept:
    """Remembers the last result of each maker. Its arguments are the whole list of what that depends on."""

    def __init__(self) -> None:
        self._made: dict[str, tuple[tuple[Any, ...], Any]] = {}

    def __call__(self, make: Callable[[*Sources], Made], *sources: *Sources) -> Made:
        before = self._made.get(make.__qualname__)
        made: Made = before[1] if before and before[0] == sources else make(*sources)
        self._made[make.__qualname__] = sources, made
        return made
