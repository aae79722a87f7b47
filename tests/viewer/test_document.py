"""Nothing is lost: undo, Save, Save As and the autosave."""

import tomllib
from dataclasses import replace

import numpy as np
import pytest
from drawing import hills
from PIL import Image

import wgterrain as wt
from wgterrain.render.settings import Settings
from wgterrain.scene.scene import fingerprint_of
from wgterrain.viewer import dropping, layering
from wgterrain.viewer.controls import Controls
from wgterrain.viewer.editor import Editor
from wgterrain.viewer.sculpting import TOOLS

TYPED = """\
# My level
[terrain]
heights = "ground.png"  # from the artist
height_range = [0, 50]
cell_size = 4

[Sun]
azimuth = 100  # morning
shadows = true # the default

[water]
level = 3

# Landmarks
[[props]]
mesh = "builtin:rock"  # the first
position = [10, 10]

[[props]]
mesh = "builtin:rock"  # the second
position = [100, 90]
"""


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(hills((50, 70), relief=60_000).astype(np.uint16)).save("ground.png")
    (path := tmp_path / "level.toml").write_text(TYPED)
    return path


def editor_of(path):
    editor = Editor(wt.Scene.open(path), Settings(), (320, 200))
    editor.accept()
    return editor


def use(editor, tool, inverts=False):
    editor.sculptor.brush, editor.sculptor.radius_m, editor.sculptor.stamp = tool, 30, np.eye(4)
    for x in 90, 110:
        editor.sculptor.dab(x, 90, 0.3, inverts)
    editor.put_down()


def state(scene):
    holes = scene.terrain.height_at(*np.mgrid[:270:4, :190:4])
    maps = [
        np.asarray(it).tobytes() for it in (*scene.material.paint, *(k.density for k in scene.vegetation))
    ]
    layers = scene.material.layers, scene.material.extra_layers
    return holes.tobytes(), maps, scene.props, scene.sun, layers, scene.terrain.exaggeration


def test_every_kind_of_change_is_unsaved_and_can_be_undone_and_redone(path):
    editor = editor_of(path)
    scene, states = editor.scene, [state(editor.scene)]
    changes = [lambda: layering.add_plants(scene, "fir"), lambda: editor.placer.place(np.array([50, 50]))]
    changes += [lambda tool=tool: use(editor, tool) for tool in TOOLS if tool not in ("tile", "prop")]
    changes += [lambda tool=tool: use(editor, tool, inverts=True) for tool in ("paint", "plant", "hole")]
    changes += [
        lambda: setattr(scene, "sun", wt.Sun(5, 5)),
        lambda: editor.exaggerate(2),
        scene.terrain.erode,
    ]
    changes += [
        lambda: layering.add_layer(scene, "path", color="tan"),
        lambda: layering.move_layer(scene, 5, -1),
    ]
    changes += [lambda: layering.remove_layer(scene, 1), lambda: editor.placer.turn(30), editor.placer.delete]
    for change in changes:
        change()
        assert editor.title.startswith("*") and state(scene) != states[-1]
        editor.put_down()
        states.append(state(scene))
    assert len(scene.props[1].position) == 3  # it lost its ground to the hole, and stayed
    for step, order in (editor.undo, states[-2::-1]), (editor.redo, states[1:]):
        for wanted in order:
            step()
            assert state(scene) == wanted and editor.history.is_unsaved == (wanted is not states[0])


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_save_writes_the_opened_file_with_its_comments_and_leaves_no_litter(path, ending):
    path.write_bytes(TYPED.replace("\n", ending).encode())
    editor, source = editor_of(path), (path.parent / "ground.png").read_bytes()
    scene = editor.scene
    scene.sun, scene.water, scene.props = wt.Sun(), None, [replace(scene.props[1], heading=9)]
    layering.add_layer(scene, "path", color="tan")
    for _ in range(3):
        use(editor, "raise"), use(editor, "paint")
        editor.save_scene()
    text, again = path.read_bytes().decode(), wt.Scene.open(path)
    for comment in "My level", "from the artist", "morning", "the default", "Landmarks", "the second":
        assert f"# {comment}{ending}" in text
    assert "the first" not in text and (again.sun, again.water, again.props) == (wt.Sun(), None, scene.props)
    assert (
        np.array_equal(again.terrain.heights, scene.terrain.heights)
        and again.material.layers == scene.material.layers
    )
    assert np.array_equal(Image.open(again.material.paint[0]), np.asarray(scene.material.paint[0]))
    assert len(list(path.parent.iterdir())) == 4 and (path.parent / "ground.png").read_bytes() == source
    editor.follow_file()
    assert editor.title == "level.toml - wgterrain" and not editor.is_on_trial
    editor.reload()
    assert np.array_equal(scene.terrain.heights, again.terrain.heights)


def test_save_as_makes_another_and_neither_replaces_what_was_typed_without_asking(path):
    editor = editor_of(path)
    use(editor, "raise")
    path.write_text(broken := TYPED + "[sky\n")
    editor.save_scene()
    assert "changes of its own" in editor.question.text
    editor.answer("a")
    assert editor.question.typed.endswith("level-2.toml")
    editor.question.typed = "next"
    editor.answer("enter")
    editor.scene.sun = wt.Sun(1, 2)
    editor.quit()
    editor.answer("y")
    assert editor.is_done and path.read_text() == broken and wt.Scene.open("next.toml").sun == wt.Sun(1, 2)
    editor.save_scene(path)
    assert "exists" in editor.question.text


def test_the_next_start_offers_what_a_killed_window_had_and_saving_makes_it_the_scene_s_own(
    path, cache_folder
):
    killed = editor_of(path)
    use(killed, "raise"), use(killed, "paint"), use(killed, "hole")
    killed.autosave(100), killed.autosave(100.5)
    assert not editor_of(path).question
    killed.autosave(102)
    editor = editor_of(path)
    assert path.read_text() == TYPED and not editor.history.is_unsaved
    editor.answer("y")
    editor.accept()
    assert editor.title == "*level.toml - wgterrain"
    editor.save_scene()
    assert "autosave" not in path.read_text() and not editor_of(path).question
    killed.scene.save("expected.toml")
    saved, expected = (
        tomllib.loads(it.read_text().replace("expected", "level"))
        for it in (path, path.with_stem("expected"))
    )
    assert saved["material"] == expected["material"] and saved["props"] == expected["props"]
    assert state(wt.Scene.open(path))[0] == state(killed.scene)[0]


def test_a_dropped_file_does_what_its_kind_suggests_and_unsaved_work_is_asked_about(path):
    import trimesh

    editor, folder = editor_of(path), path.parent
    scene = editor.scene
    trimesh.creation.box().export("hut.glb")
    Image.new("RGB", (4, 4), "red").save("brick.PNG")
    (folder / "way.geojson").write_text('{"type": "Point", "coordinates": [0, 0]}')
    wt.Terrain(np.ones((3, 3))).save("other.tif")
    dropping.take(editor, folder / "hut.glb", np.array([7, 8, 0]))
    dropping.take(editor, folder / "way.geojson")
    dropping.take(editor, folder / "brick.PNG")
    editor.answer("l")
    assert (scene.props[-1].mesh.name, scene.props[-1].position) == ("hut.glb", (7, 8))
    assert (len(scene.overlays), editor.sculptor.painted_layer, editor.sculptor.brush) == (
        1,
        "brick",
        "paint",
    )
    before = fingerprint_of(scene)
    dropping.take(editor, folder / "other.tif")
    assert fingerprint_of(scene) == before
    editor.answer("n")
    editor.accept()
    assert (
        editor.title == "other.tif - wgterrain"
        and scene.terrain.shape == (3, 3)
        and not editor.history.can_undo
    )


def test_any_next_start_offers_a_new_landscape_and_never_saves_it_over_the_opened_file(path):
    def started():
        editor = Editor(wt.Scene.open(path), Settings(), (320, 200))
        editor.accept()
        return editor

    killed, typed = started(), path.read_bytes()
    killed.start_anew(33, 50, 0)
    killed.accept()
    killed.scene.terrain.edit(3, 4, [[77]])
    killed.put_down()
    killed.document.autosave(killed.navigator.camera)
    editor = started()
    editor.answer("y")
    editor.accept()
    assert editor.scene.terrain.heights[3, 4] == 77 and editor.title == "*wgterrain"
    editor.save_scene()
    assert wt.Scene.open("wgterrain-view.toml").terrain.heights[3, 4] == 77
    assert path.read_bytes() == typed and not started().question


def test_a_quick_sweep_with_a_small_brush_leaves_no_gaps():
    scene = wt.Scene(wt.Terrain(np.zeros((129, 129))), camera=wt.Camera((64, 64, 150), (64, 64, 0)))
    controls = Controls(editor := Editor(scene, Settings(), (200, 200)))
    editor.sculptor.brush, editor.sculptor.radius_m, controls.pointer = "paint", 2, (30, 100)
    controls.button_down("left")
    controls.advance(1)
    controls.pointer = 170, 100
    controls.button_up("left")
    assert np.asarray(scene.material.paint[0])[64, 20:108].min() > 100
