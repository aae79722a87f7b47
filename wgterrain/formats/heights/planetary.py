"""What GDAL passes over in the labels of PDS 3 images and ISIS 2 cubes."""

import re

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.archives import Content
from wgterrain.formats.heights.raster import Raster

_LABEL_BYTES = 1 << 18
_LEAST_VALID_SHORT = -32_752  # those below are ISIS's null and saturated pixels
# Each driver's object, its key for the samples' type, and the types whose bytes it takes in the wrong order.
_OBJECTS = {
    "PDS": ("IMAGE", "SAMPLE_TYPE", r"(PC_|VAX_)?UNSIGNED_INTEGER"),
    "ISIS2": ("QUBE", "CORE_ITEM_TYPE", r"(LSB|VAX)_.*"),
}


def correct_from_label(raster: Raster, driver: str, content: Content) -> None:
    name, type_key, swapped = _OBJECTS[driver]
    label = re.sub(r"(?s)/\*.*?\*/", "", content.head(_LABEL_BYTES).decode("latin-1").upper())
    found = re.search(rf"(?sm)^\s*OBJECT\s*=\s*{name}\b(.*?)^\s*END_OBJECT", label)
    keys = dict(re.findall(r"(?m)^\s*(\w+)\s*=\s*[\"']?([^\s\"']*)", found[1] if found else ""))
    stored = keys.get(type_key, "")
    is_misread = re.fullmatch(swapped, stored) or ("INTEGER" in stored and raster.dtype.kind == "f")
    if is_misread and raster.dtype.itemsize > 1:
        raise InputError(
            f"{raster.name}: holds {8 * raster.dtype.itemsize}-bit {stored}, which GDAL misreads; "
            "open its samples as a headerless file, with --shape ROWS COLS and --dtype"
        )
    if (unit := keys.get("UNIT") or keys.get("CORE_UNIT")) and unit not in ("N/A", "NONE", "UNK"):
        raster.unit = unit.lower()
    read = raster.read
    if driver == "ISIS2" and raster.dtype == np.int16:
        raster.read = lambda rows, cols: np.ma.masked_less(read(rows, cols), _LEAST_VALID_SHORT)
    if not raster.transform:
        raster.backwards = keys.get("LINE_DISPLAY_DIRECTION") == "UP"
