"""Tables of numbers in CSV files, as people type them and spreadsheets save them."""

import csv
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from wgterrain.errors import InputError
from wgterrain.formats.paths import read_bytes

_MOST_BYTES = 256 << 20
_LINES_SAMPLED = 40
_SEPARATORS = "\t;,|"
_TYPOGRAPHY = str.maketrans({"\u2212": "-", "\u2019": "'"})
_ONES = str.maketrans("23456789", "1" * 8)
# A comment, a Markdown fence or Excel's note of the separator, but not a failed formula such as "#N/A".
_REMARK = re.compile(r'\s*"?(#(?![A-Z]{2}|N/)|```|sep=.?"?\s*$)')
# For each decimal mark, a number that may have other marks between its thousands.
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][+-]?\d+)?"
    )
    for mark, other in (".,", ",.")
}


def readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that makes it a number."""
    cell = _plain(cell).strip()
    return {mark: float(_bare(cell, mark)) for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)}


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)


def _bare(numbers: str, mark: str) -> str:
    """As Python writes them, from numbers whose decimal mark is `mark`."""
    return numbers.translate(dict.fromkeys(map(ord, ".,' ")) | {ord(mark): "."})


def _forms(cells: Iterable[str]) -> set[str]:
    """The cells with 1 for each digit but a leading 0. They are few, and read the ways that the cells do."""
    forms = set("\0".join(cells).translate(_ONES).split("\0"))
    return set(re.sub(r"(?<=\d)0", "1", "\0".join(forms)).split("\0"))


class Table:
    """The rows of a file, whose separator is the one that yields the most numbers.

    A line that matches `header` is no comment, even after a "#", where NumPy writes it.
    """

    def __init__(self, path: Path, header: str | None = None) -> None:
        self.path = path
        self.content = read_bytes(path, _MOST_BYTES)
        if b"\0" in self.content:
            raise InputError(f'{path}: is a workbook or UTF-16 text; save it as "CSV UTF-8"')
        # Numbers and column names are ASCII, so a title in another encoding does no harm.
        self._lines = [
            "" if _REMARK.match(line) and not (header and re.search(header, line[:400])) else line
            for line in re.split("\r\n|\n|\r", self.content.decode("utf-8-sig", "replace"))
        ]
        filled = (line for line in self._lines if any(map(str.isalnum, line)))
        sample = [line[:400] for line in islice(filled, _LINES_SAMPLED)]
        is_spaced = sample and not set(sample[-1]) & set(_SEPARATORS)
        self.separator = max(_SEPARATORS + " " * bool(is_spaced), key=lambda it: _score(sample, it))
        self.decimal = "," if self.separator == ";" else "."
        self._grouped = False
        self._shown: set[str] = set()

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that has a value, with its line's number from 1, and with no empty cells at its end."""
        lines = (line + "\n" for line in self._lines)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        start = 1
        try:
            for cells in reader:
                while cells and not cells[-1].strip():
                    cells.pop()
                if cells:
                    yield start, cells
                start = reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"{self.path}: row {start} is not CSV ({error}); check its quotes") from None

    def learn_decimal(self, cells: Iterable[str]) -> None:
        """Takes the decimal mark from those of the table's numbers that can be read only one way."""
        for cell in _forms(cells):
            if len(marks := list(readings(cell))) == 1:
                self._shown.add(marks[0])
                self._grouped |= set(cell) & set(".,") != set(marks)
        if len(self._shown) == 1:
            (self.decimal,) = self._shown

    def number(self, cell: str, *, whole: bool = False) -> float:
        """Raises a plain ValueError that gives the cause. Where `whole`, "1,200" can only be 1200."""
        values = readings(cell)
        if whole:
            values = {mark: value for mark, value in values.items() if value.is_integer()} or values
        if not values:
            raise ValueError(f"{cell.strip()[:40]!r} is not a number" if cell.strip() else "is empty")
        if len(set(values.values())) == 1:
            return next(iter(values.values()))
        if len(self._shown) < 2 and (self.decimal in cell or self._grouped):
            return values[self.decimal]
        low, high = sorted(values.values())
        raise ValueError(f"{cell.strip()!r} could be {low:g} or {high:g}; save it with no thousands mark")

    def numbers(self, cells: Sequence[str]) -> list[float]:
        """As `number`, for a column at a time. An empty cell gives NaN, and one that is refused, infinity."""
        forms = [form for form in _forms(cells) if form]
        if cells and all(self._number_or_not(form) == readings(form).get(self.decimal) for form in forms):
            return [
                float(cell or "nan") for cell in _bare(_plain("\0".join(cells)), self.decimal).split("\0")
            ]
        return list(map(self._number_or_not, cells))

    def _number_or_not(self, cell: str) -> float:
        with suppress(ValueError):
            return self.number(cell)
        return math.inf if cell.strip() else math.nan


def _score(lines: list[str], separator: str) -> tuple[int, int]:
    rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]
    numbers = sum(bool(readings(cell)) for cells in rows for cell in cells)
    return numbers, len(rows[-1]) if rows else 0
