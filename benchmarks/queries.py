"""Times a million of each query: queries.py HEIGHTS [--cell-size METRES] [--count N].

Each time is also given as a multiple of fetching as many scattered samples with NumPy.
"""

import argparse
import statistics
import time

import numpy as np

from wgterrain.scene.terrain import Terrain


def seconds(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("heights")
    parser.add_argument("--cell-size", type=float)
    parser.add_argument("--count", type=int, default=1_000_000)
    options = parser.parse_args()
    terrain = Terrain.open(options.heights, cell_size=options.cell_size)
    count, rng = options.count, np.random.default_rng(0)
    extent = (np.array(terrain.shape[::-1]) - 1) * terrain.cell_size

    (x, y), (to_x, to_y) = (rng.random((2, count, 2)) * extent).transpose(0, 2, 1)
    ground = np.column_stack([x, y, terrain.height_at(x, y)])
    air = np.column_stack([to_x, to_y, np.full(count, np.nanmax(ground[:, 2]) + extent.max() / 50)])
    level = rng.normal(size=(count, 3)) * [1, 1, 0.05]
    plain = rng.random((4097, 4097), np.float32)
    fetch = min(seconds(plain.__getitem__, tuple(rng.integers(0, 4097, (2, count))))[0] for _ in range(3))

    print(f"{terrain!r}, {count:,} queries; NumPy fetches as many samples in {fetch * 1e3:.1f} ms")
    first, _ = seconds(terrain.raycast, air[0], ground[0] - air[0])
    for name, *call in (
        ("height_at", terrain.height_at, x, y),
        ("normal_at", terrain.normal_at, x, y),
        ("raycast, from the air", terrain.raycast, air, ground - air),
        ("raycast, level, 2 m up", terrain.raycast, ground + np.array([0, 0, 2]), level),
    ):
        taken, result = seconds(*call)
        found = np.isfinite(result).mean()
        print(f"{name:24} {taken:7.3f} s {taken / fetch:6.0f} fetches {found:5.0%} on the ground")
    singles = [seconds(terrain.raycast, a, b - a)[0] for a, b in zip(air[:200], ground, strict=False)]
    median = statistics.median(singles)
    print(f"one ray: {first * 1e3:.1f} ms the first time, then a median of {median * 1e3:.1f} ms")


if __name__ == "__main__":
    main()
