import numpy as np
import pytest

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
        self.scene = self.renderer._engine.scene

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
        return self.renderer._engine.cutouts.species


@pytest.fixture(scope="package")
def studio():
    return Studio("vulkan")


@pytest.fixture(scope="package")
def opengl_studio():
    return Studio("opengl")


@pytest.fixture(params=["studio", "opengl_studio"])
def each_studio(request):
    return request.getfixturevalue(request.param)
