"""Writes new values into a TOML text that someone has typed, and keeps their comments and order."""

import difflib
import tomllib
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.items import AoT

Defaults = Mapping[str, Mapping[str, Any]]  # by the name of a table: what leaving each key out means


def merged(text: str, document: dict[str, Any], defaults: Defaults) -> str:
    typed = tomlkit.parse(text)
    _merge(typed, document, "", defaults)
    result = _with_comments(text, tomlkit.dumps(typed))
    if not _holds(tomllib.loads(result), document):
        raise ValueError("the text is laid out in a way that cannot take the values")
    return result


def _is_tables(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _merge(typed: Any, values: dict[str, Any], name: str, defaults: Defaults) -> None:
    spelled = {key.lower(): key for key in typed}
    usual = {key: it for key, it in defaults.get(name, {}).items() if key in spelled}
    values = values | {key: it for key, it in usual.items() if key not in values}
    for key in spelled.keys() - values.keys():
        del typed[spelled[key]]
    for key, value in values.items():
        old = typed[spelled[key]] if key in spelled else None
        if isinstance(value, dict) and isinstance(old, dict):
            _merge(old, value, key, defaults)
        elif _is_tables(value) and isinstance(old, AoT):
            _merge_each(old, value, key, defaults)
        elif old is None:
            typed[key] = value
        elif typed.unwrap()[spelled[key]] != value:
            typed[spelled[key]] = value


def _merge_each(typed: AoT, tables: list[dict[str, Any]], name: str, defaults: Defaults) -> None:
    """A table keeps its comments when others are added, removed or moved round it."""

    def marks(table: Mapping[str, Any]) -> str:
        keys = {key.lower(): value for key, value in table.items()}
        place = [float(side) for side in keys.get("position", ())]
        return repr([place, keys.get("name") or keys.get("mesh") or keys.get("albedo") or keys.get("source")])

    old, kept = list(typed), []
    matcher = difflib.SequenceMatcher(
        None, [marks(it.unwrap()) for it in old], list(map(marks, tables)), False
    )
    for _, start, end, first, last in matcher.get_opcodes():
        for offset, values in enumerate(tables[first:last]):
            kept.append(old[start + offset] if start + offset < end else tomlkit.table())
            _merge(kept[-1], values, name, defaults)
    del typed[:]
    for table in kept:
        typed.append(table)


def _with_comments(before: str, after: str) -> str:
    """Puts back the lines of comment that went with a removed table: they may speak of the next one."""
    old, new, lines = before.split("\n"), after.split("\n"), []
    present = set(new)
    if all(line in present for line in old if line.lstrip().startswith("#")):
        return after
    for _, start, end, first, last in difflib.SequenceMatcher(None, old, new).get_opcodes():
        lines += new[first:last]
        lines += [line for line in old[start:end] if line.lstrip().startswith("#") and line not in present]
    return "\n".join(lines)


def _holds(read: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict):
        keys = {key.lower(): value for key, value in read.items()} if isinstance(read, dict) else {}
        return all(key in keys and _holds(keys[key], value) for key, value in wanted.items())
    if isinstance(wanted, list):
        return isinstance(read, list) and len(read) == len(wanted) and all(map(_holds, read, wanted))
    return bool(read == wanted or repr(read) == repr(wanted))
