"""Writes a mesh of the ground as GLB, OBJ, PLY or STL."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.atomic import CheckedFile, replacing
from wgterrain.heightfield.solid import Faces, Vertices, close_solid

SUFFIXES = (".glb", ".obj", ".ply", ".stl")
PLAIN_COLOR = (0.35, 0.35, 0.35, 1.0)
# glTF's numbers for linear filtering with mipmaps, clamped so that opposite edges do not bleed together.
SAMPLER = {"magFilter": 9729, "minFilter": 9987, "wrapS": 33071, "wrapT": 33071}


class GroundColor(NamedTuple):
    """An `(h, w, 3)` sRGB image, north first, that covers the ground from the origin to `extent`."""

    image: NDArray[np.uint8]
    extent: tuple[float, float]  # metres east and north


def mesh_format(path: str | os.PathLike[str]) -> str:
    """The suffix without its dot. Lets a caller refuse a name before it makes the mesh."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: is not named as a mesh; end the name in one of {', '.join(SUFFIXES)}")
    return suffix[1:]


def write_mesh(
    path: str | os.PathLike[str],
    vertices: Vertices,
    faces: Faces,
    color: tuple[NDArray[np.uint8], tuple[float, float]] | None = None,
) -> None:
    """GLB is y-up and takes `color`, a `GroundColor`. The others are z-up and bare; STL is a closed solid."""
    import trimesh

    kind = mesh_format(path)
    with replacing(path) as temporary:
        if kind == "glb":
            temporary.write_bytes(_glb(vertices, faces, None if color is None else GroundColor(*color)))
            return
        if kind == "stl":
            vertices, faces = close_solid(vertices, faces)
        with CheckedFile(temporary) as file:
            trimesh.Trimesh(vertices, faces, process=False).export(file, file_type=kind)


def _glb(vertices: Vertices, faces: Faces, color: GroundColor | None) -> bytes:
    import trimesh
    from PIL import Image
    from trimesh.exchange.gltf import export_glb
    from trimesh.visual import TextureVisuals
    from trimesh.visual.material import PBRMaterial

    look: dict[str, Any] = {"baseColorFactor": PLAIN_COLOR}
    uv = None
    if color is not None:
        look, uv = {"baseColorTexture": Image.fromarray(color.image)}, vertices[:, :2] / color.extent
    material = PBRMaterial(name="ground", metallicFactor=0.0, roughnessFactor=1.0, **look)
    y_up = vertices[:, [0, 2, 1]] * [1, 1, -1]
    mesh = trimesh.Trimesh(
        y_up,
        faces,
        vertex_normals=_vertex_normals(y_up, faces),
        visual=TextureVisuals(uv, material),
        process=False,
    )

    scene = trimesh.Scene()
    scene.add_geometry(mesh, geom_name="ground")

    def clamp(tree: dict[str, Any]) -> None:
        for texture in tree.get("textures", []):
            tree["samplers"], texture["sampler"] = [SAMPLER], 0

    return bytes(export_glb(scene, include_normals=True, tree_postprocessor=clamp))


def _vertex_normals(vertices: Vertices, faces: Faces) -> Vertices:
    """Weighted by area. trimesh's own need scipy to be fast."""
    apex = vertices[faces[:, 0]]
    face_normals = np.cross(vertices[faces[:, 1]] - apex, vertices[faces[:, 2]] - apex)
    sums = np.stack([np.bincount(faces.ravel(), axis.repeat(3), len(vertices)) for axis in face_normals.T], 1)
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))
