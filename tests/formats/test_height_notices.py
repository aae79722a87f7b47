"""What a file does behind its reader's back, or seems to need, is said, and said once."""

import logging
import os
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from height_files import RAMP, write_grid, write_vrt

from wgterrain import InputError, Terrain
from wgterrain.formats.heights import cache
from wgterrain.scene.terrain import field_of

Y, X = np.mgrid[:129, :129]
HILL = (np.sin(X / 23) * np.cos(Y / 19) + 1) / 2


@pytest.fixture
def server(tmp_path, caplog, monkeypatch):
    """Its address, and what had been logged at each request."""
    said = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            said.append(caplog.text)

        log_error = log_request

    for name in os.environ:
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}", said
        running.shutdown()


def test_an_address_is_named_before_it_is_read_however_deep_it_lies(server, tmp_path, caplog):
    address, said = server
    write_grid(tmp_path / "served.tif", RAMP)
    remote = f"/vsicurl/{address}/served.tif?key=secret"
    write_vrt(tmp_path / "inner.tif", [(remote, 0, 0, 8, 6)], (6, 8))
    terrain = Terrain.open(write_vrt(tmp_path / "a.vrt", [("inner.tif", 0, 0, 8, 6)], (6, 8)))
    np.testing.assert_array_equal(terrain.heights, RAMP)
    assert f"{address}/served.tif" in said[0] and "secret" not in said[0]
    assert caplog.text.count("over the network") == 1


def test_a_web_service_is_refused_with_no_request(server, tmp_path):
    address, said = server
    (tmp_path / "a.xml").write_text(f"<WCS_GDAL><ServiceURL>{address}/wcs?</ServiceURL></WCS_GDAL>")
    with pytest.raises(InputError, match=f"web service.*{address}"):
        Terrain.open(tmp_path / "a.xml")
    assert not said


@pytest.mark.parametrize(
    ("values", "keys", "flag"),
    [
        ((HILL * 30).astype("u1"), {}, "--smooth"),
        ((HILL * 30).astype("<u2") * 257, {}, "--smooth"),
        ((HILL * 30).astype("u1"), {"smooth": True}, None),
        (X.astype("u1"), {}, None),
        ((HILL * 60_000).astype("<u2"), {}, None),
        ((HILL * 60_000).astype(">u2"), {}, '--dtype ">u2"'),
        ((HILL * 900).astype(">u2"), {}, '--dtype ">u2"'),
        ((HILL * 900 - 300).astype("<i2"), {"dtype": ">i2"}, '--dtype "<i2"'),
        ((HILL * 60_000).astype(">u2"), {"dtype": ">u2"}, None),
    ],
)
def test_terraces_and_swapped_bytes_get_a_notice_that_names_the_flag(values, keys, flag, tmp_path, caplog):
    values.tofile(tmp_path / "a.raw")
    Terrain.open(tmp_path / "a.raw", cell_size=1, height_range=(0, 100), **keys)
    assert [flag in text for text in caplog.messages] == [True] * bool(flag)


def test_swapped_floats_are_refused_with_the_flag(tmp_path):
    (HILL * 900).astype(">f4").tofile(tmp_path / "a.r32")
    with pytest.raises(InputError, match='--dtype ">f4"'):
        Terrain.open(tmp_path / "a.r32")


@pytest.fixture
def on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr("wgterrain.formats.heights.opening.MAX_SAMPLES_IN_MEMORY", 0)
    monkeypatch.setenv("WGTERRAIN_CACHE", str(tmp_path / "100% #1"))
    return Terrain.open(write_grid(tmp_path / "a.tif", RAMP))


def test_a_cache_that_takes_no_more_is_mentioned_once(on_disk, caplog):
    store = field_of(on_disk).store
    store.entries.close()
    with caplog.at_level(logging.INFO, "wgterrain"):
        for key in "abc":
            store.put({key: b""})
    assert len(caplog.messages) == 1


def test_a_damaged_cache_is_closed_first_and_passed_over_if_it_cannot_be_removed(on_disk, monkeypatch):
    entries, still_open = field_of(on_disk).store.entries, []
    entries._db.execute("UPDATE entries SET checksum = 1 WHERE key = 'heights/0/0/0'")
    entries._db.commit()
    monkeypatch.setattr(cache, "remove", lambda _: still_open.append(bool(entries.get("summary"))))
    np.testing.assert_array_equal(on_disk.heights[:], RAMP)
    assert still_open and not any(still_open)
