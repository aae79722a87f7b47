"""The first image of a DirectDraw Surface, at its full size.

Pillow decodes the compressed blocks. The header is read here, because Pillow knows few of its formats.
Facts are from Microsoft's "Programming Guide for DDS" and the DXGI_FORMAT enumeration.
"""

import struct
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.images.files import check_size
from wgterrain.formats.images.picture import Picture

_HAS_ALPHA, _ALPHA_ONLY, _FOURCC, _PALETTE, _RGB, _LUMINANCE, _SIGNED = 1, 2, 4, 0x20, 0x40, 0x20000, 0x80000
_PREMULTIPLIED, _OPAQUE = 2, 3  # the DX10 header's alpha modes


class _Blocks(NamedTuple):
    """BC1 to BC7."""

    number: int
    is_signed: bool = False

    def read(self, file: IO[bytes], rows: int, cols: int) -> NDArray[Any]:
        from PIL import Image

        number = self.number
        blocks = _array(file, "u1", -(-rows // 4) * -(-cols // 4), 8 if number in (1, 4) else 16)
        if number == 4 and self.is_signed:  # a BC5 block is two of BC4's
            blocks, number = np.hstack([blocks, blocks]), 5
        mode = {4: "L", 5: "RGB", 6: "RGB"}.get(number, "RGBA")
        name = f"BC{number}{'H' * (number == 6)}{'S' * self.is_signed}"
        image = Image.frombytes(mode, (cols, rows), blocks.tobytes(), "bcn", (number, name))
        pixels = np.atleast_3d(np.asarray(image))
        return pixels[..., :1] if self.number == 4 else pixels


class _Channels(NamedTuple):
    """A number for each channel, in the order of `names`."""

    dtype: str
    names: str

    def read(self, file: IO[bytes], rows: int, cols: int) -> NDArray[Any]:
        stored = _array(file, "<" + self.dtype, rows, cols, len(self.names))
        if stored.dtype.kind == "i":  # from -1 to 1, as normals are
            stored = (stored / np.float32(np.iinfo(stored.dtype).max)).clip(-1, 1) / 2 + 0.5
        elif stored.dtype.kind == "f":
            stored = stored.astype(np.float32)
        return _in_order(dict(zip(self.names, np.moveaxis(stored, 2, 0), strict=True)))


class _Masks(NamedTuple):
    """One word a pixel, with the bits of red or grey, green, blue and alpha."""

    bits: int
    masks: Sequence[int]
    is_signed: bool = False

    def read(self, file: IO[bytes], rows: int, cols: int) -> NDArray[Any]:
        words = np.zeros((rows, cols, 4), np.uint8)
        words[..., : self.bits // 8] = _array(file, "u1", rows, cols, self.bits // 8)
        dtype = np.uint16 if max(mask.bit_count() for mask in self.masks) > 8 else np.uint8
        planes = {}
        for name, mask in zip("RGBA", self.masks, strict=True):
            if mask:
                shift = (mask & -mask).bit_length() - 1
                most = mask >> shift
                levels = (words.view("<u4")[..., 0] >> shift) & most
                if self.is_signed:
                    levels ^= (most + 1) // 2
                planes[name] = np.rint(levels * np.float32(np.iinfo(dtype).max / most)).astype(dtype)
        return _in_order(planes)


class _SmallFloats(NamedTuple):
    """R11G11B10_FLOAT, or with a shared exponent R9G9B9E5."""

    shares_exponent: bool

    def read(self, file: IO[bytes], rows: int, cols: int) -> NDArray[Any]:
        words = _array(file, "<u4", rows, cols, 1)
        if self.shares_exponent:
            mantissas = (words >> np.array([0, 9, 18], np.uint32)) & 0x1FF
            return np.asarray(np.ldexp(mantissas.astype(np.float32), (words >> 27).astype(np.int32) - 24))
        # Each is a half float with no sign and a shorter mantissa.
        halves = np.dstack([(words & 0x7FF) << 4, (words >> 11 & 0x7FF) << 4, words >> 22 << 5])
        return halves.astype(np.uint16).view(np.float16).astype(np.float32)


_Layout = _Blocks | _Channels | _Masks | _SmallFloats

# Typeless and sRGB formats store the same bits as their plain ones.
_DXGI: dict[tuple[int, ...], _Layout] = {
    (1, 2): _Channels("f4", "RGBA"),
    (5, 6): _Channels("f4", "RGB"),
    (10,): _Channels("f2", "RGBA"),
    (11, 12): _Channels("u2", "RGBA"),
    (13,): _Channels("i2", "RGBA"),
    (15, 16): _Channels("f4", "RG"),
    (23, 24, 25): _Masks(32, (0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000)),
    (26,): _SmallFloats(shares_exponent=False),
    (27, 28, 29, 30): _Channels("u1", "RGBA"),
    (31,): _Channels("i1", "RGBA"),
    (34,): _Channels("f2", "RG"),
    (35, 36): _Channels("u2", "RG"),
    (37,): _Channels("i2", "RG"),
    (39, 40, 41): _Channels("f4", "R"),
    (48, 49, 50): _Channels("u1", "RG"),
    (51,): _Channels("i1", "RG"),
    (54,): _Channels("f2", "R"),
    (55, 56, 57): _Channels("u2", "R"),
    (58,): _Channels("i2", "R"),
    (60, 61, 62): _Channels("u1", "R"),
    (63,): _Channels("i1", "R"),
    (65,): _Channels("u1", "A"),
    (67,): _SmallFloats(shares_exponent=True),
    (70, 71, 72): _Blocks(1),
    (73, 74, 75): _Blocks(2),
    (76, 77, 78): _Blocks(3),
    (79, 80): _Blocks(4),
    (81,): _Blocks(4, is_signed=True),
    (82, 83): _Blocks(5),
    (84,): _Blocks(5, is_signed=True),
    (85,): _Masks(16, (0xF800, 0x7E0, 0x1F, 0)),
    (86,): _Masks(16, (0x7C00, 0x3E0, 0x1F, 0x8000)),
    (87, 90, 91): _Channels("u1", "BGRA"),
    (88, 92, 93): _Channels("u1", "BGRX"),
    (94, 95): _Blocks(6),
    (96,): _Blocks(6, is_signed=True),
    (97, 98, 99): _Blocks(7),
    (115,): _Masks(16, (0xF00, 0xF0, 0xF, 0xF000)),
}
# Direct3D 9's four-character codes and numbers, as DXGI formats.
_CODES = {b"DXT1": 71, b"DXT2": 74, b"DXT3": 74, b"DXT4": 77, b"DXT5": 77, b"ATI1": 80, b"ATI2": 83}
_CODES |= {b"BC4U": 80, b"BC4S": 81, b"BC5U": 83, b"BC5S": 84}
_NUMBERS = {36: 11, 110: 13, 111: 54, 112: 34, 113: 10, 114: 41, 115: 16, 116: 2}


def read_dds(path: Path) -> Picture | None:
    """None for one with a palette, which Pillow reads."""
    with path.open("rb") as file:
        rows, cols, flags, code, bits, *masks = struct.unpack("<12x2I60xI4s5I20x", file.read(128))
        if flags & _PALETTE:
            return None
        check_size(str(path), rows, cols)
        if not rows * cols:
            raise ValueError("it has no pixels")
        alpha_mode = _PREMULTIPLIED if code in (b"DXT2", b"DXT4") else 0
        layout: _Layout | None = None
        if flags & _FOURCC and not flags & _RGB:
            number = _CODES.get(code) or _NUMBERS.get(int.from_bytes(code, "little"))
            kind = f"the DDS format {code!r}"
            if code == b"DX10":
                number, alpha_mode = struct.unpack("<I12xI", file.read(20))
                kind = f"DXGI format {number}"
            layout = next((layout for numbers, layout in _DXGI.items() if number in numbers), None)
        else:
            kind = f"a {bits}-bit DDS format with the flags {flags:#x}"
            if flags & (_RGB | _LUMINANCE | _ALPHA_ONLY | _SIGNED) and bits in (8, 16, 24, 32):
                layout = _Masks(bits, _used_masks(flags, bits, masks), bool(flags & _SIGNED))
        if layout is None:
            raise InputError(f"{path}: has {kind}, which is not read; save it as BC7, RGBA or PNG")
        samples = layout.read(file, rows, cols)
    if alpha_mode & 7 == _OPAQUE and samples.shape[2] == 4:
        samples = samples.copy()
        samples[..., 3] = 1 if samples.dtype.kind == "f" else np.iinfo(samples.dtype).max
    return Picture(samples, is_premultiplied=alpha_mode & 7 == _PREMULTIPLIED)


def _used_masks(flags: int, bits: int, masks: Sequence[int]) -> Sequence[int]:
    """Writers leave anything in the masks that the flags do not call for, and in those of grey."""
    has_alpha = flags & (_HAS_ALPHA | _ALPHA_ONLY | _SIGNED)
    if not flags & _LUMINANCE:
        return (*(masks[:3] if flags & (_RGB | _SIGNED) else (0, 0, 0)), masks[3] if has_alpha else 0)
    if not has_alpha or (bits == 8 and masks[3] != 0xF0):
        return 2**bits - 1, 0, 0, 0
    low_half = 2 ** (bits // 2) - 1
    return low_half, 0, 0, low_half << bits // 2


def _array(file: IO[bytes], dtype: str, *shape: int) -> NDArray[Any]:
    """A map fails on a file that is too short, before anything is allocated."""
    return np.array(np.memmap(file, dtype, "r", file.tell(), shape))


def _in_order(planes: dict[str, NDArray[Any]]) -> NDArray[Any]:
    """A lone channel is grey. Red and green get a blue of 0, so that green is not taken for an alpha."""
    if "G" in planes and "B" not in planes:
        planes["B"] = np.zeros_like(planes["G"])
    return np.dstack([planes[name] for name in "RGBA" if name in planes])
