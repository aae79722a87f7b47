"""The GDAL drivers whose grids are known to lie as they say, and what must be put right in some of them."""

import re
import struct
from typing import Any

from wgterrain.errors import InputError
from wgterrain.formats.archives import Content
from wgterrain.formats.heights.planetary import correct_from_label
from wgterrain.formats.heights.raster import Raster, sidecars

PICTURE_DRIVERS = ("GTiff", "PNG", "JPEG", "BMP", "TGA", "GIF", "BIGGIF", "WEBP", "PNM", "JP2OpenJPEG")
CHECKED = (
    *PICTURE_DRIVERS,
    *("VRT", "AAIGrid", "GRASSASCIIGrid", "AIG", "EHdr", "ENVI", "HFA", "SRTMHGT", "DTED", "USGSDEM"),
    *("GSAG", "GSBG", "GS7BG", "SAGA", "RST", "RRASTER", "ERS", "PCRaster", "PCIDSK", "ILWIS", "ZMap"),
    *("SIGDEM", "GPKG", "BAG", "ISIS3", "NITF", "BT", "HF2", "Terragen", "Leveller"),
    *("GRIB", "PDS", "PDS4", "ISIS2", "MRF"),
)
# These would go to the network merely to say what a file is.
SERVICES = (
    *("WMS", "WMTS", "WCS", "HTTP", "STACIT", "STACTA", "OGCAPI", "GTI", "KMLSUPEROVERLAY"),
    *("EEDAI", "DAAS", "PLMOSAIC", "NGW"),
)
BT_SCALE_AT = 62
GRAVITY = 9.80665  # the WMO's, which turns geopotential into metres
_GRIB_HEIGHTS = ("HGT", "DIST", "MTERH", "GP", "Z", "OROG", "HSURF", "WDEPTH")
_MRF_PARTS = (".idx", ".ppg", ".pjg", ".pzp", ".pzs", ".ptf", ".til", ".lrc")


def check_driver(name: object, driver: str, title: str) -> None:
    if driver not in CHECKED:
        raise InputError(
            f"{name}: is in the format {driver} ({title}), which is not read, as its way up, sign and units "
            "are unchecked; convert it to GeoTIFF with gdal_translate, and check the result"
        )


def grib_names(file: Any) -> tuple[list[str], list[str]]:
    """Each band's element and level, such as HGT:0-SFC, and those of them that are the ground's height."""
    fields = [
        (tags.get("GRIB_ELEMENT"), tags.get("GRIB_SHORT_NAME")) for tags in map(file.tags, file.indexes)
    ]
    ground = [f"{it}:{level}" for it, level in fields if it in _GRIB_HEIGHTS and level == "0-SFC"]
    return [f"{it}:{level}" for it, level in fields], ground[:1]  # each time step may repeat it


def correct(raster: Raster, file: Any, content: Content, band: int) -> None:
    a, e = file.transform.a, file.transform.e
    is_placed = file.crs and (file.crs.is_projected or file.crs.is_geographic)
    if file.driver in ("Terragen", "HF2") or (file.driver == "Leveller" and not is_placed):
        # Where these have a spacing and no place, GDAL gives the northern row first under a rising y.
        if e > 0 and (raster.transform or file.driver != "Leveller"):
            unit_m = file.crs.units_factor[1] if file.crs and not is_placed else 1.0
            raster.transform, raster.wkt, raster.cell_size = None, None, (abs(a) * unit_m, e * unit_m)
        raster.literal = file.driver == "Terragen"  # it uses the whole of 16 bits, and has no voids
    elif file.driver == "BT" and not raster.unit:  # GDAL reports the scale only where it is a foot or a metre
        raster.unit = "m"
        raster.scale = struct.unpack_from("<f", content.head(), BT_SCALE_AT)[0] or 1.0
    elif file.driver == "BAG":  # elevations, even under a vertical CRS of depths
        raster.unit, raster.downward = "m", False
    elif file.driver == "GRASSASCIIGrid":
        raster.scale = _factor(content, rb"multiplier:")
        with content.open() as text:
            if any(b"*" in line and b":" not in line for line in text):  # GDAL reads these as 0
                raise InputError(f"{raster.name}: marks its voids with *; export it with null_value=-9999")
    elif file.driver in ("PDS", "ISIS2"):
        correct_from_label(raster, file.driver, content)
    elif file.driver == "MRF":
        raster.files += sidecars(content.path, _MRF_PARTS)
    elif file.driver == "GRIB":
        tags = file.tags(band)
        unit = tags.get("GRIB_UNIT", "").strip("[]-")
        is_geopotential = re.sub(r"[()^* ]", "", unit) in ("m2/s2", "m2s-2")
        raster.unit = "m" if is_geopotential or unit == "gpm" else unit or None
        raster.scale = 1 / GRAVITY if is_geopotential else 1.0
        raster.downward = tags.get("GRIB_ELEMENT") == "WDEPTH"
    elif file.driver == "SAGA" and raster.scale == 1 and (header := content.beside(".sgrd")):
        raster.scale = _factor(header, rb"z_factor\s*=")


def _factor(header: Content, key: bytes) -> float:
    found = re.search(rb"(?im)^\s*" + key + rb"\s*(\S+)", header.head())
    return float(found[1]) if found else 1.0
