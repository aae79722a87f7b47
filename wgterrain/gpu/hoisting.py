"""Hands a full-screen pass's uniforms to its fragments as flat varyings, which is for software drivers.

Mesa's fragment shaders pay for each uniform scalar that they read, at every pixel, as much as for eight
multiplications. That was a third of the cost of shading. Flat varyings cost them nothing.
"""

import re

from wgterrain.gpu.structs import STRUCTS

_UNIFORM = re.compile(r"var<uniform> (\w+): (\w+);")
_SCALARS = {"f": "f32", "i": "i32", "u": "u32"}


def hoisted(items: dict[str, str], entry: str, varyings: int) -> dict[str, str]:
    """`items` are those that the fragment `entry` and lib/fullscreen.wgsl reach. It takes that many vectors.

    Each uniform becomes a private variable of the same name, which the entry fills first.
    """
    items, code = dict(items), "\n".join(items.values())
    uses = set(re.findall(r"\b(?=(\w+)\.(\w+)(\[\d+\])?)", code))
    read, parameters = {use[:2] for use in uses}, set(re.findall(r"\b(\w+): (\w+)[,)]", code))
    sent: list[str] = []
    fills = []
    for name, struct in [found.groups() for text in items.values() if (found := _UNIFORM.fullmatch(text))]:
        items[name] = f"var<private> {name}: {struct};"
        items[f"{name}_buffer"] = f"var<uniform> {name}_buffer: {struct};"
        named = {name, *(alias for alias, kind in parameters if kind == struct)}
        for field, kind in STRUCTS[struct].fields.items():
            if kind.startswith("array"):
                indices = {index for owner, member, index in uses if (owner, member) == (name, field)}
                kind, members = kind[6:11], {field + index for index in indices if index}
                if "" in indices:  # only the buffer has the elements that a variable picks
                    picked = re.compile(rf"\b{name}(\.{field}\b(?!\[\d+\]))")
                    items = {key: picked.sub(rf"{name}_buffer\1", text) for key, text in items.items()}
            else:
                members = {field for owner in named if (owner, field) in read}
            for member in sorted(members):
                fills.append(
                    f"    {name}.{member} = {_received(f'{name}_buffer.{member}', kind, sent, varyings)};"
                )
    if not sent:
        sent.append("0u")
    vectors = [
        ", ".join([*sent[first : first + 4], "0u", "0u", "0u"][:4]) for first in range(0, len(sent), 4)
    ]
    slots = "".join(f"    @location({i + 1}) @interpolate(flat) u{i}: vec4u,\n" for i in range(len(vectors)))
    items["Fullscreen"] = items["Fullscreen"].removesuffix("}") + slots + "}"
    items["fullscreen"] = items["fullscreen"].replace("uv);", f"uv, vec4u({'), vec4u('.join(vectors)}));")
    items[entry] = items[entry].replace("{\n", "{\n" + "\n".join(fills) + "\n", 1)
    return items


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
