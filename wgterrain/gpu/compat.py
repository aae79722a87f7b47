"""All that touches wgpu's internals. Where those have changed, each function falls back on the public API."""

import logging
import re
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from cffi import model

if TYPE_CHECKING:
    import wgpu

_CHANGED = ImportError, AttributeError, TypeError, KeyError  # what internals that have moved raise
_SIMPLE = re.compile(r"(\w+) ?(\*|\[(\d*)\])?")


def import_wgpu() -> None:
    """wgpu insists on making its logger itself. One that a program has set up first is carried over to it."""
    earlier = None if "wgpu" in sys.modules else logging.root.manager.loggerDict.pop("wgpu", None)
    import_module("wgpu")
    if isinstance(earlier, logging.Logger):
        own = logging.getLogger("wgpu")
        own.handlers, own.filters, own.propagate = earlier.handlers, earlier.filters, earlier.propagate
        own.setLevel(earlier.level or own.level)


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
    """Spares wgpu's first calls a second of parsing C.

    wgpu names each C type by a string. For every new one, cffi parses a declaration of all of the header's
    typedefs again, about 70 times before the first frame. Nearly all are a known name, a pointer or an array.
    """
    with suppress(*_CHANGED):
        parser = _native().ffi._parser
        parse = parser.parse_type
        simple_type(parser, "WGPUDevice *")
        parser.parse_type = lambda text: simple_type(parser, text) or parse(text)


def timestamp_period_ns(device: "wgpu.GPUDevice") -> float:
    """Failing that, the usual one; timing.py holds timestamps against the clock before it trusts them."""
    try:
        return float(_native().lib.wgpuQueueGetTimestampPeriod(device.queue._internal))
    except _CHANGED:
        return 1.0


def allocated_bytes() -> int:
    """In this process's buffers and textures, by their sizes; what a driver adds is not known."""
    try:
        return int(import_module("wgpu").diagnostics.object_counts.get_dict()["total"]["resource_mem"])
    except _CHANGED:
        return 0


def surface_formats(surface: Any, adapter: "wgpu.GPUAdapter") -> list[str] | None:
    """Those in which an adapter can present to a window, or None if it cannot."""
    try:
        offered = surface._get_capabilities_screen(adapter)
        # Where the driver offers nothing, wgpu-py makes up an answer, which has one alpha mode and no list.
        return list(offered["formats"]) if isinstance(offered["alpha_modes"], list) else None
    except _CHANGED:
        return [surface.get_preferred_format(adapter)]
    except RuntimeError:
        return None


def release(thing: Any) -> None:
    """Frees a wgpu object now, and not when it is collected."""
    with suppress(*_CHANGED):
        thing._release()


def _native() -> Any:
    return import_module("wgpu.backends.wgpu_native._ffi")
