"""What the nearer ground hides from an eye over it: wgsl/terrain/detail/skyline.wgsl."""

from typing import NamedTuple

from wgterrain.gpu.commands import Dispatch
from wgterrain.gpu.device import Buffer, Gpu
from wgterrain.render.bindings import Heights, Mesh
from wgterrain.render.detail import Detail
from wgterrain.render.view import View

_BEARINGS, _RINGS = 512, 128
_STEPS = ("march", _BEARINGS, _RINGS), ("accumulate", _BEARINGS, 1), ("widen", _BEARINGS // 4, _RINGS)
# A tangent: how much deeper than two bearings a notch between them is, if its sides rise at 70 degrees.
_NOTCH = 0.009
NOTHING_HIDDEN = 1e20


class Skyline(NamedTuple):
    crests: Buffer
    skyline: Buffer

    @classmethod
    def create(cls, gpu: Gpu) -> "Skyline":
        return cls(*(gpu.buffer(size * _BEARINGS * _RINGS, "STORAGE") for size in (4, 16)))


def find_skyline(gpu: Gpu, skyline: Skyline, heights: Heights, mesh: Mesh) -> list[Dispatch]:
    return [
        Dispatch(
            gpu.compute("terrain/detail/skyline", skyline, heights, mesh, _OnSamples(), entry=entry),
            threads // 64,
            rows,
        )
        for entry, threads, rows in _STEPS
    ]


def hiding_margin(lod: View, detail: Detail) -> float:
    """How far under the skyline ground is surely hidden, though the mesh before it may be too low."""
    return _NOTCH + 1.5 * detail.pixel_error / min(lod.focal_px)


class _OnSamples(NamedTuple):
    between_samples: bool = False
