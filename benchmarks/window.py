"""Measures the real window: window.py [moving] [edit] [memory] [--frames N] [--samples N] [--resizes N].

moving   frames a second on the demo at 1280 x 720, panel included, with keys held down
edit     what a 64 x 64 edit of the 4097 x 4097 landscape adds to a frame, as a share of that frame
memory   the resident size over 2,000 moving frames and 50 resizes

With no display: xvfb-run -a -s "-screen 0 1400x900x24" python benchmarks/window.py
"""

import argparse
import gc
import statistics
import time
from pathlib import Path

import glfw
import numpy as np
import peer_scene

from wgterrain.gpu.adapters import describe
from wgterrain.render.settings import Settings
from wgterrain.scene.demo import demo_scene
from wgterrain.viewer.app import App
from wgterrain.viewer.events import Event
from wgterrain.viewer.pacing import STILL

SIZE = (1280, 720)


def timed(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def come_to_rest(app):
    while not app.is_idle:
        app.step()


def travel(app, frames, keys):
    """The seconds of each frame, with each of the keys held for an equal share of them."""
    seconds = []
    for key in keys:
        app.controls.press(key)
        for _ in range(frames // len(keys)):
            start, presents = time.perf_counter(), app.presents
            while app.presents == presents:
                app.step()
            seconds.append(time.perf_counter() - start)
        app.controls.release(key)
    return seconds


def moving(options):
    frames = options.frames or 200
    with App(demo_scene(), SIZE, Settings()) as app:
        print(f"moving: the demo on {describe(app.window.adapter)}")
        app._route(Event("move", (800.0, 500.0)))  # so that the panel reads the ground under the pointer
        for mode in "orbit", "walk":
            app.editor.go_home()
            app.editor.set_mode(mode)
            come_to_rest(app)
            used = time.process_time()
            seconds = travel(app, frames, "wdsa")
            used, picture = (time.process_time() - used) / len(seconds), app.painter.picture
            come_to_rest(app)
            print(
                f"  {mode:5} {len(seconds) / sum(seconds):5.1f} frames a second; median "
                f"{1e3 * statistics.median(seconds):.0f} ms, p95 {1e3 * np.quantile(seconds, 0.95):.0f} ms, "
                f"{1e3 * used:.0f} ms of CPU; ended at {picture.width} x {picture.height}; "
                f"the still picture takes {app._frame_ms:.0f} ms"
            )


def edit(options):
    scene = peer_scene.scene(options.samples, splat=False)
    scene.camera, terrain = peer_scene.flight()[0], scene.terrain
    bump = np.outer(np.hanning(64), np.hanning(64)).astype(np.float32)
    rng = np.random.default_rng(0)
    with App(scene, SIZE, Settings()) as app:
        print(f"edit: 64 x 64 of {options.samples} x {options.samples}")
        come_to_rest(app)
        travel(app, 40, "ad")

        def frame(quality, is_edited):
            if is_edited:
                row, col = (rng.uniform(0.4, 0.6, 2) * (options.samples - 64)).astype(int)
                terrain.edit(row, col, terrain.heights[row : row + 64, col : col + 64] + bump)
            app._draw(quality, time.monotonic())

        for name, quality in ("moving", app.quality), ("still", STILL):
            frame(quality, True)
            pairs = [[timed(frame, quality, is_edited) for is_edited in (False, True)] for _ in range(9)]
            plain, added = np.median(pairs, 0)[0], np.median(np.diff(pairs))
            print(
                f"  {name:6} frame {1e3 * plain:.0f} ms; an edit adds {1e3 * added:.0f} ms, "
                f"{added / plain:.2f} frames"
            )


def resident_mb():
    gc.collect()
    return int(Path("/proc/self/status").read_text().split("VmRSS:")[1].split()[0]) / 1024


def memory(options):
    """Every tenth ends at the first size and at rest, so the readings are of like states."""
    frames, rng, readings = options.frames or 2000, np.random.default_rng(0), []
    with App(demo_scene(), SIZE, Settings()) as app:
        for _ in range(11):
            turns = max(options.resizes // 10, 1)
            for turn in range(turns):
                size = SIZE if turn == turns - 1 else rng.integers((400, 300), SIZE).tolist()
                glfw.set_window_size(app.window._handle, *size)
                travel(app, max(frames // 10 // turns, 2), "ad")
            app.editor.go_home()
            come_to_rest(app)
            readings.append(resident_mb())
    print(f"memory: MB after a warm-up, and after each tenth of {frames:,} frames and {10 * turns} resizes")
    print("  " + " ".join(f"{mb:.0f}" for mb in readings))
    print(f"  the second half's peak is {max(readings[6:]) / max(readings[:6]):.3f} of the first half's")


def main():
    parts = {"moving": moving, "edit": edit, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=parts)
    parser.add_argument("--frames", type=int)
    parser.add_argument("--samples", type=int, default=4097)
    parser.add_argument("--resizes", type=int, default=50)
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)


if __name__ == "__main__":
    main()
