"""The scene that is shown when there is no input."""

from wgterrain.camera import Camera
from wgterrain.procedural.landscape import landscape
from wgterrain.scene import Scene, Water
from wgterrain.terrain import Terrain


def demo_scene() -> Scene:
    land = landscape()
    return Scene(
        Terrain(land.heights, land.cell_m),
        water=Water(land.water_level),
        camera=Camera((3900, 300, 2700), (3050, 4200, 2300)),
    )
