"""One side of against.py: keeps a renderer open, and draws when it is asked to, a line of JSON at a time.

It must run on every commit, so it keeps to the public API, and to `Recipe` for the demo.
"""

import json
import statistics
import sys
from functools import partial

import numpy as np
import peer_scene
from frame_clock import FrameClock

import wgterrain as wt

RAINIER_SHAPE = (824, 884)


def track(terrain, start, end, height_m, target):
    """The camera at a share of the way from `start` to `end`, that high over the ground."""

    def camera_at(share):
        x, y = np.add(start, np.subtract(end, start) * share)
        return wt.Camera((x, y, terrain.height_at(x, y) + height_m), target)

    return camera_at


def peer(path):
    """The scene, the renderer's settings, and each view's track."""
    heights = np.load(path, mmap_mode="r")
    scene = peer_scene.scene_of(heights, peer_scene.cell_m(len(heights)))
    first, last = np.array(peer_scene.poses())[[0, -1]]
    views = {"flight": lambda share: wt.Camera(*(first + (last - first) * share), peer_scene.FOV)}
    return scene, peer_scene.SETTINGS, views


def demo(_):
    from wgterrain.batch.recipe import Recipe

    scene = Recipe().open()
    views = {
        "air": lambda share: wt.Camera((4300 - 100 * share, 900 + 250 * share, 2520), (3000, 4200, 2150)),
        "foot": track(scene.terrain, (4418, 1478), (4415, 1483), 1.7, (2750, 4400, 2330)),
    }
    return scene, {}, views


def dem(path):
    """The valleys south-east of Mount Rainier are flooded, and the summit is seen across them."""
    terrain = wt.Terrain.open(path)
    if terrain.shape != RAINIER_SHAPE:
        sys.exit(
            f"{path}: the views are of Mount Rainier at 30 m, in {RAINIER_SHAPE} samples; give that file"
        )
    plants = [
        wt.Vegetation(mesh="builtin:fir", layer="grass", per_m2=0.006, name="firs"),
        wt.Vegetation("builtin:grass", layer="grass", per_m2=8, height=0.5, name="meadow"),
    ]
    views = {
        "air": track(terrain, (22090, 1750), (22050, 1850), 40, (14000, 12000, 0)),
        "foot": track(terrain, (21971, 1797), (21970, 1801), 1.7, (11800, 10800, 1300)),
    }
    return wt.Scene(terrain, water=wt.Water(1150), vegetation=plants), {}, views


class Side:
    def open(self, name, path, size, backend):
        scene, settings, self.views = {"peer": peer, "demo": demo, "dem": dem}[name](path)
        self.renderer = wt.Renderer(scene, backend=backend, **settings | {"size": tuple(size)})
        self.clock = FrameClock()
        return {"views": list(self.views), "package": wt.__file__}

    def picture(self, view, share, path):
        self.renderer.render(self.views[view](share), time=share).save(path)
        return {}

    def burst(self, view, shares):
        """The median of each of the clock's times."""
        draws = [partial(self.renderer.render, self.views[view](share), time=share) for share in shares]
        times = [self.clock.time(draw)[1] for draw in draws]
        return {name: statistics.median(one[name] for one in times) for name in times[0]}

    def cover(self, view):
        """The share of the picture that each label has, half way."""
        frame = self.renderer.render(self.views[view](0.5), gbuffer=True)
        return {name: float(np.mean(frame.label == label)) for label, name in frame.legend.items()}


if __name__ == "__main__":
    side = Side()
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        print(json.dumps(getattr(side, method)(*arguments)), flush=True)
