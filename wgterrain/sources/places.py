"""Where a name, or a latitude and a longitude as people write them, is."""

import json
import logging
import os
import re
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import httpx

from wgterrain.errors import InputError
from wgterrain.formats.cache_folder import cache_folder, preparing
from wgterrain.sources.client import Attempt, Client, Damaged, host_of

log = logging.getLogger(__name__)

NOMINATIM = "https://nominatim.openstreetmap.org/search"
_SECONDS_A_SEARCH = 1.0
_MATCHES = 5
_MOST_LETTERS = 300
_SIGNS = str.maketrans("\u2212\u2013\u00ba\u02da\u2032\u2019\u2033\u201d", "--°°''\"\"")
_NUMBER = r"(?:\d+(?:\.\d*)?|\.\d+)"
_ANGLE = rf"([-+]?)({_NUMBER})(?: ?°(?: ?({_NUMBER}) ?'(?: ?({_NUMBER}) ?(?:\"|''))?)?)?"
_SPACED = rf"()(\d+) ({_NUMBER})(?: ({_NUMBER}))?"
_PAIRS = (  # a letter, the sign, degrees, minutes, seconds and a letter, twice
    rf"(){_ANGLE}()(?: ?[,;/] ?| )(){_ANGLE}()",
    *(rf"(){angle} ?([NSEW])[,;/ ]*(){angle} ?([NSEW])" for angle in (_ANGLE, _SPACED)),
    *(rf"([NSEW]) ?{angle}()[,;/ ]*([NSEW]) ?{angle}()" for angle in (_ANGLE, _SPACED)),
)
_SIGNED = rf"(-?{_NUMBER})"
# A link's marker comes before the middle of its map.
_LINKS = (
    rf"!3D{_SIGNED}!4D{_SIGNED}",
    rf"MLAT={_SIGNED}&MLON={_SIGNED}",
    rf"(?:@|#MAP=\d+/){_SIGNED}[,/]{_SIGNED}",
)
_LAT, _LON = (rf"(?:{word})[:= ]+([^,;]+?)" for word in ("LAT|LATITUDE", "LON|LNG|LONG|LONGITUDE"))
_WORDINGS = (
    (rf"^{_LAT}[,; ]+{_LON}$", r"\1, \2"),
    (rf"^{_LON}[,; ]+{_LAT}$", r"\2, \1"),
    (r"(?<=[\d°'\"]) ?(?=NORTH|SOUTH|EAST|WEST)(.)[A-Z]{3,4}\b", r"\1"),
    (rf"(\d+):(\d+):({_NUMBER})", r"\1°\2'\3''"),
)


class Place(NamedTuple):
    lon: float
    lat: float
    name: str = ""

    def __str__(self) -> str:
        at = f"{abs(self.lat):.5f}{'NS'[self.lat < 0]} {abs(self.lon):.5f}{'EW'[self.lon < 0]}"
        return f"{self.name} ({at})" if self.name else at


def on_earth(lon: float, lat: float) -> Place:
    if not (abs(lat) <= 90 and -180 <= lon <= 360):
        raise InputError(
            f"latitude {lat:g} and longitude {lon:g} are not on Earth; a place gives its latitude first, "
            "from -90 to 90, and then its longitude, from -180 to 180"
        )
    return Place(lon - 360 if lon > 180 else lon, lat)


def _tidied(typed: str) -> str:
    """Less what comes along when a position is copied: hidden marks, quotes, labels or a whole link."""
    text = plain(typed.translate(_SIGNS), None).upper()
    if link := next(filter(None, (re.search(pattern, text) for pattern in _LINKS)), None):
        return " ".join(link.groups())
    text = re.sub(r"^([\"'])(.*)\1$", r"\2", text).strip("()[], ").removeprefix("GEO:")
    if "." not in text and len(re.findall(r"\d,\d", text)) == 2:
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)  # decimal commas
    for pattern, tidy in _WORDINGS:
        text = re.sub(pattern, tidy, text)
    return text


def read_coordinates(typed: str) -> Place | None:
    """None for a name."""
    text = _tidied(typed)
    found = next(filter(None, (re.fullmatch(pair, text) for pair in _PAIRS)), None)
    angles = {}
    for default, parts in zip(
        "NE", (found.groups("")[:6], found.groups("")[6:]) if found else (), strict=False
    ):
        side, sign, sizes = parts[0] + parts[5] or default, parts[1], [float(it or 0) for it in parts[2:5]]
        if max(sizes[1:]) < 60 and not (sign == "-" and parts[0] + parts[5]):
            size = sizes[0] + sizes[1] / 60 + sizes[2] / 3600
            angles[side in "NS"] = -size if sign == "-" or side in "SW" else size
    # "46,85" is as likely one number as two.
    if len(angles) == 2 and not re.fullmatch(r"-?\d+,\d{3,}", text):
        return on_earth(angles[False], angles[True])
    if found or (re.fullmatch(r"[-+\d.,;/°'\" NSEW]+", text) and re.search(r"\d[.,°]", text)):
        raise InputError(
            f'{typed!r} is not a latitude and a longitude; write them as "46.85, -121.76" or 46.85N 121.76W'
        )
    return None


def find_place(client: Client, typed: str, geocoder: str | None) -> Place:
    """Says what it took a name to be, and what else it might have been."""
    if place := read_coordinates(typed):
        return place
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not 0 < len(name) <= _MOST_LETTERS:
        raise InputError(f"place: give a name of 1 to {_MOST_LETTERS} letters, or a latitude and a longitude")
    address = geocoder or os.environ.get("WGTERRAIN_GEOCODER") or NOMINATIM
    host, url = host_of(address), httpx.URL(address)
    if not re.search(r"/search(\.php)?/?$", url.path):
        url = url.copy_with(path=url.path.rstrip("/") + "/search")
    url = url.copy_merge_params({"q": name, "format": "json", "limit": _MATCHES})

    def search(attempt: Attempt) -> list[Place]:
        answer = attempt.get(str(url), turn=_turn)
        if answer is None:
            raise InputError(f"{host}: has no search at that address; give a Nominatim server as --geocoder")
        try:
            places = [
                on_earth(float(it["lon"]), float(it["lat"]))._replace(name=plain(it["display_name"]))
                for it in json.loads(answer.body)
            ]
        except (ValueError, KeyError, TypeError):
            raise Damaged("its answer is not a list of places") from None
        if not places:
            raise InputError(
                f'no place is called {name!r}; check the spelling, or give its position, as "46.85, -121.76"'
            )
        return places

    best, *others = client.checked(host, search)
    log.warning("%r is taken to be %s; names are © OpenStreetMap contributors", name, best)
    for other in others[: _MATCHES - 1]:
        log.warning("  it could also be %s", other)
    return best


def plain(text: str, most: int | None = _MOST_LETTERS) -> str:
    """A server's text, as one line that cannot steer a terminal."""
    return "".join(filter(str.isprintable, " ".join(str(text).split())))[:most]


@contextmanager
def _turn() -> Iterator[None]:
    """Keeps searches a second apart, among all the processes that share the cache."""
    stamp = cache_folder() / "geocoder.time"
    with preparing("geocoder", None):
        with suppress(FileNotFoundError):
            time.sleep(
                min(max(stamp.stat().st_mtime + _SECONDS_A_SEARCH - time.time(), 0), _SECONDS_A_SEARCH)
            )
        try:
            yield
        finally:
            stamp.touch()
