"""Making, filling and reading textures."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.gpu.context import Context

SAMPLED = "TEXTURE_BINDING|COPY_DST|COPY_SRC"
TARGET = f"{SAMPLED}|RENDER_ATTACHMENT"
STORAGE = f"{SAMPLED}|STORAGE_BINDING"

_TEXELS = {  # the type and number of channels of what can be read back
    "r32uint": ("<u4", 1),
    "rg32uint": ("<u4", 2),
    "rgba8unorm": ("u1", 4),
    "rgba8unorm-srgb": ("u1", 4),
    "rgba16float": ("<f2", 4),
}


def create(
    gpu: Context,
    size: Sequence[int],
    format: str,
    usage: str = SAMPLED,
    levels: int = 1,
    layers: int | None = None,
) -> wgpu.GPUTexture:
    """`size` is (width, height). With `layers`, an array."""
    width, height = map(int, size)
    if max(width, height) > gpu.capabilities.max_texture_side:
        raise InputError(
            f"a texture of {width} x {height} is beyond this adapter's {gpu.capabilities.max_texture_side} "
            "a side; use a smaller image"
        )
    depth = 1 if layers is None else gpu.capabilities.array_layers(layers)
    return gpu.device.create_texture(
        size=(width, height, depth), format=format, usage=usage, mip_level_count=levels
    )


def write(
    gpu: Context,
    texture: wgpu.GPUTexture,
    texels: NDArray[Any],
    origin: Sequence[int] = (0, 0, 0),
    level: int = 0,
) -> None:
    """`origin` is (x, y, layer)."""
    texels = np.ascontiguousarray(texels)
    gpu.device.queue.write_texture(
        {"texture": texture, "origin": tuple(map(int, origin)), "mip_level": level},
        texels.reshape(-1).view(np.uint8),
        {"bytes_per_row": texels[0].nbytes},
        (texels.shape[1], texels.shape[0], 1),
    )


def upload(gpu: Context, texels: NDArray[Any], format: str) -> wgpu.GPUTexture:
    """A texture with no mip chain."""
    texture = create(gpu, texels.shape[1::-1], format)
    write(gpu, texture, texels)
    return texture


def rgba(pixels: NDArray[np.uint8], alpha: NDArray[np.uint8] | int = 255) -> NDArray[np.uint8]:
    """From (h, w, 3)."""
    texels = np.empty((*pixels.shape[:2], 4), np.uint8)
    for channel in range(3):  # which NumPy does several times faster than all three at once
        texels[..., channel] = pixels[..., channel]
    texels[..., 3] = alpha
    return texels


def level_view(texture: wgpu.GPUTexture, level: int, layer: int = 0) -> wgpu.GPUTextureView:
    return texture.create_view(
        dimension="2d", base_mip_level=level, mip_level_count=1, base_array_layer=layer, array_layer_count=1
    )


def attach(view: wgpu.GPUTextureView, clear: bool = False) -> dict[str, Any]:
    """A colour attachment that keeps, or zeroes, what is not drawn over."""
    return {
        "view": view,
        "load_op": "clear" if clear else "load",
        "store_op": "store",
        "clear_value": (0,) * 4,
    }


def mipmapped(gpu: Context, texels: NDArray[np.uint8], format: str) -> wgpu.GPUTexture:
    """A texture with its full mip chain, filtered in linear light if the format is sRGB."""
    size = texels.shape[1::-1]
    texture = create(gpu, size, format, TARGET, int(max(size)).bit_length())
    _fill(gpu, texture, 0, texels)
    return texture


def mipmapped_array(gpu: Context, size: Sequence[int], format: str, layers: int) -> wgpu.GPUTexture:
    """To be filled by `fill_layer`."""
    return create(gpu, size, format, TARGET, int(max(size)).bit_length(), layers)


def fill_layer(gpu: Context, array: wgpu.GPUTexture, layer: int, texels: NDArray[np.uint8]) -> None:
    """Every level of it. Texels of another size are stretched, as an image that repeats."""
    if gpu.capabilities.layer_views:
        _fill(gpu, array, layer, texels)
        return
    plain = create(gpu, array.size[:2], array.format, TARGET, array.mip_level_count)
    _fill(gpu, plain, 0, texels)
    encoder = gpu.device.create_command_encoder()
    for level in range(array.mip_level_count):
        copy(encoder, plain, array, (0, 0, layer), level)
    gpu.device.queue.submit([encoder.finish()])


def _fill(gpu: Context, texture: wgpu.GPUTexture, layer: int, texels: NDArray[np.uint8]) -> None:
    encoder, size = gpu.device.create_command_encoder(), texture.size[:2]

    def resample(entry: str, source: wgpu.GPUTextureView, level: int) -> None:
        work = encoder.begin_render_pass(
            color_attachments=[attach(level_view(texture, level, layer), clear=True)]
        )
        gpu.having(source=source).render("resample", [texture.format], fragment=entry).use(work).draw(3)
        work.end()

    if size == texels.shape[1::-1]:
        write(gpu, texture, texels, (0, 0, layer))
    else:
        resample("stretch", upload(gpu, texels, texture.format).create_view(), 0)
    for level in range(1, texture.mip_level_count):
        # A long side can spare the one row that plain halving skips.
        is_odd = any(1 < side < 1024 and side % 2 for side in (side >> (level - 1) for side in size))
        resample("halve_odd" if is_odd else "halve", level_view(texture, level - 1, layer), level)
    gpu.device.queue.submit([encoder.finish()])


def copy(
    encoder: wgpu.GPUCommandEncoder,
    source: wgpu.GPUTexture,
    target: wgpu.GPUTexture,
    origin: Sequence[int] = (0, 0, 0),
    level: int = 0,
) -> None:
    """Copies one whole level of `source` to `origin` in the same level of `target`."""
    encoder.copy_texture_to_texture(
        {"texture": source, "mip_level": level},
        {"texture": target, "mip_level": level, "origin": tuple(map(int, origin))},
        (max(source.width >> level, 1), max(source.height >> level, 1), 1),
    )


class Readback:
    """A buffer through which one texture is read, time after time."""

    def __init__(self, gpu: Context, texture: wgpu.GPUTexture) -> None:
        self._texture = texture
        self._dtype, self._channels = _TEXELS[texture.format]
        row_bytes = texture.width * np.dtype(self._dtype).itemsize * self._channels
        self._row_bytes = row_bytes + -row_bytes % 256
        self._buffer = gpu.device.create_buffer(
            size=self._row_bytes * texture.height, usage="MAP_READ|COPY_DST"
        )

    def encode(self, encoder: wgpu.GPUCommandEncoder) -> None:
        encoder.copy_texture_to_buffer(
            {"texture": self._texture},
            {"buffer": self._buffer, "bytes_per_row": self._row_bytes},
            self._texture.size,
        )

    @contextmanager
    def mapped(self) -> Iterator[NDArray[Any]]:
        """(height, width, channels), once what `encode` was given has been submitted. Copy what you keep."""
        width, height, _ = self._texture.size
        with mapped(self._buffer) as data:
            yield np.frombuffer(data, self._dtype).reshape(height, -1, self._channels)[:, :width]


@contextmanager
def mapped(buffer: wgpu.GPUBuffer) -> Iterator[Any]:
    """Waits for the submitted work that fills a mappable buffer. The memory is gone after the block."""
    try:
        buffer.map_sync("READ")
        yield buffer.read_mapped(copy=False)
    finally:  # a submission that uses a mapped buffer aborts the process
        if buffer.map_state != "unmapped":
            buffer.unmap()
