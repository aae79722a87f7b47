"""What the invented relief and the native plants add to a frame's CPU time on foot, turn about.

    python benchmarks/on_foot.py FOLDER [VIEW...] [--size W H] [--rounds N]

FOLDER and each VIEW are as examples/real_places.py takes them. Together, the two should cost at most 2.5x.
"""

import argparse
import sys
import time
from contextlib import ExitStack
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "examples"))

from real_places import NOON, open_place, standing

import wgterrain as wt

VIEWS = [
    "rainier:flat",
    "rainier:cliff",
    "zion:flat",
    "zion:cliff",
    "everest:cliff",
    "colorado:flat",
    "gabon:flat",
]
# The relief's strength, and whether there are plants.
LOOKS = {"bare": (0, False), "detail": (1, False), "both": (1, True)}


def seconds_of(renderer, camera):
    start = time.process_time()
    renderer.render(camera)
    return time.process_time() - start


def measure(folder, view, size, rounds):
    """Each look's quickest frame."""
    place, _, how = view.partition(":")
    with ExitStack() as stack:
        shots = []
        for detail, has_plants in LOOKS.values():
            scene = open_place(folder, place, on_foot=False)
            scene.terrain.detail, scene.sun = detail, NOON
            scene.vegetation = [wt.Vegetation(mesh="builtin:native")] * has_plants
            renderer = stack.enter_context(wt.Renderer(scene, size))
            shots.append((renderer, standing(scene.terrain, how == "cliff", place)))
        times = [[seconds_of(*shot) for shot in shots] for _ in range(1 + rounds)]
    return [min(column) for column in zip(*times[1:], strict=True)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("views", nargs="*", default=VIEWS)
    parser.add_argument("--size", nargs=2, type=int, default=(1280, 720))
    parser.add_argument("--rounds", type=int, default=5)
    given = parser.parse_args()
    print(f"{'':15}", *(f"{look:>16}" for look in LOOKS))
    for view in given.views:
        row = measure(given.folder, view, tuple(given.size), given.rounds)
        print(f"{view:15}", *(f"{1000 * one:5.0f} ms ({one / row[0]:.2f}x)" for one in row), flush=True)
