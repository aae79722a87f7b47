import subprocess
import sys


def test_frames_are_the_same_when_the_internals_are_gone():
    program = """
import sys, zlib, numpy as np, wgterrain as wt
from wgterrain.gpu import compat
if sys.argv[1] == "gone":
    compat._native = compat._api = object
scene = wt.Scene(wt.Terrain(np.eye(9)), wt.Material(layers=[wt.Layer(color="red")]))
print(zlib.crc32(wt.Renderer(scene, (16, 16), antialias=False).render().scene))
"""
    runs = [
        subprocess.Popen([sys.executable, "-c", program, how], stdout=subprocess.PIPE)
        for how in ("gone", "there")
    ]
    without, usual = (run.communicate()[0] for run in runs)
    assert without == usual != b""
