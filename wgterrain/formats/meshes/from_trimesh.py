"""The surfaces of a trimesh scene."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.formats.images.files import check_size
from wgterrain.formats.images.pixels import picture_of, rgba_of
from wgterrain.formats.images.srgb import decode
from wgterrain.formats.meshes.surface import Finish, Surface


def trimesh_surfaces(scene: Any, finish_of: Callable[[Any], Finish] | None = None) -> Iterator[Surface]:
    """`finish_of` stands in for what trimesh knows of each material."""
    finishes: dict[int, Finish] = {}
    for node in scene.graph.nodes_geometry:
        transform, key = scene.graph[node]
        mesh = scene.geometry.get(key)
        if not len(getattr(mesh, "faces", ())):
            continue
        material = getattr(mesh.visual, "material", None)
        if id(material) not in finishes:
            finishes[id(material)] = (finish_of or _finish)(material)
        uvs = getattr(mesh.visual, "uv", None)
        # Asking trimesh for normals that the mesh did not come with would smooth them over its creases.
        normals = mesh._cache["vertex_normals"]  # noqa: SLF001
        positions, faces, colors = np.asarray(mesh.vertices), np.asarray(mesh.faces), _colors(mesh)
        if mesh.visual.kind == "face" and colors is not None and faces.max() < len(positions):
            positions, normals = positions[faces.ravel()], None if normals is None else normals[faces.ravel()]
            colors, faces = colors.repeat(3, 0), np.arange(faces.size).reshape(-1, 3)
        uvs = None if uvs is None else uvs[:, :2] * [1, -1] + [0, 1]
        yield Surface(positions, faces, normals, uvs, colors, finishes[id(material)], transform)


def _colors(mesh: Any) -> NDArray[Any] | None:
    """Linear RGBA for each vertex, or for each face where the mesh is coloured that way."""
    from trimesh.visual.color import to_rgba

    visual = mesh.visual
    if visual.kind in ("face", "vertex"):
        stored = visual.face_colors if visual.kind == "face" else visual.vertex_colors
    else:
        stored = {**mesh.vertex_attributes, **getattr(visual, "vertex_attributes", {})}.get("color")
    return None if stored is None else _linear(np.asarray(to_rgba(np.array(stored), np.uint8)) / 255)


def _linear(rgba: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([decode(rgba[..., :3]), rgba[..., 3:]], axis=-1)


def _finish(material: Any) -> Finish:
    mode = getattr(material, "alphaMode", None) or "OPAQUE"
    image, factor = getattr(material, "baseColorTexture", None), np.ones(4)
    if getattr(material, "baseColorFactor", None) is not None:
        factor = material.baseColorFactor / 255
    elif hasattr(material, "diffuse"):  # trimesh's simple material, which states no alpha mode
        image, mode = material.image, "GUESS"
        factor = factor if image is not None else _linear(material.diffuse / 255)
    texture, name = None, "the texture of the trimesh object"
    if image is not None:
        check_size(name, image.height, image.width)
        texture = rgba_of(picture_of(image.copy()), name)
    cutoff = 0.5 if mode != "MASK" or material.alphaCutoff is None else material.alphaCutoff
    return Finish(texture, tuple(factor), mode, cutoff)
