from functools import partial

import pytest
from tile_server import Server, stand_in

from wgterrain import Scene


@pytest.fixture(autouse=True)
def server(monkeypatch, cache_folder):
    """With an empty cache, since an earlier test's server may have had the same port."""
    with Server() as server:
        stand_in(server, monkeypatch)
        yield server


@pytest.fixture
def fetch(server):
    """Heights alone, 81 samples a side."""
    keys = {"radius": 800, "cell_size": 20, "heights": server.template(), "cover": None, "imagery": None}
    return partial(Scene.fetch, **keys)


@pytest.fixture
def offline(monkeypatch):
    """After it is called, even the loopback server is sought through the proxy that is shut."""
    return lambda: [monkeypatch.delenv(name, raising=False) for name in ("no_proxy", "NO_PROXY")]
