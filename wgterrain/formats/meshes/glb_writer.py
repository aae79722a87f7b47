"""Writes a model as a binary glTF file that reads back as the same model, to 8 bits a colour."""

from typing import Any

import numpy as np

from wgterrain.formats.meshes.model import Model

_Y_UP_FROM_Z_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


def as_glb(model: Model) -> bytes:
    import trimesh
    from PIL import Image

    library: Any = trimesh
    scene = library.Scene()
    for number, part in enumerate(model.parts):
        material = library.visual.material.PBRMaterial(
            baseColorTexture=None if part.texture is None else Image.fromarray(part.texture),
            alphaMode="MASK" if part.cutoff else "OPAQUE",
            alphaCutoff=part.cutoff or None,
            doubleSided=True,
        )
        visual = library.visual.TextureVisuals(part.uvs * [1, -1] + [0, 1], material)
        visual.vertex_attributes["color"] = np.rint(part.colors * 255).astype(np.uint8)
        positions, normals = part.positions @ _Y_UP_FROM_Z_UP.T, part.normals @ _Y_UP_FROM_Z_UP.T
        mesh = library.Trimesh(positions, part.faces, vertex_normals=normals, visual=visual, process=False)
        scene.add_geometry(mesh, node_name=f"part {number}", geom_name=f"part {number}")
    return bytes(scene.export(file_type="glb", include_normals=True))
