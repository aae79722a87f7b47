"""Starts every Python of .ci/dx12. When wgpu's backend loads, this leaves it DX12 alone, with no labels.

Wine's DX12, vkd3d, drops the indirect draws of a labelled pass. Windows needs none of this.
"""

import sys
from importlib.machinery import PathFinder, SourceFileLoader


class BackendLoader(SourceFileLoader):
    def exec_module(self, module):
        super().exec_module(module)
        module.extras.set_instance_extras(backends=["DX12"], flags=["Default", "DiscardHalLabels"])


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
