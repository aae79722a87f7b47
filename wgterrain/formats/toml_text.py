"""TOML as editors on Windows save it, with paths pasted from Explorer."""

import re
import tomllib
from pathlib import Path
from typing import Any

from wgterrain.errors import InputError
from wgterrain.formats.paths import read_bytes

_MOST_BYTES = 64 << 20
# A comment, a literal string, or a basic string; the group is what a basic string holds.
_TOKEN = re.compile(r"""#.*|'[^'\n]*'|"((?:[^"\n]|(?<=\\)"(?![ \t\r]*(?:$|[,\]}#])))*+)\"""", re.MULTILINE)
_ONLY_ESCAPES = re.compile(r'(?:[^\\]|\\[btnfr"\\]|\\u[0-9a-fA-F]{4}|\\U00[0-9a-fA-F]{6})*+')


def read_toml(path: Path) -> dict[str, Any]:
    return read_toml_text(path)[1]


def read_toml_text(path: Path) -> tuple[str, dict[str, Any]]:
    """The text as valid TOML, and its tables. A string with a backslash that starts no escape is as typed."""
    try:
        text = read_bytes(path, _MOST_BYTES).decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        raise InputError(f"{path}: is not UTF-8 text; save it again with the encoding UTF-8") from None
    try:
        try:
            return text, tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            return (mended := _TOKEN.sub(_as_typed, text)), tomllib.loads(mended)
    except (ValueError, RecursionError) as error:
        found = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(found[1]) - 1] if found else text.rstrip().rpartition("\n")[2]
        raise InputError(f"{path}: is not TOML ({error}): {line.strip()[:80]!r}; {_remedy(line)}") from None


def _as_typed(token: re.Match[str]) -> str:
    if token[1] is None or _ONLY_ESCAPES.fullmatch(token[1]):
        return token[0]
    return token[0].replace("\\", "\\\\")


def _remedy(line: str) -> str:
    if re.search(r"=\s*-?\d+,\d", line):
        return "write numbers with a decimal point and no thousands mark"
    if re.search(r"[^\S \t]|[\u200b\ufeff]", line):
        return "it has a non-breaking or invisible space, so type the line again"
    if ";" in line:
        return "separate values with commas, and start comments with #"
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        return "use straight quotes"
    if re.search(r"=\s*(True|False|TRUE|FALSE)\b", line):
        return "write true and false in lower case"
    if line.lstrip().startswith("["):
        return "a [table] comes once; layers, vegetation and props take double brackets, as in [[props]]"
    return "write each key once, as key = value, with text in quotes, and start other lines with #"
