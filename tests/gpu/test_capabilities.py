"""The capability record, and devices that have no more than WebGPU promises."""

import dataclasses

import numpy as np
import pytest
from drawing import assert_same_frame, draw, hills, on_every_backend, plain_scene

import wgterrain as wt
from wgterrain.gpu import adapters
from wgterrain.gpu import device as opening
from wgterrain.gpu.capabilities import Capabilities

TEXTURES = "max-sampled-textures-per-shader-stage"
INFO = {"device": "Abacus", "adapter_type": "DiscreteGPU", "backend_type": "Vulkan"}
# From the table of limits in the WebGPU specification.
DEFAULT_LIMITS = {
    TEXTURES: 16,
    "max-texture-dimension-2d": 8192,
    "max-texture-array-layers": 256,
    "max-bind-groups": 4,
    "max-samplers-per-shader-stage": 16,
    "max-storage-buffers-per-shader-stage": 8,
    "max-storage-textures-per-shader-stage": 4,
    "max-uniform-buffers-per-shader-stage": 12,
    "max-uniform-buffer-binding-size": 65_536,
    "max-storage-buffer-binding-size": 128 << 20,
    "max-buffer-size": 256 << 20,
    "max-color-attachments": 8,
    "max-color-attachment-bytes-per-sample": 32,
    "max-compute-workgroup-storage-size": 16_384,
    "max-compute-invocations-per-workgroup": 256,
    "max-compute-workgroups-per-dimension": 65_535,
}


def capabilities(textures=16, tier=None, **info):
    return Capabilities.of(INFO | info, DEFAULT_LIMITS | {TEXTURES: textures}, set(), tier)


def limit_to(monkeypatch, backend, limits):
    """Gives renderers a device with those limits and no features, and an adapter that reports them."""
    adapter = adapters.find_adapter(backend)
    device = adapter.request_device_sync(required_limits=limits)
    monkeypatch.setattr(adapter, "_limits", adapter.limits | limits)
    monkeypatch.setattr(opening, "device_of", lambda _: device)


@pytest.mark.parametrize(
    ("textures", "tier"), [(128, "full"), (16, "full"), (15, 6), (11, 4), (9, 3), (8, 2)]
)
def test_the_best_tier_that_the_limits_allow_is_chosen_and_the_reason_given(textures, tier):
    found = capabilities(textures)
    assert found.tier == tier and str(textures) in found.reason
    with pytest.raises(dataclasses.FrozenInstanceError):
        found.tier = 2


def test_a_tier_can_be_forced_but_not_beyond_the_device():
    assert (capabilities(tier="3").tier, capabilities(tier=3).reason) == (3, "asked for")
    with pytest.raises(wt.InputError, match="tier 6 is beyond Abacus; its best is tier 3"):
        capabilities(9, tier=6)
    with pytest.raises(wt.DeviceError, match="Abacus samples 4 textures"):
        capabilities(4)


def test_filtering_and_depth_follow_the_adapter():
    assert capabilities().anisotropy == 16 and capabilities(adapter_type="CPU").anisotropy == 1
    assert capabilities(backend_type="OpenGL").logarithmic_depth and not capabilities().logarithmic_depth


@pytest.mark.parametrize(("textures", "tier"), [(16, "full"), (12, 6), (10, 4), (9, 3), (8, 2)])
@pytest.mark.first_cases(2)
def test_a_device_with_lowered_limits_draws_what_its_tier_draws_elsewhere(textures, tier, monkeypatch):
    terrain = wt.Terrain(hills((30, 40)), opacity=np.eye(3) == 0)
    wanted = draw(wt.Scene(terrain), size=(48, 32), tier=tier)
    limit_to(monkeypatch, None, DEFAULT_LIMITS | {TEXTURES: textures})
    frame = draw(wt.Scene(terrain), size=(48, 32))
    assert frame.stats.tier == tier
    assert_same_frame(frame, wanted)


@on_every_backend
def test_an_image_beyond_the_adapters_largest_texture_is_refused(backend, monkeypatch):
    adapter = adapters.find_adapter(backend)
    monkeypatch.setattr(adapter, "_limits", adapter.limits | {"max-texture-dimension-2d": 512})
    terrain = wt.Terrain(np.zeros((3, 3)), opacity=np.ones((2, 600)))
    with pytest.raises(wt.InputError, match="600 x 2 is beyond this adapter's 512"):
        draw(plain_scene(terrain), backend=backend)
