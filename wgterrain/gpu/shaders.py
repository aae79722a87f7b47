"""Loads WGSL, and makes one variant of it.

Beyond plain WGSL, a shader file has
- `#import folder/name`, which pastes that file once. In `#import folder/{NAME}`, a define names the file;
- `#if NAME`, `#if !NAME`, `#else` and `#endif` round whole lines, where NAME is one of the defines;
- the defines that are numbers, as constants;
- the structs that Python declares with `structs.Struct`, by name;
- bindings with no attributes, such as `var<uniform> view: View;`. They are numbered here and bound by name.

Only what the entry points reach is kept, so a pipeline's layout holds just the bindings that it uses.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import resources
from typing import Any, NamedTuple

from wgterrain.gpu.hoisting import hoisted
from wgterrain.gpu.loops import rotated
from wgterrain.gpu.structs import STRUCTS

Defines = Mapping[str, bool | int | float | str]

# A top-level item starts in column 0 and is one line, or ends with a closing bracket in column 0.
_ITEM = re.compile(
    r"^(?:@.*\s)*(?:fn|struct|const|alias|var(?:<[^>]*>)?) (\w+)(?:.*[;}]$|(?s:.*?)^(?:}|\);)$)", re.MULTILINE
)
_BINDING = re.compile(r"var(?:<(uniform|storage)(, read_write)?>)? \w+: (.*);")
_ACCESS = {"read": "read-only", "write": "write-only", "read_write": "read-write"}
_SAMPLE_TYPES = {"f32": "float", "u32": "uint", "i32": "sint"}


class ShaderError(Exception):
    """A shader, or what it was given, is at fault. The message starts with the file and the line."""


class Shader(NamedTuple):
    code: str
    bindings: dict[str, dict[str, Any]]  # entries of a bind group layout, by name
    places: dict[str, str]  # where each of those is declared


class _Line(NamedTuple):
    text: str
    file: str
    number: int

    @property
    def place(self) -> str:
        return f"{self.file}.wgsl:{self.number}"


def load(
    name: str, entries: Mapping[str, int], defines: Defines, offered: Defines | None = None, varyings: int = 0
) -> Shader:
    """`entries` gives each entry point's shader stage. Unlike `defines`, those `offered` need not be used.

    With that many `varyings` to spare, the shader is rewritten for a software driver.
    """
    pasted, given = {name}, {**(offered or {}), **defines}
    lines = list(_active_lines(name, given, pasted))
    if unused := _unmentioned(set(defines), pasted, given):
        raise ShaderError(f"{name}.wgsl:1: is given {', '.join(sorted(unused))}, which it never uses")
    items, starts = _items(lines, given)
    if missing := entries.keys() - items.keys():
        raise ShaderError(f"{name}.wgsl:1: has no entry point {min(missing)}")

    stages = _reached(items, entries)
    items = {key: text for key, text in items.items() if key in stages}
    for key in items:
        if unknown := _constants(items[key]) - items.keys():
            line = next(line for line in lines[starts[key] :] if min(unknown) in line.text)
            raise ShaderError(f"{line.place}: {min(unknown)} is neither a constant nor a define")
    if varyings:
        items = hoisted({key: rotated(text) for key, text in items.items()}, list(entries), varyings)
        stages = _reached(items, entries)
    code, bindings = [], dict[str, dict[str, Any]]()
    for key in (key for key in items if key in stages):
        if binding := _BINDING.fullmatch(items[key]):
            code.append(f"@group(0) @binding({len(bindings)})")
            bindings[key.removesuffix("_buffer")] = {
                "binding": len(bindings),
                "visibility": stages[key],
                **_layout(*binding.groups()),
            }
        code.append(items[key])
    return Shader("\n".join(code), bindings, {key: lines[starts[key]].place for key in bindings})


@cache
def _read(name: str) -> tuple[_Line, ...]:
    text = resources.files("wgterrain.wgsl").joinpath(f"{name}.wgsl").read_text(encoding="utf-8")
    code = (line.partition("//")[0].rstrip() for line in text.splitlines())
    return tuple(_Line(line, name, number) for number, line in enumerate(code, 1) if line)


def _active_lines(name: str, defines: Defines, pasted: set[str]) -> Iterator[_Line]:
    branches: list[bool] = []
    for line in _read(name):
        is_active = all(branches)
        if "#" not in line.text:
            if is_active:
                yield line
            continue
        try:
            match line.text.split():
                case ["#if", flag]:
                    branches.append(is_active and bool(defines[flag.lstrip("!")]) != flag.startswith("!"))
                case ["#else"]:
                    branches[-1] = not branches[-1]
                case ["#endif"]:
                    branches.pop()
                case ["#import", pattern]:
                    if is_active and (other := pattern.format_map(defines)) not in pasted:
                        pasted.add(other)
                        yield from _active_lines(other, defines, pasted)
                case _:
                    raise ShaderError(f"{line.place}: {line.text.strip()} is no directive")
        except KeyError as error:
            raise ShaderError(f"{line.place}: {error.args[0]} is not among the defines") from None
        except (IndexError, FileNotFoundError):
            raise ShaderError(f"{line.place}: {line.text.strip()} refers to nothing") from None
    if branches:
        raise ShaderError(f"{line.place}: an #if has no #endif")


def _unmentioned(names: set[str], pasted: set[str], defines: Defines) -> set[str]:
    """Those in no branch of the pasted files, nor of the files that another variant would paste."""
    files = list(pasted)
    for file in files:
        mentioned, imports = _mentions(file)
        if not (names := names - mentioned):
            break
        known = (pattern for pattern in imports if _constants(pattern) <= defines.keys())
        files += {pattern.format_map(defines) for pattern in known} - set(files)
    return names


@cache
def _mentions(file: str) -> tuple[frozenset[str], list[str]]:
    text = "\n".join(line.text for line in _read(file))
    return _constants(text), re.findall(r"#import (\S+)", text)


def _items(lines: list[_Line], defines: Defines) -> tuple[dict[str, str], dict[str, int]]:
    """The text of every top-level item, and the index of the first line of those that the files declare."""
    items = {key: struct.wgsl for key, struct in STRUCTS.items()}
    items |= {key: f"const {key} = {v!r};" for key, v in defines.items() if not isinstance(v, bool | str)}
    source, starts, index, counted = "\n".join(line.text for line in lines), dict[str, int](), 0, 0
    for item in _ITEM.finditer(source):
        index, counted = index + source.count("\n", counted, item.start()), item.start()
        if (key := item[1]) in items:
            first = lines[starts[key]].place if key in starts else "Python"
            raise ShaderError(f"{lines[index].place}: {key} is declared already, in {first}")
        items[key], starts[key] = item[0], index
    return items, starts


def _reached(items: dict[str, str], entries: Mapping[str, int]) -> dict[str, int]:
    """The stages from which each item is used."""
    stages: dict[str, int] = {}
    for entry, stage in entries.items():
        waiting = [entry]
        while waiting:
            key = waiting.pop()
            if not stages.get(key, 0) & stage:
                stages[key] = stages.get(key, 0) | stage
                waiting += _words(items[key]) & items.keys()
    return stages


@cache
def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"(?<![.\w])[A-Za-z_]\w*", text))


@cache
def _constants(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\b[A-Z][A-Z0-9_]+\b", text))


def _layout(space: str | None, writable: str | None, kind: str) -> dict[str, Any]:
    if space:
        return {"buffer": {"type": space if space == "uniform" or writable else "read-only-storage"}}
    if kind.startswith("sampler"):
        return {"sampler": {"type": "filtering" if kind == "sampler" else "comparison"}}
    dimension = {"view_dimension": "2d-array" if "2d_array" in kind else "2d"}
    details = re.findall(r"\w+", kind)[1:]
    if kind.startswith("texture_storage"):
        return {"storage_texture": {"format": details[0], "access": _ACCESS[details[1]], **dimension}}
    return {"texture": {"sample_type": _SAMPLE_TYPES[details[0]] if details else "depth", **dimension}}
