"""Features as flat arrays, gathered from GeoJSON's mappings, which every reader gives."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.limits import MAX_OVERLAY_VERTICES

POINT, LINE, RING = range(3)
LONLAT = "lonlat"  # longitude and latitude on the terrain's own body

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Feature = tuple[Any, dict[str, Any]]  # a geometry, which may be None, and its attributes


class Shapes(NamedTuple):
    """A part is one point, one line or one closed ring. A feature's parts follow each other."""

    xy: Floats  # (vertices, 2)
    parts: Indices  # of each vertex
    kinds: Indices  # of each part
    owners: Indices  # the feature of each part
    attributes: list[dict[str, Any]]  # of each feature
    crs: str | None

    def only(self, vertices: NDArray[np.bool_] | slice) -> "Shapes":
        xy = self.xy[vertices] if isinstance(vertices, slice) else self.xy.compress(vertices, 0)
        return self._replace(xy=xy, parts=self.parts[vertices])

    def divided(self, longest: float, most_pieces: int | None = None) -> "Shapes":
        """With each segment that is longer than that in equal pieces."""
        steps = np.diff(self.xy, axis=0, append=self.xy[-1:])
        lengths = np.sqrt(np.einsum("ij,ij->i", steps, steps)) * np.r_[self.joined, False]
        if not (lengths > longest).any():
            return self
        counts = np.ceil(lengths / longest).clip(1, most_pieces).astype(np.intp)
        whose = np.repeat(np.arange(len(counts)), counts)
        shares = (np.arange(len(whose)) - (np.cumsum(counts) - counts)[whose]) / counts[whose]
        xy = self.xy.take(whose, 0) + steps.take(whose, 0) * shares[:, None]
        return self._replace(xy=xy, parts=self.parts[whose])

    @property
    def joined(self) -> NDArray[np.bool_]:
        """Whether a segment runs from each vertex but the last to the next."""
        return np.asarray(self.parts[:-1] == self.parts[1:])


def check_count(vertices: int, name: object) -> None:
    if vertices > MAX_OVERLAY_VERTICES:
        raise InputError(
            f"{name}: has more than the limit of {MAX_OVERLAY_VERTICES:,} vertices; "
            "crop or simplify it, as ogr2ogr does with -spat and -simplify"
        )


def gather(features: Iterable[Feature], crs: str | None, name: object) -> Shapes:
    """Heights are dropped, and so are vertices that are not finite."""
    arrays, kinds, owners, attributes, count = [], [], [], list[dict[str, Any]](), 0
    for geometry, known in features:
        try:
            for kind, coordinates in _parts(geometry):
                if len(xy := _pairs(coordinates)):
                    is_open = kind == RING and (xy[0] != xy[-1]).any()
                    arrays.append(np.vstack([xy, xy[:1]]) if is_open else xy)
                    kinds.append(kind if len(xy) > 1 else POINT)
                    owners.append(len(attributes))
                    count += len(xy)
        except (TypeError, ValueError, KeyError, IndexError, AttributeError, OverflowError) as error:
            raise InputError(
                f"{name}: feature {len(attributes) + 1} has no valid geometry ({error}); export it again"
            ) from None
        check_count(count, name)
        attributes.append(known)
    parts = np.repeat(np.arange(len(arrays)), [len(xy) for xy in arrays]).astype(np.intp)
    xy = np.concatenate([np.empty((0, 2)), *arrays])
    return Shapes(xy, parts, np.array(kinds, np.intp), np.array(owners, np.intp), attributes, crs)


def _pairs(coordinates: Any) -> Floats:
    if not len(coordinates) or not len(coordinates[0]):
        return np.empty((0, 2))
    try:
        xy = np.asarray(coordinates, np.float64)[:, :2]
    except ValueError:  # some have heights and some have none
        xy = np.array([position[:2] for position in coordinates], np.float64)
    if xy.ndim != 2 or xy.shape[1] != 2:
        raise ValueError("a position needs an x and a y")
    is_finite = np.abs(xy) < 1e15
    return xy if is_finite.all() else xy[is_finite.all(1)]


def _parts(geometry: Any) -> Iterator[tuple[int, Any]]:
    if geometry is None:
        return
    kind = geometry["type"].lower()
    if kind == "geometrycollection":
        for member in geometry["geometries"]:
            yield from _parts(member)
        return
    for one in geometry["coordinates"] if kind.startswith("multi") else [geometry["coordinates"]]:
        match kind.removeprefix("multi"):
            case "point":
                yield POINT, [one]
            case "linestring" | "linearring":
                yield LINE, one
            case "polygon":
                yield from ((RING, ring) for ring in one)
            case _:
                raise ValueError(f"{geometry['type']!r} is no type of geometry")
