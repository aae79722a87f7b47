"""What the loader does to shaders for software drivers."""

import re

from wgterrain.gpu.adapters import device_of, find_adapter
from wgterrain.gpu.hoisting import hoisted
from wgterrain.gpu.loops import rotated
from wgterrain.gpu.structs import Struct

LOOPS = """@compute @workgroup_size(8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    for (var i = 0u; i < id.x; i++) {
        for (var j = i; j < 5u; j += 2u) {
            if j == 4u {
                break;
            }
            sums[id.x] += 10u * i + j;
        }
    }
}"""


def test_a_rotated_loop_takes_the_same_turns():
    code, device = rotated(LOOPS), device_of(find_adapter())
    assert "for (" not in code
    module = device.create_shader_module(
        code="@group(0) @binding(0) var<storage, read_write> sums: array<u32>;" + code
    )
    pipeline = device.create_compute_pipeline(layout="auto", compute={"module": module})
    sums, encoder = device.create_buffer(size=32, usage="STORAGE|COPY_SRC"), device.create_command_encoder()
    entries, work = [{"binding": 0, "resource": sums}], encoder.begin_compute_pass()
    work.set_pipeline(pipeline)
    work.set_bind_group(
        0, device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)
    )
    work.dispatch_workgroups(1)
    work.end()
    device.queue.submit([encoder.finish()])
    expected = [sum(10 * i + j for i in range(n) for j in range(i, 4, 2)) for n in range(8)]
    assert device.queue.read_buffer(sums).cast("I").tolist() == expected


def test_nothing_depends_on_a_fourth_uniform_buffer_alone():
    Struct("Four", one="f32", whole="array<vec4f, 2>")
    items = {name: f"var<uniform> {name}: Four;" for name in "abcde"}
    reads = "".join(f"    use({name}.one, {name}.whole);\n" for name in "abcde")
    items["main"] = f"fn main(@builtin(global_invocation_id) id: vec3u) {{\n{reads}}}"
    code = hoisted(items, ["main"], 13)["main"]
    masked = re.findall(r"select\((\w)_buffer", code)
    assert masked == [*"dddeee"] and len(re.findall(r"[de]_buffer", code)) == len(masked)
