"""wgterrain on the peer scene, or with its default material where there is no --splat.

against.py runs this on other commits too, so it keeps to the public API.
"""

import runpy
import statistics

import flying
import numpy as np
from flying import peer_scene
from frame_clock import FrameClock

import wgterrain as wt

options = flying.arguments(
    backend={"help": "the graphics API"},
    size={"type": int, "nargs": 2, "default": peer_scene.SIZE},
    ground={"help": "an .npy in which to mark the first picture's ground"},
    weigher={"help": "a script whose splat_inputs is to make the weights"},
)
heights = np.load(options.heights, mmap_mode="r")
weights = None
if options.weigher:
    weights = runpy.run_path(options.weigher)["splat_inputs"](heights, options.cell)[0]
scene = peer_scene.scene_of(heights, options.cell, options.splat, weights)
del heights, weights
renderer = wt.Renderer(scene, backend=options.backend, **peer_scene.SETTINGS | {"size": tuple(options.size)})
clock, times = FrameClock(), []


def draw(eye, target):
    frame, ms = clock.time(lambda: renderer.render(wt.Camera(eye, target, options.fov)))
    times.append(ms)
    return frame.scene


def more():
    if options.ground:
        frame = renderer.render(wt.Camera(options.eye, options.target, options.fov), gbuffer=True)
        np.save(options.ground, frame.label > 0)
    keys = ("encode", "submit") if options.frames else ()
    return {f"{key}_ms": statistics.median(ms[key] for ms in times[1:]) for key in keys}


flying.fly("wgterrain", options, draw, more)
