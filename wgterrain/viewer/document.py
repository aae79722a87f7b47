"""The scene as one document: its file, whether it is saved, and a copy that outlives a kill."""

import copy
import hashlib
import logging
import secrets
import shutil
import time
from contextlib import suppress
from pathlib import Path

from wgterrain.errors import InputError
from wgterrain.formats.cache_folder import autosave_folder, is_cached
from wgterrain.scene.camera import Camera
from wgterrain.scene.scene import Scene, path_of, save_scene, set_path
from wgterrain.scene.terrain import field_of
from wgterrain.viewer.history import History
from wgterrain.viewer.keeping import Names, source_files

log = logging.getLogger(__name__)

QUIET_S = 1.5  # after a change, before the autosave
_LONGEST_S = 60.0  # that unbroken work goes without one
_SPACING = 20  # times as long as the last one took
_KEPT_S = 7 * 86_400  # the data of a recovered autosave, which a program's scene may still read
_FILE = "scene.toml"
_UNTITLED = "untitled"  # the folder of landscapes that were made in a window, which no command opens again


class Document:
    def __init__(self, scene: Scene, is_untitled: bool = False) -> None:
        self.scene, self.history, self.names = scene, History(scene), Names(scene)
        self._made: dict[Path, set[Path]] = {}  # by scene file: its data files that this window wrote
        home = autosave_folder() / _UNTITLED if is_untitled else _folder_for(scene)
        self._folder = home / secrets.token_hex(6)
        self._recovered: Path | None = None
        self._autosaved = self._noted = self.history.revision
        self._changed_at = self._waiting_since = self._not_before = 0.0

    @property
    def path(self) -> Path | None:
        """None until a scene that came from no scene file, or from the cache of places, is saved."""
        path = path_of(self.scene)
        return path if path and path.suffix.lower() == ".toml" and not is_cached(path) else None

    def save(self, camera: Camera | None, path: Path | None = None) -> Path:
        """By default, over its own file or under a new name. It is that file from then on."""
        path = (path or self.path or self.names.scene()).absolute()
        self._write(path, camera)
        set_path(self.scene, path)
        self.scene.camera, self.names = camera, Names(self.scene)
        self.history.mark_saved()
        self.drop_autosave()
        self._folder = _folder_for(self.scene) / self._folder.name
        return path

    def keep_files(self) -> None:
        """The scene has been read from its file again, so it may have come to need any that were written."""
        self._made = {}

    def _write(self, path: Path, camera: Camera | None) -> None:
        """Data goes in new files, and those from this window's earlier saves go once nothing names them."""
        scene = copy.copy(self.scene)
        scene.camera = camera
        made = self._made.setdefault(path, set())
        made.update(save_scene(scene, path))
        with suppress(OSError):
            texts = b"".join(other.read_bytes() for other in {path, *path.parent.glob("*.toml")})
            for unused in [file for file in made if file.name.split(".")[-2].encode() not in texts]:
                made.remove(unused)
                unused.unlink(missing_ok=True)

    def autosave(self, camera: Camera, now: float | None = None) -> Path | None:
        """If one is due at that time; with no time, if there is anything to keep."""
        history = self.history
        if history.revision != self._noted and now is not None:
            self._waiting_since = now if self._noted == self._autosaved else self._waiting_since
            self._noted, self._changed_at = history.revision, now
        if now is not None:
            due_at = min(self._changed_at + QUIET_S, self._waiting_since + _LONGEST_S)
            if history.revision == self._autosaved or now < max(due_at, self._not_before):
                return None
        self._autosaved, started = history.revision, time.monotonic()
        if not history.is_unsaved:
            self.drop_autosave()
            return None
        self._folder.mkdir(parents=True, exist_ok=True)
        self._write(self._folder / _FILE, camera)
        self._not_before = started + _SPACING * (time.monotonic() - started)
        self._retire_recovered()
        return self._folder / _FILE

    def drop_autosave(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self._retire_recovered()

    def left_behind(self) -> Path | None:
        """The newest autosave of this scene by an earlier window."""
        return _newest_in(self._folder.parent)

    def take_over(self, autosave: Path) -> None:
        """The scene is now that one's, which is kept until this document has its own or is saved."""
        self._recovered, self._autosaved = autosave, -1
        self.history.commit()
        self.history.mark_unsaved()

    def _retire_recovered(self) -> None:
        if self._recovered:
            self._recovered.unlink(missing_ok=True)
            self._recovered = None


def untitled_left_behind() -> Path | None:
    return _newest_in(autosave_folder() / _UNTITLED)


def _newest_in(home: Path) -> Path | None:
    found = []
    with suppress(OSError):
        for folder in home.iterdir():
            if (folder / _FILE).exists():
                found.append(((folder / _FILE).stat().st_mtime, folder / _FILE))
            elif time.time() - folder.stat().st_mtime > _KEPT_S:
                shutil.rmtree(folder, ignore_errors=True)
    return max(found)[1] if found else None


def recovered(autosave: Path, path: Path | None) -> Scene:
    """As if it had been opened from that path."""
    try:
        scene = Scene.open(autosave)
    except InputError as error:
        raise InputError(f"the autosave does not open: {error}") from None
    set_path(scene, path)
    return scene


def discard(autosave: Path) -> None:
    shutil.rmtree(autosave.parent, ignore_errors=True)


def _folder_for(scene: Scene) -> Path:
    """A scene from no file is known by its ground."""
    field, files = field_of(scene.terrain), [path_of(scene), *source_files(scene.terrain)]
    known_by = next((file.resolve() for file in files if file), (field.shape, field.cell_size, field.relief))
    return autosave_folder() / hashlib.sha256(repr(known_by).encode()).hexdigest()[:16]
