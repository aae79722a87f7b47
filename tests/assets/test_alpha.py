"""An opaque alpha is no weight, and a clear one no colour, however the image is stored."""

import numpy as np
import OpenEXR
import pytest
import rasterio
from PIL import Image

from wgterrain.render.materials.assets.loading import load_covering
from wgterrain.scene.material import Layer, Material
from wgterrain.scene.terrain import Terrain

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")

TERRAIN = Terrain(np.zeros((2, 2)))
RED, GREEN = (255, 0, 0), (0, 255, 0)
STORES = "u1 u2 f4 i8 u1.png u2.png u1.tif u2.tif f4.tif u1.tga u1.dds f4.exr f8.npy"


@pytest.fixture(params=STORES.split())
def stored(request, tmp_path):
    """Turns RGBA bytes into an array of some type, or a file of one."""
    dtype, _, suffix = request.param.partition(".")

    def store(rgba):
        samples = (rgba * {"u2": 257, "f4": 1 / 255, "f8": 1 / 255}.get(dtype, 1)).astype(dtype)
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.{suffix}"
        if not suffix:
            return samples
        if suffix == "npy":
            np.save(path, samples)
        elif suffix == "exr":
            OpenEXR.File({}, {"RGBA": samples}).write(str(path))
        elif dtype == "u1":
            Image.fromarray(samples).save(path)
        else:
            with rasterio.open(path, "w", None, *rgba.shape[1::-1], 4, dtype=samples.dtype) as file:
                file.write(np.moveaxis(samples, 2, 0))
        return path

    return store


def halves(left, right):
    return np.array([[left, right]], np.int64).repeat(4, 0).repeat(2, 1)


def covering(*arguments, **keys):
    return load_covering(Material(*arguments, **keys), TERRAIN)


def weights_of(weights, count):
    return covering("splat", [Layer(color="red")] * count, weights).coverage


def test_an_opaque_alpha_is_no_weight(stored, caplog):
    painted = stored(halves((*RED, 255), (*GREEN, 255)))
    assert np.array_equal(weights_of([painted, painted], 6), halves(RED * 2, GREEN * 2))
    assert not caplog.text
    assert np.array_equal(weights_of(painted, 4), halves((*RED, 0), (*GREEN, 0)))
    assert "gives layer 4 no weight" in caplog.text


def test_an_alpha_that_is_painted_or_alone_is_a_weight(stored):
    for weights in halves((*RED, 0), (0, 0, 0, 255)), halves((0, 0, 0, 255), (0, 0, 0, 255)):
        assert np.array_equal(weights_of(stored(weights), 4), weights)


def test_the_alpha_of_paint_on_a_clear_canvas_is_no_weight():
    weights = weights_of(halves((*GREEN, 255), (0, 0, 0, 0)), 4)
    assert np.array_equal(weights, halves((*GREEN, 0), (0, 0, 0, 0)))


def test_a_grey_picture_for_each_layer_is_that_layers_weight():
    masks = halves((90, 90, 90, 255), (200, 200, 200, 0)), halves((0, 0, 0), (40, 40, 40))
    assert np.array_equal(weights_of([mask.astype("u1") for mask in masks], 2), halves((90, 0), (0, 40)))


def test_a_pair_of_floats_is_two_weights():
    assert np.array_equal(weights_of(halves((0, 5), (1, 5)) / 5, 2), halves((0, 255), (51, 255)))


def test_the_colour_under_clear_pixels_never_shows(stored):
    image = stored(halves((*GREEN, 255), (*RED, 0)))
    drape = covering("drape", image=image, detail=image)
    assert np.array_equal(drape.read((0, 0, 1, 1), (4, 4)), halves(GREEN, (128, 128, 128)))
    assert np.ptp(drape.detail) == 0
    # The mean light of green and grey.
    assert drape.read((0, 0, 1, 1), (1, 1)).tolist() == [[[92, 205, 92]]]
    assert (covering(layers=[Layer(albedo=image)]).layers[0].albedo == GREEN).all()
    assert (covering("tiles", atlas=image, grid=(2, 1), map=np.array([[0, 1]])).tiles == GREEN).all()


def test_an_alpha_that_is_zero_everywhere_is_not_used(stored):
    image, wanted = stored(halves((*GREEN, 0), (*RED, 0))), halves(GREEN, RED)
    assert np.array_equal(covering("drape", image=image).read((0, 0, 1, 1), (4, 4)), wanted)
    assert np.array_equal(covering(layers=[Layer(albedo=image)]).layers[0].albedo, wanted)


@pytest.mark.parametrize(
    ("mode", "name"), [("P", "a.png"), ("P", "a.gif"), ("RGB", "a.png"), ("L", "a.png"), ("I;16", "a.png")]
)
def test_a_colour_key_is_clear(tmp_path, mode, name):
    image = Image.fromarray(halves(255, 9).astype("u1")).convert(mode)
    if mode == "I;16":
        image = Image.fromarray(halves(65_535, 9).astype("u2"))
    image.save(tmp_path / name, transparency=image.getpixel((3, 0)))
    assert np.array_equal(
        covering("drape", image=tmp_path / name).read((0, 0, 1, 1), (4, 4))[..., 0], halves(255, 128)
    )


def test_a_drape_fades_to_grey_only_if_its_alpha_reaches_clear():
    rgba = np.array([[(*GREEN, 255), (*GREEN, 128), (*GREEN, 0)]], np.uint8)
    assert covering("drape", image=rgba).read((0, 0, 1, 1), (1, 3))[0, 1].tolist() == [92, 205, 92]
    assert (covering("drape", image=rgba[:, :2]).read((0, 0, 1, 1), (1, 2)) == GREEN).all()


def test_an_alpha_of_smoothness_leaves_an_albedo_as_it_is():
    rgba = np.arange(256, dtype=np.uint8).reshape(16, 16, 1).repeat(4, 2)
    assert np.array_equal(covering(layers=[Layer(albedo=rgba)]).layers[0].albedo, rgba[..., :3])
