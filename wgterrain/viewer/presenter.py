"""Puts a picture of any size on the window's surface."""

import wgpu

from wgterrain.gpu.context import Context, Program


class Presenter:
    def __init__(self, gpu: Context, format: str) -> None:
        self._gpu, self._format = gpu.variant(SRGB_TARGET=format.endswith("srgb")), format
        self._kept: tuple[object, Program] | None = None

    def draw(self, work: wgpu.GPURenderPassEncoder, picture: wgpu.GPUTexture, size: tuple[int, int]) -> None:
        if not self._kept or self._kept[0] != (picture, size):
            factor = picture.width // size[0]
            is_multiple = picture.size[:2] == (factor * size[0], factor * size[1])
            gpu = self._gpu.having(picture=picture).variant(FACTOR=factor if is_multiple else 1)
            program = gpu.render("present", [self._format], fragment="shrink" if is_multiple else "stretch")
            self._kept = (picture, size), program
        self._kept[1].use(work).draw(3)
