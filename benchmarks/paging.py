"""Worlds larger than the pool, against resident ones: preparation, start, frame time and memory.

    paging.py [SAMPLES ...]     of the large worlds; 16385 by default

A large world is the benchmark landscape, repeated at its 2 m cells. Every run is a process of its own, with
the default material and settings and the flight of peer_scene.py. The three sizes take turns, and the ratios
are of medians. A world of 16385 samples a side takes 3 GB in the temporary folder, and one of 32769 12 GB.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import peer_scene

ROUNDS = 5


def write_world(path, samples):
    tile = peer_scene.landscape(4097)[:-1, :-1]
    with path.open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (samples, samples)}
        np.lib.format.write_array_header_1_0(file, header)
        for row in range(samples):
            file.write(np.resize(tile[row % len(tile)], samples).tobytes())


def fly(path, cell_m):
    import wgterrain as wt

    cameras, ms = peer_scene.flight(), []
    renderer = wt.Renderer(wt.Scene.open(path, cell_size=cell_m))
    renderer.render(cameras[0])
    first_picture = time.time()
    for camera in cameras[1:]:
        start = time.perf_counter()
        renderer.render(camera)
        ms.append((time.perf_counter() - start) * 1e3)
    # The high-water mark counts mapped pages too, and unlike getrusage none of the parent's.
    peak_kb = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    print(json.dumps([first_picture, statistics.median(ms), max(ms), peak_kb / 1024]))


def run(name, path, cell_m, cache):
    start = time.time()
    command = [sys.executable, __file__, "--fly", str(path), str(cell_m)]
    done = subprocess.run(
        command, env=os.environ | {"WGTERRAIN_CACHE": cache}, stdout=subprocess.PIPE, check=True
    )
    first_picture, median_ms, worst_ms, peak_mb = json.loads(done.stdout)
    start_s = first_picture - start
    print(
        f"{name:24} {start_s:7.2f} s to the first picture, "
        f"{median_ms:4.0f} ms a frame, {worst_ms:4.0f} at worst, {peak_mb:5.0f} MB",
        flush=True,
    )
    return start_s, median_ms


def compare(samples, cache):
    write_world(path := Path(cache) / "world.npy", samples)
    worlds = {
        "1025": (peer_scene.landscape_path(1025), peer_scene.cell_m(1025)),
        "4097": (peer_scene.landscape_path(4097), 2),
        f"{samples}, a later start": (path, 2),
    }
    run("1025, to warm up", *worlds["1025"], cache)
    first_s, _ = run(f"{samples}, first start", path, 2, cache)
    rounds = [[run(name, *world, cache) for name, world in worlds.items()] for _ in range(ROUNDS)]
    (small_s, _), (_, resident_ms), (later_s, ms) = np.median(rounds, 0)
    print(
        f"{samples}: preparation {(first_s - later_s) / samples**2 * 1e9:.0f} ns a sample, "
        f"frame {ms / resident_ms:.2f}x that at 4097, "
        f"a later start {later_s / small_s:.2f}x that at 1025"
    )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--fly"]:
        fly(sys.argv[2], float(sys.argv[3]))
    else:
        for side in sys.argv[1:] or [16385]:
            with tempfile.TemporaryDirectory() as folder:
                compare(int(side), folder)
