"""Naming a place, and the commands that fetch one."""

import shutil
import signal
import sys
import threading

import numpy as np
import pytest
from commands import contents, picture, run, start, succeed, wait_until
from tile_server import misfit

from wgterrain import InputError, Scene
from wgterrain.scene.imagery import imagery_of
from wgterrain.sources import places
from wgterrain.sources.places import read_coordinates
from wgterrain.sources.providers import find_provider
from wgterrain.viewer.document import Document


@pytest.fixture
def flags(server):
    sources = "--heights", server.template(), "--cover", "none", "--imagery", server.template("imagery")
    return "--radius", 200, "--cell-size", 20, *sources


@pytest.mark.parametrize(
    "typed",
    [
        *("46.85, -121.76", "46.85 -121.76", "(46.85,\u2212121.76)", "46,85; -121,76", "46,85, -121,76"),
        *("46.85N 121.76W", "121.76°w, 46.85°n", "N 46.85 W 121.76", "geo:46.85,238.24"),
        *("46°51'00.0\"N 121°45'36.0\"W", "46° 51\u2032 N, 121° 45.6\u2032 W", "46 51 0 N 121 45 36 W"),
        *("\u200e46.85, -121.76\u200f", '"46.85, -121.76"', "46.85, -121.76,", "46:51:00N 121:45:36W"),
        *("Latitude: 46.85, Longitude: -121.76", "lon=-121.76 lat=46.85", "46.85° north, 121.76° west"),
        *("maps/@46.85,-121.76,12z", "maps/@46.7,-121.9,9z/data=!3d46.85!4d-121.76", "#map=12/46.85/-121.76"),
    ],
)
def test_a_position_is_read_as_people_write_it(typed):
    assert read_coordinates(typed)[:2] == pytest.approx((-121.76, 46.85))


@pytest.mark.parametrize("typed", ["-121.76, 46.85", "46.85", "46.85N 121.76N", "-46.85S 12E", "1.5, 2, 3"])
def test_a_doubtful_position_is_refused_and_not_searched_for(typed):
    with pytest.raises(InputError, match="latitude"):
        read_coordinates(typed)


@pytest.mark.parametrize(
    "typed", ["K2", "Sense", "10115", "St. Moritz", "1 Main St., Ely", "5 West 42nd St."]
)
def test_a_name_is_no_position(typed):
    assert read_coordinates(typed) is None


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"radius": 1e6}, "radius is"),
        ({"radius": float("nan")}, "radius is"),
        ({"cell_size": 0.05}, "over the limit"),
        ({"lon": 3}, "or else lon and lat"),
        ({"heights": "mapterhon"}, "mapterhorn, tilezen"),
        ({"heights": "ftp://127.0.0.1/a.tif"}, "must start with http"),
        ({"imagery": "MapTiler.Satellite"}, "needs a key"),
        ({"encoding": "png"}, "terrarium"),
        ({"drape": True}, "left out"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_sent(fetch, server, keys, message):
    with pytest.raises(InputError, match=message):
        fetch("Matterhorn", **keys)
    assert not server.requests


def test_a_listed_provider_brings_its_address_and_credit():
    provider = find_provider("imagery", "usgs")
    assert provider.address.endswith("/{z}/{y}/{x}") and "Geological Survey" in provider.credit


def test_a_name_is_looked_up_once_and_searches_keep_their_distance(fetch, server, caplog, monkeypatch):
    monkeypatch.setattr(places, "_SECONDS_A_SEARCH", 0.3)
    with pytest.raises(InputError, match="no place is called 'Mt & #1 Zürn'"):
        fetch("Mt & #1  Zürn")
    for radius in 100, 200:
        assert fetch("Matterhorn", radius=radius).terrain.to_lonlat(radius, radius) == pytest.approx(
            (7.6585, 45.9766)
        )
    first, second = (request for request in server.requests if request.path == "/search")
    assert first.query["q"] == ["Mt & #1 Zürn"] and second.time - first.time > 0.28
    assert "taken to be Matterhorn, Zermatt" in caplog.text and "\x1b" not in "".join(caplog.messages)
    assert "Elko County [water] (41.81050N 115.37440W)" in caplog.text


@pytest.mark.parametrize("place", [["-33.9, -18.4"], ["-33.9,", "-18.4"], ["--place", "33.9S", "18.4W"]])
def test_fetch_says_the_size_first_and_writes_a_folder_that_can_be_moved(flags, tmp_path, place):
    result = succeed("fetch", *place, "-o", tmp_path / "a" / "b", *flags)
    assert result.err.index("21 x 21 samples") < result.err.index("MB") < result.err.index("0/2 blocks")
    terrain = Scene.open((tmp_path / "a" / "b").rename(tmp_path / "c")).terrain
    assert "Transverse Mercator at 33.90000S 18.40000W" in str(terrain.crs)
    assert terrain.to_lonlat(200, 200) == pytest.approx((-18.4, -33.9)) and abs(misfit(terrain)).max() < 0.15


def test_fetch_replaces_its_own_files_and_never_the_users(flags, tmp_path):
    for place in "46, 9", "45, 9":
        succeed("fetch", place, "-o", tmp_path, *flags)
    assert (
        "is a source"
        in run("fetch", "45, 9", "-o", tmp_path, *flags, "--heights", tmp_path / "heights.tif").err
    )
    with (tmp_path / "scene.toml").open("a") as file:
        file.write("[sun]\nazimuth = 10\n")
    before, result = contents(tmp_path), run("fetch", "46, 9", "-o", tmp_path, *flags)
    assert result.status == 2 and "your own work" in result.err and contents(tmp_path) == before
    assert "--raduis: is no option" in run("fetch", "46, 9", "-o", tmp_path, *flags, "--raduis", 5).err


def test_a_fetched_scene_has_detail_and_native_plants_and_takes_more_plants(flags, tmp_path):
    succeed("fetch", "46, 9", "-o", tmp_path, *flags)
    with (tmp_path / "scene.toml").open("a") as file:
        file.write('[[vegetation]]\nmesh = "builtin:bush"\n')
    scene = Scene.open(tmp_path)
    assert scene.terrain.detail == 1
    assert [kind.mesh for kind in scene.vegetation] == ["builtin:native", "builtin:bush"]


def test_a_saved_scene_outlasts_the_cache(fetch, server, tmp_path, cache_folder):
    scene = fetch("46, 9", imagery=server.template("imagery"), drape=True)
    scene.save(tmp_path / "a.toml")
    shutil.rmtree(cache_folder)
    again = Scene.open(tmp_path / "a.toml")
    assert np.array_equal(again.terrain.heights, scene.terrain.heights) and again.material.image.is_file()


def test_the_window_saves_no_work_in_the_cache(fetch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert Document(fetch("46, 9", radius=100)).save(None).parent == tmp_path


def test_edited_ground_keeps_its_imagery(flags, tmp_path):
    succeed("fetch", "46, 9", "-o", tmp_path, *flags)
    scene = Scene.open(tmp_path)
    scene.terrain.edit(0, 0, np.zeros((2, 2)))
    scene.save(tmp_path / "scene.toml")
    assert imagery_of(Scene.open(tmp_path).terrain) == tmp_path / "imagery.tif"


@pytest.mark.skipif(sys.platform == "win32", reason="has no SIGINT to send")
def test_a_stopped_fetch_leaves_nothing_and_goes_on_where_it_was(flags, server, tmp_path, cache_folder):
    over = threading.Event()
    server.fault = lambda request: len(server.requests) > 12 and over.wait(60) and None
    arguments = "fetch", "46, 9", "-o", tmp_path / "a", *flags, "--imagery", "none", "--radius", 1400
    process = start(*arguments)
    wait_until(lambda: len(list(cache_folder.glob("downloads/[!.]*"))) >= 7, process)
    process.send_signal(signal.SIGINT)
    assert "stopped" in process.communicate()[1] and not (tmp_path / "a").exists()
    over.set()
    kept, before = len(list(cache_folder.glob("downloads/*"))), len(server.requests)
    succeed(*arguments)
    assert len(server.requests) - before == len(server.counts) - kept


def test_a_place_is_drawn_with_its_imagery_on_its_detail_and_with_its_credit(flags, tmp_path):
    looks = "--size", "128x96", "--ortho", "--look", "map", "--no-shadows", "--no-plants"
    succeed("render", "--place", "-33.9, 18.4", *flags, "--drape", *looks, "-o", tmp_path / "a.png")
    _, green, blue = np.median(picture(tmp_path / "a.png")[32:56, 48:80, :3], axis=(0, 1))
    assert green / blue == pytest.approx(120 / 60, rel=0.1)
    credit = picture(tmp_path / "a.png")[-12:, -80:, :3]
    assert np.median(credit) > 190 and credit.max(2).min() < 110  # dark letters on a pale card
    for more, message in (["--radius", 5], "add --place"), (["--drape"], "no imagery"):
        assert message in run("render", "-o", tmp_path / "c.png", *more).err


def test_view_opens_a_place_by_way_of_the_cache_or_its_folder(flags, server, tmp_path, monkeypatch):
    scenes = []
    monkeypatch.setattr("wgterrain.view", lambda scene, **_: scenes.append(scene))
    succeed("view", "--place", "Matterhorn", *flags)
    asked = len(server.requests)
    succeed("fetch", "Matterhorn", *flags, "-o", tmp_path)
    succeed("view", "--drape", tmp_path)
    assert len(server.requests) == asked and np.array_equal(*(it.terrain.heights for it in scenes))
    assert scenes[0].material.kind == "rules" and scenes[1].material.image == tmp_path / "imagery.tif"
