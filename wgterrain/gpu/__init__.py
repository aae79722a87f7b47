"""What every pass needs of wgpu, with no knowledge of terrain.

adapters.py, capabilities.py   which device, and what it can do
device.py                      the open device: buffers, and programs from shaders and typed bindings
shaders.py, structs.py         WGSL's directives, and uniform structs that are declared once
commands.py, timing.py         passes on their way to the queue, and how long they take
textures.py, mipmaps.py, lists.py, readback.py
compat.py                      the only module that touches wgpu's internals
"""

from wgterrain.gpu import compat

compat.import_wgpu()
