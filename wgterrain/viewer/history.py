"""Every change to a scene, as steps to undo and redo."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.sheet import TILE, Sheet, pieces
from wgterrain.heightfield.store import Rect
from wgterrain.scene.scene import Scene, parts_of
from wgterrain.scene.terrain import field_of

UNDO_BYTES = 512 << 20  # the oldest steps are forgotten past this
_SCALARS = ("exaggeration", "detail")

Tile = tuple[
    HeightField, bool, int, int
]  # whether it is one of the opacity map, and its first row and column


@dataclass(eq=False)
class _Step:
    """What to swap in."""

    parts: dict[str, Any] = field(default_factory=dict)
    tiles: dict[Tile, NDArray[Any]] = field(default_factory=dict)
    size: int = 0

    @property
    def is_of_ground(self) -> bool:
        return bool(self.tiles)


class History:
    """The parts are frozen, so it keeps the old ones; of the ground, it keeps the tiles that are written.

    A step is all that has changed between one `commit` and the next, whoever changed it.
    """

    def __init__(self, scene: Scene) -> None:
        self._scene, self._seen = scene, _state(scene)
        self._done: list[_Step] = []
        self._undone: list[_Step] = []
        self._tiles: dict[Tile, NDArray[Any]] = {}
        self._saved_at: int | None = 0  # how many of the steps; None if no undo or redo leads there
        self.revision = 0
        self._field = field_of(scene.terrain)
        self._watch()

    def close(self) -> None:
        self._field.witness = None

    @property
    def is_unsaved(self) -> bool:
        return self._saved_at != len(self._done) or self.has_changes

    @property
    def has_changes(self) -> bool:
        """That are in no step yet."""
        return bool(self._tiles or self._changed())

    @property
    def is_ground_unsaved(self) -> bool:
        if self._saved_at is None:
            return any(self._field.state[:2])
        low, high = sorted((self._saved_at, len(self._done)))
        between = [*self._done, *self._undone[::-1]][low:high]
        return bool(self._tiles) or any(step.is_of_ground for step in between)

    @property
    def is_only_heights_unsaved(self) -> bool:
        steps = self._done[self._saved_at or 0 :]
        is_plain = not any(step.parts or any(tile[1] for tile in step.tiles) for step in steps)
        return is_plain and self._saved_at is not None and self._saved_at <= len(self._done)

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def mark_saved(self) -> None:
        self.commit()
        self._saved_at = len(self._done)

    def mark_unsaved(self) -> None:
        self._saved_at = None

    def commit(self) -> None:
        if not self.has_changes:
            return
        step = _Step(self._changed(), self._tiles)
        step.size = sum(it.nbytes for it in step.tiles.values()) + _painted_bytes(step.parts, self._scene)
        self._tiles, self._seen = {}, _state(self._scene)
        if self._saved_at is not None and self._saved_at > len(self._done):
            self._saved_at = None
        self._done.append(step)
        self._undone.clear()
        while len(self._done) > 1 and sum(it.size for it in self._done) > UNDO_BYTES:
            del self._done[0]
            self._saved_at = self._saved_at - 1 if self._saved_at else None
        self.revision += 1
        self._watch()

    def undo(self) -> None:
        self._move(self._done, self._undone)

    def redo(self) -> None:
        self._move(self._undone, self._done)

    @contextmanager
    def unrecorded(self) -> Iterator[None]:
        """What is changed within is no step, and leaves the scene as saved as it was."""
        before, self._field.witness = _state(self._scene), None
        try:
            yield
        finally:
            after = _state(self._scene)
            self._seen |= {name: part for name, part in after.items() if _differs(part, before[name])}
            self._watch()

    def _move(self, source: list[_Step], to: list[_Step]) -> None:
        self.commit()
        if not source:
            return
        step, now = source.pop(), _state(self._scene)
        to.append(
            _Step({name: now[name] for name in step.parts}, {it: _read(*it) for it in step.tiles}, step.size)
        )
        with self.unrecorded():
            for name, part in step.parts.items():  # the terrain comes first
                setattr(self._scene.terrain if name in _SCALARS else self._scene, name, part)
            for (ground, is_opacity, row, col), block in step.tiles.items():
                if is_opacity:
                    ground.write_opacity(row, col, block)
                else:
                    ground.write(col, row, block)
        self.revision += 1

    def _changed(self) -> dict[str, Any]:
        """The earlier value of each part that has another."""
        return {
            name: self._seen[name]
            for name, it in _state(self._scene).items()
            if _differs(it, self._seen[name])
        }

    def _watch(self) -> None:
        self._field.witness, self._field = None, field_of(self._scene.terrain)
        self._field.witness = self._note

    def _note(self, rect: Rect, is_opacity: bool) -> None:
        for corner, _, _ in pieces(rect):
            if (tile := (self._field, is_opacity, *corner)) not in self._tiles:
                self._tiles[tile] = _read(*tile)


def _state(scene: Scene) -> dict[str, Any]:
    """Looking round is no change."""
    parts = {name: part for name, part in parts_of(scene).items() if name != "camera"}
    scalars = {name: getattr(scene.terrain, name, None) for name in _SCALARS}
    return {"terrain": scene.terrain, **scalars, **parts}


def _differs(part: Any, other: Any) -> bool:
    return part is not other and bool(part != other)


def _read(ground: HeightField, is_opacity: bool, row: int, col: int) -> NDArray[Any]:
    if is_opacity and ground.opacity:
        return copy.copy(ground.opacity.texels[row : row + TILE, col : col + TILE])
    return ground.store.window(
        Rect(col, row, min(col + TILE, ground.shape[1]), min(row + TILE, ground.shape[0]))
    )


def _painted_bytes(before: dict[str, Any], scene: Scene) -> int:
    """Of what only the earlier parts hold."""

    def tiles(parts: dict[str, Any]) -> dict[int, int]:
        values = [kind.density for kind in parts.get("vegetation", ())]
        values += [parts["material"].map, *parts["material"].paint] if "material" in parts else []
        return {id(it): it.nbytes for one in values if isinstance(one, Sheet) for it in one.tiles.values()}

    now = tiles({name: getattr(scene, name, None) for name in before})
    return sum(size for key, size in tiles(before).items() if key not in now) + 8 * len(
        before.get("props", ())
    )
