import subprocess
import sys

import pytest
from wgpu.backends.wgpu_native._ffi import ffi

from wgterrain.gpu.compat import simple_type


@pytest.mark.parametrize(
    "text", ["WGPULimits *", "WGPUBindGroupEntry[]", "WGPUBuffer", "WGPUAdapter[3]", "uint32_t []", "char[]"]
)
def test_a_type_that_is_looked_up_is_the_one_that_cffi_parses(text):
    assert simple_type(ffi._parser, text) == type(ffi._parser).parse_type(ffi._parser, text)


@pytest.mark.parametrize("text", ["void(int)", "struct WGPULimits *", "Unheard *"])
def test_any_other_is_left_to_cffi(text):
    assert simple_type(ffi._parser, text) is None


def test_frames_are_the_same_when_the_internals_are_gone():
    program = """
import sys, zlib, numpy as np, wgterrain as wt
from wgterrain.gpu import compat
if sys.argv[1] == "gone":
    compat._native = object
scene = wt.Scene(wt.Terrain(np.eye(9)), wt.Material(layers=[wt.Layer(color="red")]))
print(zlib.crc32(wt.Renderer(scene, (16, 16), antialias=False).render().scene))
"""
    runs = [
        subprocess.Popen([sys.executable, "-c", program, how], stdout=subprocess.PIPE)
        for how in ("gone", "there")
    ]
    without, usual = (run.communicate()[0] for run in runs)
    assert without == usual != b""
