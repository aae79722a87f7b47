"""The public sources by name, and what kind of source any other text is."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from wgterrain.errors import InputError
from wgterrain.formats.paths import user_path
from wgterrain.sources.client import Client
from wgterrain.sources.geotiffs import GeoTiffs
from wgterrain.sources.parts import Parts, is_address
from wgterrain.sources.resampling import Layer
from wgterrain.sources.source import Source
from wgterrain.sources.tiles import Archive, Template


class Provider(NamedTuple):
    layer: Layer
    address: str | Path
    credit: str = ""
    zooms: range = range(23)
    degrees: int = 0  # of each GeoTIFF, where there is a world of them
    coarsest_m: float = 0.0  # a world's worst pixel on land; whatever such a source leaves out is sea
    white: float = 0.0  # the stored value of a reflectance of 1


_ESA = (
    "© ESA WorldCover project 2021 / Contains modified Copernicus Sentinel data (2021) "
    "processed by ESA WorldCover consortium"
)
_COPERNICUS = "Copernicus_DSM_COG_10_{lat}_00_{lon}_00_DEM"
PROVIDERS = {
    "mapterhorn": Provider(
        "heights", "https://tiles.mapterhorn.com/{z}/{x}/{y}.webp", "© Mapterhorn", range(18), coarsest_m=20
    ),
    "tilezen": Provider(
        "heights",
        "https://s3.amazonaws.com/elevation-tiles-prod/terrarium/{z}/{x}/{y}.png",
        "Tilezen, from USGS, NOAA and others (github.com/tilezen/joerd/blob/master/docs/attribution.md)",
        range(16),
    ),
    "copernicus": Provider(
        "heights",
        f"https://copernicus-dem-30m.s3.amazonaws.com/{_COPERNICUS}/{_COPERNICUS}.tif",
        "Produced using Copernicus WorldDEM-30 © DLR e.V. 2010-2014 and © Airbus Defence and Space GmbH "
        "2014-2018 provided under COPERNICUS by the European Union and ESA; all rights reserved",
        degrees=1,
        coarsest_m=30,
    ),
    "worldcover": Provider(
        "cover",
        "https://esa-worldcover.s3.eu-central-1.amazonaws.com/v200/2021/map/"
        "ESA_WorldCover_10m_2021_v200_{lat}{lon}_Map.tif",
        _ESA,
        degrees=3,
    ),
    "eox": Provider(
        "imagery",
        "https://tiles.maps.eox.at/wmts/1.0.0/s2cloudless_3857/default/g/{z}/{y}/{x}.jpg",
        "Sentinel-2 cloudless, s2maps.eu, by EOX IT Services GmbH "
        "(contains modified Copernicus Sentinel data 2016 & 2017)",
        range(15),
    ),
    "worldcover-s2": Provider(
        "imagery",
        "https://esa-worldcover-s2.s3.eu-central-1.amazonaws.com/rgbnir/2021/{lat}/"
        "ESA_WorldCover_10m_2021_v200_{lat}{lon}_S2RGBNIR.tif",
        _ESA,
        degrees=1,
        white=10_000,
    ),
}
_OTHER_NAMES = {"terrarium": "tilezen", "aws": "tilezen", "usgs": "USGS.USImagery"}


def find_provider(layer: Layer, given: object) -> Provider:
    if not isinstance(given, str | os.PathLike) or not (text := os.fspath(given).strip()):
        raise InputError(f"{layer}: give a provider's name, an address or a file")
    name = _OTHER_NAMES.get(text.lower(), text.lower())
    if name in PROVIDERS and PROVIDERS[name].layer == layer:
        return PROVIDERS[name]
    text = re.sub(r"(?i)\$?(?:\{|%7B)(-?[zxysr])(?:\}|%7D)", lambda found: f"{{{found[1].lower()}}}", text)
    if is_address(text):
        return Provider(layer, text.removeprefix("pmtiles://"))
    if "{z}" in text:
        return Provider(layer, str(user_path(text).absolute()))
    if os.path.isfile(user_path(text)):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        return Provider(layer, user_path(text).absolute())
    names = ", ".join(name for name, provider in PROVIDERS.items() if provider.layer == layer)
    if layer == "imagery":
        import xyzservices

        names += ", usgs, any name in xyzservices"
        try:
            listed = xyzservices.providers.query_name(name)
        except ValueError:
            pass
        else:
            if listed.requires_token():
                raise InputError(f"imagery: {listed.name} needs a key; give its address with the key in it")
            zooms = range(listed.get("min_zoom", 0), listed.get("max_zoom", 19) + 1)
            return Provider(layer, listed.build_url(), listed.attribution, zooms)
    raise InputError(
        f"{layer}: {text!r} is no provider or file; give {names}, an address with {{z}}/{{x}}/{{y}}, "
        "a .pmtiles or a GeoTIFF"
    )


def open_source(client: Client, provider: Provider, encoding: str | None) -> Source:
    where, layer = provider.address, provider.layer
    if isinstance(where, str) and not provider.degrees and re.search(r"\{-?[zxy]\}", where):
        tiles = Template(client, where, layer, encoding)
        tiles.zooms = provider.zooms
        return tiles
    if re.search(r"(?i)\.pmtiles($|[?#])", str(where)):
        return Archive(Parts(client, where), layer, encoding)
    return GeoTiffs(client, where, layer, encoding, provider.degrees)
