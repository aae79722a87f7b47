"""Every variant of every shader is valid WGSL, those that software adapters never choose included."""

import numpy as np
import pytest
from drawing import draw, driver_of, from_above, hills, on_every_backend
from shader_variants import SHADERS, variants_of

import wgterrain as wt
from wgterrain.gpu import adapters


@pytest.mark.parametrize("name", SHADERS)
def test_every_variant_compiles(name):
    device = adapters.device_of(adapters.find_adapter())
    assert variants_of(name)
    for code in variants_of(name):
        device.create_shader_module(code=code)


@on_every_backend
@pytest.mark.parametrize("tier", ["full", 4])
@pytest.mark.first_cases(2)
def test_the_anisotropic_filtering_that_hardware_gets_shows_the_same_ground(backend, tier, monkeypatch):
    rng, terrain = np.random.default_rng(0), wt.Terrain(hills((9, 9), 0, 1))
    layers = [wt.Layer(albedo=rng.integers(80, 200, (4, 4, 3), np.uint8)) for _ in range(3)]
    scene = wt.Scene(terrain, wt.Material("splat", layers, rng.integers(50, 256, (3, 3, 3), np.uint8)))
    plain = draw(scene, from_above(terrain), (64, 64), backend=backend, tier=tier)
    adapter = adapters.find_adapter(backend)
    monkeypatch.setitem(adapter.info, "adapter_type", "DiscreteGPU")
    with wt.Renderer(scene, (64, 64), backend=backend, tier=tier) as renderer:
        frame = renderer.render(from_above(terrain), gbuffer=True)
        assert driver_of(renderer).gpu.capabilities.anisotropy == 16
    assert np.abs(frame.color.astype(int) - plain.color).mean() < 4 < plain.color.std()
