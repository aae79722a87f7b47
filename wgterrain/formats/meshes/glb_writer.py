"""Writes a model as a binary glTF file that reads back as exactly the same model."""

import io
import json
import struct
from collections import defaultdict
from typing import Any

from numpy.typing import NDArray

from wgterrain.formats.meshes.gltf_file import COMPONENT_TYPES, WIDTHS, WRAPS
from wgterrain.formats.meshes.model import Model, Part

_VERTICES, _INDICES = 34962, 34963


def as_glb(model: Model) -> bytes:
    file = _Glb()
    mesh = file.add("meshes", {"primitives": [_primitive(file, part) for part in model.parts]})
    file.add("scenes", {"nodes": [file.add("nodes", {"mesh": mesh})]})
    return file.packed()


class _Glb:
    def __init__(self) -> None:
        self._lists: dict[str, list[Any]] = defaultdict(list)
        self._binary = bytearray()

    def add(self, kind: str, entry: dict[str, Any]) -> int:
        self._lists[kind].append(entry)
        return len(self._lists[kind]) - 1

    def view(self, content: bytes, **keys: int) -> int:
        place = {"buffer": 0, "byteOffset": len(self._binary), "byteLength": len(content)}
        self._binary += content + bytes(-len(content) % 4)
        return self.add("bufferViews", place | keys)

    def accessor(self, values: NDArray[Any], target: int = _VERTICES, **keys: Any) -> int:
        dtype = "<f4" if target == _VERTICES else "<u4"
        view = self.view(values.astype(dtype).tobytes(), target=target)
        layout = {"componentType": _key(COMPONENT_TYPES, dtype), "type": _key(WIDTHS, values.shape[1])}
        return self.add("accessors", {"bufferView": view, "count": len(values)} | layout | keys)

    def packed(self) -> bytes:
        header = {"asset": {"version": "2.0"}, "scene": 0, "buffers": [{"byteLength": len(self._binary)}]}
        text = json.dumps(header | self._lists).encode()
        text += b" " * (-len(text) % 4)
        start = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self._binary), len(text), b"JSON")
        return start + text + struct.pack("<I4s", len(self._binary), b"BIN") + self._binary


def _key(table: dict[Any, Any], value: Any) -> Any:
    return next(key for key, known in table.items() if known == value)


def _primitive(file: _Glb, part: Part) -> dict[str, Any]:
    positions, normals = (values[:, [0, 2, 1]] * [1, 1, -1] for values in (part.positions, part.normals))
    attributes = {
        "POSITION": file.accessor(positions, min=positions.min(0).tolist(), max=positions.max(0).tolist()),
        "NORMAL": file.accessor(normals),
        "COLOR_0": file.accessor(part.colors),
    }
    if part.texture is not None or part.uvs.any():  # an opacity map passes over a part that has none
        attributes["TEXCOORD_0"] = file.accessor(part.uvs)
    indices = file.accessor(part.faces.reshape(-1, 1), _INDICES)
    return {"attributes": attributes, "indices": indices, "material": _material(file, part)}


def _material(file: _Glb, part: Part) -> int:
    from PIL import Image

    shading: dict[str, Any] = {"metallicFactor": 0}
    if part.texture is not None:
        Image.fromarray(part.texture).save(png := io.BytesIO(), "PNG")
        image = file.add("images", {"bufferView": file.view(png.getvalue()), "mimeType": "image/png"})
        wraps = {"wrapS": _key(WRAPS, part.wrap[0]), "wrapT": _key(WRAPS, part.wrap[1])}
        index = file.add("textures", {"source": image, "sampler": file.add("samplers", wraps)})
        shading["baseColorTexture"] = {"index": index}
    mask = {"alphaMode": "MASK", "alphaCutoff": float(part.cutoff)} if part.cutoff else {}
    return file.add("materials", {"pbrMetallicRoughness": shading, "doubleSided": True} | mask)
