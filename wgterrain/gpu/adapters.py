"""Finds adapters, and opens one device on each that is used."""

import os
import sys
import tempfile
from functools import cache

import wgpu

from wgterrain.errors import DeviceError, InputError
from wgterrain.gpu import compat

BACKENDS = {"vulkan": "Vulkan", "metal": "Metal", "dx12": "D3D12", "opengl": "OpenGL"}
_KINDS = ["DiscreteGPU", "IntegratedGPU", "VirtualGPU", "Unknown", "CPU"]
_INSTALL = (
    "install your GPU's driver or, to draw on the CPU, Mesa: on Debian or Ubuntu, "
    "apt-get install mesa-vulkan-drivers libvulkan1 (Vulkan) or libegl1 libegl-mesa0 libgl1-mesa-dri (OpenGL)"
)
# Only sizes are raised above WebGPU's default limits, so that what works here works everywhere.
_RAISED_LIMITS = ("max-texture-dimension-2d", "max-buffer-size", "max-storage-buffer-binding-size")
_DEFAULT_LIMITS = {
    "max-color-attachment-bytes-per-sample": 32,
    "max-sampled-textures-per-shader-stage": 16,
    "max-storage-buffers-per-shader-stage": 8,
    "max-storage-textures-per-shader-stage": 4,
    "max-texture-array-layers": 256,
    "max-compute-invocations-per-workgroup": 256,
}


def backend_of(adapter: wgpu.GPUAdapter) -> str:
    kind = adapter.info["backend_type"]
    return next((name for name, prefix in BACKENDS.items() if kind.startswith(prefix)), kind.lower())


def describe(adapter: wgpu.GPUAdapter) -> str:
    return f"{adapter.info['device']} ({backend_of(adapter)})"


@cache
def all_adapters() -> tuple[wgpu.GPUAdapter, ...]:
    """The best first: hardware before software, and OpenGL last of each."""
    if sys.platform == "linux":  # or the drivers' search for Wayland prints errors
        os.environ.setdefault("XDG_RUNTIME_DIR", tempfile.gettempdir())
    compat.load_parsed_header()
    compat.skip_indirect_validation()

    def rank(adapter: wgpu.GPUAdapter) -> tuple[bool, bool, int]:
        kind = adapter.info["adapter_type"]
        return kind == "CPU", backend_of(adapter) == "opengl", _KINDS.index(kind) if kind in _KINDS else 3

    return tuple(sorted(wgpu.gpu.enumerate_adapters_sync(), key=rank))


def find_adapter(backend: str | None = None, name: str | None = None) -> wgpu.GPUAdapter:
    """The best adapter on `backend` whose name contains `name`."""
    if backend is not None and str(backend).lower() not in BACKENDS:
        raise InputError(f"backend: {backend!r} is none of {', '.join(BACKENDS)}")
    if not all_adapters():
        raise DeviceError(f"no graphics adapter was found; {_INSTALL}")
    for adapter in all_adapters():
        names = f"{adapter.info['device']} {adapter.info['description']}".lower()
        if (backend is None or backend.lower() == backend_of(adapter)) and str(name or "").lower() in names:
            return adapter
    wanted = " ".join(filter(None, [backend and f"on {backend}", name and f"named {name!r}"]))
    raise DeviceError(
        f"no adapter {wanted}; choose from {', '.join(map(describe, all_adapters()))}, or {_INSTALL}"
    )


@cache
def device_of(adapter: wgpu.GPUAdapter) -> wgpu.GPUDevice:
    limits = {key: min(value, adapter.limits[key]) for key, value in _DEFAULT_LIMITS.items()}
    limits |= {key: adapter.limits[key] for key in _RAISED_LIMITS}
    features = sorted(adapter.features & {"timestamp-query", "timestamp-query-inside-encoders"})
    try:
        return adapter.request_device_sync(required_features=features, required_limits=limits)
    except RuntimeError as error:
        raise DeviceError(f"{describe(adapter)} cannot be used: {error}; choose another adapter") from error
