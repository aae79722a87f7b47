"""The bench command, run once with sound, crashing, hanging and wrong adapters, and then on bad input."""

import dataclasses
import json
import logging
import re
import statistics
import sys
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

import pytest
from commands import picture, run, succeed, write_scene
from drawing import BACKENDS, hills, plain_scene

import wgterrain as wt
from wgterrain.benchmark import flight, process, worker
from wgterrain.render.stills import Stills

QUICK = "--frames", 6, "--size", "96x64", "--no-antialias", "--no-occlusion"
CRASH = """import os, signal, sys
print("the driver's last words", file=sys.stderr, flush=True)
os.kill(os.getpid(), signal.SIGTERM)"""
# What goes wrong with the first adapter and the second, by the pixel error.
ENDINGS = {(0, 2): (CRASH, 60), (1, 2): ("import time; time.sleep(600)", 0.2)}
PICTURES = {(0, 3): lambda scene: scene * 0, (1, 4): lambda scene: scene[..., ::-1].copy()}

call, render = process.call, Stills.render


def two_adapters():
    """On a machine with one backend, its adapter is listed again by a part of its name."""
    found = [next(one for one in worker.adapters() if one[1] == backend) for backend in BACKENDS]
    return [*found, (found[0][0][1:], *found[0][1:])][:2]


def in_this_process(patch):
    """Spares `process.call` the time that a new process takes to open its device."""
    patch.setattr(logging.getLogger("wgterrain"), "handlers", [])
    patch.setattr(process, "call", lambda name, arguments, *_: getattr(worker, name)(*arguments))


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder, adapters = tmp_path_factory.mktemp("bench"), two_adapters()
    manifest = {"file_format_version": "1.0.0", "ICD": {"library_path": "./none.so", "api_version": "1.1"}}
    (folder / "absent.json").write_text(json.dumps(manifest))

    def faulty(name, arguments, driver, patience_s):
        if name == "adapters":
            return call(name, arguments, driver, patience_s) if driver else adapters
        settings = arguments[2]
        is_second = (settings["adapter"], settings["backend"]) != (
            "{0} {2}".format(*adapters[0]),
            BACKENDS[0],
        )
        case = is_second, settings["pixel_error"]

        def spoilt(*arguments, **keys):
            frame = render(*arguments, **keys)
            return dataclasses.replace(frame, scene=PICTURES.get(case, lambda scene: scene)(frame.scene))

        with pytest.MonkeyPatch.context() as patch:
            if case in ENDINGS:
                patch.setattr(process, "WORKER", [sys.executable, "-S", "-c", ENDINGS[case][0]])
                return call(name, arguments, driver, ENDINGS[case][1])
            in_this_process(patch)
            patch.setattr(Stills, "render", spoilt)
            return worker.measure(*arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WGTERRAIN_CACHE", str(folder / "cache"))
        patch.setattr(process, "call", faulty)
        result = succeed(
            *("bench", write_scene(folder), *QUICK, "--driver", folder / "absent.json"),
            *("--pixel-error", "1,2,3", "--pixel-error", 4),
            *("--json", folder / "runs.json", "--plot", folder / "chart.png"),
        )
    record = json.loads((folder / "runs.json").read_text())
    runs = {(number // 4, one["pixel_error"]): one for number, one in enumerate(record["runs"])}
    return SimpleNamespace(folder=folder, out=result.out, record=record, runs=runs, adapters=adapters)


def row(swept, adapter, pixel_error):
    return re.search(rf"^{adapter + 1} \w+ +tier \w+, 96x64, {pixel_error} px .*", swept.out, re.MULTILINE)[0]


def test_each_adapter_is_measured_and_ranked(swept):
    assert swept.record["format"] == 1
    sound = [swept.runs[adapter, 1] for adapter in (0, 1)]
    for adapter, one in enumerate(sound):
        assert (one["status"], one["tier"], one["size"]) == ("ok", "full", [96, 64])
        assert (one["adapter"], one["backend"], one["driver"]) == swept.adapters[adapter]
        assert 0 < one["median_ms"] <= one["p95_ms"] and one["setup_s"] > 0
        assert 0 < one["triangles"] <= 2 * 32 * 40 and one["plants"] == one["props"] == 0
        assert one["gpu_mb"] > 0 and (sys.platform == "win32" or one["peak_mb"] > 30)
        assert min(one["passes_ms"][name] for name in ("select", "ground", "lighting")) > 0
        assert "antialias" not in one["passes_ms"]
        assert one["difference"] < 1
        assert f"{one['triangles']:,}" in row(swept, adapter, 1)
        assert one["passes_timed_by"] in swept.out
    assert [one["rank"] for one in sorted(sound, key=lambda one: one["median_ms"])] == [1, 2]
    assert swept.runs[0, 4]["triangles"] < sound[0]["triangles"]


def test_the_json_keeps_each_frame_and_what_it_was_run_on(swept):
    one, machine = swept.runs[0, 1], swept.record["machine"]
    frames = one["frames_ms"]
    assert len(frames) == 6 and one["median_ms"] == pytest.approx(statistics.median(frames), abs=1e-3)
    assert one["median_interval_ms"] == [min(frames), max(frames)]
    assert re.search(r"[\d.]+ \([\d.,]+ to [\d.,]+\)", row(swept, 0, 1))
    means = {name: statistics.mean(ms) for name, ms in one["pass_frames_ms"].items()}
    assert one["passes_ms"] == pytest.approx(means, abs=1e-3)
    assert machine["wgterrain"] == version("wgterrain") and machine["cpu"] and machine["cores"] >= 1


def test_the_plants_and_props_that_are_drawn_are_counted():
    scene = plain_scene(wt.Terrain(hills((9, 9), relief=1), 10))
    # The flight looks towards the centre, and never at the sky above it.
    scene.props = [wt.Prop("builtin:rock", place, scale=0.2) for place in [(40, 40), (41, 40), (40, 40, 900)]]
    scene.vegetation = [wt.Vegetation("builtin:grass", per_m2=0.05, height=2, distance=200)]
    with wt.Renderer(scene, (96, 64), antialias=False, occlusion=False, backend=BACKENDS[0]) as renderer:
        renderer.render(flight.camera_at(scene, 0.5))
        plants, props = worker._plants_and_props(renderer._stills.driver.parts.cutouts)
        assert props == 2 and 20 < plants < 0.05 * 80 * 80
        renderer.render(wt.Camera((40, 0, 5000), (40, 100, 5000)))
        assert worker._plants_and_props(renderer._stills.driver.parts.cutouts) == [0, 0]


def test_a_crash_a_hang_and_a_driver_that_does_not_load_are_rows(swept):
    crashed, hung, absent = (swept.runs[key] for key in ((0, 2), (1, 2), (2, None)))
    assert (crashed["status"], hung["status"], absent["status"]) == ("crashed", "hung", "failed")
    assert re.match("(Terminated|exit status 15).*last words", crashed["reason"])
    assert absent["adapter"] == "absent.json"
    for one in crashed, hung, absent:
        assert one["median_ms"] is None and one["rank"] is None and one["reason"] in swept.out
    assert "crashed" in row(swept, 0, 2) and "hung" in row(swept, 1, 2)


def test_a_picture_unlike_the_first_is_flagged_and_not_ranked(swept):
    right, wrong = swept.runs[0, 4], swept.runs[1, 4]
    assert (right["status"], right["rank"]) == ("ok", 1)
    assert (wrong["status"], wrong["rank"]) == ("wrong picture", None) and wrong["difference"] > 10
    assert "wrong picture" in row(swept, 1, 4)


def test_a_blank_first_picture_does_not_condemn_the_others(swept):
    blank, right = swept.runs[0, 3], swept.runs[1, 3]
    assert (blank["status"], blank["rank"]) == ("wrong picture", None)
    assert (right["status"], right["rank"]) == ("ok", 1)


def test_the_chart_has_a_colour_for_each_pass(swept):
    from matplotlib import colormaps

    pixels = picture(swept.folder / "chart.png")[..., :3]
    passes = len(swept.runs[0, 1]["passes_ms"])
    shown = [(pixels == color[:3]).all(axis=2).sum() for color in colormaps["tab10"](range(10), bytes=True)]
    assert [count > 200 for count in shown[:7]] == [number < passes for number in range(7)]  # 7 is grey
    assert sum(shown) > 0.02 * pixels[..., 0].size, "there are bars, and not just a legend"


def test_compare_shows_what_has_changed(swept, tmp_path, monkeypatch):
    before = swept.runs[0, 1]
    slow = {"median_ms": 1e6, "frames_ms": [1e6] * 6, "triangles": 4 * before["triangles"], "added_later": 1}
    old = [before | slow, swept.runs[1, 4]]
    # As a Windows editor saves it.
    (tmp_path / "old.json").write_text(json.dumps(swept.record | {"runs": old}), encoding="utf-16")
    in_this_process(monkeypatch)
    scene = swept.folder / "scene.toml"
    out = succeed("bench", scene, *QUICK, "--backend", BACKENDS[0], "--compare", tmp_path / "old.json").out
    assert re.search(rf"triangles +{4 * before['triangles']:,} +{before['triangles']:,} +-75%", out)
    assert re.search(r"median ms +1,000,000 +[\d.,]+ +-100% +faster", out)
    assert re.search(r"4 px: was not run this time", out)
    assert "conditions differ" not in out and "cpu" not in out


def test_a_scene_that_no_adapter_can_load_is_bad_input_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "call", lambda *job: call(*job) if job[1] else two_adapters()[:1])
    (tmp_path / "moss.png").write_text("no picture")
    scene = write_scene(tmp_path, rest='[[material.layers]]\nalbedo = "moss.png"\n')
    result = run("bench", scene, *QUICK, "--json", tmp_path / "runs.json")
    assert result.status == 2 and "moss.png" in result.err
    assert not (tmp_path / "runs.json").exists()


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--frames", "0"], "--frames"),
        (["--timeout", "nan"], "--timeout"),
        (["--tier", "2,5"], "--tier"),
        (["--size", "96x64,big"], "--size"),
        (["--pixel-error", "1,"], "--pixel-error"),
        (["--pixel-error", "-1"], "--pixel-error"),
        (["--backend", "glide"], "--backend"),
        (["--driver", "none.json"], "none.json"),
        (["--driver", "scene.toml"], "scene.toml"),
        (["--compare", "none.json"], "none.json"),
        (["--compare", "heights.npy"], "heights.npy"),
        (["--compare", "later.json"], "format 2"),
        (["--compare", "odd.json"], "odd.json"),
        (["--compare", "frames.json"], "frames.json"),
        (["--json", "none/runs.json"], "none"),
        (["--json", "scene.toml"], "scene.toml"),
        (["--plot", "chart.txt"], "chart.txt"),
        (["--plot", "both.png", "--json", "both.png"], "both.png"),
    ],
)
def test_bad_input_is_refused_before_any_run(arguments, named, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(process, "call", lambda *_: pytest.fail("a process was started"))
    Path("later.json").write_text('{"format": 2}')
    Path("odd.json").write_text('{"format": 1, "runs": [{"adapter": "a", "backend": "b", "median_ms": "9"}]}')
    Path("frames.json").write_text(
        Path("odd.json").read_text().replace('median_ms": "9"', 'frames_ms": [NaN]')
    )
    result = run("bench", write_scene(tmp_path), *arguments)
    assert result.status == 2 and named in result.err
