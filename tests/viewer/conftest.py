"""A real window on an X server of its own. A test turns its loop while waiting for a condition."""

import ctypes
import os
import shutil
import subprocess
import time
from contextlib import ExitStack

import numpy as np
import pytest
from drawing import WINDOW_BACKEND, hills, plain_scene
from PIL import ImageGrab
from platforms import need_linux_programs

import wgterrain as wt
from wgterrain.formats.cache_folder import autosave_folder
from wgterrain.gpu.adapters import all_adapters
from wgterrain.render.settings import Settings

os.environ["PYGLFW_LIBRARY_VARIANT"] = "x11"

PATIENCE_S = 120


class Desktop:
    """Does what a user and a window manager would."""

    def __init__(self, name):
        self.name = name

    def do(self, *words, check=True):
        command = ["xdotool", *map(str, words)]
        env = os.environ | {"DISPLAY": self.name}
        return subprocess.run(command, env=env, check=check, capture_output=True, text=True).stdout.strip()

    def grab(self, size):
        return np.asarray(ImageGrab.grab((0, 0, *size), xdisplay=self.name).convert("RGB"))

    def _call(self, function):
        x11 = ctypes.CDLL("libX11.so.6")
        x11.XOpenDisplay.restype = ctypes.c_void_p
        display = ctypes.c_void_p(x11.XOpenDisplay(self.name.encode()))
        function(x11, display, lambda name: ctypes.c_long(x11.XInternAtom(display, name.encode(), 0)))
        x11.XCloseDisplay(display)

    def set_dpi(self, dpi):
        text = f"Xft.dpi:\t{dpi}\n".encode()
        self._call(
            lambda x11, display, atom: x11.XChangeProperty(
                display,
                ctypes.c_long(x11.XDefaultRootWindow(display)),
                *(atom("RESOURCE_MANAGER"), atom("STRING"), 8, 0, text, len(text)),
            )
        )

    def minimise(self, window, is_minimised):
        state = (ctypes.c_long * 2)(3 if is_minimised else 1, 0)
        self._call(
            lambda x11, display, atom: x11.XChangeProperty(
                display, ctypes.c_long(window), atom("WM_STATE"), atom("WM_STATE"), 32, 0, state, 2
            )
        )

    def click_close(self, window):
        def send(x11, display, atom):
            request = atom("WM_PROTOCOLS"), 32, atom("WM_DELETE_WINDOW")
            client_message = (ctypes.c_long * 24)(33, 0, 0, 0, window, *request)
            x11.XSendEvent(display, ctypes.c_long(window), 0, ctypes.c_long(0), client_message)

        self._call(send)


class Sitting:
    """One open window, and the user in front of it."""

    def __init__(self, desktop, app):
        import glfw

        self.desktop, self.app, self.editor = desktop, app, app.editor
        self.id = glfw.get_x11_window(app.window._handle)
        self.settle()

    @property
    def eye(self):
        return np.array(self.editor.navigator.camera.eye)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline, "the window never got there"
            self.app.step()

    def do(self, *words):
        """Returns once the window has had the events."""
        import glfw

        self.desktop.do(*words)
        glfw.get_cursor_pos(
            self.app.window._handle
        )  # a round trip, which brings all that the server has sent
        self.app.step()

    def settle(self):
        self.until(lambda: self.app.is_idle)

    def act(self, *words):
        self.do(*words)
        self.settle()

    def click(self, label):
        x, y = (round(side * self.app.overlay.density) for side in self.app.panel.places[label])
        self.act("mousemove", x, y, "click", "--delay", 1, 1)

    def screen(self):
        """The X server may show a picture a moment after it is presented, so compare with `shows`."""
        return self.desktop.grab(self.editor.size)

    def shows(self, condition):
        self.settle()
        self.until(lambda: condition(self.screen()))
        return self.screen()


@pytest.fixture(autouse=True)
def no_autosaves():
    """Or a window would offer what another test left unsaved."""
    shutil.rmtree(autosave_folder(), ignore_errors=True)


@pytest.fixture(scope="package")
def desktop():
    need_linux_programs("Xvfb", "xdotool")
    if not WINDOW_BACKEND:
        pytest.skip("needs a backend that can present to a window")
    import glfw

    all_adapters()  # before there is a display, or OpenGL would tie itself to this short-lived one
    read, write = os.pipe()
    command = [
        "Xvfb",
        "-displayfd",
        str(write),
        "-screen",
        "0",
        "1000x700x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(
        command, pass_fds=[write], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        os.close(write)
        with open(read) as announced:  # noqa: PTH123
            number = announced.readline().strip()
        assert number, "Xvfb did not start"
        yield Desktop(f":{number}")
        glfw.terminate()
        server.terminate()


@pytest.fixture
def on_desktop(desktop, monkeypatch, tmp_path):
    monkeypatch.setenv("DISPLAY", desktop.name)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.chdir(tmp_path)
    desktop.do("mousemove", 999, 699)
    yield desktop
    desktop.do("keyup", "w", "a", "q", "shift", "ctrl", "super", "mouseup", 1, "mouseup", 3)
    desktop.set_dpi(96)


@pytest.fixture
def scene():
    terrain = wt.Terrain(hills((65, 65), relief=60, roughness=2.2), 8)
    return plain_scene(terrain, camera=wt.Camera((256, -20, 260), (256, 240, 30)))


@pytest.fixture
def open_window(on_desktop):
    from wgterrain.viewer.app import App

    with ExitStack() as windows:

        def opened(scene, size=(320, 200), panel=False, supersample=1, **settings):
            app = App(scene, size, Settings(**settings), WINDOW_BACKEND, supersample=supersample)
            windows.enter_context(app)
            app.editor.shows_panel = panel
            return Sitting(on_desktop, app)

        yield opened
