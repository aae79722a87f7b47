"""Drives a truck round a landscape, with the camera behind it: python vehicle.py"""

import math

import trimesh

import wgterrain as wt

SPEED = 14.0  # metres a second
RADIUS = 300.0

body = trimesh.creation.box(bounds=[(-1.1, -2.5, 0.3), (1.1, 2.5, 1.3)])
cab = trimesh.creation.box(bounds=[(-1.0, 0.4, 1.3), (1.0, 2.0, 2.2)])
truck = body + cab
truck.visual.face_colors = (200, 60, 30)

scene = wt.Scene(wt.Terrain.generate((257, 257), relief=90, seed=4))


def drive(viewer, seconds):
    angle = SPEED * seconds / RADIUS
    x, y = 512 + RADIUS * math.sin(angle), 512 + RADIUS * math.cos(angle)
    heading = math.degrees(angle) + 90
    scene.props = [wt.Prop(truck, (x, y), heading, align=True, name="truck")]
    target = x, y, scene.terrain.height_at(x, y) + 2
    viewer.camera = wt.Camera.around(target, 22, heading - 20, tilt=65)


if __name__ == "__main__":
    wt.view(scene, on_frame=drive)
