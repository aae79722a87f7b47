"""Starts every Python of .ci/dx12. When wgpu's backend loads, this leaves it DX12 alone, and no flags.

The flag that has to go is the validation of indirect calls: with it, Wine's DX12 draws nothing.
"""

import sys
import time
from importlib.machinery import PathFinder, SourceFileLoader


class BackendLoader(SourceFileLoader):
    def exec_module(self, module):
        super().exec_module(module)
        module.extras.set_instance_extras(backends=["DX12"], flags=["Empty"])
        module.GPUAdapter.request_device_sync = with_true_zeros(module.GPUAdapter.request_device_sync)


def with_true_zeros(request):
    """wgpu clears buffers from one that it takes to be zeros, as on Windows. Wine may hand it used memory."""
    spoilt = []  # kept, so that the next device gets other memory

    def request_device_sync(adapter, **asked):
        while True:
            device = request(adapter, **asked)
            if not any(device.queue.read_buffer(device.create_buffer(size=256 << 10, usage="COPY_SRC"))):
                return device
            spoilt.append(device)

    return request_device_sync


class BackendFinder:
    """Importing wgpu here instead would spoil the tests of what loads when."""

    @staticmethod
    def find_spec(name, path=None, target=None):
        if name != "wgpu.backends.wgpu_native":
            return None
        spec = PathFinder.find_spec(name, path)
        spec.loader = BackendLoader(name, spec.origin)
        return spec


sys.meta_path.insert(0, BackendFinder)

# Windows' clock ticks 64 times a second. Wine's is finer, and Dask would wait for ever for two equal times.
time.time = lambda: time.time_ns() * 64 // 10**9 / 64
