"""Loads WGSL, and makes one variant of it.

Beyond plain WGSL, a shader file has
- `#import lib/name`, which pastes that file once;
- `#if NAME`, `#if !NAME`, `#else` and `#endif` round whole lines, where NAME is one of the defines;
- the defines that are numbers, as constants;
- the structs of `structs.py`, by name;
- bindings with no attributes, such as `var<uniform> view: View;`. They are numbered here and bound by name.

Only what the entry points reach is kept, so a pipeline's layout holds just the bindings that it uses.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any

from wgterrain.gpu.structs import STRUCTS

Defines = Mapping[str, bool | int | float]

# A top-level item starts in column 0 and is one line, or ends with a closing bracket in column 0.
_ITEM = re.compile(
    r"^(?:@.*\s)*(?:fn|struct|const|alias|var(?:<[^>]*>)?) (\w+)(?:.*[;}]$|(?s:.*?)^(?:}|\);)$)", re.MULTILINE
)
_BINDING = re.compile(r"var(?:<(uniform|storage)(, read_write)?>)? \w+: (.*);")
_ACCESS = {"write": "write-only", "read_write": "read-write"}
_SAMPLE_TYPES = {"f32": "float", "u32": "uint", "i32": "sint"}


@dataclass(frozen=True)
class Shader:
    code: str
    bindings: dict[str, dict[str, Any]]  # entries of a bind group layout, by name


@cache
def _read(name: str) -> str:
    return resources.files("wgterrain.wgsl").joinpath(f"{name}.wgsl").read_text(encoding="utf-8")


def _lines(name: str, defines: Defines, pasted: set[str]) -> Iterator[str]:
    pasted.add(name)
    branches: list[bool] = []
    for line in _read(name).splitlines():
        match line.split():
            case ["#if", flag]:
                branches.append(bool(defines.get(flag.lstrip("!"))) != flag.startswith("!"))
            case ["#else"]:
                branches[-1] = not branches[-1]
            case ["#endif"]:
                branches.pop()
            case ["#import", other]:
                if all(branches) and other not in pasted:
                    yield from _lines(other, defines, pasted)
            case _ if all(branches):
                yield line.partition("//")[0].rstrip()


def _layout(space: str | None, writable: str | None, kind: str) -> dict[str, Any]:
    if space:
        return {"buffer": {"type": space if space == "uniform" or writable else "read-only-storage"}}
    if kind.startswith("sampler"):
        return {"sampler": {"type": "filtering" if kind == "sampler" else "comparison"}}
    dimension = "2d-array" if "2d_array" in kind else "2d"
    details = re.findall(r"\w+", kind)[1:]
    if kind.startswith("texture_storage"):
        return {
            "storage_texture": {
                "format": details[0],
                "access": _ACCESS[details[1]],
                "view_dimension": dimension,
            }
        }
    sample_type = _SAMPLE_TYPES[details[0]] if details else "depth"
    return {"texture": {"sample_type": sample_type, "view_dimension": dimension}}


def load(name: str, entries: Mapping[str, int], defines: Defines) -> Shader:
    """`entries` gives each entry point's shader stage."""
    source = "\n".join(_lines(name, defines, set()))
    items = {key: struct.wgsl for key, struct in STRUCTS.items()}
    items |= {key: f"const {key} = {v!r};" for key, v in defines.items() if not isinstance(v, bool)}
    items |= {item[1]: item[0] for item in _ITEM.finditer(source)}

    stages: dict[str, int] = {}
    for entry, stage in entries.items():
        waiting = [entry]
        while waiting:
            key = waiting.pop()
            if not stages.get(key, 0) & stage:
                stages[key] = stages.get(key, 0) | stage
                waiting += [word for word in re.findall(r"(?<![.\w])\w+", items[key]) if word in items]

    code, bindings = [], dict[str, dict[str, Any]]()
    for key, text in items.items():
        if key in stages:
            if binding := _BINDING.fullmatch(text):
                code.append(f"@group(0) @binding({len(bindings)})")
                bindings[key] = {
                    "binding": len(bindings),
                    "visibility": stages[key],
                    **_layout(*binding.groups()),
                }
            code.append(text)
    return Shader("\n".join(code), bindings)
