"""The CPU time of the default look's start and frames, turn about with another checkout's.

python benchmarks/built_in_ground.py HEIGHTS PYTHON...

Each PYTHON is a command that runs an interpreter with some version of wgterrain, such as "env/bin/python".
"""

import shlex
import subprocess
import sys
import time

STARTS, ROUNDS = 6, 12


def serve(heights):
    """Prints the time to the first frame, and then that of a frame for each line that it reads."""
    import wgterrain as wt

    scene = wt.Scene.open(heights)
    with wt.Renderer(scene, (1280, 720)) as renderer:
        renderer.render()
        print(time.process_time(), flush=True)
        terrain = scene.terrain
        (rows, columns), (east_m, north_m) = terrain.shape, terrain.cell_size
        x, y = columns * east_m / 2, rows * north_m / 3
        z = terrain.height_at(x, y) + 1.7
        cameras = {
            "air": wt.Camera.around((x, y, z), 0.9 * x, 20, 60),
            "foot": wt.Camera((x, y, z), (x, y + 10, z - 1)),
        }
        for line in sys.stdin:
            start = time.process_time()
            renderer.render(cameras[line.strip()])
            print(time.process_time() - start, flush=True)


def main(heights, *pythons):
    commands = [[*shlex.split(python), __file__, heights] for python in pythons]
    # The first round fills the caches.
    starts = [[float(subprocess.check_output(one, input=b"")) for one in commands] for _ in range(STARTS)]
    times = {"start": [min(column) for column in zip(*starts, strict=True)]}
    children = [
        subprocess.Popen(one, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) for one in commands
    ]
    for child in children:
        child.stdout.readline()

    def frame(child, view):
        print(view, file=child.stdin, flush=True)
        return float(child.stdout.readline())

    for view in "air", "foot":
        rounds = [[frame(child, view) for child in children] for _ in range(ROUNDS)]
        times[view] = [sorted(column)[ROUNDS // 4] for column in zip(*rounds, strict=True)]
    for child in children:
        child.communicate()
    for name, row in times.items():
        print(f"{name:6}", *(f"{1000 * seconds:7.0f} ms ({seconds / row[0]:.2f}x)" for seconds in row))


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[2:] else serve(sys.argv[1])
