"""`wgterrain view`."""

from wgterrain.apps.fetch import PlaceOptions
from wgterrain.apps.map_options import MapOptions
from wgterrain.apps.options import CameraOptions, RendererOptions, SunOptions, TerrainOptions
from wgterrain.apps.parsing import Command


@Command
def view(
    camera: CameraOptions,
    sun: SunOptions,
    renderer: RendererOptions,
    terrain: TerrainOptions,
    maps: MapOptions,
    place: PlaceOptions,
) -> None:
    """Open the window.

    wgterrain view dem.tif
    wgterrain view --place Matterhorn
    """
    import wgterrain
    from wgterrain.batch.cameras import place_camera

    settings = renderer.settings()
    scene = maps.added_to(place.recipe(terrain, sun)).for_walking().open()
    scene.camera = place_camera(scene, settings["size"], **vars(camera))
    wgterrain.view(scene, **settings)
