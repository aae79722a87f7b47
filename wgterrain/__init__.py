"""Real-time terrain on wgpu, with a guaranteed pixel error."""

from typing import TYPE_CHECKING, Any

from wgterrain.errors import DeviceError, InputError
from wgterrain.render.frame import Frame, Stats
from wgterrain.scene.camera import Camera
from wgterrain.scene.cutouts import Prop, Vegetation
from wgterrain.scene.material import Layer, Material
from wgterrain.scene.overlays import Contours, Figure, Overlay
from wgterrain.scene.scene import Scene, Water
from wgterrain.scene.sky import Sky, Sun
from wgterrain.scene.terrain import Terrain

if TYPE_CHECKING:
    from wgterrain.render.renderer import Renderer
    from wgterrain.viewer.viewer import Viewer, view

__all__ = [
    "Camera",
    "Contours",
    "DeviceError",
    "Figure",
    "Frame",
    "InputError",
    "Layer",
    "Material",
    "Overlay",
    "Prop",
    "Renderer",
    "Scene",
    "Sky",
    "Stats",
    "Sun",
    "Terrain",
    "Vegetation",
    "Viewer",
    "Water",
    "view",
]

# These load wgpu, which heights and queries do without.
_ON_FIRST_USE = {"Renderer": "render.renderer", "view": "viewer.viewer", "Viewer": "viewer.viewer"}


def __getattr__(name: str) -> Any:
    from importlib import import_module

    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module 'wgterrain' has no attribute {name!r}")
    return getattr(import_module(f"wgterrain.{_ON_FIRST_USE[name]}"), name)
