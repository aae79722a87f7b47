"""Measures how much a slow move shimmers, over that of a commit.

Shimmer is the mean gap, in levels of 255, between a film's change from frame to frame and that of the same
version's film with 4 x 4 samples a pixel. Each side draws at the settings that its films have by default.
The pictures are the middle of a 1280 x 720 frame, and move by about a third of a pixel.
"""

import argparse
import json
import math
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import sides
from processes import output_of

import wgterrain as wt

SIZE = 320, 180
FOCAL_PX = 772
CELL_M = 6.0
# On the demo's ground: the eye's place and height, the place looked at (else the summit), and any woods.
MOVES = {
    "woods, near": ((4300, 900), 60, (4100, 1250), True),
    "woods, far": ((4300, 900), 300, (3500, 2200), True),
    "bare rock": ((3200, 4200), 500, (2600, 5600), False),
    "ridges": ((4300, 900), 500, None, False),
}


def film(scene, move, frames, **settings):
    place, above, aim, _ = move
    eye = np.array([*place, scene.terrain.height_at(*place) + above])
    heights = scene.terrain.heights[:]
    row, column = np.unravel_index(np.nanargmax(heights), heights.shape)
    aim = aim or np.multiply((column, len(heights) - 1 - row), scene.terrain.cell_size)
    target = np.array([*aim, scene.terrain.height_at(*aim)])
    side = np.cross(target - eye, (0, 0, 1))
    step = (side / np.linalg.norm(side) + (0, 0, 0.5)) * 0.3 * np.linalg.norm(target - eye) / FOCAL_PX
    fov = math.degrees(2 * math.atan(SIZE[1] / 2 / FOCAL_PX))
    cameras = [wt.Camera(eye + n * step, target + n * step, fov) for n in range(frames)]
    with wt.Renderer(scene, SIZE, **settings) as renderer:
        renderer.render(cameras[0])
        start = time.process_time()
        pictures = np.array([renderer.render(camera).scene for camera in cameras], float)
        return np.diff(pictures, axis=0), (time.process_time() - start) / frames


def measure(heights, frames, others):
    from wgterrain import limits

    bare, figures = wt.Scene(wt.Terrain(np.load(heights), CELL_M)), {}
    trees = ("builtin:fir", 0.012, 21), ("builtin:broadleaf", 0.003, 15)
    woods = replace(bare, vegetation=[wt.Vegetation(mesh=m, per_m2=n, height=h) for m, n, h in trees])
    for name, move in MOVES.items():
        scene = woods if move[-1] else bare
        true, _ = film(scene, move, frames, supersample=4)
        figures[name] = []
        for factor in getattr(limits, "FILM_SUPERSAMPLE", 1), *others:
            changes, seconds = film(scene, move, frames, supersample=factor)
            figures[name].append((factor, abs(changes - true).mean(), seconds))
    return figures


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("other", nargs="?", default="d0f9212", metavar="COMMIT")
parser.add_argument("--frames", type=int, default=4)
parser.add_argument("--also", type=int, nargs="*", default=[], metavar="N", help="other --supersample values")
parser.add_argument("--side", help=argparse.SUPPRESS)
options = parser.parse_args()
if options.side:
    print(json.dumps(measure(options.side, options.frames, options.also)))
    sys.exit()

with tempfile.TemporaryDirectory(prefix="wgterrain-sides-") as scratch:
    from wgterrain.procedural.landscape import landscape

    np.save(heights := Path(scratch, "heights.npy"), landscape().heights)
    command = sys.executable, __file__, "--side", heights, "--frames", options.frames, "--also"
    ours, theirs = (
        json.loads(output_of(*command, *also, env=sides.install(source, Path(scratch, name)))[0])
        for name, source, also in (("checkout", sides.CHECKOUT, options.also), ("other", options.other, []))
    )
print(f"The checkout over {options.other}")
for name, ((_, before, before_s),) in theirs.items():
    for factor, now, seconds in ours[name]:
        cost = f"{seconds / before_s:.1f} times the CPU time"
        print(f"  {name:12} {factor} x {factor}: {now / before:.2f} ({now:.3f} against {before:.3f}), {cost}")
