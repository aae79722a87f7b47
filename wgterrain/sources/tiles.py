"""Web Mercator tiles, by address or from a PMTiles archive. A missing tile fades into its parent."""

import gzip
import html
import math
import re
import zlib
from abc import abstractmethod
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from pmtiles import tile as pmtiles
from pmtiles.reader import Reader

from wgterrain.errors import InputError
from wgterrain.sources.client import Attempt, Client, Damaged, host_of
from wgterrain.sources.grid import Block, Grid, Points
from wgterrain.sources.parts import Parts, Read, is_address
from wgterrain.sources.pixels import decode_tile
from wgterrain.sources.places import plain
from wgterrain.sources.resampling import MARGIN, Blend, Layer, Values, fade_from
from wgterrain.sources.source import COARSEST, Chunk, Source, Window

_EQUATOR_M = math.tau * 6_378_137
_LAST_LATITUDE = math.degrees(math.atan(math.sinh(math.pi)))
_FADE = 16  # pixels

T = TypeVar("T")
Tile = tuple[int, int, int]  # zoom, x, y


class Tiles(Source):
    zooms = range(23)

    def __init__(self, layer: Layer, encoding: str | None) -> None:
        super().__init__(layer)
        self._encoding = encoding
        self._zoom = self._coarsest = 0
        self._is_sized = False

    @abstractmethod
    def _read(self, tile: Tile) -> Chunk | None: ...

    def choose_level(self, grid: Grid) -> None:
        if grid.farthest_latitude() > _LAST_LATITUDE:
            raise InputError(
                f"{self.name}: web tiles end at {_LAST_LATITUDE:.2f} degrees north and south, and this place "
                "reaches nearer the pole" + ("; try --heights copernicus" if self.layer == "heights" else "")
            )
        world_m = _EQUATOR_M * math.cos(math.radians(grid.place.lat))
        knots = _mercator(grid.knots(grid.whole))
        for _ in range(2):  # the first tile tells their size
            wanted = math.ceil(math.log2(world_m / (self.side * grid.cell_m * COARSEST)))
            wanted = min(max(wanted, self.zooms[0]), self.zooms[-1])
            zooms = [*range(wanted, -1, -1), *range(wanted + 1, wanted + 4)]
            for zoom in filter(self.zooms.__contains__, zooms):
                self._zoom = zoom
                if chunk := self._any_tile(knots[:, 4, 4]) or self._any_tile(knots[:, 1::3, 1::3]):
                    break
            else:
                raise InputError(f"{self.name}: has no tiles at {grid.place}; check the source and the place")
            self.side, self._is_sized = chunk[0].shape[-1], True
        self._coarsest, self.level_name = self._zoom, f"zoom {self._zoom}"
        self.pixel_m = world_m / (self.side << self._zoom)

    def _any_tile(self, points: Points) -> list[Chunk]:
        places = (points.reshape(2, -1).T * 2**self._zoom // 1).astype(int).tolist()
        futures = [self.chunk(tile) for x, y in places if (tile := _tile(self._zoom, x, y))]
        return [chunk for future in futures if (chunk := future.result()) is not None]

    def load(self, key: Tile) -> Chunk | None:
        chunk, (zoom, x, y) = self._read(key), key
        if chunk is None and self._is_sized and zoom > self.zooms[0]:
            self.chunk((zoom - 1, x // 2, y // 2))
        return chunk

    def _decode(self, data: bytes) -> Chunk:
        chunk = decode_tile(data, self.layer, self._encoding, self.name)
        if self._is_sized and chunk.shape[-1] != self.side:
            raise Damaged(f"a tile of {chunk.shape[-1]} pixels came among those of {self.side}")
        return chunk

    def begin(self, grid: Grid, block: Block) -> Callable[[], Values]:
        return self._begin(self._zoom, block, _mercator(grid.knots(block)))

    def _begin(self, zoom: int, block: Block, knots: Points) -> Callable[[], Values]:
        pixels = knots * (self.side << zoom)
        window = Window(self, pixels, MARGIN + _FADE, self.side, partial(_tile, zoom))

        def finish() -> Values:
            (values, absent), at = window.read(), block.spread(pixels - window.corner)
            shape = self.bands, len(block.rows), len(block.cols)
            if absent.all():
                fine = np.full(shape, np.nan, np.float32)
            else:
                fine, self._coarsest = (
                    Blend(self.layer, shape).add(values, at).values(),
                    min(self._coarsest, zoom),
                )
            if zoom == self.zooms[0] or not absent.any():
                return fine
            coarse = self._begin(zoom - 1, block, knots)()
            if self.layer == "cover" or absent.all():
                return np.where(np.isnan(fine), coarse, fine)
            share = Blend("imagery", (1, *shape[1:])).add(fade_from(absent, _FADE), at).values()
            mixed = np.where(share > 0, coarse + (fine - coarse) * share, coarse)
            return np.where(np.isnan(coarse), fine, mixed)

        return finish

    def notice(self) -> str | None:
        if self._coarsest == self._zoom:
            return None
        return f"lacks some tiles at zoom {self._zoom}, so coarser ones fill in"


class Template(Tiles):
    """An address or a path with {z}, {x} and {y}, or {-y} where rows count from the south."""

    def __init__(self, client: Client, template: str, layer: Layer, encoding: str | None) -> None:
        super().__init__(layer, encoding)
        self._client, self._template = client, template.replace("{s}", "a").replace("{r}", "")
        self.name = host_of(self._address((0, 0, 0))) if is_address(template) else template
        fields = set(re.findall(r"\{-?(\w*)\}", self._template))
        if fields != {"z", "x", "y"}:
            raise InputError(
                f"{self.name}: needs {{z}}, {{x}} and {{y}}, with anything else in braces filled in"
            )

    def _address(self, tile: Tile) -> str:
        zoom, x, y = tile
        numbers = {"{z}": zoom, "{x}": x, "{y}": y, "{-y}": 2**zoom - 1 - y}
        return re.sub(r"\{([zxy]|-y)\}", lambda found: str(numbers[found[0]]), self._template)

    def _read(self, tile: Tile) -> Chunk | None:
        address = self._address(tile)

        def decode(attempt: Attempt) -> Chunk | None:
            answer = attempt.get(address)
            return self._decode(answer.body) if answer else None

        if is_address(address):
            return self._client.checked(self.name, decode)
        if not Path(address).is_file():
            return None
        return Parts(self._client, Path(address)).checked(lambda read, size: self._decode(read(0, size)))


class Archive(Tiles):
    def __init__(self, parts: Parts, layer: Layer, encoding: str | None) -> None:
        super().__init__(layer, encoding)
        self._parts, self.name = parts, parts.name
        self._entries = lru_cache(16)(pmtiles.deserialize_directory)

    def choose_level(self, grid: Grid) -> None:
        self._parts.checked(_decoding(self._read_header))
        super().choose_level(grid)

    def _read_header(self, read: Read, size: int) -> None:
        reader = Reader(read)
        header = reader.header()
        if header["tile_type"].name not in ("PNG", "JPEG", "WEBP", "UNKNOWN"):
            raise InputError(f"{self.name}: holds {header['tile_type'].name} tiles; give PNG, JPEG or WebP")
        self.zooms = range(header["min_zoom"], max(header["min_zoom"], header["max_zoom"]) + 1)
        self.credit = plain(
            html.unescape(re.sub("<[^>]*>", "", str(reader.metadata().get("attribution", ""))))
        )

    def _read(self, tile: Tile) -> Chunk | None:
        def decode(read: Read, size: int) -> Chunk | None:
            header, wanted = pmtiles.deserialize_header(read(0, 127)), pmtiles.zxy_to_tileid(*tile)
            span = header["root_offset"], header["root_length"]
            for _ in range(4):  # the deepest that directories nest
                directory = read(*span)
                if header["internal_compression"].name == "NONE":
                    directory = gzip.compress(directory, 0, mtime=0)  # the library takes no other
                if not (entry := pmtiles.find_tile(self._entries(directory), wanted)):
                    break
                if entry.run_length:
                    data = read(header["tile_data_offset"] + entry.offset, entry.length)
                    return self._decode(gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)
                span = header["leaf_directory_offset"] + entry.offset, entry.length
            return None

        return self._parts.checked(_decoding(decode))


def _decoding(decode: Callable[[Read, int], T]) -> Callable[[Read, int], T]:
    def run(read: Read, size: int) -> T:
        if size < 0:
            raise Damaged("has no such file")
        try:
            return decode(read, size)
        except InputError:
            raise
        except (
            *(ValueError, LookupError, AttributeError, EOFError, gzip.BadGzipFile, zlib.error),
            *(pmtiles.MagicNumberNotFound, pmtiles.SpecVersionUnsupported),
        ):
            raise Damaged("is cut short, damaged, or not a PMTiles archive of version 3") from None

    return run


def _mercator(lonlat: Points) -> Points:
    """Shares of the world's map, from its north-west corner."""
    lon, lat = np.radians(lonlat)
    return np.array([0.5 + lon / math.tau, 0.5 - np.arcsinh(np.tan(lat)) / math.tau])


def _tile(zoom: int, x: int, y: int) -> Tile | None:
    return (zoom, x % 2**zoom, y) if 0 <= y < 2**zoom else None
