"""The window under Weston, with no X server that it could fall back on.

Weston itself shows on the tests' X server, which gives it a keyboard and lets its screen be read.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from commands import start, wait_until
from drawing import draw
from numpy.lib.stride_tricks import sliding_window_view
from platforms import need_linux_programs

import wgterrain as wt

NESTED = "--backend=x11-backend.so", "--width=480", "--height=320", "--scale=2"
VIEW = "import wgterrain as wt; wt.view(wt.Scene.open('hill.toml'), (400, 100))"
HEADLESS = ("--backend=headless-backend.so",)


def is_within(picture, screen):
    """Anywhere, since the compositor places the window."""
    places = sliding_window_view(screen.astype(int), picture.shape)[:, :, 0]
    likely = (np.abs(places[:, :, ::90, ::90] - picture[::90, ::90]) <= 1).all(axis=(2, 3, 4))
    return any(np.abs(places[row, col] - picture).max() <= 1 for row, col in np.argwhere(likely))


@contextmanager
def killed_after(process):
    with process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def weston(*flags):
    """Gives its clients' environment."""
    need_linux_programs("weston")
    with tempfile.TemporaryDirectory() as folder:  # pytest's are too long for a socket's name
        env = {name: value for name, value in os.environ.items() if not name.startswith("PYGLFW")}
        env |= {"XDG_RUNTIME_DIR": folder, "XDG_SESSION_TYPE": "tty"}
        command = ["weston", "--no-config", "--use-pixman", "--socket=screen", *flags]
        with killed_after(subprocess.Popen(command, env=env)) as compositor:
            wait_until(Path(folder, "screen").exists, compositor)
            del env["DISPLAY"]
            yield env | {"WAYLAND_DISPLAY": "screen"}


@pytest.mark.parametrize(
    ("first", "session"), [("pass", "tty"), ("import glfw", "wayland")], ids=["alone", "after glfw"]
)
@pytest.mark.first_cases(1)
def test_the_window_shows_its_picture_on_a_dense_screen_and_takes_keys(on_desktop, scene, first, session):
    scene.save("hill.toml")
    command = sys.executable, "-c", f"{first}; {VIEW}"
    beside_the_panel = draw(scene, size=(800, 200)).scene[:, 560:]
    with weston(*NESTED) as env:
        env["XDG_SESSION_TYPE"] = session
        with killed_after(subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True)) as process:
            wait_until(lambda: is_within(beside_the_panel, on_desktop.grab((960, 640))), process)
            on_desktop.do("mousemove", 480, 320, "key", "e", "ctrl+s", "Escape")
            assert process.communicate(timeout=120)[1] == "" and process.returncode == 0
    assert wt.Scene.open("hill.toml").camera.eye[2] > scene.camera.eye[2]


def test_a_compositor_with_no_input_devices_is_refused_before_glfw_can_crash(on_desktop):
    np.save("flat.npy", np.zeros((3, 3), np.float32))
    with weston(*HEADLESS) as env, killed_after(start("view", "flat.npy", env=env)) as process:
        said = process.communicate(timeout=120)[1]
    assert process.returncode == 1
    assert "no keyboard or pointer" in said and "wgterrain render" in said


@pytest.mark.parametrize(
    ("flags", "changes", "expected"),
    [
        (NESTED, {}, "Wayland"),
        (NESTED, {"PYGLFW_LIBRARY_VARIANT": "x11"}, "X11"),
        (NESTED, {"WAYLAND_DISPLAY": "gone"}, "X11"),
        (HEADLESS, {}, "X11"),
    ],
)
def test_with_an_x_server_too_wayland_is_taken_where_it_can_work(on_desktop, flags, changes, expected):
    program = "import wgterrain.viewer.overlay, glfw; print(glfw.get_version_string().split()[1].decode())"
    with weston(*flags) as env:
        env |= {"DISPLAY": on_desktop.name, **changes}
        assert subprocess.check_output([sys.executable, "-c", program], env=env, text=True) == f"{expected}\n"
