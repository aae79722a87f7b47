"""What a renderer refuses, and how it says so."""

import os
import subprocess
import sys

import numpy as np
import pytest
from drawing import BACKENDS, assert_same_frame, hills, plain_scene

import wgterrain as wt

SCENE = plain_scene(wt.Terrain(hills((9, 9))))
BAD = {
    "size": [(0, 10), (10,), (10.5, 10), "640x480", (100_000, 10), None],
    "backend": ["webgl", 3],
    "tier": [5, "best", True],
    "pixel_error": [0, -1, float("nan"), "one", None],
    "max_error": [-1, float("nan")],
    "budget": [0, -5, 10.5],
    "antialias": ["no"],
    "supersample": [0, 99],
    "view": ["sideways"],
}


@pytest.mark.parametrize(("name", "value"), [(name, value) for name in BAD for value in BAD[name]])
def test_a_bad_argument_is_refused_by_name(name, value):
    with pytest.raises(wt.InputError, match=f"{name}: "):
        wt.Renderer(SCENE, **{name: value})


def test_what_is_no_scene_camera_or_time_is_refused_with_the_remedy():
    with pytest.raises(wt.InputError, match=r"Scene\(terrain\)"):
        wt.Renderer(SCENE.terrain)
    with pytest.raises(wt.InputError, match=r"Scene\.open"):
        wt.Renderer("heights.tif")
    with wt.Renderer(SCENE, (8, 8)) as renderer:
        with pytest.raises(wt.InputError, match="call render first"):
            renderer.mesh()
        with pytest.raises(wt.InputError, match=r"Camera\(eye, target\)"):
            renderer.render(((0, 0, 9), (4, 4, 0)))
        with pytest.raises(wt.InputError, match=r"^time"):
            renderer.render(time=float("nan"))
    with pytest.raises(wt.InputError, match="closed"):
        renderer.render()


def test_numpy_numbers_and_names_in_any_case_will_do():
    size, settings = np.array([1, 3]), {"budget": np.int64(50), "pixel_error": np.float32(2), "tier": "4"}
    with wt.Renderer(SCENE, size, backend=BACKENDS[0].title(), **settings) as renderer:
        frame = renderer.render()
    assert frame.scene.shape == (3, 1, 3) and frame.stats.tier == 4


def test_a_renderer_goes_on_after_a_broken_scene(tmp_path):
    scene = plain_scene(SCENE.terrain)
    with wt.Renderer(scene, (32, 32)) as renderer:
        before, material = renderer.render(gbuffer=True), scene.material
        scene.material = wt.Material(layers=[wt.Layer(albedo=tmp_path / "absent.png")])
        with pytest.raises(wt.InputError, match=r"absent\.png"):
            renderer.render()
        scene.material = material
        assert_same_frame(renderer.render(gbuffer=True), before)


def test_an_unknown_adapter_is_refused_with_a_list_of_those_there_are():
    with pytest.raises(wt.DeviceError, match="'abacus'" + "".join(rf".*\({name}\)" for name in BACKENDS)):
        wt.Renderer(SCENE, adapter="abacus")


@pytest.mark.skipif(sys.platform != "linux", reason="hides the drivers as Linux finds them")
def test_with_no_adapter_the_message_says_what_to_install(tmp_path):
    absent = str(tmp_path / "absent.json")
    hidden = dict.fromkeys(["VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"], absent)
    np.save(tmp_path / "heights.npy", hills((9, 9)))
    command = [sys.executable, "-m", "wgterrain", "render", "heights.npy", "-o", "shot.png"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | hidden, capture_output=True, text=True)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "no graphics adapter" in done.stderr and "mesa-vulkan-drivers" in done.stderr
    assert not (tmp_path / "shot.png").exists()
