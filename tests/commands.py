"""Running the command line, in this process or in another, and small files to give it."""

import contextlib
import io
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
from PIL import Image

from wgterrain.apps.main import main

HEADER = "eye_x,eye_y,eye_z,target_x,target_y,target_z"
PLAIN = '[[material.layers]]\nname = "moss"\ncolor = "#508040"\n'


def run(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main([str(argument) for argument in arguments])
    return SimpleNamespace(status=status, out=out.getvalue(), err=err.getvalue())


def succeed(*arguments):
    result = run(*arguments)
    assert result.status == 0, result.err
    return result


def start(*arguments, **options):
    command = [sys.executable, "-m", "wgterrain", *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


def wait_until(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.1)


@contextlib.contextmanager
def room_for(size):
    """No file may grow past `size` bytes."""
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def mounds(rows=33, cols=41):
    """From about 10 to 50 m, with no symmetry."""
    y, x = np.mgrid[:rows, :cols]
    return (30 + 12 * np.sin(x / 5 + 1) + 8 * np.cos(y / 3) * np.sin(x / 11)).astype(np.float32)


def write_scene(folder, heights=None, rest=PLAIN):
    """`mounds` cover 400 x 320 m."""
    np.save(folder / "heights.npy", mounds() if heights is None else heights)
    (folder / "scene.toml").write_text(f'[terrain]\nheights = "heights.npy"\ncell_size = 10\n{rest}')
    return folder / "scene.toml"


def ring(count):
    """Poses round `mounds`, as rows."""
    turns = np.linspace(0, 6, count)
    return [(200 + 250 * np.sin(a), 160 - 250 * np.cos(a), 150, 200, 160, 30) for a in turns]


def write_poses(path, rows, *more_columns):
    lines = [",".join([HEADER, *more_columns]), *(",".join(map(str, row)) for row in rows)]
    path.write_text("\n".join(lines) + "\n")
    return path


def picture(path):
    with Image.open(path) as image:
        return np.array(image)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
