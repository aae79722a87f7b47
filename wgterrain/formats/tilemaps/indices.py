"""Maps of tile numbers, from CSV files, 8-bit images and arrays."""

import logging
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.images import pixels as images
from wgterrain.formats.images.files import open_image
from wgterrain.formats.tables import Table, readings
from wgterrain.limits import MAX_TILE_MAP_SIDE

log = logging.getLogger(__name__)

HOLE = -1


def read_tile_map(source: images.Source, tiles: int) -> NDArray[np.int16]:
    """`(rows, cols)` numbers, each a hole or one of the atlas's `tiles`."""
    name = images.describe(source)
    lines: list[int] = []
    if isinstance(source, np.ndarray):
        numbers = source
    elif (suffix := Path(source).suffix.lower()) in (".csv", ".tsv", ".txt"):
        numbers, lines = _read_csv(Table(Path(source)))
    elif suffix == ".npy":
        numbers = images.read_picture(source).samples
    else:
        numbers = _read_image(Path(source), tiles)
    if numbers.ndim == 3 and numbers.shape[2] == 1:
        numbers = numbers[..., 0]
    if numbers.ndim != 2:
        raise InputError(f"{name}: a tile map has one number a cell; give an array of (rows, columns)")
    check_map_size(name, *numbers.shape)
    wrong = (numbers < HOLE) | (numbers >= tiles)
    if numbers.dtype.kind == "f":
        wrong |= numbers != np.floor(numbers)
    if wrong.any():
        row, col = np.unravel_index(wrong.argmax(), wrong.shape)
        value = float(numbers[row, col])
        cause = "is beyond the atlas" if value >= tiles else "is no tile number"
        remedy = f"its {tiles} tiles count from 0 to {tiles - 1}, and -1 is a hole"
        if 2**28 <= abs(value) < 2**32:
            remedy = "Tiled writes flipped tiles like this, so name the .tmx file as the map"
        raise InputError(
            f"{name}: tile {value:.10g} in row {lines[row] if lines else row + 1}, column {col + 1} "
            f"{cause}; {remedy}"
        )
    return numbers.astype(np.int16)


def check_map_size(name: str, rows: int, cols: int) -> None:
    if max(rows, cols) > MAX_TILE_MAP_SIDE:
        raise InputError(
            f"{name}: is over the limit of {MAX_TILE_MAP_SIDE:,} tiles a side; use a smaller map"
        )


def _read_csv(table: Table) -> tuple[NDArray[Any], list[int]]:
    """The numbers, and the line that each row is on."""
    number = cache(partial(table.number, whole=True))
    rows: list[NDArray[Any]] = []
    lines: list[int] = []
    indent = 0
    for line, cells in table.rows():
        if not rows:
            filled = [cell for cell in cells if cell.strip()]
            if 2 * sum(bool(readings(cell)) for cell in filled) < len(filled):
                continue  # a title or a header
            indent = cells.index(filled[0])
        check_map_size(str(table.path), len(rows) + 1, len(cells) - indent)
        if rows and (len(cells) - indent != len(rows[0]) or "".join(cells[:indent]).strip()):
            raise InputError(
                f"{table.path}: row {line} does not have the {len(rows[0])} columns of row {lines[0]}; "
                "give every row a number in every column, with -1 for a hole and no labels"
            )
        try:
            rows.append(np.fromiter(map(number, cells[indent:]), np.float64))
        except ValueError as error:
            raise InputError(
                f"{table.path}: a cell in row {line}: {error}; write a tile's number, or -1 for a hole"
            ) from None
        lines.append(line)
    if not rows:
        raise InputError(
            f"{table.path}: has no rows of tile numbers; write one number a cell, with no labels"
        )
    return np.array(rows), lines


def _read_image(path: Path, tiles: int) -> NDArray[Any]:
    from PIL import ImageOps

    with open_image(path) as image:
        check_map_size(str(path), image.height, image.width)
        if image.format == "JPEG":
            raise InputError(f"{path}: JPEG changes the numbers of a tile map; save the original as PNG")
        picture = images.read_picture(path)
        shows = np.ones(picture.samples.shape[:2], bool) if picture.valid is None else picture.valid
        if picture.alpha is not None:
            shows = shows & (picture.alpha >= picture.opaque() / 2)
        values, colors = picture.color[..., 0], picture.color[shows]
        if image.mode == "P" and picture.color.shape[2] > 2:
            values = np.asarray(ImageOps.exif_transpose(image))  # the colours only make it easier to paint
        elif (colors[:, 1:] != colors[:, :1]).any() and colors[:, 1:].any():
            raise InputError(f"{path}: is in colour; save the tile numbers as a grey or indexed 8-bit image")
    numbers = values.astype(np.result_type(values, np.int16))
    numbers[~shows] = HOLE
    # -1 becomes the largest value when it is cast to an image's type.
    minus_one = 255 if values.dtype == np.uint8 else 65_535
    if tiles <= minus_one and (holes := numbers == minus_one).any():
        log.warning("%s: %d cell(s) of %d are holes, as -1 would be", path, holes.sum(), minus_one)
        numbers[holes] = HOLE
    return numbers
