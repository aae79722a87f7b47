"""Writes a rendered picture as PNG, fast enough to keep up with drawing.

Pillow tries every filter on every row, which costs more than its compression does. One fixed filter and
run-length coding make a file of about the same size from a rendered picture.
"""

import struct
import zlib
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

_BAND_BYTES = 1 << 22  # a poster is never copied whole
_UP_FILTER = 2  # each byte less the one above it


def write_png(file: BinaryIO, picture: NDArray[np.uint8]) -> None:
    """`picture` is `(height, width, 3)`, or has a fourth channel of alpha."""

    def chunk(kind: bytes, data: bytes) -> None:
        checksum = zlib.crc32(data, zlib.crc32(kind))
        file.writelines([struct.pack(">I4s", len(data), kind), data, struct.pack(">I", checksum)])

    height, width, channels = picture.shape
    file.write(b"\x89PNG\r\n\x1a\n")
    chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2 if channels == 3 else 6, 0, 0, 0))
    rows, step = picture.reshape(height, channels * width), max(_BAND_BYTES // (channels * width), 1)
    deflate = zlib.compressobj(1, strategy=zlib.Z_RLE)
    for top in range(0, height, step):
        band = rows[top : top + step]
        lines = np.full((len(band), 1 + channels * width), _UP_FILTER, np.uint8)
        lines[0, 1:] = band[0] - rows[top - 1] if top else band[0]
        np.subtract(band[1:], band[:-1], out=lines[1:, 1:])
        chunk(b"IDAT", deflate.compress(lines.data) + (deflate.flush() if top + step >= height else b""))
    chunk(b"IEND", b"")
