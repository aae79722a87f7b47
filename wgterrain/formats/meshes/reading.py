"""Meshes for props and plants, from glTF, GLB and OBJ files or from trimesh objects."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.images.files import decoding
from wgterrain.formats.meshes.from_trimesh import trimesh_surfaces
from wgterrain.formats.meshes.gltf import gltf_surfaces
from wgterrain.formats.meshes.model import Model, Part, joined, with_alpha
from wgterrain.formats.meshes.obj import obj_surfaces
from wgterrain.formats.meshes.surface import Finish, Surface

logger = logging.getLogger(__name__)

_READERS = {".glb": gltf_surfaces, ".gltf": gltf_surfaces, ".obj": obj_surfaces}
_Z_UP_FROM_Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
_OPAQUE = np.array([0, 0, 0, 255], np.uint8)
_CREASE_COSINE = np.cos(np.radians(30))

_Array = NDArray[Any]


def read_model(source: Any, opacity: NDArray[np.uint8] | None = None) -> Model:
    """The model in a file, which is y-up, or in a `trimesh.Trimesh` or `trimesh.Scene`, which is z-up.

    `opacity`, an `(h, w)` map, replaces the alpha of every part that has texture coordinates.
    """
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        with decoding(path):
            read = _READERS.get(path.suffix.lower())
            if read is None:
                raise InputError(f"{path}: is no mesh of a known kind; export it as .glb, .gltf or .obj")
            return _model(str(path), read(path), _Z_UP_FROM_Y_UP, opacity)
    import trimesh

    if not isinstance(source, trimesh.Trimesh | trimesh.Scene):
        raise InputError(f"a {type(source).__name__} is no mesh; give a file's path or a trimesh.Trimesh")
    scene = source if isinstance(source, trimesh.Scene) else trimesh.Scene(source)
    return _model("the trimesh object", trimesh_surfaces(scene), np.eye(4), opacity)


def _model(name: str, surfaces: Iterable[Surface], to_z_up: _Array, opacity: _Array | None) -> Model:
    """Joins the surfaces into one part for each material."""
    groups: dict[tuple[Finish, bool], list[Part]] = defaultdict(list)
    for surface in surfaces:
        if len(surface.faces) and np.linalg.matrix_rank(surface.transform[:3, :3]) > 1:
            groups[surface.finish, surface.uvs is not None].append(_geometry(name, surface, to_z_up))
    if not any(len(part.faces) for group in groups.values() for part in group):
        raise InputError(f"{name}: has no triangles to draw; export its faces, not only points or lines")
    if opacity is not None and not any(has_uvs for _, has_uvs in groups):
        raise InputError(f"{name}: has no texture coordinates for the opacity map; export it with UVs")
    if any(finish.alpha_mode == "BLEND" for finish, _ in groups):
        logger.warning("%s: BLEND materials are drawn as MASK, cut at an alpha of one half", name)

    parts = [
        _with_finish(name, joined(group), finish, has_uvs, opacity)
        for (finish, has_uvs), group in groups.items()
    ]
    if visible := tuple(part for part in parts if len(part.faces) and _is_visible(part)):
        return Model(visible)
    cause = "its alpha" if opacity is None else "the opacity map"
    raise InputError(f"{name}: {cause} is below the cut-off everywhere, so nothing would show; raise it")


def _geometry(name: str, surface: Surface, to_z_up: _Array) -> Part:
    """The triangles, placed and bare of material, less any that have no area."""
    faces, count, transform = surface.faces, len(surface.positions), to_z_up @ surface.transform
    if faces.min() < 0 or faces.max() >= count:
        raise InputError(f"{name}: a face names a vertex that is not there; export it again")
    if any(len(it) != count for it in (surface.normals, surface.uvs, surface.colors) if it is not None):
        raise InputError(f"{name}: has more or fewer normals, UVs or colours than vertices; export it again")
    linear = transform[:3, :3]
    with np.errstate(invalid="ignore"):
        positions = surface.positions @ linear.T + transform[:3, 3]
    if not (np.abs(positions) < 1e12).all():
        raise InputError(f"{name}: has vertices that are NaN or infinite; remove them")
    positions = positions.astype(np.float32).astype(float)  # areas are those of what is drawn
    uvs = np.zeros((count, 2)) if surface.uvs is None else np.nan_to_num(surface.uvs)
    colors = np.ones((count, 4)) if surface.colors is None else surface.colors
    normals = np.zeros((count, 3)) if surface.normals is None else np.nan_to_num(surface.normals)
    # The cofactors are the inverse transpose, times the determinant.
    normals = normals @ np.cross(linear.T[[1, 2, 0]], linear.T[[2, 0, 1]])
    if np.linalg.det(linear) < 0:
        faces, normals = faces[:, ::-1], -normals

    a, b, c = positions[faces.T]
    face_normals = np.cross(b - a, c - a)
    has_area = face_normals.any(axis=1)
    faces, face_normals = faces[has_area], face_normals[has_area]
    if not np.abs(normals).max(1)[faces].all():
        vertices, faces, normals = _creased_normals(faces, face_normals, count)
        positions, uvs, colors = positions[vertices], uvs[vertices], colors[vertices]
    positions, normals, uvs, colors = (v.astype(np.float32) for v in (positions, _unit(normals), uvs, colors))
    return Part(positions, normals, uvs, colors, faces.astype(np.uint32), None, 0.0)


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
    """Those that are of unit length in single precision stay exactly as they are."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    lengths[np.abs(lengths - 1) < 1e-6] = 1
    return np.where(lengths > 0, vectors / np.maximum(lengths, 1e-300), [0, 0, 1])


def _with_finish(name: str, part: Part, finish: Finish, has_uvs: bool, opacity: _Array | None) -> Part:
    mode, texture, cutoff = finish.alpha_mode, finish.texture, finish.cutoff
    if texture is not None and not has_uvs:
        raise InputError(f"{name}: has a texture but no texture coordinates; export it with UVs")
    colors = (part.colors * np.array(finish.factor)).astype(np.float32)
    part = replace(part, wrap=finish.wrap)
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
