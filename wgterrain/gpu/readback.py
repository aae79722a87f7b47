"""Reads textures and buffers back, time after time."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from wgterrain.gpu import compat
from wgterrain.gpu.commands import Commands, progress_of
from wgterrain.gpu.device import Buffer, Gpu, Texture

_TEXELS = {  # the type and number of channels of what can be read back
    "r32uint": ("<u4", 1),
    "rg32uint": ("<u4", 2),
    "rgba8unorm": ("u1", 4),
    "rgba8unorm-srgb": ("u1", 4),
    "rgba16float": ("<f2", 4),
}


class Readback:
    """One buffer into which whole textures and buffers are copied, so that one wait brings them all."""

    def __init__(self, gpu: Gpu, *sources: Texture | Buffer) -> None:
        self.sources, self._progress = sources, progress_of(gpu.device)
        self._starts = [0]
        for source in sources:
            size = source.size if isinstance(source, wgpu.GPUBuffer) else _row_bytes(source) * source.height
            self._starts.append(self._starts[-1] + size + -size % 256)
        self._buffer = gpu.device.create_buffer(size=self._starts[-1], usage="MAP_READ|COPY_DST")
        self._submitted_before = 0
        self._copies = [
            compat.copier(
                one, self._buffer, start, None if isinstance(one, wgpu.GPUBuffer) else _row_bytes(one)
            )
            for one, start in zip(sources, self._starts, strict=False)
        ]

    def encode(self, commands: Commands) -> None:
        for copy in self._copies:
            copy(commands.encoder())
        self._submitted_before = self._progress.submitted

    @contextmanager
    def mapped(self) -> Iterator[list[NDArray[Any]]]:
        """Waits for the submitted copies. Copy what you keep.

        A texture comes as (height, width, channels), and a buffer as bytes.
        """
        try:
            compat.map_for_reading(self._buffer)
            self._progress.done = max(self._progress.done, self._submitted_before)
            data = np.frombuffer(self._buffer.read_mapped(copy=False), np.uint8)
            yield [_shaped(data[start:], one) for one, start in zip(self.sources, self._starts, strict=False)]
        finally:  # a submission that uses a mapped buffer aborts the process
            if self._buffer.map_state == "mapped":
                self._buffer.unmap()


def _row_bytes(texture: Texture) -> int:
    dtype, channels = _TEXELS[texture.format]
    size: int = texture.width * int(dtype[-1]) * channels
    return size + -size % 256


def _shaped(data: NDArray[np.uint8], source: Texture | Buffer) -> NDArray[Any]:
    if isinstance(source, wgpu.GPUBuffer):
        return data[: source.size]
    dtype, channels = _TEXELS[source.format]
    rows = data[: _row_bytes(source) * source.height].view(dtype)
    return rows.reshape(source.height, -1, channels)[:, : source.width]
