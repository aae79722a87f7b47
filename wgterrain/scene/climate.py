"""The Earth's climate by place, from a table that examples/make_climate.py derives.

Its source is the Köppen-Geiger map of Rubel, Brugger, Haslinger and Auer (2017), doi:10.1127/metz/2016/0816.
"""

from pathlib import Path

EARTHLY = ("temperate", "boreal", "tundra", "mediterranean", "steppe", "desert", "tropical")


def climate_at(lon: float, lat: float) -> tuple[str, float]:
    """The biome, and the wetness from 0 to 1."""
    from PIL.PngImagePlugin import PngImageFile

    with PngImageFile(Path(__file__).with_suffix(".png")) as table:
        column = int((lon + 180) / 360 * table.width) % table.width
        texel = table.getpixel((column, min(int((90 - lat) / 180 * table.height), table.height - 1)))
    assert isinstance(texel, int)
    return EARTHLY[texel >> 4], (texel & 15) / 15
