"""Programs written against a release keep working, and what a release stored opens whole."""

import json
import shutil
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from commands import contents, run, succeed
from drawing import BACKENDS
from release import record, surface

import wgterrain as wt
from wgterrain.benchmark.results import Results
from wgterrain.render.vegetation import plants

RELEASES = sorted((Path(__file__).parent / "stored").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def stored(request):
    return request.param


def read_json(path):
    return json.loads(path.read_text())


def takes_the_same_calls(old, new):
    """Old positional parameters keep their places, and any new parameter may be left out."""
    positional = [one for one in old if one[1].startswith("POSITIONAL")]
    by_name = {one[0]: one for one in new}
    is_optional = all(one[2] != "required" or one[1].startswith("VAR") for one in new if one not in old)
    is_kept = all(one[0] in by_name and by_name[one[0]][2] == one[2] for one in old)
    return new[: len(positional)] == positional and is_optional and is_kept


def test_the_check_of_parameters_sees_each_kind_of_break():
    a, b = ["a", "POSITIONAL_OR_KEYWORD", "required"], ["b", "POSITIONAL_OR_KEYWORD", "1"]
    assert takes_the_same_calls([a], [a, b])
    for broken in [b, a], [a], [a, [*b[:2], "2"]], [a, b, ["c", "KEYWORD_ONLY", "required"]]:
        assert not takes_the_same_calls([a, b], broken)


def test_every_public_name_takes_the_calls_that_it_took(stored):
    now = surface.public_names()
    for name, old in read_json(stored / "names.json").items():
        assert name in now
        if isinstance(old, list):
            assert takes_the_same_calls(old, now[name]), name
        else:
            assert now[name] == old or (old, now[name]) == ("attribute", "assignable"), name


def test_every_flag_takes_the_values_that_it_took(stored):
    assert read_json(stored / "flags.json").items() <= surface.flags().items()


def test_saved_heights_open_whole(stored):
    for name, keys in ("placed.tif", {}), ("plain.tif", {}), ("plain.npy", {"cell_size": (10, 9)}):
        terrain = wt.Terrain.open(stored / f"saved-{name}", **keys)
        np.testing.assert_array_equal(terrain.heights, record.heights())
        if name == "placed.tif":
            assert terrain.cell_size == pytest.approx((10, 10), rel=1e-3)
            assert terrain.to_lonlat(-5, 0)[0] == pytest.approx(-123, abs=1e-6)  # the zone's own meridian
        else:
            assert (terrain.cell_size, terrain.crs) == ((10, 9), None)


@pytest.mark.parametrize("name", ["splat", "rules", "tiles", "drape"])
def test_a_scene_file_gives_the_arrays_that_it_gave(stored, name, monkeypatch, plain_filtering):
    # The one correction: cards as tall as trees, such as those of "rules", no longer lean like grass.
    monkeypatch.setattr(plants, "_UPRIGHT_M", (10, 20))
    with wt.Renderer(wt.Scene.open(stored / f"{name}.toml"), record.SIZE) as renderer:
        frame = renderer.render(gbuffer=True)
    with np.load(stored / f"{name}.npz") as arrays:
        old = dict(arrays)
    facts = json.loads(str(old["facts"]))
    assert {str(label): text for label, text in frame.legend.items()} == facts["legend"]
    assert all(hasattr(frame.stats, key) for key in facts["stats"])

    # Another driver, or another mesh within the bound, may give a pixel on an edge to its neighbour.
    # Neighbouring plants share a label, so only their depths tell them apart.
    is_plant = np.isin(frame.label, [label for label, text in frame.legend.items() if text == "grass"])
    same = (frame.label == old["label"]) & (~is_plant | np.isclose(frame.depth, old["depth"], rtol=0.03))
    assert same.mean() > 0.98
    ground = same & (old["label"] > 0)
    np.testing.assert_allclose(frame.depth[ground], old["depth"][ground], rtol=0.03)
    assert np.abs(frame.shadow - old["shadow"])[ground].mean() < 0.01
    assert np.abs(frame.color.astype(int) - old["color"])[ground].mean() < 2


def test_a_data_set_keeps_its_keys_and_is_never_resumed_in_another_look(stored, tmp_path):
    def make(folder):
        poses = "--cameras", stored / "poses.csv"
        return run("render", stored / "drape.toml", *poses, "-o", folder, "--gbuffer", "--size", "12x8")

    assert make(tmp_path / "new").status == 0
    old, new = (read_json(folder / "dataset.json") for folder in (stored / "dataset", tmp_path / "new"))
    assert old.keys() <= new.keys() and old["format"] == new["format"]
    assert old["settings"].items() <= new["settings"].items()
    for key, value in old["frames"][0].items():
        assert new["frames"][0][key] == (value if key == "name" else pytest.approx(np.array(value)))
    with np.load(stored / "dataset/000000.npz") as before, np.load(tmp_path / "new/000000.npz") as after:
        assert [(key, a.dtype, a.shape) for key, a in before.items()] == [
            (key, a.dtype, a.shape) for key, a in after.items()
        ]

    resumed = make(shutil.copytree(stored / "dataset", tmp_path / "old"))
    if old["wgterrain"] != version("wgterrain"):
        assert resumed.status == 2 and f"by wgterrain {old['wgterrain']}" in resumed.err
    assert contents(tmp_path / "old") == contents(stored / "dataset")


def test_a_bench_json_opens_whole_and_can_be_compared_with(stored, tmp_path):
    Results.read(stored / "bench.json").save(tmp_path / "again.json")
    old, again = read_json(stored / "bench.json"), read_json(tmp_path / "again.json")
    assert old["conditions"].items() <= again["conditions"].items()
    assert old["runs"][0].items() <= again["runs"][0].items()
    flags = "--frames", 2, "--size", "48x32", "--backend", BACKENDS[0], "--compare", stored / "bench.json"
    assert "Since" in succeed("bench", stored / "drape.toml", *flags).out
