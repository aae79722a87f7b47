"""Times a 2049 x 2049 fetch against a loopback server that delays each answer, and takes its peak memory.

    python benchmarks/fetching.py [--memory]

Each fetch runs in a new process with an empty cache. The bound is twice what the delays alone need at the
client's number of connections, plus three seconds.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from tile_server import Server, encoded, ground, height_tile

from wgterrain.sources.client import CONNECTIONS

DELAY_S = 0.05
CHILD = """
import json, pathlib, re, sys, time
from wgterrain.sources.fetching import Request, fetch_place
fetch_place(Request("46, 9", **json.loads(sys.argv[1])), pathlib.Path(sys.argv[2]))
print(time.process_time(), int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024)
"""


def run(server, title, **keys):
    server.requests.clear()
    keys = {"cover": None, "imagery": None} | keys
    with tempfile.TemporaryDirectory() as folder:
        start, command = (
            os.times().elapsed,
            [sys.executable, "-c", CHILD, json.dumps(keys), f"{folder}/place"],
        )
        said = subprocess.check_output(command, env=os.environ | {"WGTERRAIN_CACHE": folder})
        wall = os.times().elapsed - start
    (cpu, megabytes), count = map(float, said.split()), len(server.requests)
    bound = 2 * count * DELAY_S / CONNECTIONS + 3
    print(f"| {title} | {count} | {wall:.1f} | {bound:.1f} | {cpu:.1f} | {megabytes:.0f} |", flush=True)


def main():
    """Every tile of a kind is the same, so that the server costs next to nothing."""
    random = np.random.default_rng(0)

    def rough(side, kind):
        def world(lon, lat):
            return ground(lon, lat) + random.normal(0, 0.3, lon.shape)

        return height_tile(13, 4300, 2914, side, world, kind=kind)

    photo = encoded(random.integers(60, 120, (256, 256, 3), np.uint8), "JPEG")
    classes = encoded(np.kron(random.integers(1, 6, (32, 32)) * 10, np.ones((8, 8))).astype("u1"))
    tiles = {"webp": rough(512, "WEBP"), "png": rough(256, "PNG"), "photo": photo, "classes": classes}
    with Server() as server:
        server.tiles = {name: lambda *_, body=body: body for name, body in tiles.items()}
        server.delay_s = DELAY_S
        webp, png, photo, classes = map(server.template, tiles)
        print("| Fetch | Requests | Seconds | Bound | CPU seconds | Peak MB |", "|---" * 6 + "|", sep="\n")
        run(server, "Heights, 512 px WebP", heights=webp)
        run(server, "Heights, 256 px PNG", heights=png)
        run(server, "Heights, cover and imagery", heights=webp, cover=classes, imagery=photo)
        if "--memory" in sys.argv:
            run(server, "Radius 200 km", heights=webp, radius=200_000)
            for radius in 20_000, 40_000:
                run(
                    server,
                    f"Radius {radius // 1000} km in 10 m cells",
                    heights=webp,
                    radius=radius,
                    cell_size=10,
                )


if __name__ == "__main__":
    main()
