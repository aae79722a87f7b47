"""Files that are packed in a .zip or a .gz, and the checksums that GDAL does not test."""

import gzip
import shutil
import tempfile
import zipfile
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple, cast

ZIPS = (".zip", ".npz", ".sg-grd-z")
GZIPS = (".gz", ".hfz")
_CHUNK_BYTES = 1 << 20


class Content(NamedTuple):
    """A plain file, what a .gz holds, or the `member` of a zip."""

    path: Path
    member: str | None = None

    @property
    def is_gzipped(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    @property
    def is_packed(self) -> bool:
        return self.is_gzipped or self.member is not None

    @property
    def name(self) -> PurePosixPath:
        return PurePosixPath(self.member or (self.path.stem if self.is_gzipped else self.path.name))

    @property
    def suffix(self) -> str:
        return self.name.suffix.lower()

    @property
    def gdal_name(self) -> str:
        if self.member:
            return f"/vsizip/{self.path.absolute()}/{self.member}"
        return ("/vsigzip/" if self.is_gzipped else "") + str(self.path.absolute())

    def open(self) -> IO[bytes]:
        if self.member:
            with zipfile.ZipFile(self.path) as archive:
                return archive.open(self.member)  # keeps the file open until it is closed itself
        return cast(IO[bytes], gzip.open(self.path)) if self.is_gzipped else self.path.open("rb")

    def unpacked(self) -> IO[bytes]:
        """As `open`, but quick to seek in."""
        if not self.is_packed:
            return self.open()
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        with self.open() as file:
            shutil.copyfileobj(file, copy)
        copy.seek(0)
        return copy

    def head(self, count: int = 4096) -> bytes:
        with self.open() as file:
            return file.read(count)

    def beside(self, suffix: str) -> "Content | None":
        """The file of the same name with another ending, in the same zip or folder."""
        name = self.name.with_suffix(suffix)
        if self.member:
            return next((it for it in members(self.path) if str(it.name).lower() == str(name).lower()), None)
        names = (stem + end for stem in (name.stem, self.path.name) for end in (suffix, suffix.upper()))
        return next((Content(path) for path in map(self.path.with_name, names) if path.is_file()), None)


def members(path: Path) -> list[Content]:
    """The files of a zip, without the hidden ones that macOS adds."""
    with zipfile.ZipFile(path) as archive:
        found = [Content(path, info.filename) for info in archive.infolist() if not info.is_dir()]
    return [content for content in found if not content.name.name.startswith(".")]


def verify(path: Path) -> None:
    """Reads an archive to its end, where its library raises if a checksum fails. Other files pass."""
    if path.suffix.lower() in ZIPS:
        with zipfile.ZipFile(path) as archive:
            if name := archive.testzip():
                raise zipfile.BadZipFile(f"{name} fails its checksum")
    elif path.suffix.lower() in GZIPS:
        with gzip.open(path) as file:
            while file.read(_CHUNK_BYTES):
                pass
