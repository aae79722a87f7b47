"""What the sky's keys and the sea add to a frame, and what looking for a sea adds to a start.

sky.py [ROUNDS]     CPU milliseconds, both cores summed, turn about on the peers' scene at 1025
"""

import statistics
import sys
import time

import numpy as np
import peer_scene

import wgterrain as wt
from wgterrain.heightfield.ocean import has_ocean
from wgterrain.scene.framing import framed
from wgterrain.scene.terrain import field_of

CASES = {
    "no keys": {},
    "no mist at the edge": {"sky": wt.Sky(haze=0)},  # the haze itself is still paid for
    "a plain background": {"sky": wt.Sky(background="white")},
    "clouds": {"sky": wt.Sky(clouds=0.4)},
    "fog": {"sky": wt.Sky(fog=350)},
    "a map": {"sky": wt.Sky(look="map")},
    "a lake": {"water": wt.Water(400)},
    "a sea": {"water": wt.Water(400, "backdrop")},
}


def cpu_ms(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return 1e3 * (time.process_time() - start)


def main(rounds=9):
    heights, renderers = np.load(peer_scene.landscape_path(1025)), {}
    for name, parts in CASES.items():
        scene = peer_scene.scene_of(heights, peer_scene.cell_m(1025))
        for key, part in parts.items():
            setattr(scene, key, part)
        renderers[name] = wt.Renderer(scene, **peer_scene.SETTINGS)
    cameras = [wt.Camera(*pose, peer_scene.FOV) for pose in peer_scene.poses()]
    times = {name: [] for name in CASES}
    for turn in range(rounds + 1):
        for name, renderer in renderers.items():
            times[name].append(cpu_ms(renderer.render, cameras[7 * turn % len(cameras)]))
    for name, figures in times.items():
        ratio = statistics.median(np.divide(figures, times["no keys"])[1:])
        print(f"{name:20} {statistics.median(figures[1:]):6.1f} ms  {ratio:.2f}x")
    field = field_of(scene.terrain)
    print(f"looking for a sea    {cpu_ms(has_ocean, field.store, field.cell_size):6.1f} ms")
    print(f"the default view     {cpu_ms(framed, wt.Scene(scene.terrain), peer_scene.SIZE):6.1f} ms")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
