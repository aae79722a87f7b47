"""Orthogonal maps from the Tiled editor, through pytmx.

pytmx decodes the cells. The layer tree is walked here, because pytmx flattens it and loses what a group
passes on to its layers.
"""

import base64
import logging
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.images.picture import Pixels
from wgterrain.formats.tilemaps.indices import check_map_size
from wgterrain.formats.tilemaps.tilesets import Tileset, parse_color, read_xml

log = logging.getLogger(__name__)

_HEXAGONAL_TURN = 1 << 28  # a flag that editors leave behind, with no meaning on an orthogonal map
_LARGEST_TILE = 4096


class Sprite(NamedTuple):
    """A tile as it is drawn: flipped, with its bottom left at its cell's, plus `offset`."""

    name: str
    rgba: Pixels
    offset: tuple[int, int]  # pixels down and right


class TileLayer(NamedTuple):
    cells: NDArray[np.uint32]  # Tiled's global tile ids, with their flip bits; 0 is empty
    tint: NDArray[np.float64]  # factors on the sRGB channels and on the alpha
    offset: tuple[int, int]  # pixels down and right


class TiledMap:
    """A .tmx file. Use it inside `decoding`, which reports whatever a damaged one raises."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._pytmx = _import_pytmx(path)
        self._root = root = read_xml(path)
        if root.tag != "map":
            raise InputError(f"{path}: is no Tiled map; save the map as .tmx")
        if (orientation := root.get("orientation", "orthogonal")) != "orthogonal":
            raise InputError(f"{path}: the map is {orientation}; only orthogonal maps can lie on a terrain")
        if root.get("infinite", "0") != "0":
            raise InputError(f"{path}: the map is infinite; untick Infinite in Tiled's Map Properties")
        self.shape = int(root.attrib["height"]), int(root.attrib["width"])
        self.tile_shape = int(root.attrib["tileheight"]), int(root.attrib["tilewidth"])
        check_map_size(str(path), *self.shape)
        if min(*self.shape, *self.tile_shape) < 1 or max(self.tile_shape) > _LARGEST_TILE:
            raise InputError(f"{path}: needs at least one tile, of 1 to {_LARGEST_TILE} pixels a side")
        self.render_order = root.get("renderorder", "right-down")
        self.background = (
            parse_color(root.attrib["backgroundcolor"]) if "backgroundcolor" in root.attrib else None
        )
        self._tilesets = {int(it.attrib["firstgid"]): Tileset(it, path) for it in root.findall("tileset")}
        # All that the map is made of.
        self.files = [path, *(file for tileset in self._tilesets.values() for file in tileset.files)]

    def layers(self) -> Iterator[TileLayer]:
        """The visible tile layers, lowest first."""
        return self._layers(self._root, np.ones(4), (0, 0))

    def sprite(self, cell: int) -> Sprite:
        gid, flips = self._pytmx.decode_gid(cell & ~_HEXAGONAL_TURN)
        first = max((first for first in self._tilesets if first <= gid), default=None)
        if first is None:
            raise InputError(f"{self.path}: tile {gid} is in none of its tilesets; save the map again")
        tileset, number = self._tilesets[first], gid - first
        rgba, offset = tileset.drawn(number, self.tile_shape)
        if flips.flipped_diagonally:
            rgba = rgba.swapaxes(0, 1)
        rgba = rgba[:: -1 if flips.flipped_vertically else 1, :: -1 if flips.flipped_horizontally else 1]
        return Sprite(f"{tileset.name or 'tile'} {number}", rgba, offset)

    def _layers(self, group: Element, tint: NDArray[Any], offset: tuple[int, int]) -> Iterator[TileLayer]:
        for node in group:
            if node.get("visible") == "0":
                continue
            own_tint = tint * parse_color(node.get("tintcolor", "#ffffff")) / 255
            own_tint[3] *= np.clip(float(node.get("opacity", 1)), 0, 1)
            down, right = (round(float(node.get(key, 0))) for key in ("offsety", "offsetx"))
            own_offset = offset[0] + down, offset[1] + right
            if (mode := node.get("mode", "normal")) != "normal":
                log.warning(
                    "%s: %r is drawn plainly, without its blend mode %s", self.path, node.get("name"), mode
                )
            if node.tag == "group":
                yield from self._layers(node, own_tint, own_offset)
            elif node.tag == "layer":
                yield TileLayer(self._cells(node), own_tint, own_offset)
            elif node.find("object[@gid]") is not None or node.tag == "imagelayer":
                log.warning("%s: %r is not drawn, because it is no tile layer", self.path, node.get("name"))

    def _cells(self, layer: Element) -> NDArray[np.uint32]:
        (data,) = layer.findall("data")
        count = self.shape[0] * self.shape[1]
        text, encoding, compression = (data.text or "").strip(), data.get("encoding"), data.get("compression")
        where = f"{self.path}: layer {layer.get('name')!r}"
        if compression not in (None, "", "zlib", "gzip"):
            raise InputError(f"{where} is packed with {compression}; choose CSV or zlib in Map Properties")
        # pytmx would inflate any amount, so look first.
        if compression and len(zlib.decompressobj(47).decompress(base64.b64decode(text), 4 * count + 1)) % 4:
            cells = []
        elif encoding:
            cells = self._pytmx.unpack_gids(text, encoding, compression)
        else:
            cells = [int(tile.get("gid", 0)) for tile in data.findall("tile")]
        if len(cells) != count:
            raise InputError(f"{where} does not have the map's {count:,} cells; save the map again")
        return np.array(cells, np.uint32).reshape(self.shape)


def _import_pytmx(path: Path) -> Any:
    logging.getLogger("pytmx.util_pygame").disabled = True  # it logs an error where pygame is absent
    try:
        from pytmx import pytmx
    except ImportError:
        raise InputError(f'{path}: Tiled maps need pytmx; pip install "wgterrain[tiled]"') from None
    return pytmx
