"""Puts a picture of any size on the window's surface."""

import wgpu

from wgterrain.gpu.context import Context, Program


class Presenter:
    def __init__(self, gpu: Context, format: str) -> None:
        self._gpu, self._format = gpu.variant(SRGB_TARGET=format.endswith("srgb")), format
        self._kept: tuple[object, Program] | None = None

    def draw(self, work: wgpu.GPURenderPassEncoder, picture: wgpu.GPUTexture, size: tuple[int, int]) -> None:
        if not self._kept or self._kept[0] != (picture, size):
            gpu, entry = self._gpu.having(picture=picture), "copy" if picture.size[:2] == size else "stretch"
            if picture.width > size[0]:
                gpu, entry = gpu.variant(FACTOR=picture.width // size[0]), "shrink"
            self._kept = (picture, size), gpu.render("present", [self._format], fragment=entry)
        self._kept[1].use(work).draw(3)
