"""Arrays that come with a georeference: rasterio's transform and CRS, or xarray's coordinates."""

import logging
import re
from typing import Any

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.heights import cf
from wgterrain.formats.heights.keys import HeightKeys, numbers
from wgterrain.formats.heights.placing import flipped_north_up, is_rotated, place, turned_north_up, with_crs
from wgterrain.formats.heights.raster import Raster, Report
from wgterrain.formats.heights.units import in_metres
from wgterrain.heightfield.georeference import Georeference, Transform
from wgterrain.heightfield.samples import as_numbers, check_shape
from wgterrain.heightfield.store import Heights


def place_array(
    heights: Any, cell_size: Any, transform: Any, crs: Any
) -> tuple[Heights, tuple[float, float], Georeference | None]:
    """A north-up copy in metres, its cell size and its georeference."""
    keys, report = HeightKeys.parse({"cell_size": cell_size, "crs": crs}), Report("heights")
    try:
        raster = (
            _labelled(heights, keys, report, transform is None) if is_labelled(heights) else _bare(heights)
        )
        if transform is not None:
            raster.transform = _parse_transform(transform)
        elif keys.crs and not raster.transform:
            raise InputError("crs: the heights have no coordinates for it to apply to; give transform too")
        raster.literal = True
        raster = in_metres(flipped_north_up(with_crs(raster, keys), keys, report), keys, 0, report)
        raster = turned_north_up(raster, report) if is_rotated(raster) else raster
        rows, cols = check_shape(raster.shape, "heights")
        sizes, georeference = place(raster, keys, Report("heights"))  # an array's cells get no notice
    except InputError as error:
        raise InputError(_as_arguments(str(error))) from None
    for notice in report.notices.values():
        logging.getLogger(__name__).warning("heights: %s", _as_arguments(notice))
    return raster.read(slice(0, rows), slice(0, cols)), sizes, georeference


def is_labelled(heights: Any) -> bool:
    return all(hasattr(heights, name) for name in ("dims", "coords", "attrs", "dtype"))


def _bare(heights: Any) -> Raster:
    if hasattr(heights, "data_vars"):
        raise InputError(
            f"heights: is a Dataset; give one of {', '.join(map(str, heights.data_vars))} from it"
        )
    array = as_numbers(heights, "heights")
    array = array[0] if array.ndim == 3 and len(array) == 1 else array  # as rasterio reads one band
    shape = check_shape(array.shape, "heights")
    return Raster("heights", "", shape, array.dtype, lambda *at: array[at], unit="m", downward=False)


def _labelled(array: Any, keys: HeightKeys, report: Report, with_axes: bool) -> Raster:
    def variable(name: object, it: Any) -> cf.Variable:
        # xarray moves what it has applied into `encoding`, but leaves a valid range in the stored units.
        attrs = {key: value for key, value in it.attrs.items() if not str(key).startswith("valid_")}
        attrs = {
            "grid_mapping": it.encoding.get("grid_mapping"),
            "missing_value": attrs.get("nodata"),
        } | attrs
        attrs["crs"] = str(attrs.get("crs", ""))
        return cf.Variable(
            str(name), tuple(map(str, it.dims)), it.shape, it.dtype, attrs, lambda at: it[at].values
        )

    as_numbers(np.empty(0, array.dtype), "heights")
    check_shape(tuple(side for side in array.shape if side != 1 or array.ndim == 2), "heights")
    coords = {str(name): variable(name, it) for name, it in array.coords.items() if with_axes or not it.ndim}
    heights = variable(array.name, array)
    keys = HeightKeys(
        keys.cell_size, first_row="north"
    )  # with a cell size, a curvilinear grid is taken as is
    raster = cf.as_raster("heights", heights, coords, {}, keys, report)
    raster.wkt = cf.stated_crs(heights, coords, {})
    return raster


def _parse_transform(transform: Any) -> Transform | None:
    wanted = "a rasterio Affine, or its six numbers"
    given = tuple(transform) if hasattr(transform, "to_gdal") else transform
    a, b, c, d, e, f = numbers("transform", given, [(6,), (9,), (3, 3)], wanted).ravel()[:6].tolist()
    if given is transform and b and not c and not e:
        raise InputError("transform: is in GDAL's order; give rasterio.Affine.from_gdal(*transform)")
    return None if (a, b, c, d, e, f) == (1, 0, 0, 0, 1, 0) else (a, b, c, d, e, f)  # rasterio's "no place"


def _as_arguments(message: str) -> str:
    message = re.sub(r"; (see|give) --units.*", "; set attrs['units']", message)
    return message.replace("--crs", "crs").replace("--cell-size", "cell_size").replace(" and --first-row", "")
