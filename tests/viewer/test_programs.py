"""Viewers that programs drive, and the examples of them."""

import asyncio
import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from drawing import draw
from rendercanvas.offscreen import RenderCanvas

import wgterrain as wt
from wgterrain.formats.cache_folder import autosave_folder
from wgterrain.viewer.pacing import STILL, Quality

EXAMPLES = Path(__file__).parents[2] / "examples"
SIZE = (96, 64)


def test_a_canvas_shows_the_headless_picture_of_whatever_the_program_sets(scene):
    first, second = RenderCanvas(size=SIZE), RenderCanvas(size=SIZE)
    with wt.Viewer(scene, first) as viewer, wt.Viewer(wt.Scene(scene.terrain, scene.material), second):
        for camera in scene.camera, wt.Camera((90, 0, 300), (256, 240, 30), up=(0.2, 0, 1)):
            viewer.camera, scene.sun = camera, wt.Sun(camera.eye[0], 20)
            second.draw()
            picture = first.draw()[..., :3].astype(int)
            assert viewer.camera is camera
            assert np.abs(picture - draw(scene, camera, SIZE).scene).max() <= 1
    assert first.get_closed()
    assert not list(autosave_folder().rglob("*.toml")), "the next start would ask about the program's changes"


def test_the_vehicle_keeps_to_the_ground_and_its_driving_is_nothing_to_save(open_window, on_desktop):
    example, trail = runpy.run_path(EXAMPLES / "vehicle.py"), []
    scene = example["scene"]

    def on_frame(viewer, seconds):
        example["drive"](viewer, 5 * len(trail))
        scene.terrain.edit(0, 0, [[len(trail)]])
        trail.append((seconds, viewer.camera))
        if len(trail) == 4:
            on_desktop.do("mousemove", 40, 30, "key", "Escape")
        assert len(trail) < 200, "it asked whether to save"

    wt.view(scene, SIZE, on_frame=on_frame)
    assert (np.diff([seconds for seconds, _ in trail]) > 0).all() and trail[0][0] < 0.1
    frame = draw(scene, trail[-1][1], SIZE)
    truck = frame.position[frame.label == frame.label.max()]
    above = truck[:, 2] - scene.terrain.height_at(*truck[:, :2].T)
    assert frame.legend[frame.label.max()] == "truck" and 0 < above.min() < above.max() < 3.5


def test_the_notebook_s_cell_sends_pictures_and_orbits():
    pytest.importorskip("anywidget"), pytest.importorskip("simplejpeg")
    cell = json.loads((EXAMPLES / "notebook.ipynb").read_text())["cells"][1]

    async def in_a_kernel():
        exec("".join(cell["source"]), names := {})
        canvas, viewer, sent = names["canvas"], names["viewer"], []
        canvas.send = lambda message, buffers=None: sent.append(message)
        canvas._max_buffered_frames, canvas._has_visible_views, before = 999, True, viewer.camera

        def tell(kind, **fields):
            canvas._rfb_handle_msg(canvas, {"type": kind, "timestamp": 0} | fields, [])

        tell("resize", width=96, height=64, pwidth=96, pheight=64, ratio=1)
        for kind, x in ("pointer_down", 40), ("pointer_move", 60), ("pointer_up", 60):
            tell(kind, x=x, y=50, button=1, buttons=[1], modifiers=[])
        while viewer.camera is before or not sent:
            await asyncio.sleep(0.02)
        viewer.close()
        await asyncio.sleep(0.3)  # for the picture that is on its way
        return before, viewer.camera

    before, after = asyncio.run(asyncio.wait_for(in_a_kernel(), 60))
    assert (
        after.eye[2] == pytest.approx(before.eye[2])
        and np.linalg.norm(np.subtract(after.eye, before.eye)) > 50
    )


_IN_QT = """
import runpy, sys
from PySide6 import QtCore, QtTest, QtWidgets
app = QtWidgets.QApplication()
window = runpy.run_path(sys.argv[1])["Window"]()
window.resize(160, 130)
window.show()
def until(condition):
    while not condition():
        QtTest.QTest.qWait(20)
def picture():
    return window.canvas.grab().toImage()
until(lambda: picture().pixelColor(20, 80) != picture().pixelColor(90, 5))
first, camera = picture(), window.viewer.camera
window.slider.setValue(60)
until(lambda: picture() != first)
QtTest.QTest.keyClick(window.canvas, "e")
until(lambda: window.viewer.camera.eye[2] > camera.eye[2])
window.viewer.close()
"""


def test_the_qt_application_draws_follows_its_slider_and_hears_keys():
    pytest.importorskip("shiboken6")
    command, env = [sys.executable, "-c", _IN_QT, EXAMPLES / "qt_app.py"], {"QT_QPA_PLATFORM": "offscreen"}
    result = subprocess.run(command, env=os.environ | env, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0 and "Traceback" not in result.stderr, result.stderr


def test_the_shadows_that_moving_frames_put_off_are_in_the_still_one(scene):
    scene.material = wt.Material()
    scene.vegetation = [wt.Vegetation(mesh="builtin:bush", layer="grass", per_m2=0.01)]
    canvas = RenderCanvas(size=SIZE)
    with wt.Viewer(scene, canvas) as viewer:
        canvas.draw()
        for step in range(3):
            scene.terrain.edit(30, 20 + 3 * step, np.full((4, 4), 140))
            viewer._app._draw(Quality(), 0)
        viewer._app._draw(STILL, 0)
        assert np.abs(canvas.draw()[..., :3] - draw(scene, size=SIZE).scene.astype(int)).max() <= 1
