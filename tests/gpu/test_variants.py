"""Every variant of every shader is valid WGSL, those that software adapters never choose included."""

import importlib
import itertools
import pkgutil
import re
from pathlib import Path

import numpy as np
import pytest
from drawing import draw, from_above, hills, on_every_backend
from wgpu import ShaderStage

import wgterrain as wt
from wgterrain.gpu import adapters, shaders

FOLDER = Path(__file__).parents[2] / "wgsl"
STAGES = {"vertex": ShaderStage.VERTEX, "fragment": ShaderStage.FRAGMENT, "compute": ShaderStage.COMPUTE}
KINDS = {"ARRAYS", "CHAIN", "BUILT_IN", "TILES", "DRAPE"}  # a material is exactly one of these


@pytest.fixture(scope="module", autouse=True)
def structs():
    """Each is declared by the module that fills it."""
    for module in pkgutil.walk_packages(wt.__path__, "wgterrain."):
        if module.name.startswith(("wgterrain.passes", "wgterrain.engine", "wgterrain.viewer")):
            importlib.import_module(module.name)


def with_imports(name, found):
    if name not in found:
        found[name] = re.sub("//.*", "", (FOLDER / f"{name}.wgsl").read_text())
        for other in re.findall(r"#import (\S+)", found[name]):
            with_imports(other, found)
    return "\n".join(found.values())


def switch_settings(switches):
    """All of them for a few switches. For more, enough that any three take all their values together."""
    if len(switches) <= 5:
        return itertools.product([False, True], repeat=len(switches))
    rng, rows = np.random.default_rng(0), []
    triples = np.array(list(itertools.combinations(range(len(switches)), 3)))
    seen = np.zeros((len(triples), 8), bool)
    while not seen.all():
        candidates = rng.random((20, len(switches))) < 0.5
        values = candidates[:, triples] @ [1, 2, 4]
        best = (~seen[np.arange(len(triples)), values]).sum(axis=1).argmax()
        seen[np.arange(len(triples)), values[best]] = True
        rows.append(candidates[best].tolist())
    return rows


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.wgsl")))
def test_every_variant_compiles(name):
    source, device = with_imports(name, {}), adapters.device_of(adapters.find_adapter())
    switches = set(re.findall(r"#if !?(\w+)", source))
    numbers = (
        set(re.findall(r"\b[A-Z][A-Z0-9_]+\b", source)) - switches - set(re.findall(r"const (\w+)", source))
    )
    found = re.findall(r"@(vertex|fragment|compute)[^{]*?fn (\w+)", source)
    entries = {entry: STAGES[stage] for stage, entry in found}
    assert entries
    codes = set()
    for kind in sorted(switches & KINDS) or [None]:
        free = sorted(switches - KINDS - {"LAYERED"})
        for setting in switch_settings(free):
            defines = dict.fromkeys(numbers, 4) | dict(zip(free, setting, strict=True))
            defines |= {kind: True, "LAYERED": kind in ("ARRAYS", "BUILT_IN", "CHAIN")}
            codes.add(shaders.load(name, entries, defines).code)
    for code in codes:
        device.create_shader_module(code=code)


@on_every_backend
@pytest.mark.parametrize("tier", ["full", 4])
def test_the_anisotropic_filtering_that_hardware_gets_shows_the_same_ground(backend, tier, monkeypatch):
    rng, terrain = np.random.default_rng(0), wt.Terrain(hills((9, 9), 0, 1))
    layers = [wt.Layer(albedo=rng.integers(80, 200, (4, 4, 3), np.uint8)) for _ in range(3)]
    scene = wt.Scene(terrain, wt.Material("splat", layers, rng.integers(50, 256, (3, 3, 3), np.uint8)))
    plain = draw(scene, from_above(terrain), (64, 64), backend=backend, tier=tier)
    adapter = adapters.find_adapter(backend)
    monkeypatch.setitem(adapter.info, "adapter_type", "DiscreteGPU")
    with wt.Renderer(scene, (64, 64), backend=backend, tier=tier) as renderer:
        frame = renderer.render(from_above(terrain), gbuffer=True)
        assert renderer._engine.gpu.capabilities.anisotropy == 16
    assert np.abs(frame.color.astype(int) - plain.color).mean() < 4 < plain.color.std()
