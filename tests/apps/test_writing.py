"""No command replaces a file that it reads, and a full disk leaves the old file."""

from pathlib import Path

import numpy as np
import pytest
from commands import PLAIN, contents, mounds, ring, room_for, run, succeed, write_poses, write_scene
from height_files import upright, write_grid, write_vrt
from PIL import Image
from platforms import posix_only

import wgterrain as wt
from wgterrain.batch.drawing import Local
from wgterrain.benchmark.results import Results
from wgterrain.benchmark.sweep import Sweep
from wgterrain.render.stills import Stills

NOISE = np.random.default_rng(0).integers(0, 256, (32, 48, 3), np.uint8)
GROUND = '[terrain]\nheights = "ground.npz"\n'
TRIANGLE = "mtllib hut.mtl\nusemtl wall\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
TILESET = '<tileset name="a" tilewidth="4" tileheight="4"><image source="a.png"/></tileset>'
MAP = '<map width="1" height="1"><tileset firstgid="1" source="set.tsx"/></map>'


def everything_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "tiles").mkdir()
    np.savez(folder / "ground.npz", mounds())
    for name in "a.png", "a.jpg":
        Image.fromarray(NOISE).save(folder / name)
    write_grid(folder / "tiles/west.tif", mounds())
    write_grid(folder / "tiles/east.tif", mounds(), upright(500_410))
    write_vrt(folder / "inner.vrt", [("tiles/west.tif", 0, 0, 41, 33)], (33, 41))
    write_vrt(folder / "outer.vrt", [("inner.vrt", 0, 0, 41, 33)], (33, 41))
    write_poses(folder / "poses.mp4", ring(2))
    texts = {"hut.obj": TRIANGLE, "hut.mtl": "newmtl wall\nmap_Kd a.png", "set.tsx": TILESET, "map.tmx": MAP}
    for name, text in texts.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def refused(project, monkeypatch):
    monkeypatch.chdir(project)
    monkeypatch.setattr(Stills, "__init__", None)
    monkeypatch.setattr(Sweep, "run", None)

    def refused(line, scene, *output):
        Path("scene.toml").write_text(scene)
        before = everything_in(project)
        result = run(*line.split(), *output)
        assert (result.status, "is an input" in result.err) == (2, True), result.err
        assert everything_in(project) == before

    return refused


@pytest.mark.parametrize(
    "keys",
    [
        'opacity = "a.png"',
        '[[material.layers]]\nalbedo = "A.PNG"',
        '[[material.layers]]\ncolor = "red"\nnormal = "tiles\\..\\a.png"',
        '[material]\nkind = "splat"\nweights = ["a.jpg", "a.png"]',
        '[material]\nkind = "drape"\nimage = "a.jpg"\ndetail = "a.png"',
        '[material]\nkind = "tiles"\nmap = "map.tmx"',
        '[[vegetation]]\nmesh = "builtin:fir"\ndensity = "a.png"',
        '[[props]]\nmesh = "hut.obj"\nposition = [1, 1]',
    ],
)
def test_a_picture_replaces_no_image_that_the_scene_names_or_that_its_files_name(refused, keys):
    refused("render scene.toml -o a.png", GROUND + keys)


@pytest.mark.parametrize(
    "line",
    [
        "render scene.toml -o tiles/../a.png",
        "render scene.toml -o A.png",
        "render scene.toml -o ground.png --gbuffer",
        "render ground.npz -o a.jpg --opacity a.jpg",
        "render -o a.jpg --opacity a.jpg",
        "render tiles -o tiles/east.tif",
        "render outer.vrt -o tiles/west.tif",
        "render scene.toml -o poses.mp4 --cameras poses.mp4",
        "export scene.toml -o hut.obj --max-error 1",
        "bench scene.toml --plot a.png",
        "bench scene.toml --json hut.mtl",
        "bench scene.toml --json scene.toml",
    ],
)
def test_no_command_replaces_an_input(refused, line):
    refused(line, GROUND + '[[props]]\nmesh = "hut.obj"\nposition = [1, 1]')


def test_a_frame_does_not_take_the_name_of_an_input_in_another_letter_case(refused, tmp_path):
    Image.fromarray(NOISE).save(image := tmp_path / "000001.PNG")
    refused("render scene.toml --orbit 1 -o", GROUND + f"[[material.layers]]\nalbedo = '{image}'", tmp_path)


@posix_only("links")
@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
@pytest.mark.parametrize(
    ("name", "flags"), [("b.png", ""), ("b.mp4", "--orbit 1"), ("dataset.json", "--orbit 1")]
)
def test_a_link_is_the_file_that_it_leads_to(refused, project, tmp_path, link, name, flags):
    link(tmp_path / name, project / "a.png")
    output = tmp_path if name == "dataset.json" else tmp_path / name
    refused(f"render scene.toml {flags} -o", GROUND + '[[material.layers]]\nalbedo = "a.png"', output)
    refused("render scene.toml -o a.png", GROUND + f"[[material.layers]]\nalbedo = '{tmp_path / name}'")


@pytest.fixture
def undrawn(tmp_path, monkeypatch):
    """Commands write a frame and timings that are made already."""

    def start(self, scene, size, **_):
        self.size = size

    monkeypatch.chdir(tmp_path)
    write_scene(tmp_path, mounds(9, 9), PLAIN)
    frame = wt.Frame(NOISE, None, depth=np.ones((32, 48), np.float32))
    monkeypatch.setattr(Stills, "__init__", start)
    monkeypatch.setattr(Local, "facts", lambda _: {"adapter": "none", "tier": 2, "legend": {}})
    monkeypatch.setattr(Stills, "begin", lambda *_, **__: lambda: frame)
    stored = Path(__file__).parents[1] / "release" / "stored" / "0.1.0" / "bench.json"
    monkeypatch.setattr(Sweep, "run", lambda _: Results.read(stored))


@posix_only("limit on a file's size")
@pytest.mark.parametrize(
    ("name", "line"),
    [
        *((f"a.{kind}", "render -o {}") for kind in ("png", "jpg", "webp", "tif", "bmp")),
        ("a.npz", "render -o a.png --gbuffer"),
        ("a.mp4", "render -o {} --orbit 0.1 --size 48x32"),
        *(
            (f"a.{kind}", "export -o {} --max-error 0 --texture-size 0")
            for kind in ("glb", "obj", "ply", "stl")
        ),
        ("a.json", "bench --json {}"),
        ("a.jpg", "bench --plot {}"),
    ],
)
def test_a_command_that_finds_no_room_fails_and_leaves_the_old_file(undrawn, tmp_path, name, line):
    command = *line.format(name).split(), "scene.toml"
    succeed(*command)
    before = contents(tmp_path)
    for room in 100, len(before[name]) - 1:
        with room_for(room):
            result = run(*command)
        assert (result.status, "make room" in result.err) == (1, True), result.err
        assert contents(tmp_path) == before


@posix_only("limit on a file's size")
@pytest.mark.parametrize("name", ["a.npy", "a.tif", "a.toml", "a.jpg"])
def test_a_save_that_finds_no_room_raises_and_leaves_the_old_file(tmp_path, name):
    terrain = wt.Terrain(mounds())
    owner = {"a.toml": wt.Scene(terrain), "a.jpg": wt.Frame(NOISE, None)}.get(name, terrain)
    owner.save(tmp_path / name)
    before = contents(tmp_path)
    for room in 20, len(before[name]) - 1:
        with pytest.raises(OSError), room_for(room):
            owner.save(tmp_path / name)
        assert contents(tmp_path) == before
