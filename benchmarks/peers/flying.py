"""What the drivers share: their arguments, and timing a flight. See ../peers.py."""

import argparse
import json
import os
import resource
import statistics
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image

sys.path.append(str(Path(__file__).parents[1]))
import peer_scene

SKY = (0.6, 0.75, 0.9)
_RSS_A_MB = 2**20 if sys.platform == "darwin" else 2**10


def arguments(**switches):
    (eye, target), (second_eye, _) = peer_scene.poses(1)
    parser = argparse.ArgumentParser()
    parser.add_argument("heights", help="a north-first .npy")
    parser.add_argument("--cell", type=float, required=True)
    parser.add_argument("--splat", action="store_true")
    parser.add_argument("--frames", type=int, default=peer_scene.FRAMES)
    parser.add_argument("--budget", type=float, default=40, help="seconds after which the flight ends")
    parser.add_argument("--eye", type=float, nargs=3, default=eye)
    parser.add_argument("--target", type=float, nargs=3, default=target)
    parser.add_argument("--fov", type=float, default=peer_scene.FOV)
    parser.add_argument("--png")
    for name, keys in switches.items():
        parser.add_argument(f"--{name}", **keys)
    options = parser.parse_args()
    options.step = np.subtract(second_eye, eye)
    return options


def south_first(options):
    return np.ascontiguousarray(np.load(options.heights)[::-1], np.float32)


def vertex_colors(heights, options):
    """uint8, for renderers with no splat material: the layers' mean colours, by weight or else by height."""
    colors = np.array(list(peer_scene.COLORS.values()), np.float32)
    if options.splat:
        return (peer_scene.weights(heights, options.cell).reshape(-1, 4) @ colors).astype(np.uint8)
    ramp = np.column_stack([np.interp(range(256), [0, 85, 170, 255], channel) for channel in colors.T])
    steps = ((heights - heights.min()) * (255 / np.ptp(heights))).astype(np.uint8)
    return (ramp * 255).astype(np.uint8)[steps.ravel()]


def vertex_normals(heights, cell):
    north, east = np.gradient(heights, cell)
    scale = 1 / np.sqrt(1 + east * east + north * north)
    return np.dstack([-east * scale, -north * scale, scale]).reshape(-1, 3)


def fly(name, options, draw, more=dict):
    """`draw(eye, target)` gives the picture as an array. Prints one line of JSON, with `more()` in it."""
    eye, target = np.array(options.eye, float), np.array(options.target, float)
    picture = draw(eye, target)
    if options.png:
        Image.fromarray(np.ascontiguousarray(picture[..., :3])).save(options.png)
    setup_s, seconds = time.time() - float(os.environ["DRIVER_STARTED"]), []
    while len(seconds) < options.frames and sum(seconds) < options.budget:
        eye, target, start = eye + options.step, target + options.step, time.perf_counter()
        draw(eye, target)
        seconds.append(time.perf_counter() - start)
    figures = {
        "peer": name,
        "setup_s": setup_s,
        "median_ms": statistics.median(seconds) * 1e3 if seconds else None,
        "frames": len(seconds),
        "peak_rss_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _RSS_A_MB,
    }
    print(json.dumps(figures | more()), flush=True)
