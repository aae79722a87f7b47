#!/usr/bin/env python3
"""Sets up whatever is missing, then shows the demo or runs the checks.

python3 run.py demo           writes demo.png, and opens the window if there is a display
python3 run.py test [ARG...]  runs ruff, mypy, import-linter and pytest, which takes the ARGs;
                              --thorough adds the slow tests' further cases
"""

import hashlib
import importlib.util
import json
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
LOCK = ROOT / "requirements.lock"
NODE_FOLDER, NAGA_VERSION = ROOT / "build", "30.1.0"

# Debian's and Ubuntu's names: Vulkan and OpenGL drivers, then what the glfw, imgui and rasterio wheels load.
DRIVERS = """libvulkan1 mesa-vulkan-drivers libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri
    libx11-6 libx11-xcb1 libxcursor1 libxext6 libxi6 libxinerama1 libxkbcommon0 libxrandr2 libxrender1
    libexpat1"""
TEST_TOOLS = "xvfb xauth xdotool weston"
# Whole files in their order, since neighbours share renderers and their compiled shaders. -n0 turns it off.
IN_PARALLEL = "--numprocesses=auto --maxprocesses=4 --dist=loadfile --no-loadscope-reorder"


def say(text: str) -> None:
    print(f"run.py: {text}", flush=True)


def succeeds(*command: str) -> bool:
    return subprocess.run(command, cwd=ROOT).returncode == 0


def install_system_packages(wanted: "list[str]") -> None:
    """Goes on without them if they cannot be had, since the machine may have drivers of its own."""
    if not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return
    if not importlib.util.find_spec("ensurepip"):
        wanted = [*wanted, f"python3.{sys.version_info[1]}-venv"]
    query = ["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n", *wanted]
    states = subprocess.run(query, capture_output=True, text=True).stdout.splitlines()
    missing = [name for name in wanted if f"{name} installed" not in states]
    if not missing:
        return
    say(f"these system packages are missing, and apt-get will install them: {' '.join(missing)}")
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    allowed = True
    if os.geteuid() != 0:
        at_terminal = sys.stdin.isatty()
        apt = ["sudo", *([] if at_terminal else ["--non-interactive"]), *apt]
        allowed = bool(shutil.which("sudo"))
        if allowed and at_terminal:
            allowed = input("That needs sudo. Go ahead? [y/N] ").strip().lower() in ("y", "yes")
    if allowed:
        succeeds(*apt, "update")  # one unreachable source fails this, and need not stop the install
    if not (allowed and succeeds(*apt, "install", "-y", "--no-install-recommends", *missing)):
        say(f"going on without them. To install them, run as root: apt-get install {' '.join(missing)}")


def has_window_packages(system: str = sys.platform, kernel: str = platform.release()) -> bool:
    """imgui-bundle has no wheels for macOS before 14, whose kernel is Darwin 23."""
    return system != "darwin" or int(kernel.split(".")[0]) >= 23


def demo_requirements(with_window: bool) -> "list[str]":
    """Without the extras and the developers' tools."""
    import tomllib

    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    wanted = settings["build-system"]["requires"] + settings["project"]["dependencies"]
    return [one for one in wanted if with_window or not one.startswith("imgui-bundle")]


def ceilings() -> str:
    """The lock file as upper bounds: where a pin has no wheel, the newest version that has one is taken."""
    return re.sub(r"(?m)^([\w.-]+)==", r"\1<=", LOCK.read_text(encoding="utf-8"))


def make_environment(testing: bool) -> None:
    """Does nothing if .venv was already made here, from this lock file and this pyproject.toml."""
    stamp = VENV / "installed-from.sha256"
    inputs = os.fsencode(ROOT) + LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    complete = hashlib.sha256(inputs).hexdigest()
    digest = complete if testing else f"{complete} for the demo"
    if shutil.which(PYTHON) and stamp.exists() and stamp.read_text() in (digest, complete):
        return
    say(f"installing the packages that the {'tests need' if testing else 'demo needs'} into {VENV}")
    stamp.unlink(missing_ok=True)
    pip = [PYTHON, "-m", "pip", "--disable-pip-version-check", "install", "--quiet"]
    packages = ["--no-deps", "--requirement", str(LOCK)]
    if not testing:
        VENV.mkdir(exist_ok=True)
        (VENV / "ceilings.txt").write_text(ceilings(), encoding="utf-8")
        packages = ["--upgrade", "--only-binary=:all:", "--constraint", str(VENV / "ceilings.txt")]
        packages += demo_requirements(has_window_packages())
    if not (
        succeeds(sys.executable, "-m", "venv", str(VENV))
        and succeeds(*pip, *packages)
        and succeeds(*pip, "--no-deps", "--no-build-isolation", "--editable", ".")
    ):
        sys.exit("run.py: the install failed; mend the cause shown above, or delete .venv, and run again")
    stamp.write_text(digest)


def install_naga() -> None:
    """For the test that translates the shaders for Metal, which says so if this fails."""
    record = NODE_FOLDER / "node_modules" / "naga-wasm" / "package.json"
    is_there = record.exists() and json.loads(record.read_bytes())["version"] == NAGA_VERSION
    if not is_there and (npm := shutil.which("npm")):
        say(f"installing naga-wasm into {NODE_FOLDER}")
        flags = "--save-exact", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"
        succeeds(npm, "install", "--prefix", str(NODE_FOLDER), *flags, f"naga-wasm@{NAGA_VERSION}")


def demo() -> bool:
    if not succeeds(PYTHON, "-m", "wgterrain", "render", "-o", "demo.png"):
        return False
    say(f"the picture is {ROOT / 'demo.png'}")
    if not has_window_packages():
        say("the window needs macOS 14 or later, so it stays shut")
        return True
    if sys.platform in ("darwin", "win32") or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        return succeeds(PYTHON, "-m", "wgterrain", "view")
    say("there is no display, so the window stays shut")
    return True


def test(pytest_arguments: "list[str]") -> bool:
    checks = {
        "ruff check": ["-m", "ruff", "check"],
        "ruff format": ["-m", "ruff", "format", "--check"],
        "mypy": ["-m", "mypy"],
        "import-linter": ["-c", "from importlinter.cli import lint_imports_command as main; main()"],
        "pytest": ["-m", "pytest", *IN_PARALLEL.split(), *pytest_arguments],
    }
    failed = []
    for name, arguments in checks.items():
        say(name)
        if not succeeds(PYTHON, *arguments):
            failed.append(name)
    if failed:
        say(f"failed: {', '.join(failed)}")
    return not failed


def main(arguments: "list[str]") -> int:
    testing = arguments[:1] == ["test"]
    if not testing and arguments != ["demo"]:
        print(__doc__)
        return 0 if arguments in (["-h"], ["--help"]) else 2
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"run.py: this is Python {sys.version.split()[0]}; run it with Python 3.11 or later")
    tools = TEST_TOOLS.split() + ([] if shutil.which("npm") else ["npm"])  # Debian's clashes with others
    install_system_packages(DRIVERS.split() + (tools if testing else []))
    make_environment(testing)
    if testing:
        install_naga()
    return 0 if (test(arguments[1:]) if testing else demo()) else 1


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except (KeyboardInterrupt, EOFError):
        sys.exit(130)
