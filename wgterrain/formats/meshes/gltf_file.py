"""The data in a glTF or GLB file: its header, buffers, accessors and images."""

import base64
import json
import re
import struct
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.images.picture import Pixels
from wgterrain.formats.images.pixels import decode_rgba
from wgterrain.formats.meshes.compressed import DRACO, MESHOPT, from_draco, from_meshopt
from wgterrain.formats.paths import find_file
from wgterrain.limits import MAX_MESH_TRIANGLES

COMPONENT_TYPES = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
WRAPS = {10497: "repeat", 33071: "clamp-to-edge", 33648: "mirror-repeat"}


class GltfFile:
    """Buffers and images are read when they are first needed, so those that are not drawn may be missing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        content, self._binary = path.read_bytes(), b""
        if content.startswith(b"glTF"):
            version, length, header_length = struct.unpack_from("<III", content, 4)
            if version != 2:
                raise InputError(f"{path}: is glTF {version}; export it as glTF 2.0")
            if len(content) < length:
                raise InputError(
                    f"{path}: is cut short, at {len(content):,} of {length:,} bytes; copy it again"
                )
            content, self._binary = content[20 : 20 + header_length], content[28 + header_length : length]
        self.header: dict[str, Any] = json.loads(content)
        if not (version := str(self.header.get("asset", {}).get("version", 2))).startswith("2"):
            raise InputError(f"{path}: is glTF {version}; export it as glTF 2.0")
        self._buffer, self.image = cache(self._read_buffer), cache(self._read_image)
        self._view, self._unpacked = cache(self._read_view), dict[int, NDArray[Any]]()

    def unpack(self, primitive: dict[str, Any]) -> None:
        """Gives a primitive's accessors their values, if Draco holds them."""
        if packed := primitive.get("extensions", {}).get(DRACO):
            faces, attributes = from_draco(
                self.path, bytes(self._view(packed["bufferView"])), packed["attributes"]
            )
            self._unpacked |= {primitive["attributes"][name]: values for name, values in attributes.items()}
            accessors = self.header["accessors"]
            primitive["indices"], self._unpacked[len(accessors)] = len(accessors), faces.reshape(-1, 1)
            accessors.append({"count": faces.size, "type": "SCALAR", "componentType": 5125})
            primitive.pop("mode", None)  # strips come out as triangles

    def accessor(self, index: int, *, normalized: bool = False) -> NDArray[Any]:
        """`(count, width)`. Integers that are normalised, by the file or by `normalized`, become floats."""
        accessor = self.header["accessors"][index]
        shape = accessor["count"], WIDTHS[accessor["type"]]
        dtype = np.dtype(COMPONENT_TYPES[accessor["componentType"]])
        if shape[0] > 3 * MAX_MESH_TRIANGLES:
            raise InputError(
                f"{self.path}: is over the limit of {MAX_MESH_TRIANGLES:,} triangles; simplify it"
            )
        values = self._array(accessor, dtype, shape) if "bufferView" in accessor else np.zeros(shape, dtype)
        if index in self._unpacked:
            values = self._unpacked[index].astype(dtype)
        if sparse := accessor.get("sparse"):
            index_type = np.dtype(COMPONENT_TYPES[sparse["indices"]["componentType"]])
            places = self._array(sparse["indices"], index_type, (sparse["count"], 1))[:, 0]
            values[places] = self._array(sparse["values"], dtype, (sparse["count"], shape[1]))
        if dtype.kind != "f" and (normalized or accessor.get("normalized")):
            return np.maximum(values / np.iinfo(dtype).max, -1)
        return values

    def _array(self, place: dict[str, Any], dtype: np.dtype[Any], shape: tuple[int, int]) -> NDArray[Any]:
        """NumPy refuses an array that reaches beyond its view."""
        index = place["bufferView"]
        stride = self.header["bufferViews"][index].get("byteStride") or shape[1] * dtype.itemsize
        strides = stride, dtype.itemsize
        return np.ndarray(shape, dtype, self._view(index), place.get("byteOffset", 0), strides).copy()

    def _read_view(self, index: int) -> memoryview:
        view = self.header["bufferViews"][index]
        for name in view.get("extensions", {}).keys() & MESHOPT:
            packed = view["extensions"][name]
            return memoryview(from_meshopt(self.path, bytes(self._part(packed, index)), packed))
        return self._part(view, index)

    def _part(self, view: dict[str, Any], index: int) -> memoryview:
        content = memoryview(self._buffer(view["buffer"]))[view.get("byteOffset", 0) :][: view["byteLength"]]
        if not 0 < view["byteLength"] == len(content):
            raise ValueError(f"buffer view {index} is not within its buffer")
        return content

    def _read_buffer(self, index: int) -> bytes:
        uri = self.header["buffers"][index].get("uri")
        return self._binary if uri is None else self._content(uri)

    def _read_image(self, index: int) -> Pixels:
        image = self.header["images"][index]
        uri = image.get("uri", "data:")
        content = bytes(self._view(image["bufferView"])) if "bufferView" in image else self._content(uri)
        return decode_rgba(content, f"{self.path}: the texture {'in it' if uri.startswith('data:') else uri}")

    def _content(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        if re.match(r"(?i)(https?|ftp)://", uri):
            raise InputError(f"{self.path}: points to an address, which is not read; export it as one .glb")
        try:
            return find_file(unquote(uri), self.path.parent).read_bytes()
        except InputError:
            file = self.path.parent / unquote(uri)
            raise InputError(
                f"{self.path}: needs {file}, which is missing; put it there, or export one .glb"
            ) from None
