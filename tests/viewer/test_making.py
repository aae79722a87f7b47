"""Making a level, with real keys and a real mouse."""

import numpy as np
import pytest
from drawing import draw, plain_scene

import wgterrain as wt

SIZE = (560, 420)


@pytest.fixture(autouse=True)
def short_waits(desktop, monkeypatch):
    monkeypatch.setattr("wgterrain.viewer.app._WATCH_S", 0.02)
    monkeypatch.setattr("wgterrain.viewer.pacing.SETTLE_S", 0.01)


def test_painting_planting_placing_and_saving_as(open_window, scene, tmp_path):
    scene.material = wt.Material(
        layers=[wt.Layer("grey", color="grey"), wt.Layer("red", color="red", slope=(89, 90))]
    )
    window = open_window(scene, SIZE, panel=True, antialias=False)
    window.app.pacer.target_s, editor = 1e-4, window.editor

    def ground(x, y):
        return scene.terrain.raycast(*editor.view.ray((x + 0.5, y + 0.5)))[0]

    def sample(point):
        return round(64 - point[1] / 8), round(point[0] / 8)

    def drag(start, end):
        window.do("mousemove", *start, "mousedown", 1)
        window.do("mousemove", *end)
        window.do("mouseup", 1)

    window.act("mousemove", 400, 200, "key", "b")
    drag((340, 200), (420, 200))
    paint = np.asarray(scene.material.paint[0])
    assert scene.material.paint_layers == ("red",)
    assert paint[sample(ground(380, 200))] > 100 and not paint[sample(ground(380, 300))]

    for label in "Plant", "Add a kind", "bush":
        window.click(label)
    drag((400, 300), (420, 300))
    density = np.asarray(scene.vegetation[0].density)
    assert density[sample(ground(410, 300))] > 100 and not density[sample(ground(380, 200))]

    window.do("key", "o", "mousemove", 350, 350, "click", 1, "key", "period", "bracketright")
    drag((350, 350), (450, 370))
    (prop,) = scene.props
    assert (prop.heading, prop.scale) == (15, 1.25) and prop.position == pytest.approx(
        ground(450, 370)[:2], abs=0.1
    )
    window.do("key", "Delete")
    assert not scene.props
    window.act("key", "ctrl+z", "ctrl+shift+s")
    window.act("type", "--delay", 1, "my level")
    window.act("key", "Return")
    saved = wt.Scene.open(tmp_path / "my level.toml")
    assert saved.props == (prop,) and saved.material.paint and editor.title == "my level.toml - wgterrain"


def test_a_walk_starts_neither_under_water_nor_in_a_tree(open_window):
    terrain = wt.Terrain(np.tile(np.linspace(-10, 10, 33), (33, 1)), 8)
    scene = plain_scene(terrain, water=wt.Water(0), camera=wt.Camera((60, 20, 150), (60, 128, -5)))
    scene.vegetation = [wt.Vegetation(mesh="builtin:fir", per_m2=0.025, height=14)]
    window = open_window(scene, (96, 64))
    window.do("mousemove", 40, 30, "key", 3)
    x, y, z = window.eye
    assert x > 128 and z == pytest.approx(terrain.height_at(x, y) + 1.7)
    round_about = draw(scene, wt.Camera((x, y, z + 100), (x, y, z), 1), (8, 8))
    assert (round_about.label[2:6, 2:6] == 1).all()
