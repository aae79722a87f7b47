"""The variables of a netCDF file: classic, by its published layout, and netCDF-4, which is HDF5."""

import math
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache, partial
from typing import IO, Any

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.archives import Content
from wgterrain.formats.heights import cf
from wgterrain.formats.heights.cf import Index, Variable
from wgterrain.formats.heights.gdal import gdal
from wgterrain.formats.heights.keys import HeightKeys
from wgterrain.formats.heights.raster import Raster, Report, decoding

CLASSIC = (b"CDF\x01", b"CDF\x02", b"CDF\x05")
HDF5 = b"\x89HDF"
TYPES = dict(enumerate(("i1", "S1", ">i2", ">i4", ">f4", ">f8", "u1", ">u2", ">u4", ">i8", ">u8"), 1))
CHUNK_CACHE_BYTES = 160 << 20

Dataset = tuple[dict[str, Variable], dict[str, Any]]  # the variables, and the file's own attributes


def open_netcdf(content: Content, keys: HeightKeys, report: Report) -> Raster | None:
    """None for any other kind of file, and for the products in HDF5 that have a layout of their own."""
    name, magic, opened = str(content.path), content.head(4), ExitStack()
    if magic not in (*CLASSIC, HDF5):
        return None

    @cache
    def dataset() -> Dataset:
        file = opened.enter_context(content.unpacked())
        return _hdf5(file, opened) if magic == HDF5 else _classic(file)

    def close() -> None:
        opened.close()
        dataset.cache_clear()

    def read(index: Index) -> np.ndarray:
        with decoding(name, "netCDF"):
            return dataset()[0][chosen.name].read(index)

    try:
        with decoding(name, "netCDF"):
            variables, attrs = dataset()
            if any(key.startswith(("BAG_root/", "BathymetryCoverage/")) for key in variables):
                return None
            chosen = cf.choose(name, variables, keys.variable)
            if chosen.is_hollow:
                raise InputError(f"{name}: its variable {chosen.name!r} was never written; export it again")
            raster = cf.as_raster(name, replace(chosen, read=read), variables, attrs, keys, report)
        if not raster.wkt and "grid_mapping" in chosen.attrs:
            raster.wkt = _mapped_crs(content, chosen.name)
        # With no axes to say so, GDAL still writes the southern row first.
        south_first = raster.backwards or (not raster.transform and "GDAL" in attrs)
        return replace(raster, format=f"netCDF, variable {chosen.name!r}", close=close, backwards=south_first)
    finally:
        close()


def _mapped_crs(content: Content, variable: str) -> str | None:
    """The CRS of a grid mapping that gives its projection's parameters, and no WKT."""
    address = f'NETCDF:"{content.gdal_name}":{variable}'
    with gdal() as rasterio, suppress(rasterio.RasterioIOError), rasterio.open(address) as file:
        return file.crs.to_wkt() if file.crs else None
    return None


def _hdf5(stream: IO[bytes], opened: ExitStack) -> Dataset:
    import h5py

    file = opened.enter_context(h5py.File(stream, "r", rdcc_nbytes=CHUNK_CACHE_BYTES))
    variables = {}

    def attributes(item: Any) -> dict[str, Any]:
        return {key: item.attrs[key] for key in item.attrs if not key.endswith("_LIST")}

    def visit(name: str, item: Any) -> None:
        if not isinstance(item, h5py.Dataset) or item.shape is None:
            return
        attrs = attributes(item)
        if cf.text(attrs.get("NAME")).startswith("This is a netCDF dimension but not"):
            return
        dims = [dim[0].name[1:] if len(dim) else f"{name}, axis {at}" for at, dim in enumerate(item.dims)]
        dims = [name] if item.is_scale and item.ndim == 1 else dims
        hollow = not (item.is_virtual or item.id.get_storage_size())
        variables[name] = Variable(name, tuple(dims), item.shape, item.dtype, attrs, item.__getitem__, hollow)

    file.visititems(visit)
    return variables, attributes(file)


def _classic(file: IO[bytes]) -> Dataset:
    size, version = file.seek(0, 2), 0

    def take(count: int) -> bytes:
        if file.tell() + count > size:
            raise EOFError("it ends early")
        return file.read(count + -count % 4)[:count]

    def number(width: int = 0) -> int:
        return int.from_bytes(take(width or (8 if version == 5 else 4)))

    def listed(value: Callable[[], Any]) -> dict[str, Any]:
        number(4)  # the kind of list
        return {take(number()).decode(): value() for _ in range(number())}

    def attribute() -> Any:
        dtype = np.dtype(TYPES[number(4)])
        data = take(number() * dtype.itemsize)
        return data.rstrip(b"\0") if dtype.kind == "S" else np.frombuffer(data, dtype)

    def entry() -> tuple[tuple[str, ...], dict[str, Any], np.dtype, int]:
        dims = tuple(list(sides)[number()] for _ in range(number()))
        attrs, dtype, _ = listed(attribute), np.dtype(TYPES[number(4)]), number()
        return dims, attrs, dtype, number(4 if version == 1 else 8)

    file.seek(0)
    version = take(4)[3]
    records, sides, file_attrs = number(), listed(number), listed(attribute)
    entries = listed(entry)
    # A dimension of no length is the unlimited one. Its variables lie interleaved, a record at a time.
    slabs = {
        name: math.prod(sides[dim] for dim in dims[1:]) * dtype.itemsize
        for name, (dims, _, dtype, _) in entries.items()
        if dims and not sides[dims[0]]
    }
    record_bytes = sum(slab + (-slab % 4 if len(slabs) > 1 else 0) for slab in slabs.values())
    variables = {}
    for name, (dims, attrs, dtype, start) in entries.items():
        shape = tuple(sides[dim] or records for dim in dims)
        strides = [math.prod(shape[at + 1 :]) * dtype.itemsize for at in range(len(shape))]
        strides = [record_bytes, *strides[1:]] if name in slabs else strides
        last = start + sum((side - 1) * stride for side, stride in zip(shape, strides, strict=True))
        if all(shape) and last + dtype.itemsize > size:
            raise EOFError(f"it ends within the variable {name}")
        read = partial(_read_classic, file, start, shape, strides, dtype)
        variables[name] = Variable(name, dims, shape, dtype, attrs, read)
    return variables, file_attrs


def _read_classic(
    file: IO[bytes], start: int, shape: tuple[int, ...], strides: list[int], dtype: np.dtype, index: Index
) -> np.ndarray:
    """Reads a run for each row, and never maps: mapped pages would count as the process's memory."""
    spans = [(range(side)[part], stride) for side, part, stride in zip(shape, index, strides, strict=True)]
    start += sum((span if isinstance(span, int) else span.start) * stride for span, stride in spans)
    *rows, (count, step) = [(len(span), stride) for span, stride in spans if isinstance(span, range)]
    values = np.empty((*(side for side, _ in rows), count), dtype)
    for at in np.ndindex(values.shape[:-1]):
        file.seek(start + sum(row * stride for row, (_, stride) in zip(at, rows, strict=True)))
        values[at] = np.ndarray(count, dtype, file.read((count - 1) * step + dtype.itemsize), strides=[step])
    return values
