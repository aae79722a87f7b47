"""Draws sprites over the window's picture, at the window's own resolution."""

from collections.abc import Sequence
from typing import NamedTuple

import wgpu

from wgterrain.gpu import textures
from wgterrain.gpu.commands import Draw, Program, encode_draw
from wgterrain.gpu.device import Gpu, Texture
from wgterrain.render.figure.annotations import Pixels, Sprite

_OVER = {
    "color": {"src_factor": "src-alpha", "dst_factor": "one-minus-src-alpha"},
    "alpha": {"src_factor": "zero", "dst_factor": "one"},
}


class _Inputs(NamedTuple):
    sprite: Texture
    srgb_target: bool


class SpritePainter:
    def __init__(self, gpu: Gpu, format: str) -> None:
        self._gpu, self._format = gpu, format
        self._programs: dict[int, tuple[Pixels, Program]] = {}  # the pixels keep their id from another's

    def draw(self, work: wgpu.GPURenderPassEncoder, sprites: Sequence[Sprite], size: tuple[int, int]) -> None:
        known, self._programs = self._programs, {}
        for rgba, x, y, opacity in sprites:
            if x + rgba.shape[1] <= size[0] and y + rgba.shape[0] <= size[1]:
                self._programs[id(rgba)] = known[id(rgba)] = known.get(id(rgba)) or (
                    rgba,
                    self._program(rgba),
                )
                work.set_viewport(x, y, rgba.shape[1], rgba.shape[0], 0, 1)
                encode_draw(work, Draw(known[id(rgba)][1], first_instance=round(255 * opacity)))
        work.set_viewport(0, 0, *size, 0, 1)

    def _program(self, rgba: Pixels) -> Program:
        inputs = _Inputs(textures.upload(self._gpu, rgba, "rgba8unorm"), self._format.endswith("srgb"))
        return self._gpu.render(
            "figure/sprite", inputs, target=[self._format], vertex="corner", states=[{"blend": _OVER}]
        )
