"""Puts a picture of any size on the window's surface."""

from typing import NamedTuple

import wgpu

from wgterrain.gpu.commands import Draw, encode_draw
from wgterrain.gpu.device import Gpu, Texture
from wgterrain.render.kept import Kept


class _Inputs(NamedTuple):
    picture: Texture
    srgb_target: bool
    factor: int


class Presenter:
    def __init__(self, gpu: Gpu, format: str) -> None:
        self._gpu, self._format, self._keep = gpu, format, Kept()

    def draw(self, work: wgpu.GPURenderPassEncoder, picture: Texture, size: tuple[int, int]) -> None:
        encode_draw(work, self._keep(self._drawing, picture, size))

    def _drawing(self, picture: Texture, size: tuple[int, int]) -> Draw:
        entry = "copy" if picture.size[:2] == size else "shrink" if picture.width > size[0] else "stretch"
        inputs = _Inputs(picture, self._format.endswith("srgb"), picture.width // size[0])
        return Draw(self._gpu.render("post/present", inputs, target=[self._format], fragment=entry))
