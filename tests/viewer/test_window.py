"""The real window, with real key and mouse events."""

import os

import numpy as np
import pytest
from commands import run, start, wait_until
from drawing import BACKENDS, WINDOW_BACKEND, draw, hills, plain_scene, project
from PIL import Image

import wgterrain as wt
from wgterrain.formats.cameras.poses import read_poses
from wgterrain.viewer.pacing import STILL

SIZE = (320, 200)
with_opengl = pytest.mark.skipif("opengl" not in BACKENDS, reason="needs OpenGL")


@pytest.fixture(autouse=True)
def short_waits(desktop, monkeypatch):
    """These tests would spend most of their time in them."""
    monkeypatch.setattr("wgterrain.viewer.app._WATCH_S", 0.02)
    monkeypatch.setattr("wgterrain.viewer.pacing.SETTLE_S", 0.01)


def like(picture):
    return lambda screen: np.abs(screen.astype(int) - picture).max() <= 1


def headless(window, **settings):
    editor = window.editor
    with wt.Renderer(editor.scene, editor.size, backend=WINDOW_BACKEND, **settings) as renderer:
        return renderer.render(editor.navigator.camera, time=editor.time_s).scene


def ground_at(scene, pixel):
    return draw(scene, size=SIZE, pixel_error=0.01).position[pixel[1], pixel[0]].astype(float)


def pixel_of(window, point):
    return project(window.editor.navigator.camera, SIZE, point)[0] - 0.5


def test_the_window_shows_the_headless_picture_and_then_draws_nothing(open_window, scene):
    window = open_window(scene)
    window.shows(like(headless(window)))
    counts = window.app.presents, window.app.painter.frames
    for _ in range(4):
        window.app.step()
    assert (window.app.presents, window.app.painter.frames) == counts


def test_the_window_shows_overlays_names_and_the_figure(open_window, scene):
    place = {"type": "Point", "coordinates": ground_at(scene, (160, 130))[:2].tolist()}
    hut = {"type": "Feature", "geometry": place, "properties": {"name": "Hut"}}
    scene.overlays, scene.figure = [wt.Overlay(hut, label="name", crs="world")], wt.Figure("Title")
    window = open_window(scene)
    window.shows(like(headless(window)))


def test_views_supersampling_and_screenshots_match_the_headless_ones(open_window, scene, tmp_path):
    (tmp_path / "wgterrain-001.png").write_text("not the window's")
    window = open_window(scene, supersample=2)
    window.act("key", "v", "v", "F12")
    expected = headless(window, view="wireframe", supersample=2)
    window.editor.notice = None
    window.act("key", "shift")
    window.shows(like(expected))
    assert np.array_equal(Image.open(tmp_path / "wgterrain-002.png"), expected)
    assert (tmp_path / "wgterrain-001.png").read_text() == "not the window's"


def test_the_mouse_orbits_pans_and_zooms_about_the_point_under_it(open_window, scene):
    window, point = open_window(scene), ground_at(scene, (200, 120))
    distance, start = np.linalg.norm(window.eye - point), window.eye
    window.act("mousemove", 200, 120, "mousedown", 1, "mousemove", 240, 130, "mouseup", 1)
    assert np.linalg.norm(window.eye - start) > 0.2 * distance
    assert np.linalg.norm(window.eye - point) == pytest.approx(distance, rel=1e-3)
    assert pixel_of(window, point) == pytest.approx((200, 120), abs=0.1)

    window.act("mousemove", 200, 120, "click", "--repeat", 3, "--delay", 1, 4)
    assert np.linalg.norm(window.eye - point) < 0.7 * distance
    assert pixel_of(window, point) == pytest.approx((200, 120), abs=0.1)

    window.act("mousedown", 3, "mousemove", 120, 150, "mouseup", 3)
    assert pixel_of(window, point) == pytest.approx((120, 150), abs=0.1)


@pytest.mark.parametrize("mode", "123")
def test_w_a_s_d_q_and_e_move_in_every_mode(open_window, scene, mode):
    window = open_window(scene, (96, 64))
    window.do("key", mode)
    for key, axis, sign in zip("wsdaeq", (1, 1, 0, 0, 2, 2), (1, -1) * 3, strict=True):
        before = window.eye
        window.do("key", "--delay", 1, key)
        assert sign * (window.eye - before)[axis] > 0.01


def test_a_key_released_under_shift_does_not_stick(open_window, scene):
    window = open_window(scene, (96, 64))
    window.do("keydown", "a", "keydown", "shift")
    assert window.app.controls.is_active
    window.do("keyup", "a", "keyup", "shift")
    assert not window.app.controls.is_active


def test_a_slow_device_moves_at_a_lower_resolution_and_sharpens_at_rest(open_window, scene):
    window = open_window(scene, (480, 360))
    sharp = window.app.painter.stats.triangles
    window.app.pacer.target_s = 1e-4
    window.do("keydown", "q")
    window.until(lambda: window.app.painter.picture.size[:2] == (192, 144))
    window.until(lambda: window.app.painter.stats.triangles < sharp / 2)
    window.act("keyup", "q")
    assert window.app.quality == STILL
    window.shows(like(headless(window)))


def test_a_frozen_mesh_stays_as_it_was_while_the_camera_moves(open_window, scene):
    window = open_window(scene)
    window.act("key", "f")
    frozen, eye = window.app.painter.stats.triangles, window.eye
    window.act("mousemove", 160, 100, "click", "--repeat", 6, "--delay", 1, 5)
    assert window.eye[2] > 2 * eye[2]
    assert window.app.painter.stats.triangles == frozen
    window.act("key", "f")
    assert window.app.painter.stats.triangles < 0.7 * frozen


def test_resizing_and_minimising_keep_the_picture_right(open_window, scene):
    window = open_window(scene)
    for size in (1, 1), (411, 97):
        window.do("windowsize", window.id, *size)
        window.until(lambda size=size: window.editor.size == size)
        window.shows(like(headless(window)))
    window.desktop.minimise(window.id, True)
    window.until(lambda: window.app.window.is_hidden)
    frames = window.app.painter.frames
    scene.sun = wt.Sun(90, 15)
    window.app.step()
    assert window.app.painter.frames == frames
    window.desktop.minimise(window.id, False)
    window.shows(like(headless(window)))


def test_the_panel_changes_the_scene_and_keeps_the_mouse_from_the_camera(open_window, scene):
    scene.vegetation = [wt.Vegetation(texture="builtin:grass", per_m2=0.001, name="tufts")]
    window = open_window(scene, (400, 690), panel=True, antialias=False)
    window.app.pacer.target_s, camera = 1e-4, window.editor.navigator.camera
    window.click("Sun")
    window.click("Azimuth")
    assert scene.sun.azimuth == pytest.approx(180, abs=5)
    window.click("Detail")
    window.click("Pixel error")
    window.click("Limit triangles")
    assert window.editor.settings.pixel_error == pytest.approx(8**0.5, rel=0.1)
    assert window.editor.settings.budget
    window.click("Water and vegetation")
    window.click("tufts")
    window.click("Water")
    assert scene.water and scene.vegetation and not window.app.painter.driver.scene.vegetation
    assert window.editor.navigator.camera is camera
    window.click("Detail")
    window.click("Layers")
    window.click("Frame time")
    assert {"select", "ground", "lighting"} <= set(window.app.painter.passes_ms)


def test_typing_a_name_moves_nothing_and_a_layer_changes_on_release(open_window, scene, tmp_path):
    window = open_window(scene, (300, 600), panel=True)
    window.app.pacer.target_s, camera = 1e-4, window.editor.navigator.camera
    for label in "Save", "File":
        window.click(label)
    window.act("key", "ctrl+a", "type", "was dep.npy")
    window.click("Save heights")
    assert np.array_equal(np.load(tmp_path / "was dep.npy"), scene.terrain.heights)
    assert window.editor.navigator.camera is camera
    for label in "Layers", "grey":
        window.click(label)
    window.act("mousemove", *map(round, window.app.panel.places["Specular"]), "mousedown", 1)
    assert scene.material.layers[0].specular is None
    window.act("mouseup", 1)
    assert scene.material.layers[0].specular == pytest.approx(0.5, abs=0.05)


def test_a_paged_terrain_keeps_drawing_until_its_pages_are_there(open_window, paging):
    terrain = wt.Terrain(hills((129, 129), 3, 120, 2.1), 8)
    with paging():
        window = open_window(plain_scene(terrain, camera=wt.Camera((60, 40, 130), (600, 700, 20))), (160, 96))
        assert window.app.painter.driver.parts.store.page_sources
        window.shows(like(headless(window)))


def test_f1_lists_the_keys_and_hovering_redraws_no_scene(open_window, scene):
    window = open_window(scene, (640, 400), panel=True)
    frames, picture = window.app.painter.frames, headless(window)
    window.act("mousemove", 400, 300)
    window.shows(lambda screen: not like(picture[370:, 400:])(screen[370:, 400:]))
    window.act("key", "F1")
    window.shows(lambda screen: (screen[:, 300:500].max(2) < 40).mean() > 0.6)
    assert window.app.painter.frames == frames


def test_sculpting_shows_at_once_and_can_be_undone_redone_and_saved(open_window, scene, tmp_path):
    window, terrain = open_window(scene), scene.terrain
    before, point = terrain.heights.copy(), ground_at(scene, (160, 120))
    window.do("mousemove", 160, 120, "key", 5, "mousedown", 1)
    window.until(lambda: terrain.height_at(*point[:2]) > point[2] + 2)
    window.act("mouseup", 1, "key", 0, "mousemove", 999, 699)
    after = terrain.heights.copy()
    assert window.desktop.do("getwindowname", window.id) == "*wgterrain"
    window.editor.notice = None
    window.act("key", "shift")
    window.shows(like(headless(window)))

    window.do("mousemove", 160, 120, "key", "ctrl+z")
    assert np.array_equal(terrain.heights, before)
    window.do("key", "ctrl+y")
    assert np.array_equal(terrain.heights, after)

    window.act("key", "Escape")
    assert window.editor.question and not window.editor.is_done
    window.act("key", "Escape")
    assert not window.editor.question and not window.editor.is_done
    window.desktop.click_close(window.id)
    window.until(lambda: window.editor.question)
    window.do("key", "y")
    assert window.editor.is_done
    assert np.array_equal(wt.Scene.open(tmp_path / "wgterrain-view.toml").terrain.heights, after)


def test_an_edited_scene_file_reloads_and_a_broken_one_shows_its_error(open_window, scene, tmp_path):
    scene.save(path := tmp_path / "hill.toml")
    text = path.read_text()
    window = open_window(wt.Scene.open(path))
    good = window.shows(like(headless(window)))
    (tmp_path / "hollow.png").write_text("no picture")
    # One fault shows when the file is read, and the other only when it is drawn.
    for broken, cause in (
        (text + "[sun\n", "hill.toml"),
        (text.replace('color = "#808080"', 'albedo = "hollow.png"'), "hollow.png"),
    ):
        path.write_text(broken)
        window.until(lambda cause=cause: cause in (window.editor.fault or ""))
        window.shows(lambda screen: like(good[150:])(screen[150:]) and not like(good)(screen))
    path.write_text(text.replace("#808080", "#c02020"))
    window.until(lambda: not window.editor.fault)
    expected = draw(wt.Scene.open(path), size=SIZE, backend=WINDOW_BACKEND).scene
    window.shows(lambda screen: like(expected[150:])(screen[150:]))
    assert not like(good[150:])(expected[150:])


def test_an_exception_while_drawing_comes_out_and_the_edits_are_kept(
    on_desktop, scene, tmp_path, monkeypatch
):
    from wgterrain.viewer.painter import Painter

    def fail(painter, quality):
        painter._editor.sculptor.brush = "raise"
        painter._editor.sculptor.dab(200, 200, 1.0)
        raise ZeroDivisionError

    monkeypatch.setattr(Painter, "begin", fail)
    with pytest.raises(ZeroDivisionError):
        wt.view(scene, (96, 64))
    assert np.array_equal(wt.Terrain.open(tmp_path / "wgterrain-edited.tif").heights, scene.terrain.heights)
    assert not on_desktop.do("search", "--name", "wgterrain", check=False)


def test_a_driver_with_no_surfaces_is_refused_before_it_can_abort(on_desktop, scene, monkeypatch):
    from wgterrain.viewer import window

    monkeypatch.setattr(window, "_vulkan_extensions", lambda: b"VK_KHR_surface")
    with pytest.raises(wt.DeviceError, match=r"cannot present.*wgterrain render"):
        wt.view(scene)


@with_opengl
def test_opengl_is_refused_before_it_can_abort(on_desktop):
    np.save("flat.npy", np.zeros((3, 3), np.float32))
    result = run("view", "flat.npy", "--backend", "opengl")
    assert result.status == 1 and "cannot present" in result.err and "wgterrain render" in result.err


def test_the_command_fills_a_dense_screen_keeps_views_and_quits_on_escape(on_desktop, scene, tmp_path):
    scene.save(tmp_path / "hill.toml")
    scene.sun = wt.Sun(100, 20)
    picture = draw(scene, size=(720, 320)).scene
    on_desktop.set_dpi(192)
    with start("view", "hill.toml", "--size", "360x160", "--sun", 100, 20) as process:
        try:
            wait_until(lambda: like(picture[:, 560:])(on_desktop.grab((720, 320))[:, 560:]), process)
            assert on_desktop.do("search", "--name", "hill.toml - wgterrain")
            # The panel is 264 wide and 10 from the edge, in the pixels of a usual screen.
            wait_until(lambda: on_desktop.grab((720, 320))[200, 22].max() < 60, process)
            covered = np.abs(on_desktop.grab((720, 320))[200].astype(int) - picture[200]).max(1) > 1
            assert np.flatnonzero(covered)[[0, -1]] == pytest.approx([20, 548], abs=2)
            on_desktop.do("mousemove", 700, 300, "key", "p", "e", "p", "ctrl+s", "Escape")
            assert process.wait(120) == 0
        finally:
            process.kill()
    first, second = read_poses(tmp_path / "poses.csv")
    saved = wt.Scene.open(tmp_path / "hill.toml")
    assert first.eye == scene.camera.eye and second.eye[2] > first.eye[2]
    assert (saved.camera.eye, saved.sun) == (second.eye, wt.Sun(100, 20))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"DISPLAY": None}, "no display"),
        ({"DISPLAY": "not a display"}, "no display"),
        pytest.param({"VK_ICD_FILENAMES": "absent.json"}, "cannot present", marks=with_opengl),
    ],
)
def test_with_no_way_to_present_the_command_points_to_render(on_desktop, tmp_path, changes, cause):
    np.save(tmp_path / "flat.npy", np.zeros((3, 3), np.float32))
    env = {name: value for name, value in (os.environ | changes).items() if value is not None}
    with start("view", "flat.npy", env=env) as process:
        said = process.communicate(timeout=120)[1]
    assert process.returncode == 1
    assert cause in said and "wgterrain render" in said and "Traceback" not in said
