"""What GDAL does not check in an ESRI ASCII grid: it reads any word as 0, and ignores values left over."""

import re

from wgterrain.errors import InputError
from wgterrain.formats.archives import Content

HEADER_LINE = re.compile(
    rb"(?i)\s*?([ \t]*)(?:ncols|nrows|[xy]llc(?:orner|enter)|cellsize|d[xy]|nodata_value|byteorder)[ \t]+\S+"
)
HEAD_BYTES = 4096
CHUNK_BYTES = 1 << 22
NUMERALS = b"0123456789+-.,eE \t\r\n\x1a"
VOID_WORDS = re.compile(rb"(?i)nan|inf|null")
TWO_POINTS = re.compile(rb"[.,][0-9]*[.,]")


def header_start(content: Content) -> int:
    """Past any byte-order mark or title."""
    found = re.search(rb"(?i)\bn(?:cols|rows)[ \t]+[0-9]", content.head(HEAD_BYTES))
    return found.start() if found else 0


def check_values(content: Content, shape: tuple[int, int]) -> None:
    path, count, start = content.path, 0, header_start(content)
    with content.open() as file:
        head = file.read(HEAD_BYTES)
        while line := HEADER_LINE.match(head, start):
            if line[1]:  # GDAL would take the line for heights
                raise InputError(f"{path}: its header lines are indented; start each in the first column")
            start = line.end()
        file.seek(start)
        while chunk := file.read(CHUNK_BYTES) + file.readline(CHUNK_BYTES):
            words = chunk.rstrip(b"\x1a").split()
            if not _numeric(chunk):
                word = next(word for word in words if not _numeric(word))[:20].decode(errors="replace")
                raise InputError(
                    f"{path}: {word!r} is not a number; write plain numbers, and NODATA_value for voids"
                )
            count += len(words)
    if count != shape[0] * shape[1]:
        raise InputError(
            f"{path}: has {count:,} values, not the {shape[0]:,} x {shape[1]:,} of its header; "
            "it is truncated, or nrows and ncols are wrong"
        )


def _numeric(text: bytes) -> bool:
    if text.translate(None, NUMERALS) and VOID_WORDS.sub(b"", text).translate(None, NUMERALS):
        return False
    return not (b"," in text and TWO_POINTS.search(text))
