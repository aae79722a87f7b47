"""Moves the reading of uniforms to where it is free, which is for software drivers.

Mesa pays for each uniform scalar, in every invocation, as much as for eight multiplications: anywhere in a
fragment shader, and in other shaders inside a branch or a loop, or after a return. That can be a third of a
pass. So each uniform becomes a private variable of the same name, which the entry fills first. A full-screen
pass's fragments fill theirs from flat varyings, which cost them nothing.
"""

import re
from functools import cache
from typing import Any

from wgterrain.gpu.structs import STRUCTS

_UNIFORM = re.compile(r"var<uniform> (\w+): (\w+);")
_SCALARS = {"f": "f32", "i": "i32", "u": "u32"}
# Lavapipe 22 notes each uniform on which alone a branch depends, and from a stage's fourth buffer on, writes
# that note outside its array. So values from those are made to look as if they varied.
_SAFE_BUFFERS = 3


def hoisted(items: dict[str, str], entries: list[str], varyings: int) -> dict[str, str]:
    """`items` are those that the `entries` reach. A full-screen pass takes that many `varyings`."""
    items, members = _with_private_uniforms(items)
    values = {member: member.replace(".", "_buffer.", 1) for member in members}
    if entries[0] == "fullscreen":
        sent: list[str] = []
        values = {member: _received(values[member], kind, sent, varyings) for member, kind in members.items()}
        _send(items, sent or ["0u"])
        entries = entries[1:]
    late = tuple(f"{key}." for key, text in items.items() if _UNIFORM.fullmatch(text))[_SAFE_BUFFERS:]
    for entry in entries:
        never, fills = _never(items[entry].partition("{\n")[0]), ""
        for member, value in values.items():
            if never and value.startswith(late):
                value = f"select({value}, {members[member]}(), {never})"
            fills += f"    {member} = {value};\n"
        items[entry] = items[entry].replace("{\n", "{\n" + fills, 1)
    return items


def _never(signature: str) -> str | None:
    """A condition that is false, and that no compiler takes for the same in every invocation."""
    if index := re.search(r"@builtin\(\w+_(?:id|index)\) (\w+): (vec)?", signature):
        return f"{index[1]}{'.x' * bool(index[2])} > 0x7fffffffu"
    if fragment := re.search(r"\(at: (\w+)", signature):
        return f"at.{'pixel' if fragment[1] == 'Fullscreen' else 'clip'}.x < 0.0"
    return None


def _with_private_uniforms(items: dict[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """With the type of each member that is read, such as `view.forward`. Uniforms gain `_buffer`."""
    items, members = dict(items), dict[str, str]()
    uses, parameters = (set().union(*found) for found in zip(*map(_mentions, items.values()), strict=True))
    read = {use[:2] for use in uses}
    for name, struct in [found.groups() for text in items.values() if (found := _UNIFORM.fullmatch(text))]:
        items[name] = f"var<private> {name}: {struct};"
        items[f"{name}_buffer"] = f"var<uniform> {name}_buffer: {struct};"
        named = {name, *(alias for alias, kind in parameters if kind == struct)}
        for field, kind in STRUCTS[struct].fields.items():
            if kind.startswith("array"):
                indices = {index for owner, member, index in uses if (owner, member) == (name, field)}
                if "" in indices:  # it is passed whole
                    indices |= {f"[{index}]" for index in range(int(kind[13:-1]))}
                members |= {f"{name}.{field}{index}": kind[6:11] for index in sorted(indices - {"", "["})}
                if "[" in indices:  # only the buffer has the elements that a variable picks
                    picked = re.compile(rf"\b{name}(\.{field}\[(?!\d+\]))")
                    items = {key: picked.sub(rf"{name}_buffer\1", text) for key, text in items.items()}
            elif any((owner, field) in read for owner in named):
                members[f"{name}.{field}"] = kind
    return items, members


@cache
def _mentions(text: str) -> tuple[list[Any], list[Any]]:
    """Each `owner.member`, with its index if that is a number, and each parameter with its type."""
    return re.findall(r"\b(\w+)\.(?=(\w+)(\[\d+\]|\[)?)", text), re.findall(r"\b(\w+): (\w+)[,)]", text)


def _send(items: dict[str, str], scalars: list[str]) -> None:
    """From the vertices of lib/fullscreen.wgsl."""
    vectors = [", ".join([*scalars[at : at + 4], "0u", "0u", "0u"][:4]) for at in range(0, len(scalars), 4)]
    slots = "".join(f"    @location({i + 1}) @interpolate(flat) u{i}: vec4u,\n" for i in range(len(vectors)))
    items["Fullscreen"] = items["Fullscreen"].removesuffix("}") + slots + "}"
    items["fullscreen"] = items["fullscreen"].replace("uv);", f"uv, vec4u({'), vec4u('.join(vectors)}));")


def _received(source: str, kind: str, sent: list[str], varyings: int) -> str:
    """Adds a value's scalars to `sent` while there is room, and returns the expression that has it back."""
    is_vector = kind.startswith("vec")
    parts = [f"{source}.{axis}" for axis in "xyzw"[: int(kind[3])]] if is_vector else [source]
    if len(sent) + len(parts) > 4 * varyings:
        return source
    scalar = _SCALARS[kind[4] if is_vector else kind[0]]
    words = (f"bitcast<{scalar}>(at.u{i // 4}[{i % 4}])" for i in range(len(sent), len(sent) + len(parts)))
    sent += [f"bitcast<u32>({part})" for part in parts]
    return f"{kind}({', '.join(words)})"
