"""Follows each page of the manual from top to bottom, in a folder of its own, as a reader would."""

import functools
import logging
import re
import runpy
import shlex
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from commands import mounds, picture, succeed
from drawing import BACKENDS
from manual.files import grid, provide
from manual.pages import NOT_OURS, PAGES, examples
from rendercanvas.offscreen import RenderCanvas
from tile_server import Server, height_tile, image_tile, stand_in

import wgterrain as wt
from wgterrain.apps.options import parse_size
from wgterrain.benchmark import flight, process, worker
from wgterrain.render import stills
from wgterrain.render.vegetation import cutouts, natives, plants
from wgterrain.render.vegetation.native_kinds import KINDS
from wgterrain.scene import demo
from wgterrain.sources import fetching, places
from wgterrain.viewer import viewer

SIZE = "64x32"
PICTURES = ".png", ".jpg"
WORLDCOVER = "/esa-worldcover.s3.eu-central-1.amazonaws.com/v200/2021/map/ESA_WorldCover_10m_2021_v200"


class Glance(wt.Viewer):
    """A window that is off the screen, and is closed after its first picture."""

    shown = 0

    def __init__(self, scene, **settings):
        self.canvas = RenderCanvas(size=parse_size(SIZE))
        super().__init__(scene, self.canvas, **settings)

    def run(self):
        with self:
            assert np.ptp(self.canvas.draw()[..., :3]) > 20
        Glance.shown += 1


def small_demo():
    """Where the real one lies, with its lake and one kind of plant."""
    terrain, grass = wt.Terrain(mounds(33, 33) * 4 + 1900, 192), wt.Vegetation("builtin:grass")
    return wt.Scene(terrain, water=wt.Water(2000), vegetation=[grass])


@pytest.fixture
def small_world(monkeypatch, tmp_path):
    """The demo, the plants, the window, the providers and the benchmark's processes, in small."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(demo, "demo_scene", small_demo)
    grass = tuple(kind for kind in KINDS["tundra"] if kind.name == "grass")
    monkeypatch.setattr(natives, "KINDS", dict.fromkeys(KINDS, grass))
    for module in plants, cutouts:
        monkeypatch.setattr(module, "USUAL_FOCAL_PX", 40.0)
    monkeypatch.setattr(viewer, "Viewer", Glance)
    monkeypatch.setattr(logging.getLogger("wgterrain"), "handlers", [])
    monkeypatch.setattr(process, "call", lambda name, arguments, *_: getattr(worker, name)(*arguments))
    monkeypatch.setattr(flight, "checkpoints", lambda scene: [flight.camera_at(scene, 0)])
    monkeypatch.setattr(fetching, "BUDGET", 33)
    monkeypatch.setattr(places, "_SECONDS_A_SEARCH", 0)
    with Server() as server:
        stand_in(server, monkeypatch)
        server.tiles["com"] = functools.partial(height_tile, kind="WEBP")
        server.tiles["g"] = lambda zoom, y, x: image_tile(zoom, x, y, kind="JPEG")
        for name, west in ("N45E006", 6), ("N45W123", -123):
            cover = grid(np.full((32, 32), 30, "u1"), (west, 45, west + 3, 48), driver="COG")
            server.files[f"{WORLDCOVER}_{name}_Map.tif"] = cover(tmp_path / ".cover.tif").read_bytes()
        yield


def shrunk(words):
    """The same command, for two small frames."""
    command, line = words[0], " ".join(words)
    is_video = command == "render" and ".mp4" in line
    changes = {"--size": SIZE, "--sample": 2, "--orbit": 2, "--fps": 1, "--duration": 2, "--frames": 1}
    needed = {
        "--size": command in ("render", "bench"),
        "--fps": is_video or "--orbit" in words,
        "--duration": re.search(r"--cameras \S+\.gpx", line),
        "--frames": command == "bench",
    }
    words = [changes.get(before, word) for before, word in zip(["", *words], words, strict=False)]
    for flag, is_needed in needed.items():
        words += [flag, changes[flag]] * bool(is_needed and flag not in words)
    if command == "bench":
        words += ["--backend", BACKENDS[0]]
    return words + ["--texture-size", 32] * (command == "export" and ".glb" in line)


def run_command(line):
    if line.startswith(NOT_OURS):
        return
    program, *words = shlex.split(line, comments=True)
    assert program == "wgterrain", "list another program's line in NOT_OURS, or give its block a language"
    outputs = [Path(word) for flag, word in pairwise(words) if flag in ("-o", "--json", "--plot")]
    assert not any(path.exists() for path in outputs), "an earlier example has written that name"
    provide(line, Path())
    windows = Glance.shown
    with ExitStack() as stack:
        if "--scheduler" in words:
            words[words.index("--scheduler") + 1] = stack.enter_context(cluster()).scheduler_address
        result = succeed(*shrunk(words))
    assert "is left out" not in result.err
    assert outputs or result.out or Glance.shown > windows
    for path in outputs:
        assert_written(path)
        if "--gbuffer" in words or "--arrays" in words:
            named = words[words.index("--arrays") + 1] if "--arrays" in words else "depth,normal"
            with np.load(path / "000000.npz" if path.is_dir() else path.with_suffix(".npz")) as arrays:
                assert set(named.split(",")) <= set(arrays)


def cluster():
    """Of threads, which share this process's device."""
    import distributed

    return distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        local_directory=".dask",
        silence_logs=logging.CRITICAL,
    )


def assert_written(path):
    files = [one for one in path.iterdir() if one.is_file()] if path.is_dir() else [path]
    assert files and all(one.stat().st_size for one in files)
    if path.suffix in PICTURES:
        assert np.ptp(picture(path)) > 20, "the picture is blank"


def run_python(source, names):
    """A page's blocks share their names, so the first has the imports. Frames have a tenth of their sides."""
    provide(source, Path())
    source = re.sub(r"(frame\.\w+)\[(\d+), (\d+)\]", r"\1[\2 // 10, \3 // 10]", source)
    Path("example.py").write_text(source, "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stills, "checked_size", lambda size: tuple(side // 10 for side in size))
        names |= runpy.run_path("example.py", names)
    for name in re.findall(r'\.save\("([^"]+)"', source):
        assert_written(Path(name))


def run_file(example):
    """A scene file may start with its name as a comment. One with no terrain is given Rainier."""
    named = re.match(r"# (\S+\.toml)\n", example.text)
    name, text = named[1] if named else f"line-{example.line}.{example.kind}", example.text
    if example.kind == "toml" and "[terrain]" not in text:
        text += '\n[terrain]\nheights = "rainier.tif"\n'
    provide(text, Path())
    Path(name).write_text(text, "utf-8")
    if example.kind == "toml":
        run_command(f"wgterrain render {name} -o line-{example.line}.png")
    else:
        run_command(f"wgterrain render rainier.tif --cameras {name} -o line-{example.line}")


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.stem)
def test_every_example_ends_well_and_writes_what_it_names(page, small_world):
    names = {}
    for example in examples(page):
        try:
            if example.kind == "shell":
                run_command(example.text)
            elif example.kind == "python":
                run_python(example.text, names)
            elif example.kind in ("toml", "csv"):
                run_file(example)
            else:
                assert example.kind in ("text", "wgsl"), "no test runs blocks of this language"
        except Exception as error:
            error.add_note(f"{page.name}, line {example.line}: {example.text}")
            raise
