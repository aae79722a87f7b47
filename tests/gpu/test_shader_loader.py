"""A fault in a shader, or in what a pass gives it, is an error that says where."""

from typing import NamedTuple

import pytest

from wgterrain.gpu import shaders
from wgterrain.gpu.adapters import find_adapter
from wgterrain.gpu.device import Gpu
from wgterrain.gpu.shaders import ShaderError

MAIN = "@compute @workgroup_size(1)\nfn main() {\n}\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    def loading(text, defines=None, **others):
        for name, code in {"top": text, **others}.items():
            (tmp_path / f"{name}.wgsl").write_text(code)
        return shaders.load("top", {"main": 4}, defines or {}).code

    monkeypatch.setattr(shaders.resources, "files", lambda _: tmp_path)
    for name in "_read", "_mentions":
        monkeypatch.setattr(shaders, name, getattr(shaders, name).__wrapped__)
    return loading


@pytest.mark.parametrize(
    ("text", "defines", "message"),
    [
        (f"// a\n#if DRAPE_PAGED\n#endif\n{MAIN}", {}, "top.wgsl:2: DRAPE_PAGED is not among the defines"),
        (MAIN, {"DRAPE_PAGED": False}, "top.wgsl:1: is given DRAPE_PAGED, which it never uses"),
        (
            f"#import other\n\nfn twice() {{\n}}\n{MAIN}",
            {},
            "top.wgsl:3: twice is declared already, in other.wgsl:2",
        ),
        (MAIN.replace("}", "    let a = 1;\n    let b = SIDE;\n}"), {}, "top.wgsl:4: SIDE is neither"),
        (f"#import absent\n{MAIN}", {}, "top.wgsl:1: #import absent refers to nothing"),
        (f"#ifdef ON\n{MAIN}", {}, "top.wgsl:1: #ifdef ON is no directive"),
        (f"#if ON\n{MAIN}", {"ON": True}, "has no #endif"),
        ("fn other() {\n}\n", {}, "has no entry point main"),
    ],
)
def test_a_fault_is_refused_with_its_file_and_line(load, text, defines, message):
    with pytest.raises(ShaderError, match=message):
        load(text, defines, other="\nfn twice() {\n}\n")


def test_a_define_of_a_branch_that_is_not_taken_is_in_use(load):
    text = f"#if ON\n#import other\n#endif\n{MAIN}"
    assert "SIDE" not in load(text, {"ON": False, "SIDE": 3}, other="const TWICE = 2 * SIDE;\n")


class Churned(NamedTuple):
    churned: object


def test_a_binding_that_is_missing_or_given_twice_fails_when_the_program_is_made():
    gpu = Gpu(find_adapter())
    with pytest.raises(ShaderError, match=r"lib/busy.wgsl:\d+: no record that the pass gave has churned"):
        gpu.compute("lib/busy", entry="compute")
    with pytest.raises(ShaderError, match="two different things as churned"):
        gpu.compute("lib/busy", *(Churned(gpu.buffer(4, "STORAGE")) for _ in range(2)), entry="compute")
