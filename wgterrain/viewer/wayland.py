"""Chooses the build of glfw that speaks Wayland, which has to happen before imgui_bundle is imported.

The glfw package has one build for Wayland and one for X11, and keeps the first that it loads. imgui_bundle
has a third, for X11 alone, and has the package load that one. All three have the same library name.
"""

import ctypes
import os
import socket
import struct
import sys
from importlib.util import find_spec
from pathlib import Path

_PATIENCE_S = 5
_DISPLAY, _REGISTRY, _CALLBACK = 1, 2, 3  # the ids of Wayland objects
_SYNC, _GET_REGISTRY = 0, 1  # the display's requests


def prefer_wayland() -> None:
    """Where a compositor runs, unless the user has chosen a build or loaded one."""
    is_chosen = "glfw" in sys.modules or {"PYGLFW_LIBRARY", "PYGLFW_LIBRARY_VARIANT"} & set(os.environ)
    if not is_chosen and os.environ.get("WAYLAND_DISPLAY"):
        has_x11 = os.environ.get("DISPLAY")
        if not has_x11 or "wl_seat" in _offered_interfaces():
            os.environ["PYGLFW_LIBRARY_VARIANT"] = "wayland"
    if "glfw" in sys.modules or os.environ.get("PYGLFW_LIBRARY_VARIANT") == "wayland":
        import glfw

        if not hasattr(glfw, "get_x11_window"):
            _lend_x11_functions()


def would_crash_glfw() -> bool:
    """glfw 3.4.0 ends the process on a compositor with no input devices (glfw issue 2517)."""
    import glfw

    if "3.4.0 Wayland Null" not in repr(glfw.get_version_string()):
        return False
    offered = _offered_interfaces()
    return bool(offered) and "wl_seat" not in offered


def _offered_interfaces() -> set[str]:
    """Empty if no compositor answers. A message is its object, its length over its opcode, and arguments."""
    address = Path(os.environ.get("XDG_RUNTIME_DIR", ""), os.environ.get("WAYLAND_DISPLAY", "wayland-0"))
    offered: set[str] = set()
    try:
        with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as replies:
            connection.settimeout(_PATIENCE_S)
            connection.connect(str(address))
            for request, new_object in (_GET_REGISTRY, _REGISTRY), (_SYNC, _CALLBACK):
                connection.sendall(struct.pack("3I", _DISPLAY, 12 << 16 | request, new_object))
            while (header := struct.unpack("2I", replies.read(8)))[0] == _REGISTRY:
                arguments = replies.read((header[1] >> 16) - 8)  # a number, a length, the name, a version
                offered.add(arguments[8:].partition(b"\0")[0].decode())
    except (OSError, struct.error):
        return set()
    return offered


def _lend_x11_functions() -> None:
    """imgui_bundle will take the loaded build for its own, and cannot be imported without these."""
    if (package := find_spec("imgui_bundle")) and package.origin:
        for library in Path(package.origin).parent.glob("libglfw.so.3"):
            ctypes.CDLL(str(library), ctypes.RTLD_GLOBAL)
