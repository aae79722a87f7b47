"""What editing costs, in CPU time: levels.py [strokes] [props] [--samples N] [--rounds N].

strokes  what a frame of each tool's stroke adds to a moving frame of the window, at 1280 x 720 with the panel
props    a headless frame after one prop of 20,000 has moved, over one after none has
"""

import argparse
import time
from dataclasses import replace

import numpy as np
import peer_scene
from rendercanvas.offscreen import RenderCanvas

import wgterrain as wt
from wgterrain.render.settings import Settings
from wgterrain.viewer import layering
from wgterrain.viewer.app import App
from wgterrain.viewer.canvas import CanvasWindow
from wgterrain.viewer.picking import ground_under

SIZE = (1280, 720)
RUN = 8  # frames that are timed together, since the window relights a stroke once in so many


def compare(name, frame, rounds):
    def timed(run, is_edited):
        start = time.process_time()
        for turn in run:
            frame(turn, is_edited)
        return (time.process_time() - start) / RUN

    for turn in range(2):  # the first of each makes its maps and its shaders
        frame(turn, True)
    turns = np.arange(2, 2 + rounds * RUN).reshape(rounds, RUN)
    pairs = [[timed(run, is_edited) for is_edited in (False, True)] for run in turns]
    plain, added = np.median(pairs, 0)[0], np.median(np.diff(pairs))
    print(f"  {name:8} frame {1e3 * plain:.0f} ms, edit {1e3 * added:.1f} ms: {added / plain:.2f} frames")


def strokes(options):
    scene = peer_scene.scene(options.samples, splat=False)
    scene.camera = peer_scene.flight()[0]
    with App(scene, SIZE, Settings(), canvas=CanvasWindow(RenderCanvas(size=SIZE), None, None)) as app:
        editor, sculptor = app.editor, app.editor.sculptor
        quality = app.pacer.plan(True, 0, SIZE)
        x, y, _ = ground_under(scene.terrain, editor.view, (800, 500))
        print(f"strokes: 64 samples wide, on {options.samples} x {options.samples}")

        def frame(turn, is_edited):
            app.painter.frames = turn - 1  # each run ends with its own relighting
            if is_edited:
                sculptor.dab(x + turn * sculptor.radius_m / 4, y, 0.06)
            app._draw(quality, time.monotonic())

        for tool in options.tools:
            if tool == "plant":
                layering.add_plants(scene, "fir")
            editor.set_brush(tool)
            compare(tool, frame, options.rounds)
        editor.history.mark_saved()


def props(options):
    scene, rng = peer_scene.scene(1025, splat=False), np.random.default_rng(0)
    places = rng.uniform(0, 1024 * scene.terrain.cell_size[0], (20_000, 2))
    scene.props = [wt.Prop("builtin:rock", place) for place in places]
    with wt.Renderer(scene, (640, 360)) as renderer:
        print("props: one of 20,000 moves, at 640 x 360")

        def frame(turn, is_edited):
            if is_edited:
                moved = list(scene.props)
                moved[turn] = replace(moved[turn], position=places[-turn])
                scene.props = moved
            renderer.render(peer_scene.flight()[0])

        compare("move", frame, options.rounds)


def main():
    parts = {"strokes": strokes, "props": props}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=parts)
    parser.add_argument("--samples", type=int, default=4097)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--tools", nargs="+", default=["raise", "smooth", "erode", "paint", "hole", "plant"])
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)


if __name__ == "__main__":
    main()
