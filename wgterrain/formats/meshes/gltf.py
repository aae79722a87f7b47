"""glTF and GLB files as trimesh scenes, with what trimesh would pass over in silence applied or refused."""

import io
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from wgterrain.errors import InputError

_FLOAT = 5126
_TRIANGLE_FAN = 6
_HARMLESS = ("EXT_texture_webp", "KHR_texture_transform", "KHR_materials_", "KHR_lights_")
_COMPRESSIONS = {"draco": "Draco", "meshopt": "meshopt", "basisu": "KTX2"}


class _FilesBeside:
    """Gives trimesh the files that a glTF names."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __getitem__(self, uri: str) -> bytes:
        file = self._path.parent / unquote(uri).replace("\\", "/")
        if not file.is_file():
            raise InputError(
                f"{self._path}: needs {file}, which is missing; put it there, or export one .glb"
            )
        return file.read_bytes()


def load_gltf(path: Path) -> Any:
    """The file's `trimesh.Scene`, still y-up."""
    from trimesh.exchange import gltf, load

    header, rest = _split(path)
    for name in header.get("extensionsRequired", []):
        if not name.startswith(_HARMLESS):
            kind = next((f"{shown} compression" for key, shown in _COMPRESSIONS.items() if key in name), "it")
            raise InputError(f"{path}: needs the extension {name}, which is not read; export without {kind}")
    materials = header.setdefault("materials", [])
    for index, material in enumerate(materials):
        material["name"] = str(index)
    for mesh in header.get("meshes", []):
        for primitive in mesh["primitives"]:
            _prepare(path, header, primitive)

    files: Any = _FilesBeside(path)
    text = json.dumps(header).encode()
    if rest is None:
        parsed = gltf.load_gltf(io.BytesIO(text), resolver=files)
    else:
        text += b" " * (-len(text) % 4)
        start = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(rest), len(text), b"JSON")
        parsed = gltf.load_glb(io.BytesIO(start + text + rest), resolver=files)
    scene: Any = load.load_scene(parsed)

    for mesh in scene.geometry.values():
        material = getattr(getattr(mesh, "visual", None), "material", None)
        if material is None or not (texture := _color_texture(materials[int(material.name)])):
            continue
        if material.baseColorTexture is None:
            source = header["textures"][texture["index"]].get("source")
            uri = "" if source is None else header["images"][source].get("uri", "")
            if uri and not uri.startswith("data:"):
                files[uri]  # names the file if it is missing
            name = "in it" if not uri or uri.startswith("data:") else uri
            raise InputError(f"{path}: the texture {name} cannot be decoded; export it as PNG or JPEG")
        if mesh.visual.uv is not None and (transform := _transform_of(texture)):
            mesh.visual.uv = _transformed(mesh.visual.uv, transform)
    return scene


def _split(path: Path) -> tuple[dict[str, Any], bytes | None]:
    """The JSON header and, for a GLB, the chunks after it."""
    content, rest = path.read_bytes(), None
    if content.startswith(b"glTF"):
        version, length, header_length = struct.unpack_from("<III", content, 4)
        if version != 2:
            raise InputError(f"{path}: is glTF {version}; export it as glTF 2.0")
        if len(content) < length:
            raise InputError(f"{path}: is cut short, at {len(content):,} of {length:,} bytes; copy it again")
        content, rest = content[20 : 20 + header_length], content[20 + header_length : length]
    return json.loads(content), rest


def _prepare(path: Path, header: dict[str, Any], primitive: dict[str, Any]) -> None:
    """Moves the colour texture's coordinates to the one set that trimesh reads, and checks their storage."""
    if primitive.get("mode") == _TRIANGLE_FAN:
        raise InputError(f"{path}: has a triangle fan, which is not read; export it as triangles")
    attributes = primitive["attributes"]
    texture = _color_texture(header["materials"][primitive["material"]]) if "material" in primitive else {}
    wanted = f"TEXCOORD_{_transform_of(texture).get('texCoord', texture.get('texCoord', 0))}"
    coordinates = attributes.get(wanted)
    attributes.pop("TEXCOORD_0", None)
    if coordinates is not None:
        attributes["TEXCOORD_0"] = coordinates
        if "material" not in primitive:  # trimesh keeps no coordinates without one
            materials = header["materials"]
            primitive["material"] = len(materials)
            materials.append({"name": str(len(materials))})
    for name in attributes.keys() & {"POSITION", "TEXCOORD_0"}:
        accessor = header["accessors"][attributes[name]]
        if "sparse" in accessor or "bufferView" not in accessor or accessor["componentType"] != _FLOAT:
            raise InputError(f"{path}: its {name} is sparse, packed or absent; export it as plain floats")


def _color_texture(material: dict[str, Any]) -> dict[str, Any]:
    return dict(material.get("pbrMetallicRoughness", {}).get("baseColorTexture", {}))


def _transform_of(texture: dict[str, Any]) -> dict[str, Any]:
    return dict(texture.get("extensions", {}).get("KHR_texture_transform", {}))


def _transformed(uvs: Any, transform: dict[str, Any]) -> Any:
    """KHR_texture_transform, which is defined with v downwards, on trimesh's coordinates, with v upwards."""
    cos, sin = np.cos(transform.get("rotation", 0)), np.sin(transform.get("rotation", 0))
    scaled = (uvs * [1, -1] + [0, 1]) * transform.get("scale", 1)
    return (scaled @ [[cos, -sin], [sin, cos]] + transform.get("offset", 0)) * [1, -1] + [0, 1]
