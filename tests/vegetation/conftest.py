import numpy as np
import pytest
from drawing import BACKENDS, driver_of, parts_of

import wgterrain as wt

SIZE = (320, 240)


class Studio:
    """One renderer for all the tests, so that they share its shaders. Each gives it a new scene."""

    def __init__(self, backend):
        self.backend = backend
        self.material = wt.Material(layers=[wt.Layer("soil", color="#806040")])
        self.flat = wt.Terrain(np.zeros((33, 33)), 4.0)
        self.renderer = wt.Renderer(
            wt.Scene(self.flat, self.material), SIZE, backend=backend, antialias=False
        )
        self.scene = driver_of(self.renderer).scene

    def set(self, terrain=None, material=None, sun=None, water=None, vegetation=(), props=()):
        scene = self.scene
        scene.terrain, scene.material = terrain or self.flat, material or self.material
        scene.sun, scene.water, scene.vegetation, scene.props = sun or wt.Sun(), water, vegetation, props
        return self

    def shoot(self, eye, target, fov=50, time=0.0):
        return self.renderer.render(wt.Camera(eye, target, fov), gbuffer=True, time=time)

    def above(self, x, y, z, fov=50):
        return self.shoot((x, y, z), (x, y, z - 1), fov)

    @property
    def species(self):
        return parts_of(self.renderer).cutouts.species


@pytest.fixture(scope="package")
def studio():
    return Studio(BACKENDS[0])


@pytest.fixture(scope="package")
def other_studio():
    return Studio(BACKENDS[-1])


@pytest.fixture(params=["studio", "other_studio"])
def each_studio(request):
    return request.getfixturevalue(request.param)
