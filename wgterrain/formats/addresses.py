"""Local files that send GDAL to the network: a VRT of remote tiles, or the description of a web service."""

import html
import logging
import os
import re
from collections.abc import Iterator
from pathlib import Path

from wgterrain.errors import InputError
from wgterrain.formats.archives import Content

OFFLINE = {"CPL_VSIL_CURL_ALLOWED_FILENAME": "none"}  # shuts /vsicurl/, /vsis3/ and their kin
_SOURCE = re.compile(r"(?is)<Source(?:Filename|Dataset)\b[^>]*>\s*(?:<!\[CDATA\[)?(.*?)(?:\]\]>)?\s*</Source")
_ADDRESS = re.compile(
    r"(?i)\b(?:https?|ftps?|s3|gs|az)(?:://|%3A%2F%2F)[^\s<>\"']+"
    r"|/vsi(?:s3|gs|az|adls|oss|swift|hdfs)(?:_streaming)?/[^\s<>\"']+"
    r"|(?:(?<=/vsicurl/)|(?<=<ServerUrl>))[\w.-]+(?::\d+)?/[^\s<>\"']*"
    r"|^(?:WMS|WMTS|WCS|EEDAI|PLMOSAIC|DAAS):(?!http).*"
)
_SERVICE = re.compile(
    r"(?i)<(GDAL_WMS|GDAL_WMTS|WCS_GDAL|WM[ST]_\w*Capabilities|Capabilities|TileMap\w*|kml|CachedSource)\b"
    r'|"(stac)_version"'
)
_MOST_BYTES = 1 << 26


def announce_addresses(content: Content) -> list[str]:
    """Logs and returns the addresses that a VRT will be read from. A web service is refused."""
    found = list(dict.fromkeys(map(_shown, _addresses(content, set()))))
    if found:
        hosts = {"/".join(address.split("/")[:3]): address for address in reversed(found)}
        more = f" and {len(found) - len(hosts):,} more" if len(found) > len(hosts) else ""
        logging.getLogger(__name__).warning(
            "%s: is read over the network, from %s%s", content.path, ", ".join(sorted(hosts.values())), more
        )
    elif service := _SERVICE.search(text := _markup(content)):
        address = _ADDRESS.search(re.sub(r'(?i)\b(xmlns|xsi)[:\w]*="[^"]*"', "", text))
        raise InputError(
            f"{content.path}: describes a web service ({service[1] or service[2]}"
            f"{f', at {_shown(address[0])}' if address else ''}), which is not read; "
            "save the part that you need as a GeoTIFF with gdal_translate"
        )
    return found


def _markup(content: Content) -> str:
    """The text of an XML or JSON file, whatever its name; nothing for any other."""
    head = content.head(1024)
    is_markup = b"<VRTDataset" in head or head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<", b"{"))
    return content.head(_MOST_BYTES).decode(errors="replace") if is_markup and b"\0" not in head else ""


def _addresses(content: Content, seen: set[str]) -> Iterator[str]:
    text = _markup(content)
    if seen and _SERVICE.search(text):  # a VRT's source
        yield from _ADDRESS.findall(text)
    for name in map(html.unescape, _SOURCE.findall(text)):
        yield from _ADDRESS.findall(name)
        name = re.sub(r"^vrt://([^?]*).*", r"\1", name)
        for local in {os.path.realpath(content.path.parent / name), os.path.realpath(name)} - seen:
            seen.add(local)
            if os.path.isfile(local):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
                yield from _addresses(Content(Path(local)), seen)


def _shown(address: str) -> str:
    """Without a password or a signature."""
    return re.sub(r"(?<=//)[^/]*@|\?.*", "", address)
