"""Orthogonal maps from the Tiled editor, through pytmx.

pytmx reads the tilesets and decodes the cells. The layer tree is walked here, because pytmx flattens it
and loses what a group passes on to its layers.
"""

import base64
import logging
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.images import pixels as images
from wgterrain.formats.paths import find_file, read_bytes
from wgterrain.formats.tilemaps.indices import check_map_size

log = logging.getLogger(__name__)

_MOST_BYTES = 512 << 20
_HEXAGONAL_TURN = 1 << 28  # a flag that editors leave behind, with no meaning on an orthogonal map
_LARGEST_TILE = 4096


class Sprite(NamedTuple):
    """A tile as it is drawn: flipped, with its bottom left at its cell's, plus `offset`."""

    name: str
    rgba: images.Pixels
    offset: tuple[int, int]  # pixels down and right


class TileLayer(NamedTuple):
    cells: NDArray[np.uint32]  # Tiled's global tile ids, with their flip bits; 0 is empty
    tint: NDArray[np.float64]  # factors on the sRGB channels and on the alpha
    offset: tuple[int, int]  # pixels down and right


class TiledMap:
    """A .tmx file. Use it inside `images.decoding`, which reports whatever a damaged one raises."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.files = [path]  # all that the map is made of
        self._pytmx = _import_pytmx(path)
        self._root = root = ElementTree.fromstring(read_bytes(path, _MOST_BYTES))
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
            _colour(root.attrib["backgroundcolor"]) if "backgroundcolor" in root.attrib else None
        )
        self._tilesets = [self._tileset(node) for node in root.findall("tileset")]
        self._images: dict[Path, images.Pixels] = {}

    def layers(self) -> Iterator[TileLayer]:
        """The visible tile layers, lowest first."""
        return self._layers(self._root, np.ones(4), (0, 0))

    def sprite(self, cell: int) -> Sprite:
        gid, flips = self._pytmx.decode_gid(cell & ~_HEXAGONAL_TURN)
        owners = [owner for owner in self._tilesets if owner[0].firstgid <= gid]
        if not owners:
            raise InputError(f"{self.path}: tile {gid} is in none of its tilesets; save the map again")
        tileset, files = max(owners, key=lambda owner: owner[0].firstgid)
        number = gid - tileset.firstgid
        rgba = self._image(*files[number]) if number in files else self._cut(tileset, files.get(None), number)
        if flips.flipped_diagonally:
            rgba = rgba.swapaxes(0, 1)
        rgba = rgba[:: -1 if flips.flipped_vertically else 1, :: -1 if flips.flipped_horizontally else 1]
        right, down = map(int, tileset.offset)
        return Sprite(f"{tileset.name or 'tile'} {number}", rgba, (down, right))

    def _tileset(self, node: Element) -> tuple[Any, dict[int | None, tuple[Path, str | None]]]:
        """The tileset, and the image and colour key of its sheet (under None) or of each of its tiles."""
        first, path = node.attrib["firstgid"], self.path
        if source := node.get("source"):
            path = self._find(source, self.path)
            if path.suffix.lower() in (".json", ".tsj"):
                raise InputError(f"{path}: JSON tilesets are not read; save the tileset as .tsx")
            with images.decoding(path):
                node = ElementTree.fromstring(read_bytes(path, _MOST_BYTES))
        holders = {None: node} | {int(tile.attrib["id"]): tile for tile in node.findall("tile")}
        files = {
            number: (self._find(image.attrib["source"], path), image.get("trans"))
            for number, holder in holders.items()
            for image in holder.findall("image")
        }
        # pytmx refuses many users' own properties and shapes, none of which matter here.
        bare = Element("tileset", node.attrib, firstgid=first)
        bare.extend(node.findall("tileoffset"))
        return self._pytmx.TiledTileset(self._pytmx.TiledMap(), bare), files

    def _find(self, name: str, named_in: Path) -> Path:
        try:
            self.files.append(find_file(name, named_in.parent))
        except InputError as error:
            raise InputError(f"{named_in}: {error}") from None
        return self.files[-1]

    def _image(self, path: Path, key: str | None) -> images.Pixels:
        if path not in self._images:
            rgba = self._images[path] = images.read_rgba(path).copy()
            if key:
                rgba[(rgba[..., :3] == _colour(key)[:3]).all(2), 3] = 0
        return self._images[path]

    def _cut(self, tileset: Any, file: tuple[Path, str | None] | None, number: int) -> images.Pixels:
        if file is None:
            raise InputError(f"{self.path}: tile {number} is beyond the tileset {tileset.name!r}; erase it")
        sheet = self._image(*file)[tileset.margin :, tileset.margin :]
        height, width, gap = tileset.tileheight, tileset.tilewidth, tileset.spacing
        rows, cols = (sheet.shape[0] + gap) // (height + gap), (sheet.shape[1] + gap) // (width + gap)
        if number >= rows * cols:
            raise InputError(
                f"{self.path}: tile {number} is beyond the tileset {tileset.name!r}, whose image holds "
                f"{rows * cols}; restore the image, or erase that tile"
            )
        top, left = number // cols * (height + gap), number % cols * (width + gap)
        return sheet[top : top + height, left : left + width]

    def _layers(self, group: Element, tint: NDArray[Any], offset: tuple[int, int]) -> Iterator[TileLayer]:
        for node in group:
            if node.get("visible") == "0":
                continue
            own_tint = tint * _colour(node.get("tintcolor", "#ffffff")) / 255
            own_tint[3] *= np.clip(float(node.get("opacity", 1)), 0, 1)
            down, right = (round(float(node.get(key, 0))) for key in ("offsety", "offsetx"))
            own_offset = offset[0] + down, offset[1] + right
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


def _colour(text: str) -> images.Pixels:
    """RGBA from Tiled's #RRGGBB or #AARRGGBB."""
    return np.roll(np.frombuffer(bytes.fromhex(text.lstrip("#").rjust(8, "f")), np.uint8), -1)


def _import_pytmx(path: Path) -> Any:
    logging.getLogger("pytmx.util_pygame").disabled = True  # it logs an error where pygame is absent
    try:
        from pytmx import pytmx
    except ImportError:
        raise InputError(f'{path}: Tiled maps need pytmx; pip install "wgterrain[tiled]"') from None
    return pytmx
