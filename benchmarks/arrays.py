"""The CPU time of a frame with each array and each lens, over that of the lit picture alone."""

import argparse
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import wgterrain as wt
from wgterrain.apps.options import parse_size
from wgterrain.batch.recipe import Recipe
from wgterrain.scene.framing import framed

LISTS = "depth", "label", "instance", "geometric_normal", "radiance", "flow", "flow,occluded"
BARREL = -0.2, 0.05, 0, 0, 0

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("input", nargs="?", type=Path)
parser.add_argument("--size", type=parse_size, default="1280x720")
parser.add_argument("--rounds", type=int, default=5)
options = parser.parse_args()

scene = Recipe(options.input).open()
camera = framed(scene, options.size)
onward = replace(camera, eye=np.add(camera.eye, (5, 5, 0)))
with wt.Renderer(scene, options.size) as renderer:
    draw = partial(renderer.render, camera)
    cases = {"the picture": draw, "gbuffer=True": partial(draw, gbuffer=True)}
    cases |= {names: partial(draw, gbuffer=names.split(","), flow_to=onward) for names in LISTS}
    cases["a distorted lens"] = partial(renderer.render, replace(camera, distortion=BARREL))
    cases["a panorama"] = partial(renderer.render, wt.Camera.panorama(camera.eye))
    seconds = {name: [] for name in cases}
    for name, case in cases.items():
        for _ in range(options.rounds + 1):  # the first compiles
            start = time.process_time()
            case()
            seconds[name].append(time.process_time() - start)
medians = {name: np.median(times[1:]) for name, times in seconds.items()}
for name, median in medians.items():
    print(f"{name:18} {median * 1e3:7.0f} ms {median / medians['the picture']:5.2f}x")
