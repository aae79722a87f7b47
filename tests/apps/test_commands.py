"""The flags reach what they name, and a failure is a short message with the right status."""

import dataclasses
import inspect
import json
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
import rasterio.warp
from commands import PLAIN, contents, mounds, picture, ring, run, succeed, write_poses, write_scene
from drawing import BACKENDS
from height_files import UTM, write_grid
from PIL import Image

import wgterrain as wt
from wgterrain.apps.options import RendererOptions, TerrainOptions
from wgterrain.formats.heights.keys import TERRAIN_KEYS, HeightKeys
from wgterrain.gpu.adapters import all_adapters
from wgterrain.render.stills import Stills


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_scene(tmp_path)
    write_poses(tmp_path / "poses.csv", ring(2))
    write_grid(tmp_path / "utm.tif", mounds())


@pytest.fixture
def viewed(monkeypatch):
    """Runs `wgterrain view`, and gives the scene and the settings that the window would have had."""
    calls = []
    monkeypatch.setitem(vars(wt), "view", lambda scene, **settings: calls.append((scene, settings)))

    def view(line):
        succeed("view", *line.split())
        return calls.pop()

    return view


def lonlat(x, y):
    """Of a place in utm.tif, whose south-west sample is at 500,005 E, 3,999,675 N."""
    (lon,), (lat,) = rasterio.warp.transform(UTM, "EPSG:4326", [500_005 + x], [3_999_675 + y])
    return lon, lat


def test_a_still_is_the_frame_that_python_gives_for_the_same_settings():
    flags = "--eye 2e2 -1e2 190 --target 200 160 30 --fov 35 --size 40x24 --sun 100 15 --exaggeration 2"
    more = "--pixel-error 4 --no-antialias --supersample 2 --tier 3 --time 2 --gbuffer"
    result = succeed("render", "scene.toml", "-o", "한 장.PNG", *flags.split(), *more.split())
    scene = wt.Scene.open("scene.toml", exaggeration=2)
    scene.sun = wt.Sun(100, 15)
    with wt.Renderer(scene, (40, 24), pixel_error=4, antialias=False, supersample=2, tier=3) as renderer:
        frame = renderer.render(wt.Camera((200, -100, 190), (200, 160, 30), 35), gbuffer=True, time=2)
    assert np.array_equal(picture("한 장.PNG"), frame.scene)
    with np.load("한 장.npz") as arrays:
        np.testing.assert_array_equal(arrays["position"], frame.position)
    assert result.out == result.err == ""


def test_every_terrain_key_and_renderer_setting_is_a_flag():
    def names(kind):
        return {field.name for field in dataclasses.fields(kind)}

    assert names(TerrainOptions) == {"input", *names(HeightKeys), *TERRAIN_KEYS}
    assert names(RendererOptions) == set(inspect.signature(wt.Renderer).parameters) - {"scene"}


@pytest.mark.parametrize(
    "line, detail, kinds",
    [
        ("utm.tif", 1, 1),
        ("utm.tif --detail 0", 0, 1),
        ("utm.tif --no-plants --detail 0.5", 0.5, 0),
        ("utm.tif --colormap viridis", 0, 0),
        ("scene.toml", 0, 0),
        ("scene.toml --plants", 0, 1),
    ],
)
def test_the_window_gives_bare_heights_relief_and_plants(viewed, line, detail, kinds):
    scene, _ = viewed(line)
    assert scene.terrain.detail == detail
    assert [kind.mesh for kind in scene.vegetation] == ["builtin:native"] * kinds


def test_the_window_gets_only_the_settings_that_were_typed(viewed):
    scene, settings = viewed("scene.toml --size 640X480 --tier 4 --no-shadows --budget 900")
    assert settings == {"size": (640, 480), "tier": 4, "budget": 900}
    assert (scene.camera, scene.sun.shadows, scene.sun.azimuth) == (None, False, 225)


@pytest.mark.parametrize(
    ("line", "cells"),
    [
        ("--cell-size 2 a.raw", (2, 2)),
        ("--cell-size 2 3.5 a.raw", (2, 3.5)),
        ("a.raw --cell-size=2x3", (2, 3)),
    ],
)
def test_the_terrain_flags_say_how_to_read_a_headerless_file(viewed, line, cells):
    Path("a.raw").write_bytes(np.array([[0, 65535, 0], [13107, 0, 0]], ">u2").tobytes())
    terrain = viewed(f"{line} --shape 2 3 --dtype >u2 --height-range -100 400 --first-row south")[0].terrain
    assert terrain.cell_size == cells
    assert terrain.heights == pytest.approx(np.array([[0, -100, -100], [-100, 400, -100]]), abs=1e-4)


def test_a_camera_flag_replaces_only_its_part_of_the_scenes_camera(viewed, tmp_path):
    write_scene(tmp_path, rest="[camera]\neye = [0, 0, 300]\ntarget = [200, 100, 0]\nfov = 33")
    assert viewed("scene.toml --eye 5 6 700")[0].camera == wt.Camera((5, 6, 700), (200, 100, 0), 33)
    assert viewed("scene.toml --fov 70")[0].camera == wt.Camera((0, 0, 300), (200, 100, 0), 70)


def test_a_camera_is_placed_by_longitude_latitude_and_true_altitude(viewed):
    line = "utm.tif --lonlat --eye {} {} 900 --target {} {} 30".format(*lonlat(-9800, 160), *lonlat(200, 160))
    camera = viewed(f"{line} --exaggeration 2 --curvature")[0].camera
    assert camera.eye == pytest.approx((-9800, 160, 1800 - 10_000**2 / (2 * 6_371_009)), abs=1e-3)
    assert camera.target == pytest.approx((200, 160, 60), abs=1e-3)


def test_poses_by_longitude_and_latitude_are_recorded_in_metres_with_the_georeference():
    Path("utm.toml").write_text(f'[terrain]\nheights = "utm.tif"\n{PLAIN}')
    write_poses(Path("geo.csv"), [(*lonlat(50, 60), 5, *lonlat(300, 200), 30)])
    flags = "--cameras geo.csv --lonlat --fov 20 -o frames --size 8x8"
    assert "under the ground in row 2" in succeed("render", "utm.toml", *flags.split()).err
    assert set(contents(Path("frames"))) == {"000000.png", "dataset.json", "transforms.json"}
    manifest = json.loads(Path("frames/dataset.json").read_text())
    (frame,) = manifest["frames"]
    assert (*frame["eye"], *frame["target"], frame["fov"]) == pytest.approx((50, 60, 5, 300, 200, 30, 20))
    assert manifest["georeference"]["transform"] == [10, 0, 500_000, 0, -10, 4_000_000]
    assert "UTM zone 10N" in manifest["georeference"]["crs"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("render absent.tif -o a.png", "absent.tif"),
        ("render scene.toml", "--output"),
        ("render scene.toml -o a.png --pixle-error 1", "--pixel-error"),
        ("render scene.toml -o a.xyz", "a.xyz: is not the name of a picture"),
        ("render scene.toml -o absent/a.png", "does not exist"),
        ("render utm.tif -o utm.tif", "is an input"),
        ("render scene.toml -o a.png --size 640", "1280x720"),
        ("render scene.toml -o a.png --size 16385x10", "16384"),
        ("render scene.toml -o a.png --size 0x0 --fov 40", "--size"),
        ("render scene.toml -o a.webp --size 16384x10", "WebP"),
        ("render scene.toml -o a.png --cell-size 2,5", "--cell-size"),
        ("render scene.toml -o a.png --cell-size=0", "error: --cell-size is 0"),
        ("render scene.toml -o a.png --pixel-error nan", "error: --pixel-error:"),
        ("render scene.toml -o a.png --tier 5", "tier"),
        ("render scene.toml -o a.png --backend glide", "backend"),
        ("render scene.toml -o a.png --sun 0 91", "elevation"),
        ("render scene.toml -o a.png --time inf", "--time"),
        ("render scene.toml -o a.png --eye 1 2 3 --target 1 2 3", "on its target"),
        ("render scene.toml -o a.png --lonlat --eye 1 2 3", "no CRS"),
        ("render utm.tif -o a.png --lonlat --eye 36 -123 900", "longitude comes first"),
        ("render utm.tif -o frames --lonlat --cameras poses.csv", "poses.csv: row 2"),
        ("render -o a.png --height-range 0 9", "--height-range"),
        ("render scene.toml -o a.png --fps 10", "--fps"),
        ("render scene.toml -o a.png --scheduler x", "one picture"),
        ("render scene.toml -o a.png --cameras poses.csv", "a folder, or a video"),
        ("render scene.toml -o a.gif --orbit 1", ".mp4"),
        ("render scene.toml -o a.mp4", "--orbit"),
        ("render scene.toml -o a.mp4 --orbit 0", "--orbit"),
        ("render scene.toml -o a.mp4 --orbit 1 --fps 0", "--fps"),
        ("render scene.toml -o a.mp4 --orbit 1 --size 33x20", "34x20"),
        ("render scene.toml -o a.mp4 --orbit 1 --gbuffer", "--gbuffer"),
        ("render scene.toml -o a.mp4 --orbit 1 --cameras poses.csv", "keep one"),
        ("render scene.toml -o frames --cameras poses.csv --eye 1 2 3", "--eye"),
        ("render scene.toml -o frames --cameras poses.csv --fov 0", "fov"),
        ("render scene.toml -o frames --cameras poses.csv --budget 0", "budget"),
        ("render scene.toml -o frames --cameras absent.csv", "absent.csv"),
        ("render scene.toml -o scene.toml/frames --cameras poses.csv", "not a folder"),
        ("export scene.toml -o a.glb", "--max-error"),
        ("export scene.toml -o a.glb --max-error -1", "--max-error"),
        ("export scene.toml -o a.glb --max-error 1 --texture-size 99999", "--texture-size"),
        ("export scene.toml -o a.fbx --max-error 1", ".glb"),
        ("info scene.toml --tier 5", "tier"),
        ("info poses.csv", "poses.csv"),
    ],
)
def test_bad_input_is_named_with_status_2_before_anything_is_drawn(tmp_path, monkeypatch, line, words):
    monkeypatch.setattr(Stills, "begin", None)
    before = contents(tmp_path)
    result = run(*line.split())
    assert (result.status, words in result.err, result.out) == (2, True, ""), result.err
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("module", "flags", "extra"),
    [("av", "-o a.mp4", "video"), ("distributed", "-o frames --scheduler x", "cluster")],
)
def test_a_missing_extra_is_named(monkeypatch, module, flags, extra):
    monkeypatch.setitem(sys.modules, module, None)
    result = run("render", "scene.toml", "--orbit", 1, *flags.split())
    assert (result.status, f"pip install 'wgterrain[{extra}]'" in result.err) == (2, True), result.err


def test_a_picture_keeps_its_place_when_its_arrays_cannot_be_written(tmp_path, monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "savez", full)
    Path("a.png").write_bytes(b"earlier")
    before = contents(tmp_path)
    result = run("render", "scene.toml", "-o", "a.png", "--gbuffer", "--size", "8x8")
    assert (result.status, "a.npz: No space left on device; make room" in result.err) == (1, True)
    assert contents(tmp_path) == before


def test_with_no_adapter_render_says_what_to_install_and_info_still_reads_the_file(monkeypatch):
    monkeypatch.setattr("wgterrain.gpu.adapters.all_adapters", tuple)
    result = run("render", "scene.toml", "-o", "a.png")
    assert (result.status, "mesa-vulkan-drivers" in result.err) == (1, True)
    told = succeed("info", "utm.tif").out
    assert "33 rows x 41 columns" in told and "EPSG:32610" in told and "mesa-vulkan-drivers" in told


def test_info_shows_what_was_assumed_each_adapters_tier_and_the_cache(cache_folder):
    Image.fromarray(mounds().astype(np.uint8)).save("grey.png")
    result = succeed("info", "grey.png")
    assert "assumed" in result.out and str(cache_folder) in result.out
    assert result.err.count("--cell-size") == 1
    assert all(adapter.info["device"] in result.out for adapter in all_adapters())
    assert result.out.count("full (the best for") == len(all_adapters())
    forced = succeed("info", "scene.toml", "--tier", 3, "--backend", BACKENDS[-1]).out
    assert "3 (asked for)" in forced and f"({BACKENDS[-1]}), chosen" in forced and "rules: moss" in forced


def test_a_still_from_a_new_process_loads_no_library_that_it_does_not_use():
    command = [sys.executable, "-X", "importtime", "-m", "wgterrain", "render", "scene.toml"]
    result = subprocess.run([*command, "-o", "a.png", "--size", "8x8"], capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in result.stderr.splitlines()}
    assert (result.returncode, picture("a.png").shape, "wgpu" in loaded) == (0, (8, 8, 3), True)
    assert not loaded & {"av", "distributed", "imgui_bundle", "matplotlib", "rasterio", "rich", "trimesh"}


def test_the_program_gives_its_version_and_asks_for_a_command_before_a_file(tmp_path):
    assert succeed("--version").out == f"wgterrain {version('wgterrain')}\n"
    result = run(write_scene(tmp_path), "-o", "a.png")
    assert result.status == 2 and "put a command before it" in result.err
