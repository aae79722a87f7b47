"""Saving and reloading, by way of the keys and with no window."""

import numpy as np
import pytest
import rasterio
import rasterio.warp
from commands import mounds, write_scene

import wgterrain as wt
from wgterrain.render.settings import Settings
from wgterrain.viewer.controls import KEYS, Controls
from wgterrain.viewer.editor import Editor


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def editor_of(scene):
    editor = Editor(scene, Settings(), (320, 200))
    editor.accept()
    return editor


def press(editor, chord):
    controls, (*held, key) = Controls(editor), chord.lower().split("+")
    controls.ctrl, controls.shift = "ctrl" in held, "shift" in held
    controls.press(key)


def sculpt(editor):
    editor.sculptor.brush = "raise"
    editor.sculptor.dab(200, 150, 0.7)
    editor.put_down()
    return editor.scene.terrain.heights.copy()


def rewrite(editor, path, old, new):
    path.write_text(path.read_text().replace(old, new))
    editor.follow_file()
    editor.accept()


@pytest.fixture
def geotiff(tmp_path):
    place = {"crs": "EPSG:32610", "transform": rasterio.Affine(10, 0, 590_000, 0, -10, 5_190_000)}
    with rasterio.open(tmp_path / "peak.tif", "w", "GTiff", 41, 33, 1, dtype="int16", **place) as file:
        file.write(mounds().astype(np.int16), 1)
    return tmp_path / "peak.tif"


@pytest.mark.parametrize(("chord", "name"), [("ctrl+s", "peak-view{}.toml"), ("ctrl+e", "peak-edited{}.tif")])
def test_saving_keeps_every_bit_and_the_georeference_and_replaces_only_its_own_file(geotiff, chord, name):
    taken = geotiff.with_name(name.format(""))
    taken.write_text("someone's")
    source, editor = geotiff.read_bytes(), editor_of(wt.Scene.open(geotiff))
    for _ in range(2):
        heights = sculpt(editor)
        assert editor.title.startswith("*peak")
        press(editor, chord)
    saved = wt.Scene.open(name.format("-2")).terrain
    assert np.array_equal(saved.heights, heights) and editor.title.startswith("peak")
    assert saved.to_lonlat(100, 50) == editor.scene.terrain.to_lonlat(100, 50)
    assert geotiff.read_bytes() == source and taken.read_text() == "someone's"


def test_the_source_is_replaced_only_after_a_yes(geotiff):
    source, editor = geotiff.read_bytes(), editor_of(wt.Scene.open(geotiff))
    heights = sculpt(editor)
    editor.save_heights_as("./peak.tif")
    assert "is the source" in editor.question.text
    press(editor, "w")
    press(editor, "escape")
    assert geotiff.read_bytes() == source and not editor.question
    editor.save_heights_as("peak.tif")
    press(editor, "y")
    assert np.array_equal(wt.Terrain.open(geotiff).heights, heights)


def test_the_ground_under_the_cursor_has_the_file_s_longitude_and_latitude(geotiff):
    scene = wt.Scene.open(geotiff)
    scene.camera = wt.Camera((100, 50, 500), (100, 50, 0))
    controls = Controls(editor_of(scene))
    controls.pointer = (160, 100)
    (lon,), (lat,) = rasterio.warp.transform("EPSG:32610", "EPSG:4326", [590_105], [5_189_725])
    assert controls.reading(0).lonlat == pytest.approx((lon, lat), abs=1e-6)
    assert controls.reading(0).height_m == pytest.approx(int(mounds()[27, 10]), abs=0.01)


def test_f5_reads_the_heights_again(tmp_path):
    editor = editor_of(wt.Scene.open(write_scene(tmp_path)))
    np.save(tmp_path / "heights.npy", mounds() + 5)
    press(editor, "f5")
    editor.accept()
    assert np.array_equal(editor.sculptor.terrain.heights, mounds() + 5)


def test_a_save_that_fails_says_why_and_does_not_quit(geotiff, tmp_path):
    editor = editor_of(wt.Scene.open(geotiff))
    press(editor, "ctrl+s")
    (tmp_path / "peak-view.toml").unlink()
    (tmp_path / "peak-view.toml").mkdir()
    sculpt(editor)
    press(editor, "escape")
    press(editor, "y")
    assert not editor.is_done and editor.history.is_unsaved and "is a folder" in editor.notice.text
    press(editor, "escape")
    press(editor, "n")
    assert editor.is_done


def test_a_reload_takes_what_changed_and_keeps_flags_edits_and_the_camera(tmp_path):
    path = write_scene(tmp_path, rest="[water]\nlevel = 5\n")
    scene = wt.Scene.open(path, cell_size=20, exaggeration=2)
    scene.sun = wt.Sun(10, 10)
    editor = editor_of(scene)
    heights, camera = sculpt(editor), editor.navigator.camera
    rewrite(editor, path, "level = 5", "level = 25")
    assert (scene.water.level, scene.sun, editor.navigator.camera) == (25, wt.Sun(10, 10), camera)
    assert np.array_equal(scene.terrain.heights, heights)

    rewrite(editor, path, "[terrain]", '[terrain]\nfirst_row = "south"')
    assert "save or undo" in editor.fault and np.array_equal(scene.terrain.heights, heights)
    for _ in "the water", "the stroke":
        editor.undo()
    editor.follow_file()
    editor.accept()
    assert not editor.fault and np.array_equal(scene.terrain.heights, mounds()[::-1])
    assert (scene.terrain.cell_size, scene.terrain.exaggeration) == ((20, 20), 2)

    rewrite(editor, path, "cell_size = 10", "cell_size = 5.0")
    assert scene.terrain.cell_size == (5, 5)
    rewrite(editor, path, "[water]", "[camera]\neye = [1, 2, 300]\ntarget = [90, 90, 0]\n[water]")
    assert editor.navigator.camera.eye == (1, 2, 300)


def test_a_removed_scene_file_keeps_the_scene_until_it_returns(tmp_path):
    path = write_scene(tmp_path, rest="")
    editor = editor_of(wt.Scene.open(path))
    text, terrain = path.read_text(), editor.scene.terrain
    path.unlink()
    editor.follow_file()
    assert "scene.toml" in editor.fault
    path.write_text(text + "exaggeration = 3\n")
    editor.follow_file()
    editor.accept()
    assert not editor.fault and editor.scene.terrain is terrain and terrain.exaggeration == 3


@pytest.mark.parametrize("frames", [0, 1, 2, 30])
def test_a_key_moves_the_camera_for_as_long_as_it_is_down_and_a_tap_is_never_lost(frames):
    editor = editor_of(wt.Scene(wt.Terrain(np.zeros((9, 9)), 100), camera=wt.Camera((9, 0, 50), (9, 9, 50))))
    controls = Controls(editor)
    controls.advance(100)
    controls.press("w")
    for frame in range(frames):
        controls.advance(100 + 0.8 * (frame + 1) / frames)
    controls.release("w")
    controls.advance(102)
    assert editor.navigator.camera.eye[1] == pytest.approx(50 * (0.8 if frames else 0.05))


def test_the_manual_lists_every_key(pytestconfig):
    manual = (pytestconfig.rootpath / "docs" / "window.md").read_text()
    assert not [one.keys for group in KEYS.values() for one in group if f"| {one.keys} |" not in manual]


def test_saved_heights_that_the_scene_has_come_to_read_are_not_saved_over(geotiff):
    editor = editor_of(wt.Scene.open(geotiff))
    press(editor, "ctrl+e")
    first = geotiff.with_name("peak-edited.tif")
    editor.scene.material, before = wt.Material("drape", image=first), first.read_bytes()
    heights = sculpt(editor)
    press(editor, "ctrl+e")
    assert first.read_bytes() == before
    assert np.array_equal(wt.Terrain.open("peak-edited-2.tif").heights, heights)
    editor.save_heights_as("peak-edited.tif")
    assert "is read by this scene" in editor.question.text
