"""What users install is what the checkout holds, and run.py sets a machine up with their consent."""

import importlib.util
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
INSTALLED_AS = {"wgterrain": "wgterrain", "apps": "wgterrain/apps", "wgsl": "wgterrain/wgsl"}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a source distribution, so that a file left out of either one shows."""
    folder = tmp_path_factory.mktemp("wheel")
    for name in INSTALLED_AS:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md":
        shutil.copy(ROOT / name, folder)

    def build(kind, source):
        script = f"import sys, setuptools.build_meta as meta; meta.build_{kind}(sys.argv[1])"
        subprocess.run([sys.executable, "-c", script, folder / kind], cwd=source, check=True)
        return next((folder / kind).iterdir())

    subprocess.run(
        [sys.executable, "-m", "tarfile", "-e", build("sdist", folder), folder / "tree"], check=True
    )
    return build("wheel", next((folder / "tree").iterdir()))


def test_the_wheel_holds_every_module_and_shader_of_the_checkout(wheel):
    expected = {
        f"{target}/{path.relative_to(ROOT / source).as_posix()}"
        for source, target in INSTALLED_AS.items()
        for path in (ROOT / source).rglob("[!.]*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_the_lock_file_pins_every_requirement():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    extras = settings["project"]["optional-dependencies"]
    assert Requirement(*extras.pop("all")).extras == set(extras)
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    for group in settings["project"]["dependencies"], *extras.values(), settings["dependency-groups"]["dev"]:
        for wanted in map(Requirement, group):
            named = [pin for pin in pins if canonicalize_name(pin.name) == canonicalize_name(wanted.name)]
            versions = [next(iter(pin.specifier)).version for pin in named]
            assert versions, f"refresh requirements.lock with the command at its top: it lacks {wanted}"
            assert all(version in wanted.specifier for version in versions), wanted


@pytest.fixture
def script(tmp_path, monkeypatch):
    """run.py on a Debian that has only libgl1. Its commands are listed in `.ran`, and never run."""
    spec = importlib.util.spec_from_file_location("run", ROOT / "run.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.ran, module.VENV = [], tmp_path
    module.succeeds = lambda *command: not module.ran.append(command)
    module.shutil = SimpleNamespace(which=lambda name: name)
    module.subprocess = SimpleNamespace(run=lambda *_, **__: SimpleNamespace(stdout="libgl1 installed\n"))
    monkeypatch.setattr(os, "geteuid", lambda: 1000, raising=False)
    return module


@pytest.mark.parametrize("answer", ["y", ""])
def test_missing_system_packages_are_named_and_installed_only_with_consent(
    script, monkeypatch, capsys, answer
):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(isatty=lambda: True))
    script.input = lambda prompt: answer
    script.install_system_packages(["libgl1", "xvfb"])
    assert "will install them: xvfb" in capsys.readouterr().out
    installs = [command for command in script.ran if command[0] == "sudo" and "install" in command]
    assert ["xvfb" in command and "libgl1" not in command for command in installs] == [True] * len(answer)
    assert bool(script.ran) == bool(answer)


def test_the_environment_is_made_again_only_when_the_lock_file_changes(script, tmp_path):
    script.LOCK = tmp_path / "lock"
    for pins, installs in ("a==1", True), ("a==1", False), ("a==2", True):
        script.LOCK.write_text(pins)
        script.ran.clear()
        script.make_environment(testing=True)
        assert bool(script.ran) == installs


def test_the_demo_installs_no_tools_or_extras_and_the_tests_then_add_them(script, tmp_path):
    script.make_environment(testing=False)
    asked = " ".join(script.ran[1])
    assert "wgpu>=" in asked and "--only-binary=:all:" in asked
    assert not any(word in asked for word in ("pytest-xdist", "mypy", "matplotlib", "dask", "--requirement"))
    for testing, installs in (False, False), (True, True), (False, False):
        script.ran.clear()
        script.make_environment(testing)
        assert any("--requirement" in command for command in script.ran) == bool(script.ran) == installs


def test_the_demo_may_take_an_older_version_than_the_pin_and_never_a_newer(script, tmp_path):
    script.LOCK = tmp_path / "lock"
    script.LOCK.write_text("a-b==1.2 ; sys_platform == 'win32'\nc==3\n")
    script.make_environment(testing=False)
    bounds = Path(script.ran[1][script.ran[1].index("--constraint") + 1]).read_text()
    assert bounds == "a-b<=1.2 ; sys_platform == 'win32'\nc<=3\n"


def test_on_macos_13_the_demo_draws_its_picture_without_the_windows_package(script, capsys):
    script.install_system_packages = lambda names: None
    kernels = ("darwin", "22.6.0"), ("darwin", "23.0.0"), ("linux", "6.1.0-18-amd64"), ("win32", "11")
    assert [script.has_window_packages(*kernel) for kernel in kernels] == [False, True, True, True]
    script.has_window_packages = lambda: False
    assert script.main(["demo"]) == 0 and "macOS 14" in capsys.readouterr().out
    assert "render" in script.ran[-1] and "imgui" not in str(script.ran)


@pytest.mark.parametrize("has_npm", [False, True])
def test_the_tests_get_naga_and_an_npm_if_there_is_none(script, tmp_path, has_npm):
    found, wanted = {"npm"} if has_npm else set(), []
    script.NODE_FOLDER, script.shutil.which = tmp_path, lambda name: name in found and name
    script.install_system_packages = lambda names: (wanted.extend(names), found.update(names))
    script.main(["test"])
    assert ("npm" in wanted) != has_npm
    assert any(command[0] == "npm" and command[-1].startswith("naga-wasm@") for command in script.ran)


def test_one_failed_check_fails_the_run_and_the_others_still_run(script):
    script.succeeds = lambda *command: not script.ran.append(command) and "mypy" not in command
    assert not script.test([])
    assert "pytest" in script.ran[-1]
