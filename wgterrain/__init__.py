"""Real-time terrain on wgpu, with a guaranteed pixel error."""

from typing import TYPE_CHECKING, Any

from wgterrain.camera import Camera
from wgterrain.errors import DeviceError, InputError
from wgterrain.frame import Frame
from wgterrain.material import Layer, Material
from wgterrain.scene import Prop, Scene, Sun, Vegetation, Water
from wgterrain.terrain import Terrain

if TYPE_CHECKING:
    from wgterrain.renderer import Renderer
    from wgterrain.viewer.app import view

__all__ = [
    "Camera",
    "DeviceError",
    "Frame",
    "InputError",
    "Layer",
    "Material",
    "Prop",
    "Renderer",
    "Scene",
    "Sun",
    "Terrain",
    "Vegetation",
    "Water",
    "view",
]

# These load wgpu, which heights and queries do without.
_ON_FIRST_USE = {"Renderer": "renderer", "view": "viewer.app"}


def __getattr__(name: str) -> Any:
    from importlib import import_module

    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module 'wgterrain' has no attribute {name!r}")
    return getattr(import_module(f"wgterrain.{_ON_FIRST_USE[name]}"), name)
