"""One GeoTIFF, or a world of them named by degrees. GDAL decodes them, and the client brings the bytes."""

import io
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import rasterio
from rasterio.enums import Resampling
from rasterio.windows import Window as Part

from wgterrain.errors import InputError
from wgterrain.formats.heights.gdal import OPTIONS
from wgterrain.formats.heights.keys import HeightKeys
from wgterrain.formats.heights.raster import Raster, Report
from wgterrain.formats.heights.units import unit_of
from wgterrain.sources.client import CONNECTIONS, Client, Damaged
from wgterrain.sources.grid import Block, Grid, Points
from wgterrain.sources.parts import Parts, Read
from wgterrain.sources.pixels import masked, on_earth, unpacked
from wgterrain.sources.places import plain
from wgterrain.sources.resampling import MARGIN, Blend, Layer, Values
from wgterrain.sources.source import COARSEST, Chunk, Source, Window

T = TypeVar("T")

_LAST_LATITUDE = 89.0  # of files in degrees, whose pixels grow ever narrower
_PAGE = 1 << 15  # GDAL's many small reads are rounded out to this
_NAME = "remote.tif"  # all that GDAL knows, and so can say, of an address


@dataclass(frozen=True, eq=False)
class Sheet:
    """A file, as it is at the level that is read."""

    parts: Parts
    crs: Any
    shape: tuple[int, int]
    from_map: Any  # an Affine, to pixels
    side: int  # of a chunk
    pixel_m: float

    def place(self, knots: Points) -> list[Points]:
        """In pixels, for each turn of the globe that puts some of them on the file."""
        a, b, c, d, e, f = tuple(self.from_map)[:6]
        turns = (-360, 0, 360) if self.crs.is_geographic else (0,)
        placed = [
            np.array([a * x + b * knots[1] + c, d * x + e * knots[1] + f])
            for x in np.add.outer(turns, knots[0])
        ]
        size = np.array(self.shape[::-1])
        return [
            at for at in placed if (at.max((1, 2)) > -MARGIN).all() and (at.min((1, 2)) < size + MARGIN).all()
        ]

    def chunk_key(self, col: int, row: int) -> "tuple[Sheet, int, int] | None":
        is_inside = 0 <= row * self.side < self.shape[0] and 0 <= col * self.side < self.shape[1]
        return (self, col, row) if is_inside else None


class GeoTiffs(Source):
    """With `degrees`, `where` has fields for the south-west corner of each square of that size."""

    side = 1024

    def __init__(
        self, client: Client, where: str | Path, layer: Layer, encoding: str | None, degrees: int = 0
    ) -> None:
        super().__init__(layer)
        self._client, self._where, self._encoding, self._degrees = client, where, encoding, degrees
        self.name = Parts(client, where).name
        self._sheets: list[Sheet] = []
        self._assumed: str | None = None

    def choose_level(self, grid: Grid) -> None:
        def header(where: str | Path) -> Sheet | None:
            parts = Parts(self._client, where)
            return _opened(parts, partial(self._sheet, parts, grid))

        with ThreadPoolExecutor(CONNECTIONS) as pool:
            self._sheets = list(filter(None, pool.map(header, self._files(grid))))
        if not self._degrees and not self._sheets:
            raise InputError(f"{self.name}: has no such file; check the address")
        if not self._degrees and not self._sheets[0].place(grid.knots(grid.whole, self._sheets[0].crs)):
            raise InputError(f"{self.name}: does not reach {grid.place}; check the source and the place")
        self.pixel_m = min((sheet.pixel_m for sheet in self._sheets), default=math.inf)
        self.level_name = f"{len(self._sheets)} GeoTIFF{'s' * (len(self._sheets) != 1)}"

    def _files(self, grid: Grid) -> list[str | Path]:
        if not self._degrees:
            return [self._where]
        self._refuse_pole(grid)
        lons, lats = (
            range(
                math.floor((axis.min() - reach) / self._degrees),
                math.floor((axis.max() + reach) / self._degrees) + 1,
            )
            for axis in grid.knots(grid.whole)
            for reach in [0.002 + np.ptp(axis) / 100]  # for the filter's taps, and the bulge between knots
        )
        corners = [
            ((lon * self._degrees + 180) % 360 - 180, lat * self._degrees) for lon in lons for lat in lats
        ]
        return [
            str(self._where).format(lat=f"{'NS'[lat < 0]}{abs(lat):02}", lon=f"{'EW'[lon < 0]}{abs(lon):03}")
            for lon, lat in dict.fromkeys(corners)
        ]

    def _refuse_pole(self, grid: Grid) -> None:
        if grid.farthest_latitude() > _LAST_LATITUDE:
            raise InputError(
                f"{self.name}: is in degrees, which are not read within one of a pole; "
                "give a GeoTIFF in a polar projection"
            )

    def _sheet(self, parts: Parts, grid: Grid, file: Any) -> Sheet:
        if not file.crs or file.transform.is_identity or file.transform.is_degenerate:
            raise InputError(f"{self.name}: has no georeference, so no place can be found in it")
        if file.crs.is_geographic:
            self._refuse_pole(grid)
        try:
            knots = grid.knots(Block(*[range(grid.half, grid.half + 2)] * 2), file.crs)
        except Exception:  # PROJ's errors have no public base class
            raise InputError(f"{self.name}: its CRS does not reach {grid.place}; check both") from None
        to_pixels = np.reshape(tuple(~file.transform)[:6], (2, 3))[:, :2]
        steps = to_pixels @ (knots[:, [0, -1], [-1, 0]] - knots[:, :1, 0])  # for a cell east, and one south
        pixel_m = grid.cell_m / float(np.linalg.svd(steps, compute_uv=False).min())
        level = max(math.floor(math.log2(grid.cell_m * COARSEST / pixel_m)), 0)
        if self.layer == "cover" and level <= 2 and file.colorinterp[0].name != "palette":
            level = 0  # unless told, GDAL makes the overviews of such a file by blending its classes
        rows, cols = (-(-side >> level) for side in file.shape)
        from_map = rasterio.Affine.scale(cols / file.width, rows / file.height) @ ~file.transform
        if self.layer == "cover" and file.count > 2:
            raise InputError(f"{self.name}: is a picture, and holds no classes; give it as --imagery")
        self.credit, self.dtype = plain(file.tags().get("TIFFTAG_COPYRIGHT", "")), file.dtypes[0]
        side = 1024 if file.block_shapes[0] == (1024, 1024) else 512
        return Sheet(parts, file.crs, (rows, cols), from_map, side, pixel_m * 2**level)

    def load(self, key: tuple[Sheet, int, int]) -> Chunk | None:
        return _opened(key[0].parts, partial(self._decode, *key))

    def _decode(self, sheet: Sheet, col: int, row: int, file: Any) -> Chunk:
        top, left = row * sheet.side, col * sheet.side
        rows, cols = min(sheet.side, sheet.shape[0] - top), min(sheet.side, sheet.shape[1] - left)
        down, across = file.height / sheet.shape[0], file.width / sheet.shape[1]
        is_color = file.count > 2 and (self.layer == "imagery" or file.dtypes[0] == "uint8")
        has_palette = file.colorinterp[0].name == "palette"
        is_coded = self.layer == "cover" or has_palette or (is_color and self.layer == "heights")
        read = file.read(
            [1, 2, 3] if is_color else [1],
            window=Part(left * across, top * down, cols * across, rows * down),
            out_shape=(rows, cols),
            resampling=Resampling.nearest if is_coded else Resampling.average,
            masked=True,
        )
        values, void = read.data, np.asarray(np.ma.getmaskarray(read).all(0))
        if self.layer == "cover":
            return masked(values, void)
        if self.layer == "imagery":
            if has_palette:
                values = np.array(list(file.colormap(1).values()), np.uint8).T[:3, values[0]]
            return masked(np.broadcast_to(values, (3, rows, cols)), void)
        if is_color:
            return unpacked(values, void, self._encoding, self.name)
        report = Report(self.name)
        stated = Raster(
            "", "", file.shape, values.dtype, file.read, unit=file.units[0], wkt=file.crs.to_wkt()
        )
        _, unit_m = unit_of(stated, HeightKeys(), report)
        self._assumed = next(iter(report.notices.values()), "").partition(";")[0] or None
        return on_earth((values * np.float64(file.scales[0]) + file.offsets[0]) * unit_m, void)

    def begin(self, grid: Grid, block: Block) -> Callable[[], Values]:
        knots = grid.knots(block, self._sheets[0].crs) if self._sheets else np.empty(0)
        windows = [
            (Window(self, at, MARGIN, sheet.side, sheet.chunk_key), at)
            for sheet in self._sheets
            for at in sheet.place(knots)
        ]

        def finish() -> Values:
            blend = Blend(self.layer, (self.bands, len(block.rows), len(block.cols)))
            for window, at in windows:
                blend.add(window.read()[0], block.spread(at - window.corner))
            return blend.values()

        return finish

    def notice(self) -> str | None:
        return self._assumed


def _opened(parts: Parts, use: Callable[[Any], T]) -> T | None:
    """A dataset serves one thread, and opening one is cheap. None if the server has no such file."""

    def decode(read: Read, size: int) -> T | None:
        if size < 0:
            return None
        failures: list[BaseException] = []

        def opener(name: str, mode: str = "rb") -> _File:
            if name != _NAME:
                raise FileNotFoundError(name)
            return _File(read, size, failures)

        name, how = (parts.where, None) if isinstance(parts.where, Path) else (_NAME, opener)
        try:
            with (
                rasterio.Env(**OPTIONS),
                rasterio.open(name, driver="GTiff", opener=how, sharing=False) as file,
            ):
                return use(file)
        except rasterio.RasterioIOError:
            raise Damaged("is cut short, damaged, or not a GeoTIFF") from None
        finally:
            if failures:
                raise failures[0] from None

    return parts.checked(decode)


class _File(io.BytesIO):
    """An exception cannot pass through GDAL, so it is kept in `failures` and the read comes short."""

    def __init__(self, read: Read, size: int, failures: list[BaseException]) -> None:
        self._read, self._size, self._failures, self._at = read, size, failures, 0

    def seek(self, offset: int, whence: int = 0) -> int:
        self._at = offset + (0, self._at, self._size)[whence]
        return self._at

    def tell(self) -> int:
        return self._at

    def read(self, size: int | None = -1) -> bytes:
        end = self._size if size is None or size < 0 else self._at + size
        first = self._at - self._at % _PAGE
        try:
            pages = b"" if self._failures else self._read(first, -(-end // _PAGE) * _PAGE - first)
        except BaseException as failure:
            self._failures.append(failure)
            return b""
        data = pages[self._at - first : end - first]
        self._at += len(data)
        return data
