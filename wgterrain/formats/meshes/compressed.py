"""glTF's two kinds of compressed geometry, each decoded by its library."""

from importlib import import_module
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.limits import MAX_MESH_TRIANGLES

DRACO = "KHR_draco_mesh_compression"
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")


def _library(name: str, path: Path, kind: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise InputError(
            f"{path}: {kind} compression needs an extra; pip install 'wgterrain[gltf]'"
        ) from None


def from_draco(
    path: Path, content: bytes, ids: dict[str, int]
) -> tuple[NDArray[Any], dict[str, NDArray[Any]]]:
    """The indices, and the attributes by name."""
    mesh = _library("DracoPy", path, "Draco").decode(content)
    return mesh.faces, {name: mesh.get_attribute_by_unique_id(number)["data"] for name, number in ids.items()}


def from_meshopt(path: Path, content: bytes, settings: dict[str, Any]) -> bytes:
    count, stride, filter = settings["count"], settings["byteStride"], settings.get("filter", "NONE")
    if count * stride > min(12 * MAX_MESH_TRIANGLES, 1024 * len(content)):
        raise ValueError(f"{len(content):,} bytes cannot hold {count:,} elements")
    decode = _library("meshopt", path, "meshopt").decode_gltf_buffer
    return bytes(
        decode(content, count, stride, settings["mode"], None if filter == "NONE" else filter).tobytes()
    )
