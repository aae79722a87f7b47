"""DDS files, written here byte by byte from the format's definition."""

import struct

import numpy as np
import pytest

from wgterrain.errors import InputError
from wgterrain.formats.images.pixels import read_rgba

RGBA = np.random.default_rng(0).integers(0, 256, (3, 5, 4), np.uint8)
MAGENTA = struct.pack("<HHI", 0xF81F, 0, 0)  # a colour block, all of its first colour
LEVEL = bytes([51, 0, 0, 0, 0, 0, 0, 0])  # a BC4 block, all of its first level
FULL, EMPTY = b"\x7f" + bytes(7), b"\x81\x81" + bytes(6)  # signed BC4 blocks of 1 and -1


def packed(*fields):
    """A 128-bit block from (value, bits), lowest first."""
    starts = np.cumsum([0] + [bits for _, bits in fields]).tolist()
    return sum(value << start for (value, _), start in zip(fields, starts, strict=False)).to_bytes(
        16, "little"
    )


# Mode 6, whose ends have seven bits a channel and a shared lowest bit.
BC7 = packed((64, 7), *[(level, 7) for level in (100, 0, 20, 0, 50, 0, 127, 0)], (1, 1))
# One region with 10-bit ends, whose red is far above 1.
BC6 = packed((3, 5), (1000, 10))


@pytest.fixture
def read(tmp_path):
    def read(texels, kind, alpha_mode=0):
        """`kind` is a DXGI format, a four-character code, or flags, bits and four masks."""
        content = struct.pack("<4s7I44x", b"DDS ", 124, 0x1007, 3, 5, 0, 0, 1)
        if isinstance(kind, tuple):
            content += struct.pack("<2I4x5I20x", 32, *kind)
        elif isinstance(kind, bytes):
            content += struct.pack("<2I4s40x", 32, 4, kind)
        else:
            content += struct.pack("<2I4s40x5I", 32, 4, b"DX10", kind, 3, 0, 1, alpha_mode)
        (tmp_path / "a.dds").write_bytes(content + bytes(texels))
        return read_rgba(tmp_path / "a.dds")

    return read


@pytest.mark.parametrize(
    ("kinds", "block", "color"),
    [
        ((70, 71, 72, b"DXT1"), MAGENTA, (255, 0, 255, 255)),
        ((74, 75, b"DXT3"), b"\x33" * 8 + MAGENTA, (255, 0, 255, 51)),
        ((77, 78, b"DXT5"), LEVEL + MAGENTA, (255, 0, 255, 51)),
        ((80, b"ATI1", b"BC4U"), LEVEL, (51, 51, 51, 255)),
        ((81, b"BC4S"), FULL, (255, 255, 255, 255)),
        ((83, b"ATI2", b"BC5U"), LEVEL + bytes(8), (51, 0, 0, 255)),
        ((84, b"BC5S"), FULL + EMPTY, (255, 0, 128, 255)),
        ((95,), BC6, (255, 0, 0, 255)),
        ((98, 99), BC7, (201, 41, 101, 255)),
    ],
    ids=["BC1", "BC2", "BC3", "BC4", "BC4S", "BC5", "BC5S", "BC6H", "BC7"],
)
def test_blocks_decode_under_each_of_their_names_at_a_size_that_is_no_multiple_of_four(
    read, kinds, block, color
):
    for kind in kinds:
        np.testing.assert_allclose(read(block * 2, kind), np.tile(color, (3, 5, 1)), atol=1)


def test_uncompressed_channels_keep_their_order_at_any_depth(read):
    bgra = RGBA[..., [2, 1, 0, 3]]
    for kinds, texels in [
        ((28, 29, (0x41, 32, 0xFF, 0xFF00, 0xFF0000, 0xFF000000)), RGBA),
        ((87, 91, (0x41, 32, 0xFF0000, 0xFF00, 0xFF, 0xFF000000)), bgra),
        ((11, bytes([36])), RGBA.astype("<u2") * 257),
        ((10, bytes([113])), (RGBA / 255).astype("<f2")),
        ((2, bytes([116])), (RGBA / 255).astype("<f4")),
    ]:
        for kind in kinds:
            assert np.array_equal(read(texels.tobytes(), kind), RGBA), kind


def test_unused_bits_are_no_alpha(read):
    opaque = RGBA | np.uint8([0, 0, 0, 255])
    assert np.array_equal(read(RGBA[..., [2, 1, 0, 3]].tobytes(), 88), opaque)
    assert np.array_equal(read(RGBA.tobytes(), (0x40, 32, 0xFF, 0xFF00, 0xFF0000, 0xFF000000)), opaque)
    assert np.array_equal(read(RGBA.tobytes(), 28, alpha_mode=3), opaque)


@pytest.mark.parametrize(
    ("kind", "texel", "color"),
    [
        (85, struct.pack("<H", 31 << 11 | 21 << 5), (255, 85, 0, 255)),
        (86, struct.pack("<H", 1 << 15 | 31), (0, 0, 255, 255)),
        (115, struct.pack("<H", 0xF123), (17, 34, 51, 255)),
        (24, struct.pack("<I", 3 << 30 | 341 << 10 | 1023), (255, 85, 0, 255)),
        (26, struct.pack("<I", 15 << 6 | 13 << 17), (255, 64, 0, 255)),
        (67, struct.pack("<I", 16 << 27 | 64 << 9 | 256), (255, 64, 0, 255)),
        (49, bytes([7, 9]), (7, 9, 0, 255)),
        (61, bytes([7]), (7, 7, 7, 255)),
        (56, bytes([7, 7]), (7, 7, 7, 255)),
        ((0x20001, 16, 0xFF, 0, 0, 0xFF00), bytes([7, 9]), (7, 7, 7, 9)),
        ((0x40, 24, 0xFF0000, 0xFF00, 0xFF, 0), bytes([1, 2, 3]), (3, 2, 1, 255)),
    ],
    ids=range(11),
)
def test_packed_texels_reach_full_scale(read, kind, texel, color):
    assert (read(texel * 15, kind) == color).all()


def test_premultiplied_colours_are_divided_by_their_alpha(read):
    assert (read(bytes([10, 20, 51, 51]) * 15, 28, alpha_mode=2) == (50, 100, 255, 51)).all()


def test_a_video_format_and_a_short_file_are_refused_by_name(read):
    with pytest.raises(InputError, match=r"a\.dds: has DXGI format 103"):
        read(bytes(64), 103)
    with pytest.raises(InputError, match=r"a\.dds: is damaged or cut short"):
        read(MAGENTA, 72)
