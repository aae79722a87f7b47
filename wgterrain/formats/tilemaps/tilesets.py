"""Tiled's tilesets: a sheet cut into a grid, or a collection of images and rectangles of images."""

import base64
from functools import cache
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.images.files import check_size, decoding
from wgterrain.formats.images.picture import Pixels, rectangle
from wgterrain.formats.images.pixels import decode_rgba, read_rgba
from wgterrain.formats.paths import find_file, read_bytes

_MOST_BYTES = 512 << 20


def read_xml(path: Path) -> Element:
    with decoding(path):
        return ElementTree.fromstring(read_bytes(path, _MOST_BYTES))


def parse_color(text: str) -> Pixels:
    """RGBA from Tiled's #RRGGBB or #AARRGGBB."""
    return np.roll(np.frombuffer(bytes.fromhex(text.lstrip("#").rjust(8, "f")), np.uint8), -1)


class Tileset:
    """A map's `<tileset>`, or the file that it names."""

    def __init__(self, node: Element, map_path: Path) -> None:
        self.files: list[Path] = []
        self._map_path = self._path = map_path
        if source := node.get("source"):
            self._path = self._find(source)
            if self._path.suffix.lower() in (".json", ".tsj"):
                raise InputError(f"{self._path}: JSON tilesets are not read; save the tileset as .tsx")
            node = read_xml(self._path)
        self._node, self.name = node, node.get("name")
        self._tiles = {int(tile.attrib["id"]): tile for tile in node.findall("tile")}
        images = (*node.findall("image"), *node.findall("tile/image"))
        self._sources = {name: self._find(name) for image in images if (name := image.get("source"))}
        self._keyed = cache(self._read)

    def drawn(self, number: int, cell: tuple[int, int]) -> tuple[Pixels, tuple[int, int]]:
        """The tile at the size at which a map with this `cell` draws it, and its offset down and right."""
        rgba = self._cut(number)
        moved = self._node.find("tileoffset")
        offset = np.array([0 if moved is None else int(moved.get(axis, 0)) for axis in "yx"])
        if self._node.get("tilerendersize") == "grid":
            scale = np.divide(cell, rgba.shape[:2])
            if self._node.get("fillmode") == "preserve-aspect-fit":
                scale[:] = scale.min()
            height, width = np.rint(scale * rgba.shape[:2]).astype(int).clip(1).tolist()
            centred = (height - cell[0]) // 2, (width - cell[1]) // 2
            rgba, offset = rectangle(_resized(rgba, height, width), *centred, *cell), offset * scale
        return rgba, (round(offset[0]), round(offset[1]))

    def _cut(self, number: int) -> Pixels:
        beyond = f"{self._map_path}: tile {number} is beyond the tileset {self.name!r}"
        tile = self._tiles.get(number, Element("tile"))
        if (image := tile.find("image")) is not None:
            rgba = self._pixels(image)
            top, left, height, width = (int(tile.get(key, 0)) for key in ("y", "x", "height", "width"))
            height, width = height or rgba.shape[0], width or rgba.shape[1]
            check_size(f"{self._path}: tile {number}", height, width)
            if not (-height < top < rgba.shape[0] and -width < left < rgba.shape[1]):
                raise InputError(f"{beyond}: its rectangle is off its image; correct the tile's Image Rect")
            return rectangle(rgba, top, left, height, width)
        if (image := self._node.find("image")) is None:
            raise InputError(f"{beyond}; erase it")
        margin, gap = (int(self._node.get(key, 0)) for key in ("margin", "spacing"))
        height, width = (int(self._node.attrib[key]) for key in ("tileheight", "tilewidth"))
        sheet = self._pixels(image)[margin:, margin:]
        rows, cols = (sheet.shape[0] + gap) // (height + gap), (sheet.shape[1] + gap) // (width + gap)
        if number >= rows * cols:
            raise InputError(
                f"{beyond}, whose image holds {rows * cols}; restore the image, or erase that tile"
            )
        top, left = number // cols * (height + gap), number % cols * (width + gap)
        return sheet[top : top + height, left : left + width]

    def _pixels(self, image: Element) -> Pixels:
        name = image.get("source")
        return self._keyed(self._sources[name] if name else image.findtext("data", ""), image.get("trans"))

    def _read(self, source: Path | str, key: str | None) -> Pixels:
        """A file, or an embedded image's base64, made clear where it has the key's colour."""
        if isinstance(source, Path):
            rgba = read_rgba(source)
        else:
            rgba = decode_rgba(base64.b64decode(source), f"{self._path}: an image in it")
        if key:
            rgba[(rgba[..., :3] == parse_color(key)[:3]).all(2), 3] = 0
        return rgba

    def _find(self, name: str) -> Path:
        try:
            self.files.append(find_file(name, self._path.parent))
        except InputError as error:
            raise InputError(f"{self._path}: {error}") from None
        return self.files[-1]


def _resized(rgba: Pixels, height: int, width: int) -> Pixels:
    """By area, so that enlarged pixels stay crisp. Pillow weights the colours by their alpha."""
    from PIL import Image

    return np.asarray(Image.fromarray(rgba).resize((width, height), Image.Resampling.BOX))
