import pytest
from wgpu.backends.wgpu_native._ffi import ffi

from wgterrain.gpu.c_types import simple_type


@pytest.mark.parametrize(
    "text", ["WGPULimits *", "WGPUBindGroupEntry[]", "WGPUBuffer", "WGPUAdapter[3]", "uint32_t []", "char[]"]
)
def test_a_type_that_is_looked_up_is_the_one_that_cffi_parses(text):
    assert simple_type(ffi._parser, text) == type(ffi._parser).parse_type(ffi._parser, text)


@pytest.mark.parametrize("text", ["void(int)", "struct WGPULimits *", "Unheard *"])
def test_any_other_is_left_to_cffi(text):
    assert simple_type(ffi._parser, text) is None
