"""Pictures that guard the look. They are the renderer's own, so they show a change and prove nothing else."""

from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from drawing import BACKENDS
from PIL import Image

import wgterrain as wt
from wgterrain.scene.demo import demo_scene

REFERENCES = Path(__file__).parent / "references"
EXAMPLES = Path(__file__).parents[1] / "examples"
SIZE = (384, 216)
DEMO_VIEWS = {
    "air": (wt.Camera((4300, 900, 2520), (3000, 4200, 2150)), wt.Sun(225, 30)),
    "dusk": (wt.Camera((4720, 1900, 2233), (2500, 3600, 2200)), wt.Sun(240, 5)),
    "walk": (wt.Camera((4418, 1478, 2105.4), (2750, 4400, 2330)), wt.Sun(235, 26)),
}
pytestmark = pytest.mark.usefixtures("plain_filtering")


@cache
def demo():
    return demo_scene()


def scene_of(name):
    if name not in DEMO_VIEWS:
        return wt.Scene.open(EXAMPLES / name / "scene.toml")
    camera, sun = DEMO_VIEWS[name]
    return wt.Scene(demo().terrain, sun=sun, water=demo().water, vegetation=demo().vegetation, camera=camera)


def picture_of(scene, backend=None):
    with wt.Renderer(scene, SIZE, backend=backend) as renderer:
        return Image.fromarray(renderer.render().scene)


def looks_like(picture, name):
    """Over blocks of 4 x 4 pixels, which evens out the ways in which drivers filter and rasterise."""
    with Image.open(REFERENCES / f"{name}.png") as reference:
        gaps = abs(np.asarray(picture.reduce(4), float) - np.asarray(reference.reduce(4))).max(2)
    return gaps.mean() < 2 and (gaps > 16).mean() < 0.005


@pytest.mark.parametrize(
    ("name", "backend"),
    [*product(["air", "dusk"], BACKENDS[:1]), *product(["walk", "splat", "tiles"], BACKENDS)],
)
def test_the_look_is_that_of_the_reference(name, backend):
    picture = picture_of(scene_of(name), backend)
    if not looks_like(picture, name):
        picture.save(REFERENCES / f"{name}.failed.png")
        pytest.fail(f"the look has changed: see {REFERENCES / name}.failed.png")


def test_a_sun_that_is_ten_degrees_further_round_is_another_look():
    scene = scene_of("air")
    scene.sun = wt.Sun(235, 30)
    assert not looks_like(picture_of(scene), "air")
