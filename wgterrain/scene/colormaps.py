"""Colour maps: the package's own for relief, those of the cmap library, and the user's stops."""

import difflib
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError

_LAND = "#7fa877 #a3bd8a #cdd3a0 #e6dcae #d9bf98 #c2a590 #d3cac4 #ffffff"
_SEA = "#1c3f6e #2f6497 #4f8dbb #7fb5d6 #b0d6e8 #dceff4"
# Light enough for a hillshade to show on them. The colours are evenly spaced.
_OWN = {
    "hypsometric": _LAND,
    "arid": "#c9c7a0 #e3d5ab #e6c595 #d6a57e #b98a70 #c9b1a2 #f2ebe3",
    "alpine": "#8fb39b #aec7a5 #d3dab6 #e2dac2 #cfc9c4 #dde3ea #ffffff",
    "bathymetric": _SEA,
    "plain": "#c8c8c8 #c8c8c8",  # for a hillshade alone
}
# These have the sea in their lower half and the land in their upper one.
_SEA_AND_LAND = ("atlas", "oleron", "bukavu", "fes", "topo")


class Ramp(NamedTuple):
    """Colours at rising values, with straight lines between them."""

    values: NDArray[np.float64]
    colors: NDArray[np.float64]  # (n, 3), sRGB from 0 to 255

    @property
    def span(self) -> tuple[float, float]:
        return float(self.values[0]), float(self.values[-1])

    def __call__(self, values: Any) -> NDArray[np.uint8]:
        """Beyond the ends, their colours go on."""
        channels = [np.interp(np.nan_to_num(values), self.values, channel) for channel in self.colors.T]
        return np.asarray(np.rint(np.stack(channels, -1)), np.uint8)

    def table(self, count: int) -> NDArray[np.uint8]:
        return self(np.linspace(*self.span, count))


def rgb(color: str) -> tuple[int, ...]:
    """Of "#rrggbb"."""
    return tuple(bytes.fromhex(color[1:]))


def known_name(typed: str) -> str:
    """As its library spells it. "_r" at the end reverses a map."""
    name = typed.strip().lower()
    bare = name.removesuffix("_r")
    if bare in _OWN or bare == "atlas":
        return name
    from cmap import Catalog

    names = {known.lower(): known for known in sorted(Catalog(), reverse=True)}
    if bare not in names:
        nearest = difflib.get_close_matches(bare, [*_OWN, "atlas", *names], 1)
        remedy = f"did you mean {nearest[0]!r}?" if nearest else f"try {', '.join(_OWN)}, atlas or viridis"
        raise InputError(f"{typed!r} is no colour map; {remedy}")
    return names[bare] + name[len(bare) :]


def has_values(colormap: Any) -> bool:
    """Whether it is stops, which say themselves where their colours lie."""
    return isinstance(colormap, tuple) and isinstance(colormap[0], tuple)


def ramp_of(colormap: Any, given: tuple[float, float] | None, found: tuple[float, float]) -> Ramp:
    """Over the range that is `given`, else that of its stops, else the one `found` in the data."""
    low, high = given or found
    high = max(high, low + max(abs(low), 1) * 1e-6)
    if has_values(colormap):
        values, colors = np.array([at for at, _ in colormap]), [rgb(color) for _, color in colormap]
        values = np.interp(values, values[[0, -1]], given) if given else values
        return Ramp(values, np.array(colors, float))
    table = _colors(colormap)
    if colormap not in _SEA_AND_LAND:
        return Ramp(np.linspace(low, high, len(table)), table)
    sea, land = np.split(table, 2)
    parts = [(np.linspace(low, min(high, 0), len(sea)), sea)] if low < 0 else []
    parts += [(np.linspace(max(low, 0), high, len(land)), land)] if high > 0 else []
    return Ramp(*map(np.concatenate, zip(*parts, strict=True)))


@cache
def _colors(colormap: str | tuple[str, ...]) -> NDArray[np.float64]:
    if isinstance(colormap, tuple):
        return np.array([rgb(color) for color in colormap], float)
    if colormap.endswith("_r"):
        return _colors(colormap[:-2])[::-1]
    if colormap == "atlas":
        halves = ramp_of("bathymetric", None, (0, 1)), ramp_of("hypsometric", None, (0, 1))
        return np.vstack([half.table(128) for half in halves]).astype(float)
    if colormap in _OWN:
        return _colors(tuple(_OWN[colormap].split()))
    from cmap import Catalog, Colormap

    library = Colormap(Catalog().resolve(colormap))
    return np.asarray(library(np.arange(256) / 255)[:, :3] * 255.0)
