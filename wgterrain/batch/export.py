"""The ground as a mesh file, with the colour that the renderer gives it."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.batch.outputs import naming
from wgterrain.errors import DeviceError, InputError
from wgterrain.formats.meshes.export import GroundColor, mesh_format, write_mesh
from wgterrain.heightfield.simplify import simplify
from wgterrain.limits import MAX_TEXTURE_SIDE
from wgterrain.scene.camera import Camera
from wgterrain.scene.scene import Scene, Sun
from wgterrain.scene.terrain import field_of

_TILE_PX = 1024
_LEAN_TEXELS = 0.125  # the most that perspective moves the highest or the lowest ground


def check_export(path: Path, max_error: float, side: int) -> None:
    mesh_format(path)
    if not max_error >= 0:
        raise InputError(
            f"--max-error: {max_error:g} must be the vertical error allowed, in metres, 0 or more"
        )
    if not 0 <= side <= MAX_TEXTURE_SIDE:
        raise InputError(f"--texture-size: {side} must be from 1 to {MAX_TEXTURE_SIDE:,}, or 0 for no colour")


def export(path: Path, scene: Scene, max_error: float, texture_side: int, settings: dict[str, Any]) -> int:
    """Returns the number of the ground's triangles."""
    vertices, faces = simplify(field_of(scene.terrain), max_error)
    color = None
    if texture_side and mesh_format(path) == "glb":
        try:
            color = bake_color(scene, texture_side, settings)
        except DeviceError as error:
            remedy = "To export with no colour, add --texture-size 0"
            raise DeviceError(f"{path}: its colour is drawn by the renderer, and {error}. {remedy}") from None
    with naming(path):
        write_mesh(path, vertices, faces, color)
    return len(faces)


def bake_color(scene: Scene, side: int, settings: dict[str, Any]) -> GroundColor:
    """`frame.color` of the bare ground from straight above, `side` texels along the longer edge.

    Each tile is seen from so far up that its rays are parallel to within a fraction of a texel.
    """
    from wgterrain.render.renderer import Renderer

    terrain = scene.terrain
    east, north = field_of(terrain).extent_m
    width, height = (max(round(side * edge / max(east, north)), 1) for edge in (east, north))
    texel_x, texel_y = east / width, north / height
    across, down = (math.ceil(whole / math.ceil(whole / _TILE_PX)) for whole in (width, height))

    low, high = (level * terrain.exaggeration for level in field_of(terrain).store.range)
    if scene.material.kind == "rules":
        # Rules read their elevation from the mesh, which a pixel bound leaves coarse from straight above.
        # Half a texel is what a side view at this scale would allow; a plain needs less.
        error = min(max(texel_x / 2, (high - low) / 512), (high - low) / 128)
        settings = settings | {"max_error": error}
    low = field_of(terrain).drawn_range[0]
    middle = (low + high) / 2
    distance = (high - low) / 2 * (1 + max(across, down) / 2 / _LEAN_TEXELS) + down * texel_y
    distance = min(distance, 5e8)  # a camera's coordinates have a limit
    fov = math.degrees(2 * math.atan(down * texel_y / 2 / distance))

    image, known = np.zeros((height, width, 3), np.uint8), np.zeros((height, width), bool)
    bare = Scene(terrain, scene.material, Sun(shadows=False))
    with Renderer(bare, (across, down), antialias=False, **settings) as renderer:
        for top in range(0, height, down):
            for left in range(0, width, across):
                x, y = (left + across / 2) * texel_x, north - (top + down / 2) * texel_y
                camera = Camera(
                    (x, y, middle + distance), (x, y, middle), fov, pixel_aspect=texel_y / texel_x
                )
                frame = renderer.render(camera, gbuffer=True)
                part, inside = (
                    np.s_[top : top + down, left : left + across],
                    np.s_[: height - top, : width - left],
                )
                image[part], known[part] = frame.color[inside], frame.label[inside] > 0
    return GroundColor(_spread(image, known), (east, north))


def _spread(image: NDArray[np.uint8], known: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Gives voids and holes the colour of nearby ground, or filtering would darken their rims."""
    if known.all() or not known.any():
        return image
    coarse, found = image[::2, ::2].copy(), known[::2, ::2].copy()
    for row, col in (0, 1), (1, 0), (1, 1):
        other = known[row::2, col::2]
        part = np.s_[: other.shape[0], : other.shape[1]]
        np.copyto(coarse[part], image[row::2, col::2], where=(other & ~found[part])[..., None])
        found[part] |= other
    near = _spread(coarse, found).repeat(2, 0).repeat(2, 1)[: len(image), : image.shape[1]]
    return np.where(known[..., None], image, near)
