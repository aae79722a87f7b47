"""pygfx: the whole grid as one mesh, coloured at its vertices, with a shadow map."""

import math

import flying
import numpy as np
import pygfx
from flying import peer_scene
from rendercanvas.offscreen import RenderCanvas

options = flying.arguments()
heights = flying.south_first(options)
rows, columns = heights.shape
north, east = np.indices(heights.shape, np.float32) * np.float32(options.cell)
corners = np.add.outer(np.arange(rows - 1, dtype=np.int32) * columns, np.arange(columns - 1, dtype=np.int32))
geometry = pygfx.Geometry(
    positions=np.dstack([east, north, heights]).reshape(-1, 3),
    normals=flying.vertex_normals(heights, options.cell),
    colors=flying.vertex_colors(heights, options) / np.float32(255),
    indices=np.add.outer(corners, np.int32([0, 1, columns + 1, 0, columns + 1, columns])).reshape(-1, 3),
)
ground = pygfx.Mesh(geometry, pygfx.MeshPhongMaterial(color_mode="vertex", specular="black", side="front"))
*centre, radius = ground.get_bounding_sphere()

sun = pygfx.DirectionalLight(intensity=4, cast_shadow=True, target=pygfx.WorldObject())
sun.target.local.position = centre
sun.local.position = centre + 2 * radius * peer_scene.TO_SUN
sun.shadow.bias, lens = 2e-3, sun.shadow.camera
lens.width, lens.height, lens.depth_range = 2 * radius, 2 * radius, (radius, 3 * radius)
ground.cast_shadow = ground.receive_shadow = True
world = pygfx.Scene().add(
    ground, sun, pygfx.AmbientLight(intensity=0.6), pygfx.Background.from_color(flying.SKY)
)

# Its field of view is that of a side as long as the mean of the picture's two.
width, height = peer_scene.SIZE
tangent = math.tan(math.radians(options.fov) / 2) * (width + height) / (2 * height)
camera = pygfx.PerspectiveCamera(
    2 * math.degrees(math.atan(tangent)), width / height, depth_range=(5, 6 * radius)
)
camera.world.reference_up = 0, 0, 1
canvas = RenderCanvas(size=peer_scene.SIZE, pixel_ratio=1)
renderer = pygfx.WgpuRenderer(canvas, pixel_ratio=1, ppaa="none")
canvas.request_draw(lambda: renderer.render(world, camera))


def draw(eye, target):
    camera.local.position = eye
    camera.look_at(target)
    return np.asarray(canvas.draw())


flying.fly(f"pygfx {pygfx.__version__}", options, draw)
