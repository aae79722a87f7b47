"""PyVista: the whole grid, coloured at its vertices, with VTK's shadow map."""

import os

os.environ.setdefault("VTK_DEFAULT_OPENGL_WINDOW", "vtkEGLRenderWindow")  # needs no display

import flying
import pyvista
from flying import peer_scene

options = flying.arguments()
heights = flying.south_first(options)
flat = pyvista.ImageData(dimensions=(*heights.shape[::-1], 1), spacing=(options.cell,) * 3)
flat.point_data["z"] = heights.ravel()
ground = flat.warp_by_scalar().extract_surface(pass_pointid=False, pass_cellid=False, algorithm=None)
ground.point_data.active_normals = flying.vertex_normals(heights, options.cell)
ground.point_data["color"] = flying.vertex_colors(heights, options)

plotter = pyvista.Plotter(off_screen=True, window_size=peer_scene.SIZE, lighting="none")
plotter.background_color = flying.SKY
plotter.disable_anti_aliasing()
actor = plotter.add_mesh(ground, scalars="color", rgb=True, ambient=0.3)
actor.prop.interpolation = "phong"
plotter.add_light(
    pyvista.Light(ground.center + peer_scene.TO_SUN * ground.length, ground.center, intensity=1.3)
)
plotter.enable_shadows()


def draw(eye, target):
    camera = plotter.camera
    camera.position, camera.focal_point, camera.up = eye, target, (0, 0, 1)
    camera.view_angle, camera.clipping_range = options.fov, (5, 3 * ground.length)
    plotter.camera_set = True
    plotter.render()
    return plotter.screenshot()


flying.fly(f"pyvista {pyvista.__version__}", options, draw)
