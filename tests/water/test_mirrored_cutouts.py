"""Plants and props in the water, against the geometry of a mirror."""

import numpy as np
from cutout_samples import RED, post
from drawing import SIZE, driver_of, on_every_backend, plain_scene, project

import wgterrain as wt

CAMERA = wt.Camera((64, 10, 3), (64, 22, 0), 18)  # the horizon and the bank are above its picture


def bank():
    """Half a metre high from y = 40 m on, beside deep water."""
    heights = np.full((65, 65), -60.0)
    heights[:45] = 0.5
    return plain_scene(wt.Terrain(heights, 2.0), water=wt.Water(0), sun=wt.Sun(180, 30))


def redness(frame, point):
    column, row = project(CAMERA, SIZE, np.array(point))[0].astype(int)
    red, _, blue = frame.scene[row - 2 : row + 3, column - 2 : column + 3].mean((0, 1))
    return red - blue


@on_every_backend
def test_what_stands_by_the_water_is_mirrored_even_from_outside_the_picture(backend):
    scene, mast = bank(), post(3, 9)
    mast.visual.vertex_colors = RED[0, 0]
    with wt.Renderer(scene, SIZE, backend=backend) as renderer:
        scene = driver_of(renderer).scene
        scene.props = [wt.Prop(mast, (64, 52))]
        frame = renderer.render(CAMERA, gbuffer=True)
        assert frame.legend[frame.label.max()] == "water"
        assert redness(frame, (64, 50.5, -6)) > 10
        for missed in (60, 50.5, -6), (68, 50.5, -6), (64, 50.5, -12):
            assert redness(frame, missed) < 0

        scene.props = [wt.Prop(mast, (64, 13, -9.5))]  # sunk, between the eye's image and the water in view
        assert redness(renderer.render(CAMERA), (64, 50.5, -6)) < 0

        scene.props, scene.vegetation = [], [wt.Vegetation(RED, per_m2=0.02, height=12)]
        assert redness(renderer.render(CAMERA), (64, 50.5, -5)) > 10
