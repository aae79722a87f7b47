"""Follows the file that a scene was opened from."""

from pathlib import Path
from typing import Any

from wgterrain.errors import InputError
from wgterrain.formats.toml_text import read_toml
from wgterrain.scene.scene import Scene, parts_of
from wgterrain.scene.terrain import source_of

Tables = dict[str, Any]


def _lowered(table: Any) -> Tables:
    return {key.lower(): value for key, value in table.items()} if isinstance(table, dict) else {}


class Reloader:
    """Only the tables that changed in the file are taken up, so flags, the panel and edits keep the rest."""

    def __init__(self, scene: Scene, path: Path, is_saved: bool = False) -> None:
        """If the scene has just been saved there, the file holds all that flags gave."""
        self.path = path
        self._is_toml = path.suffix.lower() == ".toml"
        self._seen = self._stamp()
        try:
            self._tables = self._read()
        except InputError:
            self._tables = {}
        self._pending = self._tables
        in_file = _lowered(self._tables.get("terrain"))
        if isinstance(in_file.get("opacity"), str):
            in_file["opacity"] = (path.parent / in_file["opacity"]).absolute()
        keys = source.keys if (source := source_of(scene.terrain)) and not is_saved else {}
        self._overrides = {key: value for key, value in keys.items() if repr(value) != repr(in_file.get(key))}

    @property
    def is_behind(self) -> bool:
        return self._stamp() != self._seen

    def has_changed(self) -> bool:
        """Since this was last asked."""
        before, self._seen = self._seen, self._stamp()
        return self._is_toml and self._seen != before

    def load(self, everything: bool = False) -> dict[str, Any]:
        """The scene's changed parts by name, or "exaggeration" if that is all that changed of the terrain."""
        tables = self._read()
        before, after = _lowered(self._tables.get("terrain")), _lowered(tables.get("terrain"))
        keys = {key for key in before | after if repr(before.get(key)) != repr(after.get(key))}
        self._overrides = {key: value for key, value in self._overrides.items() if key not in keys}
        scene = Scene.open(self.path, **self._overrides)
        self._pending = tables
        parts = {
            name: part for name, part in parts_of(scene).items() if tables.get(name) != self._tables.get(name)
        }
        if everything or keys - {"exaggeration"}:
            parts["terrain"] = scene.terrain
        elif keys:
            parts["exaggeration"] = scene.terrain.exaggeration
        return parts

    def conclude(self, taken: bool) -> None:
        """Says whether what `load` gave is now shown. If not, the next load gives it again."""
        self._tables = self._pending = self._pending if taken else self._tables

    def _read(self) -> Tables:
        return _lowered(read_toml(self.path)) if self._is_toml else {}

    def _stamp(self) -> object:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino
