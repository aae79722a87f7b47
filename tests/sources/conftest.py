import re
from functools import partial

import pytest
from tile_server import Server

from wgterrain import Scene
from wgterrain.sources import client, places, providers


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Stands in for every provider, under a path that starts with its host's name, and for the geocoder."""
    with Server() as server:
        for name, provider in providers.PROVIDERS.items():
            address = re.sub("^https:/", server.url, provider.address)
            monkeypatch.setitem(providers.PROVIDERS, name, provider._replace(address=address))
        monkeypatch.setenv("WGTERRAIN_GEOCODER", server.url)
        monkeypatch.setattr(places, "NOMINATIM", server.url)
        monkeypatch.setattr(client, "PAUSES_S", (0.001,) * 4)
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
