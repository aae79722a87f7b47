"""Choosing the reader for a file of heights."""

from pathlib import Path

from wgterrain.errors import InputError
from wgterrain.formats.archives import Content, members
from wgterrain.formats.heights.arrays import RAW_TYPES, open_npy, open_npz, open_raw
from wgterrain.formats.heights.gdal import GRIDS, open_gdal
from wgterrain.formats.heights.keys import HeightKeys
from wgterrain.formats.heights.netcdf import open_netcdf
from wgterrain.formats.heights.pictures import PICTURES, open_exr, open_picture
from wgterrain.formats.heights.raster import Raster, Report, decoding, sidecars, world_files
from wgterrain.formats.heights.xyz import holds_points, open_xyz

SELF_DESCRIBING = (
    *PICTURES,
    ".tif",
    ".tiff",
    ".npy",
    ".npz",
    ".exr",
    ".asc",
    ".vrt",
    ".zip",
    ".gz",
    ".nc",
    ".xyz",
)


def open_file(path: Path, keys: HeightKeys, report: Report) -> Raster:
    with decoding(path, "a file"):
        if not path.exists():
            raise InputError(f"{path}: no such file or folder; check the path")
        if not path.is_file():
            raise InputError(f"{path}: is not an ordinary file; give a file of heights")
        with path.open("rb") as file:
            if not file.read(1):
                raise InputError(f"{path}: is empty (0 bytes); download or export it again")
    suffix = path.suffix.lower()
    if (keys.shape or keys.dtype) and suffix in SELF_DESCRIBING:
        raise InputError(f"{path}: has a header, and --shape and --dtype are for files with none; drop them")
    is_raw = keys.shape or keys.dtype or (suffix in RAW_TYPES and not sidecars(path, (".hdr",)))
    if is_raw or suffix == ".npy":
        if keys.variable:
            raise InputError(f"{path}: holds one grid with no name; drop --variable")
        return open_raw(path, keys) if is_raw else open_npy(path)
    if reader := {".npz": open_npz, ".exr": open_exr}.get(suffix):
        return reader(path, keys.variable)
    placed = suffix != ".tga" and (world_files(path) or sidecars(path, (".aux.xml",)))
    if suffix in PICTURES and not (placed or keys.variable) and (picture := open_picture(path)):
        return picture
    with decoding(path, "a zip archive" if suffix == ".zip" else "a grid of heights"):
        contents = _in_zip(path) if suffix == ".zip" else [Content(path)]
        if contents and all(content.suffix == ".xyz" or holds_points(content) for content in contents):
            return open_xyz(contents, keys, report)
        if len(contents) != 1:
            raise InputError(
                f"{path}: holds {len(contents)} grids of heights, not one; unzip it and open what you need"
            )
        return open_netcdf(contents[0], keys, report) or open_gdal(contents[0], keys, report)


def _in_zip(path: Path) -> list[Content]:
    contents = members(path)
    grids = [it for it in contents if it.suffix in (*GRIDS, ".ter") or it.name.name.lower() == "hdr.adf"]
    grids = [it for it in grids if it.suffix != ".xyz"] or grids  # beside a grid, points are its source
    return grids or list(filter(holds_points, contents))
