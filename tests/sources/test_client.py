"""Against a server that misbehaves, the ground is right or there is a message, and the cache stays clean."""

import logging
import os
import threading
import time
from email.utils import formatdate
from functools import partial

import pytest
from commands import run, succeed
from tile_server import Server, height_tile, misfit

from wgterrain import InputError
from wgterrain.sources import client

PLACE = "46.0, 9.0"
TILE, GOOD = "/heights/15/17202/11657.png", height_tile(15, 17202, 11657)
FAULTS = {
    "cut": (200, {"Content-Length": len(GOOD)}, GOOD[:900]),
    "short": (200, {}, GOOD[:900]),
    "flipped": (200, {}, GOOD[:900] + bytes([GOOD[900] ^ 4]) + GOOD[901:]),
    "empty": (200, {}, b""),
    "page": (200, {"Content-Type": "image/png"}, b"\n<!DOCTYPE html><p>Sign in"),
    "size": (200, {}, height_tile(15, 17202, 11657, 128)),
    "busy": (429, {}, b""),
    "broken": (503, {}, GOOD),
}


@pytest.fixture
def fetch(fetch):
    """A place of a few tiles."""
    return partial(fetch, radius=200)


def flags(server, heights=None):
    sources = "--heights", heights or server.template(), "--cover", "none", "--imagery", "none"
    return "--radius", 200, "--cell-size", 20, *sources


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_tile_is_never_cached_or_drawn_and_the_next_fetch_goes_on(fetch, server, fault):
    server.fault = lambda request: request.path == TILE and FAULTS[fault]
    with pytest.raises(ConnectionError, match=r"^127\.0\.0\.1:\d+: .*; .*try again"):
        fetch(PLACE)
    tries = server.counts[TILE]
    server.fault = lambda request: request.path == TILE and request.count == tries + 1 and FAULTS[fault]
    assert abs(misfit(fetch(PLACE).terrain)).max() < 0.15
    assert server.counts[TILE] == tries + 2 and server.counts["/heights/15/17203/11657.png"] == 1


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_obeyed(fetch, server, as_date):
    until = int(time.time()) + 2 if as_date else 0.3
    wait = formatdate(until, usegmt=True) if as_date else until
    server.fault = lambda request: len(server.requests) == 1 and (429, {"Retry-After": wait}, b"")
    fetch(PLACE)
    first, second = (request.time for request in server.requests[:2])
    assert second + 0.02 >= (until if as_date else first + until)


@pytest.mark.parametrize(
    ("answer", "message"),
    [((429, {"Retry-After": 3600}), "in 60 minutes"), ((403, {}), "403 Forbidden.*key")],
)
def test_a_refusal_is_not_asked_again(fetch, server, answer, message):
    server.fault = lambda request: (*answer, b"")
    with pytest.raises(ConnectionError, match=message):
        fetch(PLACE)
    assert len(server.requests) == 1


def test_a_silent_server_is_given_up_on(fetch, server, monkeypatch):
    monkeypatch.setattr(client, "SILENCE_S", 0.05)
    over = threading.Event()
    server.fault = lambda request: over.wait(30) and None
    with pytest.raises(ConnectionError, match="does not answer"):
        fetch(PLACE)
    over.set()


def test_a_few_connections_carry_the_programs_name_and_ask_for_nothing_twice(fetch, server):
    server.delay_s = 0.05
    fetch(PLACE, radius=1000, imagery=server.template("imagery"))
    assert 1 < server.most_busy <= 6 and max(server.counts.values()) == 1
    assert all(request.headers["User-Agent"].startswith("wgterrain/") for request in server.requests)


def test_the_proxy_comes_from_the_environment(fetch, server, offline, monkeypatch):
    offline()
    with Server() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        fetch(PLACE)
    assert not server.requests and {f"http://{request.host}" for request in proxy.requests} == {server.url}


def test_the_heights_come_though_cover_and_imagery_fail_and_those_come_later(fetch, server, caplog):
    server.fault = lambda request: not request.path.startswith("/heights") and (500, {}, b"")
    keys = {"cover": "worldcover", "imagery": server.template("imagery"), "drape": True}
    scene = fetch(PLACE, **keys)
    assert abs(misfit(scene.terrain)).max() < 0.15
    assert scene.material.cover is None and scene.material.kind == "rules"
    assert "the cover is left out" in caplog.text and "the imagery is left out" in caplog.text
    server.fault = lambda request: None
    assert fetch(PLACE, **keys).material.kind == "drape"


def test_with_no_network_a_fetched_place_opens_and_another_is_refused(
    fetch, server, offline, tmp_path, monkeypatch
):
    server.tiles["heights"] = lambda *tile: None if tile == (15, 17194, 11660) else height_tile(*tile)
    heights = fetch("Matterhorn").terrain.heights
    offline()
    monkeypatch.setattr(client, "MISSING_FOR_S", -1)
    assert (fetch("Matterhorn").terrain.heights == heights).all()
    succeed("fetch", "Matterhorn", "-o", tmp_path / "there", *flags(server))
    result = run("fetch", PLACE, "-o", tmp_path / "new", *flags(server))
    assert result.status == 1 and "cannot be reached" in result.err and not (tmp_path / "new").exists()


def test_a_tile_that_was_missing_is_asked_for_again_after_a_while(fetch, server, monkeypatch):
    server.tiles["heights"] = lambda *tile: None
    with pytest.raises(InputError, match="has no tiles"):
        fetch(PLACE)
    server.tiles["heights"] = height_tile
    monkeypatch.setattr(client, "MISSING_FOR_S", -1)
    assert abs(misfit(fetch(PLACE).terrain)).max() < 0.15


@pytest.mark.parametrize("name", ["heights/{z}/{x}/{y}.png", "a.pmtiles", "a.tif", "{z}/{q}.png"])
def test_a_key_appears_in_no_message_file_or_name(server, tmp_path, cache_folder, caplog, capfd, name):
    caplog.set_level(logging.DEBUG)
    address, said = f"{server.url.replace('//', '//me:SECRET@')}/SECRET/{name}?key=SECRET", ""
    for answer in (401, {}, b"SECRET"), (200, {}, b"no such key: SECRET"), None:
        server.fault = lambda request, answer=answer: answer
        result = run("fetch", PLACE, "-o", tmp_path, *flags(server, address))
        assert (result.status == 0) == (answer is None and name.startswith("heights"))
        said += result.out + result.err
    said += run(
        "fetch", PLACE, "-o", tmp_path, *flags(server, address.partition("@")[2].partition("?")[0])
    ).err
    assert "SECRET" not in said + caplog.text + "".join(capfd.readouterr())
    for path in *tmp_path.rglob("*"), *cache_folder.rglob("*"):
        assert "SECRET" not in path.name and (path.is_dir() or b"SECRET" not in path.read_bytes())


def test_a_damaged_cache_is_fetched_again(fetch, cache_folder):
    fetch(PLACE)
    for path in *cache_folder.glob("downloads/*"), *cache_folder.glob("places/*/heights.tif"):
        os.truncate(path, 500)
    assert abs(misfit(fetch(PLACE).terrain)).max() < 0.15


def test_the_cache_keeps_to_its_limit_and_shows_in_info(fetch, cache_folder, monkeypatch):
    def size():
        return sum(path.stat().st_size for path in cache_folder.rglob("*") if path.is_file())

    fetch(PLACE)
    limit = 1.2 * size()
    (cache_folder / "downloads" / "mine.txt").touch()
    monkeypatch.setenv("WGTERRAIN_CACHE_GB", str(limit / 1e9))
    path = fetch("45, 9")._path
    assert limit / 2 < size() <= limit and (cache_folder / "downloads" / "mine.txt").exists()
    assert f" {size() / 1e6:.1f} MB" in succeed("info", path).out
