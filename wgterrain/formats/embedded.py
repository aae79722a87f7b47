"""Shapes and georeferenced arrays from Python, kept as the file that a saved scene would hold."""

import json
import math
from typing import Any

import numpy as np

from wgterrain.errors import InputError


class Embedded:
    """The content of a file that is not on disk."""

    def __init__(self, content: bytes, suffix: str) -> None:
        self.content, self.suffix = content, suffix

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Embedded) and self.content == other.content

    def __hash__(self) -> int:
        return hash(self.content)

    def __repr__(self) -> str:
        return f"<{len(self.content):,} bytes of {self.suffix}>"


def embed_shapes(shapes: Any) -> Embedded:
    """GeoJSON's dicts, anything with `__geo_interface__`, or a list of those. A GeoDataFrame has a CRS."""
    document: dict[str, Any]
    if hasattr(shapes, "columns"):  # a named index, as `dissolve` leaves, is an attribute too
        shapes = shapes.reset_index([name for name in shapes.index.names if name and name not in shapes])
    if isinstance(shapes, list | tuple):
        document = {"type": "FeatureCollection", "features": [_mapping(shape) for shape in shapes]}
    else:
        document = dict(_mapping(shapes))
    if (crs := getattr(shapes, "crs", None)) is not None:
        name = crs.to_wkt() if hasattr(crs, "to_wkt") else str(crs)
        document["crs"] = {"type": "name", "properties": {"name": name}}
    try:
        return Embedded(json.dumps(document, default=_plain).encode(), ".geojson")
    except (TypeError, ValueError) as error:
        raise InputError(f"these shapes cannot be written as GeoJSON ({error})") from None


def _mapping(shape: Any) -> Any:
    mapping = getattr(shape, "__geo_interface__", shape)
    if not hasattr(mapping, "get") or "type" not in mapping:
        raise InputError(
            f"a {type(shape).__name__} is no shape; give GeoJSON, shapely's shapes or a NumPy array"
        )
    return mapping


def _plain(value: Any) -> Any:
    if hasattr(value, "__geo_interface__"):
        return value.__geo_interface__
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def embed_array(labelled: Any) -> Any:
    """An xarray `DataArray` as a GeoTIFF, or as a bare array if it has no place."""
    from rasterio.io import MemoryFile

    from wgterrain.formats.heights.in_memory import place_array

    is_mask = labelled.dtype == bool
    numbers = labelled.astype(np.float32)
    numbers.attrs = {key: value for key, value in labelled.attrs.items() if key not in ("units", "positive")}
    values, _, place = place_array(numbers, None, None, None)
    if place is None:
        values = values.astype(labelled.dtype if is_mask else np.float32)
        values.flags.writeable = False
        return values
    rows, cols = values.shape
    kind = {"dtype": "uint8", "nbits": 1} if is_mask else {"dtype": "float32", "nodata": math.nan}
    with MemoryFile() as file:
        with file.open("GTiff", cols, rows, 1, place.crs, place.grid_transform, **kind) as dataset:
            dataset.write(values.astype(dataset.dtypes[0]), 1)
        return Embedded(file.read(), ".tif")
