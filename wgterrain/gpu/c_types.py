"""Spares wgpu's first calls a second of parsing C.

wgpu names each C type by a string. For every new one, cffi parses a declaration of all of the header's
typedefs again, about 70 times before the first frame. Nearly all are a known name, a pointer or an array.
"""

import re
from functools import cache
from typing import Any

from cffi import model

_SIMPLE = re.compile(r"(\w+) ?(\*|\[(\d*)\])?")


def simple_type(parser: Any, text: str) -> Any:
    """What `parser.parse_type` gives, or None if that takes parsing."""
    if not (found := _SIMPLE.fullmatch(text)):
        return None
    name, derived, length = found.groups()
    base, _ = parser._declarations.get(f"typedef {name}", (None, 0))
    if name in model.PrimitiveType.ALL_PRIMITIVE_TYPES:
        base = model.PrimitiveType(name)
    if base is None or not derived:
        return base
    return (
        model.PointerType(base) if derived == "*" else model.ArrayType(base, int(length) if length else None)
    )


@cache
def look_up_simple_types() -> None:
    from wgpu.backends.wgpu_native._ffi import ffi

    parser, parse = ffi._parser, ffi._parser.parse_type
    parser.parse_type = lambda text: simple_type(parser, text) or parse(text)
