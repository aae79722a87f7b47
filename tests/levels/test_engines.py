"""Each engine's files, read as its own documents say."""

import csv
import re

import numpy as np
import pytest
from commands import run
from PIL import Image

import wgterrain as wt
from wgterrain.scene.stance import rotated

LAYERS = [wt.Layer("red", color="#f00"), wt.Layer("../Blue", color="#00f", slope=(80, 90))]


def plane(x, y):
    return 100 + 0.2 * x + 0.05 * y


def numbers(text, label):
    return [float(it) for it in re.findall(r"-?[\d.]+", re.search(f"{label}.*?:(.*)", text)[1])]


def exr(path):
    return pytest.importorskip("OpenEXR").File(str(path), separate_channels=True).channels()["R"].pixels


def unity(folder, text):
    side, (width, height, depth) = int(*numbers(text, "Resolution")), numbers(text, "Terrain Size")
    assert side == 65
    z = (
        np.fromfile(folder / "heights.raw", "<u2").reshape(side, side) / 65535 * height
        + numbers(text, "Position")[1]
    )
    maps = (
        np.asarray(Image.open(folder / "splat-0.png"))[..., 1],
        np.asarray(Image.open(folder / "holes.png")) == 0,
    )
    assert maps[0].shape == maps[1].shape == (64, 64)
    return z[::-1], (width, depth), *maps, lambda x, y, z: np.array([x, z, y])


def unreal(folder, text):
    scale, z = numbers(text, "Scale"), np.asarray(Image.open(folder / "heights.png"))
    assert z.shape == (127, 127) and z.dtype == np.uint16
    z = ((z - 32768.0) / 128 * scale[2] + numbers(text, "Location")[2]) / 100
    blue, holes = (np.asarray(Image.open(folder / name)) for name in ("layer-_blue.png", "visibility.png"))
    return z, np.multiply(scale[:2], 1.26), blue, holes == 255, lambda x, y, z: 100 * np.array([x, 80 - y, z])


def godot(folder, text):
    z, control = exr(folder / "heights.exr"), exr(folder / "control.exr").view(np.uint32)
    base, over, blend = control >> 27, control >> 22 & 31, control >> 14 & 255
    size = (np.array(z.shape[::-1]) - 1) * numbers(text, "Vertex Spacing")
    blue = (base == 1) * (255 - blend) + (over == 1) * blend
    return z, size, blue, control & 4 > 0, lambda x, y, z: np.array([x, z, 80 - y])


@pytest.mark.parametrize("read", [unity, unreal, godot])
def test_an_engine_gets_the_ground_its_paint_its_holes_and_its_props_where_they_were(read, tmp_path):
    rows, cols = np.indices((41, 61))
    scene = wt.Scene(wt.Terrain(plane(4 * cols, 80 - 2 * rows), (4, 2)), wt.Material(layers=LAYERS))
    scene.paint("../Blue", 0, 0, np.full((15, 20), 0.8))  # north-west
    scene.terrain.cut(30, 45, np.ones((10, 15)))  # south-east
    scene.props = [wt.Prop("builtin:rock", (30, 20), 90, 2, pitch=30, name="=stone")]
    scene.vegetation = [wt.Vegetation(mesh="builtin:bush", layer="../Blue", per_m2=0.1)]
    scene.save(tmp_path / "level.toml")
    result = run(
        "export", tmp_path / "level.toml", "--engine", read.__name__, "-o", folder := tmp_path / "out"
    )
    assert (
        result.status == 0 and "resampled" in result.err and (folder / "import.txt").read_text() in result.out
    )

    z, size, blue, holes, to_engine = read(folder, result.out)
    x, y = np.linspace(0, 240, z.shape[1]), np.linspace(80, 0, len(z))[:, None]
    assert size == pytest.approx((240, 80)) and z == pytest.approx(plane(x, y), abs=1e-3)
    assert (blue[3, 3], blue[-3, 3], blue[3, -3]) == pytest.approx((204, 0, 0), abs=1)
    assert holes[-2, -2] and holes.mean() == pytest.approx(1 / 16, rel=0.15)

    with (folder / "instances.csv").open() as file:
        _, (name, mesh, *stone), *plants = csv.reader(file)
    foot, (*place, qx, qy, qz, qw, scale) = np.array([30, 20, plane(30, 20)]), map(float, stone)
    assert (name, scale) == ("'=stone", 2) and (folder / mesh).exists()
    assert place == pytest.approx(to_engine(*foot), abs=1e-2)
    north, nose = (to_engine(*foot + way) - to_engine(*foot) for way in ((0, 1, 0), (0.75**0.5, 0, 0.5)))
    assert rotated(np.array([qx, qy, qz, qw]), north) == pytest.approx(nose, abs=1e-3)
    assert len(plants) == pytest.approx(0.1 * 0.8 * 78 * 29, rel=0.25)

    back = wt.Scene.open(folder / "scene.toml")
    assert back.terrain.heights == pytest.approx(z, abs=1e-3) and np.isnan(back.terrain.height_at(220, 8))
    assert [layer.name for layer in back.material.layers] == ["red", "../Blue"] and back.props == scene.props
    again = run("export", folder / "scene.toml", "--engine", read.__name__, "-o", folder)
    assert again.status == 2 and "is an input" in again.err


@pytest.mark.parametrize("suffix", ["r16", "PNG", "exr", "tif"])
def test_exported_heights_come_back_with_the_flags_that_were_printed(suffix, tmp_path):
    if suffix == "exr":
        pytest.importorskip("OpenEXR")
    heights = np.random.default_rng(0).uniform(-20.3, 411.7, (7, 12)).astype(np.float32)
    np.save(tmp_path / "in.npy", heights)
    result = run("export", tmp_path / "in.npy", "--cell-size", 2, 3, "-o", path := tmp_path / f"out.{suffix}")
    flags = result.out.partition("read it with")[2].split()
    assert run("export", path, *flags, "-o", tmp_path / "back.tif").status == 0
    back = wt.Terrain.open(tmp_path / "back.tif")
    assert back.cell_size == (2, 3)
    assert back.heights == pytest.approx(heights, abs=0 if suffix in ("exr", "tif") else 432 / 131_000 + 1e-4)
