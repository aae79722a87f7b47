"""The bench command, run once with sound, crashing, hanging and wrong backends, and then on bad input."""

import json
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from commands import picture, run, succeed, write_scene

from wgterrain.benchmark import process

QUICK = "--frames", 3, "--size", "96x64", "--no-antialias", "--no-occlusion"


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bench")
    (folder / "absent.json").write_text(
        json.dumps(
            {"file_format_version": "1.0.0", "ICD": {"library_path": "./none.so", "api_version": "1.1"}}
        )
    )
    call = process.call

    def impatient_with_the_hang(name, arguments, driver, patience_s):
        hangs = name == "measure" and (arguments[2]["backend"], arguments[2]["pixel_error"]) == ("opengl", 2)
        return call(name, arguments, driver, 2 if hangs else patience_s)

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WGTERRAIN_CACHE", str(folder / "cache"))
        patch.setattr(process, "WORKER", [sys.executable, str(Path(__file__).with_name("faulty_worker.py"))])
        patch.setattr(process, "call", impatient_with_the_hang)
        result = succeed(
            *(
                "bench",
                write_scene(folder),
                *QUICK,
                "--adapter",
                "llvmpipe",
                "--driver",
                folder / "absent.json",
            ),
            *("--pixel-error", "1,2,3", "--pixel-error", 4),
            *("--json", folder / "runs.json", "--plot", folder / "chart.png"),
        )
    record = json.loads((folder / "runs.json").read_text())
    runs = {(one["backend"], one["pixel_error"]): one for one in record["runs"]}
    return SimpleNamespace(folder=folder, out=result.out, record=record, runs=runs)


def row(swept, backend, pixel_error):
    return re.search(rf"^\d {backend} +tier \w+, 96x64, {pixel_error} px .*", swept.out, re.MULTILINE)[0]


def test_each_backend_is_measured_and_ranked(swept):
    assert swept.record["format"] == 1
    sound = [swept.runs[backend, 1] for backend in ("vulkan", "opengl")]
    for one in sound:
        assert (one["status"], one["tier"], one["size"]) == ("ok", "full", [96, 64])
        assert "llvmpipe" in one["adapter"] and "Mesa" in one["driver"]
        assert 0 < one["median_ms"] <= one["p95_ms"] and one["setup_s"] > 0
        assert 0 < one["triangles"] <= 2 * 32 * 40
        assert one["peak_mb"] > 30 and one["gpu_mb"] > 0
        assert min(one["passes_ms"][name] for name in ("select", "ground", "material", "lighting")) > 0
        assert "antialias" not in one["passes_ms"]
        assert one["difference"] < 1
        assert f"{one['triangles']:,}" in row(swept, one["backend"], 1)
        assert one["passes_timed_by"] in swept.out
    assert [one["rank"] for one in sorted(sound, key=lambda one: one["median_ms"])] == [1, 2]
    assert swept.runs["vulkan", 4]["triangles"] < sound[0]["triangles"]


def test_a_crash_a_hang_and_a_driver_that_does_not_load_are_rows(swept):
    crashed, hung, absent = (swept.runs[key] for key in (("vulkan", 2), ("opengl", 2), ("vulkan", None)))
    assert (crashed["status"], hung["status"], absent["status"]) == ("crashed", "hung", "failed")
    assert "Aborted" in crashed["reason"] and "last words" in crashed["reason"]
    assert absent["adapter"] == "absent.json"
    for one in crashed, hung, absent:
        assert one["median_ms"] is None and one["rank"] is None and one["reason"] in swept.out
    assert "crashed" in row(swept, "vulkan", 2) and "hung" in row(swept, "opengl", 2)


def test_a_picture_unlike_the_first_is_flagged_and_not_ranked(swept):
    right, wrong = swept.runs["vulkan", 4], swept.runs["opengl", 4]
    assert (right["status"], right["rank"]) == ("ok", 1)
    assert (wrong["status"], wrong["rank"]) == ("wrong picture", None) and wrong["difference"] > 10
    assert "wrong picture" in row(swept, "opengl", 4)


def test_a_blank_first_picture_does_not_condemn_the_others(swept):
    blank, right = swept.runs["vulkan", 3], swept.runs["opengl", 3]
    assert (blank["status"], blank["rank"]) == ("wrong picture", None)
    assert (right["status"], right["rank"]) == ("ok", 1)


def test_the_chart_has_a_colour_for_each_pass(swept):
    from matplotlib import colormaps

    pixels = picture(swept.folder / "chart.png")[..., :3]
    passes = len(swept.runs["vulkan", 1]["passes_ms"])
    shown = [(pixels == color[:3]).all(axis=2).sum() for color in colormaps["tab10"](range(10), bytes=True)]
    assert [count > 400 for count in shown] == [number < passes for number in range(10)]
    assert sum(shown) > 0.02 * pixels[..., 0].size, "there are bars, and not just a legend"


def test_compare_shows_what_has_changed(swept, tmp_path):
    before = swept.runs["vulkan", 1]
    old = [before | {"triangles": 4 * before["triangles"], "added_later": 1}, swept.runs["opengl", 1]]
    # As a Windows editor saves it.
    (tmp_path / "old.json").write_text(json.dumps(swept.record | {"runs": old}), encoding="utf-16")
    scene = swept.folder / "scene.toml"
    out = succeed("bench", scene, *QUICK, "--backend", "vulkan", "--compare", tmp_path / "old.json").out
    assert re.search(rf"triangles +{4 * before['triangles']:,} +{before['triangles']:,} +-75%", out)
    assert re.search(r"median ms +[\d.]+ +[\d.]+ +[-+]\d+%", out)
    assert re.search(r"\(opengl\).*was not run this time", out)
    assert "conditions differ" not in out


def test_a_scene_that_no_adapter_can_load_is_bad_input_and_writes_nothing(tmp_path):
    (tmp_path / "moss.png").write_text("no picture")
    scene = write_scene(tmp_path, rest='[[material.layers]]\nalbedo = "moss.png"\n')
    result = run("bench", scene, *QUICK, "--backend", "vulkan", "--json", tmp_path / "runs.json")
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
    result = run("bench", write_scene(tmp_path), *arguments)
    assert result.status == 2 and named in result.err
