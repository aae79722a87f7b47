"""Names the files that the window writes. They go in the working folder, and replace none but its own."""

import itertools
import os
from pathlib import Path

from wgterrain.formats.cache_folder import autosave_folder
from wgterrain.formats.paths import FileSet
from wgterrain.scene.scene import Scene, inputs_of, path_of
from wgterrain.scene.terrain import Terrain, source_of


def source_files(terrain: Terrain) -> list[Path]:
    """The files, or the folder, that the heights came from."""
    if (source := source_of(terrain)) is None:
        return []
    where = source.heights
    return [where] if isinstance(where, Path) else [Path(tile) for row in where for tile in row if tile]


def is_source(path: Path, terrain: Terrain) -> bool:
    source = source_of(terrain)
    return bool(source and FileSet(source.files).find(path))


def is_input(path: Path, scene: Scene) -> bool:
    return bool(FileSet(inputs_of(scene)).find(path))


def name_of(scene: Scene) -> str | None:
    """Of the file that the scene or its terrain was opened from."""
    paths = [path_of(scene), *source_files(scene.terrain)]
    return next((path.name for path in paths if path and not path.is_relative_to(autosave_folder())), None)


class Names:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._folder = scene, Path.cwd()
        self._stem = Path(name_of(scene) or "wgterrain").stem[:80]
        self._written: dict[str, Path] = {}
        self.poses = self._folder / "poses.csv"

    def screenshot(self) -> Path:
        paths = (self._folder / f"{self._stem}-{number:03}.png" for number in itertools.count(1))
        return next(path for path in paths if not os.path.lexists(path))

    def scene(self) -> Path:
        return self._own("view", ".toml")

    def copy_of(self, path: Path | None) -> Path:
        """A free name beside a scene file."""
        if path is None:
            return self.scene()
        paths = (path.with_stem(f"{path.stem[:80]}-{number}") for number in itertools.count(2))
        return next(path for path in paths if not os.path.lexists(path))

    def heights(self) -> Path:
        return self._own("edited", ".tif")

    def note_written(self, path: Path) -> None:
        """Later saves of that kind go to the same file, unless the scene has come to read it."""
        self._written[path.suffix] = path

    def _own(self, word: str, suffix: str) -> Path:
        endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
        paths = (self._folder / f"{self._stem}-{word}{ending}{suffix}" for ending in endings)
        if (written := self._written.get(suffix)) and not is_input(written, self._scene):
            return written
        return next(path for path in paths if not os.path.lexists(path))
