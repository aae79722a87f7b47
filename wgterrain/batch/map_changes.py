"""What the flags for maps add to a scene."""

from dataclasses import dataclass, replace
from typing import Any

from wgterrain.scene.material import recovered
from wgterrain.scene.overlays import Contours, Figure, Overlay, titled
from wgterrain.scene.scene import Scene


@dataclass(frozen=True)
class MapChanges:
    """`material` and `contours` are keys of those tables. The overlays go over the scene's own."""

    material: dict[str, Any] | None = None
    overlays: tuple[Overlay, ...] = ()
    contours: dict[str, Any] | None = None
    title: str | None = None
    credit: str | None = None

    def apply(self, scene: Scene) -> None:
        if self.material:
            scene.material = recovered(scene.material, **self.material)
        scene.overlays = (*scene.overlays, *self.overlays)
        if self.contours is not None:
            scene.contours = replace(scene.contours or Contours(), **self.contours)
        if self.title is not None:
            scene.figure = titled(scene.figure, self.title)
        if self.credit is not None:
            scene.figure = replace(scene.figure or Figure(credit=self.credit), credit=self.credit)
