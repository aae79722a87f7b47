"""Lays out a version of wgterrain as pip would, with no build and no network. See against.py."""

import compileall
import io
import os
import shutil
import subprocess
import tempfile
import tomllib
import zipfile
from pathlib import Path

from processes import HERE, NoFigureError

CHECKOUT = HERE.parent


def install(source, folder):
    """`source` is a source tree, a folder that pip installed into, or else a commit.

    Returns the environment in which a process imports that copy, and has a cache of its own.
    """
    if (Path(source) / "pyproject.toml").is_file():
        _copy_tree(Path(source), folder)
    elif (Path(source) / "wgterrain" / "__init__.py").is_file():
        for part in [Path(source) / "wgterrain", *Path(source).glob("wgterrain-*.dist-info")]:
            shutil.copytree(part, folder / part.name)
    else:
        with tempfile.TemporaryDirectory() as tree:
            zipfile.ZipFile(io.BytesIO(_archive(source))).extractall(tree)
            _copy_tree(Path(tree), folder)
    compileall.compile_dir(folder, quiet=1)
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    return {"PYTHONPATH": path, "WGTERRAIN_CACHE": str(folder / "cache")}


def _archive(commit):
    command = ["git", "-C", CHECKOUT, "archive", "--format=zip", "--end-of-options", commit]
    try:
        return subprocess.run(command, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        raise NoFigureError(
            f"{commit}: is no folder that holds wgterrain, and no commit that git finds in {CHECKOUT}; "
            "fetch the commit, or give a folder with its files"
        ) from None


def _copy_tree(tree, folder):
    settings = tomllib.loads((tree / "pyproject.toml").read_text(encoding="utf-8"))
    for package, place in settings["tool"]["setuptools"]["package-dir"].items():
        shutil.copytree(tree / place, folder.joinpath(*package.split(".")), dirs_exist_ok=True)
    version = settings["project"]["version"]
    (record := folder / f"wgterrain-{version}.dist-info").mkdir()
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: wgterrain\nVersion: {version}\n")
