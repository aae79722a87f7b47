"""Land-cover rasters: their legends, and their classes on a terrain's grid."""

import logging
import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.addresses import announce_addresses
from wgterrain.formats.archives import Content
from wgterrain.formats.images.files import decoding
from wgterrain.formats.images.imagery import crs_of
from wgterrain.heightfield.georeference import Georeference

log = logging.getLogger(__name__)

KINDS = ("forest", "shrub", "crop", "built", "wetland", "water", "ice", "bare", "grass", "unknown")
MOST_PIXELS = 4096  # a side, on the terrain

_WORLDCOVER = {"forest": [10], "shrub": [20], "grass": [30, 100], "crop": [40], "built": [50], "bare": [60]}
_WORLDCOVER |= {"ice": [70], "water": [80], "wetland": [90, 95]}
_NLCD = {"water": [11], "ice": [12], "built": [21, 22, 23, 24], "bare": [31], "forest": [41, 42, 43]}
_NLCD |= {"shrub": [51, 52], "grass": [71, 72, 73, 74, 81], "crop": [82], "wetland": [90, 95]}
_CORINE = {
    "built": [111, 112, 121, 122, 123, 124],
    "bare": [131, 132, 133, 331, 332, 333, 334],
    "grass": [141, 142, 231, 321],
    "crop": [211, 212, 213, 221, 222, 223, 241, 242, 243, 244],
    "forest": [311, 312, 313],
    "shrub": [322, 323, 324],
    "ice": [335],
    "wetland": [411, 412, 421, 422, 423],
    "water": [511, 512, 521, 522, 523],
}
_NO_DATA = (0, -128, 127, 128, 250, 255, 999)  # as these products mark it, often with no tag
_UNCLASSIFIED = (48, 49, 50, 990, 995)  # in CORINE


def _legends() -> dict[str, dict[int, str]]:
    worldcover, nlcd, corine = (
        {code: kind for kind, codes in table.items() for code in codes}
        for table in (_WORLDCOVER, _NLCD, _CORINE)
    )
    # CORINE's own rasters number its 44 classes in order.
    corine |= {number: corine[code] for number, code in enumerate(sorted(corine), 1)}
    return {
        "worldcover": worldcover,
        "nlcd": nlcd,
        "corine": corine | dict.fromkeys(_UNCLASSIFIED, "unknown"),
    }


def read_cover(
    source: Path | NDArray[Any], legend: str | None, place: Georeference | None
) -> NDArray[np.uint8]:
    """Indices of `KINDS`, north first, over the whole terrain, at two pixels to one of the raster's.

    A raster or a terrain with no georeference is laid edge to edge.
    """
    name = "the cover array" if isinstance(source, np.ndarray) else str(source)
    if isinstance(source, Path) and source.suffix.lower() == ".npy":
        with decoding(source):
            source = np.load(source, mmap_mode="r")
    codes = _from_array(source, name) if isinstance(source, np.ndarray) else _from_file(source, place)
    if codes.dtype.kind == "f":
        codes = np.nan_to_num(codes, nan=0, posinf=0, neginf=0)
        if (codes != np.rint(codes)).any():
            raise InputError(f"{name}: has fractions, which are no classes; resample it by nearest neighbour")
    codes = np.where((codes < 0) | (codes > 65_534), 0, codes).astype(np.uint16)
    found = [int(code) for code in np.flatnonzero(np.bincount(codes.ravel())) if code not in _NO_DATA]
    if not found:
        raise InputError(f"{name}: has no land cover on the terrain; check both files' place and CRS")
    table = np.full(int(codes.max()) + 1, KINDS.index("unknown"), np.uint8)
    for code, kind in _kinds_of(found, legend, name).items():
        table[code] = KINDS.index(kind)
    kinds: NDArray[np.uint8] = table[codes]
    if (covered := np.mean(kinds != KINDS.index("unknown"))) < 0.95:
        log.warning(
            "%s: has classes for %.0f%% of the terrain; the biome covers the rest", name, 100 * covered
        )
    return kinds


def _kinds_of(found: list[int], asked: str | None, name: str) -> dict[int, str]:
    known = {
        legend: {code: kinds[code] for code in found if code in kinds} for legend, kinds in _legends().items()
    }
    chosen = asked or max(known, key=lambda legend: len(known[legend]))
    strange = [code for code in found if code not in known[chosen]]
    listed = ", ".join(map(str, strange[:8])) + ", ..." * (len(strange) > 8)
    if not known[chosen] or (not asked and 2 * len(strange) > len(found)):
        raise InputError(
            f"{name}: its classes {listed} are not those of {asked or 'WorldCover, NLCD or CORINE'}; "
            "set cover_legend to the right one, or number them as one of those does"
        )
    if strange:
        log.warning("%s: %s has no class %s; the biome covers that ground", name, chosen, listed)
    rivals = [
        one for one, kinds in known.items() if len(kinds) == len(known[chosen]) and kinds != known[chosen]
    ]
    if rivals and not asked:
        log.warning('%s: is read as %s; if it is %s, set cover_legend = "%s"', name, chosen, *rivals[:1] * 2)
    elif not asked and chosen == "corine" and max(found) < 12:
        log.warning(
            "%s: is read as corine, in which its classes are all towns; other legends need renumbering", name
        )
    return known[chosen]


def _from_array(codes: NDArray[Any], name: str) -> NDArray[Any]:
    codes = codes[..., 0] if codes.ndim == 3 and codes.shape[2] == 1 else codes
    if codes.ndim != 2 or codes.dtype.kind not in "iuf" or not codes.size:
        raise InputError(f"{name}: is no grid of classes; give one whole number for each pixel")
    rows, cols = (_picks(side) for side in codes.shape)
    return codes[rows][:, cols]


def _picks(side: int) -> NDArray[np.intp]:
    count = min(2 * side, MOST_PIXELS)
    return ((np.arange(count) + 0.5) * side / count).astype(np.intp)


def _from_file(path: Path, place: Georeference | None) -> NDArray[Any]:
    import warnings

    import rasterio
    from rasterio.errors import NotGeoreferencedWarning

    with decoding(path), warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
        announce_addresses(Content(path))
        with rasterio.open(path) as dataset:
            if dataset.count > 2:
                raise InputError(
                    f"{path}: has {dataset.count} bands, like a picture; give the one band of classes"
                )
            if place and not dataset.transform.is_identity:
                return _warped(dataset, crs_of(dataset, path), place)
            if not dataset.transform.is_identity:
                log.warning("%s: the terrain has no georeference, so the cover lies on it edge to edge", path)
            shape = [len(_picks(side)) for side in dataset.shape]
            return np.asarray(dataset.read(1, out_shape=tuple(shape), masked=True).filled(0))


def _warped(dataset: Any, crs: Any, place: Georeference) -> NDArray[Any]:
    from rasterio.transform import Affine
    from rasterio.vrt import WarpedVRT
    from rasterio.warp import transform

    # Two grids are in the same CRS unless both name theirs.
    source, target = (crs, place.crs) if crs and place.crs else ("EPSG:3857", "EPSG:3857")
    # The terrain's edges run through its outermost samples, which are pixel centres.
    rows, cols = (side - 1 for side in place.shape)
    a, _, c, _, e, f = place.transform
    west, north = c + a / 2, f + e / 2
    easts, norths = west + a * (cols / 2 + np.array([0, 1, 0])), north + e * (rows / 2 + np.array([0, 0, 1]))
    to_pixel = np.reshape(~dataset.transform, (3, 3))[:2, :2]
    at = to_pixel @ np.array(transform(target, source, easts, norths))
    per_cell = np.nan_to_num(np.linalg.norm(at[:, 1:] - at[:, :1], axis=0), nan=1, posinf=1)
    width, height = (2 * min(max(math.ceil(n - 0.01), 2), MOST_PIXELS // 2) for n in per_cell * (cols, rows))
    grid = Affine(a * cols / width, 0, west, 0, e * rows / height, north)
    with WarpedVRT(dataset, src_crs=source, crs=target, transform=grid, width=width, height=height) as warped:
        return np.asarray(warped.read(1, masked=True).filled(0))
