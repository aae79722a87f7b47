"""Metal cannot run in CI, so every shader goes as far as it can: through naga, as in wgpu, to Metal's MSL."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from platforms import lack
from shader_variants import ENTRY, SHADERS, variants_of

NODE_FOLDER = Path(__file__).parents[2] / "build"
TRANSLATE = """
import { readFileSync } from "node:fs";
import { translate } from "naga-wasm";

function attempt(source) {
    try {
        return translate({ from: "wgsl", to: "msl", source, options: { langVersion: [2, 4] } });
    } catch (error) {
        return { fault: error.formatted ?? String(error) };
    }
}
console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(attempt)));
"""
SOUND = "@vertex fn f(@builtin(vertex_index) n: u32) -> @builtin(position) vec4f { return vec4f(f32(n)); }"
NOT_FOR_METAL = "enable draw_index;" + SOUND.replace("vertex_index", "draw_index")


def fault_in(code, msl):
    """naga may leave out an entry point that it cannot translate, and go on with the others."""
    if isinstance(msl, dict):
        return msl["fault"]
    for stage, entry in ENTRY.findall(code):
        if not re.search(rf"\b{stage.replace('compute', 'kernel')} .*\b{entry}_?\d*\(", msl):
            return f"{entry} is not in the MSL"
    return None


@pytest.fixture(scope="module")
def faults():
    """By WGSL, from one process."""
    if not (shutil.which("node") and (NODE_FOLDER / "node_modules" / "naga-wasm").is_dir()):
        lack("Node.js and naga-wasm")
    codes = [SOUND, NOT_FOR_METAL, *(code for name in SHADERS for code in variants_of(name))]
    command = "node", "--input-type=module", "--eval", TRANSLATE
    written = subprocess.check_output(command, input=json.dumps(codes).encode(), cwd=NODE_FOLDER)
    return {code: fault_in(code, msl) for code, msl in zip(codes, json.loads(written), strict=True)}


def test_every_variant_of_every_shader_translates_to_msl(faults):
    assert SHADERS and all(ENTRY.search(code) for name in SHADERS for code in variants_of(name))
    assert {name: faults[code] for name in SHADERS for code in variants_of(name) if faults[code]} == {}


def test_valid_wgsl_that_metal_cannot_take_is_found(faults):
    assert "DrawIndex is not supported" in faults[NOT_FOR_METAL] and not faults[SOUND]
    assert fault_in(SOUND, "vertex Output other(") == "f is not in the MSL"
