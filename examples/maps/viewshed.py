"""What is seen from ten metres over Paradise: python examples/maps/viewshed.py rainier.tif viewshed.png"""

import sys

import wgterrain as wt

terrain = wt.Terrain.open(sys.argv[1])
x, y = terrain.to_world(-121.7355, 46.786)
scene = wt.Scene(terrain, wt.Material("tint", colormap="alpine"), wt.Sun(315, 45), sky=wt.Sky(look="map"))
scene.overlays = [
    wt.Overlay(terrain.viewshed(x, y, height=10), "darkorange", opacity=0.8, name="In sight"),
    wt.Overlay({"type": "Point", "coordinates": [x, y]}, "navy", width=6, name="Observer", crs="world"),
]
scene.figure = wt.Figure("Seen from Paradise", credit="Heights: USGS")
with wt.Renderer(scene, (1024, 576), supersample=2) as renderer:
    renderer.render(wt.Camera.orthographic((x, y + 3200, 0), 21_000)).save(sys.argv[2])
