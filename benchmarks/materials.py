"""Times ground materials: materials.py [--size WxH] [--frames N] [--backend NAME] [--cpu].

The scenes of a table take turns, frame by frame, and the medians are compared. `--cpu` counts the process's
CPU time, which other work on the machine disturbs less than it does the clock.
"""

import argparse
import statistics
import time

import numpy as np

import wgterrain as wt

SIDE, CELL_M = 513, 2.0
FLYING = wt.Camera((200, 150, 75), (520, 560, 0))


def terrain():
    x, y = np.meshgrid(*[np.arange(SIDE) * CELL_M] * 2)
    return wt.Terrain(25 * np.sin(x / 97) * np.cos(y / 131) + 4 * np.sin(x / 17 + y / 29), CELL_M)


def weights(count):
    """Four patterns of round pages, so at most four layers meet. With 16, each pattern has four."""
    x, y = np.meshgrid(*[np.arange(2 * SIDE) / 90] * 2)
    painted = np.zeros((*x.shape, count), np.uint8)
    for pattern in range(4):
        (column, u), (row, v) = np.divmod(x + pattern % 2 / 2, 1), np.divmod(y + pattern // 2 / 2, 1)
        layer = (pattern + 4 * (column % 2 + 2 * (row % 2)).astype(int)) % count
        share = np.clip(1 - np.hypot(u - 0.5, v - 0.5) / 0.47, 0, 1)
        np.put_along_axis(painted, layer[..., None], np.uint8(255 * share[..., None]), axis=2)
    return [painted[..., first : first + 4] for first in range(0, count, 4)]


def splat(count, heights=False, **keys):
    rng = np.random.default_rng(0)
    images = rng.integers(0, 256, (count, 512, 512, 4), np.uint8)
    layers = [wt.Layer(albedo=image, height_map="albedo" if heights else None) for image in images]
    return wt.Material("splat", layers, weights(count), **keys)


def compare(title, cases, options, camera=FLYING):
    """`cases` gives each name a material and a tier. The others are held against the first."""
    size, ground = tuple(map(int, options.size.split("x"))), terrain()
    clock = time.process_time if options.cpu else time.perf_counter
    renderers = {
        name: wt.Renderer(wt.Scene(ground, material), size, backend=options.backend, tier=tier)
        for name, (material, tier) in cases.items()
    }
    times, passes = {name: [] for name in cases}, {}
    for _ in range(options.frames + 1):
        for name, renderer in renderers.items():
            start = clock()
            passes[name] = renderer.render(camera).stats.passes
            times[name].append(1e3 * (clock() - start))
    print(title)
    medians = {name: statistics.median(ms[1:]) for name, ms in times.items()}
    for name, ms in medians.items():
        print(f"  {name:28} {ms:7.1f} ms  {ms / next(iter(medians.values())):5.2f}x  {passes[name]} pass(es)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--frames", type=int, default=15)
    parser.add_argument("--backend")
    parser.add_argument("--cpu", action="store_true")
    options = parser.parse_args()

    for title, material in ("Four painted layers", splat(4)), ("The built-in layers", wt.Material()):
        compare(title, {f"tier {tier}": (material, tier) for tier in ("full", 6, 4, 3, 2)}, options)
    counts = {f"{count} layers": (splat(count), "full") for count in (4, 16)}
    compare("Layers of which at most four meet (at most 1.3x)", counts, options)
    effects = {
        "no height maps": splat(4),
        "height maps, parallax off": splat(4, heights=True),
        "height blending": splat(4, heights=True, blend="height"),
        "parallax": splat(4, heights=True, parallax=True),
    }
    z = terrain().height_at(200, 150)
    cases, walking = (
        {name: (it, "full") for name, it in effects.items()},
        wt.Camera((200, 150, z + 1.7), (203, 154, z)),
    )
    compare("Effects at walking height (parallax off costs nothing)", cases, options, walking)


if __name__ == "__main__":
    main()
