"""What is loaded from a scene's files, and loaded again when they change."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from wgterrain.errors import InputError
from wgterrain.scene.fields import Table
from wgterrain.scene.files import files_of, stamps

Loaded = TypeVar("Loaded")


class Watched(Generic[Loaded]):
    """`load` reads the files of `part`. What it loaded outlives a file that is deleted."""

    def __init__(self, part: Table | Sequence[Table], load: Callable[[], Loaded]) -> None:
        self._part, self._load = part, load
        self._files = files_of(part)
        self._stamps = stamps(self._files)
        self.loaded = load()

    def current(self) -> Loaded:
        if (now := stamps(self._files)) != self._stamps:
            files = files_of(self._part)
            before_loading = stamps(files)
            try:
                self.loaded = self._load()
            except InputError:
                if all(new or not old for old, new in zip(self._stamps, now, strict=True)):
                    raise
            self._files, self._stamps = files, before_loading
        return self.loaded
