"""Times to_mesh against pymartini at the same true error: export.py HEIGHTS.npy [--peer PYTHON].

The heights are a square of 2**n + 1 samples with no voids. pymartini meshes them at each of its thresholds,
the true error of that mesh is measured at every sample, and to_mesh is then asked for that error.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import trimesh  # noqa: F401  (to_mesh imports it, and neither side's imports are timed)

from wgterrain.scene.terrain import Terrain

PEER = """
import sys, time, numpy as np, pymartini
heights, marks = np.load(sys.argv[1]).astype("f4"), [time.perf_counter()]
martini = pymartini.Martini(len(heights))
marks.append(time.perf_counter())
vertices, faces = martini.create_tile(heights).get_mesh(float(sys.argv[2]))
marks.append(time.perf_counter())
np.savez(sys.argv[3], corners=vertices.reshape(-1, 2)[faces.reshape(-1, 3)], seconds=np.diff(marks))
"""


def true_error(heights, corners):
    """The largest vertical gap at any sample. `corners` is `(n, 3, 2)`: columns and rows."""
    corners = corners.astype(np.int64)
    edges = (corners[:, 1:] - corners[:, :1]).reshape(-1, 4)
    shapes = np.sign(edges) @ [1, 3, 9, 27] + 81 * (np.abs(edges) @ [1, 1 << 14, 1 << 28, 1 << 42])
    order = np.argsort(shapes)
    worst = 0.0
    for group in np.split(order, np.flatnonzero(np.diff(shapes[order])) + 1):
        sides = edges[group[0]].reshape(2, 2)
        low, high = np.minimum(sides.min(axis=0), 0), np.maximum(sides.max(axis=0), 0)
        offsets = np.mgrid[low[0] : high[0] + 1, low[1] : high[1] + 1].reshape(2, -1).T
        weights = offsets @ np.linalg.inv(sides)
        weights = np.column_stack([1 - weights.sum(axis=1), weights])
        inside = weights.min(axis=1) > -1e-9
        for part in np.array_split(corners[group], len(group) * inside.sum() // 2**20 + 1):
            x, y = np.moveaxis(part[:, :1] + offsets[inside], -1, 0)
            gaps = heights[part[..., 1], part[..., 0]] @ weights[inside].T - heights[y, x]
            worst = max(worst, np.abs(gaps).max(initial=0))
    return worst


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("heights")
    parser.add_argument("--peer", default=sys.executable, help="a Python that has pymartini")
    parser.add_argument("--thresholds", type=float, nargs="+", default=[10, 3, 1, 0.5])
    options = parser.parse_args()
    heights = np.load(options.heights)
    terrain = Terrain(heights)

    print("pymartini: threshold, true error, triangles, seconds (set-up + mesh) | to_mesh | ratios of time")
    for threshold in options.thresholds:
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder) / "mesh.npz"
            subprocess.run([options.peer, "-c", PEER, options.heights, str(threshold), output], check=True)
            with np.load(output) as peer:
                corners, (set_up, meshing) = peer["corners"], peer["seconds"]
        error = true_error(heights, corners)
        start = time.perf_counter()
        mesh = terrain.to_mesh(error)
        taken = time.perf_counter() - start
        reached = true_error(heights[::-1], mesh.vertices[:, :2][mesh.faces])
        print(
            f"{threshold:5g} m {error:6.2f} m {len(corners):10,} {set_up:5.2f} + {meshing:4.2f} s"
            f" | {reached:6.2f} m {len(mesh.faces):10,} {taken:5.2f} s"
            f" | {taken / (set_up + meshing):.2f}x, or {taken / meshing:.2f}x without its set-up"
        )
        if reached > error + 1e-9:
            sys.exit("to_mesh exceeded its bound")


if __name__ == "__main__":
    main()
