"""Input, in one form for every kind of window."""

from typing import Any, NamedTuple


class Event(NamedTuple):
    """`kind` is key, button, move, wheel, char, drop, close or expose."""

    kind: str
    value: Any = None  # a name, a pixel (None if the pointer has left), notches, a character's code or a path
    down: bool = False
