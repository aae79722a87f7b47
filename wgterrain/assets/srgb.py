"""The same names as `wgterrain.formats.srgb`."""

from wgterrain.formats.srgb import packed, to_linear, to_srgb

__all__ = ["packed", "to_linear", "to_srgb"]
