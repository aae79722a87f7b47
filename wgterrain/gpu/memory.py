"""How much memory is held on the GPU."""

import wgpu


def allocated_bytes() -> int:
    """In this process's buffers and textures, by their sizes; what a driver adds is not known."""
    return int(wgpu.diagnostics.object_counts.get_dict()["total"]["resource_mem"])
