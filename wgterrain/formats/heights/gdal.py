"""Heights in whatever GDAL reads, with what the file says of its place, its units and its voids."""

import json
import math
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.addresses import OFFLINE, announce_addresses
from wgterrain.formats.archives import Content, verify
from wgterrain.formats.heights.ascii_grid import check_values, header_start
from wgterrain.formats.heights.drivers import PICTURE_DRIVERS, SERVICES, check_driver, correct, grib_names
from wgterrain.formats.heights.keys import HeightKeys, parse_cell_size
from wgterrain.formats.heights.names import HEIGHT, pick
from wgterrain.formats.heights.pictures import PICTURES
from wgterrain.formats.heights.raster import Raster, Report, decoding, sidecars, world_files
from wgterrain.formats.images.pixels import is_bottom_up_tiff
from wgterrain.heightfield.georeference import Transform
from wgterrain.heightfield.samples import check_shape

GRIDS = (
    *(".tif", ".tiff", ".hgt", ".asc", ".dem", ".bil", ".flt", ".img", ".dt0", ".dt1", ".dt2", ".bt", ".jp2"),
    *(".nc", ".nc4", ".grd", ".xyz", ".sdat", ".bag", ".hf2", ".hfz"),
)
OWN_TAG = "WGTERRAIN"  # on files that `Terrain.save` wrote
LARGE_BYTES = 1 << 26
CACHE_BYTES = 160 << 20  # a row of 512-sample blocks of the widest terrain; the default grows with RAM
OPTIONS = {
    "GDAL_ONE_BIG_READ": "NO",  # that path pads a truncated file with zeros
    "GDAL_ERROR_ON_LIBJPEG_WARNING": "TRUE",  # and libjpeg pads one with grey
    "GDAL_PNG_WHOLE_IMAGE_OPTIM": "NO",  # skips the checksums
    "AAIGRID_DATATYPE": "Float64",  # else "nan" among whole numbers is read as 0
    "GTIFF_REPORT_COMPD_CS": "YES",  # the vertical unit
    "CPL_VSIL_GZIP_WRITE_PROPERTIES": "NO",  # leave nothing beside the source
    "CPL_VSIL_GZIP_SAVE_INFO": "NO",  # would outlive a change to the file
    "GDAL_HTTP_TIMEOUT": "30",
}


@contextmanager
def gdal(block_bytes: int = 0, **options: str) -> Iterator[Any]:
    """`block_bytes` makes room for a file's own blocks; one that did not fit would be decoded again."""
    import rasterio

    with (
        rasterio.Env(**OPTIONS, **options, GDAL_CACHEMAX=CACHE_BYTES + 2 * block_bytes),
        warnings.catch_warnings(action="ignore"),
    ):
        yield rasterio


def crs_as_wkt(text: str) -> str | None:
    """From a code, WKT or a PROJ string. None for anything else, which GDAL might take for an address."""
    if re.match(r"(?i)\s*(\w+:\d+(\+\d+)?\s*$|\w+\s*\[|\+(proj|init)=)", text):
        with gdal() as rasterio, suppress(ValueError):
            return str(rasterio.crs.CRS.from_user_input(text).to_wkt())
    return None


def read_prj(content: Content) -> tuple[str | None, str | None]:
    """The CRS in the .prj beside a file, and the unit of heights that ArcInfo's older form gives."""
    beside = content.beside(".prj")
    text = beside.head(1 << 16).decode("utf-8-sig", "replace") if beside else ""
    unit = re.search(r"(?im)^zunits\s+(feet|meters)", text)
    return crs_as_wkt(text), unit[1].lower() if unit else None


def open_gdal(content: Content, keys: HeightKeys, report: Report) -> Raster:
    path, address = content.path, content.gdal_name
    if content.suffix in (".asc", ".txt") and (start := header_start(content)):
        address = f"/vsisubfile/{start},{address}"
    remote = announce_addresses(content)
    network = {} if remote else OFFLINE
    if remote:
        report.facts["read from"] = remote[0] + (f" and {len(remote) - 1:,} more" if remote[1:] else "")

    @cache
    def dataset() -> Any:
        from rasterio.io import DatasetReader

        return DatasetReader(address, driver=[name for name in drivers if name not in SERVICES])

    def close() -> None:
        if dataset.cache_info().currsize:
            dataset().close()
        dataset.cache_clear()

    def read(rows: slice, cols: slice) -> np.ndarray:
        window = ((rows.start, rows.stop), (cols.start, cols.stop))
        with decoding(path, "a grid of heights"), gdal(block_bytes, **network):
            values: np.ndarray = np.moveaxis(dataset().read(bands, window=window), 0, -1)
            void = ~dataset().read_masks(bands, window=window).any(axis=0) if masked else None
        values = palette[values[..., 0]] if palette is not None else values if color else values[..., 0]
        if void is None:
            return values
        return np.ma.MaskedArray(
            values, np.broadcast_to(void[..., None] if values.ndim == 3 else void, values.shape)
        )

    try:
        with decoding(path, "a grid of heights"), gdal(0, **network) as rasterio:
            drivers = _drivers()
            try:
                file = dataset()
            except rasterio.RasterioIOError as error:
                if cause := _why_unknown(path, str(error)):
                    raise InputError(f"{path}: {cause}") from None
                raise
            check_driver(path, file.driver, drivers[file.driver])
            variable = keys.variable
            if not file.count:
                layers = {name.rpartition(":")[2]: name for name in file.subdatasets}
                likely = list(filter(HEIGHT.fullmatch, layers))
                address, variable = layers[pick(path, "layer", list(layers), variable, likely)], None
                close()
                file = dataset()
            _check_header(path, file, keys)
            transform, block_bytes = _transform(path, file), _block_bytes(file)
            if not transform and (file.gcps[0] or file.rpcs) and not keys.cell_size:
                raise InputError(
                    f"{path}: is placed only by control points; rectify it with gdalwarp, or give --cell-size"
                )
            if file.driver == "AAIGrid":
                check_values(content, file.shape)
            cell_size = _saved_cell_size(file)
            prj_wkt, prj_unit = read_prj(content) if transform and not cell_size else (None, None)
            meanings = [meaning.name for meaning in file.colorinterp]
            band = _band(path, file, variable)
            dtype = np.dtype(file.dtypes[(band or 1) - 1])
            color = meanings[:3] == ["red", "green", "blue"] or (file.count in (3, 4) and dtype == np.uint8)
            color, first = color and not band, (band or 1) - 1
            bands = [1, 2, 3] if color else [first + 1]
            palette = _palette(file) if meanings[0] == "palette" and dtype == np.uint8 else None
            flags = [flag.name for flag in file.mask_flag_enums[first]]
            masked = flags != ["all_valid"] and not (
                "alpha" in flags and not transform and _is_all_clear(file)  # an unused alpha channel
            )
            if not (color or band) and file.count - meanings.count("alpha") > 1:
                report.notices["bands"] = (
                    f"has {file.count} bands, and the first is taken for the heights; see --variable"
                )
            files = _files(file, set())
            for archive in {path, *files}:
                verify(archive)
            unit, positive = file.units[first], file.tags(first + 1).get("positive", "").lower()
            bits = file.tags(1, ns="IMAGE_STRUCTURE").get("NBITS") if palette is None else None
            raster = Raster(
                str(path),
                {"GTiff": "TIFF", "AAIGrid": "ESRI ASCII grid"}.get(file.driver, file.driver),
                file.shape,
                dtype,
                read,
                close,
                files=files,
                color=color or palette is not None,
                picture=file.driver in PICTURE_DRIVERS,
                bits=int(bits) if bits else None,
                marks_voids=masked,
                scale=file.scales[first],
                offset=file.offsets[first],
                unit=unit if unit and unit != "unspecified" else prj_unit,
                downward=False if cell_size else {"up": False, "down": True}.get(positive),
                transform=transform,
                wkt=file.crs.to_wkt() if file.crs else prj_wkt,
                cell_size=cell_size,
                literal=cell_size is not None,
                backwards=file.driver == "GTiff" and not transform and is_bottom_up_tiff(path),
            )
            correct(raster, file, content, first + 1)
            return raster
    finally:
        close()  # a folder may hold more tiles than a process may hold open


@cache
def _drivers() -> dict[str, str]:
    """Their titles, by name."""
    import rasterio

    with rasterio.Env() as env:
        return dict(env.drivers())


def _band(path: Path, file: Any, variable: str | None) -> int | None:
    """The band that is asked for by its number, its name or its colour, or that alone is called a height."""
    names = [
        name or (meaning.name if meaning.name in ("red", "green", "blue", "alpha") else str(number))
        for number, (name, meaning) in enumerate(zip(file.descriptions, file.colorinterp, strict=True), 1)
    ]
    likely = list(filter(HEIGHT.fullmatch, names))
    if file.driver == "GRIB":
        names, likely = grib_names(file)
    if variable is None:
        return names.index(likely[0]) + 1 if len(likely) == 1 else None
    if variable.isdecimal() and 1 <= int(variable) <= file.count:
        return int(variable)
    variable = (
        {"r": "red", "g": "green", "b": "blue", "a": "alpha"}.get(variable.lower(), variable)
        if variable not in names
        else variable
    )
    return names.index(pick(path, "band", names, variable, [])) + 1


def _why_unknown(path: Path, complaint: str) -> str | None:
    """The cause and the remedy for a file that GDAL does not open, where that need not be damage."""
    suffix = path.suffix.lower()
    if suffix == ".hgt" and not re.fullmatch(r"(?i)[ns]\d\d[ew]\d{3}(\..*)?", path.name):
        return "an SRTM tile's name is its place; give it its name back, such as N46W122.hgt"
    if suffix in (".bil", ".flt") and not sidecars(path, (".hdr",)):
        return f"needs {path.stem}.hdr beside it; put that there, or give --shape ROWS COLS and --dtype"
    if suffix == ".img" and (labels := sidecars(path, (".lbl", ".xml"))):
        return f"has no header of its own; open its label, {labels[0].name}"
    if suffix in (*GRIDS, *PICTURES, ".vrt", ".zip", ".gz"):
        return None
    if ".toml" in path.name.lower():
        return "a scene file's name must end in .toml; rename it"
    if suffix in (".csv", ".tsv", ".txt"):
        return "is of no known kind; give an ESRI ASCII grid, or lines of x, y and height as plain numbers"
    if "not recognized" in complaint or suffix in (".prj", ".hdr"):
        return (
            "is of no known kind; give a GeoTIFF, a grey picture, an .npy, an .asc or a scene .toml, "
            "or --shape ROWS COLS and --dtype for a headerless file"
        )
    return None


def _transform(path: Path, file: Any) -> Transform | None:
    from rasterio.errors import NotGeoreferencedWarning

    with warnings.catch_warnings(record=True, action="always") as caught:
        file.read_transform()  # where it warns, some drivers leave the numbers uninitialised
    if not any(warning.category is NotGeoreferencedWarning for warning in caught):
        return None if file.transform.is_identity else tuple(file.transform)[:6]
    if beside := world_files(path):
        raise InputError(
            f"{path}: cannot be placed by {beside[0].name}; write six numbers in that, one a line, "
            "with no byte-order mark, or move it away"
        )
    return None


def _is_all_clear(file: Any) -> bool:
    windows = (window for _, window in file.block_windows(1))
    return not any(file.read_masks(1, window=window).any() for window in windows)


def _block_bytes(file: Any) -> int:
    return int(math.prod(file.block_shapes[0]) * np.dtype(file.dtypes[0]).itemsize * file.count)


def _check_header(path: Path, file: Any, keys: HeightKeys) -> None:
    if not keys.bounds:
        check_shape(file.shape, path)
    if "complex" in file.dtypes[0]:
        raise InputError(f"{path}: holds complex numbers, not heights; export a grid of real numbers")
    size, sample_bytes = path.stat().st_size, np.dtype(file.dtypes[0]).itemsize
    total = math.prod(file.shape) * sample_bytes
    # GDAL allocates a block before it looks for the data.
    hollow = _block_bytes(file) > max(LARGE_BYTES, 2000 * size)
    if file.driver == "ENVI" and file.name == str(path.absolute()):  # GDAL pads these with zeros
        hollow |= size < total * file.count and file.tags(ns="ENVI").get("file_compression") != "1"
    elif file.driver == "VRT":
        hollow |= len(file.files) < 2 and not file.tags(1, ns="vrt_sources")
    elif file.driver == "GTiff" and total > LARGE_BYTES:
        down, across = (-(-side // part) for side, part in zip(file.shape, file.block_shapes[0], strict=True))
        blocks = (f"BLOCK_OFFSET_{x}_{y}" for y in range(down) for x in range(across))
        hollow |= down * across > size or not any(file.get_tag_item(name, "TIFF", bidx=1) for name in blocks)
    if hollow:
        raise InputError(
            f"{path}: claims {file.height:,} x {file.width:,} samples that its {size:,} bytes do not hold; "
            "it is truncated or empty, so download or export it again"
        )


def _palette(file: Any) -> np.ndarray:
    colors = file.colormap(1)
    return np.array([colors.get(index, (0, 0, 0))[:3] for index in range(256)], np.uint8)


def _files(file: Any, seen: set[str]) -> list[Path]:
    """Every local file behind a dataset, through any depth of VRT and into archives."""
    import rasterio

    found = []
    for name in set(file.files) - seen:
        seen.add(name)
        local = Path(name.removeprefix("/vsizip/").removeprefix("/vsigzip/"))
        found += [part for part in (local, *local.parents) if part.is_file()]
        if name.lower().endswith(".vrt") and name != file.name:
            with rasterio.open(name) as inner:
                found += _files(inner, seen)
    return found


def _saved_cell_size(file: Any) -> tuple[float, float] | None:
    """The exact cell size of a saved terrain, unless another program has since moved or resampled it."""
    with suppress(KeyError, TypeError, ValueError):
        saved = json.loads(file.tags()[OWN_TAG])
        if saved["format"] == 1 and np.allclose(saved["transform"], tuple(file.transform)[:6], 1e-12, 0):
            return parse_cell_size("cell_size", saved["cell_size"])
    return None
