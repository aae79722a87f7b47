"""The scene file of a fetched place."""

import logging
from typing import Any

import tomli_w

from wgterrain.formats.fetched import FILES
from wgterrain.sources.layers import Download
from wgterrain.sources.providers import PROVIDERS
from wgterrain.sources.sea import has_sea

log = logging.getLogger(__name__)

# The library would write this as an inline array, to which a user can add no `[[vegetation]]`.
_PLANTS = '[[vegetation]]\nmesh = "builtin:native"\n'


def scene_text(came: list[Download], drape: bool) -> str:
    layers = {it.source.layer: it for it in came}
    heights, cover = layers["heights"], layers.get("cover")
    place, is_worldcover = heights.grid.place, cover and cover.provider == PROVIDERS["worldcover"]
    tables: dict[str, Any] = {
        "format": 1,
        "terrain": {"heights": FILES["heights"], "detail": 1.0},
        "material": {},
    }
    if drape and "imagery" in layers:
        tables["material"] |= {"kind": "drape", "image": FILES["imagery"]}
    if cover:
        tables["material"] |= {"cover": FILES["cover"]} | (
            {"cover_legend": "worldcover"} if is_worldcover else {}
        )
    if has_sea(place, heights.glimpse, cover.glimpse if cover and is_worldcover else None):
        tables["water"] = {"level": 0.0, "sea": True}
        if not (heights.glimpse > 0).any():
            log.warning(
                "%s: is all sea; a place gives its latitude first, and south and west are negative", place
            )
    credits = [f"{it.source.layer.capitalize()}: {it.credit.rstrip('.')}." for it in came if it.credit]
    tables["figure"] = {"credit": " ".join(credits)} if credits else {}
    text = tomli_w.dumps({name: table for name, table in tables.items() if table})
    return f"# {place}\n{text}\n{_PLANTS}"
