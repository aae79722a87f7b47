"""The base of the scene's tables, and the checks that bring each field to one form."""

import copy
import dataclasses
import difflib
import math
import numbers
import os
import reprlib
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import numpy as np

from wgterrain.errors import InputError
from wgterrain.heightfield.sheet import Sheet

# Returns the value in its one form, or raises InputError with the cause and the remedy.
Check = Callable[[Any], Any]

BUILT_IN = "builtin:"
_LARGEST = 1e9


class Table:
    """A frozen dataclass whose fields are the keys of one table of the scene file."""

    _CHECKS: ClassVar[dict[str, Check]]
    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if value is None and field.default is None:
                continue
            try:
                object.__setattr__(self, field.name, self._CHECKS[field.name](value))
            except InputError as error:
                raise InputError(f"{type(self).__name__.lower()} {field.name}: {error}") from None

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(
            _same(getattr(self, key), getattr(other, key)) for key in self._CHECKS
        )

    def __hash__(self) -> int:
        values = (getattr(self, key) for key in self._CHECKS)
        return hash(tuple(value for value in values if isinstance(value, str | float | int | Path)))


AnyTable = TypeVar("AnyTable", bound=Table)


def altered(table: AnyTable, **values: Any) -> AnyTable:
    """As `dataclasses.replace`, for values that are in their one form: nothing is checked or copied."""
    if all(_same(getattr(table, key), value) for key, value in values.items()):
        return table
    changed = copy.copy(table)
    vars(changed).update(values)
    return changed


def unpainted(table: AnyTable) -> AnyTable:
    """Equal before and after a stroke, which a renderer follows in place."""
    values: dict[str, Any] = {key: it.base for key, it in vars(table).items() if isinstance(it, Sheet)}
    return altered(table, **values, **{key: () for key in ("paint", "paint_layers") if hasattr(table, key)})


def checks_of(kind: type) -> dict[str, Check]:
    """The check of each field, where the class has them."""
    return getattr(kind, "_CHECKS", {})


def given(table: Any) -> dict[str, Any]:
    """The fields of a dataclass that differ from their defaults."""
    values = ((field, getattr(table, field.name)) for field in dataclasses.fields(table))
    return {field.name: value for field, value in values if not _same(value, field.default)}


def _same(a: Any, b: Any) -> bool:
    if a is b:
        return True
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        return type(a) is type(b) and a.dtype == b.dtype and np.array_equal(a, b, equal_nan=True)
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(_same, a, b))
    return bool(a == b)


def suggest(word: str, known: Collection[str]) -> str:
    """The remedy for a word that is not one of `known`."""
    nearest = difflib.get_close_matches(word, known, 1, cutoff=0.5)
    return f"did you mean {nearest[0]!r}?" if nearest else f"use one of {', '.join(known)}"


def refuse(value: Any, wanted: str) -> InputError:
    return InputError(f"{reprlib.repr(value)} must be {wanted}")


def number(low: float = -_LARGEST, high: float = _LARGEST, *, whole: bool = False) -> Check:
    def check(value: Any) -> float:
        kind = "a whole number" if whole else "a number"
        if isinstance(value, bool) or not isinstance(value, numbers.Real):
            raise refuse(value, kind + (", without quotes" if isinstance(value, str) else ""))
        plain: Any = value.item() if isinstance(value, np.generic) else value
        if not low <= plain <= high or (whole and plain != int(plain)):
            raise refuse(plain, f"{kind} from {low:g} to {high:g}")
        return int(plain) if whole else float(plain)

    return check


def positive(value: Any) -> float:
    checked: float = number()(value)
    if checked <= 0:
        raise refuse(value, "above 0")
    return checked


def flag(value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise refuse(value, "true or false")
    return bool(value)


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise refuse(value, "text, in quotes")
    return value


def choice(*words: str) -> Check:
    def check(value: Any) -> str:
        word = text(value).strip().lower()
        if word not in words:
            raise InputError(f"{value!r} is unknown; use one of {', '.join(words)}")
        return word

    return check


def vector(item: Check, form: str, *lengths: int) -> Check:
    def check(value: Any) -> tuple[Any, ...]:
        items = value.tolist() if isinstance(value, np.ndarray) else value
        if not isinstance(items, list | tuple) or len(items) not in lengths:
            raise refuse(value, form)
        return tuple(map(item, items))

    return check


def span(low: float = -math.inf, high: float = math.inf, *, may_be_empty: bool = False) -> Check:
    def check(value: Any) -> tuple[float, float]:
        start, end = vector(number(low, high), "[low, high]", 2)(value)
        if start > end or (start == end and not may_be_empty):
            raise refuse(value, "[low, high], with the lower one first")
        return start, end

    return check


def tables(kind: type) -> Check:
    """A tuple of `kind`, from a list of them or from one alone."""

    def check(value: Any) -> tuple[Any, ...]:
        items = tuple(value) if isinstance(value, list | tuple) else (value,)
        if not all(isinstance(item, kind) for item in items):
            raise refuse(value, f"a list of {kind.__name__} objects")
        return items

    return check


@dataclasses.dataclass(frozen=True)
class File:
    """A field that names a file. It becomes an absolute Path, one of `words`, or a private copy of data."""

    words: tuple[str, ...] = ()
    is_mesh: bool = False
    many: bool = False

    def __call__(self, value: Any) -> Any:
        if not self.many:
            return self._one(value)
        return tuple(map(self._one, value if isinstance(value, list | tuple) else [value]))

    def is_word(self, value: Any) -> bool:
        return isinstance(value, str) and (value.lower() in self.words or value.lower().startswith(BUILT_IN))

    def _one(self, value: Any) -> Any:
        if self.is_word(value):
            if value.lower() not in self.words:
                remedy = suggest(value, self.words) if self.words else "name a file"
                raise InputError(f"{value!r} is not built in; {remedy}")
            return value.lower()
        if isinstance(value, str | os.PathLike) and os.fspath(value) and "\0" not in os.fspath(value):
            path = Path(os.path.expanduser(value))  # noqa: PTH111 (Path.expanduser raises on "~draft.png")
            return Path(os.path.realpath(path.parent), path.name)
        if self.is_mesh:
            if not type(value).__module__.startswith("trimesh"):
                raise refuse(value, "the name of a glTF or OBJ file, or a trimesh object")
            return value
        if isinstance(value, Sheet):
            return value
        if not hasattr(value, "__array_interface__"):
            raise refuse(value, "the name of a file, or a NumPy array")
        array = np.array(value)
        if array.dtype.kind not in "buif" or array.ndim not in (2, 3) or not array.size:
            raise InputError(
                f"a {array.dtype} array of shape {array.shape} is no image; "
                "give numbers of shape (rows, columns) or (rows, columns, channels)"
            )
        array.flags.writeable = False
        return array
