"""Whether a place has the sea in it. Water at zero must not drown a polder or a desert basin."""

import numpy as np

from wgterrain.sources.places import Place
from wgterrain.sources.resampling import Values

_LEAST_SHORE = 0.01  # of the outline
_MOST_DROWNED = 0.1  # of all that would be under water
_WET = (80, 90, 95)  # WorldCover's water, wetland and mangroves
# West, south, east and north of the wide basins that lie below sea level.
_BASINS = {
    "the Jordan's rift": (35.1, 30.4, 35.8, 33.1),
    "the Caspian": (44.0, 36.4, 55.5, 50.5),
    "Qattara and the Faiyum": (25.0, 28.5, 31.2, 30.6),
    "the Danakil": (39.9, 12.8, 41.0, 14.7),
    "Lake Assal": (42.25, 11.55, 42.48, 11.8),
    "the chotts": (5.8, 33.6, 8.5, 34.7),
    "Turpan": (88.3, 42.4, 90.2, 43.1),
    "Lake Eyre": (136.0, -29.6, 138.5, -27.5),
    "Death Valley": (-117.4, 35.8, -116.5, 36.9),
    "the Salton Sink": (-116.4, 32.2, -115.2, 33.9),
    "Lake Enriquillo": (-71.95, 18.3, -71.3, 18.65),
    "San Julián": (-68.8, -49.8, -68.0, -49.4),
}


def has_sea(place: Place, heights: Values, worldcover: Values | None) -> bool:
    """From a few samples of each, at the same points."""
    low = heights <= 0
    outline = np.concatenate([low[0], low[-1], low[:, 0], low[:, -1]])
    inland = any(w < place.lon < e and s < place.lat < n for w, s, e, n in _BASINS.values())
    if inland or outline.mean() < _LEAST_SHORE:
        return False
    if worldcover is None:
        return True
    drowned = (heights < 0) & (worldcover > 0) & ~np.isin(worldcover, _WET)
    return bool(drowned.sum() < _MOST_DROWNED * low.sum())
