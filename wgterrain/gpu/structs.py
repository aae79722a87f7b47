"""Uniform structs, each declared once: the declaration gives both the WGSL text and the bytes."""

import re
from typing import Any

import numpy as np

_SCALARS = {"f": "<f4", "i": "<i4", "u": "<u4"}
STRUCTS: dict[str, "Struct"] = {}


class Struct:
    """Fields are WGSL types: scalars, vectors such as `vec3f`, `mat4x4f` and `array<vec4f, N>`.

    A shader that names the struct gets its declaration from the loader.
    """

    def __init__(self, name: str, /, **fields: str) -> None:
        formats, offsets, end = [], [], 0
        for kind in fields.values():
            if rows := re.fullmatch(r"array<vec4([fiu]), (\d+)>", kind):
                field, alignment = np.dtype((_SCALARS[rows[1]], (int(rows[2]), 4))), 16
            elif kind == "mat4x4f":  # one row of the array is one column of the matrix
                field, alignment = np.dtype(("<f4", (4, 4))), 16
            elif kind.startswith("vec"):
                field, alignment = np.dtype((_SCALARS[kind[4]], int(kind[3]))), 8 if kind[3] == "2" else 16
            else:
                field, alignment = np.dtype(_SCALARS[kind[0]]), 4
            formats.append(field)
            offsets.append(end + -end % alignment)
            end = offsets[-1] + field.itemsize
        self.dtype = np.dtype(
            {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": end + -end % 16}
        )
        self.wgsl = f"struct {name} {{ {' '.join(f'{key}: {kind},' for key, kind in fields.items())} }}\n"
        self.fields = fields
        self.size = self.dtype.itemsize
        STRUCTS[name] = self

    def pack(self, **values: Any) -> bytes:
        """Fields that are not given are zero."""
        record = np.zeros((), self.dtype)
        for key, value in values.items():
            record[key] = value
        return record.tobytes()
