"""The surfaces of a glTF or GLB file's scene, by the glTF 2.0 specification.

trimesh is not used: it drops samplers, fans and sparse or normalised accessors, and cuts colours to 8 bits.
"""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.images.picture import Pixels
from wgterrain.formats.meshes.compressed import DRACO, MESHOPT
from wgterrain.formats.meshes.gltf_file import WRAPS, GltfFile
from wgterrain.formats.meshes.surface import Finish, Surface

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_NEAREST = 9728
_CRISP_SIDE, _MOST_ENLARGED = 1024, 16
_QUANTIZATION = "KHR_mesh_quantization"
_UNDERSTOOD = ("EXT_texture_webp", "KHR_texture_transform", _QUANTIZATION, "KHR_materials_", "KHR_lights_")
_UNDERSTOOD_PACKING = (DRACO, *MESHOPT)
_COMPRESSIONS = {"basisu": "KTX2"}

_Json = dict[str, Any]


def gltf_surfaces(path: Path) -> Iterator[Surface]:
    """Still y-up."""
    file = GltfFile(path)
    for name in file.header.get("extensionsRequired", []):
        if not name.startswith(_UNDERSTOOD + _UNDERSTOOD_PACKING):
            raise _unread(path, name)
    finish_of = cache(partial(_finish, file))
    for node, transform in _nodes(file.header):
        mesh = file.header["meshes"][node["mesh"]] if "mesh" in node else {}
        morphs = node.get("weights", mesh.get("weights", []))
        for primitive in mesh.get("primitives", []):
            mode = primitive.get("mode", _TRIANGLES)
            if mode not in (_TRIANGLES, _STRIP, _FAN) or "POSITION" not in primitive["attributes"]:
                continue
            file.unpack(primitive)
            positions, normals = (_morphed(file, primitive, name, morphs) for name in ("POSITION", "NORMAL"))
            assert positions is not None
            if not positions.any() and (packed := primitive.get("extensions")):
                raise _unread(path, next(iter(packed)))
            indices = (
                file.accessor(primitive["indices"]) if "indices" in primitive else np.arange(len(positions))
            )
            faces, finish = (
                _faces(indices.ravel().astype(np.int64), mode),
                finish_of(primitive.get("material")),
            )
            uvs, colors = _uvs(file, primitive), _colors(file, primitive)
            yield Surface(positions, faces, normals, uvs, colors, finish, transform)


def _unread(path: Path, extension: str) -> InputError:
    kind = next((f"{shown} compression" for key, shown in _COMPRESSIONS.items() if key in extension), "it")
    return InputError(f"{path}: needs the extension {extension}, which is not read; export without {kind}")


def _nodes(header: _Json) -> Iterator[tuple[_Json, NDArray[Any]]]:
    """Each node of the default scene, and its transform into that scene."""
    nodes = header.get("nodes", [])
    if header.get("scenes"):
        roots = header["scenes"][header.get("scene", 0)].get("nodes", [])
    else:
        roots = sorted(set(range(len(nodes))).difference(*(node.get("children", ()) for node in nodes)))
    waiting, seen = [(None, root, np.eye(4)) for root in roots], set()
    for parent, index, above in waiting:
        if (parent, index) not in seen:  # a damaged file may loop
            seen.add((parent, index))
            transform = above @ _transform(nodes[index])
            waiting += [(index, child, transform) for child in nodes[index].get("children", ())]
            yield nodes[index], transform


def _transform(node: _Json) -> NDArray[Any]:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    quaternion = np.array(node.get("rotation", [0, 0, 0, 1]), float)
    x, y, z, w = quaternion / (np.linalg.norm(quaternion) or 1)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    transform = np.eye(4)
    transform[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * node.get("scale", 1)
    transform[:3, 3] = node.get("translation", 0)
    return transform


def _faces(indices: NDArray[Any], mode: int) -> NDArray[Any]:
    if mode == _TRIANGLES:
        return indices[: len(indices) // 3 * 3].reshape(-1, 3)
    first = np.arange(max(len(indices) - 2, 0))
    if mode == _FAN:
        return np.asarray(indices[np.column_stack([0 * first, first + 1, first + 2])])
    return np.asarray(indices[np.column_stack([first, first + 1 + first % 2, first + 2 - first % 2])])


def _morphed(file: GltfFile, primitive: _Json, name: str, weights: list[float]) -> NDArray[Any] | None:
    """An attribute, moved by the default weights of its morph targets."""
    if name not in primitive["attributes"]:
        return None
    values = file.accessor(primitive["attributes"][name]).astype(float)
    for weight, target in zip(weights, primitive.get("targets", []), strict=False):
        if weight and name in target:
            values += float(weight) * file.accessor(target[name])
    return values


def _colors(file: GltfFile, primitive: _Json) -> NDArray[Any] | None:
    if "COLOR_0" not in primitive["attributes"]:
        return None
    colors = file.accessor(primitive["attributes"]["COLOR_0"], normalized=True)
    return np.pad(np.nan_to_num(colors).clip(0, 1), ((0, 0), (0, 4 - colors.shape[1])), constant_values=1)


def _uvs(file: GltfFile, primitive: _Json) -> NDArray[Any] | None:
    """The set that the colour texture names, after its KHR_texture_transform."""
    _, texture = _base_color(file.header, primitive.get("material"))
    transform = texture.get("extensions", {}).get("KHR_texture_transform", {})
    name = f"TEXCOORD_{transform.get('texCoord', texture.get('texCoord', 0))}"
    if name not in primitive["attributes"]:
        return None
    uvs = file.accessor(primitive["attributes"][name])
    declared = [*file.header.get("extensionsUsed", []), *file.header.get("extensionsRequired", [])]
    if uvs.dtype.kind != "f" and _QUANTIZATION not in declared:
        raise InputError(f"{file.path}: its {name} is integers that are not normalised; export plain floats")
    cos, sin = np.cos(transform.get("rotation", 0)), np.sin(transform.get("rotation", 0))
    scaled = np.nan_to_num(uvs).astype(float) * transform.get("scale", 1)
    return np.asarray(scaled @ [[cos, -sin], [sin, cos]] + transform.get("offset", 0))


def _base_color(header: _Json, material: int | None) -> tuple[list[float], _Json]:
    """A material's colour, and its reference to a texture."""
    settings = {} if material is None else header["materials"][material]
    if older := settings.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness"):
        return older.get("diffuseFactor", [1] * 4), older.get("diffuseTexture", {})
    metallic = settings.get("pbrMetallicRoughness", {})
    return metallic.get("baseColorFactor", [1] * 4), metallic.get("baseColorTexture", {})


def _finish(file: GltfFile, material: int | None) -> Finish:
    settings = {} if material is None else file.header["materials"][material]
    factor, reference = _base_color(file.header, material)
    image = None
    sampler: _Json = {}
    if reference:
        texture = file.header["textures"][reference["index"]]
        source = texture.get("extensions", {}).get("EXT_texture_webp", texture).get("source")
        if source is None:
            raise _unread(file.path, next(iter(texture["extensions"])))
        sampler = file.header["samplers"][texture["sampler"]] if "sampler" in texture else {}
        image = file.image(source)
        image = _enlarged(image) if sampler.get("magFilter") == _NEAREST else image
    wrap_u, wrap_v = (WRAPS.get(sampler.get(key, 0), "repeat") for key in ("wrapS", "wrapT"))
    mode = settings.get("alphaMode", "OPAQUE")
    cutoff = float(settings.get("alphaCutoff", 0.5)) if mode == "MASK" else 0.5
    return Finish(image, (*map(float, factor), 1)[:4], mode, cutoff, (wrap_u, wrap_v))


def _enlarged(image: Pixels) -> Pixels:
    """With each texel repeated, pixel art and palettes stay crisp under the renderer's linear filter."""
    times = min(max(_CRISP_SIDE // max(image.shape[:2]), 1), _MOST_ENLARGED)
    return image.repeat(times, 0).repeat(times, 1)
