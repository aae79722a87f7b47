"""A data set's time for each frame against drawing alone, and its memory over a long run: batch.py [INPUT].

Drawing alone is `renderer.render` in a loop, read-back included. Each batch is the real command, run in this
process on the same poses, and timed from its first frame to its last file, so that start-up is left out.
"""

import argparse
import contextlib
import io
import logging
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import psutil

import wgterrain as wt
from wgterrain.apps.main import main as command
from wgterrain.apps.options import parse_size
from wgterrain.batch.flight import orbit
from wgterrain.batch.recipe import Recipe
from wgterrain.scene.framing import framed

HEADER = "eye_x,eye_y,eye_z,target_x,target_y,target_z,fov,time"


class Stopwatch(logging.Handler):
    """The times of a run's first and last reports of progress."""

    def __init__(self):
        super().__init__()
        self.marks = []

    def emit(self, record):
        self.marks.append(time.perf_counter())


def run(folder, options, takes, output, size, *flags):
    """Seconds a frame, and the resident bytes over the run."""
    poses, resident, over = folder / "poses.csv", [], threading.Event()
    rows = [(*eye, *target, fov, seconds) for eye, target, fov, seconds in takes.poses()]
    np.savetxt(poses, rows, delimiter=",", header=HEADER, comments="")

    def watch():
        while not over.wait(0.05):
            if stopwatch.marks:
                resident.append(psutil.Process().memory_info().rss)

    log, stopwatch, watcher = (
        logging.getLogger("wgterrain.batch.progress"),
        Stopwatch(),
        threading.Thread(target=watch),
    )
    log.handlers, log.propagate = [stopwatch], False
    watcher.start()
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        scene = [options.input] if options.input else []
        line = ["render", *scene, "--cameras", poses, "-o", Path(scratch, output), "--size", size, *flags]
        with contextlib.redirect_stderr(io.StringIO()) as said:  # at a terminal there would be a bar instead
            status = command([str(word) for word in line])
        over.set()
    watcher.join()
    if status:
        raise SystemExit(said.getvalue())
    return (stopwatch.marks[-1] - stopwatch.marks[0]) / len(takes), resident


def draw(renderer, takes, gbuffer):
    start = time.perf_counter()
    for take in takes:
        renderer.render(take.camera, gbuffer=gbuffer, time=take.time)
    return (time.perf_counter() - start) / len(takes)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", nargs="?", type=Path)
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--frames", type=int, default=60)
    parser.add_argument("--long-size", default="640x360")
    parser.add_argument("--long-frames", type=int, default=1000)
    options = parser.parse_args()
    scene, size = Recipe(options.input).open(), parse_size(options.size)
    scene.camera = None
    takes = orbit(framed(scene, size), scene, options.frames / 30, 30)

    with tempfile.TemporaryDirectory() as scratch:
        long = orbit(framed(scene, size), scene, options.long_frames / 30, 30)
        resident = run(Path(scratch), options, long, "frames", options.long_size)[1]
        fifths = [part.max() / 1e6 for part in np.array_split(resident, 5)]
        print(f"peak resident MB in each fifth of {len(long)} frames at {options.long_size}:")
        print(*(f"{peak:.0f}" for peak in fifths), f"(last over first: {fifths[-1] / fifths[0]:.2f}x)")

        print(f"ms a frame over {len(takes)} frames at {options.size}: drawing alone, the batch, their ratio")
        with wt.Renderer(scene, size) as renderer:
            for name, output, flags in (
                ("PNG", "frames", []),
                ("PNG and .npz", "frames", ["--gbuffer"]),
                ("MP4", "flight.mp4", ["--supersample", 1]),
            ):
                draw(renderer, takes[:3], "--gbuffer" in flags)
                alone = draw(renderer, takes, "--gbuffer" in flags)
                batch = run(Path(scratch), options, takes, output, options.size, *flags)[0]
                print(f"{name:13} {alone * 1e3:7.1f} {batch * 1e3:7.1f} {batch / alone:5.2f}x")


if __name__ == "__main__":
    main()
