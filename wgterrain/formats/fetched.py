"""The folder of a fetched place, and telling what was fetched from what the user has made there since."""

import hashlib
from contextlib import suppress
from pathlib import Path

FILES = {"scene": "scene.toml", "heights": "heights.tif", "cover": "cover.tif", "imagery": "imagery.tif"}
_RECEIPT = ".fetched"  # a line for each file: its name and its digest


def listed_files(folder: Path) -> dict[str, str]:
    with suppress(OSError, ValueError):
        lines = dict(line.split() for line in (folder / _RECEIPT).read_text().splitlines())
        return {name: digest for name, digest in lines.items() if name in FILES.values()}
    return {}


def write_receipt(folder: Path, contents: dict[str, Path]) -> None:
    (folder / _RECEIPT).write_text("".join(f"{name} {_digest(path)}\n" for name, path in contents.items()))


def changed_files(folder: Path) -> list[str]:
    """Those with a fetched file's name and other content, which could not be fetched again."""
    listed = listed_files(folder)
    return [it for it in FILES.values() if (folder / it).exists() and listed.get(it) != _digest(folder / it)]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
