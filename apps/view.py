"""`wgterrain view`."""

from wgterrain.apps.options import CameraOptions, RendererOptions, SunOptions, TerrainOptions, grouped


@grouped
def view(camera: CameraOptions, sun: SunOptions, renderer: RendererOptions, terrain: TerrainOptions) -> None:
    """Open the window."""
    import wgterrain
    from wgterrain.batch.cameras import place_camera

    settings = renderer.settings()
    scene = terrain.recipe(sun).open()
    scene.camera = place_camera(scene, settings["size"], **vars(camera))
    wgterrain.view(scene, **settings)
