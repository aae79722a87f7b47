"""From stored values to metres: colour encodings, scales, units and the values that mean a void."""

import math
import re
from dataclasses import replace

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.heights.keys import HeightKeys
from wgterrain.formats.heights.raster import Raster, Report
from wgterrain.heightfield.pyramid import TILE
from wgterrain.heightfield.samples import to_float32
from wgterrain.heightfield.store import Heights

FOOT_M = 0.3048
UNITS_M = {
    r"(m|met(er|re)s?)([ _](?!.*(-\d|/)).*)?|m ?a\.?s\.?l\.?": 1.0,
    r".*(us|survey).*(ft|foot|feet).*|(ft|foot|feet).*(us|survey).*|sft": 1200 / 3937,
    r"(international.)?(ft|foot|feet)(.*intl)?": FOOT_M,
    r"fathoms?|fm": 6 * FOOT_M,
    r"yd|yards?": 3 * FOOT_M,
    r"km|kilomet(er|re)s?": 1000.0,
    r"dm|decimet(er|re)s?": 0.1,
    r"cm|centimet(er|re)s?": 0.01,
    r"mm|millimet(er|re)s?": 0.001,
}
ENCODINGS = {"terrain-rgb": (0.1, -10_000.0), "terrarium": (1 / 256, -32_768.0)}  # of 65536 R + 256 G + B
USUAL_VOIDS = (-32_768, -32_767, -99_999, -999_999, -(2**31), 1 - 2**31, 2**31 - 1, 2**32 - 1)
DEEP_VOID = -9999
LONELY_VOIDS = (DEEP_VOID, 9999, 32_767, 65_535, 99_999)  # in a survey, where no other sample comes near
LONELY_GAP = 2000
HUGE = 1e30  # float32's extremes mark voids, and are often rounded on the way into a header
GREY_TOLERANCE = 3 / 255  # lossy compression tints grey a little


def in_metres(raster: Raster, keys: HeightKeys, side_m: float, report: Report) -> Raster:
    """A raster that reads float32 metres with NaN voids. `side_m` is the whole terrain's longer side."""
    if keys.encoding and not (raster.color and raster.dtype == np.uint8):
        raise InputError(f"{raster.name}: is not 8-bit RGB, so it holds no {keys.encoding}; drop --encoding")
    scale, offset, levels = _scale(raster, keys, side_m, report)
    if not (math.isfinite(scale) and math.isfinite(offset) and scale):
        raise InputError(
            f"{raster.name}: has a scale of {scale:g} and an offset of {offset:g}; give --height-range"
        )
    suspects = {} if levels or raster.literal or keys.nodata is not None else _suspects(raster, keys)

    def read(rows: slice, cols: slice) -> Heights:
        stored = raster.read(rows, cols)
        values, void = np.ma.getdata(stored), np.ma.getmask(stored)
        if values.ndim == 3:
            void = void[..., 0] if isinstance(void, np.ndarray) else void
            values = _unpack(values) if keys.encoding else _grey(values, void, raster.name)
        with np.errstate(over="ignore", invalid="ignore"):
            heights = to_float32(values if (scale, offset) == (1, 0) else values * np.float64(scale) + offset)
            if keys.nodata is not None:
                void = void | ((heights if keys.encoding else values) == keys.nodata)
            if np.ndim(void):
                heights[void] = np.nan
            _void_suspects(values, heights, suspects, report)
        return heights

    return replace(raster, read=read, step_m=abs(scale) * _stored_step(raster, keys))


def metres_in(unit: str) -> float | None:
    """None for a unit that is not a known length."""
    word = unit.strip().lower()
    return next((unit_m for pattern, unit_m in UNITS_M.items() if re.fullmatch(pattern, word)), None)


def with_depths(raster: Raster, report: Report) -> Raster:
    """For values that are called depths and give no direction: people write those with either sign."""
    rows, cols = raster.shape
    lines = [raster.read(slice(row, row + 1), slice(0, cols)) for row in range(0, rows, -(-rows // 16))]
    stored = np.concatenate([np.ma.compressed(line) for line in lines]).astype(float)
    values = stored[~np.isin(stored, [*USUAL_VOIDS, *LONELY_VOIDS])] * raster.scale + raster.offset
    downward = np.count_nonzero((values > 0) & (values < HUGE)) > np.count_nonzero(values < 0)
    report.facts["depths"] = "positive, so taken as below zero" if downward else "negative, so kept"
    return replace(raster, downward=bool(downward))


def _scale(raster: Raster, keys: HeightKeys, side_m: float, report: Report) -> tuple[float, float, bool]:
    """Metres a stored unit, metres at 0, and whether the values are levels of a range and not heights."""
    whole = raster.dtype.kind in "iu"
    full = (2**raster.bits - 1 if raster.bits else np.iinfo(raster.dtype).max) if whole else 1
    stated = raster.transform or raster.unit or (raster.scale, raster.offset) != (1, 0)
    span = keys.height_range
    if (
        raster.picture
        and raster.dtype.kind == "u"
        and full < 2**16
        and not (span or stated or keys.units or keys.encoding)
    ):
        span = (0.0, side_m / 8)
        report.notices["heights"] = (
            f"gives no scale for its heights, so 0 to {full} is taken as 0 to {span[1]:g} m, an eighth of "
            "the longer side; set it with --height-range LOW HIGH, or --units metres if they are heights"
        )
    if span:
        report.facts["values"] = f"0 to {full} is {span[0]:g} to {span[1]:g} m"
        return (span[1] - span[0]) / full, span[0], True
    scale, offset = ENCODINGS[keys.encoding] if keys.encoding else (raster.scale, raster.offset)
    unit, unit_m = unit_of(raster, keys, report)
    scaled = "" if (scale, offset) == (1, 0) else f", after a scale of {scale:g} and an offset of {offset:g}"
    of_depths = not keys.units and re.search(
        r'VERT(?:_?CS|CRS)\[.*AXIS\["[^"]*",\s*(?i:down)', raster.wkt or ""
    )
    if of_depths if raster.downward is None else raster.downward:
        unit, unit_m = f"depths in {unit}", -unit_m
    report.facts["values"] = keys.encoding or unit + scaled
    if raster.picture and whole and not (stated or keys.units or keys.encoding):
        report.notices["heights"] = (
            "gives no scale, so its values are taken as metres; see --height-range and --units"
        )
    return scale * unit_m, offset * unit_m, False


def unit_of(raster: Raster, keys: HeightKeys, report: Report) -> tuple[str, float]:
    if keys.units or keys.encoding:
        return ("feet", FOOT_M) if keys.units == "feet" else ("metres", 1.0)
    if raster.unit:
        if unit_m := metres_in(raster.unit):
            return "metres" if unit_m == 1 else raster.unit, unit_m
        report.notices["heights"] = f"its unit {raster.unit!r} is unknown and is taken as metres; see --units"
    elif raster.wkt or raster.grid_unit_m:
        from rasterio.crs import CRS

        if vertical := re.search(r'VERT(?:_?CS|CRS)\[.*?UNIT\["([^"]*)",\s*([\d.]+)', raster.wkt or ""):
            return vertical[1], float(vertical[2])
        unit, unit_m = (
            CRS.from_wkt(raster.wkt).units_factor if raster.wkt else ("feet", raster.grid_unit_m or 1)
        )
        if math.isclose(unit_m, FOOT_M, rel_tol=1e-3):
            report.notices["heights"] = (
                "its grid is in feet and its heights have no unit, so they are taken as feet too; "
                "give --units metres or --units feet"
            )
            return unit, unit_m
    return "metres (assumed)", 1.0


def _suspects(raster: Raster, keys: HeightKeys) -> dict[float, float]:
    """Stored values that mean a void by custom, each with how far it must lie from all other samples."""
    if keys.encoding:
        return {0: 0}
    suspects: dict[float, float] = dict.fromkeys([*USUAL_VOIDS, -HUGE, HUGE], 0)
    if raster.transform and raster.scale == 1:
        suspects |= dict.fromkeys(LONELY_VOIDS, LONELY_GAP)
    if not raster.marks_voids and raster.scale == 1:  # else -9999 may well be the floor of a trench
        suspects[DEEP_VOID] = 0
        if raster.transform and raster.dtype.kind in "iu" and raster.dtype.itemsize == 2:
            suspects[np.iinfo(raster.dtype).max] = 0
    return suspects


def _void_suspects(
    values: np.ndarray, heights: Heights, suspects: dict[float, float], report: Report
) -> None:
    if not suspects:
        return
    low, high = float(np.fmin.reduce(values, axis=None)), float(np.fmax.reduce(values, axis=None))
    for suspect, gap in suspects.items():
        if suspect == -HUGE and low <= -HUGE:
            found = (values <= np.float64(suspect)) & np.isfinite(values)
        elif suspect == HUGE and high >= HUGE:
            found = (values >= np.float64(suspect)) & np.isfinite(values)
        elif low <= suspect <= high:
            found = values == np.float64(suspect)
        else:
            continue
        found &= ~np.isnan(heights)
        if gap and found.any() and ((np.abs(values - np.float64(suspect)) < gap) & ~found).any():
            continue
        if found.any():
            report.untagged[float(values[found][0])] += int(found.sum())
            heights[found] = np.nan


def _unpack(rgb: np.ndarray) -> np.ndarray:
    packed: np.ndarray = rgb[..., 0] * np.int32(65536) + rgb[..., 1] * np.int32(256) + rgb[..., 2]
    return packed


def _grey(rgb: np.ndarray, void: np.ndarray | np.bool_, name: str) -> np.ndarray:
    red, green, blue = np.moveaxis(rgb, -1, 0)
    if not (green.any() or blue.any()):  # as game engines save a texture of one channel
        return np.asarray(red)
    tint = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
    full = np.iinfo(rgb.dtype).max if rgb.dtype.kind in "iu" else 0
    if ((tint > GREY_TOLERANCE * full) & ~void).any():
        raise InputError(
            f"{name}: is in colour, not grey; if the colours encode heights, give --encoding terrain-rgb "
            "or --encoding terrarium; else export a grey heightmap"
        )
    return np.asarray(green)


def _stored_step(raster: Raster, keys: HeightKeys) -> int:
    """The height of a terrace in stored units: 256 in 16-bit data that was widened from 8; 0 in floats."""
    if raster.dtype.kind == "f":
        return 0
    if not keys.smooth or raster.dtype.kind != "u" or raster.dtype.itemsize != 2:
        return 1
    rows, cols = raster.shape
    shifted = repeated = True
    seen: set[int] = set()
    try:
        for row in range(0, rows, TILE):
            values = np.ma.compressed(raster.read(slice(row, min(row + TILE, rows)), slice(0, cols)))
            values = np.flatnonzero(np.bincount(values))
            values = values[values != keys.nodata]
            shifted &= bool(((values + 1) % 256 <= 2).all())  # some exporters round a unit either way
            repeated &= bool((values % 257 == 0).all())
            if not (shifted or repeated):
                return 1
            seen.update((values + 1) // 256)
    finally:
        raster.close()
    return 256 if len(seen) > 2 else 1
