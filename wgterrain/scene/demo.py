"""The scene that is shown when there is no input."""

from wgterrain.procedural.landscape import demo_landscape
from wgterrain.scene.camera import Camera
from wgterrain.scene.cutouts import Vegetation
from wgterrain.scene.scene import Scene, Water
from wgterrain.scene.terrain import Terrain


def demo_scene() -> Scene:
    land = demo_landscape()
    return Scene(
        Terrain(land.heights, land.cell_m),
        water=Water(land.water_level),
        vegetation=[
            Vegetation(mesh="builtin:fir", density=land.forest, per_m2=0.015, height=21),
            Vegetation(
                mesh="builtin:fir", density=land.scrub, per_m2=0.007, height=8, distance=900, name="young fir"
            ),
            Vegetation(mesh="builtin:broadleaf", density=land.groves, per_m2=0.007, height=15, distance=3500),
            Vegetation(mesh="builtin:bush", density=land.scrub, per_m2=0.015, height=1.8),
            Vegetation(mesh="builtin:rock", density=land.boulders, per_m2=0.006, height=0.8, name="boulders"),
            Vegetation(
                "builtin:grass", density=land.meadow, layer="grass", per_m2=11, height=0.52, name="meadow"
            ),
            Vegetation("builtin:flowers", density=land.flowers, layer="grass", per_m2=1.5, height=0.6),
        ],
        camera=Camera((4300, 900, 2520), (3000, 4200, 2150)),
    )
