"""A loopback server of tiles, files and names, which can be told to misbehave, and its world."""

import io
import json
import math
import re
import threading
import time
from collections import Counter
from functools import lru_cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import numpy as np
from PIL import Image

from wgterrain.sources import client, places, providers

NAMES = [
    {"lat": "45.9766", "lon": "7.6585", "display_name": "Matterhorn, Zermatt, Schweiz"},
    {"lat": "41.8105", "lon": "-115.3744", "display_name": "Matterhorn, \x1b[2JElko County\n[water]"},
]


def ground(lon, lat):
    """Hills about 3 km apart with slopes of up to 0.6, which join at the date line."""
    return 1000 + 300 * np.sin(np.radians(lon) * 9000) + 200 * np.sin(lat * 200)


def tile_lonlat(zoom, x, y, side):
    """Of the pixels' centres."""
    across, down = ((index + (np.arange(side) + 0.5) / side) / 2**zoom for index in (x, y))
    return np.meshgrid(across * 360 - 180, np.degrees(np.arctan(np.sinh(math.pi * (1 - 2 * down)))))


def encoded(pixels, kind="PNG"):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, compress_level=1, lossless=True, method=0, quality=90)
    return file.getvalue()


@lru_cache(512)
def height_tile(zoom, x, y, side=64, world=ground, encoding="terrarium", kind="PNG"):
    heights = world(*tile_lonlat(zoom, x, y, side))
    packed = np.rint((heights + 32768) * 256 if encoding == "terrarium" else (heights + 10000) * 10).astype(
        int
    )
    return encoded(np.dstack([packed >> 16, packed >> 8 & 255, packed & 255]).astype("u1"), kind)


def image_tile(zoom, x, y, side=64, kind="PNG"):
    """Red follows the ground's height."""
    red = (ground(*tile_lonlat(zoom, x, y, side)) - 400) / 5
    return encoded(np.dstack([red.round(), 0 * red + 120, 0 * red + 60]).astype("u1"), kind)


class Server(ThreadingHTTPServer):
    """`/NAME/Z/X/Y` is `tiles[NAME](z, x, y)`, and any other path is in `files`.

    `fault(request)` may return a status, headers and a body to send in place of the right ones.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.tiles = {"heights": height_tile, "imagery": image_tile}
        self.files, self.requests, self.counts = {}, [], Counter()
        self.fault, self.delay_s = lambda request: None, 0
        self.busy, self.most_busy, self.lock = 0, 0, threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def template(self, name="heights"):
        return f"{self.url}/{name}/{{z}}/{{x}}/{{y}}.png"

    def handle_error(self, *_):
        """Clients hang up."""

    def answer(self, request):
        if request.path == "/search":
            return (
                200,
                {},
                json.dumps(NAMES if "matterhorn" in request.query["q"][0].lower() else []).encode(),
            )
        found = re.search(r"(\w+)/(\d+)/(\d+)/(\d+)\.\w+$", request.path)
        body = self.tiles[found[1]](*map(int, found.groups()[1:])) if found else self.files.get(request.path)
        if body is None:
            return 404, {}, b"<html>Not found</html>"
        if span := re.fullmatch(r"bytes=(\d+)-(\d+)", request.headers.get("Range", "")):
            first, last = int(span[1]), min(int(span[2]), len(body) - 1)
            return 206, {"Content-Range": f"bytes {first}-{last}/{len(body)}"}, body[first : last + 1]
        return 200, {}, body


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        request = SimpleNamespace(
            path=url.path, host=url.netloc, query=parse_qs(url.query), headers=self.headers
        )
        with server.lock:
            server.requests.append(request)
            server.counts[url.path] += 1
            request.count, request.time = server.counts[url.path], time.time()
            server.busy += 1
            server.most_busy = max(server.most_busy, server.busy)
        time.sleep(server.delay_s)
        status, headers, body = server.fault(request) or server.answer(request)
        with server.lock:
            server.busy -= 1
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
        self.close_connection = "Content-Length" in headers

    def log_message(self, *_):
        pass


def stand_in(server, monkeypatch):
    """For every provider, under a path that starts with its host's name, and for the geocoder."""
    for name, provider in providers.PROVIDERS.items():
        address = re.sub("^https:/", server.url, provider.address)
        monkeypatch.setitem(providers.PROVIDERS, name, provider._replace(address=address))
    monkeypatch.setenv("WGTERRAIN_GEOCODER", server.url)
    monkeypatch.setattr(places, "NOMINATIM", server.url)
    monkeypatch.setattr(client, "PAUSES_S", (0.001,) * 4)


def misfit(terrain, world=ground):
    """Each sample's height, less the world's at its longitude and latitude."""
    rows, cols = np.indices(terrain.shape)
    lon, lat = terrain.to_lonlat(cols * terrain.cell_size[0], rows[::-1] * terrain.cell_size[1])
    return np.asarray(terrain.heights) - world(lon, lat)
