"""Tells a moved prop or a painted density, which are followed in place, from a change of what there is."""

import itertools
import operator
from collections.abc import Sequence

from wgterrain.scene.cutouts import Prop, Vegetation, shape_key
from wgterrain.scene.fields import unpainted


def replaced(before: Sequence[Prop], after: Sequence[Prop]) -> list[int]:
    """The indices at which two lists of one length hold different objects."""
    if before is after:
        return []
    return list(itertools.compress(itertools.count(), map(operator.is_not, before, after)))


class Roster:
    def __init__(self) -> None:
        self._first: Sequence[Prop] = ()
        self._last: Sequence[Prop] = ()

    def of(
        self, vegetation: Sequence[Vegetation], props: Sequence[Prop]
    ) -> tuple[Sequence[Vegetation], Sequence[Prop]]:
        """The same as last time, if the shapes and the names are."""
        last, self._last = self._last, props
        if len(last) != len(props) or any(
            (last[i].name, shape_key(last[i])) != (props[i].name, shape_key(props[i]))
            for i in replaced(last, props)
        ):
            self._first = props
        return tuple(map(unpainted, vegetation)), self._first
