"""Meshes for props and plants, from glTF, GLB and OBJ files or from trimesh objects."""

import logging
import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.images.pixels import check_size, decoding, read_rgba, samples_of
from wgterrain.formats.images.srgb import decode
from wgterrain.formats.meshes.gltf import load_gltf
from wgterrain.formats.meshes.model import Model, Part, joined, with_alpha
from wgterrain.formats.meshes.obj import load_obj

logger = logging.getLogger(__name__)

_LOADERS = {".glb": load_gltf, ".gltf": load_gltf, ".obj": load_obj}
_Z_UP_FROM_Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
_OPAQUE = np.array([0, 0, 0, 255], np.uint8)
_CREASE_COSINE = np.cos(np.radians(30))

_Array = NDArray[Any]


def read_model(source: Any, opacity: NDArray[np.uint8] | None = None) -> Model:
    """The model in a file, which is y-up, or in a `trimesh.Trimesh` or `trimesh.Scene`, which is z-up.

    `opacity`, an `(h, w)` map, replaces the alpha of every part that has texture coordinates.
    """
    import trimesh

    if isinstance(source, trimesh.Trimesh | trimesh.Scene):
        scene = source if isinstance(source, trimesh.Scene) else trimesh.Scene(source)
        return _model("the trimesh object", scene, np.eye(4), opacity, linear_colors=False)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a {type(source).__name__} is no mesh; give a file's path or a trimesh.Trimesh")
    path = Path(source)
    with decoding(path):
        load = _LOADERS.get(path.suffix.lower())
        if load is None:
            raise InputError(f"{path}: is no mesh of a known kind; export it as .glb, .gltf or .obj")
        return _model(str(path), load(path), _Z_UP_FROM_Y_UP, opacity, linear_colors=load is load_gltf)


def _model(name: str, scene: Any, to_z_up: _Array, opacity: _Array | None, linear_colors: bool) -> Model:
    """Joins the scene's nodes into one part for each material."""
    groups: dict[tuple[int, bool], list[Part]] = defaultdict(list)
    materials = {}
    for node in scene.graph.nodes_geometry:
        transform, key = scene.graph[node]
        mesh = scene.geometry.get(key)
        if len(getattr(mesh, "faces", ())) and np.linalg.matrix_rank(transform[:3, :3]) > 1:
            material = getattr(mesh.visual, "material", None)
            materials[id(material)] = material
            has_uvs = getattr(mesh.visual, "uv", None) is not None
            groups[id(material), has_uvs].append(_geometry(name, mesh, to_z_up @ transform, linear_colors))
    if not any(len(part.faces) for group in groups.values() for part in group):
        raise InputError(f"{name}: has no triangles to draw; export its faces, not only points or lines")
    if opacity is not None and not any(has_uvs for _, has_uvs in groups):
        raise InputError(f"{name}: has no texture coordinates for the opacity map; export it with UVs")
    if any(getattr(material, "alphaMode", None) == "BLEND" for material in materials.values()):
        logger.warning("%s: BLEND materials are drawn as MASK, cut at an alpha of one half", name)

    parts = [
        _with_material(name, joined(group), materials[key], has_uvs, opacity)
        for (key, has_uvs), group in groups.items()
    ]
    if visible := tuple(part for part in parts if len(part.faces) and _is_visible(part)):
        return Model(visible)
    cause = "its alpha" if opacity is None else "the opacity map"
    raise InputError(f"{name}: {cause} is below the cut-off everywhere, so nothing would show; raise it")


def _geometry(name: str, mesh: Any, transform: _Array, linear_colors: bool) -> Part:
    """One node's triangles, placed and bare of material, less any that have no area."""
    faces, linear = np.asarray(mesh.faces), transform[:3, :3]
    if faces.min() < 0 or faces.max() >= len(mesh.vertices):
        raise InputError(f"{name}: a face names a vertex that is not there; export it again")
    if not (np.abs(mesh.vertices) < 1e12).all():
        raise InputError(f"{name}: has vertices that are NaN or infinite; remove them")
    positions = np.asarray(mesh.vertices) @ linear.T + transform[:3, 3]
    uvs = getattr(mesh.visual, "uv", None)
    uvs = np.zeros((len(positions), 2)) if uvs is None else np.nan_to_num(uvs[:, :2]) * [1, -1] + [0, 1]
    colors = _colors(mesh, linear_colors)
    # Asking trimesh for normals that the mesh did not come with would smooth them over its creases.
    normals = mesh._cache["vertex_normals"]  # noqa: SLF001
    normals = np.zeros_like(positions) if normals is None else np.nan_to_num(normals) @ np.linalg.pinv(linear)
    if mesh.visual.kind == "face":
        positions, normals, uvs = (values[faces.ravel()] for values in (positions, normals, uvs))
        colors, faces = colors.repeat(3, 0), np.arange(faces.size).reshape(-1, 3)
    if np.linalg.det(linear) < 0:
        faces = faces[:, ::-1]

    a, b, c = positions[faces.T]
    face_normals = np.cross(b - a, c - a)
    has_area = face_normals.any(axis=1)
    faces, face_normals = faces[has_area], face_normals[has_area]
    if not normals.any(axis=1)[faces].all():
        vertices, faces, normals = _creased_normals(faces, face_normals, len(positions))
        positions, uvs, colors = positions[vertices], uvs[vertices], colors[vertices]
    positions, normals, uvs, colors = (v.astype(np.float32) for v in (positions, _unit(normals), uvs, colors))
    return Part(positions, normals, uvs, colors, faces.astype(np.uint32), None, 0.0)


def _colors(mesh: Any, are_linear: bool) -> _Array:
    """Linear RGBA for each vertex, or for each face where the mesh is coloured that way."""
    from trimesh.visual.color import to_float, to_rgba

    visual = mesh.visual
    if visual.kind in ("face", "vertex"):
        stored = visual.face_colors if visual.kind == "face" else visual.vertex_colors
    else:
        stored = {**mesh.vertex_attributes, **getattr(visual, "vertex_attributes", {})}.get("color")
    if stored is None:
        return np.ones((len(mesh.vertices), 4))
    colors = np.array(to_float(to_rgba(np.array(stored), np.uint8)))
    return colors if are_linear else _linear(colors)


def _linear(rgba: _Array) -> _Array:
    return np.concatenate([decode(rgba[..., :3]), rgba[..., 3:]], axis=-1)


def _creased_normals(faces: _Array, face_normals: _Array, count: int) -> tuple[_Array, _Array, _Array]:
    """Normals that are smooth on curves and flat at sharp edges: the vertices to copy, faces and normals."""
    corners, flat = faces.ravel(), _unit(face_normals).repeat(3, 0)
    smooth = np.zeros((count, 3))
    np.add.at(smooth, corners, flat)
    sharp = np.zeros(count, bool)
    sharp[corners[(_unit(smooth)[corners] * flat).sum(1) < _CREASE_COSINE]] = True
    sharp |= np.linalg.norm(smooth, axis=1) < 1e-6
    copies = np.where(sharp[corners], count + np.arange(len(corners)), corners)
    _, first, new_corners = np.unique(copies, return_index=True, return_inverse=True)
    vertices = corners[first]
    return (
        vertices,
        new_corners.reshape(-1, 3),
        np.where(sharp[vertices, None], flat[first], smooth[vertices]),
    )


def _unit(vectors: _Array) -> _Array:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.where(lengths > 0, vectors / np.maximum(lengths, 1e-300), [0, 0, 1])


def _with_material(name: str, part: Part, material: Any, has_uvs: bool, opacity: _Array | None) -> Part:
    mode = getattr(material, "alphaMode", None) or "OPAQUE"
    image, factor = getattr(material, "baseColorTexture", None), np.ones(4)
    if getattr(material, "baseColorFactor", None) is not None:
        factor = material.baseColorFactor / 255
    elif hasattr(material, "diffuse"):  # trimesh's simple material, which states no alpha mode
        image, mode = material.image, "GUESS"
        factor = factor if image is not None else _linear(material.diffuse / 255)

    texture = None
    if image is not None:
        if not has_uvs:
            raise InputError(f"{name}: has a texture but no texture coordinates; export it with UVs")
        check_size(f"the texture of {name}", image.height, image.width)
        texture = read_rgba(samples_of(image.copy()))
    colors = (part.colors * factor).astype(np.float32)
    cutoff = 0.5 if mode != "MASK" or material.alphaCutoff is None else material.alphaCutoff
    if opacity is not None and has_uvs:
        colors[:, 3] = 1
        return replace(part, colors=colors, texture=with_alpha(texture, opacity), cutoff=cutoff or 0.5)

    part = replace(part, colors=colors, texture=texture, cutoff=cutoff)
    least_alpha = colors[:, 3].min(initial=1) * (1 if texture is None else texture[..., 3].min() / 255)
    # Glass that blends at under one half everywhere is better seen solid than not at all.
    if mode != "OPAQUE" and least_alpha < cutoff and (mode == "MASK" or _is_visible(part)):
        return part
    colors[:, 3] = 1
    return replace(part, texture=texture if texture is None else texture | _OPAQUE, cutoff=0.0)


def _is_visible(part: Part) -> bool:
    most_alpha = 1 if part.texture is None else part.texture[..., 3].max() / 255
    return bool(most_alpha * part.colors[:, 3].max(initial=0) >= part.cutoff)
