"""Times meadows against the bare frame: vegetation.py [--size WxH] [--frames N] [--backend NAME] [--cpu].

The scenes take turns, frame by frame, and the medians are compared. `--cpu` counts the process's CPU time,
which other work on the machine disturbs less than it does the clock.
"""

import argparse
import itertools
import statistics
import time

import numpy as np

import wgterrain as wt

CARDS = 50_000
DISTANCE_M = 150
CELL_M = 2.0


def scene_of(side, vegetation):
    """Rolling ground that is the same round its centre, whatever its size."""
    x, y = np.meshgrid(*[(np.arange(side) - side // 2) * CELL_M] * 2)
    heights = 3 * np.sin(x / 47) * np.cos(y / 61) + 40 * np.exp(-((x - 90) ** 2 + (y + 330) ** 2) / 2e4)
    return wt.Scene(wt.Terrain(heights, CELL_M), vegetation=vegetation)


def camera_over(scene, height_m, pitch):
    middle = scene.terrain.shape[0] // 2 * CELL_M
    eye = np.array([middle, middle, scene.terrain.height_at(middle, middle) + height_m])
    return wt.Camera(eye, eye + np.array([0.3, 1, -np.tan(np.radians(pitch))]))


def cards_drawn(renderer):
    return renderer._stills.driver.parts.cutouts.species[0].counts()["quads"]


def grass(per_m2):
    return [wt.Vegetation("builtin:grass", per_m2=per_m2, height=0.6, distance=DISTANCE_M)]


def density_in_view(renderer, scene, camera, size):
    """That puts CARDS of them in the frustum and within the distance, before any are thinned out."""
    x, y = (
        np.mgrid[-DISTANCE_M:DISTANCE_M, -DISTANCE_M:DISTANCE_M].reshape(2, -1) + np.array([camera.eye[:2]]).T
    )
    feet = np.column_stack([x, y, scene.terrain.height_at(x, y)])
    lens, rotation, shift = camera.to_opencv(size)
    seen = (feet @ rotation.T + shift) @ lens.T
    in_frustum = ((seen[:, :2] > 0) & (seen[:, :2] < seen[:, 2:] * size)).all(1)
    return CARDS / np.sum(in_frustum & (np.linalg.norm(feet - camera.eye, axis=1) < DISTANCE_M))


def density_drawn(renderer, scene, camera, size):
    """That leaves CARDS of them for the GPU to draw, after its thinning and culling."""
    per_m2 = 4.0
    while True:
        scene.vegetation = grass(per_m2)
        renderer.render(camera)
        if cards_drawn(renderer) >= CARDS:
            return per_m2
        per_m2 *= max(CARDS / cards_drawn(renderer), 1.02)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--frames", type=int, default=15)
    parser.add_argument("--backend")
    parser.add_argument("--cpu", action="store_true")
    options = parser.parse_args()
    size = tuple(map(int, options.size.split("x")))
    clock = time.process_time if options.cpu else time.perf_counter

    scenes = {"bare": scene_of(513, ()), "meadow": scene_of(513, ()), "large": scene_of(2049, ())}
    renderers = {name: wt.Renderer(scene, size, backend=options.backend) for name, scene in scenes.items()}
    views = ("walking", 1.7, 5), ("from 12 m", 12, 20)
    for (view, height_m, pitch), density in itertools.product(views, (density_in_view, density_drawn)):
        cameras = {name: camera_over(scene, height_m, pitch) for name, scene in scenes.items()}
        per_m2 = density(renderers["meadow"], scenes["meadow"], cameras["meadow"], size)
        scenes["meadow"].vegetation = scenes["large"].vegetation = grass(per_m2)
        times = {name: [] for name in scenes}
        for frame in range(options.frames + 1):
            for name, renderer in renderers.items():
                start = clock()
                renderer.render(cameras[name], time=frame / 30)
                times[name].append(1e3 * (clock() - start))
        bare, meadow, large = (statistics.median(times[name][1:]) for name in scenes)
        in_view = CARDS * per_m2 / density_in_view(None, scenes["meadow"], cameras["meadow"], size)
        print(f"{view}: {in_view:,.0f} cards in view, {cards_drawn(renderers['meadow']):,} of them drawn")
        print(f"  bare {bare:.1f} ms, meadow {meadow:.1f} ms: adds {meadow / bare - 1:.2f}x (at most 1.5x)")
        print(f"  16 times the area {large:.1f} ms: {large / meadow:.2f}x the meadow's (at most 1.2x)")


if __name__ == "__main__":
    main()
