"""wgterrain on the peer scene, or with its default material where there is no --splat."""

import runpy
import statistics
import time

import flying
import numpy as np
from flying import peer_scene

import wgterrain as wt
from wgterrain.gpu.commands import Commands

options = flying.arguments(
    backend="the graphics API",
    ground="an .npy in which to mark the first picture's ground",
    weigher="a script whose splat_inputs is to make the weights",
)
heights = np.load(options.heights, mmap_mode="r")
weights = None
if options.weigher:
    weights = runpy.run_path(options.weigher)["splat_inputs"](heights, options.cell)[0]
scene = peer_scene.scene_of(heights, options.cell, options.splat, weights)
del heights, weights
renderer = wt.Renderer(scene, backend=options.backend, **peer_scene.SETTINGS)
began, encoded, submitted = [], [], []


class Clocked(Commands):
    def submit(self):
        encoded.append(time.thread_time() - began[-1])
        super().submit()
        submitted.append(time.thread_time() - began[-1])


def draw(eye, target):
    began.append(time.thread_time())
    return renderer.render(wt.Camera(eye, target, options.fov)).scene


def more():
    figures = {"adapter": renderer._stills.adapter}
    if options.frames:
        figures["encode_ms"] = statistics.median(encoded[1:]) * 1e3
        figures["submit_ms"] = statistics.median(submitted[1:]) * 1e3
    if options.ground:
        frame = renderer.render(wt.Camera(options.eye, options.target, options.fov), gbuffer=True)
        np.save(options.ground, frame.label > 0)
    return figures


renderer._stills.driver.commands = Clocked
flying.fly("wgterrain", options, draw, more)
